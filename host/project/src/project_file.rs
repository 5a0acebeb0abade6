//! The one reader of `Pulumi.yaml`, and of a provider's or a policy pack's file of the same kind.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Map, Value as Json};

use crate::config::yaml::{self, Node};
use crate::input_file::{self, InputError};
use crate::options::{LanguageName, OPTIONS, resolve};

/// In the order that Pulumi tries them. JSON is also YAML, so one parser serves.
const PROGRAM_FILES: [&str; 3] = ["Pulumi.json", "Pulumi.yaml", "Pulumi.yml"];
const PLUGIN_FILES: [&str; 2] = ["PulumiPlugin.yaml", "PulumiPolicy.yaml"];

/// The keys that Wardian uses. The engine checks the others.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Document {
    name: Option<String>,
    runtime: Option<Node>,
    main: Option<String>,
    config: Option<Node>,
    stack_config_dir: Option<String>,
}

pub struct ProjectFile {
    path: PathBuf,
    name: String,
    runtime: Json,
    main: Option<String>,
    /// The declarations of configuration keys or, in an early project, the folder of the stacks' files.
    config: Json,
    stack_config_dir: Option<String>,
}

impl ProjectFile {
    pub fn read(path: &Path) -> Result<Self, InputError> {
        let text = input_file::text(path)?;
        let document: Document = yaml::parse(&text).map_err(|problem| InputError::new(path, problem))?;
        let resolved = |node: Option<Node>| node.map(|node| node.resolve(&text)).unwrap_or_default();
        Ok(Self {
            path: path.to_owned(),
            name: document.name.unwrap_or_default(),
            runtime: resolved(document.runtime),
            main: document.main,
            config: resolved(document.config),
            stack_config_dir: document.stack_config_dir,
        })
    }

    /// Reads the file of the program in `folder` itself, if there is one. Its `name` must be valid.
    pub fn of_program(folder: &Path) -> Result<Option<Self>, InputError> {
        let Some(path) = first_file(folder, &PROGRAM_FILES) else { return Ok(None) };
        let file = Self::read(&path)?;
        if !is_name(&file.name) {
            return Err(file.invalid("`name` must be set, to letters, digits, `-`, `_` and `.`"));
        }
        Ok(Some(file))
    }

    /// Reads the nearest file of a program or a plugin, at or above `directory`.
    pub(crate) fn find(directory: &Path) -> Result<Option<Self>, InputError> {
        let in_folder = |folder| first_file(folder, &PROGRAM_FILES).or_else(|| first_file(folder, &PLUGIN_FILES));
        let Some(path) = directory.ancestors().find_map(in_folder) else { return Ok(None) };
        Self::read(&path).map(Some)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The folder that holds the file.
    pub(crate) fn root(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_wasm(&self) -> bool {
        self.runtime_name() == Some("wasm")
    }

    /// The language, if the runtime is Pulumi's own for a language that Wardian knows.
    pub fn native_language(&self) -> Option<LanguageName> {
        LanguageName::from_key(self.runtime_name()?).filter(|language| *language != LanguageName::Rust)
    }

    fn runtime_name(&self) -> Option<&str> {
        self.runtime.get("name").unwrap_or(&self.runtime).as_str()
    }

    /// The runtime options as they are in the file, whatever the runtime.
    pub fn written_options(&self) -> Map<String, Json> {
        self.runtime.get("options").and_then(Json::as_object).cloned().unwrap_or_default()
    }

    /// The runtime options as Wardian takes them, provided that it can run the project.
    pub(crate) fn options(&self) -> Result<Map<String, Json>, InputError> {
        if let Some(language) = self.native_language() {
            // Pulumi's own runtimes ignore the options that they do not know.
            let is_known =
                |name: &str| language.options().contains(&name) || OPTIONS.contains(&name) && name != "binary";
            let mut options = self.written_options();
            options.retain(|name, _| is_known(name));
            options.insert("language".into(), language.key().into());
            return Ok(options);
        }
        match self.runtime_name() {
            Some("wasm") => {}
            Some(other) => return Err(self.invalid(format!("the runtime is {other:?}; Wardian needs `runtime: wasm`"))),
            None => return Err(self.invalid("no runtime is named; Wardian needs `runtime: wasm`")),
        }
        let mut keys = self.runtime.as_object().into_iter().flat_map(Map::keys);
        if let Some(key) = keys.find(|key| !matches!(key.as_str(), "name" | "options")) {
            let key = key.escape_debug();
            return Err(self.invalid(format!("unknown key `runtime.{key}`; options go under `runtime.options`")));
        }
        match self.runtime.get("options") {
            None | Some(Json::Null) => Ok(Map::new()),
            Some(Json::Object(options)) => Ok(options.clone()),
            Some(_) => Err(self.invalid("`runtime.options` must be a map, such as `{ binary: app.wasm }`")),
        }
    }

    /// The component that the option `binary` names, for a caller that honours no other option.
    pub fn binary(&self) -> Option<PathBuf> {
        let path = self.runtime.pointer("/options/binary")?.as_str()?;
        Some(self.root().join(path))
    }

    /// The folder that `main` names. If `main` names a file, this is the file's folder.
    pub(crate) fn program_directory(&self) -> Result<PathBuf, InputError> {
        let main = self.main.as_deref().unwrap_or_default();
        let mut path = resolve(self.root(), main);
        if !path.exists() {
            return Err(self.invalid(format!("`main` is {main:?}, which does not exist; name the program's folder")));
        }
        if !path.is_dir() {
            path.pop();
        }
        Ok(path)
    }

    /// The name of the file that `main` names, if that is not a folder.
    pub(crate) fn entry_file(&self) -> Option<String> {
        let path = resolve(self.root(), self.main.as_deref()?);
        if path.is_dir() { None } else { Some(path.file_name()?.to_str()?.to_owned()) }
    }

    /// The path of a stack's configuration file, which need not exist.
    pub fn stack_file(&self, stack: &str) -> PathBuf {
        let folder = self.stack_config_dir.as_deref().or(self.config.as_str()).unwrap_or_default();
        let extension = self.path.extension().unwrap_or_default().display();
        self.root().join(folder).join(format!("Pulumi.{stack}.{extension}"))
    }

    /// The names of the stacks that have a configuration file, in order.
    pub fn stacks(&self) -> Vec<String> {
        let example = self.stack_file("dev");
        let suffix = format!(".{}", example.extension().unwrap_or_default().display());
        let mut stacks = Vec::new();
        for entry in example.with_file_name(".").read_dir().into_iter().flatten().flatten() {
            let file = entry.file_name().into_string().unwrap_or_default();
            let Some(stack) = file.strip_suffix(&suffix).and_then(|stem| stem.strip_prefix("Pulumi.")) else {
                continue;
            };
            // `Pulumi.STACK.deploy.yaml` holds the settings of Pulumi Deployments.
            if is_name(stack) && !stack.ends_with(".deploy") {
                stacks.push(stack.to_owned());
            }
        }
        stacks.sort();
        stacks
    }

    /// The configuration keys that the project declares.
    pub fn declared(&self) -> impl Iterator<Item = &str> {
        self.config.as_object().into_iter().flat_map(Map::keys).map(String::as_str)
    }

    /// The key `config` as it is in the file, for [`defaults`](crate::config::defaults).
    pub fn declarations(&self) -> &Json {
        &self.config
    }

    fn invalid(&self, problem: impl ToString) -> InputError {
        InputError::new(&self.path, problem)
    }
}

fn first_file(folder: &Path, names: &[&str]) -> Option<PathBuf> {
    names.iter().map(|name| folder.join(name)).find(|path| path.is_file())
}

/// Whether a project or a stack may have this name.
fn is_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
}
