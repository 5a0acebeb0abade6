//! Why a Node.js project cannot be run or installed.

use std::path::PathBuf;

use wardian_project::input_file::InputError;
use wardian_project::{LanguageError, OptionError};
use wardian_runtimes::tools::InstallError;

/// Each message is complete, so no variant has a `source()`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum NodeError {
    #[error(
        "no package.json in {} or above it; add one that depends on `@pulumi/pulumi`, or set `main` in Pulumi.yaml \
         to the program's folder",
        .0.display()
    )]
    NoManifest(PathBuf),
    #[error("the packages of {} are not installed; run `pulumi install`, or `{install}`", manifest.display())]
    NotInstalled { manifest: PathBuf, install: String },
    #[error("{} does not depend on `@pulumi/pulumi`; run `{add} @pulumi/pulumi`", manifest.display())]
    NoSdk { manifest: PathBuf, add: String },
    #[error(
        "the packages are installed by Yarn's Plug'n'Play ({}), which Wardian cannot read; put \
         `nodeLinker: node-modules` in .yarnrc.yml, and run `yarn install`",
        .0.display()
    )]
    PlugAndPlay(PathBuf),
    #[error("`runtime.options.tsconfig` in Pulumi.yaml names {}, which is not a file; correct the path", .0.display())]
    NoTsconfig(PathBuf),
    #[error("`runtime.options.nodeargs` in Pulumi.yaml {0}")]
    Arguments(crate::node_arguments::ArgumentError),
    #[error(transparent)]
    Install(#[from] InstallError),
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Option(#[from] OptionError),
}

impl From<NodeError> for LanguageError {
    fn from(error: NodeError) -> Self {
        Self::new(error)
    }
}
