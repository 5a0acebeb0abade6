//! The records, with a file for each table or subject.

#[macro_use]
mod rows;

mod audit;
mod claims;
mod components;
mod configurations;
mod contents;
mod direct;
mod events;
mod history;
mod operations;
mod queue;
mod shares;
mod stacks;
mod states;
mod storage;
mod tenants;
mod tokens;
mod webhooks;

pub use self::audit::{AuditEntry, AuditFilter};
pub use self::components::{Component, Holder};
pub use self::contents::Content;
pub use self::direct::DirectUpdate;
pub use self::operations::{Operation, OperationFilter, OperationKind, Phase, Review, StopRequest, StoredOutcome};
pub use self::queue::{NextInTurn, PhaseCount};
use self::rows::Row;
pub use self::stacks::Stack;
pub use self::tenants::Tenant;
pub use self::tokens::Token;
pub use self::webhooks::{Delivery, Webhook};
use crate::copy::insert_rows;
use crate::{Error, SqlValue, Transaction};

type Result<T> = std::result::Result<T, Error>;

/// How many rows one statement inserts.
const INSERT_BATCH: usize = 256;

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

    pub fn remove_fact(&mut self, name: &str) -> Result<()> {
        self.run("DELETE FROM facts WHERE name = ?1", params![name])
    }

    fn run(&mut self, sql: &str, parameters: &[SqlValue]) -> Result<()> {
        self.0.execute(sql, parameters).map(drop)
    }

    fn insert_all(&mut self, table: &str, rows: impl Iterator<Item = Vec<SqlValue>>) -> Result<()> {
        let mut rows = rows.peekable();
        while rows.peek().is_some() {
            insert_rows(self.0, table, rows.by_ref().take(INSERT_BATCH).collect())?;
        }
        Ok(())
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
