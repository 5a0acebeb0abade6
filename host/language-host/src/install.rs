//! `pulumi install`, with its progress as a stream.

use futures::stream::{self, BoxStream};
use tokio::sync::mpsc;
use tonic::Status;
use wardian_plugin_host::refusal;
use wardian_project::{Progress, Project};
use wardian_proto::InstallDependenciesResponse;
use wardian_report::printable;

use crate::packages;

pub(crate) type Output = BoxStream<'static, Result<InstallDependenciesResponse, Status>>;

/// Starts the installation. Dropping the stream stops it.
pub(crate) fn start(project: Project, should_build: bool) -> Output {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        let line = |text: &str| (printable(text) + "\n").into_bytes();
        // A send fails only when the stream is gone, and then the other branch ends this task.
        let report = |progress| {
            let _ = sender.send(Ok(match progress {
                Progress::Status(text) => InstallDependenciesResponse { stdout: line(&text), stderr: Vec::new() },
                Progress::Diagnostic(text) => InstallDependenciesResponse { stdout: Vec::new(), stderr: line(&text) },
            }));
        };
        tokio::select! {
            installed = install(&project, should_build, report) => {
                if let Err(error) = installed {
                    let _ = sender.send(Err(refusal(error)));
                }
            }
            () = sender.closed() => {}
        }
    });
    Box::pin(stream::poll_fn(move |context| receiver.poll_recv(context)))
}

async fn install(project: &Project, should_build: bool, mut report: impl FnMut(Progress) + Send) -> Result<(), String> {
    let (restored, warnings) = packages::restore(project).await?;
    restored.iter().for_each(|directory| report(Progress::Status(format!("Wrote {}", directory.display()))));
    warnings.iter().for_each(|warning| report(Progress::Diagnostic(format!("warning: {warning}"))));
    let installed = if should_build { project.install(report).await } else { project.update_sdk(report) };
    installed.map_err(|error| error.to_string())
}
