//! What an operation was asked to do, as it is stored until the operation ends.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use wardian_service_store::{Operation, OperationKind, Records, Stack};

use crate::error::{Result, ServiceError};
use crate::seal::ServiceKey;
use crate::{proto, to_proto};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct OperationRequest {
    /// `config` and `secrets` are both by full key, which is `NAMESPACE:NAME`.
    pub config: BTreeMap<String, String>,
    pub secrets: BTreeMap<String, String>,
    /// Set for a preview whose token may not see secrets.
    pub withholds_secrets: bool,
    /// An import's export, with its secrets encrypted under the tenant's key.
    pub export: String,
    /// The IDs of the pending creates that a recovery adopts, by URN.
    pub adopt: BTreeMap<String, String>,
    /// The URNs of the only resources that an up may delete or replace. With `None` it may remove any.
    pub removable: Option<BTreeSet<String>>,
}

impl OperationRequest {
    pub fn seal(&self, key: &ServiceKey, operation: &str) -> Vec<u8> {
        key.seal(&format!("request/{operation}"), self)
    }

    pub fn read(records: &mut Records, key: &ServiceKey, operation: &str) -> Result<Self> {
        let sealed = records
            .attachment(operation)?
            .ok_or_else(|| ServiceError::internal(format!("`{operation}` has no request")))?;
        key.unseal(&format!("request/{operation}"), &sealed)
    }

    pub fn keys(&self) -> impl Iterator<Item = &String> {
        self.config.keys().chain(self.secrets.keys())
    }
}

pub(crate) fn seal_plan(key: &ServiceKey, preview: &str, plan: &str) -> Vec<u8> {
    key.seal(&format!("plan/{preview}"), &plan)
}

pub(crate) fn read_plan(records: &mut Records, key: &ServiceKey, preview: &str) -> Result<String> {
    let sealed = records.attachment(preview)?.ok_or_else(|| ServiceError::not_found("plan of the preview", preview))?;
    key.unseal(&format!("plan/{preview}"), &sealed)
}

/// Seals the URNs that a confirmation of this up lets a later one remove.
pub(crate) fn seal_removals(key: &ServiceKey, up: &str, urns: &BTreeSet<String>) -> Vec<u8> {
    key.seal(&format!("removals/{up}"), urns)
}

/// The URNs that `up` may remove, since it confirms the earlier up with the ID `confirmed`.
pub(crate) fn read_removals(
    records: &mut Records,
    key: &ServiceKey,
    up: &Operation,
    confirmed: &str,
) -> Result<BTreeSet<String>> {
    let not_found =
        || ServiceError::not_found("up of this stack that awaits a confirmation, and has the ID", confirmed);
    let earlier = records.operation_of_tenant(&up.tenant, confirmed)?.ok_or_else(not_found)?;
    if earlier.stack != up.stack || !to_proto::operation(&earlier).needs_confirmation {
        return Err(not_found());
    }
    key.unseal(&format!("removals/{confirmed}"), &records.attachment(confirmed)?.ok_or_else(not_found)?)
}

/// Refuses an up unless the preview that it names had the same components and configuration, and still describes the
/// stack.
pub(crate) fn check_approval(records: &mut Records, up: &Operation, stack: &Stack) -> Result<()> {
    let id = &up.approved_preview;
    let preview =
        records.operation_of_tenant(&up.tenant, id)?.ok_or_else(|| ServiceError::not_found("operation", id))?;
    // A binding is two fingerprints of equal length: first the components', and then the configuration's.
    let half = up.binding.len() / 2;
    let result = to_proto::operation(&preview);
    let problem = if preview.kind != OperationKind::Preview {
        "is not a preview"
    } else if preview.stack != up.stack {
        "is of another stack"
    } else if result.verdict() != proto::Verdict::Succeeded {
        "has not succeeded"
    } else if !result.unapprovable.is_empty() {
        return Err(ServiceError::Unapprovable { preview: id.clone(), reason: result.unapprovable });
    } else if preview.component != up.component {
        "ran another component, or a project with other files"
    } else if preview.binding.get(..half) != up.binding.get(..half) {
        "had other providers or policy packs"
    } else if preview.binding != up.binding {
        "had another configuration or other secrets"
    } else if preview.revision != stack.revision {
        "is out of date: the stack has had another operation since"
    } else {
        return Ok(());
    };
    Err(ServiceError::PreviewMismatch { preview: id.clone(), problem })
}
