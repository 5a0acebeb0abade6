//! A cluster's PostgreSQL: its records, its tenants' states, and what its processes count and tell one another.

mod address;
mod bucket;
mod connection;
mod database;
mod errors;
mod leases;
mod messages;
mod pace;
mod pass;
mod schema;
mod transport;

pub use address::Address;
pub use bucket::Bucket;
pub use database::{Postgres, lift_time_limits};
pub use leases::{Lease, Leases};
pub use messages::Question;
pub use pass::Pass;

type Result<T> = std::result::Result<T, wardian_service_store::Error>;
