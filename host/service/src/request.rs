//! What an operation was asked to do, as it is stored.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use wardian_service_operation::StepOptions;
use wardian_service_store::{Operation, Records};

use crate::configuration::Configuration;
use crate::error::{Result, ServiceError};
use crate::seal::ServiceKey;
use crate::to_proto;

/// All that a worker needs. It is erased when the operation ends.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct OperationRequest {
    #[serde(flatten)]
    pub configuration: Configuration,
    pub options: StepOptions,
    /// Set for a preview that runs what a token has chosen, if that token may not see secrets.
    pub withholds_secrets: bool,
    /// The keys of the secrets that such a token has not given in the clear.
    pub withheld_keys: BTreeSet<String>,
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
}

/// What stays of a request for as long as its operation does, so that a later operation can repeat it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RecordedRequest {
    /// Digests by role.
    pub components: BTreeMap<String, String>,
    pub configuration: Configuration,
    /// The keys whose values came from the stack's own configuration.
    pub remembered: BTreeSet<String>,
    pub options: StepOptions,
}

impl RecordedRequest {
    pub fn seal(&self, key: &ServiceKey, operation: &str) -> Vec<u8> {
        key.seal(&format!("recorded/{operation}"), self)
    }

    /// `None` for a scheduled check, and for an operation that release 0.1.0 has queued.
    pub fn read(records: &mut Records, key: &ServiceKey, operation: &str) -> Result<Option<Self>> {
        records.request(operation)?.map(|sealed| key.unseal(&format!("recorded/{operation}"), &sealed)).transpose()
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
