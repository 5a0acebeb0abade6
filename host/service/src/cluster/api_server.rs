//! How an API server reaches the workers, and shares rate limits with the other API servers.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use wardian_report::WaitGraph;
use wardian_service_operation::random_hex;
use wardian_service_postgres::WaitGraphQuery;
use wardian_service_store::Operation;

use super::{CLAIM_POOLS, ClusterNode, WORKER_POOLS, operation_ref};
use crate::api::Api;
use crate::api::throttle::{OpenStream, SharedLimiter};
use crate::error::Result;
use crate::server::BackgroundWork;
use crate::work::{Dispatch, WorkerStatus};

/// How long a worker gets to give a wait graph.
const ANSWER_WAIT: Duration = Duration::from_secs(5);

impl ClusterNode {
    pub fn as_api_server(self: &Arc<Self>) -> (Api, BackgroundWork) {
        let node = Arc::clone(self);
        let work = async move {
            tokio::select! {
                never = node.offer_operations() => never,
                never = node.leases.maintain() => never,
                never = node.database.listen_for_changes(|id| node.app.notifier(id).send_replace(())) => never,
                () = node.app.draining.cancelled() => {}
            }
        };
        (Api::new(self.app(), self.clone(), Some(self.clone())), Box::pin(work))
    }

    /// Asks a worker for a wait graph. A graph has resources' names in it, so it comes through the database and not
    /// through Temporal.
    async fn send_query(&self, query: &WaitGraphQuery) -> Result<Vec<u8>> {
        let mut notifier = self.app.notifier(&query.id).subscribe();
        self.database.send_query(query).await?;
        loop {
            let _ = notifier.changed().await;
            if let Some(answer) = self.database.take_answer(query).await? {
                return Ok(answer);
            }
        }
    }
}

#[tonic::async_trait]
impl Dispatch for ClusterNode {
    fn queued(&self) {
        self.queue_changed.notify_one();
    }

    /// The caller does not wait for Temporal. If Temporal is down, the worker finds the request in the records.
    fn stop(&self, operation: &Operation) {
        let temporal = self.temporal.clone();
        let operation = operation.clone();
        tokio::spawn(async move {
            if let Err(error) = temporal.stop(operation_ref(&operation)).await {
                tracing::warn!(%error, operation = operation.id, "Temporal could not be told of a cancellation");
            }
        });
    }

    async fn wait_graph(&self, operation: &Operation) -> Option<WaitGraph> {
        let query = WaitGraphQuery { id: random_hex(12), claim: operation.worker.clone() };
        let answer = tokio::time::timeout(ANSWER_WAIT, self.send_query(&query)).await.ok()?.ok()?;
        serde_json::from_slice(&answer).ok()
    }

    async fn workers(&self) -> Result<Vec<WorkerStatus>> {
        let mut claims_by_worker = HashMap::<_, Vec<_>>::new();
        for (claim, worker) in self.leases.list(CLAIM_POOLS).await? {
            claims_by_worker.entry(worker).or_default().push(claim);
        }
        let status = |(name, concurrency): (String, String)| WorkerStatus {
            claims: claims_by_worker.remove(&name).unwrap_or_default(),
            concurrency: concurrency.parse().unwrap_or_default(),
            name,
        };
        Ok(self.leases.list(WORKER_POOLS).await?.into_iter().map(status).collect())
    }
}

#[tonic::async_trait]
impl SharedLimiter for ClusterNode {
    async fn allow_request(&self, tenant: &str, cost: Duration, burst: Duration) -> Result<bool> {
        Ok(self.database.allow_request(tenant, cost, burst).await?)
    }

    /// Takes the lease first and counts afterwards, so that two concurrent calls cannot both get the last free slot.
    async fn open_stream(&self, tenant: &str, limit: u32) -> Result<Option<OpenStream>> {
        let pool = format!("streams/{tenant}");
        let lease = self.leases.take(random_hex(12), &pool).await?;
        if self.leases.has_more_than(limit, &pool).await? {
            return Ok(None);
        }
        Ok(Some(Box::new(lease)))
    }
}
