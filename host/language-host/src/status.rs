//! Asks this user's runs what they are waiting for.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tonic::Code;
use wardian_engine_grpc::grpc;
use wardian_report::WaitGraph;

use crate::live::{RUN_FILE_VERSION, RUNS_FOLDER, RunFile};
use crate::runs::InspectRequest;
use crate::runs::runs_client::RunsClient;

/// A suspended process still holds its port, and never answers.
const INSPECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A run in progress.
#[derive(Debug, Clone)]
pub struct LiveRun {
    pub project: String,
    pub stack: String,
    /// The folder of the project's `Pulumi.yaml`.
    pub directory: PathBuf,
    /// The run's secrets are already masked in this graph.
    pub graph: WaitGraph,
}

/// The runs that answer, sorted by project and stack. With a `directory`, only those of projects at, above or below it.
///
/// The files that killed runs left behind are removed.
pub async fn status(directory: Option<&Path>) -> Vec<LiveRun> {
    match wardian_project::cache_dir() {
        Some(cache) => runs_in(&cache, directory).await,
        None => Vec::new(),
    }
}

pub(crate) async fn runs_in(cache: &Path, directory: Option<&Path>) -> Vec<LiveRun> {
    let directory = directory.map(|directory| directory.canonicalize().unwrap_or_else(|_| directory.to_owned()));
    let is_wanted = |run: &RunFile| {
        directory.as_ref().is_none_or(|wanted| wanted.starts_with(&run.directory) || run.directory.starts_with(wanted))
    };
    let Ok(entries) = fs::read_dir(cache.join(RUNS_FOLDER)) else { return Vec::new() };
    let mut inspections = Vec::new();
    for entry in entries.flatten() {
        let path = entry.path();
        if let Some(run) = read(&path)
            && is_wanted(&run)
        {
            inspections.push(inspect(run, path));
        }
    }
    let mut runs: Vec<_> = futures::future::join_all(inspections).await.into_iter().flatten().collect();
    runs.sort_by(|a, b| (&a.project, &a.stack).cmp(&(&b.project, &b.stack)));
    runs
}

/// A file of another version belongs to another Wardian, and is left alone.
fn read(path: &Path) -> Option<RunFile> {
    if path.extension()? != "json" {
        return None;
    }
    let run: RunFile = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
    if run.version != RUN_FILE_VERSION || !run.address.ip().is_loopback() {
        return None;
    }
    Some(run)
}

async fn inspect(run: RunFile, path: PathBuf) -> Option<LiveRun> {
    let RunFile { address, token, project, stack, directory, .. } = run;
    let channel = grpc::channel(&address.to_string()).ok()?;
    let mut client = RunsClient::new(channel).max_decoding_message_size(grpc::MAX_MESSAGE_BYTES);
    match tokio::time::timeout(INSPECT_TIMEOUT, client.inspect(InspectRequest { token })).await.ok()? {
        Ok(response) => {
            let graph = serde_json::from_str(&response.get_ref().graph_json).ok()?;
            Some(LiveRun { project, stack, directory, graph })
        }
        Err(status) => {
            // No process listens on the port, or another process has it now.
            if matches!(status.code(), Code::Unavailable | Code::NotFound | Code::Unimplemented) {
                let _ = fs::remove_file(path);
            }
            None
        }
    }
}
