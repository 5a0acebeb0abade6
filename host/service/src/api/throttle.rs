//! The quotas that are not in the records: a tenant's request rate, its open streams, and what those hold.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tonic::{Code, Status};

use super::error::{ApiError, Result};
use crate::error::ServiceError;
use crate::settings::Quotas;

/// A tenant that has been quiet may make this many seconds' worth of requests at once.
const REQUEST_BURST: Duration = Duration::from_secs(2);

/// One refusal a second is logged, with bursts of up to thirty.
const REFUSAL_BURST: Duration = Duration::from_secs(30);

/// The most bytes of a tenant's uploads and exports that one process has in its memory at once.
const MAX_PAYLOAD_BYTES: usize = 512 << 20;

const MAX_BODIES: usize = 4;

/// How often a request of the stock CLI waits for its place in the rate, before it is refused.
const MAX_WAITS: u32 = 50;

/// Enforces the limits over all of a cluster's API servers together. Each server checks its own limits first, which
/// keeps a flood away from the database.
#[tonic::async_trait]
pub(crate) trait SharedLimiter: Send + Sync + 'static {
    /// Returns whether a request is allowed, by GCRA with the emission interval `cost` and the tolerance `burst`.
    async fn allow_request(&self, tenant: &str, cost: Duration, burst: Duration) -> Result<bool, ServiceError>;

    /// `None` if the tenant has `limit` streams open already.
    async fn open_stream(&self, tenant: &str, limit: u32) -> Result<Option<OpenStream>, ServiceError>;
}

/// A stream counts as open for as long as this is kept.
pub(crate) type OpenStream = Box<dyn Send + Sync>;

pub(super) struct Throttles {
    by_tenant: Mutex<HashMap<String, Arc<Throttle>>>,
    shared_limiter: Option<Arc<dyn SharedLimiter>>,
}

pub(super) struct Throttle {
    tenant: String,
    shared_limiter: Option<Arc<dyn SharedLimiter>>,
    requests: RateLimiter,
    refusals: RateLimiter,
    /// Each open stream holds a clone.
    streams: Arc<()>,
    /// A permit for each byte that may be held for a client.
    payload_bytes: Arc<Semaphore>,
    /// Held while the service parses, inflates or compiles something large, so that a tenant has one such job at a
    /// time. It is never held while a client reads or sends.
    pub heavy_work: tokio::sync::Mutex<()>,
    /// A permit for each request of the stock CLI whose body may be in memory.
    pub bodies: Semaphore,
}

/// Bytes that are in memory while a client reads or sends them. They count until this is dropped.
#[derive(Default)]
pub(super) struct Payload(Option<OwnedSemaphorePermit>);

impl Payload {
    pub fn bytes(&self) -> usize {
        self.0.as_ref().map_or(0, OwnedSemaphorePermit::num_permits)
    }
}

/// A rate limiter that uses the generic cell rate algorithm (GCRA). It holds the theoretical arrival time.
#[derive(Default)]
struct RateLimiter(Mutex<Option<Instant>>);

impl Throttles {
    pub fn new(shared_limiter: Option<Arc<dyn SharedLimiter>>) -> Self {
        Self { by_tenant: Mutex::default(), shared_limiter }
    }

    pub fn of(&self, tenant: &str) -> Arc<Throttle> {
        let new = || {
            Arc::new(Throttle {
                tenant: tenant.to_owned(),
                shared_limiter: self.shared_limiter.clone(),
                requests: RateLimiter::default(),
                refusals: RateLimiter::default(),
                streams: Arc::default(),
                payload_bytes: Arc::new(Semaphore::new(MAX_PAYLOAD_BYTES)),
                heavy_work: tokio::sync::Mutex::default(),
                bodies: Semaphore::new(MAX_BODIES),
            })
        };
        let mut throttles = self.by_tenant.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(throttles.entry(tenant.to_owned()).or_insert_with(new))
    }
}

impl Throttle {
    pub async fn count_request(&self, quotas: &Quotas) -> Result<()> {
        let rate = quotas.requests_per_second;
        let cost = Duration::from_secs(1) / rate;
        let wait = match self.requests.allow(Instant::now(), rate, REQUEST_BURST) {
            Err(wait) => wait,
            Ok(()) => match &self.shared_limiter {
                Some(shared_limiter) if !shared_limiter.allow_request(&self.tenant, cost, REQUEST_BURST).await? => cost,
                _ => return Ok(()),
            },
        };
        let message =
            format!("this tenant makes more than its {rate} requests a second (`quotas.requests-per-second`)");
        let mut status = Status::resource_exhausted(message);
        status.metadata_mut().insert("retry-after-ms", (wait.as_millis() as u64 + 1).into());
        Err(status.into())
    }

    /// Like [`Throttle::count_request`], for a client that would not try again.
    pub async fn wait_for_request(&self, quotas: &Quotas) -> Result<()> {
        for _ in 0..MAX_WAITS {
            match self.count_request(quotas).await {
                Err(ApiError(status)) if status.code() == Code::ResourceExhausted => {
                    tokio::time::sleep(REQUEST_BURST / 10).await;
                }
                counted => return counted,
            }
        }
        self.count_request(quotas).await
    }

    /// Adds bytes to a payload. It never waits, since the client that has the rest may never go on. A payload that is
    /// alone may have any size.
    pub fn hold(&self, payload: &mut Payload, bytes: usize) -> Result<()> {
        let bytes = bytes.min(MAX_PAYLOAD_BYTES - payload.bytes());
        let Ok(more) = Arc::clone(&self.payload_bytes).try_acquire_many_owned(bytes as u32) else {
            let message = "this tenant has too many large uploads and exports under way; finish or end one of them";
            return Err(Status::resource_exhausted(message).into());
        };
        match &mut payload.0 {
            Some(held) => held.merge(more),
            none => *none = Some(more),
        }
        Ok(())
    }

    pub fn may_log_refusal(&self) -> bool {
        self.refusals.allow(Instant::now(), 1, REFUSAL_BURST).is_ok()
    }

    pub async fn open_stream(&self, quotas: &Quotas) -> Result<OpenStream> {
        let limit = quotas.streams;
        let too_many = || {
            let message = format!("this tenant has its {limit} streams open already (`quotas.streams`)");
            ApiError(Status::resource_exhausted(message))
        };
        let local_slot = Arc::clone(&self.streams);
        let open_here = Arc::strong_count(&local_slot) - 1;
        if open_here > limit as usize {
            return Err(too_many());
        }
        let Some(shared_limiter) = &self.shared_limiter else { return Ok(Box::new(local_slot)) };
        let shared_slot = shared_limiter.open_stream(&self.tenant, limit).await?.ok_or_else(too_many)?;
        Ok(Box::new((local_slot, shared_slot)))
    }
}

impl RateLimiter {
    /// Allows one event, or returns how long to wait.
    fn allow(&self, now: Instant, per_second: u32, burst: Duration) -> Result<(), Duration> {
        let mut arrival = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let next_arrival = arrival.map_or(now, |arrival| arrival.max(now)) + Duration::from_secs(1) / per_second;
        if next_arrival > now + burst {
            return Err(next_arrival - (now + burst));
        }
        *arrival = Some(next_arrival);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_passes_and_then_the_rate_holds() {
        let limiter = RateLimiter::default();
        let start = Instant::now();
        let passed = |after| {
            (0..100).filter(|_| limiter.allow(start + Duration::from_millis(after), 10, REQUEST_BURST).is_ok()).count()
        };
        assert_eq!([passed(0), passed(50), passed(500), passed(60_000)], [20, 0, 5, 20]);
    }
}
