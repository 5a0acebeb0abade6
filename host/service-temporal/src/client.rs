//! What any process of a cluster tells Temporal.

use std::time::Duration;

use anyhow::{Context, anyhow};
use temporalio_client::errors::{WorkflowInteractionError, WorkflowStartError};
use temporalio_client::grpc::WorkflowService;
use temporalio_client::tonic::Request;
use temporalio_client::{Client, ClientOptions, Connection, ConnectionOptions, WorkflowStartOptions};
use temporalio_common::HasWorkflowDefinition;
use temporalio_common::envconfig::{LoadClientConfigProfileOptions, load_client_config_profile};
use temporalio_common::protos::temporal::api::workflowservice::v1::DescribeNamespaceRequest;

use crate::workflow::{StackWorkflow, WorkflowInput};

/// How long a call may take. A call that times out is made again later.
const CALL_WAIT: Duration = Duration::from_secs(10);

/// A workflow's task takes milliseconds, so a task that is unfinished after this long has gone to a worker that is
/// lost.
const TASK_WAIT: Duration = Duration::from_secs(5);

/// All that Temporal learns about an operation.
#[derive(Debug, Clone, Copy)]
pub struct OperationRef<'a> {
    pub tenant: &'a str,
    pub stack: &'a str,
    pub operation: &'a str,
}

/// Clones share one connection.
#[derive(Clone)]
pub struct Temporal {
    pub(crate) client: Client,
    pub(crate) queue: String,
    pub(crate) heartbeat: Duration,
}

impl Temporal {
    /// `cluster` tells this cluster's workflows from any other's. TLS and an API key come from `TEMPORAL_` variables.
    pub async fn connect(address: &str, namespace: &str, cluster: &str, heartbeat: Duration) -> anyhow::Result<Self> {
        let from_variables = LoadClientConfigProfileOptions::builder().disable_file(true).build();
        let options = load_client_config_profile(from_variables, None).and_then(|mut profile| {
            profile.address = Some(address.into());
            ConnectionOptions::try_from(profile)
        });
        let options = options.map_err(|error| anyhow!("{error}"))?;
        let mut connection = with_timeout(Connection::connect(options)).await??;
        let request = Request::new(DescribeNamespaceRequest { namespace: namespace.into(), ..Default::default() });
        with_timeout(connection.describe_namespace(request))
            .await?
            .map_err(|status| anyhow!("{}", status.message()))?;
        let client = Client::new(connection, ClientOptions::new(namespace).build())?;
        Ok(Self { client, queue: format!("wardian-{cluster}"), heartbeat })
    }

    /// Adds the operation to its stack's queue, unless it is there already.
    pub async fn offer(&self, operation_ref: OperationRef<'_>) -> anyhow::Result<()> {
        let (input, options) = self.start_arguments(operation_ref);
        let operation = operation_ref.operation.to_owned();
        let call =
            self.client.signal_with_start_workflow(StackWorkflow::run, input, StackWorkflow::offer, operation, options);
        with_timeout(call).await??;
        Ok(())
    }

    /// Offers the operation again if its stack has no workflow. Unlike an offer, this adds nothing to a running
    /// workflow's history.
    pub async fn remind(&self, operation_ref: OperationRef<'_>) -> anyhow::Result<()> {
        let (input, options) = self.start_arguments(operation_ref);
        match with_timeout(self.client.start_workflow(StackWorkflow::run, input, options)).await? {
            Ok(_) | Err(WorkflowStartError::AlreadyStarted { .. }) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    /// Cancels the operation's activity, if it has one.
    pub async fn stop(&self, operation_ref: OperationRef<'_>) -> anyhow::Result<()> {
        let id = self.workflow_id(operation_ref);
        let workflow = self.client.get_workflow_handle::<<StackWorkflow as HasWorkflowDefinition>::Run>(id);
        let call = workflow.signal(StackWorkflow::stop, operation_ref.operation.to_owned(), Default::default());
        match with_timeout(call).await? {
            Ok(()) | Err(WorkflowInteractionError::NotFound(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    fn workflow_id(&self, OperationRef { tenant, stack, .. }: OperationRef) -> String {
        format!("{}/{tenant}/{stack}", self.queue)
    }

    fn start_arguments(&self, operation_ref: OperationRef) -> (WorkflowInput, WorkflowStartOptions) {
        let heartbeat_milliseconds = self.heartbeat.as_millis() as u64;
        let options = WorkflowStartOptions::new(&self.queue, self.workflow_id(operation_ref)).task_timeout(TASK_WAIT);
        (WorkflowInput { operations: [operation_ref.operation.into()].into(), heartbeat_milliseconds }, options.build())
    }
}

async fn with_timeout<T>(call: impl Future<Output = T>) -> anyhow::Result<T> {
    let answer = tokio::time::timeout(CALL_WAIT, call).await.ok();
    answer.with_context(|| format!("it did not answer in {} s", CALL_WAIT.as_secs()))
}
