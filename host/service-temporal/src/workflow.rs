//! A stack's workflow. It lasts for as long as the stack has operations.
//!
//! Workers of different versions replay one another's histories, so a change to what the workflow does needs a new
//! workflow name. The signals' names are the names of their methods, and must stay too.

use std::collections::VecDeque;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use temporalio_common::RetryPolicy;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{
    ActivityCancellationType, ActivityOptions, SyncWorkflowContext, WorkflowCancellationToken, WorkflowContext,
    WorkflowResult,
};

use crate::activity::Activities;

/// Temporal requires a limit. The real limit is the tenant's, which the worker enforces.
const MAX_ATTEMPT_TIME: Duration = Duration::from_secs(365 * 24 * 3_600);

const MAX_RETRY_PAUSE: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize)]
pub struct WorkflowInput {
    pub operations: VecDeque<String>,
    pub heartbeat_milliseconds: u64,
}

#[workflow]
#[derive(Default)]
pub struct StackWorkflow {
    /// The IDs of the stack's operations. The first is running on a worker, or waits for a worker.
    queue: VecDeque<String>,
    cancellation: Option<WorkflowCancellationToken>,
}

#[workflow_methods]
impl StackWorkflow {
    #[run(name = "wardian-stack-1")]
    pub async fn run(context: &mut WorkflowContext<Self>, input: WorkflowInput) -> WorkflowResult<()> {
        let WorkflowInput { mut operations, heartbeat_milliseconds } = input;
        // Signals may have come first.
        context.state_mut(|stack| {
            let signalled = Vec::from_iter(stack.queue.drain(..).filter(|id| !operations.contains(id)));
            operations.extend(signalled);
            stack.queue = operations;
        });
        while let Some(operation) = context.state(|stack| stack.queue.front().cloned()) {
            if context.continue_as_new_suggested() {
                let operations = context.state(|stack| stack.queue.clone());
                context.continue_as_new(WorkflowInput { operations, heartbeat_milliseconds }, Default::default())?;
            }
            let cancellation = WorkflowCancellationToken::new();
            context.state_mut(|stack| stack.cancellation = Some(cancellation.clone()));
            let options = ActivityOptions::with_start_to_close_timeout(MAX_ATTEMPT_TIME)
                .heartbeat_timeout(Duration::from_millis(heartbeat_milliseconds))
                .retry_policy(RetryPolicy::builder().maximum_interval(MAX_RETRY_PAUSE).build())
                .cancellation_type(ActivityCancellationType::WaitCancellationCompleted)
                .cancellation_token(cancellation)
                // The worker that happens to have the workflow's task may be full, or leaving.
                .do_not_eagerly_execute(true);
            // A cancelled activity is not retried, and only a worker can tell that its operation has ended.
            if context.execute_activity(Activities::handle_operation, operation, options.build()).await.is_ok() {
                context.state_mut(|stack| stack.queue.pop_front());
            }
        }
        Ok(())
    }

    #[signal]
    pub fn offer(&mut self, _: &mut SyncWorkflowContext<Self>, operation: String) {
        if !self.queue.contains(&operation) {
            self.queue.push_back(operation);
        }
    }

    #[signal]
    pub fn stop(&mut self, _: &mut SyncWorkflowContext<Self>, operation: String) {
        if self.queue.front() == Some(&operation)
            && let Some(cancellation) = &self.cancellation
        {
            cancellation.cancel();
        }
    }
}
