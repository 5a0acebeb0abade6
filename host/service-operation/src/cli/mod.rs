//! The stock Pulumi CLI as an engine: one confined process for each command.

mod environment;
mod events;
mod identity;
mod installed;
mod language;
mod plugins;
mod relay;
mod session;
mod setup;
mod workspace;

use std::path::PathBuf;
use std::sync::Arc;

use wardian_checkpoint::State;
use wardian_project::Plugin;
use wardian_sandbox::Compiler;

pub use self::environment::is_reserved_variable;
use self::relay::Shown;
use crate::backend::Writes;
use crate::confine::Jailer;
use crate::{
    Cgroups, Confinement, Engine, EngineResult, OperationAction, OperationSpec, PathPolicy, RunningOperation,
    UpstreamProxy,
};

/// All of the paths are absolute.
#[derive(Debug, Clone)]
pub struct CliSettings {
    /// The `pulumi` executable.
    pub pulumi: PathBuf,
    /// An executable whose subcommand `keeper` calls [`supervise`](crate::supervise).
    pub supervisor: PathBuf,
    /// The folder that workspaces are made in. Whatever is in it is removed.
    pub work: PathBuf,
    pub path_policy: PathPolicy,
    pub confinement: Confinement,
    pub cgroups: Cgroups,
    pub upstream_proxy: UpstreamProxy,
}

pub struct Cli {
    settings: CliSettings,
    jailer: Jailer,
    compiler: Compiler,
    version: String,
}

/// One command of the CLI.
#[derive(Clone, Copy)]
enum CliCommand<'a> {
    Preview {
        saves_plan: bool,
    },
    /// With the approved plan, if there is one.
    Up(Option<&'a str>),
    Refresh,
    Destroy,
    PreviewRefresh,
    PreviewDestroy,
    Import(&'a State),
}

impl CliCommand<'_> {
    fn saves_plan(self) -> bool {
        matches!(self, Self::Preview { saves_plan: true })
    }

    fn writes(self) -> Writes {
        match self {
            Self::Preview { .. } | Self::PreviewRefresh | Self::PreviewDestroy => Writes::Nothing,
            Self::Up(_) | Self::Refresh | Self::Destroy => Writes::Journal,
            Self::Import(_) => Writes::Import,
        }
    }
}

#[tonic::async_trait]
impl Engine for Cli {
    async fn operate(&self, operation: &Arc<RunningOperation>) -> EngineResult {
        let shown = &mut Shown::default();
        let first = match &operation.spec.action {
            OperationAction::Preview => CliCommand::Preview { saves_plan: true },
            OperationAction::Up { plan, .. } => CliCommand::Up(plan.as_deref()),
            OperationAction::Refresh => CliCommand::Refresh,
            OperationAction::Destroy => CliCommand::Destroy,
            OperationAction::PreviewRefresh => CliCommand::PreviewRefresh,
            OperationAction::PreviewDestroy => CliCommand::PreviewDestroy,
            OperationAction::Import(state) | OperationAction::Recover(state) => CliCommand::Import(state),
        };
        let result = self.attempt(first, operation, shown).await;
        if result.cannot_save_plan {
            operation.forget_reports();
            let result = self.attempt(CliCommand::Preview { saves_plan: false }, operation, shown).await;
            return EngineResult { cannot_save_plan: true, ..result };
        }
        if result.succeeded && matches!(operation.spec.action, OperationAction::Recover(_)) {
            return self.attempt(CliCommand::Refresh, operation, shown).await;
        }
        result
    }

    fn lacks(&self, plugin: &Plugin, spec: &OperationSpec) -> Vec<String> {
        installed::lacks(plugin, spec, &self.settings.path_policy)
    }
}

impl Cli {
    async fn attempt(
        &self,
        command: CliCommand<'_>,
        operation: &Arc<RunningOperation>,
        shown: &mut Shown,
    ) -> EngineResult {
        if operation.stop.gently.is_cancelled() {
            return EngineResult::default();
        }
        self.run(command, operation, shown).await.unwrap_or_else(|error| {
            tracing::error!(error = format!("{error:#}"), "an engine could not start");
            let error = Some(format!("the service could not start the engine: {error:#}"));
            EngineResult { error, ..EngineResult::default() }
        })
    }
}
