//! The stock Pulumi CLI as an engine: one confined process for each command.

mod environment;
mod events;
mod language;
mod plugins;
mod session;
mod setup;
mod workspace;

use std::path::PathBuf;
use std::sync::Arc;

use wardian_sandbox::Compiler;

pub use self::environment::is_reserved_variable;
use crate::confine::Jailer;
use crate::{Confinement, Engine, EngineResult, OperationAction, PathPolicy, RunningOperation};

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
    Preview,
    Up(Option<&'a [u8]>),
    Refresh,
    Destroy,
    Import(&'a [u8]),
}

#[tonic::async_trait]
impl Engine for Cli {
    async fn operate(&self, operation: &Arc<RunningOperation>) -> EngineResult {
        let commands = match &operation.spec.action {
            OperationAction::Preview => vec![CliCommand::Preview],
            OperationAction::Up { plan } => vec![CliCommand::Up(plan.as_deref())],
            OperationAction::Refresh => vec![CliCommand::Refresh],
            OperationAction::Destroy => vec![CliCommand::Destroy],
            OperationAction::Import(export) => vec![CliCommand::Import(export)],
            OperationAction::Recover(export) => vec![CliCommand::Import(export), CliCommand::Refresh],
        };
        let mut result = EngineResult::default();
        for command in commands {
            if operation.stop.gently.is_cancelled() {
                return EngineResult::default();
            }
            result = self.run(command, operation).await.unwrap_or_else(|error| {
                tracing::error!(error = format!("{error:#}"), "an engine could not start");
                EngineResult {
                    error: Some(format!("the service could not start the engine: {error:#}")),
                    ..EngineResult::default()
                }
            });
            if !result.succeeded {
                break;
            }
        }
        result
    }
}
