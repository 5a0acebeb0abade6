//! `pulumi install`, with its progress as a stream.

use futures::stream::{self, BoxStream};
use tokio::sync::mpsc;
use tonic::Status;
use wardian_languages::language_of;
use wardian_plugin_host::refusal;
use wardian_project::{BuildEvent, BuildListener, Project};
use wardian_proto::InstallDependenciesResponse;
use wardian_report::printable;
use wardian_rust_cargo::CargoProject;
use wardian_rust_codegen::project::restore;

use crate::generators;

pub(crate) type ProgressStream = BoxStream<'static, Result<InstallDependenciesResponse, Status>>;

/// Starts the installation. Dropping the stream stops it.
pub(crate) fn start(project: Project, should_build: bool) -> ProgressStream {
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
            installed = install(&project, should_build, &mut listener) => {
                if let Err(error) = installed {
                    let _ = sender.send(Err(refusal(error)));
                }
            }
            () = sender.closed() => {}
        }
    });
    Box::pin(stream::poll_fn(move |context| receiver.poll_recv(context)))
}

async fn install(project: &Project, should_build: bool, listener: BuildListener<'_>) -> Result<(), String> {
    let owned = project.clone();
    let restored = generators::run(String::new(), move |loader| restore(CargoProject(&owned), loader)).await?;
    for directory in restored.directories {
        listener(BuildEvent::Status(format!("Wrote {}", directory.display())));
    }
    for warning in restored.warnings {
        listener(BuildEvent::Diagnostic(format!("warning: {warning}")));
    }
    if !should_build {
        return CargoProject(project).update_sdk(listener).map_err(|error| error.to_string());
    }
    match language_of(project).toolchain() {
        Some(toolchain) => toolchain.install(project, listener).await.map_err(|error| error.to_string()),
        None => Ok(()),
    }
}
