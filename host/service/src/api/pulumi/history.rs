//! `pulumi stack history`.

use axum::http::request::Parts;
use serde_json::{Map, Value as Json, json};
use wardian_service_operation::StackName;
use wardian_service_store::{Operation, OperationKind, Records};

use super::parameter;
use crate::api::auth::{Caller, Principal};
use crate::api::error::Result;
use crate::api::history::versions_of;
use crate::configuration::HIDDEN;
use crate::proto::Verdict;
use crate::request::RecordedRequest;
use crate::to_proto;

/// The most versions that one answer has, and how far back pages go.
const MAX_PAGE_SIZE: usize = 1000;
const MAX_VERSIONS: usize = 100_000;

/// Only this much of the versions' configurations is in one answer.
const MAX_CONFIG_BYTES: usize = 16 << 20;

impl Caller {
    pub(super) async fn history_for_cli(&self, head: &Parts, name: StackName) -> Result<String> {
        let number =
            |name| parameter(head, name).and_then(|text| text.parse::<usize>().ok()).filter(|number| *number > 0);
        let size = number("pageSize").unwrap_or(MAX_PAGE_SIZE).min(MAX_PAGE_SIZE);
        let skipped = size.saturating_mul(number("page").unwrap_or(1) - 1).min(MAX_VERSIONS);
        let _turn = self.throttle.heavy_work.lock().await;
        self.read(move |records, caller| {
            let stack = caller.stack(records, &name)?;
            let found = records.operations(&stack.tenant, &versions_of(&name), i64::MAX, (skipped + size) as i64)?;
            let mut config_bytes = 0;
            let mut updates = Vec::new();
            for operation in found.iter().skip(skipped) {
                let mut update = describe(operation);
                if config_bytes < MAX_CONFIG_BYTES {
                    update["config"] = caller.plain_config(records, operation)?.into();
                    config_bytes += update["config"].to_string().len();
                }
                updates.push(update);
            }
            Ok(json!({"updates": updates}).to_string())
        })
        .await
    }

    /// The history has no secret, not even encrypted.
    fn plain_config(&self, records: &mut Records, operation: &Operation) -> Result<Map<String, Json>> {
        let values = RecordedRequest::read(records, &self.app().key, &operation.id)?.unwrap_or_default().configuration;
        let hidden = values.secrets.into_keys().map(|key| (key, HIDDEN.to_owned()));
        Ok(values.config.into_iter().chain(hidden).map(|(key, text)| (key, json!({"string": text}))).collect())
    }
}

fn describe(operation: &Operation) -> Json {
    let shown = to_proto::operation(operation);
    let kind = match operation.action {
        OperationKind::Destroy => "destroy",
        OperationKind::Refresh | OperationKind::Recover => "refresh",
        OperationKind::Import => "import",
        _ => "update",
    };
    let result = match shown.verdict() {
        Verdict::Succeeded => "succeeded",
        Verdict::Unspecified => "in-progress",
        _ => "failed",
    };
    json!({
        "version": operation.version,
        "kind": kind,
        "result": result,
        "message": shown.note,
        "startTime": operation.started / 1000,
        "endTime": operation.finished / 1000,
        "environment": {"git.head": shown.commit, "wardian.author": shown.author, "wardian.operation": shown.id},
        "resourceChanges": shown.changes,
    })
}
