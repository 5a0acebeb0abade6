//! Hands operations to Temporal as their turns come. Every process does this, and the records' lock keeps them in step.

use std::time::Duration;

use futures::future::join_all;
use wardian_service_store::{Error, Operation, Records, now};

use super::{ClusterNode, operation_ref};

/// How many operations may wait in Temporal for a worker. The rest wait in the records, where a tenant that comes late can
/// still go first, so nobody needs to know how many workers there are.
const MAX_OPEN_OFFERS: i64 = 4;

/// How often the queue is polled. Nothing notifies this process when a quota is raised or another process dies.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

impl ClusterNode {
    pub(super) async fn offer_operations<Never>(&self) -> Never {
        loop {
            match self.due().await {
                Ok((new, old)) => {
                    let offers = join_all(new.iter().map(|operation| self.temporal.offer(operation_ref(operation))));
                    let reminders =
                        join_all(old.iter().map(|operation| self.temporal.remind(operation_ref(operation))));
                    let (offers, reminders) = tokio::join!(offers, reminders);
                    if let Some(error) = offers.into_iter().chain(reminders).find_map(Result::err) {
                        tracing::error!(%error, "Temporal could not be told of an operation, and will be later");
                    }
                }
                Err(error) => tracing::error!(%error, "the queue could not be read"),
            }
            let _ = tokio::time::timeout(POLL_INTERVAL, self.queue_changed.notified()).await;
        }
    }

    /// The operations whose turn has come, and those whose offer is old enough to have been lost.
    async fn due(&self) -> Result<(Vec<Operation>, Vec<Operation>), Error> {
        let before = now() - self.app.config.heartbeat_time.as_millis() as i64;
        let look = move |records: &mut Records| {
            let has_new = records.open_offers()? < MAX_OPEN_OFFERS && records.has_next()?;
            Ok::<_, Error>(has_new || !records.old_offers(before)?.is_empty())
        };
        if !self.app.store.read(look).await? {
            return Ok(Default::default());
        }
        let take = move |records: &mut Records| {
            let old = records.old_offers(before)?;
            records.renew_offers(before, now())?;
            let mut new = Vec::new();
            for _ in records.open_offers()?..MAX_OPEN_OFFERS {
                let Some(operation) = records.offer_next(now())? else { break };
                new.push(operation);
            }
            Ok((new, old))
        };
        self.app.store.write(take).await
    }
}
