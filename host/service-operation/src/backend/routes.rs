//! The routes that an engine calls.

use std::sync::Arc;

use hyper::Method;
use hyper::body::Incoming;
use serde_json::json;
use wardian_checkpoint::{JOURNAL_VERSION, State, from_engine_secrets};
use wardian_grants::Grant;

use super::journal::{Journal, fenced};
use super::protocol::{self, Answer, NewUpdate, PREVIEW_ID, Refusal, StartUpdate, run_blocking};
use super::{Backend, Writes, secrets};
use crate::{ORGANIZATION, StackName};

/// The ID of the engine's one update that is no preview.
const UPDATE_ID: &str = "update";

type Body = protocol::Body<Incoming>;

impl Backend {
    pub(super) async fn route(self: Arc<Self>, method: &Method, path: &str, body: Body) -> Answer {
        let segments = Vec::from_iter(path.split('/').skip(1));
        match (method.as_str(), &segments[..]) {
            ("GET", ["api", "user"]) => Ok(json!({"githubLogin": ORGANIZATION, "organizations": []}).to_string()),
            ("GET", ["api", "capabilities"]) => Ok(protocol::capabilities()),
            (method, ["api", "stacks", owner, project, name, rest @ ..]) => {
                let stack = StackName::new(project, name).map_err(|_| Refusal::not_found())?;
                if *owner == ORGANIZATION && stack == self.operation.spec.stack {
                    self.route_own(method, rest, body).await
                } else {
                    self.route_reference(method, owner, &stack, rest).await
                }
            }
            _ => Err(Refusal::not_found()),
        }
    }

    async fn route_own(self: Arc<Self>, method: &str, rest: &[&str], body: Body) -> Answer {
        let operation = Arc::clone(&self.operation);
        match (method, rest) {
            ("GET", []) => Ok(protocol::describe(ORGANIZATION, &operation.spec.stack).to_string()),
            ("GET", ["export"]) => run_blocking(move || Ok(self.for_engine(&operation.state()))).await,
            ("POST", ["import"]) => self.import(body.text().await?).await,
            ("POST", [route @ ("encrypt" | "decrypt" | "batch-encrypt" | "batch-decrypt")]) => {
                let route = (*route).to_owned();
                let text = body.text().await?;
                run_blocking(move || secrets::answer(&route, &text, &operation.spec.cipher)).await
            }
            ("POST", [kind @ ("preview" | "update" | "refresh" | "destroy")]) => {
                let is_preview = body.json::<NewUpdate>().await?.is_preview(kind);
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
            ("GET", [_, UPDATE_ID]) => Ok(protocol::import_status()),
            _ => Err(Refusal::not_found()),
        }
    }

    async fn route_reference(self: Arc<Self>, method: &str, owner: &str, stack: &StackName, rest: &[&str]) -> Answer {
        if method != "GET" || !matches!(rest, [] | ["export"]) {
            return Err(Refusal::forbidden("an operation can only read another stack's outputs"));
        }
        let grants = &self.operation.spec.permissions.grants;
        if let Err(denial) = grants.require(Grant::Stacks, &format!("{owner}/{stack}")) {
            self.operation.record_denial((&denial).into()).await;
            return Err(Refusal::forbidden(format!("this tenant may not {}", denial.what)));
        }
        let outputs = self.outputs_of(owner, stack).await?;
        if rest.is_empty() {
            return Ok(protocol::describe(owner, stack).to_string());
        }
        run_blocking(move || Ok(self.for_engine(&outputs))).await
    }

    async fn outputs_of(&self, owner: &str, stack: &StackName) -> Answer<Arc<State>> {
        let name = format!("{owner}/{stack}");
        let mut references = self.references.lock().await;
        if let Some(outputs) = references.get(&name) {
            return Ok(Arc::clone(outputs));
        }
        let state = self.operation.spec.store.read_outputs(owner, stack).await.map_err(Refusal::invalid)?;
        let outputs = Arc::new(state.ok_or_else(Refusal::not_found)?);
        references.insert(name, Arc::clone(&outputs));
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
                let stored = self.operation.ended.run_until_cancelled(append).await;
                if !matches!(stored, Some(Ok(()))) {
                    return Err(fenced());
                }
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
