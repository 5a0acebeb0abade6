//! The interface between the records and the database that holds them.

use std::path::Path;

/// The schema's versions, in order. A released migration is never edited: a change is a new file.
///
/// Their columns' types are `TEXT`, `BIGINT` and `BLOB`, and no column is null. An `INTEGER PRIMARY KEY` numbers itself.
pub const MIGRATIONS: &[&str] = &[
    include_str!("../migrations/1.sql"),
    include_str!("../migrations/2.sql"),
    include_str!("../migrations/3.sql"),
    include_str!("../migrations/4.sql"),
];

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the service's disk is full, so nothing was changed; its operator has to free some space")]
    Full,
    #[error(
        "the database has version {found}, and this Wardian knows only {known}; run the Wardian that wrote it, or a \
         newer one"
    )]
    Newer { found: i64, known: usize },
    #[error("the database cannot be reached: {0}")]
    Unreachable(String),
    /// The database is set up in a way that its operator has to change.
    #[error("{0}")]
    Unsuitable(String),
    #[error("the database failed: {0}")]
    Failed(String),
}

/// A parameter, or one column of a row.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SqlValue {
    Integer(i64),
    Text(String),
    Bytes(Vec<u8>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Access {
    /// Reads a consistent snapshot.
    Read,
    /// Is durable once it has committed.
    Write(Lock),
}

/// Which other writers a writer excludes until it ends. A database may exclude more.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Lock {
    /// All of them.
    All,
    /// Those of the same tenant. The empty name is that of the operators' tokens.
    Tenant(String),
    /// Those that choose whose turn it is.
    Queue,
    /// Those that number or remove audit entries.
    Audit,
    /// Only those that change the same rows.
    Rows,
}

impl Lock {
    pub fn tenant(name: &str) -> Self {
        Self::Tenant(name.to_owned())
    }
}

/// A SQL database. All of its methods block.
pub trait Database: Send + Sync + 'static {
    fn begin(&self, access: Access) -> Result<Box<dyn Transaction + '_>, Error>;

    /// How many writers of one process are worth running at once.
    fn max_writers(&self) -> usize;

    /// Writes a consistent copy to a new file, as a SQLite database.
    fn copy_to(&self, path: &Path) -> Result<(), Error>;
}

/// Dropping a transaction rolls it back. In its SQL, parameters are `?1`, `?2` and so on.
pub trait Transaction {
    /// Returns the number of rows that changed.
    fn execute(&mut self, sql: &str, parameters: &[SqlValue]) -> Result<u64, Error>;

    fn query(&mut self, sql: &str, parameters: &[SqlValue]) -> Result<Vec<Vec<SqlValue>>, Error>;

    fn commit(self: Box<Self>) -> Result<(), Error>;
}
