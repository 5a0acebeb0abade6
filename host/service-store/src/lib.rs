//! The service's records: tenants, tokens, components, projects, stacks, states, operations and the audit log.
//!
//! Every query is written once, in SQL that any [`Database`] can run. This crate never reads a secret: secrets arrive
//! sealed or hashed.

mod copy;
mod database;
mod records;
mod sqlite;
mod store;

pub use copy::copy_records;
pub use database::{Access, Database, Error, Lock, MIGRATIONS, SqlValue, Transaction};
pub use records::{
    AuditEntry, AuditFilter, Component, Content, Delivery, DirectUpdate, Holder, NextInTurn, Operation,
    OperationFilter, OperationKind, Phase, PhaseCount, Records, Review, Stack, StopRequest, StoredOutcome, Tenant,
    Token, Webhook,
};
pub use sqlite::Sqlite;
pub use store::{Store, now, transact};
