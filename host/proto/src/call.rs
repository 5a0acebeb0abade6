//! Calls to the engine as data, so that a run can make them without doing I/O.

use std::fmt;

use crate::{
    CallResponse, Callback, DeploymentInfo, ExistsResourceRequest, ExistsResourceResponse, LogRequest,
    ReadResourceRequest, ReadResourceResponse, RegisterErrorHookRequest, RegisterPackageRequest,
    RegisterPackageResponse, RegisterResourceHookRequest, RegisterResourceOutputsRequest, RegisterResourceRequest,
    RegisterResourceResponse, RequirePulumiVersionRequest, ResourceCallRequest, ResourceInvokeRequest,
    ResourceInvokeResponse, SupportsFeatureRequest, SupportsFeatureResponse,
};

/// One call to the resource monitor or, for the last two, to the engine's own service.
#[derive(Debug, Clone, PartialEq)]
pub enum Request {
    DeploymentInfo,
    SupportsFeature(SupportsFeatureRequest),
    Register(Box<RegisterResourceRequest>),
    Outputs(RegisterResourceOutputsRequest),
    Read(Box<ReadResourceRequest>),
    Exists(Box<ExistsResourceRequest>),
    Invoke(Box<ResourceInvokeRequest>),
    Call(Box<ResourceCallRequest>),
    Package(Box<RegisterPackageRequest>),
    StackTransform(Callback),
    InvokeTransform(Callback),
    Hook(RegisterResourceHookRequest),
    ErrorHook(RegisterErrorHookRequest),
    /// Starts the delete phase.
    Shutdown,
    Log(LogRequest),
    RequireVersion(RequirePulumiVersionRequest),
}

/// The answer to the [`Request`] of the same name.
#[derive(Debug, Clone, PartialEq)]
pub enum Response {
    DeploymentInfo(DeploymentInfo),
    SupportsFeature(SupportsFeatureResponse),
    Register(RegisterResourceResponse),
    Read(ReadResourceResponse),
    Exists(ExistsResourceResponse),
    Invoke(ResourceInvokeResponse),
    Call(CallResponse),
    Package(RegisterPackageResponse),
    /// Answers every request that has no result.
    Done,
}

pub type Reply = Result<Response, CallError>;

/// Why a call has no response.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CallError {
    /// The peer answered with this status. No code implies that the peer is shutting down: CANCELLED may be a
    /// transform's own error.
    #[error("{message} ({code})")]
    Refused { code: StatusCode, message: String },
    /// The connection failed, so the peer said nothing.
    #[error("the connection failed: {0}")]
    Lost(String),
}

macro_rules! status_codes {
    ($($variant:ident = $number:literal $name:literal,)*) => {
        /// gRPC's status codes, with their numbers on the wire.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
        pub enum StatusCode {
            $($variant = $number,)*
        }

        impl From<i32> for StatusCode {
            /// A number that gRPC does not define is `Unknown`.
            fn from(number: i32) -> Self {
                match number {
                    $($number => Self::$variant,)*
                    _ => Self::Unknown,
                }
            }
        }

        impl fmt::Display for StatusCode {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(match self {
                    $(Self::$variant => $name,)*
                })
            }
        }
    };
}

status_codes! {
    Ok = 0 "OK",
    Cancelled = 1 "CANCELLED",
    Unknown = 2 "UNKNOWN",
    InvalidArgument = 3 "INVALID_ARGUMENT",
    DeadlineExceeded = 4 "DEADLINE_EXCEEDED",
    NotFound = 5 "NOT_FOUND",
    AlreadyExists = 6 "ALREADY_EXISTS",
    PermissionDenied = 7 "PERMISSION_DENIED",
    ResourceExhausted = 8 "RESOURCE_EXHAUSTED",
    FailedPrecondition = 9 "FAILED_PRECONDITION",
    Aborted = 10 "ABORTED",
    OutOfRange = 11 "OUT_OF_RANGE",
    Unimplemented = 12 "UNIMPLEMENTED",
    Internal = 13 "INTERNAL",
    Unavailable = 14 "UNAVAILABLE",
    DataLoss = 15 "DATA_LOSS",
    Unauthenticated = 16 "UNAUTHENTICATED",
}
