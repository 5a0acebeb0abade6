//! A stack's configuration, put together as the Pulumi CLI would.

mod project_file;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub use project_file::ProjectFile;
use serde::Deserialize;
use serde_json::{Map, Value as Json};
use wardian_run::Settings;

use crate::{InputError, Passphrase, input_file};

/// What is set later takes the place of what was set before.
#[derive(Clone)]
pub struct Configuration {
    project: String,
    /// By full key.
    settings: BTreeMap<String, Setting>,
    /// The stack takes more from an ESC environment.
    has_environment: bool,
    /// The lines of the stack's file whose values Pulumi would not pass on as they are written.
    altered: Vec<usize>,
}

#[derive(Clone)]
enum Setting {
    Plain(String),
    Secret(String),
    /// A secret, and why it cannot be decrypted.
    Unknown(&'static str),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StackFile {
    config: Option<Map<String, Json>>,
    encryptionsalt: Option<String>,
    environment: Json,
}

impl Configuration {
    /// The defaults in a project's file, if there is one.
    pub fn new(project: &str, file: Option<&ProjectFile>) -> Self {
        let (settings, altered) = (BTreeMap::new(), Vec::new());
        let mut configuration = Self { project: project.to_owned(), settings, has_environment: false, altered };
        for (key, value) in file.into_iter().flat_map(ProjectFile::defaults) {
            configuration.set(key, text_of(value.clone()));
        }
        configuration
    }

    /// Sets a plain value. A key with no namespace is the project's.
    pub fn set(&mut self, key: &str, text: String) {
        self.settings.insert(self.full_key(key), Setting::Plain(text));
    }

    pub fn set_secret(&mut self, key: &str, text: String) {
        self.settings.insert(self.full_key(key), Setting::Secret(text));
    }

    /// Takes in a stack's configuration file.
    pub fn read(&mut self, path: &Path, passphrase: &mut Passphrase) -> Result<(), InputError> {
        let StackFile { config, encryptionsalt, environment } = input_file::yaml(path)?;
        self.has_environment |= !environment.is_null();
        self.altered =
            (1..).zip(input_file::text(path)?.lines()).filter(|(_, it)| is_altered(it)).map(|it| it.0).collect();
        for (key, mut value) in config.unwrap_or_default() {
            let full_key = self.full_key(&key);
            if full_key.matches(':').count() != 1 {
                return Err(InputError::new(path, format!("the key {key:?} is neither NAME nor NAMESPACE:NAME")));
            }
            let setting = match decrypt(&mut value, &mut |it| passphrase.open(encryptionsalt.as_deref(), it)) {
                Ok(false) => Setting::Plain(text_of(value)),
                Ok(true) => Setting::Secret(text_of(value)),
                Err(reason) => Setting::Unknown(reason),
            };
            self.settings.insert(full_key, setting);
        }
        Ok(())
    }

    /// Refuses, as the CLI does, a stack that lacks a value which the project declares.
    pub fn require_declared(&self, file: &ProjectFile) -> Result<(), InputError> {
        let own = format!("{}:", self.project);
        let lacks = |key: &String| key.starts_with(&own) && !self.settings.contains_key(key);
        let missing: Vec<_> = file.declared().map(|key| self.full_key(key)).filter(lacks).collect();
        if missing.is_empty() || self.has_environment {
            return Ok(());
        }
        let cure = "name the stack with `--stack`, or give values with `--config KEY=VALUE`";
        Err(InputError::new(file.path(), format!("it requires the configuration `{}`; {cure}", missing.join("`, `"))))
    }

    /// What a reader should know of the values that are missing or unknown.
    pub(crate) fn notes(&self) -> Vec<String> {
        let mut by_reason = BTreeMap::<_, Vec<&str>>::new();
        for (key, setting) in &self.settings {
            if let Setting::Unknown(reason) = setting {
                by_reason.entry(reason).or_default().push(key);
            }
        }
        let unknown =
            |(reason, keys): (_, Vec<_>)| format!("secret configuration is unknown, as {reason}: {}", keys.join(", "));
        let environment = "the stack's ESC environment is not opened; give its values with `--config KEY=VALUE`";
        let altered = self.altered.iter().map(|line| {
            format!("line {line} of the stack's file has a date, or a number with a leading 0, which Pulumi rewrites; quote it")
        });
        let environment = self.has_environment.then(|| environment.to_owned());
        by_reason.into_iter().map(unknown).chain(environment).chain(altered).collect()
    }

    /// A run's settings, with the project's name and these values.
    pub(crate) fn settings(&self) -> Settings {
        // This is what a stack with no account has.
        let organization = "organization".to_owned();
        let mut settings = Settings { organization, project: self.project.clone(), ..Settings::default() };
        let (mut secret, mut unknown) = (BTreeSet::new(), BTreeSet::new());
        for (key, setting) in &self.settings {
            match setting {
                Setting::Plain(text) | Setting::Secret(text) => _ = settings.config.insert(key.clone(), text.clone()),
                Setting::Unknown(_) => _ = unknown.insert(key.clone()),
            }
            secret.extend((!matches!(setting, Setting::Plain(_))).then(|| key.clone()));
        }
        Settings { secret_keys: secret, unknown_keys: unknown, ..settings }
    }

    fn full_key(&self, key: &str) -> String {
        match key.split_once(':') {
            None => format!("{}:{key}", self.project),
            // Early stacks have `NAMESPACE:config:NAME`.
            Some((namespace, name)) => format!("{namespace}:{}", name.strip_prefix("config:").unwrap_or(name)),
        }
    }
}

/// Whether a line of YAML ends in an unquoted value such as `012345678901` or `2024-01-02`.
fn is_altered(line: &str) -> bool {
    let line = line.split(" #").next().unwrap_or_default().trim();
    let value = line.rsplit_once(": ").map(|it| it.1).or(line.strip_prefix("- ")).filter(|_| !line.starts_with('#'));
    let value = value.unwrap_or_default().trim();
    let shape = value.replace(|it: char| it.is_ascii_digit(), "9");
    shape == "9999-99-99" || value.starts_with('0') && value.len() > 1 && shape.bytes().all(|it| it == b'9')
}

/// Puts each secret's text in its place, and says whether there were any. The YAML reader has bounded the depth.
fn decrypt(value: &mut Json, open: &mut dyn FnMut(&str) -> Result<String, &'static str>) -> Result<bool, &'static str> {
    let parts: Vec<&mut Json> = match value {
        Json::Object(map)
            if map.len() == 1
                && let Some(Json::String(ciphertext)) = map.get("secure") =>
        {
            *value = open(ciphertext)?.into();
            return Ok(true);
        }
        Json::Object(map) => map.values_mut().collect(),
        Json::Array(items) => items.iter_mut().collect(),
        _ => Vec::new(),
    };
    parts.into_iter().try_fold(false, |any, part| Ok(decrypt(part, open)? || any))
}

/// The text that a program gets for a value.
pub(crate) fn text_of(mut value: Json) -> String {
    // Pulumi writes 2.0 as 2, which a program can then read as an integer.
    let mut pending = vec![&mut value];
    while let Some(part) = pending.pop() {
        match part {
            Json::Object(map) => pending.extend(map.values_mut()),
            Json::Array(items) => pending.extend(items),
            number => {
                if let Some(whole) = number.as_f64().filter(|it| number.is_f64() && *it == (*it as i64) as f64) {
                    *number = (whole as i64).into();
                }
            }
        }
    }
    match value {
        Json::String(text) => text,
        Json::Null => String::new(),
        other => other.to_string(),
    }
}
