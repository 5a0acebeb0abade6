//! The workers and the unfinished operations of the whole service, for its operator.

use std::collections::HashMap;

use wardian_service_store::Operation;

use super::auth::{Admin, Principal};
use super::error::Result;
use crate::{proto, to_proto};

const MAX_ENTRIES: i64 = 1000;

impl Admin {
    pub async fn get_queue(self, _: proto::GetQueueRequest) -> Result<proto::Queue> {
        let statuses = self.api.dispatch.workers().await?;
        let read = self.read(|records, _| Ok((records.unfinished(MAX_ENTRIES)?, records.count_unfinished()?)));
        let (operations, counts) = read.await?;

        let mut workers = Vec::new();
        let mut names_by_claim = HashMap::new();
        for status in statuses {
            let running = status.claims.len() as u64;
            names_by_claim.extend(status.claims.into_iter().map(|claim| (claim, status.name.clone())));
            workers.push(proto::Worker { name: status.name, concurrency: status.concurrency, running });
        }
        let entry = |record: &Operation| proto::QueueEntry {
            tenant: record.tenant.clone(),
            operation: Some(without_tenants_text(record)),
            worker: names_by_claim.get(&record.worker).cloned().unwrap_or_default(),
        };
        let total: u64 = counts.iter().map(|it| it.count as u64).sum();
        let omitted_entries = total.saturating_sub(operations.len() as u64);
        Ok(proto::Queue { workers, entries: operations.iter().map(entry).collect(), omitted_entries })
    }
}

fn without_tenants_text(record: &Operation) -> proto::Operation {
    let proto::Operation { id, kind, previews, stack, phase, submitted, started, .. } = to_proto::operation(record);
    proto::Operation { id, kind, previews, stack, phase, submitted, started, ..Default::default() }
}
