//! One operation on a tenant's stack: its guests in this process, and its engine in a confined one.
//!
//! This crate is given all that an operation needs, as an [`OperationSpec`]. It knows nothing of the database or the API.

mod accept;
mod authorizer;
mod backend_proxy;
mod checkpoint_guard;
mod cli;
mod confine;
mod egress;
mod engine;
mod operation;
mod outcome;
mod path_policy;
mod sanitizer;
mod spec;
mod stop;
mod untrusted;

pub use authorizer::check_config_key;
pub use backend_proxy::BackendProxy;
pub use checkpoint_guard::CheckpointGuard;
pub use cli::{Cli, CliSettings, is_reserved_variable};
pub use confine::{Confinement, supervise};
pub use engine::{DenialRecord, Engine, EngineResult, EngineStep, LogSeverity, OperationEvent, StepStatus};
pub use operation::RunningOperation;
pub use outcome::{OperationOutcome, OperationVerdict};
pub use path_policy::PathPolicy;
pub use sanitizer::Sanitizer;
pub use spec::{
    EffectivePermissions, NetworkAccess, ORGANIZATION, OperationAction, OperationSpec, StackName, StateAccess,
    TenantKeys,
};
pub use stop::StopSignal;
pub use untrusted::read_untrusted;

/// Returns `bytes` random bytes in hexadecimal, which takes two digits for each.
///
/// # Panics
/// If the system has no source of randomness, as `HashMap::new` does.
pub fn random_hex(bytes: usize) -> String {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random).expect("the system provides random numbers");
    hex(&random)
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
