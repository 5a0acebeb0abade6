//! The one reader of a stack's state as Pulumi stores it: exports and journals, and the secrets and values in them.
//!
//! Nothing here does I/O. Errors are data, which each caller puts into its own words.

mod cipher;
mod export;
mod import;
mod journal;
mod json_error;
mod resource;
mod secret_text;
mod secrets;
mod state;
mod values;

pub use cipher::Cipher;
pub use export::{ExportError, ExportedStack, ResourceAttributes, StoredResource};
pub use import::{Import, ImportError, ImportedExtension, ImportedResource, KeyProblem};
pub use journal::{FinishedStep, JOURNAL_VERSION, JournalEntry, JournalError, Replayer};
pub use json_error::{JsonError, JsonProblem};
pub use resource::{PendingStep, Resource};
pub use secret_text::{from_engine_secrets, reencrypt_secrets, to_engine_secrets};
pub use secrets::COMPARED;
pub use state::{State, StateError};
pub use values::read_value;
