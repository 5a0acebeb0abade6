//! A cluster's PostgreSQL: its records, its tenants' states, and its processes' leases, rate limits and messages.

mod address;
mod connection;
mod database;
mod engine_role;
mod errors;
mod leases;
mod messages;
mod rate_limit;
mod schema;
mod state_table;
mod transport;

pub use address::Address;
pub use database::{Postgres, lift_time_limits};
pub use engine_role::EngineRole;
pub use leases::{Lease, Leases};
pub use messages::WaitGraphQuery;
pub use state_table::StateTable;

type Result<T> = std::result::Result<T, wardian_service_store::Error>;
