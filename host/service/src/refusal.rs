//! Why a request gets no answer.

use std::fmt::Display;
use std::io;

use tonic::{Code, Status};
use wardian_grants::{Denial, OptionSource};

pub(crate) type Result<T> = std::result::Result<T, Refusal>;

/// A status that the records' own errors convert to.
#[derive(Debug)]
pub(crate) struct Refusal(pub Status);

pub(crate) fn refuse<T>(code: Code, message: impl Into<String>) -> Result<T> {
    Err(Refusal(Status::new(code, message)))
}

pub(crate) fn invalid(problem: impl Into<String>) -> Refusal {
    Refusal(Status::invalid_argument(problem))
}

/// Another tenant's gets the same answer as one that does not exist.
pub(crate) fn missing(what: &str, name: &str) -> Refusal {
    Refusal(Status::not_found(format!("there is no {what} {:?}", name.chars().take(250).collect::<String>())))
}

/// A fault of the service's own. Its details go to the log, since they may name the service's files.
pub(crate) fn fault(error: impl Display) -> Refusal {
    tracing::error!(error = format!("{error:#}"), "the service failed");
    Refusal(Status::internal("the service failed; its operator's log says why"))
}

/// The same for the backend of states, whose database may be out of reach as that of the records may.
pub(crate) fn backend_fault(error: io::Error) -> Refusal {
    error.downcast::<wardian_service_store::Error>().map_or_else(fault, Refusal::from)
}

/// Does work that takes a while on a thread of its own.
pub(crate) async fn apart<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(fault)?
}

impl From<wardian_service_store::Error> for Refusal {
    fn from(error: wardian_service_store::Error) -> Self {
        match error {
            wardian_service_store::Error::Full => Self(Status::resource_exhausted(error.to_string())),
            wardian_service_store::Error::Unreachable(_) => {
                tracing::error!(%error, "the service failed");
                Self(Status::unavailable("the service cannot reach its database; try again shortly"))
            }
            _ => fault(error),
        }
    }
}

impl From<Denial> for Refusal {
    fn from(denial: Denial) -> Self {
        let message = format!("this tenant may not {}; {}", denial.what, denial.help().render(OptionSource::Tenant));
        Self(Status::permission_denied(message))
    }
}

impl From<Status> for Refusal {
    fn from(status: Status) -> Self {
        Self(status)
    }
}

impl From<Refusal> for anyhow::Error {
    fn from(refusal: Refusal) -> Self {
        Self::msg(refusal.0.message().to_owned())
    }
}
