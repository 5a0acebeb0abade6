//! `pulumi install`, with its progress as a stream.

use futures::stream::{self, BoxStream};
use tokio::sync::mpsc;
use tonic::Status;
use wardian_languages::language_of;
use wardian_plugin_host::refusal;
use wardian_project::{BuildEvent, BuildListener, Install, LanguageError, Project};
use wardian_proto::InstallDependenciesResponse;
use wardian_report::printable;

pub(crate) type ProgressStream = BoxStream<'static, Result<InstallDependenciesResponse, Status>>;

/// Starts the installation. Dropping the stream stops it.
pub(crate) fn start(project: Project, extent: Install) -> ProgressStream {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    tokio::spawn(async move {
        let line = |text: &str| (printable(text) + "\n").into_bytes();
        // A send fails only when the stream is gone, and then the other branch ends this task.
        let mut listener = |event| {
            let response = match event {
                BuildEvent::Status(text) => InstallDependenciesResponse { stdout: line(&text), stderr: Vec::new() },
                BuildEvent::Diagnostic(text) => InstallDependenciesResponse { stdout: Vec::new(), stderr: line(&text) },
            };
            let _ = sender.send(Ok(response));
        };
        tokio::select! {
            installed = install(&project, extent, &mut listener) => {
                if let Err(error) = installed {
                    let _ = sender.send(Err(refusal(error)));
                }
            }
            () = sender.closed() => {}
        }
    });
    Box::pin(stream::poll_fn(move |context| receiver.poll_recv(context)))
}

async fn install(project: &Project, extent: Install, listener: BuildListener<'_>) -> Result<(), LanguageError> {
    language_of(project)?.install(project, extent, listener).await
}
