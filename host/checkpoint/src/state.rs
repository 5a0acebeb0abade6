//! A stack's state, in the form of an export.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

use crate::secret_text::{ciphertexts, decrypt_secrets};
use crate::secrets::{self, UnreadableSecret};
use crate::{Cipher, JsonError, PendingStep, Resource};

/// The schema's version for a state that uses none of the optional features, and for one that uses any.
const PLAIN_VERSION: u32 = 3;
const FEATURES_VERSION: u32 = 4;

/// Its secrets are encrypted with one [`Cipher`], which it does not name. The default is a stack with no resources.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct State {
    #[serde(default, deserialize_with = "or_default")]
    pub(crate) features: BTreeSet<String>,
    pub(crate) deployment: Deployment,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Deployment {
    #[serde(skip_serializing_if = "Json::is_null")]
    pub manifest: Json,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<Resource>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub pending_operations: Vec<PendingStep>,
    #[serde(skip_serializing_if = "Json::is_null")]
    pub metadata: Json,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub snippets: Vec<Json>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "BTreeMap::is_empty")]
    pub extensions: BTreeMap<String, Box<RawValue>>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum StateError {
    Json(JsonError),
    /// A secret is damaged, or is encrypted under another key.
    UnreadableSecret,
    /// The resource with this URN was to be adopted, but has no pending create.
    NoPendingCreate(String),
}

impl From<serde_json::Error> for StateError {
    fn from(error: serde_json::Error) -> Self {
        Self::Json(error.into())
    }
}

impl From<UnreadableSecret> for StateError {
    fn from(_: UnreadableSecret) -> Self {
        Self::UnreadableSecret
    }
}

/// Go writes an empty list or map as `null`.
pub(crate) fn or_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(from: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(from)?.unwrap_or_default())
}

impl State {
    /// Reads an export that has no white space between its tokens.
    pub fn parse(json: &str) -> Result<Self, StateError> {
        Ok(serde_json::from_str(json)?)
    }

    /// Reads the file in which one of Pulumi's own backends keeps a stack.
    pub fn from_checkpoint(json: &str) -> Result<Self, StateError> {
        #[derive(Deserialize)]
        struct File {
            features: Option<BTreeSet<String>>,
            checkpoint: Checkpoint,
        }
        #[derive(Deserialize)]
        struct Checkpoint {
            latest: Option<Deployment>,
        }
        let File { features, checkpoint } = serde_json::from_str(&crate::secret_text::compact(json))?;
        Ok(Self { features: features.unwrap_or_default(), deployment: checkpoint.latest.unwrap_or_default() })
    }

    pub fn resources(&self) -> &[Resource] {
        &self.deployment.resources
    }

    pub fn pending_steps(&self) -> &[PendingStep] {
        &self.deployment.pending_operations
    }

    /// Snippets are programs in the state, which the engine runs itself.
    pub fn has_snippets(&self) -> bool {
        !self.deployment.snippets.is_empty()
    }

    /// Notes when the state was made, as a time in RFC 3339.
    pub fn stamp(&mut self, time: &str) {
        self.deployment.manifest = json!({"time": time, "magic": "", "version": ""});
    }

    /// What [`State::parse`] reads.
    pub fn to_json(&self) -> String {
        self.to_json_under(&Json::Null)
    }

    /// Like [`State::to_json`], and names the provider of its secrets.
    pub fn to_json_under(&self, secrets_providers: &Json) -> String {
        #[derive(Serialize)]
        struct Export<'a> {
            version: u32,
            #[serde(skip_serializing_if = "BTreeSet::is_empty")]
            features: &'a BTreeSet<String>,
            deployment: WithSecrets<'a>,
        }
        #[derive(Serialize)]
        struct WithSecrets<'a> {
            #[serde(skip_serializing_if = "Json::is_null")]
            secrets_providers: &'a Json,
            #[serde(flatten)]
            rest: &'a Deployment,
        }
        let version = if self.features.is_empty() { PLAIN_VERSION } else { FEATURES_VERSION };
        let deployment = WithSecrets { secrets_providers, rest: &self.deployment };
        let export = Export { version, features: &self.features, deployment };
        serde_json::to_string(&export).expect("a state holds only what JSON can")
    }

    /// The text that `pulumi stack export` prints.
    pub fn export(&self, cipher: &Cipher) -> String {
        pretty(&self.to_json_under(&passphrase_provider(cipher.salt())))
    }

    /// The text that `pulumi stack export --show-secrets` prints. The CLI that imports it encrypts the secrets again,
    /// and needs the passphrase of `salt` for that.
    pub fn export_with_secrets(&self, cipher: &Cipher, salt: &str) -> Result<String, StateError> {
        let has_secrets = ciphertexts(&self.to_json()).next().is_some();
        let provider = if has_secrets { passphrase_provider(salt) } else { Json::Null };
        Ok(pretty(&decrypt_secrets(&self.to_json_under(&provider), cipher)?))
    }

    /// The stack's outputs. With no cipher, each secret reads `"[secret]"`.
    pub fn outputs(&self, cipher: Option<&Cipher>) -> Result<Json, StateError> {
        self.root().map_or_else(|| Ok(json!({})), |root| root.values("outputs", cipher))
    }

    /// A state with the stack's outputs and nothing else, which is all that a reference to the stack needs.
    pub fn with_only_outputs(&self) -> Self {
        let root = self.root().map(|root| root.with_only(&["urn", "custom", "type", "outputs"]));
        let deployment = Deployment { resources: Vec::from_iter(root), ..Deployment::default() };
        Self { features: self.features.clone(), deployment }
    }

    /// The same state, with its secrets under another key.
    pub fn reencrypted(&self, from: &Cipher, to: &Cipher) -> Result<Self, StateError> {
        Self::parse(&crate::reencrypt_secrets(&self.to_json(), from, to).ok_or(UnreadableSecret)?)
    }

    /// Each secret's value, as JSON text.
    pub fn secrets(&self, cipher: &Cipher) -> Result<Vec<String>, StateError> {
        let json = self.to_json();
        Ok(ciphertexts(&json).map(|ciphertext| secrets::value_of(ciphertext, cipher)).collect::<Result<_, _>>()?)
    }

    /// Fails unless every secret can be decrypted.
    pub fn check_secrets(&self, cipher: &Cipher) -> Result<(), StateError> {
        let is_readable = ciphertexts(&self.to_json()).all(|ciphertext| cipher.decrypt(ciphertext).is_some());
        if is_readable { Ok(()) } else { Err(StateError::UnreadableSecret) }
    }

    /// Drops the pending steps. `adopt` has IDs by URN: each of those pending creates becomes a resource, for a refresh
    /// to read.
    pub fn settle(mut self, adopt: &BTreeMap<String, String>) -> Result<Self, StateError> {
        let Deployment { resources, pending_operations, .. } = &mut self.deployment;
        let creates = pending_operations.drain(..).filter(|step| step.op() == "create");
        let mut creates = BTreeMap::from_iter(creates.map(|step| (step.resource.urn(), step.resource)));
        // If a create was a replacement, the next update deletes the resource that it replaces.
        resources.retain(|old| !(old.get("pendingReplacement") && adopt.contains_key(&old.urn())));
        for replaced in resources.iter_mut().filter(|old| adopt.contains_key(&old.urn())) {
            replaced.set("delete", &true);
        }
        for (urn, id) in adopt {
            let mut resource = creates.remove(urn).ok_or_else(|| StateError::NoPendingCreate(urn.clone()))?;
            resource.set("id", id);
            // A provider reads a resource from its old outputs, of which its inputs are the best guess.
            if let Some(inputs) = resource.raw("inputs").map(RawValue::to_owned) {
                resource.set("outputs", &inputs);
            }
            resources.push(resource);
        }
        Ok(self)
    }

    fn root(&self) -> Option<&Resource> {
        self.resources().iter().find(|resource| resource.is_root())
    }
}

fn passphrase_provider(salt: &str) -> Json {
    json!({"type": "passphrase", "state": {"salt": salt}})
}

fn pretty(json: &str) -> String {
    jsonxf::pretty_print(json).expect("formatting text in memory does not fail") + "\n"
}
