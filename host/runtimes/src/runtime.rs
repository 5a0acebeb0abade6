//! The places in which a runtime is looked for.

use std::path::{self, Path, PathBuf};
use std::{env, fs, io};

use wardian_project::doctor::{Finding, on_path};
use wardian_project::{BuildListener, cache_dir};

use crate::build::Build;
use crate::sources;

/// The file in a runtime's folder that the sandbox runs.
pub const COMPONENT: &str = "engine.wasm";

const VARIABLE: &str = "WARDIAN_RUNTIMES";

/// Where `make install` and the two archives put the runtimes, from the executable's folder.
const BESIDE_THE_EXECUTABLE: [&str; 2] = ["../lib/wardian/runtimes", "runtimes"];

/// One language's runtime.
#[derive(Clone, Copy, Debug)]
pub struct Runtime {
    /// The name of its folder, such as `nodejs`.
    pub name: &'static str,
    /// Such as `Node.js`.
    pub title: &'static str,
    /// What its `build.sh` starts.
    pub build_tools: &'static [&'static str],
}

/// Each message is complete, so no variant has a `source()`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum RuntimeError {
    #[error("{VARIABLE} is set, but {} does not exist; correct the variable, or unset it", .0.display())]
    NotWhereNamed(PathBuf),
    #[error("cannot read the runtimes' sources: {0}; set {VARIABLE} to a folder of built runtimes")]
    NoSources(io::Error),
    #[error("the {title} runtime is not installed, and there is no cache to build it in; set WARDIAN_CACHE_DIR")]
    NoCache { title: &'static str },
    #[error("cannot build the {title} runtime in {}: {cause}", folder.display())]
    Io { title: &'static str, folder: PathBuf, cause: io::Error },
    #[error("cannot build the {title} runtime, as `bash` does not run: {cause}; install it, and put it on PATH")]
    NoShell { title: &'static str, cause: io::Error },
    #[error("cannot build the {title} runtime, which Wardian does on its first use:\n{output}")]
    Failed { title: &'static str, output: String },
}

impl Runtime {
    /// The runtime's folder, or `None` if it has yet to be built.
    pub fn find(self) -> Result<Option<PathBuf>, RuntimeError> {
        if let Some(named) = env::var_os(VARIABLE).filter(|value| !value.is_empty()) {
            let folder = path::absolute(&named).unwrap_or(named.into()).join(self.name);
            let component = folder.join(COMPONENT);
            return match folder.canonicalize() {
                Ok(folder) if component.is_file() => Ok(Some(folder)),
                _ => Err(RuntimeError::NotWhereNamed(component)),
            };
        }
        let version = sources::source_version().map_err(RuntimeError::NoSources)?;
        let executable = env::current_exe().and_then(fs::canonicalize).ok();
        Ok(self.find_version(&version, executable.as_deref(), cache_dir().as_deref()))
    }

    /// The runtime's folder. If there is none, it is built in the user's cache. Dropping the future stops the build.
    pub async fn find_or_build(self, listener: BuildListener<'_>) -> Result<PathBuf, RuntimeError> {
        if let Some(folder) = self.find()? {
            return Ok(folder);
        }
        let cache = cache_dir().ok_or(RuntimeError::NoCache { title: self.title })?;
        let version = sources::source_version().map_err(RuntimeError::NoSources)?;
        let files = sources::files().map_err(RuntimeError::NoSources)?;
        Build { runtime: self, cache: &cache, version: &version, files: &files }.run(listener).await
    }

    /// The finding of `wardian doctor`.
    pub fn examine(self) -> Finding {
        let title = self.title;
        match self.find() {
            Ok(Some(folder)) => Finding::fine(format!("the {title} runtime, at {}", folder.display())),
            Ok(None) => match self.build_tools.iter().find(|tool| on_path(tool).is_none()) {
                Some(tool) => Finding::broken(
                    format!("the {title} runtime is not built, and `{tool}`, which builds it, is not on PATH"),
                    "install it, or install Wardian from an archive, which carries the runtime",
                ),
                None => Finding::warning(
                    format!("the {title} runtime is not built, so the first run will take minutes"),
                    "run `wardian build` in a project of that language to build it now",
                ),
            },
            Err(error) => Finding::failed(error),
        }
    }

    pub(crate) fn find_version(
        self,
        version: &str,
        executable: Option<&Path>,
        cache: Option<&Path>,
    ) -> Option<PathBuf> {
        let mut folders = Vec::new();
        if let Some(bin) = executable.and_then(Path::parent) {
            folders.extend(BESIDE_THE_EXECUTABLE.map(|runtimes| bin.join(runtimes).join(self.name)));
        }
        folders.extend(cache.map(|cache| self.folder_in_cache(cache, version)));
        let is_of_version = |folder: &PathBuf| {
            let found = fs::read_to_string(folder.join("VERSION"));
            found.is_ok_and(|found| found.trim() == version) && folder.join(COMPONENT).is_file()
        };
        folders.into_iter().find(is_of_version)?.canonicalize().ok()
    }

    pub(crate) fn folder_in_cache(self, cache: &Path, version: &str) -> PathBuf {
        cache.join("runtimes").join(format!("{}-{version}", self.name))
    }
}
