//! A stack's configuration, put together as the Pulumi CLI would.

use std::collections::BTreeMap;
use std::path::Path;

use wardian_grants::ENGINE_KEYS;
use wardian_project::ProjectFile;
use wardian_project::config::{StackFile, full_key, text_of};
use wardian_project::input_file::InputError;
use wardian_run::Settings;

use crate::Passphrase;

/// A stack's configuration. A later value for a key replaces an earlier one.
#[derive(Clone)]
pub struct Configuration {
    project: String,
    /// By full key.
    settings: BTreeMap<String, Setting>,
    file: StackFile,
}

#[derive(Clone)]
enum Setting {
    Plain(String),
    Secret(String),
    /// A secret, and why it cannot be decrypted.
    Unknown(&'static str),
}

impl Configuration {
    /// The defaults in a project's file, if there is one.
    pub fn new(project: &str, file: Option<&ProjectFile>) -> Self {
        let mut configuration =
            Self { project: project.to_owned(), settings: BTreeMap::new(), file: StackFile::default() };
        if let Some(file) = file {
            for (key, value) in wardian_project::config::defaults(file.declarations()) {
                configuration.set(key, text_of(value.clone()));
            }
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

    /// Reads a stack's configuration file.
    pub fn read(&mut self, path: &Path, passphrase: &mut Passphrase) -> Result<(), InputError> {
        self.file = StackFile::read(path)?;
        for (key, mut value) in self.file.config.clone() {
            let full_key = self.full_key(&key);
            if full_key.matches(':').count() != 1 {
                return Err(InputError::new(path, format!("the key {key:?} is neither NAME nor NAMESPACE:NAME")));
            }
            let setting = match passphrase.decrypt(self.file.salt.as_deref(), &mut value) {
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
        let is_missing = |key: &String| key.starts_with(&own) && !self.settings.contains_key(key);
        let missing: Vec<_> = file.declared().map(|key| self.full_key(key)).filter(is_missing).collect();
        if missing.is_empty() || self.file.has_environment {
            return Ok(());
        }
        let help = "name the stack with `--stack`, or give values with `--config KEY=VALUE`";
        Err(InputError::new(file.path(), format!("it requires the configuration `{}`; {help}", missing.join("`, `"))))
    }

    /// The keys that configure providers.
    pub(crate) fn providers_keys(&self) -> impl Iterator<Item = &String> {
        let is_own = |key: &str| key.split(':').next() == Some(&self.project) || ENGINE_KEYS.contains(&key);
        self.settings.keys().filter(move |key| !is_own(key))
    }

    /// What a reader should know of the values that are missing or unknown.
    pub(crate) fn notes(&self) -> Vec<String> {
        let mut by_reason = BTreeMap::<_, Vec<&str>>::new();
        for (key, setting) in &self.settings {
            if let Setting::Unknown(reason) = setting {
                by_reason.entry(reason).or_default().push(key);
            }
        }
        let mut notes = Vec::new();
        for (reason, keys) in by_reason {
            notes.push(format!("secret configuration is unknown, as {reason}: {}", keys.join(", ")));
        }
        if self.file.has_environment {
            let note = "the stack's ESC environment is not opened; give its values with `--config KEY=VALUE`";
            notes.push(note.to_owned());
        }
        notes.extend(self.file.warnings());
        notes
    }

    /// Gives a run's settings the project's name and these values.
    pub(crate) fn apply_to(&self, mut settings: Settings) -> Settings {
        // Pulumi gives this organization to a stack that has no account.
        settings.organization = "organization".to_owned();
        settings.project.clone_from(&self.project);
        for (key, setting) in &self.settings {
            match setting {
                Setting::Plain(text) | Setting::Secret(text) => _ = settings.config.insert(key.clone(), text.clone()),
                Setting::Unknown(_) => _ = settings.unknown_keys.insert(key.clone()),
            }
            if !matches!(setting, Setting::Plain(_)) {
                settings.secret_keys.insert(key.clone());
            }
        }
        settings.secret_parts = self.file.secret_parts(&self.project, &settings.config);
        settings
    }

    fn full_key(&self, key: &str) -> String {
        full_key(&self.project, key)
    }
}
