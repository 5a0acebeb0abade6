//! The errors of all but the API: workers, states, sealed records and the cluster.
//!
//! A worker makes a verdict of one, and `api` a gRPC status. Either way a tenant may read the message.

use std::fmt::Display;
use std::io;

use wardian_checkpoint::CheckpointError;
use wardian_grants::{Denial, OptionSource};
use wardian_sandbox::Defect;
use wardian_service_operation::StackName;
use wardian_service_store as store;

use crate::app_state::show_size;
use crate::state::describe_checkpoint_error;

pub(crate) type Result<T, E = ServiceError> = std::result::Result<T, E>;

/// The most characters of a name that a message repeats.
const MAX_QUOTED_CHARS: usize = 250;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ServiceError {
    /// Made by [`ServiceError::internal`], which logs the details.
    #[error("the service failed; its operator's log says why")]
    Internal,
    #[error("the service cannot reach its database; try again shortly")]
    DatabaseUnreachable,
    #[error("{}", store::Error::Full)]
    DiskFull,
    #[error("the service's disk is nearly full: its operator has to free {} (`min-free-disk`)", show_size(*.min_free))]
    DiskNearlyFull { min_free: u64 },
    #[error("there is no {what} {name:?}")]
    NotFound { what: &'static str, name: String },
    #[error("this tenant may not {}; {}", .0.what, .0.help().render(OptionSource::Tenant))]
    Denied(Denial),
    #[error("the component `{digest}` {}", .defect.describe(OptionSource::Tenant))]
    BadComponent { digest: String, defect: Box<Defect> },
    /// The preview that an up names is not of the same thing, or is out of date.
    #[error("the approved preview `{preview}` {problem}; preview again, and approve that")]
    PreviewMismatch { preview: String, problem: &'static str },
    /// An up's approval was accepted when it was queued, and failed its second check when it started.
    #[error("{0}")]
    ApprovalLapsed(Box<ServiceError>),
    /// The backend did not give the state's bytes.
    #[error("cannot read the state of `{stack}`: {error}")]
    StateUnavailable { stack: StackName, error: io::Error },
    #[error("{}", describe_checkpoint_error(.0))]
    BadState(CheckpointError),
    #[error("the stack's state has `snippets`, which the engine would run; export it, remove them, and import it")]
    StateHasSnippets,
    #[error("another worker has taken it over")]
    TakenOver,
}

impl ServiceError {
    /// A failure of the service itself. Its details go only to the log, since they may name the service's files.
    pub fn internal(error: impl Display) -> Self {
        tracing::error!(error = format!("{error:#}"), "the service failed");
        Self::Internal
    }

    /// A failure of the states' backend. In a cluster that is a database, which may be unreachable.
    pub fn from_backend(error: io::Error) -> Self {
        error.downcast::<store::Error>().map_or_else(Self::internal, Self::from)
    }

    /// Something of another tenant's gets the same error as something that does not exist.
    pub fn not_found(what: &'static str, name: &str) -> Self {
        Self::NotFound { what, name: name.chars().take(MAX_QUOTED_CHARS).collect() }
    }
}

impl From<store::Error> for ServiceError {
    fn from(error: store::Error) -> Self {
        match error {
            store::Error::Full => Self::DiskFull,
            store::Error::Unreachable(_) => {
                tracing::error!(%error, "the service failed");
                Self::DatabaseUnreachable
            }
            _ => Self::internal(error),
        }
    }
}

impl From<Denial> for ServiceError {
    fn from(denial: Denial) -> Self {
        Self::Denied(denial)
    }
}

impl From<CheckpointError> for ServiceError {
    fn from(error: CheckpointError) -> Self {
        Self::BadState(error)
    }
}

/// Runs blocking work on a thread of its own. A panic in it becomes an internal error.
pub(crate) async fn run_blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(ServiceError::internal)?
}
