//! Lets other processes of this user find the runs in progress, and ask what they wait for.

use std::collections::HashMap;
use std::fs::DirBuilder;
use std::io::{self, Write};
use std::net::SocketAddr;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::{Deserialize, Serialize};
use tonic::{Request, Response, Status};
use wardian_atomic_file::{AtomicFile, Readers};
use wardian_report::{Vertex, WaitGraph};
use wardian_run_wasm::Inspector;

use crate::runs::runs_server::Runs;
use crate::runs::{InspectRequest, InspectResponse};

/// The folder in the cache that holds one file for each run.
pub(crate) const RUNS_FOLDER: &str = "runs";

pub(crate) const RUN_FILE_VERSION: u32 = 1;

/// The content of a run's file.
#[derive(Serialize, Deserialize)]
pub(crate) struct RunFile {
    pub version: u32,
    pub address: SocketAddr,
    /// The port is open to every user of the machine, and the token keeps other users from inspecting the run.
    pub token: String,
    pub project: String,
    pub stack: String,
    pub directory: PathBuf,
}

/// The runs of this process.
#[derive(Clone)]
pub(crate) struct LiveRuns {
    address: SocketAddr,
    folder: Option<PathBuf>,
    /// Each run's inspector, by the run's token. A run has no inspector until its program is built.
    runs: Arc<Mutex<HashMap<String, Option<Inspector>>>>,
}

/// Keeps a run visible to `wardian status` until this value is dropped.
pub(crate) struct Registration {
    live: LiveRuns,
    /// The token and the file, or `None` if the file could not be written.
    entry: Option<(String, PathBuf)>,
}

impl LiveRuns {
    pub(crate) fn new(address: SocketAddr, cache: Option<&Path>) -> Self {
        Self { address, folder: cache.map(|cache| cache.join(RUNS_FOLDER)), runs: Arc::default() }
    }

    /// A run whose file cannot be written still goes on, but `wardian status` does not find it.
    pub(crate) fn register(&self, project: &str, stack: &str, directory: &Path) -> Registration {
        Registration { live: self.clone(), entry: self.write(project, stack, directory).ok() }
    }

    fn write(&self, project: &str, stack: &str, directory: &Path) -> io::Result<(String, PathBuf)> {
        let folder = self.folder.as_ref().ok_or(io::ErrorKind::NotFound)?;
        let token = random()?;
        let path = folder.join(random()? + ".json");
        let contents = RunFile {
            version: RUN_FILE_VERSION,
            address: self.address,
            token: token.clone(),
            project: project.to_owned(),
            stack: stack.to_owned(),
            directory: directory.to_owned(),
        };
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let mut file = AtomicFile::create(&path, Readers::Owner)?;
        file.write_all(&serde_json::to_vec(&contents)?)?;
        // The lock is held across the commit: a reader that found the file but not its token would remove it as stale.
        let mut runs = self.runs();
        file.commit()?;
        runs.insert(token.clone(), None);
        Ok((token, path))
    }

    fn runs(&self) -> MutexGuard<'_, HashMap<String, Option<Inspector>>> {
        self.runs.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn random() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(format!("{:032x}", u128::from_ne_bytes(bytes)))
}

impl Registration {
    pub(crate) fn set_inspector(&self, inspector: Inspector) {
        if let Some((token, _)) = &self.entry {
            self.live.runs().insert(token.clone(), Some(inspector));
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        if let Some((token, path)) = &self.entry {
            // A file that stays is pruned by the next reader.
            let _ = std::fs::remove_file(path);
            self.live.runs().remove(token);
        }
    }
}

#[tonic::async_trait]
impl Runs for LiveRuns {
    async fn inspect(&self, request: Request<InspectRequest>) -> Result<Response<InspectResponse>, Status> {
        let ended = || Status::not_found("no run has this token");
        let inspector = self.runs().get(&request.get_ref().token).cloned().ok_or_else(ended)?;
        let graph = match inspector {
            Some(inspector) => inspector.wait_graph().await.ok_or_else(ended)?,
            None => {
                let build = Vertex::working("the program's build");
                WaitGraph { vertices: vec![build], edges: Vec::new() }
            }
        };
        let graph_json = serde_json::to_string(&graph).map_err(|error| Status::internal(error.to_string()))?;
        Ok(Response::new(InspectResponse { graph_json }))
    }
}
