//! What a project's environment depends on outside the project: the user's variables, and the system's files.

use std::collections::HashMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// The files from which `mimetypes` takes its table, in its order. Without them `.xml` has another type, for one.
const MIME_TYPES: [&str; 9] = [
    "/etc/mime.types",
    "/etc/httpd/mime.types",
    "/etc/httpd/conf/mime.types",
    "/etc/apache/mime.types",
    "/etc/apache2/mime.types",
    "/usr/local/etc/httpd/conf/mime.types",
    "/usr/local/lib/netscape/mime.types",
    "/usr/local/etc/httpd/conf/mime.types",
    "/usr/local/etc/mime.types",
];

/// The folders in which `zoneinfo` looks.
const TIME_ZONES: [&str; 4] = ["/usr/share/zoneinfo", "/usr/lib/zoneinfo", "/usr/share/lib/zoneinfo", "/etc/zoneinfo"];

/// The environment variables of the process. One that is empty counts as unset.
#[derive(Default)]
pub(crate) struct Variables(pub HashMap<OsString, OsString>);

impl Variables {
    pub fn of_process() -> Self {
        Self(env::vars_os().collect())
    }

    pub fn path(&self, name: &str) -> Option<PathBuf> {
        self.0.get(&OsString::from(name)).filter(|value| !value.is_empty()).map(PathBuf::from)
    }

    /// The entries of a list such as `PATH`.
    pub fn paths(&self, name: &str) -> Vec<PathBuf> {
        self.path(name).map(|list| env::split_paths(&list).collect()).unwrap_or_default()
    }

    /// The command that Pulumi's own language host would start if the project named no environment.
    pub fn python_command(&self) -> PathBuf {
        self.path("PULUMI_PYTHON_CMD").unwrap_or_else(|| "python3".into())
    }

    /// That command's file, with any symlink kept, since a virtual environment's interpreter is one.
    pub fn python_on_path(&self) -> Option<PathBuf> {
        let command = self.python_command();
        self.paths("PATH").into_iter().map(|folder| folder.join(&command)).find(|path| path.is_file())
    }
}

pub(crate) fn mime_types() -> Vec<PathBuf> {
    real_paths(MIME_TYPES)
}

pub(crate) fn time_zones() -> Vec<PathBuf> {
    real_paths(TIME_ZONES)
}

/// The real paths of those that exist.
pub(crate) fn real_paths(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<PathBuf> {
    paths.into_iter().filter_map(|path| path.as_ref().canonicalize().ok()).collect()
}

/// The entries of a folder, sorted. A folder that cannot be read has none.
pub(crate) fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
    paths.sort();
    paths
}

/// The nearest folder at or above `start` that holds a file of this name.
pub(crate) fn nearest_with<'a>(start: &'a Path, file: &str) -> Option<&'a Path> {
    start.ancestors().find(|folder| folder.join(file).is_file())
}
