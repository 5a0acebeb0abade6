//! An export from outside that is to be handed to the engine.
//!
//! The engine acts on keys that a newer Pulumi adds, so only the known keys are accepted.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value as Json;
use wardian_value::{Urn, Value};

use crate::{Cipher, JsonError, read_value, secrets};

const EXPORT_KEYS: &[&str] = &["deployment", "features", "version"];
const DEPLOYMENT_KEYS: &[&str] =
    &["extensions", "manifest", "metadata", "pending_operations", "resources", "secrets_providers"];
const EXTENSION_KEYS: &[&str] = &["name", "value", "version"];
const PENDING_KEYS: &[&str] = &["resource", "type"];
const RESOURCE_KEYS: &[&str] = &[
    "additionalSecretOutputs",
    "aliases",
    "created",
    "custom",
    "customTimeouts",
    "delete",
    "deletedWith",
    "dependencies",
    "extensionRef",
    "external",
    "hideDiff",
    "id",
    "ignoreChanges",
    "importID",
    "initErrors",
    "inputs",
    "modified",
    "outputs",
    "parent",
    "pendingReplacement",
    "propertyDependencies",
    "protect",
    "provider",
    "refreshBeforeUpdate",
    "replaceOnChanges",
    "replaceWith",
    "replacementTrigger",
    "resourceHooks",
    "retainOnDelete",
    "sourcePosition",
    "stackTrace",
    "taint",
    "type",
    "urn",
    "viewOf",
];

/// An export whose secrets are all encrypted with one cipher.
///
/// Its resources and extensions are checked only as [`Import::resources`] and [`Import::extensions`] yield them.
pub struct Import<'a> {
    export: Json,
    cipher: &'a Cipher,
}

pub struct ImportedResource<'a> {
    pub type_token: &'a str,
    json: &'a Json,
    cipher: &'a Cipher,
}

/// A package that extends a provider.
pub struct ImportedExtension<'a> {
    pub name: &'a str,
    pub parameters: Vec<u8>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum ImportError {
    Json(JsonError),
    /// It lacks a `version` of 3 or more, or a `deployment`.
    NotAnExport,
    Key {
        key: String,
        problem: KeyProblem,
    },
    /// A secret is damaged, or is encrypted under another key.
    UnreadableSecret,
    /// A resource's URN is malformed, or is another stack's.
    ForeignResource,
    /// A resource's `type` differs from the type in its URN.
    TypeMismatch,
    ExtensionNotBase64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KeyProblem {
    /// The key is for snippets, which are programs that the engine runs itself.
    Snippets,
    /// The key differs from a known one only in case. The engine would take it for that key.
    WrongCase,
    Unknown,
}

impl<'a> Import<'a> {
    /// Each secret in the text must be in the clear, or be encrypted with `cipher` already.
    pub fn parse(text: &str, cipher: &'a Cipher) -> Result<Self, ImportError> {
        let mut export: Json = serde_json::from_str(text).map_err(|error| ImportError::Json(error.into()))?;
        if !matches!(export["version"].as_u64(), Some(3..)) || !export["deployment"].is_object() {
            return Err(ImportError::NotAnExport);
        }
        check_keys(&export, EXPORT_KEYS)?;
        let deployment = &mut export["deployment"];
        check_keys(deployment, DEPLOYMENT_KEYS)?;
        secrets::encrypt_all(deployment, cipher).map_err(|_| ImportError::UnreadableSecret)?;
        Ok(Self { export, cipher })
    }

    /// The resources, which must all be this stack's. Those of pending steps follow, since a recovery can adopt them.
    pub fn resources(
        &self,
        project: &str,
        stack: &str,
    ) -> impl Iterator<Item = Result<ImportedResource<'_>, ImportError>> {
        let stored = self.list("resources").map(move |resource| self.check_resource(resource, project, stack));
        let pending = self.list("pending_operations").map(move |step| {
            check_keys(step, PENDING_KEYS)?;
            self.check_resource(&step["resource"], project, stack)
        });
        stored.chain(pending)
    }

    pub fn extensions(&self) -> impl Iterator<Item = Result<ImportedExtension<'_>, ImportError>> {
        let extensions = self.export["deployment"]["extensions"].as_object();
        extensions.into_iter().flat_map(|by_id| by_id.values()).map(check_extension)
    }

    /// What [`State::parse`](crate::State::parse) reads.
    pub fn to_json(&self) -> String {
        self.export.to_string()
    }

    fn list(&self, key: &'static str) -> impl Iterator<Item = &Json> {
        self.export["deployment"][key].as_array().into_iter().flatten()
    }

    fn check_resource<'r>(
        &'r self,
        json: &'r Json,
        project: &str,
        stack: &str,
    ) -> Result<ImportedResource<'r>, ImportError> {
        check_keys(json, RESOURCE_KEYS)?;
        let urn = Urn::parse(json["urn"].as_str().unwrap_or_default());
        let urn = urn.filter(|urn| urn.stack == stack && urn.project == project).ok_or(ImportError::ForeignResource)?;
        let type_token = json["type"].as_str().unwrap_or_default();
        // The engine goes by the URN in some places, and by the type in others.
        if urn.qualified_type.rsplit('$').next() != Some(type_token) {
            return Err(ImportError::TypeMismatch);
        }
        Ok(ImportedResource { type_token, json, cipher: self.cipher })
    }
}

impl ImportedResource<'_> {
    /// Whether the engine starts a provider for this resource: it is a custom resource, or is a provider itself.
    pub fn needs_provider(&self) -> bool {
        self.json["custom"] == true || self.type_token.starts_with(Urn::PROVIDER_PREFIX)
    }

    /// The inputs, with their secrets decrypted.
    pub fn inputs(&self) -> Value {
        read_value(self.json["inputs"].clone(), &mut |ciphertext| self.cipher.decrypt(ciphertext))
    }
}

fn check_extension(json: &Json) -> Result<ImportedExtension<'_>, ImportError> {
    check_keys(json, EXTENSION_KEYS)?;
    if json["value"].is_array() {
        return Err(ImportError::ExtensionNotBase64);
    }
    let encoded = json["value"].as_str().unwrap_or_default();
    let parameters = BASE64_STANDARD.decode(encoded).map_err(|_| ImportError::ExtensionNotBase64)?;
    Ok(ImportedExtension { name: json["name"].as_str().unwrap_or_default(), parameters })
}

fn check_keys(object: &Json, known: &[&str]) -> Result<(), ImportError> {
    let mut keys = object.as_object().into_iter().flat_map(|object| object.keys());
    let Some(key) = keys.find(|key| !known.contains(&key.as_str())) else { return Ok(()) };
    let problem = match key.as_str() {
        "snippets" | "snippetID" => KeyProblem::Snippets,
        _ if known.iter().any(|it| it.eq_ignore_ascii_case(key)) => KeyProblem::WrongCase,
        _ => KeyProblem::Unknown,
    };
    Err(ImportError::Key { key: key.clone(), problem })
}
