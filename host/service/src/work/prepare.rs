//! Makes a spec from an operation's records, under its tenant's settings as they are now.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value as Json, json};
use tokio_util::sync::CancellationToken;
use wardian_checkpoint::State;
use wardian_service_operation::{
    EngineStep, LogSeverity, OperationAction, OperationEvent, OperationOutcome, OperationSpec, OperationVerdict,
};
use wardian_service_store::{Operation, OperationKind, Records, StopRequest, Tenant};

use super::load::{Loaded, Loader};
use super::pause_before_retry;
use crate::app_state::AppState;
use crate::audit::Actor;
use crate::configuration::Configuration;
use crate::error::{Result, ServiceError, run_blocking};
use crate::project::Checkout;
use crate::request::{self, OperationRequest};
use crate::role::ComponentRole;
use crate::settings::{self, Settings};
use crate::state::{self, ClaimedStore, StoredState, stack_name_of, stack_of};
use crate::vault::Vault;
use crate::{approval, proto, to_proto};

const SECRETS_WITHHELD: &str = "This token may not see secrets, so the program gets the stored ones as unknowns. What \
                                is made from one may show as a change.";

pub(super) struct Prepared {
    pub spec: OperationSpec,
    /// The events to emit before the engine starts.
    pub notices: Vec<OperationEvent>,
    /// Whether the operation was asked to stop before its worker could be notified.
    pub stop: StopRequest,
    /// It must be kept until the operation has ended.
    pub checkout: Option<Checkout>,
}

/// What the records hold about an operation.
struct OperationRecords {
    tenant: Tenant,
    settings: Settings,
    vault: Vault,
    request: OperationRequest,
    /// Digests by role.
    components: BTreeMap<String, String>,
    plan: Option<String>,
    /// `None` for an import, which is the way out for a state that cannot be read or is refused.
    state: Option<StoredState>,
    stop: StopRequest,
}

/// Retries during an outage of the database, which is safe since no engine has run yet. `None` if `stop` is cancelled
/// meanwhile.
pub(super) async fn prepare(
    app: &Arc<AppState>,
    record: &Operation,
    stop: &CancellationToken,
) -> Option<Result<Prepared>> {
    loop {
        match try_to_prepare(app, record).await {
            Err(ServiceError::DatabaseUnreachable) => pause_before_retry(stop).await?,
            prepared => return Some(prepared),
        }
    }
}

async fn try_to_prepare(app: &Arc<AppState>, record: &Operation) -> Result<Prepared> {
    let read = {
        let app = Arc::clone(app);
        let record = record.clone();
        move |records: &mut Records| read_records(records, &app, &record)
    };
    let OperationRecords { tenant, settings, vault, mut request, components, plan, state, stop } =
        app.store.read(read).await?;
    let stack = stack_name_of(record)?;
    let permissions = settings.permissions().map_err(ServiceError::internal)?;
    app.path_policy.check_permissions(&permissions).map_err(ServiceError::internal)?;
    let loader = Loader { app, record, tenant: &tenant, settings: &settings };
    let Loaded { program, project, checkout, providers, policy_packs } = loader.load(&components, &mut request).await?;

    let identity =
        settings.identity.as_ref().map(|identity| identity.for_operation(app, record, &stack)).transpose()?;

    let record = Arc::new(record.clone());
    let mut detail = settings::describe(&permissions);
    detail["components"] = json!(components);
    detail["operators-policy-packs"] = json!(settings.policy_packs);
    record_start(app, Arc::clone(&record), detail).await?;

    let app = Arc::clone(app);
    run_blocking(move || {
        let mut state = state.map(StoredState::load).transpose()?.unwrap_or_default();
        // The engine would run them outside any sandbox.
        if state.has_snippets() {
            return Err(ServiceError::StateHasSnippets);
        }
        let OperationRequest { configuration, mut options, withholds_secrets, withheld_keys, export, adopt, removable } = request;
        let Configuration { config, secrets } = configuration;
        let Vault { keys, credentials, credential_files } = vault;
        options.resolve_names(&state).map_err(ServiceError::BadSelection)?;
        let mut notices = Vec::new();
        let stored_secrets = match state.secrets(&keys.cipher) {
            Err(error) if withholds_secrets => return Err(error.into()),
            // The engine says so, if it needs a secret that cannot be read.
            secrets => secrets.unwrap_or_default(),
        };
        let withheld_secrets = if withholds_secrets { Some(stored_secrets.clone()) } else { None };
        if withholds_secrets && !(stored_secrets.is_empty() && withheld_keys.is_empty()) {
            notices.push(OperationEvent::log(LogSeverity::Info, SECRETS_WITHHELD));
        }
        let is_read_only = record.kind.is_read_only();
        let pending = state::pending_steps(&state);
        let action = match record.action {
            OperationKind::Up if is_read_only => OperationAction::Preview,
            OperationKind::Up => OperationAction::Up { plan, removable },
            OperationKind::Refresh if is_read_only => OperationAction::PreviewRefresh,
            OperationKind::Refresh => OperationAction::Refresh,
            OperationKind::Destroy if is_read_only => OperationAction::PreviewDestroy,
            OperationKind::Destroy => OperationAction::Destroy,
            OperationKind::Import => OperationAction::Import(State::parse(&export)?),
            OperationKind::Recover if is_read_only => {
                let warning = |step: &EngineStep| OperationEvent::Log {
                    severity: LogSeverity::Warning,
                    message: settlement(step, &adopt),
                    urn: step.urn.clone(),
                };
                notices.extend(pending.iter().map(warning));
                state = state.settle(&adopt)?;
                OperationAction::PreviewRefresh
            }
            OperationKind::Recover => {
                let settled = |step: &EngineStep| OperationEvent::Settled { message: settlement(step, &adopt), urn: step.urn.clone() };
                notices.extend(pending.iter().map(settled));
                OperationAction::Recover(state.clone().settle(&adopt)?)
            }
            OperationKind::Preview | OperationKind::Drift | OperationKind::Direct => {
                return Err(ServiceError::internal(format!("`{}` has no action that a worker knows", record.id)));
            }
        };
        let spec = OperationSpec {
            cipher: keys.cipher,
            state: Arc::new(state),
            cancel_time: app.config.cancel_time,
            store: Box::new(ClaimedStore { app, record }),
            stack,
            action,
            program,
            project,
            providers,
            policy_packs,
            config,
            secrets,
            permissions,
            credentials,
            credential_files,
            withheld_secrets,
            withheld_keys,
            stored_secrets,
            options,
            identity,
        };
        Ok(Prepared { spec, notices, stop, checkout })
    })
    .await
}

/// Writes the operation's first event, and its audit entry.
async fn record_start(app: &AppState, record: Arc<Operation>, detail: Json) -> Result<()> {
    let write = move |records: &mut Records, record: &Operation| {
        // An earlier try may have committed, and lost only its answer.
        if records.operation(&record.id)?.is_some_and(|now| now.events > record.events) {
            return Ok(());
        }
        records.add_events(&record.id, &[to_proto::stored_event(proto::event::Detail::Started(proto::Started {}))])?;
        Actor::of_operation(record).record(records, "operation-started", detail)
    };
    if !app.store.write_claimed(Arc::clone(&record), write).await? {
        return Err(ServiceError::TakenOver);
    }
    app.notifier(&record.id).send_replace(());
    Ok(())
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
    let stack = stack_of(records, record)?;
    let mut plan = None;
    let settings = Settings::parse(&tenant.settings).map_err(ServiceError::internal)?;
    approval::check(records, record, &stack, &settings).map_err(lapse_approval)?;
    if record.kind == OperationKind::Up && !record.approved_preview.is_empty() {
        plan = Some(request::read_plan(records, &app.key, &record.approved_preview)?);
    }
    let mut components = records.held_components(&record.tenant, &record.id)?;
    if matches!(record.action, OperationKind::Refresh | OperationKind::Destroy | OperationKind::Recover) {
        let names_providers = components.keys().any(|role| ComponentRole::is_provider(role));
        let is_needed =
            |role: &str| if ComponentRole::is_provider(role) { !names_providers } else { record.component.is_empty() };
        let of_stack = records.held_components(&record.tenant, &record.stack)?;
        components.extend(of_stack.into_iter().filter(|(role, _)| is_needed(role)));
    }
    let state = if record.kind == OperationKind::Import { None } else { Some(StoredState::current(records, &stack)?) };
    Ok(OperationRecords {
        settings,
        vault: Vault::open(&app.key, &tenant)?,
        request: OperationRequest::read(records, &app.key, &record.id)?,
        stop: records.operation(&record.id)?.ok_or_else(incomplete)?.stop,
        tenant,
        components,
        plan,
        state,
    })
}

/// What a recovery makes of a pending step.
fn settlement(step: &EngineStep, adopt: &BTreeMap<String, String>) -> String {
    match (step.op.as_str(), adopt.get(&step.urn)) {
        ("create", Some(id)) => format!("its pending create is taken to have made `{id}`"),
        ("create", None) => "its pending create is forgotten; if that made something, it is now in no stack".into(),
        (op, _) => format!("its pending {op} is dropped, and the refresh reads what became of it"),
    }
}

/// The outcome of an operation that could not be prepared.
pub(super) fn outcome_for(error: &ServiceError) -> OperationOutcome {
    let verdict = match error {
        ServiceError::Denied(_)
        | ServiceError::ApprovalLapsed(_)
        | ServiceError::Protected { .. }
        | ServiceError::StateHasSnippets => OperationVerdict::Denied,
        ServiceError::DiskFull | ServiceError::DiskNearlyFull { .. } => OperationVerdict::OverLimit,
        ServiceError::BadComponent { rejection, .. } if rejection.is_over_limit => OperationVerdict::OverLimit,
        ServiceError::BadComponent { .. }
        | ServiceError::BadArchive(_)
        | ServiceError::BadConfiguration { .. }
        | ServiceError::BadSelection(_) => OperationVerdict::ProgramError,
        ServiceError::Internal
        | ServiceError::DatabaseUnreachable
        | ServiceError::NotFound { .. }
        | ServiceError::PreviewMismatch { .. }
        | ServiceError::Unapprovable { .. }
        | ServiceError::NoRuntime(_)
        | ServiceError::NoIssuer
        | ServiceError::StateMissing { .. }
        | ServiceError::StateDamaged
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
