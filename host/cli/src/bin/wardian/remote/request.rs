//! The options that the commands which run an engine share, and the submission that they make.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::builder::NonEmptyStringValueParser;
use wardian_client::{Client, StackName, StepOptions, Submission};

use super::Connection;
use super::component::digest_of;
use super::configuration::{Configuration, Value};
use super::follow::{Ending, QueueOptions};
use super::input::{self, pair};
use super::project::LocalProject;

#[derive(clap::Args)]
pub struct Request {
    /// The stack, such as shop/dev
    #[arg(value_name = "PROJECT/STACK")]
    pub stack: StackName,
    #[command(flatten)]
    configuration: Configuration,
    /// Use a component as the provider of the package NAME
    #[arg(long, value_name = "NAME=FILE_OR_DIGEST", value_parser = pair)]
    provider: Vec<(String, String)>,
    /// Apply a policy pack to a preview or an up, beside the operator's
    #[arg(long, value_name = "FILE_OR_DIGEST")]
    policy_pack: Vec<PathBuf>,
    /// Say why, for the stack's history [default: the subject of a project's last commit]
    #[arg(long, short, value_name = "TEXT")]
    message: Option<String>,
    /// The commit that the program is from [default: a project's last commit]
    #[arg(long, value_name = "HASH")]
    commit: Option<String>,
    #[command(flatten)]
    pub queue_options: QueueOptions,
    #[command(flatten)]
    steps: Steps,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Which steps to take")]
struct Steps {
    /// Change only this resource: a name in the state, a URN, or a pattern such as '**::NAME'. May be repeated
    #[arg(long, short, value_name = "RESOURCE")]
    target: Vec<String>,
    /// Also change what depends on a target
    #[arg(long, requires = "target")]
    target_dependents: bool,
    /// Leave this resource alone. May be repeated
    #[arg(long, short = 'x', value_name = "RESOURCE")]
    exclude: Vec<String>,
    /// Also leave alone what depends on a resource that is excluded
    #[arg(long, requires = "exclude")]
    exclude_dependents: bool,
    /// Replace this resource, in an up. May be repeated
    #[arg(long, value_name = "RESOURCE")]
    replace: Vec<String>,
    /// Read the resources from their providers first
    #[arg(long, short)]
    refresh: bool,
    /// After a step has failed, go on with those that do not depend on it
    #[arg(long)]
    continue_on_error: bool,
}

/// For a command other than `up`, whose preview is a command of its own.
#[derive(clap::Args)]
pub struct Approval {
    /// Show what it would do, and change nothing
    #[arg(long, visible_alias = "preview-only")]
    pub preview: bool,
    /// Do only what this preview showed. A protected stack needs that
    #[arg(long, value_name = "PREVIEW_ID", value_parser = NonEmptyStringValueParser::new(), conflicts_with = "preview")]
    pub approve: Option<String>,
}

/// What an operation runs.
pub enum ProgramChoice {
    None,
    Project(Box<LocalProject>),
    FileOrDigest(PathBuf),
}

/// A submission whose components have all been uploaded.
pub struct Prepared {
    pub client: Client,
    pub submission: Submission,
    /// The program's digest, or empty if it has no program.
    pub digest: String,
}

impl Approval {
    pub fn apply(&self, submission: Submission) -> Submission {
        match &self.approve {
            Some(preview) => submission.same_as(preview),
            None if self.preview => submission.preview_only(),
            None => submission,
        }
    }
}

impl ProgramChoice {
    pub fn here() -> Result<Self> {
        let project =
            LocalProject::find(Path::new(".")).context("run this in a project's folder, or give `--component`")?;
        Ok(Self::Project(project.into()))
    }

    pub fn named(path: PathBuf) -> Result<Self> {
        Ok(if path.is_dir() { Self::Project(LocalProject::find(&path)?.into()) } else { Self::FileOrDigest(path) })
    }

    /// In the stack's project, the files must still be those of the preview. Anywhere else, the preview's own are taken.
    pub async fn of_preview(id: &str, stack: &StackName, connection: &Connection) -> Result<Self> {
        let Ok(project) = LocalProject::find(Path::new(".")) else { return Ok(Self::None) };
        if project.require_own(stack).is_err() {
            return Ok(Self::None);
        }
        let client = connection.open().await?;
        let preview = client.get_operation(id).await.context("cannot find the preview's component")?;
        let is_project = client.get_component(&preview.component).await.is_ok_and(|component| component.is_project);
        Ok(if is_project && preview.rollback_to == 0 { Self::Project(project.into()) } else { Self::None })
    }
}

impl Request {
    /// Whether it leaves out some resources.
    pub fn is_partial(&self) -> bool {
        !(self.steps.target.is_empty() && self.steps.exclude.is_empty())
    }

    pub async fn run(&self, start: Submission, program: ProgramChoice, connection: &Connection) -> Result<ExitCode> {
        let Prepared { client, submission, .. } = self.prepare(start, program, connection).await?;
        self.queue_options.follow(&client, client.submit(&submission), connection.json).await.map(Ending::status)
    }

    /// Finds the mistakes that need no service, and then uploads all that the operation needs.
    pub async fn prepare(
        &self,
        start: Submission,
        program: ProgramChoice,
        connection: &Connection,
    ) -> Result<Prepared> {
        input::require_distinct(self.provider.iter().map(|(name, _)| name))?;
        let mut stack_file = None;
        let mut last_commit = None;
        if let ProgramChoice::Project(project) = &program {
            project.require_own(&self.stack)?;
            stack_file = project.stack_file(&self.stack);
            last_commit = project.commit();
        }
        let (hash, subject) = last_commit.unwrap_or_default();
        let mut submission = start
            .idempotency_key(self.queue_options.key())
            .options(self.steps.options())
            .note(self.message.clone().unwrap_or(subject))
            .commit(self.commit.clone().unwrap_or(hash));
        for (key, value) in self.configuration.read(&self.stack.project, stack_file)? {
            submission = match value {
                Value::Plain(text) => submission.config(key, text),
                Value::Secret(text) => submission.secret(key, text),
                Value::Encrypted(json) => submission.encrypted(key, json),
            };
        }

        let client = connection.open().await?;
        let digest = match &program {
            ProgramChoice::None => String::new(),
            ProgramChoice::FileOrDigest(component) => digest_of(&client, component).await?,
            ProgramChoice::Project(project) => {
                let written = self.queue_options.markdown.clone();
                let private = Vec::from_iter(self.configuration.files().chain(connection.token_files()).chain(written));
                project.upload(&client, &private).await?.digest
            }
        };
        submission = submission.component(&digest);
        for (name, component) in &self.provider {
            submission = submission.provider(name, digest_of(&client, component.as_ref()).await?);
        }
        for component in &self.policy_pack {
            submission = submission.policy_pack(digest_of(&client, component).await?);
        }
        Ok(Prepared { client, submission, digest })
    }
}

impl Steps {
    fn options(&self) -> StepOptions {
        let mut options = StepOptions::default();
        options.targets = self.target.clone();
        options.target_dependents = self.target_dependents;
        options.excludes = self.exclude.clone();
        options.exclude_dependents = self.exclude_dependents;
        options.replaces = self.replace.clone();
        options.refresh = self.refresh;
        options.continue_on_error = self.continue_on_error;
        options
    }
}
