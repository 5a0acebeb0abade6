//! `Cargo.toml`. It is read here because `cargo metadata` would double the cost of an unchanged build, and fails
//! while `sdks/wardian` is absent.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use toml_edit::{DocumentMut, Item, TomlError, Value};

pub(crate) const MANIFEST: &str = "Cargo.toml";

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ManifestError {
    #[error(
        "{} does not exist; set `main` in Pulumi.yaml to the program's folder, or the runtime option `binary` to a \
         built component",
        .0.display()
    )]
    Missing(PathBuf),
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("{}: {}", path.display(), cause.to_string().trim_end())]
    Malformed { path: PathBuf, cause: Box<TomlError> },
    #[error(
        "{} is a workspace with no package of its own; set `main` in Pulumi.yaml to the folder of the member that is \
         the program",
        .0.display()
    )]
    VirtualWorkspace(PathBuf),
    #[error("{} names no package; it needs a `[package]` section with a `name`", .0.display())]
    NoPackage(PathBuf),
    #[error("{}: `{key}` must be a table", path.display())]
    NotATable { path: PathBuf, key: String },
}

pub(crate) struct Manifest {
    pub(crate) directory: PathBuf,
    document: DocumentMut,
}

impl Manifest {
    pub(crate) fn read(directory: &Path) -> Result<Self, ManifestError> {
        let path = directory.join(MANIFEST);
        match fs::read_to_string(&path).map(|text| text.parse()) {
            Ok(Ok(document)) => Ok(Self { directory: directory.to_owned(), document }),
            Ok(Err(cause)) => Err(ManifestError::Malformed { path, cause: Box::new(cause) }),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Err(ManifestError::Missing(path)),
            Err(cause) => Err(ManifestError::Unreadable { path, cause }),
        }
    }

    pub(crate) fn path(&self) -> PathBuf {
        self.directory.join(MANIFEST)
    }

    pub(crate) fn get(&self, keys: &[&str]) -> Option<&Item> {
        keys.iter().try_fold(self.document.as_item(), |item, key| item.get(key))
    }

    /// Resolves a path that the manifest gives. As in cargo, `..` is taken literally, and the path need not exist.
    pub(crate) fn resolve(&self, path: &str) -> PathBuf {
        normal(&self.directory.join(path))
    }

    fn strings(&self, keys: &[&str]) -> impl Iterator<Item = &str> {
        self.get(keys).and_then(Item::as_array).into_iter().flatten().filter_map(Value::as_str)
    }

    /// Cargo's rule: a workspace claims every package beneath it, except one that is excluded and not also listed.
    fn is_workspace_of(&self, package: &Path) -> bool {
        let lists = |key| self.strings(&["workspace", key]).any(|path| package.starts_with(self.resolve(path)));
        self.get(&["workspace"]).is_some() && (lists("members") || !lists("exclude"))
    }

    fn find_workspace(&self) -> Result<Option<Self>, ManifestError> {
        if self.get(&["workspace"]).is_some() {
            return Ok(None);
        }
        if let Some(path) = self.get(&["package", "workspace"]).and_then(Item::as_str) {
            return Self::read(&self.resolve(path)).map(Some);
        }
        for folder in self.directory.ancestors().skip(1).filter(|folder| folder.join(MANIFEST).is_file()) {
            let manifest = Self::read(folder)?;
            if manifest.is_workspace_of(&self.directory) {
                return Ok(Some(manifest));
            }
        }
        Ok(None)
    }
}

/// A cargo package, in its workspace.
pub(crate) struct Package {
    pub(crate) name: String,
    pub(crate) manifest: Manifest,
    /// `None` when the package is its own workspace.
    workspace: Option<Manifest>,
}

impl Package {
    pub(crate) fn read(directory: &Path) -> Result<Self, ManifestError> {
        let manifest = Manifest::read(directory)?;
        match manifest.get(&["package", "name"]).and_then(Item::as_str) {
            Some(name) => Ok(Self { name: name.to_owned(), workspace: manifest.find_workspace()?, manifest }),
            None if manifest.get(&["package"]).is_none() && manifest.get(&["workspace"]).is_some() => {
                Err(ManifestError::VirtualWorkspace(manifest.path()))
            }
            None => Err(ManifestError::NoPackage(manifest.path())),
        }
    }

    pub(crate) fn workspace(&self) -> &Manifest {
        self.workspace.as_ref().unwrap_or(&self.manifest)
    }

    /// Whether the package is a member of a workspace whose root is another manifest.
    pub(crate) fn is_member(&self) -> bool {
        self.workspace.is_some()
    }

    pub(crate) fn workspace_root(&self) -> &Path {
        &self.workspace().directory
    }

    pub(crate) fn version(&self) -> Option<&str> {
        let own = self.manifest.get(&["package", "version"])?;
        own.as_str().or_else(|| self.workspace().get(&["workspace", "package", "version"])?.as_str())
    }

    pub(crate) fn is_cdylib(&self) -> bool {
        let lists_cdylib = |key| self.manifest.strings(&["lib", key]).any(|crate_type| crate_type == "cdylib");
        lists_cdylib("crate-type") || lists_cdylib("crate_type")
    }
}

/// The path without `.` and `..`, which are taken literally.
pub(crate) fn normal(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = resolved.pop(),
            other => resolved.push(other),
        }
    }
    resolved
}
