//! One operation on a tenant's stack: its guests in this process, and its engine in a confined one.
//!
//! This crate is given all that an operation needs, as an [`OperationSpec`]. It knows nothing of the database or the API.

mod accept;
mod authorizer;
mod backend;
mod cli;
mod confine;
mod diff;
mod egress;
mod engine;
mod identity;
mod operation;
mod outcome;
mod path_policy;
mod preflight;
mod project;
mod sanitizer;
mod spec;
mod step_options;
mod stop;
mod untrusted;
mod upstream_proxy;

pub use authorizer::config_denials;
pub use backend::{Fenced, JournalBatch, MAX_STATE_BYTES, StateStore, protocol};
pub use cli::{Cli, CliSettings, is_reserved_variable};
pub use confine::{Cap, Capped, Caps, Cgroups, Confinement, supervise};
pub use diff::{Diff, PropertyDiff, steps_between};
pub use engine::{
    DRIFT, DenialRecord, Engine, EngineResult, EngineStep, GONE, LogSeverity, OperationEvent, StepStatus,
};
pub use identity::{Identity, TokenIssuer};
pub use operation::RunningOperation;
pub use outcome::{OperationOutcome, OperationVerdict};
pub use path_policy::PathPolicy;
pub use project::CheckedOutProject;
pub use sanitizer::Sanitizer;
pub use spec::{EffectivePermissions, NetworkAccess, ORGANIZATION, OperationAction, OperationSpec, StackName};
pub use step_options::StepOptions;
pub use stop::StopSignal;
pub use untrusted::read_untrusted;
pub use upstream_proxy::UpstreamProxy;
pub use wardian_run::host_call::hex;

/// Returns `bytes` random bytes in hexadecimal, which takes two digits for each.
///
/// # Panics
/// If the system has no source of randomness, as `HashMap::new` does.
pub fn random_hex(bytes: usize) -> String {
    let mut random = vec![0; bytes];
    getrandom::fill(&mut random).expect("the system provides random numbers");
    hex(&random)
}
