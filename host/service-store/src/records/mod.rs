//! The records, with a file for each table or subject.

#[macro_use]
mod rows;

mod audit;
mod claims;
mod components;
mod events;
mod operations;
mod queue;
mod stacks;
mod tenants;
mod tokens;

pub use self::audit::AuditEntry;
pub use self::components::{Component, Holder};
pub use self::operations::{Operation, OperationFilter, OperationKind, Phase, StopRequest, StoredOutcome};
pub use self::queue::PhaseCount;
use self::rows::Row;
pub use self::stacks::Stack;
pub use self::tenants::Tenant;
pub use self::tokens::Token;
use crate::{Error, SqlValue, Transaction};

type Result<T> = std::result::Result<T, Error>;

/// The records, within one transaction.
///
/// A method that returns a list takes the key of the last item that the caller has, and a limit on the number of items.
pub struct Records<'a>(&'a mut dyn Transaction);

impl<'a> Records<'a> {
    pub fn new(transaction: &'a mut dyn Transaction) -> Self {
        Self(transaction)
    }

    /// A named value that applies to the whole service.
    pub fn fact(&mut self, name: &str) -> Result<Option<Vec<u8>>> {
        self.one("SELECT value FROM facts WHERE name = ?1", params![name])
    }

    pub fn add_fact(&mut self, name: &str, value: &[u8]) -> Result<()> {
        self.run("INSERT INTO facts VALUES (?1, ?2)", params![name, value])
    }

    fn run(&mut self, sql: &str, parameters: &[SqlValue]) -> Result<()> {
        self.0.execute(sql, parameters).map(drop)
    }

    fn all<T: Row>(&mut self, sql: &str, parameters: &[SqlValue]) -> Result<Vec<T>> {
        self.0.query(sql, parameters)?.into_iter().map(|row| T::read(&mut row.into_iter())).collect()
    }

    fn one<T: Row>(&mut self, sql: &str, parameters: &[SqlValue]) -> Result<Option<T>> {
        Ok(self.all(sql, parameters)?.into_iter().next())
    }

    fn number(&mut self, sql: &str, parameters: &[SqlValue]) -> Result<i64> {
        Ok(self.one(sql, parameters)?.unwrap_or_default())
    }
}
