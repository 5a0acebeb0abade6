//! The quotas that are not in the records: a tenant's request rate, and its open streams.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tonic::Status;

use super::error::Result;
use crate::error::ServiceError;
use crate::settings::Quotas;

/// A tenant that has been quiet may make this many seconds' worth of requests at once.
const REQUEST_BURST: Duration = Duration::from_secs(2);

/// One refusal a second is noted, and thirty at once.
const REFUSAL_BURST: Duration = Duration::from_secs(30);

/// Counts for all of a cluster's API servers together. Each also counts for itself, which spares the others a flood.
#[tonic::async_trait]
pub(crate) trait Tally: Send + Sync + 'static {
    /// Lets through a request that uses up `cost` of the tenant's time, unless that is paid for `burst` ahead already.
    async fn pace(&self, tenant: &str, cost: Duration, burst: Duration) -> Result<bool, ServiceError>;

    /// Nothing if the tenant has its `most` already.
    async fn open_stream(&self, tenant: &str, most: u32) -> Result<Option<OpenStream>, ServiceError>;
}

/// A stream counts as open for as long as this is kept.
pub(crate) type OpenStream = Box<dyn Send + Sync>;

pub(super) struct Throttles {
    by_tenant: Mutex<HashMap<String, Arc<Throttle>>>,
    tally: Option<Arc<dyn Tally>>,
}

#[derive(Default)]
pub(super) struct Throttle {
    tenant: String,
    tally: Option<Arc<dyn Tally>>,
    requests: Pace,
    refusals: Pace,
    /// Each open stream holds a clone.
    streams: Arc<()>,
    /// Held while a component or a state is in memory, so that a tenant has one at a time.
    pub heavy: Arc<tokio::sync::Mutex<()>>,
}

/// The time until which what has been let through is paid for.
#[derive(Default)]
struct Pace(Mutex<Option<Instant>>);

impl Throttles {
    pub fn new(tally: Option<Arc<dyn Tally>>) -> Self {
        Self { by_tenant: Mutex::default(), tally }
    }

    pub fn of(&self, tenant: &str) -> Arc<Throttle> {
        let new = || Arc::new(Throttle { tenant: tenant.to_owned(), tally: self.tally.clone(), ..Throttle::default() });
        let mut throttles = self.by_tenant.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(throttles.entry(tenant.to_owned()).or_insert_with(new))
    }
}

impl Throttle {
    pub async fn count_request(&self, quotas: &Quotas) -> Result<()> {
        let rate = quotas.requests_per_second;
        let cost = Duration::from_secs(1) / rate;
        let wait = match (self.requests.pass(Instant::now(), rate, REQUEST_BURST), &self.tally) {
            (Err(wait), _) => wait,
            (Ok(()), Some(tally)) if !tally.pace(&self.tenant, cost, REQUEST_BURST).await? => cost,
            (Ok(()), _) => return Ok(()),
        };
        let message =
            format!("this tenant makes more than its {rate} requests a second (`quotas.requests-per-second`)");
        let mut status = Status::resource_exhausted(message);
        status.metadata_mut().insert("retry-after-ms", (wait.as_millis() as u64 + 1).into());
        Err(status.into())
    }

    pub fn may_note_refusal(&self) -> bool {
        self.refusals.pass(Instant::now(), 1, REFUSAL_BURST).is_ok()
    }

    pub async fn open_stream(&self, quotas: &Quotas) -> Result<OpenStream> {
        let (here, most) = (Arc::clone(&self.streams), quotas.streams);
        let stream: Option<OpenStream> = match &self.tally {
            _ if Arc::strong_count(&here) - 1 > most as usize => None,
            Some(tally) => tally.open_stream(&self.tenant, most).await?.map(|shared| Box::new((here, shared)) as _),
            None => Some(Box::new(here)),
        };
        let message = || format!("this tenant has its {most} streams open already (`quotas.streams`)");
        stream.ok_or_else(|| Status::resource_exhausted(message()).into())
    }
}

impl Pace {
    /// Lets one through, or says how long to wait.
    fn pass(&self, now: Instant, per_second: u32, burst: Duration) -> Result<(), Duration> {
        let mut paid = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let until = paid.map_or(now, |paid| paid.max(now)) + Duration::from_secs(1) / per_second;
        if until > now + burst {
            return Err(until - (now + burst));
        }
        *paid = Some(until);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_passes_and_then_the_rate_holds() {
        let (pace, start) = (Pace::default(), Instant::now());
        let passed = |after| {
            (0..100).filter(|_| pace.pass(start + Duration::from_millis(after), 10, REQUEST_BURST).is_ok()).count()
        };
        assert_eq!([passed(0), passed(50), passed(500), passed(60_000)], [20, 0, 5, 20]);
    }
}
