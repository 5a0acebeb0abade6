//! Binds an operation to its preview, and keeps every other change off a protected stack.

use std::collections::BTreeMap;

use wardian_service_operation::StepOptions;
use wardian_service_store::{Operation, OperationKind, Records, Review, Stack};

use crate::error::{Result, ServiceError};
use crate::request::OperationRequest;
use crate::seal::ServiceKey;
use crate::settings::Settings;
use crate::{proto, to_proto};

const FINGERPRINT_BYTES: usize = 32;

/// What an operation and its preview must have in common: a fingerprint of the components, one of the configuration,
/// and one of the options if there are any.
pub(crate) fn binding(key: &ServiceKey, components: &BTreeMap<String, String>, request: &OperationRequest) -> Vec<u8> {
    let values = (&request.configuration.config, &request.configuration.secrets);
    let mut binding = [key.fingerprint(components), key.fingerprint(&values)].concat();
    // `continue_on_error` makes no difference to a plan.
    let options = StepOptions { continue_on_error: false, ..request.options.clone() };
    if options != StepOptions::default() || !request.adopt.is_empty() {
        binding.extend(key.fingerprint(&(options, &request.adopt)));
    }
    binding
}

/// The components' and the configuration's part of a binding.
pub(crate) fn deployed_part(binding: &[u8]) -> Option<&[u8]> {
    binding.get(..2 * FINGERPRINT_BYTES)
}

/// Refuses a change that has no approval and needs one, or whose preview was not of the same thing on the same state.
pub(crate) fn check(records: &mut Records, change: &Operation, stack: &Stack, settings: &Settings) -> Result<()> {
    let is_protected = settings.protected.matches(&stack.name);
    let id = &change.approved_preview;
    if id.is_empty() {
        return if is_protected && !change.kind.is_read_only() { Err(refusal(change)) } else { Ok(()) };
    }
    let preview = find_preview(records, &change.tenant, &change.stack, id)?;
    require_current(&preview, stack, is_protected)?;
    let problem = if preview.action != change.action {
        "is of another kind of operation"
    } else if preview.component != change.component {
        "ran another component, or a project with other files"
    } else if preview.binding.get(..FINGERPRINT_BYTES) != change.binding.get(..FINGERPRINT_BYTES) {
        "had other providers or policy packs"
    } else if deployed_part(&preview.binding) != deployed_part(&change.binding) {
        "had another configuration or other secrets"
    } else if preview.binding != change.binding {
        "had other options, such as its targets"
    } else if is_protected && preview.review != Review::Approved {
        let help = format!("have someone run `wardian approve {id}`");
        return Err(ServiceError::Protected { stack: stack.name.clone(), help });
    } else {
        return Ok(());
    };
    Err(ServiceError::PreviewMismatch { preview: id.clone(), problem })
}

/// Nothing more is said of another stack's operation, since the caller's token may be for this stack alone.
pub(crate) fn find_preview(records: &mut Records, tenant: &str, stack: &str, id: &str) -> Result<Operation> {
    match records.operation_of_tenant(tenant, id)? {
        Some(operation) if operation.stack == stack => Ok(operation),
        Some(_) => Err(ServiceError::PreviewMismatch { preview: id.into(), problem: "is of another stack" }),
        None => Err(ServiceError::not_found("operation", id)),
    }
}

/// Refuses a preview that nothing could be bound to.
pub(crate) fn require_current(preview: &Operation, stack: &Stack, is_protected: bool) -> Result<()> {
    let result = to_proto::operation(preview);
    let problem = if preview.kind != OperationKind::Preview {
        "is not a preview"
    } else if result.verdict() != proto::Verdict::Succeeded {
        "has not succeeded"
    } else if !result.unapprovable.is_empty() {
        let help = if is_protected {
            "deploy a smaller change first, or have the operator lift the stack's protection"
        } else {
            "run the up without an approval"
        };
        return Err(ServiceError::Unapprovable { preview: preview.id.clone(), reason: result.unapprovable, help });
    } else if preview.review == Review::Rejected {
        "has been rejected"
    } else if preview.revision != stack.revision {
        "is out of date: the stack has had another operation since"
    } else {
        return Ok(());
    };
    Err(ServiceError::PreviewMismatch { preview: preview.id.clone(), problem })
}

/// Whether an operation that has ended with this result now waits for a reviewer.
pub(crate) fn is_awaited(records: &mut Records, operation: &Operation, result: &proto::Operation) -> Result<bool> {
    let can_be_approved = result.verdict() == proto::Verdict::Succeeded && result.unapprovable.is_empty();
    if operation.kind != OperationKind::Preview || !can_be_approved {
        return Ok(false);
    }
    Ok(Settings::of_tenant(records, &operation.tenant)?.protected.matches(&operation.stack))
}

/// The refusal of a change to a protected stack that cannot be previewed.
pub(crate) fn without_preview(stack: String) -> ServiceError {
    let help = "this cannot be previewed, so the operator has to lift the protection first".into();
    ServiceError::Protected { stack, help }
}

fn refusal(change: &Operation) -> ServiceError {
    let stack = change.stack.clone();
    let help = match change.kind {
        OperationKind::Up => "preview it first, and then give `--approve PREVIEW_ID`",
        OperationKind::Refresh | OperationKind::Destroy | OperationKind::Recover => {
            "run this with `--preview` first, and then with `--approve PREVIEW_ID`"
        }
        _ => return without_preview(stack),
    };
    ServiceError::Protected { stack, help: help.into() }
}
