//! Does what a guest may not do itself: HTTP requests and commands. The run has checked each against its grants.

mod command;
mod http;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use tokio::sync::Semaphore;
use wardian_grants::Deputy;
use wardian_run::Settings;
use wardian_run::errand::{Done, Errand, Undone};

/// Further errands wait their turn, which bounds a run's sockets and processes.
const MOST_AT_ONCE: usize = 16;

/// One run's errands. They share no connection with another run's.
pub struct Errands(Arc<Shared>);

struct Shared {
    deputy: Arc<dyn Deputy>,
    directory: PathBuf,
    /// The most that one errand may bring back, in bytes.
    largest: usize,
    turns: Semaphore,
    /// Made on first use, since that reads the system's certificates.
    client: OnceLock<Result<reqwest::Client, String>>,
}

impl Errands {
    /// The deputy is asked about each host that a redirect leads to.
    pub fn new(deputy: Arc<dyn Deputy>, settings: &Settings) -> Self {
        // All that are under way must fit in the limit on memory together.
        let largest = settings.limits.value_size.min(settings.limits.memory / MOST_AT_ONCE as u64);
        Self(Arc::new(Shared {
            deputy,
            directory: settings.program_directory.clone().into(),
            largest: largest.try_into().unwrap_or(usize::MAX),
            turns: Semaphore::new(MOST_AT_ONCE),
            client: OnceLock::new(),
        }))
    }

    /// Dropping the future ends the request, or kills the command.
    pub fn perform(&self, errand: Errand) -> impl Future<Output = Result<Done, Undone>> + Send + use<> {
        let shared = Arc::clone(&self.0);
        async move {
            let _turn = shared.turns.acquire().await;
            match errand {
                Errand::Command { program, arguments } => {
                    command::run(&program, &arguments, &shared.directory, shared.largest).await
                }
                Errand::Http { method, url, headers, body } => {
                    let client = shared.client.get_or_init(|| http::client(Arc::clone(&shared.deputy)));
                    let request =
                        http::request(client.as_ref().map_err(|it| Undone::Failed(it.clone()))?, &method, url)?;
                    http::send(request, headers, body, shared.largest).await
                }
            }
        }
    }
}
