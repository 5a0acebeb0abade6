//! Why a call failed.

use std::error::Error as _;
use std::time::Duration;

use tonic::{Code, Status};

/// The result of a call.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A call that was refused, or that got no answer. Its text is complete, and may quote the service.
///
/// ```no_run
/// # async fn example(client: wardian_client::Client, digest: &str) -> wardian_client::Result<()> {
/// match client.delete_component(digest).await {
///     Err(error) if error.kind() == wardian_client::ErrorKind::NotFound => {}
///     other => other?,
/// }
/// # Ok(())
/// # }
/// ```
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
    retry_after: Option<Duration>,
    connect_problem: Option<ConnectProblem>,
}

/// A reason for a failure to connect that a setting of the [`ClientBuilder`](crate::ClientBuilder) can remove.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum ConnectProblem {
    /// The URL is `http://`, its host is another machine, and plaintext is not allowed.
    Plaintext {
        /// The URL's host.
        host: String,
    },
    /// The service's certificate is not trusted, or is for another host.
    Certificate,
}

/// What sort of [`Error`] it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The request, or a setting of the client, is wrong in itself.
    InvalidArgument,
    /// The token is unknown, expired or revoked.
    Unauthenticated,
    /// The token lacks a right, or is of the wrong kind.
    PermissionDenied,
    /// There is no such thing, or it is another tenant's.
    NotFound,
    /// The idempotency key was used for another request.
    AlreadyExists,
    /// The request does not suit the state that things are in, as when a stack needs recovery.
    FailedPrecondition,
    /// A queue or the storage is full.
    QuotaExceeded,
    /// The tenant sends too many requests.
    RateLimited,
    /// The service takes no work for now, as while it drains.
    Unavailable,
    /// The service could not be reached, or the connection broke. The call may have taken effect.
    Connection,
    /// Anything else, such as a fault in the service. A later release may give it a kind of its own.
    Other,
}

impl Error {
    /// What sort of error it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// How long the service asked the caller to wait, if the error is [`ErrorKind::RateLimited`].
    pub fn retry_after(&self) -> Option<Duration> {
        self.retry_after
    }

    /// Why the client could not connect, if a setting can remove the reason.
    pub fn connect_problem(&self) -> Option<&ConnectProblem> {
        self.connect_problem.as_ref()
    }

    pub(crate) fn with_connect_problem(self, problem: ConnectProblem) -> Self {
        Self { connect_problem: Some(problem), ..self }
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), retry_after: None, connect_problem: None }
    }

    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    /// This is not a `From` implementation, which would make tonic a part of the crate's public interface.
    pub(crate) fn from_status(status: Status) -> Self {
        // A status that the service sent has no source. The code of any other status is only tonic's guess.
        if let Some(source) = status.source() {
            let message = format!("the connection to the service failed: {}", root_cause(source));
            return Self::new(ErrorKind::Connection, message);
        }
        let header = status.metadata().get("retry-after-ms");
        let retry_after_ms = header.and_then(|value| value.to_str().ok()?.parse().ok());
        let kind = match status.code() {
            Code::InvalidArgument | Code::OutOfRange => ErrorKind::InvalidArgument,
            Code::Unauthenticated => ErrorKind::Unauthenticated,
            Code::PermissionDenied => ErrorKind::PermissionDenied,
            Code::NotFound => ErrorKind::NotFound,
            Code::AlreadyExists => ErrorKind::AlreadyExists,
            Code::FailedPrecondition => ErrorKind::FailedPrecondition,
            Code::ResourceExhausted if retry_after_ms.is_some() => ErrorKind::RateLimited,
            Code::ResourceExhausted => ErrorKind::QuotaExceeded,
            Code::Unavailable => ErrorKind::Unavailable,
            _ => ErrorKind::Other,
        };
        let message = if status.message().is_empty() { status.code().description() } else { status.message() };
        let retry_after = if kind == ErrorKind::RateLimited { retry_after_ms.map(Duration::from_millis) } else { None };
        Self { kind, message: message.to_owned(), retry_after, connect_problem: None }
    }
}

/// The message of the innermost source. The errors that wrap it say only "transport error".
pub(crate) fn root_cause(mut error: &dyn std::error::Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
