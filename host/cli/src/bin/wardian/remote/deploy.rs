//! `wardian preview`, `up`, `rollback`, `refresh` and `destroy`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use wardian_client::{Client, Kind, OperationFilter, Review, StackName, Submission};

use super::follow::Ending;
use super::request::{Approval, Prepared, ProgramChoice, Request};
use super::{Connection, output, question};

#[derive(clap::Args)]
pub struct Preview {
    /// The program: a project's folder, a built file or a digest [default: the project that this folder is in]
    #[arg(long, value_name = "PATH_OR_DIGEST")]
    component: Option<PathBuf>,
    #[command(flatten)]
    request: Request,
}

#[derive(clap::Args)]
pub struct Up {
    /// The program: a project's folder, a built file or a digest [default: the project that this folder is in, or else
    /// the program of --approve]
    #[arg(long, value_name = "PATH_OR_DIGEST")]
    component: Option<PathBuf>,
    /// Do only what this preview planned. What is not given again is the preview's, and what is must be the same
    #[arg(long, value_name = "PREVIEW_ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    approve: Option<String>,
    /// Like --approve, with the newest preview of this very program that someone has approved
    #[arg(long, conflicts_with = "approve")]
    approved: bool,
    /// Delete and replace resources without asking
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    request: Request,
}

#[derive(clap::Args)]
pub struct Rollback {
    /// Delete and replace resources without asking
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    approval: Approval,
    #[command(flatten)]
    request: Request,
    /// A version that an up has left, as `wardian stack history` shows it [default: the previous up]
    #[arg(value_parser = clap::value_parser!(u64).range(1..), conflicts_with = "approve", help_heading = None)]
    version: Option<u64>,
}

#[derive(clap::Args)]
pub struct Refresh {
    /// Also run this program, as its hooks need: a project's folder, a built file or a digest
    #[arg(long, value_name = "PATH_OR_DIGEST")]
    component: Option<PathBuf>,
    #[command(flatten)]
    approval: Approval,
    #[command(flatten)]
    request: Request,
}

#[derive(clap::Args)]
pub struct Destroy {
    /// Do not ask first. Without a terminal it never asks
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    of_state: Refresh,
}

impl Preview {
    pub async fn run(self, connection: &Connection) -> Result<ExitCode> {
        let program = self.component.map_or_else(ProgramChoice::here, ProgramChoice::named)?;
        self.request.run(Submission::preview(self.request.stack.clone(), ""), program, connection).await
    }
}

impl Up {
    pub async fn run(self, connection: &Connection) -> Result<ExitCode> {
        let Self { component, approve, approved, yes, request } = self;
        let program = match (component, &approve) {
            (Some(component), _) => ProgramChoice::named(component)?,
            (None, Some(preview)) => ProgramChoice::of_preview(preview, &request.stack, connection).await?,
            (None, None) => ProgramChoice::here()?,
        };
        let mut up = Submission::up(request.stack.clone(), "");
        if let Some(preview) = approve {
            up = up.same_as(preview);
        } else if !yes && !approved {
            up = up.confirm_removals();
        }
        let Prepared { client, submission: mut up, digest } = request.prepare(up, program, connection).await?;
        if approved {
            up = up.same_as(newest_approved(&client, &request.stack, &digest).await?);
        }
        follow_up(&client, up, &request, connection).await
    }
}

impl Rollback {
    pub async fn run(self, connection: &Connection) -> Result<ExitCode> {
        let Self { yes, approval, request, version } = self;
        let mut up = approval.apply(Submission::rollback(request.stack.clone(), version));
        if !yes && !approval.preview && approval.approve.is_none() {
            up = up.confirm_removals();
        }
        let Prepared { client, submission, .. } = request.prepare(up, ProgramChoice::None, connection).await?;
        follow_up(&client, submission, &request, connection).await
    }
}

impl Refresh {
    pub async fn run(self, connection: &Connection) -> Result<ExitCode> {
        self.run_as(Submission::refresh, connection).await
    }

    async fn run_as(self, start: fn(StackName) -> Submission, connection: &Connection) -> Result<ExitCode> {
        let program = self.component.map_or(Ok(ProgramChoice::None), ProgramChoice::named)?;
        self.request.run(self.approval.apply(start(self.request.stack.clone())), program, connection).await
    }
}

impl Destroy {
    pub async fn run(self, connection: &Connection) -> Result<ExitCode> {
        let Refresh { approval, request, .. } = &self.of_state;
        let is_settled = self.yes || approval.preview || approval.approve.is_some();
        let which = if request.is_partial() { "the chosen resources" } else { "every resource" };
        let question = format!("Delete {which} of {}?", request.stack);
        if !is_settled && question::can_ask() && !question::ask(&question).await? {
            return Ok(ExitCode::FAILURE);
        }
        self.of_state.run_as(Submission::destroy, connection).await
    }
}

/// No preview from before the stack's last change can be used, so the search ends there.
async fn newest_approved(client: &Client, stack: &StackName, digest: &str) -> Result<String> {
    let mut operations = client.list_operations(OperationFilter::default().stack(stack.clone()));
    let mut of_another = None;
    while let Some(operation) = operations.try_next().await? {
        if operation.version > 0 {
            break;
        }
        if operation.review() == Review::Approved && operation.previews() == Kind::Up {
            if operation.component == digest {
                return Ok(operation.id);
            }
            of_another.get_or_insert(operation.id);
        }
    }
    let cause = match of_another {
        Some(id) => format!("the approved preview `{id}` had other files, or was built at another path"),
        None => format!("no preview has been approved since {stack} last changed"),
    };
    bail!("{cause}; preview this program, and have that approved")
}

/// Submits an up, and asks each time that it stops at a removal. A value that was unknown in its preview can bring up a
/// further removal, and so a further question.
async fn follow_up(
    client: &Client,
    mut up: Submission,
    request: &Request,
    connection: &Connection,
) -> Result<ExitCode> {
    loop {
        let stopped = match request.queue_options.follow(client, client.submit(&up), connection.json).await? {
            Ending::Finished(operation) if operation.needs_confirmation => operation,
            ending => return Ok(ending.status()),
        };
        if !question::can_ask() {
            output::note("To go ahead, add `--yes`, or approve a preview with `--approve`.");
            return Ok(ExitCode::FAILURE);
        }
        if !question::ask("Go ahead?").await? {
            return Ok(ExitCode::FAILURE);
        }
        up = up.idempotency_key(format!("confirm-{}", stopped.id)).confirm(stopped.id);
    }
}
