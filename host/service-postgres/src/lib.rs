//! A cluster's PostgreSQL: its records, and its processes' leases, rate limits and messages.

mod address;
mod connection;
mod database;
mod errors;
mod leases;
mod messages;
mod old_states;
mod rate_limit;
mod schema;
mod transport;
mod verify_ca;

pub use address::Address;
pub use database::{Postgres, lift_time_limits};
pub use leases::{Lease, Leases};
pub use messages::WaitGraphQuery;
pub use old_states::OldStates;

type Result<T> = std::result::Result<T, wardian_service_store::Error>;
