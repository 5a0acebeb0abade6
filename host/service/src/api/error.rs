//! Why a call fails, as the gRPC status that its caller gets.

use std::fmt::Display;

use tonic::{Code, Status};
use wardian_project_archive::ArchiveError;

use crate::error::ServiceError;

pub(super) type Result<T, E = ApiError> = std::result::Result<T, E>;

/// A status that `?` can make from any error of the service's.
#[derive(Debug)]
pub(super) struct ApiError(pub Status);

pub(super) fn refuse<T>(code: Code, message: impl Into<String>) -> Result<T> {
    Err(ApiError(Status::new(code, message)))
}

pub(super) fn invalid(problem: impl Into<String>) -> ApiError {
    ApiError(Status::invalid_argument(problem))
}

pub(super) fn not_found(what: &'static str, name: &str) -> ApiError {
    ServiceError::not_found(what, name).into()
}

pub(super) fn internal(error: impl Display) -> ApiError {
    ServiceError::internal(error).into()
}

/// Runs blocking work on a thread of its own. A panic in it becomes an internal error.
pub(super) async fn run_blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(internal)?
}

impl<E: Into<ServiceError>> From<E> for ApiError {
    fn from(error: E) -> Self {
        let error = error.into();
        Self(Status::new(code_for(&error), error.to_string()))
    }
}

impl From<Status> for ApiError {
    fn from(status: Status) -> Self {
        Self(status)
    }
}

fn code_for(error: &ServiceError) -> Code {
    match error {
        ServiceError::Internal => Code::Internal,
        ServiceError::DatabaseUnreachable => Code::Unavailable,
        ServiceError::DiskFull | ServiceError::DiskNearlyFull { .. } => Code::ResourceExhausted,
        ServiceError::NotFound { .. } => Code::NotFound,
        ServiceError::Denied(_)
        | ServiceError::ApprovalLapsed(_)
        | ServiceError::Protected { .. }
        | ServiceError::StateHasSnippets => Code::PermissionDenied,
        ServiceError::BadComponent { rejection, .. } if rejection.is_over_limit => Code::ResourceExhausted,
        ServiceError::BadArchive(
            ArchiveError::TooManyFiles
            | ArchiveError::TooLarge
            | ArchiveError::FileTooLarge(_)
            | ArchiveError::ListingsTooLarge,
        ) => Code::ResourceExhausted,
        ServiceError::BadComponent { .. }
        | ServiceError::BadArchive(_)
        | ServiceError::BadConfiguration { .. }
        | ServiceError::BadSelection(_) => Code::InvalidArgument,
        ServiceError::PreviewMismatch { .. }
        | ServiceError::Unapprovable { .. }
        | ServiceError::NoRuntime(_)
        | ServiceError::NoIssuer
        | ServiceError::StateMissing { .. }
        | ServiceError::StateDamaged
        | ServiceError::BadState(_) => Code::FailedPrecondition,
        ServiceError::TakenOver => Code::Aborted,
    }
}
