//! Checks the requests that queue an operation, apart from an import.

use std::collections::BTreeSet;

use wardian_service_operation::{StackName, StepOptions};
use wardian_service_store::OperationKind;

use super::auth::Caller;
use super::configuration::GivenValues;
use super::error::{Result, invalid};
use super::inheritance::Base;
use crate::proto::{self, Kind};
use crate::role::ComponentRole;

const MAX_PLUGINS: usize = 32;
pub(super) const MAX_NOTE_BYTES: usize = 2000;
pub(super) const MAX_COMMIT_BYTES: usize = 200;

/// Each is an argument of the engine, and Linux takes 2 MiB of arguments and variables together.
const MAX_SELECTED: usize = 500;
const MAX_URN_BYTES: usize = 1024;

impl Caller {
    pub async fn submit(self, request: proto::SubmitRequest) -> Result<proto::Operation> {
        let (kind, action) = match request.kind() {
            Kind::Preview => (OperationKind::Preview, OperationKind::Up),
            Kind::Drift => (OperationKind::Drift, OperationKind::Refresh),
            Kind::Up => (kind_of(OperationKind::Up, request.preview_only), OperationKind::Up),
            Kind::Refresh => (kind_of(OperationKind::Refresh, request.preview_only), OperationKind::Refresh),
            Kind::Destroy => (kind_of(OperationKind::Destroy, request.preview_only), OperationKind::Destroy),
            _ => return Err(invalid("the kind must be PREVIEW, UP, REFRESH, DESTROY or DRIFT")),
        };
        let mut submission = self.submission(kind, action, request.stack.clone(), request.idempotency_key.clone())?;
        check_shape(kind, action, &request).map_err(invalid)?;
        submission.approved_preview = request.approved_preview;
        submission.confirmed_up = request.confirmed_up;
        submission.details = details(request.note, request.commit)?;
        submission.base = match request.rollback {
            Some(rollback) => Base::Version(rollback.version.try_into().unwrap_or(i64::MAX)),
            None if request.same_as_preview => Base::Preview,
            None => Base::Stack,
        };

        let given = GivenValues { config: request.config, secrets: request.secrets, encrypted: request.encrypted };
        let stored_request = &mut submission.request;
        (stored_request.configuration, stored_request.withheld_keys) = self.read_values(&submission.stack, given)?;
        stored_request.options = step_options(action, request.options.unwrap_or_default()).map_err(invalid)?;
        if request.confirm_removals {
            stored_request.removable = Some(BTreeSet::new());
        }

        let mut add = |role: ComponentRole, digest| submission.components.insert(role.to_string(), digest);
        if !request.component.is_empty() {
            add(ComponentRole::Program, request.component);
        }
        for (name, digest) in request.providers {
            add(ComponentRole::Provider(&name), digest);
        }
        for (index, digest) in request.policy_packs.into_iter().enumerate() {
            add(ComponentRole::PolicyPack(index), digest);
        }
        self.enqueue(submission).await
    }

    pub async fn recover(self, request: proto::RecoverRequest) -> Result<proto::Operation> {
        let kind = kind_of(OperationKind::Recover, request.preview_only);
        let mut submission = self.submission(kind, OperationKind::Recover, request.stack, request.idempotency_key)?;
        if request.adopt.values().any(String::is_empty) {
            return Err(invalid("a resource that is adopted needs its ID"));
        }
        if request.preview_only && !request.approved_preview.is_empty() {
            return Err(invalid("a preview cannot be bound to a preview"));
        }
        submission.request.adopt = request.adopt;
        submission.approved_preview = request.approved_preview;
        submission.details = details(request.note, String::new())?;
        self.enqueue(submission).await
    }
}

fn kind_of(action: OperationKind, is_preview: bool) -> OperationKind {
    if is_preview { OperationKind::Preview } else { action }
}

fn details(note: String, commit: String) -> Result<proto::Operation> {
    if note.len() > MAX_NOTE_BYTES {
        return Err(invalid(format!("an operation's message has at most {MAX_NOTE_BYTES} bytes")));
    }
    if commit.len() > MAX_COMMIT_BYTES || commit.contains(char::is_control) {
        return Err(invalid(format!("a commit is one line of at most {MAX_COMMIT_BYTES} bytes")));
    }
    Ok(proto::Operation { note, commit, ..Default::default() })
}

fn check_shape(kind: OperationKind, action: OperationKind, request: &proto::SubmitRequest) -> Result<(), String> {
    let runs_program = action == OperationKind::Up;
    let is_bound = !request.approved_preview.is_empty();
    let repeats = request.rollback.is_some() || request.same_as_preview;
    let has_components =
        !(request.component.is_empty() && request.providers.is_empty() && request.policy_packs.is_empty());
    let problem = if runs_program && request.component.is_empty() && !repeats {
        "a preview or an up needs a component"
    } else if request.rollback.is_some() && has_components {
        "a rollback takes no components of its own"
    } else if request.rollback.is_some() && (!runs_program || request.same_as_preview) {
        "only an up or its preview can roll back, and not with `same_as_preview`"
    } else if request.same_as_preview && !is_bound {
        "`same_as_preview` needs `approved_preview`"
    } else if !runs_program && !request.policy_packs.is_empty() {
        "only a preview or an up takes policy packs"
    } else if kind.is_read_only() && is_bound {
        "only an operation that changes its stack can be bound to a preview"
    } else if request.confirm_removals && (kind != OperationKind::Up || is_bound) {
        "only an up with no approved preview can ask for its removals to be confirmed"
    } else if !request.confirm_removals && !request.confirmed_up.is_empty() {
        "`confirmed_up` needs `confirm_removals`"
    } else if request.providers.len().max(request.policy_packs.len()) > MAX_PLUGINS {
        return Err(format!("an operation takes at most {MAX_PLUGINS} providers, and as many policy packs"));
    } else {
        return request.providers.keys().try_for_each(|name| StackName::check_part("provider", name));
    };
    Err(problem.into())
}

/// The lists are sorted, so that their order makes no difference to an approval.
fn step_options(action: OperationKind, given: proto::StepOptions) -> Result<StepOptions, String> {
    let sorted = |urns: Vec<String>| Vec::from_iter(BTreeSet::from_iter(urns));
    let proto::StepOptions {
        targets,
        target_dependents,
        excludes,
        exclude_dependents,
        replaces,
        refresh,
        continue_on_error,
    } = given;
    let selected = Vec::from_iter(targets.iter().chain(&excludes).chain(&replaces));
    let is_malformed = |urn: &&String| urn.is_empty() || urn.len() > MAX_URN_BYTES || urn.contains(char::is_control);
    if selected.len() > MAX_SELECTED || selected.iter().any(is_malformed) {
        return Err(format!(
            "an operation names at most {MAX_SELECTED} resources, each in 1 to {MAX_URN_BYTES} bytes on one line"
        ));
    }
    let problem = if !targets.is_empty() && !excludes.is_empty() {
        "an operation takes `--target` or `--exclude`, but not both"
    } else if (target_dependents && targets.is_empty()) || (exclude_dependents && excludes.is_empty()) {
        "`--target-dependents` needs `--target`, and `--exclude-dependents` needs `--exclude`"
    } else if action != OperationKind::Up && !replaces.is_empty() {
        "only an up or its preview takes `--replace`"
    } else if action == OperationKind::Refresh && (refresh || continue_on_error) {
        "a refresh or a check for drift takes neither `--refresh` nor `--continue-on-error`"
    } else {
        return Ok(StepOptions {
            targets: sorted(targets),
            excludes: sorted(excludes),
            replaces: sorted(replaces),
            target_dependents,
            exclude_dependents,
            refresh,
            continue_on_error,
        });
    };
    Err(problem.into())
}
