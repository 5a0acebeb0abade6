//! A stack's workflow. It lasts for as long as the stack has operations.
//!
//! Workers of different versions replay one another's histories, so a change to what it does needs a new name for it.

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

/// Temporal wants a limit. The real one is the tenant's, which the worker enforces.
const LONGEST_ATTEMPT: Duration = Duration::from_secs(365 * 24 * 3_600);

const LONGEST_PAUSE: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize)]
pub struct Start {
    pub operations: VecDeque<String>,
    pub heartbeat_milliseconds: u64,
}

#[workflow]
#[derive(Default)]
pub struct Stack {
    /// The first is with a worker, or waits for one.
    line: VecDeque<String>,
    cancellation: Option<WorkflowCancellationToken>,
}

#[workflow_methods]
impl Stack {
    #[run(name = "wardian-stack-1")]
    pub async fn run(context: &mut WorkflowContext<Self>, start: Start) -> WorkflowResult<()> {
        let Start { mut operations, heartbeat_milliseconds } = start;
        // Signals may have come first.
        context.state_mut(|stack| {
            operations.extend(Vec::from_iter(stack.line.drain(..).filter(|it| !operations.contains(it))));
            stack.line = operations;
        });
        while let Some(operation) = context.state(|stack| stack.line.front().cloned()) {
            if context.continue_as_new_suggested() {
                let operations = context.state(|stack| stack.line.clone());
                context.continue_as_new(Start { operations, heartbeat_milliseconds }, Default::default())?;
            }
            let cancellation = WorkflowCancellationToken::new();
            context.state_mut(|stack| stack.cancellation = Some(cancellation.clone()));
            let options = ActivityOptions::with_start_to_close_timeout(LONGEST_ATTEMPT)
                .heartbeat_timeout(Duration::from_millis(heartbeat_milliseconds))
                .retry_policy(RetryPolicy::builder().maximum_interval(LONGEST_PAUSE).build())
                .cancellation_type(ActivityCancellationType::WaitCancellationCompleted)
                .cancellation_token(cancellation)
                // The worker that happens to have the workflow's task may be full, or leaving.
                .do_not_eagerly_execute(true);
            // A cancelled activity is not retried, and only a worker can tell that its operation has ended.
            if context.execute_activity(Activities::attend, operation, options.build()).await.is_ok() {
                context.state_mut(|stack| stack.line.pop_front());
            }
        }
        Ok(())
    }

    #[signal]
    pub fn offer(&mut self, _: &mut SyncWorkflowContext<Self>, operation: String) {
        if !self.line.contains(&operation) {
            self.line.push_back(operation);
        }
    }

    #[signal]
    pub fn stop(&mut self, _: &mut SyncWorkflowContext<Self>, operation: String) {
        if let Some(cancellation) = self.cancellation.as_ref().filter(|_| self.line.front() == Some(&operation)) {
            cancellation.cancel();
        }
    }
}
