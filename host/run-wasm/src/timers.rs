//! A run's timers, which share one tokio timer.

use std::collections::{BTreeSet, HashMap};
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use tokio::time::{Instant, Sleep};
use wardian_run::contract::EntityId;

/// A guest chooses the delay, and not every system's clock can count as far as a guest can.
const MAX_DELAY: Duration = Duration::from_secs(30 * 365 * 24 * 3_600);

pub(crate) struct Timers {
    /// Timers fire in this order, however late the run is polled.
    queue: BTreeSet<(Instant, EntityId)>,
    deadlines: HashMap<EntityId, Instant>,
    sleep: Pin<Box<Sleep>>,
}

impl Timers {
    pub(crate) fn new() -> Self {
        Self { queue: BTreeSet::new(), deadlines: HashMap::new(), sleep: Box::pin(tokio::time::sleep(MAX_DELAY)) }
    }

    pub(crate) fn start(&mut self, timer: EntityId, delay: Duration) {
        let deadline = Instant::now() + delay.min(MAX_DELAY);
        self.deadlines.insert(timer, deadline);
        self.queue.insert((deadline, timer));
    }

    pub(crate) fn cancel(&mut self, timer: EntityId) {
        if let Some(deadline) = self.deadlines.remove(&timer) {
            self.queue.remove(&(deadline, timer));
        }
    }

    /// The next timer that is due. Poll again after starting one.
    pub(crate) fn poll(&mut self, context: &mut Context<'_>) -> Poll<EntityId> {
        let Some(&(deadline, timer)) = self.queue.first() else { return Poll::Pending };
        if self.sleep.deadline() != deadline {
            self.sleep.as_mut().reset(deadline);
        }
        ready!(self.sleep.as_mut().poll(context));
        self.cancel(timer);
        Poll::Ready(timer)
    }
}
