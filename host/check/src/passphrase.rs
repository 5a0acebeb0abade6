//! The secrets of a stack that keeps them under a passphrase.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;

use serde_json::Value as Json;
use wardian_checkpoint::Cipher;
use wardian_project::config::ciphertext_of;
use wardian_project::input_file::{self, InputError};

/// Decrypts secrets, if it has a passphrase. The default has no passphrase.
#[derive(Default)]
pub struct Passphrase {
    phrase: Option<String>,
    /// The key for each stack's `encryptionsalt`, or `None` if the passphrase is not that stack's.
    keys: HashMap<String, Option<Cipher>>,
}

impl Passphrase {
    /// Finds the passphrase as the Pulumi CLI does, but never prompts.
    pub fn from_environment(variable: impl Fn(&str) -> Option<OsString>) -> Result<Self, InputError> {
        let file = variable("PULUMI_CONFIG_PASSPHRASE_FILE").filter(|path| !path.is_empty());
        let phrase = match (variable("PULUMI_CONFIG_PASSPHRASE"), file) {
            (Some(phrase), _) => Some(phrase.to_string_lossy().into_owned()),
            (None, Some(file)) => Some(input_file::text(Path::new(&file))?.trim().to_owned()),
            (None, None) => None,
        };
        Ok(Self { phrase, keys: HashMap::new() })
    }

    /// An `encryptionsalt` that this passphrase opens, if there is a passphrase.
    pub fn new_salt(&self) -> Option<String> {
        Some(Cipher::create(self.phrase.as_ref()?).salt().to_owned())
    }

    /// Replaces each secret in a value of a stack's file with its plain text, and says whether there were any. The YAML
    /// reader has bounded the depth.
    pub fn decrypt(&mut self, salt: Option<&str>, value: &mut Json) -> Result<bool, &'static str> {
        if let Some(ciphertext) = ciphertext_of(value) {
            *value = self.open(salt, ciphertext)?.into();
            return Ok(true);
        }
        let parts: Vec<&mut Json> = match value {
            Json::Object(map) => map.values_mut().collect(),
            Json::Array(items) => items.iter_mut().collect(),
            _ => Vec::new(),
        };
        let mut has_secret = false;
        for part in parts {
            has_secret |= self.decrypt(salt, part)?;
        }
        Ok(has_secret)
    }

    /// The plain text of a secret, or why it cannot be decrypted.
    pub(crate) fn open(&mut self, salt: Option<&str>, ciphertext: &str) -> Result<String, &'static str> {
        let salt = salt.ok_or("only Pulumi can ask the stack's secrets provider")?;
        let phrase = self.phrase.as_deref().ok_or("PULUMI_CONFIG_PASSPHRASE is not set")?;
        let key = self.keys.entry(salt.to_owned()).or_insert_with(|| Cipher::unlock(phrase, salt));
        let key = key.as_ref().ok_or("the passphrase is not this stack's")?;
        key.decrypt(ciphertext).ok_or("the ciphertext is damaged")
    }
}
