//! A stack's state, as its backend keeps it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value as Json, json};
use tonic::{Code, Status};
use wardian_checkpoint::{Cipher, Unreadable};
use wardian_service_operation::{StackName, Step, StepStatus};

use crate::refusal::{Refusal, Result, refuse};

pub(crate) struct Checkpoint(Vec<u8>);

/// Only as much as the pending steps and the check for snippets need, so that no value is built.
#[derive(Deserialize)]
struct Outline {
    checkpoint: Latest,
}

#[derive(Deserialize)]
struct Latest {
    latest: Option<Deployment>,
}

#[derive(Deserialize)]
struct Deployment {
    pending_operations: Option<Vec<Pending>>,
    snippets: Option<Vec<IgnoredAny>>,
}

#[derive(Deserialize)]
struct Pending {
    r#type: String,
    resource: Named,
}

#[derive(Deserialize)]
struct Named {
    urn: String,
    r#type: String,
}

impl Checkpoint {
    pub(super) fn new(bytes: Vec<u8>) -> Self {
        Self(bytes)
    }

    /// That of a stack which was never deployed.
    pub fn blank(stack: &StackName) -> String {
        json!({"version": 3, "checkpoint": {"stack": stack.qualified()}}).to_string()
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// The steps that the engine began, and did not see end.
    pub fn pending_steps(&self) -> Result<Vec<Step>> {
        let pending = self.parse::<Outline>()?.checkpoint.latest.and_then(|latest| latest.pending_operations);
        let step = |Pending { r#type, resource }| {
            let op = match r#type.as_str() {
                "creating" => "create",
                "updating" => "update",
                "deleting" => "delete",
                "reading" => "read",
                "importing" => "import",
                other => other,
            };
            let status = StepStatus::Started;
            Step { op: op.into(), urn: resource.urn, type_token: resource.r#type, status, changed: Vec::new() }
        };
        Ok(pending.into_iter().flatten().map(step).collect())
    }

    /// Refuses a state that has programs of its own, which the engine would run outside any sandbox.
    pub fn refuse_snippets(&self) -> Result<()> {
        // A state that does not parse is the engine's to refuse, or a recovery's to mend.
        let latest = self.parse::<Outline>().ok().and_then(|outline| outline.checkpoint.latest);
        if latest.and_then(|latest| latest.snippets).is_none_or(|snippets| snippets.is_empty()) {
            return Ok(());
        }
        let problem =
            "the stack's state has `snippets`, which the engine would run; export it, remove them, and import it";
        refuse(Code::PermissionDenied, problem)
    }

    /// Each secret's value, as JSON text.
    pub fn secrets(&self, cipher: &Cipher) -> Result<Vec<String>> {
        wardian_checkpoint::contents(&mut self.parse()?, cipher).map_err(unreadable)
    }

    /// As `pulumi stack export` gives it. With a cipher, its secrets are in the clear.
    pub fn export(&self, cipher: Option<&Cipher>) -> Result<Json> {
        let Json::Object(mut export) = self.parse()? else { return Err(damaged("it is not an object")) };
        let latest = export.remove("checkpoint").and_then(|mut it| it.get_mut("latest").map(Json::take));
        let mut deployment = latest.filter(Json::is_object).unwrap_or_else(|| json!({}));
        cipher
            .map(|cipher| wardian_checkpoint::decrypt_all(&mut deployment, cipher))
            .transpose()
            .map_err(unreadable)?;
        export.insert("deployment".into(), deployment);
        Ok(export.into())
    }

    /// With no cipher, each secret reads `"[secret]"`.
    pub fn outputs(&self, cipher: Option<&Cipher>) -> Result<Json> {
        let mut export = self.export(None)?;
        let mut resources = export["deployment"]["resources"].as_array_mut().into_iter().flatten();
        let root = resources.find(|it| it["type"] == "pulumi:pulumi:Stack" && it["parent"].is_null());
        let mut outputs = root.and_then(|root| root.get_mut("outputs")).map_or_else(|| json!({}), Json::take);
        wardian_checkpoint::unwrap_all(&mut outputs, cipher).map_err(unreadable)?;
        Ok(outputs)
    }

    /// An export without pending steps. Each create in `adopt` has become a resource, for a refresh to read.
    pub fn settled(&self, adopt: &BTreeMap<String, String>) -> Result<Json> {
        let mut export = self.export(None)?;
        let deployment = &mut export["deployment"];
        let pending = deployment.as_object_mut().and_then(|it| it.remove("pending_operations")).unwrap_or_default();
        let mut resources = deployment["resources"].take().as_array_mut().map(std::mem::take).unwrap_or_default();
        for (urn, id) in adopt {
            let mut creates = pending.as_array().into_iter().flatten().filter(|step| step["type"] == "creating");
            let Some(Json::Object(resource)) =
                creates.find(|step| step["resource"]["urn"] == *urn).map(|it| &it["resource"])
            else {
                return refuse(
                    Code::FailedPrecondition,
                    format!("{urn:?} has no pending create, so it cannot be adopted"),
                );
            };
            let mut resource = resource.clone();
            // A provider reads a resource from its old outputs, of which its inputs are the best guess.
            let outputs = resource.get("inputs").cloned().unwrap_or_else(|| json!({}));
            resource.extend([("id".into(), json!(id)), ("outputs".into(), outputs)]);
            // It was a replacement. The next update deletes the resource that it replaces.
            let replaced = resources.iter_mut().filter(|it| it["urn"] == *urn && it["delete"] != true);
            replaced.for_each(|old| old["delete"] = true.into());
            resources.retain(|it| it["urn"] != *urn || it["pendingReplacement"] != true);
            resources.push(resource.into());
        }
        deployment["resources"] = resources.into();
        Ok(export)
    }

    fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_slice(&self.0).map_err(|error| damaged(&super::import::describe(&error)))
    }
}

fn damaged(problem: &str) -> Refusal {
    Status::failed_precondition(format!("the stack's state cannot be read: {problem}")).into()
}

fn unreadable(_: Unreadable) -> Refusal {
    damaged("a secret in it is damaged, or is not under this tenant's key")
}
