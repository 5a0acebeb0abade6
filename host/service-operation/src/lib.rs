//! One operation on a tenant's stack: its guests in this process, and its engine in a confined one.
//!
//! This crate is given all that an operation needs, as an [`OperationSpec`]. It knows nothing of the database or the API.

mod accept;
mod cli;
mod confine;
mod egress;
mod engine;
mod gate;
mod mask;
mod operation;
mod order;
mod privacy;
mod relay;
mod safeguard;
mod stop;
mod untrusted;
mod verdict;

pub use cli::{Cli, CliSettings, is_reserved_variable};
pub use confine::{Confinement, keep};
pub use engine::{Denial, Ending, Engine, Progress, Severity, Step, StepStatus};
pub use gate::check_config_key;
pub use mask::Mask;
pub use operation::Operation;
pub use order::{EffectivePermissions, Keys, ORGANIZATION, OperationSpec, Reach, StackName, StateAccess, Task};
pub use privacy::Privacy;
pub use relay::Relay;
pub use safeguard::Safeguard;
pub use stop::Stop;
pub use untrusted::read_untrusted;
pub use verdict::{OperationOutcome, Verdict};

/// A random text of twice as many hexadecimal digits as it has bytes.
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
