//! Why a build failed, and what to do about it.

use std::io;
use std::path::PathBuf;
use std::process::ExitStatus;

use super::TARGET;
use crate::{ManifestError, WriteError};

/// Each message is complete, so no variant has a `source()`. The caller adds the `error:` in front.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    #[error(
        "cannot run `{}`: {cause}; install Rust from https://rustup.rs and put cargo on PATH, or set the runtime \
         option `binary` in Pulumi.yaml to a built component",
        cargo.display()
    )]
    NoCargo { cargo: PathBuf, cause: io::Error },
    #[error("Rust's {TARGET} target is not installed; run `rustup target add {TARGET}`")]
    NoTarget,
    #[error("the Rust toolchain is too old for this project; run `rustup update`. Cargo said:\n\n{0}")]
    OldToolchain(String),
    #[error("{} does not build a component; add to it:\n\n[lib]\ncrate-type = [\"cdylib\"]", .0.display())]
    NoCdylib(PathBuf),
    /// Holds rustc's errors, as it rendered them.
    #[error("the program does not compile\n\n{0}")]
    Compile(String),
    #[error("cargo could not build the program ({status}){}{output}", if output.is_empty() { "" } else { "\n\n" })]
    Cargo { status: ExitStatus, output: String },
    #[error("cargo succeeded, but reported no .wasm file for {}; try `cargo build --target {TARGET}`", .0.display())]
    NoComponent(PathBuf),
    #[error("cannot use cargo's target directory: {0}")]
    TargetDirectory(io::Error),
    #[error("cargo keeps reusing builds of other sources; give this project a target directory of its own")]
    Stale,
    #[error("cannot read cargo's output: {0}")]
    LostCargo(io::Error),
    #[error(
        "{} is absent, and the program depends on it; run `pulumi install` if Pulumi.yaml lists its package under \
         `packages`, or else add the package again with `pulumi package add`",
        .0.display()
    )]
    NoCrate(PathBuf),
    #[error(transparent)]
    Manifest(#[from] ManifestError),
    #[error(transparent)]
    Sdk(#[from] WriteError),
}
