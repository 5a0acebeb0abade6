//! Why a file cannot be run.

use std::io;
use std::path::PathBuf;

use wardian_grants::{LimitExceeded, OptionSource};

use crate::CONTRACT_VERSION;

/// A file that is not a program that this host can run. The message names the file and says what to do.
#[derive(Debug, thiserror::Error)]
#[error("`{}` {defect}", path.display())]
pub struct LoadError {
    pub path: PathBuf,
    pub defect: Defect,
}

/// What is wrong with the file. Each message is worded to follow the file's name.
#[derive(Debug, thiserror::Error)]
pub enum Defect {
    #[error("does not exist; build the program with `wardian build`, or correct the option `binary` in Pulumi.yaml")]
    Missing,
    #[error("is a directory; give the path of the component's .wasm file")]
    Directory,
    #[error("is not a regular file; give the path of the component's .wasm file")]
    Special,
    #[error("cannot be read ({0}); check its path and its permissions")]
    Unreadable(io::Error),
    #[error("is empty; build or copy it again")]
    Empty,
    #[error("is not WebAssembly; give the .wasm file whose path `wardian build` prints")]
    NotWasm,
    #[error("is truncated: it ends in the middle of a section; build or copy it again")]
    Truncated,
    #[error(
        "is a core WebAssembly module, not a component; build it with `cargo build --target wasm32-wasip2` or \
         `cargo component build`"
    )]
    CoreModule,
    #[error("is not a valid component ({0}); build or copy it again")]
    Invalid(String),
    #[error(
        "is not a Pulumi program: it exports {exports}, and not `wardian:pulumi/reactor`; build it as a library with \
         `crate-type = [\"cdylib\"]`, and mark its entry point with `#[wardian::main]`"
    )]
    OtherWorld { exports: String },
    #[error(
        "was built for wardian:pulumi@{0}, which is newer than the {CONTRACT_VERSION} that this Wardian has; upgrade \
         Wardian, or build the program with this Wardian's SDK"
    )]
    Newer(String),
    #[error(
        "was built for wardian:pulumi@{0}, which is too old for the {CONTRACT_VERSION} that this Wardian has; build \
         it again with this Wardian's SDK"
    )]
    Older(String),
    #[error(
        "does not fit the wardian:pulumi@{CONTRACT_VERSION} that this Wardian has ({0}); build it again with this \
         Wardian's SDK"
    )]
    Mismatch(String),
    #[error(
        "imports `{0}`, which Wardian does not provide; a program may import only wardian:pulumi and WASI 0.2 \
         without HTTP, so remove the dependency that needs it"
    )]
    Import(String),
    #[error("{}", self.describe(OptionSource::Project))]
    Limit(LimitExceeded),
    #[error(
        "instantiates its own parts so many times over that compiling it might never end; build it with a compiler's \
         ordinary settings, or compose it from fewer copies"
    )]
    ExpandsTooMuch,
    #[error("could not be compiled ({0}); try again when the machine has more to spare")]
    Compiler(String),
}

impl Defect {
    /// The message for a reader whose limits are set in `source`. `Display` assumes that a project sets them.
    pub fn describe(&self, source: OptionSource) -> String {
        match self {
            Defect::Limit(exceeded) => format!("cannot be loaded: {}", exceeded.with_help(source)),
            other => other.to_string(),
        }
    }
}
