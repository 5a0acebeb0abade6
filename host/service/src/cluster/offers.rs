//! Hands operations to Temporal as their turns come. Every process does this, and the queue's lock keeps them in step.

use std::time::Duration;

use futures::future::join_all;
use wardian_service_store::{Error, Lock, NextInTurn, Operation, Records, now};

use super::{ClusterNode, operation_ref};

/// How many operations may wait in Temporal for a worker. The rest wait in the records, where a tenant that comes late can
/// still go first, so nobody needs to know how many workers there are.
const MAX_OPEN_OFFERS: i64 = 4;

/// The higher limit for an operation whose tenant has nothing running, since workers keep places for such tenants.
const MAX_OPEN_FIRST_OFFERS: i64 = 2 * MAX_OPEN_OFFERS;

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
            Ok::<_, Error>(next_to_offer(records)?.is_some() || !records.old_offers(before)?.is_empty())
        };
        if !self.app.store.read(look).await? {
            return Ok(Default::default());
        }
        let take = move |records: &mut Records| {
            let old = records.old_offers(before)?;
            if !old.is_empty() {
                records.renew_offers(before, now())?;
            }
            let mut new = Vec::new();
            while let Some(next) = next_to_offer(records)? {
                new.extend(records.offer(&next, now())?);
            }
            Ok((new, old))
        };
        self.app.store.write(Lock::Queue, take).await
    }
}

fn next_to_offer(records: &mut Records) -> Result<Option<NextInTurn>, Error> {
    let Some(next) = records.next_in_turn()? else { return Ok(None) };
    // Temporal does not keep offers in order, so new ones could go on overtaking that tenant's.
    if next.is_tenant_busy && records.has_first_offer_of_another(&next.tenant)? {
        return Ok(None);
    }
    let most = if next.is_tenant_busy { MAX_OPEN_OFFERS } else { MAX_OPEN_FIRST_OFFERS };
    Ok(if records.open_offers()? < most { Some(next) } else { None })
}
