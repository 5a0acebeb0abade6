//! Compiles components, and runs each in a sandbox of its own.
//!
//! Three lifetimes have three types: a [`Compiler`] lasts as long as the process, a [`CompiledComponent`] is compiled
//! code that runs may share, and an [`Instance`] belongs to one run. Nothing here knows of Pulumi's engine.

mod binary;
mod bindings;
mod cache;
mod code;
mod code_file;
mod compilation;
mod compiler;
mod contract;
mod cpu;
mod death;
mod environment;
mod expansion;
mod files;
mod imports;
mod instance;
mod interpreter;
mod limits;
mod load_error;
mod memory;
mod name_index;
mod parking;
mod precompiled;
mod state;
mod tape;
mod ticker;
mod wasi;
mod wire;

pub use code::{Mounts, Relocation};
pub use compiler::{CompiledComponent, Compiler, SetupError};
pub use contract::CONTRACT_VERSION;
pub use files::{DirectoryError, ReadableDirectories};
pub use instance::{Instance, SandboxConfig};
pub use limits::{HOST_DESCRIPTORS, raise_descriptor_limit};
pub use load_error::{Defect, LoadError};
pub use precompiled::{PrecompileError, precompile};
pub use state::SharedRun;
pub use tape::{TAPE_VERSION, Tape};
