//! A stack's file, `Pulumi.NAME.yaml`.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value as Json;

use super::yaml::{self, Node};
use super::{full_key, text_of};
use crate::input_file::{self, InputError};

#[derive(Clone, Default)]
pub struct StackFile {
    /// By the keys as they are written. Secrets are still encrypted.
    pub config: BTreeMap<String, Json>,
    pub salt: Option<String>,
    /// The stack takes more from an ESC environment.
    pub has_environment: bool,
    /// The lines whose values Pulumi does not pass on as they are written.
    surprises: Vec<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Keys {
    config: Option<BTreeMap<String, Node>>,
    encryptionsalt: Option<String>,
    environment: Option<IgnoredAny>,
}

impl StackFile {
    pub fn read(path: &Path) -> Result<Self, InputError> {
        Self::parse(&input_file::text(path)?).map_err(|problem| InputError::new(path, problem))
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let keys: Keys = yaml::parse(text)?;
        let mut file =
            Self { salt: keys.encryptionsalt, has_environment: keys.environment.is_some(), ..Self::default() };
        for (key, node) in keys.config.unwrap_or_default() {
            file.config.insert(key, node.resolve_noting(text, &mut file.surprises));
        }
        file.surprises.sort_unstable();
        file.surprises.dedup();
        Ok(file)
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.surprises.iter().map(|line| {
            format!("line {line} of the stack's file has a date, or a number with a leading 0, which Pulumi rewrites; quote it")
        })
    }

    /// For each part of a structured setting that holds a secret, whether that part is encrypted in this file.
    ///
    /// `decrypted` has the settings' texts by their full keys.
    pub fn secret_parts(&self, project: &str, decrypted: &BTreeMap<String, String>) -> BTreeMap<String, bool> {
        let mut parts = BTreeMap::new();
        for (key, stored) in self.config.iter().filter(|(_, it)| ciphertext_of(it).is_none()) {
            let Some(Ok(clear)) = decrypted.get(&full_key(project, key)).map(|it| serde_json::from_str(it)) else {
                continue;
            };
            let mut leaves = Vec::new();
            pair_leaves(stored, &clear, &mut leaves);
            if leaves.iter().any(|(_, is_encrypted)| *is_encrypted) {
                for (leaf, is_encrypted) in leaves {
                    *parts.entry(text_of(leaf.clone())).or_default() |= is_encrypted;
                }
            }
        }
        parts
    }
}

/// The encrypted text of a value such as `{ secure: "v1:..." }`.
pub fn ciphertext_of(value: &Json) -> Option<&str> {
    value.as_object().filter(|map| map.len() == 1)?.get("secure")?.as_str()
}

/// A leaf counts as plain only as the file has it, since the engine may have read another file.
fn pair_leaves<'a>(stored: &'a Json, clear: &'a Json, leaves: &mut Vec<(&'a Json, bool)>) {
    match stored {
        _ if ciphertext_of(stored).is_some() => leaves.push((clear, true)),
        Json::Object(map) => map.iter().for_each(|(key, part)| pair_leaves(part, &clear[key], leaves)),
        Json::Array(items) => items.iter().enumerate().for_each(|(at, part)| pair_leaves(part, &clear[at], leaves)),
        _ => leaves.push((stored, false)),
    }
}
