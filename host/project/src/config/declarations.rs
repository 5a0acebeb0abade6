//! What `Pulumi.yaml` says of a project's name and configuration.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value as Json};

use super::yaml::{self, Node};
use crate::input_file::{self, InputError};

/// In the order that Pulumi tries them.
const EXTENSIONS: [&str; 3] = ["json", "yaml", "yml"];

pub struct Declarations {
    path: PathBuf,
    name: String,
    /// Declarations or, in an early project, the folder of the stacks' files.
    config: Json,
    stack_config_dir: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Keys {
    name: String,
    config: Option<Node>,
    stack_config_dir: Option<String>,
}

impl Declarations {
    /// Reads the file in this very folder, if there is one.
    pub fn read(folder: &Path) -> Result<Option<Self>, InputError> {
        let mut paths = EXTENSIONS.iter().map(|extension| folder.join("Pulumi").with_extension(extension));
        let Some(path) = paths.find(|path| path.is_file()) else { return Ok(None) };
        let text = input_file::text(&path)?;
        let keys: Keys = yaml::parse(&text).map_err(|problem| InputError::new(&path, problem))?;
        if keys.name.is_empty() || !keys.name.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it)) {
            return Err(InputError::new(&path, "`name` must be set, to letters, digits, `-`, `_` and `.`"));
        }
        let config = keys.config.map(|node| node.resolve(&text)).unwrap_or_default();
        Ok(Some(Self { path, name: keys.name, config, stack_config_dir: keys.stack_config_dir }))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where a stack's configuration is, if it has any.
    pub fn stack_file(&self, stack: &str) -> PathBuf {
        let folder = self.stack_config_dir.as_deref().or(self.config.as_str()).unwrap_or_default();
        let extension = self.path.extension().unwrap_or_default().display();
        self.path.with_file_name("").join(folder).join(format!("Pulumi.{stack}.{extension}"))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn declared(&self) -> impl Iterator<Item = &str> {
        self.config.as_object().into_iter().flat_map(Map::keys).map(String::as_str)
    }

    pub fn defaults(&self) -> impl Iterator<Item = (&str, &Json)> {
        self.config.as_object().into_iter().flatten().filter_map(|(key, declaration)| {
            let value = match declaration {
                Json::Object(fields) => fields.get("default").or(fields.get("value"))?,
                shorthand => shorthand,
            };
            (!value.is_null()).then_some((key.as_str(), value))
        })
    }
}
