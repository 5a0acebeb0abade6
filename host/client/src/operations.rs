//! Finding, reviewing and stopping operations.

use crate::patience::RetryPolicy;
use crate::wire::{
    CancelOperationRequest, GetOperationRequest, InspectOperationRequest, ListOperationsRequest, ReviewOperationRequest,
};
use crate::{Client, Items, Operation, Phase, Result, Review, StackName};

/// Which operations [`Client::list_operations`] gives. The default is all of the tenant's.
///
/// ```
/// use wardian_client::{OperationFilter, Phase, StackName};
///
/// let waiting = OperationFilter::default().stack(StackName::new("shop", "dev")).phase(Phase::Queued);
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct OperationFilter(ListOperationsRequest);

impl OperationFilter {
    /// Keeps only this stack's operations.
    pub fn stack(mut self, stack: StackName) -> Self {
        self.0.stack = Some(stack);
        self
    }

    /// Keeps only the operations in this phase.
    pub fn phase(mut self, phase: Phase) -> Self {
        self.0.set_phase(phase);
        self
    }

    /// Keeps only the previews that await an approval.
    pub fn awaiting_approval(mut self) -> Self {
        self.0.awaiting_approval = true;
        self
    }
}

/// Operations.
impl Client {
    /// Gives an operation's current state.
    pub async fn get_operation(&self, id: &str) -> Result<Operation> {
        let request = GetOperationRequest { id: id.to_owned() };
        let send = |client: Self, request| async move { client.stacks().get_operation(request).await };
        self.call(RetryPolicy::Safe, request, send).await
    }

    /// Lists operations, newest first, without their reports and denials.
    pub fn list_operations(&self, filter: OperationFilter) -> Items<Operation> {
        self.pages(move |client, page| {
            let request = ListOperationsRequest { page: Some(page), ..filter.0.clone() };
            let send = |client: Self, request| async move { client.stacks().list_operations(request).await };
            async move {
                let page = client.call(RetryPolicy::Safe, request, send).await?;
                Ok((page.operations, page.next_page))
            }
        })
    }

    /// Says what a running operation's program is waiting for: its wait graph, as JSON text.
    pub async fn inspect_operation(&self, id: &str) -> Result<String> {
        let request = InspectOperationRequest { id: id.to_owned() };
        let send = |client: Self, request| async move { client.stacks().inspect_operation(request).await };
        Ok(self.call(RetryPolicy::Safe, request, send).await?.graph_json)
    }

    /// Asks an operation to stop once its steps in flight have finished. It does not wait for that.
    pub async fn cancel_operation(&self, id: &str) -> Result<Operation> {
        self.stop(CancelOperationRequest { id: id.to_owned(), force: false }).await
    }

    /// Cancels by force. A running operation ends as interrupted, and its stack then needs [`recover`](Self::recover).
    pub async fn kill_operation(&self, id: &str) -> Result<Operation> {
        self.stop(CancelOperationRequest { id: id.to_owned(), force: true }).await
    }

    /// Approves someone else's preview, so that an operation on a protected stack can be bound to it.
    pub async fn approve(&self, preview: &str) -> Result<Operation> {
        self.review(preview, Review::Approved).await
    }

    /// Rejects a preview, so that no operation can be bound to it.
    pub async fn reject(&self, preview: &str) -> Result<Operation> {
        self.review(preview, Review::Rejected).await
    }

    async fn review(&self, id: &str, review: Review) -> Result<Operation> {
        let request = ReviewOperationRequest { id: id.to_owned(), review: review.into() };
        let send = |client: Self, request| async move { client.stacks().review_operation(request).await };
        self.call(RetryPolicy::Safe, request, send).await
    }

    async fn stop(&self, request: CancelOperationRequest) -> Result<Operation> {
        let send = |client: Self, request| async move { client.stacks().cancel_operation(request).await };
        self.call(RetryPolicy::Safe, request, send).await
    }
}
