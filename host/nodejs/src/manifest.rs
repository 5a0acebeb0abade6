//! A package's `package.json`, or the `package.yaml` that pnpm allows in its place.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};
use wardian_project::input_file::{self, InputError};

/// In order of preference.
pub(crate) const MANIFESTS: [&str; 2] = ["package.json", "package.yaml"];

pub(crate) const MODULES: &str = "node_modules";

pub(crate) const SDK: &str = "@pulumi/pulumi";

/// The lists of what a project's own package depends on.
const OWN_DEPENDENCIES: [&str; 4] = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];

/// The lists of what is installed along with a package.
const INSTALLED_DEPENDENCIES: [&str; 3] = ["dependencies", "optionalDependencies", "peerDependencies"];

/// Published packages give their keys values of any type, so a key of the wrong type counts as absent.
pub(crate) struct Manifest {
    pub path: PathBuf,
    keys: Map<String, Value>,
}

impl Manifest {
    /// The path of the manifest in `folder` itself.
    pub fn path_in(folder: &Path) -> Option<PathBuf> {
        MANIFESTS.iter().map(|name| folder.join(name)).find(|path| path.is_file())
    }

    /// The path of the nearest manifest at or above `folder`.
    pub fn nearest(folder: &Path) -> Option<PathBuf> {
        folder.ancestors().find_map(Self::path_in)
    }

    pub fn read(path: &Path) -> Result<Self, InputError> {
        let text = input_file::text(path)?;
        let keys = if path.ends_with("package.yaml") {
            wardian_project::settings_file::parse(text.as_bytes())
        } else {
            serde_json::from_str(&text).map_err(|error| format!("it is not a JSON object: {error}"))
        };
        Ok(Self { path: path.to_owned(), keys: keys.map_err(|problem| InputError::new(path, problem))? })
    }

    /// The manifest in `folder` itself, if there is one that can be read.
    pub fn in_folder(folder: &Path) -> Option<Self> {
        Self::read(&Self::path_in(folder)?).ok()
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.keys.get(key)
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str().filter(|text| !text.is_empty())
    }

    /// All that this package depends on as a project's own, each with the requested version.
    pub fn own_dependencies(&self) -> impl Iterator<Item = (&str, &str)> {
        self.listed_in(&OWN_DEPENDENCIES)
    }

    /// What this package depends on when it is installed for another.
    pub fn installed_dependencies(&self) -> impl Iterator<Item = (&str, &str)> {
        self.listed_in(&INSTALLED_DEPENDENCIES)
    }

    fn listed_in(&self, lists: &'static [&str]) -> impl Iterator<Item = (&str, &str)> {
        let entries = lists.iter().filter_map(|list| self.get(list)?.as_object()).flatten();
        entries.map(|(name, version)| (name.as_str(), version.as_str().unwrap_or_default()))
    }
}

/// The real folder of the package `name`, as Node finds it from a file in `folder`.
pub(crate) fn find_package(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut candidates = folder.ancestors().map(|ancestor| ancestor.join(MODULES).join(name));
    candidates.find(|candidate| Manifest::path_in(candidate).is_some())?.canonicalize().ok()
}
