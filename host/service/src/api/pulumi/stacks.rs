//! `pulumi stack ls`, `init`, `select` and `rm`.

use axum::http::request::Parts;
use serde::Deserialize;
use serde_json::json;
use tonic::Code;
use wardian_service_operation::{StackName, protocol};
use wardian_service_store::{OperationFilter, OperationKind, Phase, Stack};

use super::{Body, parameter};
use crate::api::auth::{Caller, Principal};
use crate::api::error::{Result, invalid, not_found, refuse};
use crate::api::paging::Page;
use crate::proto::{self, Right};

const PAGE_SIZE: u32 = 1000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NewStack {
    stack_name: String,
    /// The first state, which names the provider of the stack's secrets.
    #[serde(default)]
    state: serde_json::Value,
}

impl Caller {
    pub(super) async fn list_for_cli(&self, head: &Parts) -> Result<String> {
        self.require(&[Right::Read])?;
        if parameter(head, "tag_name").is_some() {
            return Err(invalid("Wardian keeps no tags"));
        }
        let is_of_tenant = parameter(head, "organization").is_none_or(|owner| self.owns(&owner));
        let token = parameter(head, "continuationToken").unwrap_or_default();
        let (stacks, next) = self.stacks_of(parameter(head, "project"), token).await?;
        let summary = |stack: &Stack| {
            let (project, name) = stack.name.split_once('/').unwrap_or_default();
            let updated = if stack.updated == 0 { None } else { Some(stack.updated / 1000) };
            json!({
                "orgName": stack.tenant,
                "projectName": project,
                "stackName": name,
                "lastUpdate": updated,
                "resourceCount": stack.resources,
            })
        };
        let stacks = if is_of_tenant { Vec::from_iter(stacks.iter().map(summary)) } else { Vec::new() };
        Ok(json!({"stacks": stacks, "continuationToken": if next.is_empty() { None } else { Some(next) }}).to_string())
    }

    pub(super) async fn has_project(&self, project: &str) -> Result<String> {
        let (stacks, _) = self.stacks_of(Some(project.into()), String::new()).await?;
        if stacks.is_empty() { Err(not_found("project", project)) } else { Ok(String::new()) }
    }

    async fn stacks_of(&self, project: Option<String>, token: String) -> Result<(Vec<Stack>, String)> {
        let page = Page::new(Some(proto::Page { size: PAGE_SIZE, token }))?;
        let prefix = project.map(|project| project + "/").unwrap_or_default();
        self.read(move |records, caller| {
            let fetch = |after: &str| Ok(records.stacks(&caller.tenant.name, after, page.limit())?);
            let is_wanted = |stack: &Stack| stack.name.starts_with(&prefix) && caller.has_on(&stack.name, Right::Read);
            page.fill(fetch, |stack| stack.name.clone(), is_wanted)
        })
        .await
    }

    pub(super) async fn describe_stack(&self, name: StackName) -> Result<String> {
        self.read(move |records, caller| {
            let stack = caller.stack(records, &name)?;
            let filter = OperationFilter { stack: Some(stack.name), phase: Some(Phase::Running), ..Default::default() };
            let running = records.operations(&stack.tenant, &filter, i64::MAX, 1)?;
            let direct_update = running.into_iter().find(|operation| operation.kind == OperationKind::Direct);
            let mut described = protocol::describe(&stack.tenant, &name);
            described["version"] = stack.version.into();
            // `pulumi cancel` ends the update that is named here.
            described["activeUpdate"] = direct_update.unwrap_or_default().id.into();
            Ok(described.to_string())
        })
        .await
    }

    pub(super) async fn create_stack(&self, project: &str, body: Body) -> Result<String> {
        self.require(&[Right::Direct])?;
        let NewStack { stack_name, state } = self.read_json(body).await?;
        let name = StackName::new(project, &stack_name).map_err(invalid)?;
        self.require_direct(&name)?;
        super::journal::require_own_secrets(state["deployment"]["secrets_providers"]["type"].as_str())?;
        self.require_service()?;
        self.write(move |records, caller| {
            let stack = records.stack_or_new(&caller.tenant.name, &name.to_string())?;
            if stack.is_listed {
                // The CLI looks for the last two words.
                return refuse(Code::AlreadyExists, format!("the stack `{name}` already exists"));
            }
            caller.require_storage(records, 0)?;
            caller.actor().record(records, "stack-created", json!({"stack": stack.name}))?;
            records.put_stack(&Stack { is_listed: true, ..stack })?;
            Ok("{}".into())
        })
        .await
    }

    /// Even `--force` removes no stack that has resources.
    pub(super) async fn delete_stack(&self, name: StackName) -> Result<String> {
        self.require_direct(&name)?;
        self.remove_empty_stack(name).await.map(|()| "{}".into())
    }

    pub(super) fn require_direct(&self, name: &StackName) -> Result<()> {
        self.require_on(&name.to_string(), &[Right::Direct])?;
        self.require_unprotected(name)
    }
}
