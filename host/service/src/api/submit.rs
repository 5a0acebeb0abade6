//! Checks a preview, an up, a refresh or a destroy.

use std::collections::{BTreeMap, BTreeSet};

use wardian_service_operation::StackName;
use wardian_service_store::OperationKind;

use super::admission::Submission;
use super::auth::Caller;
use super::error::{Result, invalid};
use crate::proto::{self, Right};
use crate::role::ComponentRole;

/// The request as a whole has at most gRPC's usual 4 MiB.
const MAX_CONFIG_KEYS: usize = 2000;
const MAX_KEY_BYTES: usize = 256;
const MAX_PLUGINS: usize = 32;

pub(super) fn right_for(kind: OperationKind) -> Right {
    match kind {
        OperationKind::Preview => Right::Preview,
        OperationKind::Destroy => Right::Destroy,
        OperationKind::Up | OperationKind::Refresh | OperationKind::Import | OperationKind::Recover => Right::Update,
    }
}

impl Caller {
    pub async fn submit(self, request: proto::SubmitRequest) -> Result<proto::Operation> {
        let kind = match request.kind() {
            proto::Kind::Preview => OperationKind::Preview,
            proto::Kind::Up => OperationKind::Up,
            proto::Kind::Refresh => OperationKind::Refresh,
            proto::Kind::Destroy => OperationKind::Destroy,
            _ => return Err(invalid("the kind must be PREVIEW, UP, REFRESH or DESTROY")),
        };
        self.require(&[right_for(kind)])?;
        check_shape(kind, &request).map_err(invalid)?;
        let mut submission = Submission::new(kind, request.stack, request.idempotency_key)?;
        submission.approved_preview = request.approved_preview;
        submission.confirmed_up = request.confirmed_up;

        let project = submission.stack.project();
        let stored_request = &mut submission.request;
        stored_request.withholds_secrets = kind == OperationKind::Preview && !self.may_see_secrets();
        if request.confirm_removals {
            stored_request.removable = Some(BTreeSet::new());
        }
        stored_request.config = with_full_keys(project, request.config, &BTreeMap::new())?;
        stored_request.secrets = with_full_keys(project, request.secrets, &stored_request.config)?;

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
}

fn check_shape(kind: OperationKind, request: &proto::SubmitRequest) -> Result<(), String> {
    let runs_program = matches!(kind, OperationKind::Preview | OperationKind::Up);
    if runs_program && request.component.is_empty() {
        return Err("a preview or an up needs a component".into());
    }
    if !runs_program && !request.policy_packs.is_empty() {
        return Err("only a preview or an up takes policy packs".into());
    }
    if kind != OperationKind::Up && !request.approved_preview.is_empty() {
        return Err("only an up can be bound to a preview".into());
    }
    if request.confirm_removals && (kind != OperationKind::Up || !request.approved_preview.is_empty()) {
        return Err("only an up with no approved preview can ask for its removals to be confirmed".into());
    }
    if !request.confirm_removals && !request.confirmed_up.is_empty() {
        return Err("`confirmed_up` needs `confirm_removals`".into());
    }
    if request.providers.len().max(request.policy_packs.len()) > MAX_PLUGINS {
        return Err(format!("an operation takes at most {MAX_PLUGINS} providers, and as many policy packs"));
    }
    if request.config.len() + request.secrets.len() > MAX_CONFIG_KEYS {
        return Err(format!("an operation takes at most {MAX_CONFIG_KEYS} keys of configuration"));
    }
    for name in request.providers.keys() {
        StackName::check_part("provider", name)?;
    }
    Ok(())
}

fn with_full_keys(
    project: &str,
    values: BTreeMap<String, String>,
    taken: &BTreeMap<String, String>,
) -> Result<BTreeMap<String, String>> {
    let mut full = BTreeMap::new();
    for (key, value) in values {
        let (namespace, name) = key.split_once(':').unwrap_or((project, &key));
        // The engine reads `a:config:b` as `a:b`, and refuses any other second colon.
        if key.len() > MAX_KEY_BYTES
            || key.contains(char::is_control)
            || [namespace, name].contains(&"")
            || name.contains(':')
        {
            let shown: String = key.chars().take(MAX_KEY_BYTES).collect();
            return Err(invalid(format!(
                "{shown:?} is no key: write `NAME` or `NAMESPACE:NAME`, in at most {MAX_KEY_BYTES} bytes"
            )));
        }
        let key = format!("{namespace}:{name}");
        if taken.contains_key(&key) || full.insert(key.clone(), value).is_some() {
            return Err(invalid(format!("the configuration has `{key}` twice")));
        }
    }
    Ok(full)
}
