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
    /// The values, by their keys as the file spells them. Secrets are still encrypted.
    pub config: BTreeMap<String, Json>,
    pub salt: Option<String>,
    /// Whether the stack takes more configuration from an ESC environment.
    pub has_environment: bool,
    /// The lines whose values Pulumi does not pass on as they are written.
    rewritten_lines: Vec<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Document {
    config: Option<BTreeMap<String, Node>>,
    encryptionsalt: Option<String>,
    environment: Option<IgnoredAny>,
}

impl StackFile {
    pub fn read(path: &Path) -> Result<Self, InputError> {
        Self::parse(&input_file::text(path)?).map_err(|problem| InputError::new(path, problem))
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let document: Document = yaml::parse(text)?;
        let mut config = BTreeMap::new();
        let mut rewritten_lines = Vec::new();
        for (key, node) in document.config.unwrap_or_default() {
            config.insert(key, node.resolve_tracking_rewrites(text, &mut rewritten_lines));
        }
        rewritten_lines.sort_unstable();
        rewritten_lines.dedup();
        let has_environment = document.environment.is_some();
        Ok(Self { config, salt: document.encryptionsalt, has_environment, rewritten_lines })
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.rewritten_lines.iter().map(|line| {
            format!("line {line} of the stack's file has a date, or a number with a leading 0, which Pulumi rewrites; quote it")
        })
    }

    /// For each part of a structured setting that holds a secret, whether that part is encrypted in this file.
    ///
    /// `decrypted` has the settings' texts by their full keys.
    pub fn secret_parts(&self, project: &str, decrypted: &BTreeMap<String, String>) -> BTreeMap<String, bool> {
        let mut parts = BTreeMap::new();
        for (key, stored) in &self.config {
            if ciphertext_of(stored).is_some() {
                continue;
            }
            let Some(text) = decrypted.get(&full_key(project, key)) else { continue };
            let Ok(plaintext) = serde_json::from_str(text) else { continue };
            let mut leaves = Vec::new();
            collect_leaves(stored, &plaintext, &mut leaves);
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

/// Adds each leaf of a setting to `leaves`, with whether the file has that leaf encrypted.
///
/// An unencrypted leaf is taken from `stored` and not from `plaintext`, since the engine may have read another file.
fn collect_leaves<'a>(stored: &'a Json, plaintext: &'a Json, leaves: &mut Vec<(&'a Json, bool)>) {
    match stored {
        _ if ciphertext_of(stored).is_some() => leaves.push((plaintext, true)),
        Json::Object(map) => {
            for (key, part) in map {
                collect_leaves(part, &plaintext[key], leaves);
            }
        }
        Json::Array(items) => {
            for (index, part) in items.iter().enumerate() {
                collect_leaves(part, &plaintext[index], leaves);
            }
        }
        _ => leaves.push((stored, false)),
    }
}
