//! Writing the project of a converted program.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path, PathBuf};

use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};
use toml_edit::DocumentMut;

use crate::manifest::{self, MANIFEST};
use crate::{WriteError, name, sdk, write_crate};

const TEMPLATE: &str = include_str!("../template/Cargo.toml.in");
const IGNORED: &str = include_str!("../template/gitignore.in");

/// The keys that people expect at the top of `Pulumi.yaml`. The others follow in alphabetical order.
const FIRST_KEYS: [&str; 4] = ["name", "description", "runtime", "main"];

/// A project that is not written yet.
#[derive(Debug)]
pub struct Scaffold {
    root: PathBuf,
    /// The program's folder, from the root.
    main: PathBuf,
    settings: Map<String, Value>,
    own_sdk: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ScaffoldError {
    #[error("the project's settings cannot be converted: {0}")]
    Settings(String),
    #[error("`main` is {0:?}, which is outside the project; move the program into the project's folder")]
    Outside(String),
    #[error("{} already holds {}; choose another folder with `--out`, or move that away", root.display(), files.join(", "))]
    Clash { root: PathBuf, files: Vec<String> },
    #[error("the program's dependencies are malformed, which is a bug in Wardian: {0}")]
    Dependencies(#[from] toml_edit::TomlError),
    #[error(transparent)]
    Write(#[from] WriteError),
}

impl Scaffold {
    /// `settings` is the original project's `Pulumi.yaml`, as JSON. Without `own_sdk`, the SDK is copied in.
    pub fn new(root: &Path, settings: &str, own_sdk: Option<&Path>) -> Result<Self, ScaffoldError> {
        let mut settings: Map<String, Value> =
            serde_json::from_str(settings).map_err(|error| ScaffoldError::Settings(error.to_string()))?;
        settings.retain(|_, value| !value.is_null());
        settings.insert("runtime".into(), "wasm".into());

        let written = settings.get("main").and_then(Value::as_str).unwrap_or_default();
        let slashed = written.replace('\\', "/");
        let main: PathBuf = Path::new(&slashed).components().filter(|part| *part != Component::CurDir).collect();
        if !main.components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(ScaffoldError::Outside(written.into()));
        }
        let root = std::path::absolute(root).map_err(|cause| WriteError { path: root.to_owned(), cause })?;
        Ok(Self { root: manifest::normal(&root), main, settings, own_sdk: own_sdk.map(Into::into) })
    }

    pub fn root_directory(&self) -> &Path {
        &self.root
    }

    /// The program's folder, from the root. It is empty unless the settings have `main`.
    pub fn main(&self) -> &Path {
        &self.main
    }

    /// How the program's `Cargo.toml` names a folder that is absolute, or relative to the root.
    pub fn dependency_path(&self, directory: impl AsRef<Path>) -> String {
        let up: PathBuf = self.main.iter().map(|_| "..").collect();
        up.join(directory).to_string_lossy().into_owned()
    }

    /// Lets the program run these executables.
    pub fn grant_commands(&mut self, commands: &[String]) {
        if !commands.is_empty() {
            let runtime = json!({"name": "wasm", "options": {"grants": {"commands": commands}}});
            self.settings.insert("runtime".into(), runtime);
        }
    }

    /// Lists a package for `pulumi install`, unless the original project lists it.
    pub fn list_package(&mut self, name: &str, specification: Value) {
        if let Value::Object(packages) = self.settings.entry("packages").or_insert_with(|| json!({})) {
            packages.entry(name).or_insert(specification);
        }
    }

    /// Writes the project. `code` is keyed by paths from the program's folder, and `dependencies` are lines of TOML.
    ///
    /// Nothing is written if a file would be changed: it may be the original program, or an edited conversion.
    pub fn write(&self, code: &BTreeMap<String, String>, dependencies: &str) -> Result<(), ScaffoldError> {
        let mut files: BTreeMap<_, _> = code.iter().map(|(name, text)| (self.main.join(name), text.clone())).collect();
        files.insert(self.main.join(MANIFEST), self.manifest(dependencies)?);
        files.insert("Pulumi.yaml".into(), self.project_file()?);

        let differs = |name: &Path, text: &str| {
            let path = self.root.join(name);
            match fs::read(&path) {
                Ok(found) => found != text.as_bytes(),
                Err(_) => path.exists(),
            }
        };
        let clashes = files.iter().filter(|(name, text)| differs(name, text));
        let clashes = Vec::from_iter(clashes.map(|(name, _)| name.display().to_string()));
        if !clashes.is_empty() {
            return Err(ScaffoldError::Clash { root: self.root.clone(), files: clashes });
        }
        if !self.root.join(".gitignore").exists() {
            let target = Path::new("/").join(&self.main).join("target/");
            files.insert(".gitignore".into(), IGNORED.replace("/target/", &target.to_string_lossy()));
        }
        write_crate(&self.root, files.iter().map(|(name, text)| (name.as_path(), text.as_bytes())))?;
        if self.own_sdk.is_none() {
            sdk::write(&self.root.join(sdk::DIRECTORY))?;
        }
        Ok(())
    }

    fn manifest(&self, dependencies: &str) -> Result<String, ScaffoldError> {
        let name = name::from_folder(self.settings.get("name").and_then(Value::as_str).unwrap_or_default());
        let sdk = self.dependency_path(self.own_sdk.as_deref().unwrap_or(Path::new(sdk::DIRECTORY)));
        let template_path = toml_edit::Value::from(sdk::DIRECTORY).to_string();
        let actual_path = toml_edit::Value::from(sdk).to_string();
        let text = TEMPLATE.replace("{{name}}", &name).replace(&template_path, &actual_path);
        let mut document: DocumentMut = text.parse()?;
        let added: DocumentMut = dependencies.parse()?;
        for (key, entry) in added.iter() {
            document["dependencies"][key] = entry.clone();
        }
        Ok(document.to_string())
    }

    fn project_file(&self) -> Result<String, ScaffoldError> {
        serde_saphyr::to_string(&InOrder(&self.settings)).map_err(|error| ScaffoldError::Settings(error.to_string()))
    }
}

/// Serializes the settings with the [`FIRST_KEYS`] first.
struct InOrder<'a>(&'a Map<String, Value>);

impl Serialize for InOrder<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut entries = Vec::from_iter(self.0);
        entries.sort_by_key(|(key, _)| FIRST_KEYS.iter().position(|first| first == key).unwrap_or(FIRST_KEYS.len()));
        serializer.collect_map(entries)
    }
}
