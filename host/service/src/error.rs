//! The errors of all but the API: workers, states, sealed records and the cluster.
//!
//! A worker makes a verdict of one, and `api` a gRPC status. Either way a tenant may read the message.

use std::fmt::Display;
use std::io;

use wardian_checkpoint::StateError;
use wardian_grants::{Denial, OptionSource};
use wardian_project_archive::ArchiveError;
use wardian_service_store as store;

use crate::app_state::show_size;
use crate::compile::Rejection;
use crate::state::describe_state_error;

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
    #[error("{}", describe_denials(.0))]
    Denied(Vec<Denial>),
    #[error("the component `{digest}` {}", .rejection.problem)]
    BadComponent { digest: String, rejection: Rejection },
    #[error("the project's archive {0}")]
    BadArchive(#[from] ArchiveError),
    #[error("`{key}`, which Pulumi.yaml declares, {problem}")]
    BadConfiguration { key: String, problem: String },
    #[error("the service cannot load its runtime for `{0}`; its operator's log says why")]
    NoRuntime(&'static str),
    #[error("a tenant's `identity` needs the option `public-url` on every process of the service")]
    NoIssuer,
    /// The preview that an operation names is not of the same thing, or is out of date.
    #[error("the approved preview `{preview}` {problem}; preview again, and approve that")]
    PreviewMismatch { preview: String, problem: &'static str },
    #[error("the preview `{preview}` cannot be approved: {reason}; {help}")]
    Unapprovable { preview: String, reason: String, help: &'static str },
    #[error("the stack `{stack}` is protected, so it changes only by a preview that someone else has approved; {help}")]
    Protected { stack: String, help: String },
    #[error("{0}")]
    BadSelection(String),
    /// An operation's approval was accepted when it was queued, and failed its second check when it started.
    #[error("{0}")]
    ApprovalLapsed(Box<ServiceError>),
    /// The records say that the stack has a state, and do not have it.
    #[error(
        "the state of `{stack}` is missing; have the operator put it back and restart the service, or import a state \
         with `wardian stack import`"
    )]
    StateMissing { stack: String },
    #[error("the stack's state is damaged; export an earlier version and import that, or restore a backup")]
    StateDamaged,
    #[error("{}", describe_state_error(.0))]
    BadState(StateError),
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

    /// A failure of one of the service's own files.
    pub fn from_disk(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::StorageFull { Self::DiskFull } else { Self::internal(error) }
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
        Self::Denied(vec![denial])
    }
}

impl From<StateError> for ServiceError {
    fn from(error: StateError) -> Self {
        Self::BadState(error)
    }
}

/// Runs blocking work on a thread of its own. A panic in it becomes an internal error.
pub(crate) async fn run_blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(ServiceError::internal)?
}

fn describe_denials(denials: &[Denial]) -> String {
    const MAX_NAMED: usize = 50;
    let describe = |denial: &Denial| {
        format!("this tenant may not {}; {}", denial.what, denial.help().render(OptionSource::Tenant))
    };
    Vec::from_iter(denials.iter().take(MAX_NAMED).map(describe)).join("\n")
}
