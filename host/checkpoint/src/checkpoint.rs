//! A stack's state, as its backend stores it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value as Json, json};
use wardian_value::Urn;

use crate::secrets::{self, UnreadableSecret};
use crate::{Cipher, JsonError};

/// A checkpoint's bytes, which are not yet parsed.
pub struct Checkpoint(Vec<u8>);

/// A whole checkpoint as JSON, with every key that the engine wrote.
pub struct ParsedCheckpoint(Json);

/// The parts of a checkpoint that can be read without building any resource's values.
pub struct Outline {
    pub pending_steps: Vec<PendingStep>,
    /// Snippets are programs in the state, which the engine runs itself.
    pub has_snippets: bool,
}

/// A step that the engine began and did not see end.
pub struct PendingStep {
    /// As the engine's events spell it, such as `create`.
    pub op: String,
    pub urn: String,
    pub type_token: String,
}

#[derive(Debug, PartialEq, Eq)]
pub enum CheckpointError {
    Json(JsonError),
    NotAnObject,
    /// A secret is damaged, or is encrypted under another key.
    UnreadableSecret,
    /// The resource with this URN was to be adopted, but has no pending create.
    NoPendingCreate(String),
}

impl From<serde_json::Error> for CheckpointError {
    fn from(error: serde_json::Error) -> Self {
        Self::Json(error.into())
    }
}

impl From<UnreadableSecret> for CheckpointError {
    fn from(_: UnreadableSecret) -> Self {
        Self::UnreadableSecret
    }
}

impl Checkpoint {
    pub fn new(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }

    /// The text of the checkpoint of a stack that was never deployed. Its name is `ORGANIZATION/PROJECT/STACK`.
    pub fn blank(qualified_name: &str) -> String {
        json!({"version": 3, "checkpoint": {"stack": qualified_name}}).to_string()
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn outline(&self) -> Result<Outline, CheckpointError> {
        Ok(serde_json::from_slice::<OutlineJson>(&self.0)?.into())
    }

    pub fn parse(&self) -> Result<ParsedCheckpoint, CheckpointError> {
        Ok(ParsedCheckpoint(serde_json::from_slice(&self.0)?))
    }
}

impl ParsedCheckpoint {
    pub fn outline(&self) -> Result<Outline, CheckpointError> {
        Ok(OutlineJson::deserialize(&self.0)?.into())
    }

    /// Each secret's value, as JSON text.
    pub fn into_secrets(mut self, cipher: &Cipher) -> Result<Vec<String>, CheckpointError> {
        Ok(secrets::take_all(&mut self.0, cipher)?)
    }

    /// The state as `pulumi stack export` gives it. With a cipher, its secrets are decrypted.
    pub fn into_export(self, cipher: Option<&Cipher>) -> Result<Json, CheckpointError> {
        let Json::Object(mut export) = self.0 else { return Err(CheckpointError::NotAnObject) };
        let mut checkpoint = export.remove("checkpoint").unwrap_or_default();
        let mut deployment = match checkpoint.get_mut("latest") {
            Some(latest) if latest.is_object() => latest.take(),
            _ => json!({}),
        };
        if let Some(cipher) = cipher {
            secrets::decrypt_all(&mut deployment, cipher)?;
        }
        export.insert("deployment".into(), deployment);
        Ok(export.into())
    }

    /// The stack's outputs. With no cipher, each secret reads `"[secret]"`.
    pub fn into_outputs(self, cipher: Option<&Cipher>) -> Result<Json, CheckpointError> {
        let mut export = self.into_export(None)?;
        let mut resources = export["deployment"]["resources"].as_array_mut().into_iter().flatten();
        let root = resources.find(|resource| resource["type"] == Urn::STACK_TYPE && resource["parent"].is_null());
        let mut outputs = root.and_then(|root| root.get_mut("outputs")).map_or_else(|| json!({}), Json::take);
        secrets::unwrap_all(&mut outputs, cipher)?;
        Ok(outputs)
    }

    /// An export without pending steps. `adopt` has IDs by URN: each of those pending creates becomes a resource, for a
    /// refresh to read.
    pub fn into_settled_export(self, adopt: &BTreeMap<String, String>) -> Result<Json, CheckpointError> {
        let mut export = self.into_export(None)?;
        let deployment = &mut export["deployment"];
        let pending = deployment.as_object_mut().and_then(|it| it.remove("pending_operations")).unwrap_or_default();
        let mut resources = match deployment["resources"].take() {
            Json::Array(resources) => resources,
            _ => Vec::new(),
        };
        for (urn, id) in adopt {
            let mut steps = pending.as_array().into_iter().flatten();
            let create = steps.find(|step| step["type"] == "creating" && step["resource"]["urn"] == *urn);
            let Some(Json::Object(resource)) = create.map(|step| &step["resource"]) else {
                return Err(CheckpointError::NoPendingCreate(urn.clone()));
            };
            let mut resource = resource.clone();
            // A provider reads a resource from its old outputs, of which its inputs are the best guess.
            let outputs = resource.get("inputs").cloned().unwrap_or_else(|| json!({}));
            resource.extend([("id".into(), json!(id)), ("outputs".into(), outputs)]);
            // If the create was a replacement, the next update deletes the resource that it replaces.
            for replaced in resources.iter_mut().filter(|old| old["urn"] == *urn) {
                replaced["delete"] = true.into();
            }
            resources.retain(|old| old["urn"] != *urn || old["pendingReplacement"] != true);
            resources.push(resource.into());
        }
        deployment["resources"] = resources.into();
        Ok(export)
    }
}

/// The JSON of an [`Outline`]. serde skips all other keys.
#[derive(Deserialize)]
struct OutlineJson {
    checkpoint: CheckpointJson,
}

#[derive(Deserialize)]
struct CheckpointJson {
    latest: Option<DeploymentJson>,
}

#[derive(Default, Deserialize)]
struct DeploymentJson {
    pending_operations: Option<Vec<PendingStepJson>>,
    snippets: Option<Vec<IgnoredAny>>,
}

#[derive(Deserialize)]
struct PendingStepJson {
    r#type: String,
    resource: ResourceJson,
}

#[derive(Deserialize)]
struct ResourceJson {
    urn: String,
    r#type: String,
}

impl From<OutlineJson> for Outline {
    fn from(json: OutlineJson) -> Self {
        let DeploymentJson { pending_operations, snippets } = json.checkpoint.latest.unwrap_or_default();
        Self {
            pending_steps: pending_operations.into_iter().flatten().map(PendingStep::from).collect(),
            has_snippets: snippets.is_some_and(|snippets| !snippets.is_empty()),
        }
    }
}

impl From<PendingStepJson> for PendingStep {
    fn from(PendingStepJson { r#type, resource }: PendingStepJson) -> Self {
        let op = match r#type.as_str() {
            "creating" => "create",
            "updating" => "update",
            "deleting" => "delete",
            "reading" => "read",
            "importing" => "import",
            other => other,
        };
        Self { op: op.into(), urn: resource.urn, type_token: resource.r#type }
    }
}
