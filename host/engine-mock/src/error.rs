//! The errors that the engine itself finds in a deployment.

use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct EngineError {
    /// Empty for an error of the whole deployment.
    pub urn: String,
    pub cause: ErrorCause,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ErrorCause {
    /// The delete phase came to a resource that is protected.
    Protected,
    /// Any other error, in the words of the engine, a provider or a hook.
    Message(String),
}

impl From<String> for ErrorCause {
    fn from(message: String) -> Self {
        ErrorCause::Message(message)
    }
}

impl From<&str> for ErrorCause {
    fn from(message: &str) -> Self {
        ErrorCause::Message(message.to_owned())
    }
}

/// The text that the real engine logs.
impl fmt::Display for EngineError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.cause {
            ErrorCause::Protected => {
                write!(formatter, "resource {:?} cannot be deleted\nbecause it is protected.", self.urn)
            }
            ErrorCause::Message(message) => formatter.write_str(message),
        }
    }
}
