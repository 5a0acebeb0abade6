//! `Pulumi.yaml`, for commands that run without the engine, which otherwise reads it for us.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::config::yaml::{self, Node};
use crate::options::resolve;
use crate::{ProjectError, input_file};

/// A program's, in the order that Pulumi tries them, then a provider's and a policy pack's. JSON is also YAML, so one
/// parser serves.
const NAMES: [&str; 5] = ["Pulumi.json", "Pulumi.yaml", "Pulumi.yml", "PulumiPlugin.yaml", "PulumiPolicy.yaml"];

/// The keys that say how to build the program. The others are the engine's to check.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Keys {
    runtime: Option<Node>,
    main: Option<String>,
}

pub(crate) struct ProjectFile {
    pub(crate) root: PathBuf,
    path: PathBuf,
    runtime: Value,
    main: Option<String>,
}

impl ProjectFile {
    /// Reads the nearest project file at or above `directory`.
    pub(crate) fn find(directory: &Path) -> Result<Option<Self>, ProjectError> {
        let mut candidates = directory.ancestors().flat_map(|root| NAMES.map(|name| (root, root.join(name))));
        let Some((root, path)) = candidates.find(|(_, path)| path.is_file()) else { return Ok(None) };

        let text = input_file::text(&path)?;
        let keys: Keys = yaml::parse(&text).map_err(|problem| ProjectError::Invalid { path: path.clone(), problem })?;
        let runtime = keys.runtime.map(|node| node.resolve(&text)).unwrap_or_default();
        Ok(Some(Self { root: root.to_owned(), path, runtime, main: keys.main }))
    }

    pub(crate) fn is_wasm(&self) -> bool {
        self.runtime() == Some("wasm")
    }

    fn runtime(&self) -> Option<&str> {
        self.runtime.get("name").unwrap_or(&self.runtime).as_str()
    }

    /// The runtime options, provided that the runtime is ours.
    pub(crate) fn options(&self) -> Result<Map<String, Value>, ProjectError> {
        match self.runtime() {
            Some("wasm") => {}
            Some(other) => return Err(self.invalid(format!("the runtime is {other:?}; Wardian needs `runtime: wasm`"))),
            None => return Err(self.invalid("no runtime is named; Wardian needs `runtime: wasm`".into())),
        }
        let mut keys = self.runtime.as_object().into_iter().flat_map(Map::keys);
        if let Some(key) = keys.find(|key| !matches!(key.as_str(), "name" | "options")) {
            let key = key.escape_debug();
            return Err(self.invalid(format!("unknown key `runtime.{key}`; options go under `runtime.options`")));
        }
        match self.runtime.get("options") {
            None | Some(Value::Null) => Ok(Map::new()),
            Some(Value::Object(options)) => Ok(options.clone()),
            Some(_) => Err(self.invalid("`runtime.options` must be a map, such as `{ binary: app.wasm }`".into())),
        }
    }

    /// The folder that `main` names, or that holds the file which it names.
    pub(crate) fn program_directory(&self) -> Result<PathBuf, ProjectError> {
        let main = self.main.as_deref().unwrap_or_default();
        let mut path = resolve(&self.root, main);
        if !path.exists() {
            return Err(self.invalid(format!("`main` is {main:?}, which does not exist; name the program's folder")));
        }
        if !path.is_dir() {
            path.pop();
        }
        Ok(path)
    }

    fn invalid(&self, problem: String) -> ProjectError {
        ProjectError::Invalid { path: self.path.clone(), problem }
    }
}
