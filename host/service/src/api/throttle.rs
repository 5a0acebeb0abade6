//! The quotas that are counted in memory: a tenant's request rate, and its open streams.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tonic::{Code, Status};

use crate::refusal::{Result, refuse};
use crate::settings::Quotas;

/// A tenant that has been quiet may make this many seconds' worth of requests at once.
const REQUEST_BURST: Duration = Duration::from_secs(2);

/// One refusal a second is noted, and thirty at once.
const REFUSAL_BURST: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct Throttles(Mutex<HashMap<String, Arc<Throttle>>>);

#[derive(Default)]
pub(super) struct Throttle {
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
    pub fn of(&self, tenant: &str) -> Arc<Throttle> {
        Arc::clone(self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(tenant.to_owned()).or_default())
    }
}

impl Throttle {
    pub fn count_request(&self, quotas: &Quotas) -> Result<()> {
        let rate = quotas.requests_per_second;
        let Err(wait) = self.requests.pass(Instant::now(), rate, REQUEST_BURST) else { return Ok(()) };
        let message =
            format!("this tenant makes more than its {rate} requests a second (`quotas.requests-per-second`)");
        let mut status = Status::resource_exhausted(message);
        status.metadata_mut().insert("retry-after-ms", (wait.as_millis() as u64 + 1).into());
        Err(status.into())
    }

    pub fn may_note_refusal(&self) -> bool {
        self.refusals.pass(Instant::now(), 1, REFUSAL_BURST).is_ok()
    }

    /// The stream counts as open for as long as the result is kept.
    pub fn open_stream(&self, quotas: &Quotas) -> Result<Arc<()>> {
        let stream = Arc::clone(&self.streams);
        if Arc::strong_count(&stream) - 1 > quotas.streams as usize {
            let message = format!("this tenant has its {} streams open already (`quotas.streams`)", quotas.streams);
            return refuse(Code::ResourceExhausted, message);
        }
        Ok(stream)
    }
}

impl Pace {
    /// Lets one through, or says how long to wait.
    fn pass(&self, now: Instant, per_second: u32, burst: Duration) -> std::result::Result<(), Duration> {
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
