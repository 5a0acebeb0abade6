//! Makes a spec from an operation's records, under its tenant's settings as they are now.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value as Json, json};
use tokio_util::sync::CancellationToken;
use wardian_grants::Limits;
use wardian_sandbox::{CompiledComponent, Defect};
use wardian_service_operation::{
    EngineStep, LogSeverity, OperationAction, OperationEvent, OperationOutcome, OperationSpec, OperationVerdict,
};
use wardian_service_store::{Operation, OperationKind, Records, StopRequest};

use super::pause_before_retry;
use crate::app_state::AppState;
use crate::audit::Actor;
use crate::error::{Result, ServiceError, run_blocking};
use crate::request::{self, OperationRequest};
use crate::role::ComponentRole;
use crate::settings::{self, Settings};
use crate::state::{self, stack_of};
use crate::vault::Vault;
use crate::{proto, to_proto};

const SECRETS_WITHHELD: &str = "This token may not see secrets, so the program gets the stored ones as unknowns. What \
                                is made from one may show as a change.";

pub(super) struct Prepared {
    pub spec: OperationSpec,
    /// The events to emit before the engine starts.
    pub notices: Vec<OperationEvent>,
    /// Whether the operation was asked to stop before its worker could be notified.
    pub stop: StopRequest,
}

/// What the records hold about an operation.
struct OperationRecords {
    settings: Settings,
    vault: Vault,
    request: OperationRequest,
    /// Digests by role.
    components: BTreeMap<String, String>,
    plan: Option<Vec<u8>>,
    stop: StopRequest,
}

/// Retries during an outage of the database, which is safe since no engine has run yet. `None` if `stop` is cancelled
/// meanwhile.
pub(super) async fn prepare(
    app: &Arc<AppState>,
    record: &Operation,
    stop: &CancellationToken,
) -> Option<Result<Prepared>> {
    let mut has_begun = false;
    loop {
        match try_to_prepare(app, record, &mut has_begun).await {
            Err(ServiceError::DatabaseUnreachable) => pause_before_retry(stop).await?,
            prepared => return Some(prepared),
        }
    }
}

/// `has_begun` says whether an earlier try has recorded the operation's start.
async fn try_to_prepare(app: &Arc<AppState>, record: &Operation, has_begun: &mut bool) -> Result<Prepared> {
    let read = {
        let app = Arc::clone(app);
        let record = record.clone();
        move |records: &mut Records| read_records(records, &app, &record)
    };
    let OperationRecords { settings, vault, request, components, plan, stop } = app.store.read(read).await?;
    let stack = stack_of(record).map_err(ServiceError::internal)?;
    let permissions = settings.permissions().map_err(ServiceError::internal)?;
    app.path_policy.check_permissions(&permissions).map_err(ServiceError::internal)?;
    settings::check_config(&permissions.grants, stack.project(), request.keys())?;

    let mut program = None;
    let mut providers = BTreeMap::new();
    let mut policy_packs = Vec::new();
    for (role, digest) in &components {
        let loaded = load(app, &record.tenant, digest, permissions.limits).await?;
        match ComponentRole::parse(role) {
            Some(ComponentRole::Program) => program = Some(loaded),
            Some(ComponentRole::Provider(name)) => _ = providers.insert(name.to_owned(), loaded),
            Some(ComponentRole::PolicyPack(_)) => policy_packs.push(loaded),
            None => {}
        }
    }
    if matches!(record.kind, OperationKind::Preview | OperationKind::Up) {
        for path in settings.policy_packs.clone() {
            let compiler = app.compiler.clone();
            policy_packs.push(run_blocking(move || compiler.load(&path).map_err(ServiceError::internal)).await?);
        }
    }

    let is_retry = *has_begun;
    if !is_retry {
        let mut detail = settings::describe(&permissions);
        detail["components"] = json!(components);
        detail["operators-policy-packs"] = json!(settings.policy_packs);
        record_start(app, record.clone(), detail).await?;
        *has_begun = true;
        app.notifier(&record.id).send_replace(());
    }

    let app = Arc::clone(app);
    let record = record.clone();
    run_blocking(move || {
        if is_retry {
            app.backend.revoke_access(&record).map_err(ServiceError::from_backend)?;
        }
        let state = app.backend.grant_access(&record).map_err(ServiceError::from_backend)?;
        let OperationRequest { config, secrets, withholds_secrets, export, adopt } = request;
        let mut notices = Vec::new();
        let mut withheld_secrets = None;
        // An import replaces the state without running it, so it is the way out for a state that is refused here.
        if record.kind != OperationKind::Import {
            let checkpoint = app.backend.checkpoint(&record.tenant, &stack)?;
            if withholds_secrets {
                withheld_secrets = Some(state::secrets_to_withhold(&checkpoint, &vault.keys.cipher)?);
            } else {
                state::refuse_snippets(&checkpoint.outline())?;
            }
        }
        if withheld_secrets.as_ref().is_some_and(|stored| !stored.is_empty()) {
            notices.push(OperationEvent::log(LogSeverity::Info, SECRETS_WITHHELD));
        }
        let action = match record.kind {
            OperationKind::Preview => OperationAction::Preview,
            OperationKind::Up => OperationAction::Up { plan },
            OperationKind::Refresh => OperationAction::Refresh,
            OperationKind::Destroy => OperationAction::Destroy,
            OperationKind::Import => OperationAction::Import(export.into_bytes()),
            OperationKind::Recover => {
                let checkpoint = app.backend.checkpoint(&record.tenant, &stack)?;
                let pending = state::pending_steps(checkpoint.outline()?);
                notices.extend(pending.iter().map(|step| settlement_notice(step, &adopt)));
                let export = checkpoint.parse()?.into_settled_export(&adopt)?;
                OperationAction::Recover(export.to_string().into_bytes())
            }
        };
        if matches!(action, OperationAction::Import(_) | OperationAction::Recover(_)) {
            app.backend.unlock(&record).map_err(ServiceError::from_backend)?;
        }
        let Vault { keys, credentials } = vault;
        let spec = OperationSpec {
            stack,
            action,
            program,
            providers,
            policy_packs,
            config,
            secrets,
            permissions,
            credentials,
            withheld_secrets,
            keys,
            state,
            cancel_time: app.config.cancel_time,
        };
        Ok(Prepared { spec, notices, stop })
    })
    .await
}

/// Writes the operation's first event, and its audit entry.
async fn record_start(app: &AppState, record: Operation, detail: Json) -> Result<()> {
    let write = move |records: &mut Records| {
        if !records.is_claimed(&record)? {
            return Err(ServiceError::TakenOver);
        }
        records.add_events(&record.id, &[to_proto::stored_event(proto::event::Detail::Started(proto::Started {}))])?;
        Ok(Actor::of_operation(&record).record(records, "operation-started", detail)?)
    };
    app.store.write(write).await
}

/// Makes a failed second check of an approval a denial. A failure to read the records says nothing of the approval.
fn lapse_approval(error: ServiceError) -> ServiceError {
    match error {
        ServiceError::PreviewMismatch { .. } | ServiceError::NotFound { .. } => {
            ServiceError::ApprovalLapsed(error.into())
        }
        other => other,
    }
}

fn read_records(records: &mut Records, app: &AppState, record: &Operation) -> Result<OperationRecords> {
    let incomplete = || ServiceError::internal(format!("the records of `{}` are incomplete", record.id));
    let tenant = records.tenant(&record.tenant)?.ok_or_else(incomplete)?;
    let mut plan = None;
    if !record.approved_preview.is_empty() {
        let stack = records.stack(&record.tenant, &record.stack)?.ok_or_else(incomplete)?;
        request::check_approval(records, record, &stack).map_err(lapse_approval)?;
        plan = Some(request::read_plan(records, &app.key, &record.approved_preview)?);
    }
    let mut components = records.held_components(&record.tenant, &record.id)?;
    let names_providers = components.keys().any(|role| ComponentRole::is_provider(role));
    if matches!(record.kind, OperationKind::Refresh | OperationKind::Destroy | OperationKind::Recover)
        && !names_providers
    {
        components.extend(records.held_components(&record.tenant, &record.stack)?);
    }
    Ok(OperationRecords {
        settings: Settings::parse(&tenant.settings).map_err(ServiceError::internal)?,
        vault: Vault::open(&app.key, &tenant)?,
        request: OperationRequest::read(records, &app.key, &record.id)?,
        stop: records.operation(&record.id)?.ok_or_else(incomplete)?.stop,
        components,
        plan,
    })
}

async fn load(app: &AppState, tenant: &str, digest: &str, limits: Limits) -> Result<CompiledComponent> {
    let find = {
        let tenant = tenant.to_owned();
        let digest = digest.to_owned();
        move |records: &mut Records| records.component(&tenant, &digest)
    };
    let component = app.store.read(find).await?.ok_or_else(|| ServiceError::internal("a held component is gone"))?;
    if component.size as u64 <= limits.component_size {
        let compiler = app.compiler.clone();
        let name = component.digest.clone();
        if let Some(cached) = run_blocking(move || Ok(compiler.load_cached(&name))).await? {
            return Ok(cached);
        }
    }
    let bytes = app.store.read(move |records| records.component_bytes(&component.tenant, &component.digest)).await?;
    compile(app, bytes, digest, limits).await
}

/// The bytes must be known to have this digest.
pub(crate) async fn compile(app: &AppState, bytes: Vec<u8>, digest: &str, limits: Limits) -> Result<CompiledComponent> {
    let compiler = app.compiler.clone();
    let name = digest.to_owned();
    let load = move || {
        let loaded = compiler.load_bytes(&name, bytes, &limits);
        loaded.map_err(|defect| ServiceError::BadComponent { digest: name, defect: defect.into() })
    };
    run_blocking(load).await
}

fn settlement_notice(step: &EngineStep, adopt: &BTreeMap<String, String>) -> OperationEvent {
    let message = match (step.op.as_str(), adopt.get(&step.urn)) {
        ("create", Some(id)) => format!("its pending create is taken to have made `{id}`"),
        ("create", None) => "its pending create is forgotten; if that made something, it is now in no stack".into(),
        (op, _) => format!("its pending {op} is dropped, and the refresh reads what became of it"),
    };
    OperationEvent::Settled { message, urn: step.urn.clone() }
}

/// The outcome of an operation that could not be prepared.
pub(super) fn outcome_for(error: &ServiceError) -> OperationOutcome {
    let verdict = match error {
        ServiceError::Denied(_) | ServiceError::ApprovalLapsed(_) | ServiceError::StateHasSnippets => {
            OperationVerdict::Denied
        }
        ServiceError::DiskFull | ServiceError::DiskNearlyFull { .. } => OperationVerdict::OverLimit,
        ServiceError::BadComponent { defect, .. } => match **defect {
            Defect::Limit(_) => OperationVerdict::OverLimit,
            _ => OperationVerdict::ProgramError,
        },
        ServiceError::Internal
        | ServiceError::DatabaseUnreachable
        | ServiceError::NotFound { .. }
        | ServiceError::PreviewMismatch { .. }
        | ServiceError::StateUnavailable { .. }
        | ServiceError::BadState(_)
        | ServiceError::TakenOver => OperationVerdict::EngineError,
    };
    OperationOutcome::bare(verdict, error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_fault_in_the_approval_itself_denies_the_up() {
        let outdated = ServiceError::PreviewMismatch { preview: "p".into(), problem: "is out of date" };
        assert_eq!(outcome_for(&lapse_approval(outdated)).verdict, OperationVerdict::Denied);
        assert!(matches!(lapse_approval(ServiceError::DatabaseUnreachable), ServiceError::DatabaseUnreachable));
    }
}
