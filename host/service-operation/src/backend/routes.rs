//! The routes that an engine calls.

use std::sync::Arc;

use hyper::Method;
use serde::Deserialize;
use serde_json::json;
use wardian_checkpoint::{JOURNAL_VERSION, State, from_engine_secrets};
use wardian_grants::Grant;

use super::http::{Answer, Body, Refusal, run_blocking};
use super::journal::{Journal, fenced};
use super::{Backend, Writes, secrets};
use crate::{ORGANIZATION, StackName};

/// The IDs of the engine's updates. One that only previews has no journal.
const PREVIEW_ID: &str = "preview";
const UPDATE_ID: &str = "update";

/// The newest schema of a state that is known here.
const SCHEMA_VERSION: u32 = 4;

#[derive(Default, Deserialize)]
#[serde(default)]
struct NewUpdate {
    options: UpdateOptions,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct UpdateOptions {
    dry_run: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct StartUpdate {
    /// The newest that the engine knows, or 0 if it has no journal.
    journal_version: i64,
}

impl Backend {
    pub(super) async fn route(self: Arc<Self>, method: &Method, path: &str, body: Body) -> Answer {
        let segments = Vec::from_iter(path.split('/').skip(1));
        match (method.as_str(), &segments[..]) {
            ("GET", ["api", "user"]) => Ok(json!({"githubLogin": ORGANIZATION, "organizations": []}).to_string()),
            ("GET", ["api", "capabilities"]) => Ok(capabilities()),
            (method, ["api", "stacks", ORGANIZATION, project, name, rest @ ..]) => {
                let stack = StackName::new(project, name).map_err(|_| Refusal::not_found())?;
                if stack == self.operation.spec.stack {
                    self.route_own(method, rest, body).await
                } else {
                    self.route_reference(method, stack, rest).await
                }
            }
            _ => Err(Refusal::not_found()),
        }
    }

    async fn route_own(self: Arc<Self>, method: &str, rest: &[&str], body: Body) -> Answer {
        let operation = Arc::clone(&self.operation);
        match (method, rest) {
            ("GET", []) => Ok(describe(&operation.spec.stack)),
            ("GET", ["export"]) => run_blocking(move || Ok(self.for_engine(&operation.state()))).await,
            ("POST", ["import"]) => self.import(body.text().await?).await,
            ("POST", [route @ ("encrypt" | "decrypt" | "batch-encrypt" | "batch-decrypt")]) => {
                let route = (*route).to_owned();
                let text = body.text().await?;
                run_blocking(move || secrets::answer(&route, &text, &operation.spec.cipher)).await
            }
            ("POST", [kind @ ("preview" | "update" | "refresh" | "destroy")]) => {
                let is_preview = body.json::<NewUpdate>().await?.options.dry_run || *kind == "preview";
                Ok(json!({"updateID": if is_preview { PREVIEW_ID } else { UPDATE_ID }}).to_string())
            }
            ("POST", [_, id]) => self.start(id, body.json().await?).await,
            ("PATCH", [_, UPDATE_ID, "journalentries"]) => self.add_entries(body.text().await?).await,
            ("POST", [_, _, "renew_lease"]) => Ok(json!({"token": operation.backend_token}).to_string()),
            // The engine's own output has its events, and its exit says how the update has ended.
            ("POST", [_, _, "complete"] | [_, _, "events", "batch"]) => {
                body.discard().await;
                Ok("{}".into())
            }
            // The engine asks whether its import has ended.
            ("GET", [_, UPDATE_ID]) => Ok(json!({"status": "succeeded", "events": []}).to_string()),
            _ => Err(Refusal::not_found()),
        }
    }

    async fn route_reference(self: Arc<Self>, method: &str, stack: StackName, rest: &[&str]) -> Answer {
        if method != "GET" || !matches!(rest, [] | ["export"]) {
            return Err(Refusal::forbidden("an operation can only read another stack's outputs"));
        }
        if let Err(denial) = self.operation.spec.permissions.grants.require(Grant::Stacks, &stack.qualified()) {
            self.operation.record_denial((&denial).into()).await;
            return Err(Refusal::forbidden(format!("this tenant may not {}", denial.what)));
        }
        let outputs = self.outputs_of(&stack).await?.ok_or_else(Refusal::not_found)?;
        if rest.is_empty() { Ok(describe(&stack)) } else { run_blocking(move || Ok(self.for_engine(&outputs))).await }
    }

    async fn outputs_of(&self, stack: &StackName) -> Answer<Option<Arc<State>>> {
        let mut references = self.references.lock().await;
        if let Some(outputs) = references.get(stack) {
            return Ok(outputs.clone());
        }
        let state = self.operation.spec.store.read(stack).await.map_err(Refusal::invalid)?;
        let Some(state) = state else { return Ok(None) };
        let outputs = Some(Arc::new(state.with_only_outputs()));
        references.insert(stack.clone(), outputs.clone());
        Ok(outputs)
    }

    /// The engine keeps no checkpoint of its own, so an update starts only if it will write a journal.
    async fn start(&self, id: &str, request: StartUpdate) -> Answer {
        let journal_version = request.journal_version.min(JOURNAL_VERSION);
        if id != PREVIEW_ID {
            if journal_version < 1 {
                return Err(Refusal::invalid("this Pulumi CLI writes no journal; the operator has to upgrade it"));
            }
            let mut go_ahead = self.go_ahead.clone();
            let may_start = go_ahead.wait_for(Option::is_some).await.is_ok_and(|answer| *answer == Some(true));
            let mut journal = self.journal.lock().await;
            if !may_start || self.writes != Writes::Journal || journal.is_some() {
                return Err(Refusal::forbidden("the operation may not update its stack"));
            }
            let operation = Arc::clone(&self.operation);
            *journal = Some(run_blocking(move || Ok(Journal::new(operation))).await?);
        }
        Ok(json!({"version": 1, "token": self.operation.backend_token, "journalVersion": journal_version}).to_string())
    }

    /// The work is a task of its own, so that what was applied is stored even if the engine hangs up.
    async fn add_entries(self: Arc<Self>, body: String) -> Answer {
        let task = tokio::spawn(async move {
            let mut slot = self.journal.lock().await;
            // A journal that cannot be stored is not put back, so no later entry is taken either.
            let mut journal = slot.take().ok_or_else(|| Refusal::forbidden("the operation has no open journal"))?;
            let admit = move || {
                let admitted = journal.admit(&body);
                Ok((journal, admitted))
            };
            let (journal, (batch, result)) = run_blocking(admit).await?;
            if let Some(batch) = batch {
                let append = self.operation.spec.store.append(batch);
                self.operation.ended.run_until_cancelled(append).await.ok_or_else(fenced)?.map_err(|_| fenced())?;
            }
            *slot = Some(journal);
            result.map(|()| "{}".into())
        });
        task.await.map_err(|_| Refusal::invalid("the service failed on this request"))?
    }

    async fn import(&self, body: String) -> Answer {
        if self.writes != Writes::Import {
            return Err(Refusal::forbidden("the operation may not replace its stack's state"));
        }
        let parse = move || from_engine_secrets(&body).and_then(|json| State::parse(&json).ok());
        let state = run_blocking(move || parse().ok_or_else(|| Refusal::invalid("the state cannot be read"))).await?;
        let state = Arc::new(state);
        self.operation.spec.store.replace(Arc::clone(&state)).await.map_err(|_| fenced())?;
        self.operation.set_state(state);
        Ok(json!({"updateId": UPDATE_ID}).to_string())
    }
}

fn capabilities() -> String {
    let schema =
        json!({"capability": "deployment-schema-version", "version": 1, "configuration": {"version": SCHEMA_VERSION}});
    json!({"capabilities": [{"capability": "batch-encrypt"}, schema]}).to_string()
}

fn describe(stack: &StackName) -> String {
    json!({"orgName": ORGANIZATION, "projectName": stack.project(), "stackName": stack.name(), "tags": {}}).to_string()
}
