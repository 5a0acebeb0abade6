//! Compiles components, and runs each in a sandbox of its own.
//!
//! Three lifetimes have three types: a [`Compiler`] lasts as long as the process, a [`Program`] is compiled code that
//! runs may share, and an [`Instance`] belongs to one run. Nothing here knows of the engine.

mod binary;
mod bindings;
mod blocking;
mod cache;
mod compiler;
mod contract;
mod death;
mod imports;
mod instance;
mod limits;
mod load_error;
mod output;
mod state;
mod ticker;

pub use compiler::{Compiler, Program, SetupError};
pub use contract::CONTRACT_VERSION;
pub use instance::Instance;
pub use limits::Limits;
pub use load_error::{Defect, LoadError};
pub use state::SharedRun;
