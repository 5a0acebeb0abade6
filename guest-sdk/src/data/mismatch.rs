//! Why a value does not fit a type, or cannot be sent, in words that show the value and in words that do not.

use std::fmt;

use serde::de;

#[derive(Debug, Clone)]
pub(crate) struct Mismatch {
    pub message: String,
    /// The message for a secret. It has only what the type says.
    discreet: String,
    /// Innermost first.
    path: Vec<Step>,
}

/// One step from a value down to a part of it.
#[derive(Debug, Clone)]
pub(super) enum Step {
    Index(usize),
    /// A key that the type names.
    Field(String),
    /// A key that only the value has.
    Key(String),
}

impl Mismatch {
    /// A mismatch whose message holds no part of the value.
    pub fn plain(message: impl fmt::Display) -> Self {
        Self::showing(&message, &message)
    }

    pub(super) fn showing(message: impl fmt::Display, discreet: impl fmt::Display) -> Self {
        Self { message: message.to_string(), discreet: discreet.to_string(), path: Vec::new() }
    }

    pub(super) fn unexpected(expected: impl fmt::Display, found: impl fmt::Display) -> Self {
        Self::showing(format_args!("expected {expected}, found {found}"), format_args!("expected {expected}"))
    }

    /// This mismatch without any part of the value, if that is a secret.
    pub fn withheld_if(mut self, is_secret: bool) -> Self {
        if is_secret {
            self.message.clone_from(&self.discreet);
            for step in &mut self.path {
                if let Step::Key(key) = step {
                    *key = "*".into();
                }
            }
        }
        self
    }

    pub fn is_nested(&self) -> bool {
        !self.path.is_empty()
    }

    /// The path to the part that does not fit, as in `root.servers[2]`.
    pub fn place_in(&self, root: &str) -> String {
        let steps = self.path.iter().rev().map(|step| match step {
            Step::Index(index) => format!("[{index}]"),
            Step::Field(key) | Step::Key(key) => format!(".{key}"),
        });
        root.to_owned() + &steps.collect::<String>()
    }

    pub fn about(&self, what: &str) -> String {
        let place = if self.is_nested() {
            format!(" at `{}`", self.place_in("").trim_start_matches('.'))
        } else {
            String::new()
        };
        format!(
            "{what} does not have the type that is asked for{place}: {}\nhelp: ask for a type that fits it, or for a `Value`",
            self.message
        )
    }

    pub(super) fn within(mut self, step: Step) -> Self {
        self.path.push(step);
        self
    }

    /// Notes that the value was being read as a struct with these fields.
    pub(super) fn in_struct(mut self, fields: &[&str]) -> Self {
        if let Some(step) = self.path.last_mut()
            && let Step::Key(key) = step
            && fields.contains(&key.as_str())
        {
            *step = Step::Field(std::mem::take(key));
        }
        self
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Mismatch {}

impl de::Error for Mismatch {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::showing(message, "the reason is withheld, since the value is secret")
    }

    fn invalid_type(found: de::Unexpected, expected: &dyn de::Expected) -> Self {
        match found {
            de::Unexpected::Unit => Self::plain(format_args!("expected {expected}, found null")),
            _ => Self::unexpected(expected, found),
        }
    }

    fn invalid_value(found: de::Unexpected, expected: &dyn de::Expected) -> Self {
        let message = format_args!("invalid value: {found}, expected {expected}");
        Self::showing(message, format_args!("expected {expected}"))
    }

    fn missing_field(field: &'static str) -> Self {
        Self::plain(format_args!("missing field `{field}`"))
    }
}

impl serde::ser::Error for Mismatch {
    fn custom<T: fmt::Display>(message: T) -> Self {
        de::Error::custom(message)
    }
}
