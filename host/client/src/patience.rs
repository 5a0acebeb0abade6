//! Retrying a failed call, with exponential backoff.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::{Error, ErrorKind, Result};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub(crate) type RetryObserver = Arc<dyn Fn(&Error) + Send + Sync>;

/// Whether a call may be sent again when nobody knows if it took effect.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RetryPolicy {
    Safe,
    OnlyIfRefused,
}

/// The retry state of one call. The `limit` counts from the call's first failure.
#[derive(Clone)]
pub(crate) struct Patience {
    pub limit: Duration,
    pub observer: Option<RetryObserver>,
    failing_since: Option<Instant>,
    pause: Duration,
}

impl Patience {
    pub fn new(limit: Duration) -> Self {
        Self { limit, observer: None, failing_since: None, pause: FIRST_PAUSE }
    }

    pub fn reset(&mut self) {
        self.failing_since = None;
        self.pause = FIRST_PAUSE;
    }

    /// Waits until the next try is due, or returns the error if the call must not be retried.
    pub async fn back_off(&mut self, error: Error, policy: RetryPolicy) -> Result<()> {
        let is_retryable = match error.kind() {
            ErrorKind::RateLimited => true,
            // A proxy also answers UNAVAILABLE for a request that it has passed on.
            ErrorKind::Unavailable | ErrorKind::Connection => policy == RetryPolicy::Safe,
            _ => false,
        };
        let failing_since = *self.failing_since.get_or_insert_with(Instant::now);
        let time_left = self.limit.saturating_sub(failing_since.elapsed());
        let retry_after = error.retry_after().unwrap_or_default();
        if !is_retryable || time_left <= retry_after {
            return Err(error);
        }
        if let Some(observer) = &self.observer {
            observer(&error);
        }
        // Clients that failed together must not all come back together.
        let jitter = f64::from(getrandom::u32().unwrap_or(u32::MAX)) / f64::from(u32::MAX);
        let pause = self.pause.mul_f64(0.5 + jitter / 2.0);
        sleep(retry_after.saturating_add(pause).min(time_left)).await;
        self.pause = LONGEST_PAUSE.min(self.pause * 2);
        Ok(())
    }
}
