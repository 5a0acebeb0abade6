//! An engine's journal, which says how each step changes the state that the engine started from.

mod entry;
mod migration;
mod references;
mod replayer;

pub use entry::JournalEntry;
pub use replayer::{FinishedStep, Replayer};

/// The newest version of the journal that is known here. Version 1 lacks only state migrations.
pub const JOURNAL_VERSION: i64 = 2;

/// An entry that cannot be applied. It has changed nothing.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum JournalError {
    #[error("it has version {0} of the journal, and this Wardian knows 1 to {JOURNAL_VERSION}")]
    UnknownVersion(i64),
    #[error("it is of kind {0}, which this Wardian does not know")]
    UnknownKind(i64),
    #[error("it lacks `{0}`")]
    Lacks(&'static str),
    #[error("its state migration {0}")]
    BadMigration(&'static str),
}
