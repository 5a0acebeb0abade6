//! Asks an operation to stop.

use std::sync::{Arc, OnceLock};

use tokio_util::sync::CancellationToken;

/// Clones share one signal.
#[derive(Clone, Default)]
pub struct StopSignal {
    /// No new step starts, and those in flight finish.
    pub gently: CancellationToken,
    /// The engine is killed.
    pub at_once: CancellationToken,
    limit: Arc<OnceLock<String>>,
}

impl StopSignal {
    /// A signal that stops when this one does, and can also stop alone.
    pub fn child(&self) -> Self {
        Self { gently: self.gently.child_token(), at_once: self.at_once.child_token(), limit: Arc::default() }
    }

    /// Stops gently, because a limit was exceeded.
    pub(crate) fn over_limit(&self, message: String) {
        if !self.gently.is_cancelled() {
            let _ = self.limit.set(message);
            self.gently.cancel();
        }
    }

    pub(crate) fn limit(&self) -> Option<&str> {
        self.limit.get().map(String::as_str)
    }
}
