//! `wardian preview`, `up`, `refresh` and `destroy`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use wardian_client::{Client, StackName, Submission};

use super::Connection;
use super::component::digest_of;
use super::configuration::Configuration;
use super::follow::QueueOptions;
use super::input::{self, pair};

#[derive(clap::Args)]
pub struct Preview {
    /// The built program: a file, which is uploaded if the service lacks it, or a digest
    #[arg(long, value_name = "FILE_OR_DIGEST")]
    component: PathBuf,
    #[command(flatten)]
    request: Request,
}

#[derive(clap::Args)]
pub struct Up {
    /// The built program: a file, which is uploaded if the service lacks it, or a digest [default: that of --approve]
    #[arg(long, value_name = "FILE_OR_DIGEST", required_unless_present = "approve")]
    component: Option<PathBuf>,
    /// Do only what this preview planned. The configuration, providers and policy packs must be the same as then
    #[arg(long, value_name = "PREVIEW_ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    approve: Option<String>,
    #[command(flatten)]
    request: Request,
}

/// An operation that works from the stack's state.
#[derive(clap::Args)]
pub struct RefreshOrDestroy {
    /// Also run this built program, as its hooks need: a file or a digest
    #[arg(long, value_name = "FILE_OR_DIGEST")]
    component: Option<PathBuf>,
    #[command(flatten)]
    request: Request,
}

#[derive(clap::Args)]
struct Request {
    /// The stack, such as shop/dev
    #[arg(value_name = "PROJECT/STACK")]
    stack: StackName,
    #[command(flatten)]
    configuration: Configuration,
    /// Use a component as the provider of the package NAME
    #[arg(long, value_name = "NAME=FILE_OR_DIGEST", value_parser = pair)]
    provider: Vec<(String, String)>,
    /// Apply a policy pack to a preview or an up, beside the operator's
    #[arg(long, value_name = "FILE_OR_DIGEST")]
    policy_pack: Vec<PathBuf>,
    #[command(flatten)]
    queue_options: QueueOptions,
}

impl Preview {
    pub async fn run(self, connection: &Connection) -> Result<ExitCode> {
        let preview = self.request.configure(|stack| Submission::preview(stack, ""))?;
        let client = connection.open().await?;
        let preview = preview.component(digest_of(&client, &self.component).await?);
        self.request.submit(preview, &client, connection).await
    }
}

impl Up {
    pub async fn run(self, connection: &Connection) -> Result<ExitCode> {
        let up = self.request.configure(|stack| Submission::up(stack, ""))?;
        let client = connection.open().await?;
        let preview = self.approve.unwrap_or_default();
        let component = match &self.component {
            Some(component) => digest_of(&client, component).await?,
            None => client.get_operation(&preview).await.context("cannot find the preview's component")?.component,
        };
        self.request.submit(up.component(component).approve(preview), &client, connection).await
    }
}

impl RefreshOrDestroy {
    pub async fn run(self, start: fn(StackName) -> Submission, connection: &Connection) -> Result<ExitCode> {
        let mut submission = self.request.configure(start)?;
        let client = connection.open().await?;
        if let Some(component) = &self.component {
            submission = submission.component(digest_of(&client, component).await?);
        }
        self.request.submit(submission, &client, connection).await
    }
}

impl Request {
    /// Finds the mistakes that need no service, before anything is uploaded.
    fn configure(&self, start: fn(StackName) -> Submission) -> Result<Submission> {
        input::require_distinct(self.provider.iter().map(|(name, _)| name))?;
        let submission = start(self.stack.clone()).idempotency_key(self.queue_options.key());
        self.configuration.add_to(submission, &self.stack.project)
    }

    async fn submit(&self, mut submission: Submission, client: &Client, connection: &Connection) -> Result<ExitCode> {
        for (name, component) in &self.provider {
            submission = submission.provider(name, digest_of(client, component.as_ref()).await?);
        }
        for component in &self.policy_pack {
            submission = submission.policy_pack(digest_of(client, component).await?);
        }
        self.queue_options.follow(client, client.submit(&submission), connection.json).await
    }
}
