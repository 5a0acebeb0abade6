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

use crate::workflow::{Stack, Start};

/// How long a call may take. Whatever is not said in that time is said again later.
const CALL_WAIT: Duration = Duration::from_secs(10);

/// A workflow's task takes milliseconds, so one that is still out by then has gone to a worker that is lost.
const TASK_WAIT: Duration = Duration::from_secs(5);

/// All that Temporal learns about an operation.
#[derive(Debug, Clone, Copy)]
pub struct Ticket<'a> {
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
        let mut connection = in_time(Connection::connect(options)).await??;
        let request = Request::new(DescribeNamespaceRequest { namespace: namespace.into(), ..Default::default() });
        in_time(connection.describe_namespace(request)).await?.map_err(|status| anyhow!("{}", status.message()))?;
        let client = Client::new(connection, ClientOptions::new(namespace).build())?;
        Ok(Self { client, queue: format!("wardian-{cluster}"), heartbeat })
    }

    /// Puts the operation in its stack's line, unless it is there.
    pub async fn offer(&self, ticket: Ticket<'_>) -> anyhow::Result<()> {
        let ((start, options), operation) = (self.start(ticket), ticket.operation.to_owned());
        in_time(self.client.signal_with_start_workflow(Stack::run, start, Stack::offer, operation, options)).await??;
        Ok(())
    }

    /// Offers it again if its stack has no workflow. Unlike an offer, this adds nothing to a history.
    pub async fn remind(&self, ticket: Ticket<'_>) -> anyhow::Result<()> {
        let (start, options) = self.start(ticket);
        match in_time(self.client.start_workflow(Stack::run, start, options)).await? {
            Ok(_) | Err(WorkflowStartError::AlreadyStarted { .. }) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    /// Cancels the operation's activity, if it has one.
    pub async fn stop(&self, ticket: Ticket<'_>) -> anyhow::Result<()> {
        let workflow =
            self.client.get_workflow_handle::<<Stack as HasWorkflowDefinition>::Run>(self.workflow_id(ticket));
        match in_time(workflow.signal(Stack::stop, ticket.operation.to_owned(), Default::default())).await? {
            Ok(()) | Err(WorkflowInteractionError::NotFound(_)) => Ok(()),
            Err(error) => Err(error.into()),
        }
    }

    fn workflow_id(&self, Ticket { tenant, stack, .. }: Ticket) -> String {
        format!("{}/{tenant}/{stack}", self.queue)
    }

    fn start(&self, ticket: Ticket) -> (Start, WorkflowStartOptions) {
        let heartbeat_milliseconds = self.heartbeat.as_millis() as u64;
        let options = WorkflowStartOptions::new(&self.queue, self.workflow_id(ticket)).task_timeout(TASK_WAIT);
        (Start { operations: [ticket.operation.into()].into(), heartbeat_milliseconds }, options.build())
    }
}

async fn in_time<T>(call: impl Future<Output = T>) -> anyhow::Result<T> {
    let answer = tokio::time::timeout(CALL_WAIT, call).await.ok();
    answer.with_context(|| format!("it did not answer in {} s", CALL_WAIT.as_secs()))
}
