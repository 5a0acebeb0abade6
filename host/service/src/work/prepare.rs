//! Makes an order from an operation's records, under its tenant's settings as they are now.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::json;
use tokio_util::sync::CancellationToken;
use wardian_grants::Limits;
use wardian_sandbox::{CompiledComponent, Defect};
use wardian_service_operation::{OperationOutcome, OperationSpec, Progress, Severity, Task, Verdict};
use wardian_service_store::{Component, Kind, Operation, Records, Stop};

use super::pause_before_retry;
use crate::audit::Actor;
use crate::error::{Result, ServiceError, run_blocking};
use crate::hub::Hub;
use crate::request::{self, Request};
use crate::role::ComponentRole;
use crate::settings::{self, Settings};
use crate::state::{self, stack_of};
use crate::vault::Vault;
use crate::{proto, shown};

const SECRETS_WITHHELD: &str = "This token may not see secrets, so the program gets the stored ones as unknowns. What \
                                is made from one may show as a change.";

pub(super) struct Prepared {
    pub order: OperationSpec,
    /// What to tell before the engine starts.
    pub notices: Vec<Progress>,
    /// Whether it was asked to stop before its worker could hear of that.
    pub stop: Stop,
}

/// What the records say.
struct Gathered {
    settings: Settings,
    vault: Vault,
    request: Request,
    /// Digests by role.
    components: BTreeMap<String, String>,
    plan: Option<Vec<u8>>,
    stop: Stop,
}

/// Waits out an outage of the database, since no engine has run yet. Gives nothing if it is stopped meanwhile.
pub(super) async fn prepare(hub: &Arc<Hub>, record: &Operation, stop: &CancellationToken) -> Option<Result<Prepared>> {
    let mut has_begun = false;
    loop {
        match try_to_prepare(hub, record, &mut has_begun).await {
            Err(ServiceError::DatabaseUnreachable) => pause_before_retry(stop).await?,
            prepared => return Some(prepared),
        }
    }
}

async fn try_to_prepare(hub: &Arc<Hub>, record: &Operation, has_begun: &mut bool) -> Result<Prepared> {
    let (shared, own) = (Arc::clone(hub), record.clone());
    let Gathered { settings, vault, request, components, plan, stop } =
        hub.store.read(move |records| gather(records, &shared, &own)).await?;
    let stack = stack_of(record).map_err(ServiceError::internal)?;
    let terms = settings
        .terms()
        .and_then(|terms| hub.privacy.check_terms(&terms).map(|()| terms))
        .map_err(ServiceError::internal)?;
    settings::check_config(&terms.grants, stack.project(), request.keys())?;

    let (mut program, mut providers, mut policy_packs) = (None, BTreeMap::new(), Vec::new());
    for (role, digest) in &components {
        let loaded = load(hub, &record.tenant, digest, terms.limits).await?;
        match ComponentRole::parse(role) {
            Some(ComponentRole::Program) => program = Some(loaded),
            Some(ComponentRole::Provider(name)) => _ = providers.insert(name.to_owned(), loaded),
            Some(ComponentRole::PolicyPack(_)) => policy_packs.push(loaded),
            None => {}
        }
    }
    for path in settings.policy_packs.iter().filter(|_| matches!(record.kind, Kind::Preview | Kind::Up)) {
        let (compiler, path) = (hub.compiler.clone(), path.clone());
        policy_packs.push(run_blocking(move || compiler.load(&path).map_err(ServiceError::internal)).await?);
    }

    let mut detail = settings::describe(&terms);
    (detail["components"], detail["operators-policy-packs"]) = (json!(components), json!(settings.policy_packs));
    let own = record.clone();
    let begin = move |records: &mut Records| {
        if !records.is_claimed(&own)? {
            return Err(ServiceError::TakenOver);
        }
        records.add_events(&own.id, &[shown::stored_event(proto::event::Detail::Started(proto::Started {}))])?;
        Ok(Actor::of(&own).did(records, "operation-started", detail)?)
    };
    let is_again = *has_begun;
    if !is_again {
        hub.store.write(begin).await?;
        *has_begun = true;
        hub.bell(&record.id).send_replace(());
    }

    let (hub, record) = (Arc::clone(hub), record.clone());
    run_blocking(move || {
        if is_again {
            hub.backend.dismiss(&record).map_err(ServiceError::from_backend)?;
        }
        let state = hub.backend.admit(&record).map_err(ServiceError::from_backend)?;
        let Request { config, secrets, withholds_secrets, export, adopt } = request;
        let mut notices = Vec::new();
        let mut withheld_secrets = None;
        // An import replaces the state, so it is the way out for one that must not be run.
        if record.kind != Kind::Import {
            let checkpoint = hub.backend.checkpoint(&record.tenant, &stack)?;
            if withholds_secrets {
                withheld_secrets = Some(state::secrets_to_withhold(&checkpoint, &vault.keys.cipher)?);
            } else {
                state::refuse_snippets(&checkpoint.outline())?;
            }
        }
        if withheld_secrets.as_ref().is_some_and(|stored| !stored.is_empty()) {
            notices.push(Progress::log(Severity::Info, SECRETS_WITHHELD));
        }
        let task = match record.kind {
            Kind::Preview => Task::Preview,
            Kind::Up => Task::Up { plan },
            Kind::Refresh => Task::Refresh,
            Kind::Destroy => Task::Destroy,
            Kind::Import => Task::Import(export.into_bytes()),
            Kind::Recover => {
                let checkpoint = hub.backend.checkpoint(&record.tenant, &stack)?;
                let pending = state::pending_steps(checkpoint.outline()?);
                notices.extend(pending.iter().map(|step| settling(step, &adopt)));
                Task::Recover(checkpoint.parse()?.into_settled_export(&adopt)?.to_string().into_bytes())
            }
        };
        if matches!(task, Task::Import(_) | Task::Recover(_)) {
            hub.backend.unlock(&record).map_err(ServiceError::from_backend)?;
        }
        let (Vault { keys, credentials }, cancel_time) = (vault, hub.config.cancel_time);
        let order = OperationSpec {
            stack,
            task,
            program,
            providers,
            policy_packs,
            config,
            secrets,
            terms,
            credentials,
            withheld_secrets,
            keys,
            state,
            cancel_time,
        };
        Ok(Prepared { order, notices, stop })
    })
    .await
}

fn gather(records: &mut Records, hub: &Hub, record: &Operation) -> Result<Gathered> {
    let gone = || ServiceError::internal(format!("the records of `{}` are incomplete", record.id));
    let tenant = records.tenant(&record.tenant)?.ok_or_else(gone)?;
    let mut plan = None;
    if !record.approved_preview.is_empty() {
        let stack = records.stack(&record.tenant, &record.stack)?.ok_or_else(gone)?;
        request::check_approval(records, record, &stack).map_err(|error| ServiceError::ApprovalLapsed(error.into()))?;
        plan = Some(request::read_plan(records, &hub.key, &record.approved_preview)?);
    }
    let mut components = records.held(&record.tenant, &record.id)?;
    let names_providers = components.keys().any(|role| ComponentRole::is_provider(role));
    if matches!(record.kind, Kind::Refresh | Kind::Destroy | Kind::Recover) && !names_providers {
        components.extend(records.held(&record.tenant, &record.stack)?);
    }
    Ok(Gathered {
        settings: Settings::parse(&tenant.settings).map_err(ServiceError::internal)?,
        vault: Vault::open(&hub.key, &tenant)?,
        request: Request::read(records, &hub.key, &record.id)?,
        stop: records.operation(&record.id)?.ok_or_else(gone)?.stop,
        components,
        plan,
    })
}

async fn load(hub: &Hub, tenant: &str, digest: &str, limits: Limits) -> Result<CompiledComponent> {
    let (tenant, own, compiler) = (tenant.to_owned(), digest.to_owned(), hub.compiler.clone());
    let component = hub.store.read(move |records| records.component(&tenant, &own)).await?;
    let Component { tenant, digest: own, size, .. } =
        component.ok_or_else(|| ServiceError::internal("a held component is gone"))?;
    let name = own.clone();
    if size as u64 <= limits.component_size
        && let Some(program) = run_blocking(move || Ok(compiler.recall(&name))).await?
    {
        return Ok(program);
    }
    let bytes = hub.store.read(move |records| records.component_bytes(&tenant, &own)).await?;
    compile(hub, bytes, digest, limits).await
}

/// The bytes must be known to have this digest.
pub(crate) async fn compile(hub: &Hub, bytes: Vec<u8>, digest: &str, limits: Limits) -> Result<CompiledComponent> {
    let (compiler, name) = (hub.compiler.clone(), digest.to_owned());
    let load = move || {
        let loaded = compiler.load_bytes(&name, bytes, &limits);
        loaded.map_err(|defect| ServiceError::BadComponent { digest: name, defect: defect.into() })
    };
    run_blocking(load).await
}

fn settling(step: &wardian_service_operation::Step, adopt: &BTreeMap<String, String>) -> Progress {
    let message = match (step.op.as_str(), adopt.get(&step.urn)) {
        ("create", Some(id)) => format!("its pending create is taken to have made `{id}`"),
        ("create", None) => "its pending create is forgotten; if that made something, it is now in no stack".into(),
        (op, _) => format!("its pending {op} is dropped, and the refresh reads what became of it"),
    };
    Progress::Settled { message, urn: step.urn.clone() }
}

/// For an operation that could not be prepared.
pub(super) fn conclusion_for(error: &ServiceError) -> OperationOutcome {
    let verdict = match error {
        ServiceError::Denied(_) | ServiceError::ApprovalLapsed(_) | ServiceError::StateHasSnippets => Verdict::Denied,
        ServiceError::DiskFull | ServiceError::DiskNearlyFull { .. } => Verdict::OverLimit,
        ServiceError::BadComponent { defect, .. } => match **defect {
            Defect::Limit(_) => Verdict::OverLimit,
            _ => Verdict::ProgramError,
        },
        ServiceError::Internal
        | ServiceError::DatabaseUnreachable
        | ServiceError::NotFound { .. }
        | ServiceError::PreviewMismatch { .. }
        | ServiceError::StateUnavailable { .. }
        | ServiceError::BadState(_)
        | ServiceError::TakenOver => Verdict::EngineError,
    };
    OperationOutcome::bare(verdict, error.to_string())
}
