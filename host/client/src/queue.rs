//! The work of the whole service.

use crate::patience::RetryPolicy;
use crate::wire::GetQueueRequest;
use crate::{Client, Queue, Result};

/// The queue.
impl Client {
    /// Gives the workers, and every tenant's unfinished operations. It takes an operator's token.
    pub async fn get_queue(&self) -> Result<Queue> {
        let send = |client: Self, request| async move { client.operator().get_queue(request).await };
        self.call(RetryPolicy::Safe, GetQueueRequest {}, send).await
    }
}
