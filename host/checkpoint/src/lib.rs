//! The one reader of a stack's state as Pulumi stores it: checkpoints, exports, and the secrets and values in them.
//!
//! Nothing here does I/O. Errors are data, which each caller puts into its own words.

mod checkpoint;
mod cipher;
mod export;
mod import;
mod json_error;
mod secrets;
mod values;

pub use checkpoint::{Checkpoint, CheckpointError, Outline, ParsedCheckpoint, PendingStep};
pub use cipher::Cipher;
pub use export::{ExportError, ExportedStack, ResourceAttributes, StoredResource};
pub use import::{Import, ImportError, ImportedExtension, ImportedResource, KeyProblem};
pub use json_error::{JsonError, JsonProblem};
pub use values::read_value;
