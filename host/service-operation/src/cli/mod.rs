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
use crate::{Confinement, Ending, Engine, Operation, Privacy, Task};

/// All of the paths are absolute.
#[derive(Debug, Clone)]
pub struct CliSettings {
    /// The `pulumi` executable.
    pub pulumi: PathBuf,
    /// An executable whose subcommand `keeper` calls [`keep`](crate::keep).
    pub keeper: PathBuf,
    /// The folder that workspaces are made in. Whatever is in it is removed.
    pub work: PathBuf,
    pub privacy: Privacy,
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
enum Verb<'a> {
    Preview,
    Up(Option<&'a [u8]>),
    Refresh,
    Destroy,
    Import(&'a [u8]),
}

#[tonic::async_trait]
impl Engine for Cli {
    async fn operate(&self, operation: &Arc<Operation>) -> Ending {
        let verbs = match &operation.order.task {
            Task::Preview => vec![Verb::Preview],
            Task::Up { plan } => vec![Verb::Up(plan.as_deref())],
            Task::Refresh => vec![Verb::Refresh],
            Task::Destroy => vec![Verb::Destroy],
            Task::Import(export) => vec![Verb::Import(export)],
            Task::Recover(export) => vec![Verb::Import(export), Verb::Refresh],
        };
        let mut ending = Ending::default();
        for verb in verbs {
            if operation.stop.gently.is_cancelled() {
                return Ending::default();
            }
            ending = self.run(verb, operation).await.unwrap_or_else(|error| {
                tracing::error!(error = format!("{error:#}"), "an engine could not start");
                Ending {
                    error: Some(format!("the service could not start the engine: {error:#}")),
                    ..Ending::default()
                }
            });
            if !ending.succeeded {
                break;
            }
        }
        ending
    }
}
