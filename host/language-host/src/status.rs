//! Asks this user's runs what they are waiting for.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tonic::Code;
use wardian_engine_grpc::grpc;
use wardian_report::WaitGraph;

use crate::live::{FOLDER, RECORD_VERSION, Record};
use crate::runs::InspectRequest;
use crate::runs::runs_client::RunsClient;

/// A process that was stopped still holds its port, and never answers.
const ANSWER_WAIT: Duration = Duration::from_secs(10);

/// A run in progress.
#[derive(Debug, Clone)]
pub struct LiveRun {
    pub project: String,
    pub stack: String,
    /// The folder of the project's `Pulumi.yaml`.
    pub directory: PathBuf,
    /// Masked already.
    pub graph: WaitGraph,
}

/// The runs that answer, by project and stack. With a `directory`, only those of projects at, above or below it.
///
/// The files that killed runs left behind are removed.
pub async fn status(directory: Option<&Path>) -> Vec<LiveRun> {
    match wardian_project::cache_dir() {
        Some(cache) => listed_in(&cache, directory).await,
        None => Vec::new(),
    }
}

pub(crate) async fn listed_in(cache: &Path, directory: Option<&Path>) -> Vec<LiveRun> {
    let directory = directory.map(|directory| directory.canonicalize().unwrap_or_else(|_| directory.to_owned()));
    let is_wanted = |record: &Record| {
        directory.as_ref().is_none_or(|at| at.starts_with(&record.directory) || record.directory.starts_with(at))
    };
    let entries = fs::read_dir(cache.join(FOLDER));
    let paths = entries.into_iter().flatten().filter_map(|entry| Some(entry.ok()?.path()));
    let questions = paths.filter_map(|path| Some(ask(read(&path).filter(is_wanted)?, path)));
    let mut runs: Vec<_> = futures::future::join_all(questions).await.into_iter().flatten().collect();
    runs.sort_by(|a, b| (&a.project, &a.stack).cmp(&(&b.project, &b.stack)));
    runs
}

/// A file of another version belongs to another Wardian, and is left alone.
fn read(path: &Path) -> Option<Record> {
    path.extension().filter(|extension| *extension == "json")?;
    let record: Record = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
    (record.version == RECORD_VERSION && record.address.ip().is_loopback()).then_some(record)
}

async fn ask(record: Record, path: PathBuf) -> Option<LiveRun> {
    let Record { address, token, project, stack, directory, .. } = record;
    let channel = grpc::channel(&address.to_string()).ok()?;
    let mut client = RunsClient::new(channel).max_decoding_message_size(grpc::MAX_MESSAGE_BYTES);
    match tokio::time::timeout(ANSWER_WAIT, client.inspect(InspectRequest { token })).await.ok()? {
        Ok(answer) => {
            Some(LiveRun { project, stack, directory, graph: serde_json::from_str(&answer.get_ref().graph_json).ok()? })
        }
        Err(refusal) => {
            // Nothing has the port, or another process has it now.
            if matches!(refusal.code(), Code::Unavailable | Code::NotFound | Code::Unimplemented) {
                let _ = fs::remove_file(path);
            }
            None
        }
    }
}
