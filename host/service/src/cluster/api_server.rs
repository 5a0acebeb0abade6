//! How an API server reaches the workers, and counts with the other API servers.

use std::sync::Arc;
use std::time::Duration;

use wardian_report::WaitGraph;
use wardian_service_operation::random_hex;
use wardian_service_postgres::Question;
use wardian_service_store::Operation;

use super::{Member, ticket};
use crate::api::Api;
use crate::api::throttle::{OpenStream, Tally};
use crate::error::Result;
use crate::server::Work;
use crate::work::Dispatch;

/// How long a worker gets to give a wait graph.
const ANSWER_WAIT: Duration = Duration::from_secs(5);

impl Member {
    pub fn as_api_server(self: &Arc<Self>) -> (Api, Work) {
        let member = Arc::clone(self);
        let work = async move {
            tokio::select! {
                never = member.keep_offering() => never,
                never = member.leases.keep() => never,
                never = member.database.hear_changes(|id| member.hub.bell(id).send_replace(())) => never,
                () = member.hub.draining.cancelled() => {}
            }
        };
        (Api::new(self.hub(), self.clone(), Some(self.clone())), Box::pin(work))
    }

    /// A graph has resources' names in it, so it comes through the database and not through Temporal.
    async fn ask(&self, question: &Question) -> Result<Vec<u8>> {
        let mut bell = self.hub.bell(&question.id).subscribe();
        self.database.ask(question).await?;
        loop {
            let _ = bell.changed().await;
            if let Some(answer) = self.database.take_answer(question).await? {
                return Ok(answer);
            }
        }
    }
}

#[tonic::async_trait]
impl Dispatch for Member {
    fn queued(&self) {
        self.stirred.notify_one();
    }

    /// The caller does not wait for Temporal. If that is down, the worker finds the request in the records.
    fn stop(&self, operation: &Operation) {
        let (temporal, operation) = (self.temporal.clone(), operation.clone());
        tokio::spawn(async move {
            if let Err(error) = temporal.stop(ticket(&operation)).await {
                tracing::warn!(%error, operation = operation.id, "Temporal could not be told of a cancellation");
            }
        });
    }

    async fn wait_graph(&self, operation: &Operation) -> Option<WaitGraph> {
        let question = Question { id: random_hex(12), claim: operation.worker.clone() };
        serde_json::from_slice(&tokio::time::timeout(ANSWER_WAIT, self.ask(&question)).await.ok()?.ok()?).ok()
    }
}

#[tonic::async_trait]
impl Tally for Member {
    async fn pace(&self, tenant: &str, cost: Duration, burst: Duration) -> Result<bool> {
        Ok(self.database.pace(tenant, cost, burst).await?)
    }

    /// It takes first and counts afterwards, so that two at once cannot both get the last place.
    async fn open_stream(&self, tenant: &str, most: u32) -> Result<Option<OpenStream>> {
        let pool = format!("streams/{tenant}");
        let lease = self.leases.take(random_hex(12), &pool).await?;
        Ok((!self.leases.has_more_than(most, &pool).await?).then(|| Box::new(lease) as _))
    }
}
