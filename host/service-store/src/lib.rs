//! The service's records: tenants, tokens, components, stacks, operations and the audit log.
//!
//! All of them are written once, in SQL that any [`Database`] can run. Nothing here reads a secret: what is sealed or
//! hashed arrives that way.

mod copy;
mod database;
mod records;
mod sqlite;
mod store;

pub use copy::copy_records;
pub use database::{Access, Cell, Database, Error, MIGRATIONS, Transaction};
pub use records::{
    AuditEntry, Component, Ending, Filter, Holder, Kind, Load, Operation, Phase, Records, Stack, Stop, Tenant, Token,
};
pub use sqlite::Sqlite;
pub use store::{Store, now};
