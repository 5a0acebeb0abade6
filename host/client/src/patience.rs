//! When a failed call is made again.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::{Error, ErrorKind, Result};

const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

pub(crate) type Observer = Arc<dyn Fn(&Error) + Send + Sync>;

/// Whether a call may be sent again when nobody knows if it took effect.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Repeat {
    Safe,
    OnlyIfRefused,
}

/// The waiting that one call has left. Its clock starts at the first failure.
#[derive(Clone)]
pub(crate) struct Patience {
    pub limit: Duration,
    pub observer: Option<Observer>,
    failing_since: Option<Instant>,
    pause: Duration,
}

impl Patience {
    pub fn new(limit: Duration) -> Self {
        Self { limit, observer: None, failing_since: None, pause: FIRST_PAUSE }
    }

    pub fn renew(&mut self) {
        (self.failing_since, self.pause) = (None, FIRST_PAUSE);
    }

    /// Waits until the next try is due, or gives the error back if there is to be none.
    pub async fn bear(&mut self, error: Error, repeat: Repeat) -> Result<()> {
        let may_pass = match error.kind() {
            ErrorKind::RateLimited => true,
            // A proxy also answers UNAVAILABLE for a request that it has passed on.
            ErrorKind::Unavailable | ErrorKind::Connection => repeat == Repeat::Safe,
            _ => false,
        };
        let left = self.limit.saturating_sub(self.failing_since.get_or_insert_with(Instant::now).elapsed());
        let least = error.retry_after().unwrap_or_default();
        if !may_pass || left <= least {
            return Err(error);
        }
        self.observer.iter().for_each(|observer| observer(&error));
        // Clients that failed together must not all come back together.
        let share = f64::from(getrandom::u32().unwrap_or(u32::MAX)) / f64::from(u32::MAX);
        sleep(least.saturating_add(self.pause.mul_f64(0.5 + share / 2.0)).min(left)).await;
        self.pause = LONGEST_PAUSE.min(self.pause * 2);
        Ok(())
    }
}
