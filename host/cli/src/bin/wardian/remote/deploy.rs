//! `wardian preview`, `up`, `refresh` and `destroy`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use wardian_client::{Client, StackName, Submission};

use super::component::digest_of;
use super::configuration::Configuration;
use super::follow::{Ending, QueueOptions};
use super::input::{self, pair};
use super::project::LocalProject;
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
    /// Do only what this preview planned. The files, configuration, providers and policy packs must be the same as then
    #[arg(long, value_name = "PREVIEW_ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    approve: Option<String>,
    /// Delete and replace resources without asking
    #[arg(long, short)]
    yes: bool,
    #[command(flatten)]
    request: Request,
}

#[derive(clap::Args)]
pub struct Refresh {
    /// Also run this program, as its hooks need: a project's folder, a built file or a digest
    #[arg(long, value_name = "PATH_OR_DIGEST")]
    component: Option<PathBuf>,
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

/// What an operation runs.
enum ProgramChoice {
    None,
    Project(Box<LocalProject>),
    FileOrDigest(PathBuf),
}

impl Preview {
    pub async fn run(self, connection: &Connection) -> Result<ExitCode> {
        let program = self.component.map_or_else(ProgramChoice::here, ProgramChoice::named)?;
        self.request.run(|stack| Submission::preview(stack, ""), program, connection).await
    }
}

impl Up {
    pub async fn run(self, connection: &Connection) -> Result<ExitCode> {
        let Self { component, approve, yes, request } = self;
        let program = match (component, &approve) {
            (Some(component), _) => ProgramChoice::named(component)?,
            (None, Some(preview)) => ProgramChoice::of_preview(preview, &request.stack, connection).await?,
            (None, None) => ProgramChoice::here()?,
        };
        let (client, mut up) = request.prepare(|stack| Submission::up(stack, ""), program, connection).await?;
        if let Some(preview) = approve {
            up = up.approve(preview);
        } else if !yes {
            up = up.confirm_removals();
        }
        // A value that was unknown in the preview can bring up a further removal, and so a further question.
        loop {
            let ending = request.queue_options.follow(&client, client.submit(&up), connection.json).await?;
            let stopped = match ending {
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
}

impl Refresh {
    pub async fn run(self, connection: &Connection) -> Result<ExitCode> {
        self.run_as(Submission::refresh, connection).await
    }

    async fn run_as(self, start: fn(StackName) -> Submission, connection: &Connection) -> Result<ExitCode> {
        let program = self.component.map_or(Ok(ProgramChoice::None), ProgramChoice::named)?;
        self.request.run(start, program, connection).await
    }
}

impl Destroy {
    pub async fn run(self, connection: &Connection) -> Result<ExitCode> {
        let stack = &self.of_state.request.stack;
        if !self.yes && question::can_ask() && !question::ask(&format!("Delete every resource of {stack}?")).await? {
            return Ok(ExitCode::FAILURE);
        }
        self.of_state.run_as(Submission::destroy, connection).await
    }
}

impl ProgramChoice {
    fn here() -> Result<Self> {
        let project =
            LocalProject::find(Path::new(".")).context("run this in a project's folder, or give `--component`")?;
        Ok(Self::Project(project.into()))
    }

    fn named(path: PathBuf) -> Result<Self> {
        Ok(if path.is_dir() { Self::Project(LocalProject::find(&path)?.into()) } else { Self::FileOrDigest(path) })
    }

    /// In the stack's project, the files must still be those of the preview. Anywhere else, the preview's own are taken.
    async fn of_preview(id: &str, stack: &StackName, connection: &Connection) -> Result<Self> {
        let client = connection.open().await?;
        let digest = client.get_operation(id).await.context("cannot find the preview's component")?.component;
        if let Ok(project) = LocalProject::find(Path::new("."))
            && project.require_own(stack).is_ok()
            && client.get_component(&digest).await.is_ok_and(|component| component.is_project)
        {
            return Ok(Self::Project(project.into()));
        }
        Ok(Self::FileOrDigest(digest.into()))
    }
}

impl Request {
    async fn run(
        &self,
        start: fn(StackName) -> Submission,
        program: ProgramChoice,
        connection: &Connection,
    ) -> Result<ExitCode> {
        let (client, submission) = self.prepare(start, program, connection).await?;
        self.queue_options.follow(&client, client.submit(&submission), connection.json).await.map(Ending::status)
    }

    /// Finds the mistakes that need no service, and then uploads all that the operation needs.
    async fn prepare(
        &self,
        start: fn(StackName) -> Submission,
        program: ProgramChoice,
        connection: &Connection,
    ) -> Result<(Client, Submission)> {
        input::require_distinct(self.provider.iter().map(|(name, _)| name))?;
        let mut stack_file = None;
        if let ProgramChoice::Project(project) = &program {
            project.require_own(&self.stack)?;
            stack_file = project.stack_file(&self.stack);
        }
        let submission = start(self.stack.clone()).idempotency_key(self.queue_options.key());
        let mut submission = self.configuration.add_to(submission, &self.stack.project, stack_file)?;

        let client = connection.open().await?;
        let digest = match &program {
            ProgramChoice::None => String::new(),
            ProgramChoice::FileOrDigest(component) => digest_of(&client, component).await?,
            ProgramChoice::Project(project) => {
                let private = Vec::from_iter(self.configuration.files().chain(connection.token_files()));
                project.upload(&client, &private).await?.digest
            }
        };
        submission = submission.component(digest);
        for (name, component) in &self.provider {
            submission = submission.provider(name, digest_of(&client, component.as_ref()).await?);
        }
        for component in &self.policy_pack {
            submission = submission.policy_pack(digest_of(&client, component).await?);
        }
        Ok((client, submission))
    }
}
