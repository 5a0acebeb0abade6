//! Does what a guest may not do itself: HTTP requests, commands and zip files. The run has checked the first two
//! against its grants.

mod command;
pub mod guard;
mod http;
mod process;
mod zip;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use tokio::sync::Semaphore;
use wardian_grants::Authorizer;
use wardian_run::Settings;
use wardian_run::host_call::{HostCall, HostCallError, HostCallOutput};
use wardian_sandbox::{DirectoryError, ReadableDirectories};

pub use self::http::{client_builder, describe as describe_http_error};
pub use self::zip::Zipper;

/// Further host calls wait their turn, which bounds a run's sockets and processes.
const MAX_CONCURRENT_CALLS: usize = 16;

/// One run's host calls. They share no connection with another run's.
pub struct HostCalls(Arc<Shared>);

struct Shared {
    request_guard: http::RequestGuard,
    directory: PathBuf,
    readable_directories: ReadableDirectories,
    /// Whether each call that is allowed is answered as unknown, and not carried out.
    answers_unknown: bool,
    /// The most that one host call may bring back, in bytes.
    max_bytes: usize,
    permits: Semaphore,
    zipper: Zipper,
    /// Whether providers start in another folder than `directory`, as they do for a plugin.
    is_plugin: bool,
    following_client: LazyClient,
    /// The client for requests whose redirects are not followed.
    manual_client: LazyClient,
}

/// Made on first use, since that reads the system's certificates.
type LazyClient = OnceLock<Result<reqwest::Client, String>>;

impl HostCalls {
    /// The authorizer is asked about each host that a redirect leads to.
    ///
    /// `tenant_hosts` are a tenant's entries of `grants.http`, whose requests then pass the [`guard`].
    pub fn new(
        authorizer: Arc<dyn Authorizer>,
        settings: &Settings,
        readable_directories: ReadableDirectories,
        tenant_hosts: Option<Vec<String>>,
        answers_unknown: bool,
    ) -> Self {
        // An entry that names its host reaches it at any address.
        let guarded_hosts = tenant_hosts.filter(|hosts| hosts.iter().any(|host| host.contains('*')));
        // The results of all host calls that are under way must fit in the limit on memory together.
        let max_bytes = settings.limits.value_size.min(settings.limits.memory / MAX_CONCURRENT_CALLS as u64);
        let destination = if answers_unknown { None } else { Some(settings.program_directory.clone().into()) };
        Self(Arc::new(Shared {
            zipper: Zipper::new(destination, settings.limits.memory),
            is_plugin: settings.assignment.is_some(),
            request_guard: http::RequestGuard { authorizer, guarded_hosts },
            directory: settings.program_directory.clone().into(),
            readable_directories,
            answers_unknown,
            max_bytes: max_bytes.try_into().unwrap_or(usize::MAX),
            permits: Semaphore::new(MAX_CONCURRENT_CALLS),
            following_client: OnceLock::new(),
            manual_client: OnceLock::new(),
        }))
    }

    /// Dropping the future ends the request, or kills the command.
    pub fn perform(
        &self,
        host_call: HostCall,
    ) -> impl Future<Output = Result<HostCallOutput, HostCallError>> + Send + use<> {
        let shared = Arc::clone(&self.0);
        async move {
            let _permit = shared.permits.acquire().await;
            match host_call {
                HostCall::Process(process) => {
                    let launch = process::prepare(process, &shared.directory, &shared.readable_directories)?;
                    if shared.answers_unknown {
                        return Ok(HostCallOutput::Unknown);
                    }
                    process::run(launch, shared.max_bytes).await
                }
                HostCall::Zip { folder } => {
                    let shared = Arc::clone(&shared);
                    let zipping = tokio::task::spawn_blocking(move || shared.zip(&folder));
                    zipping.await.unwrap_or_else(|error| Err(HostCallError::Failed(error.to_string())))
                }
                _ if shared.answers_unknown => Ok(HostCallOutput::Unknown),
                HostCall::Command { program, arguments } => {
                    command::run(&program, &arguments, &shared.directory, shared.max_bytes).await
                }
                HostCall::Http { method, url, headers, body, follows_redirects, timeout } => {
                    let client = if follows_redirects { &shared.following_client } else { &shared.manual_client };
                    let client = client.get_or_init(|| http::client(shared.request_guard.clone(), follows_redirects));
                    let client = client.as_ref().map_err(|error| HostCallError::Failed(error.clone()))?;
                    let request = http::request(client, &method, url.clone())?;
                    let sending = http::send(request, headers, body, shared.max_bytes, timeout);
                    shared.request_guard.send_guarded(&url, sending).await
                }
            }
        }
    }
}

impl Shared {
    fn zip(&self, folder: &str) -> Result<HostCallOutput, HostCallError> {
        if self.directory == Path::new("") {
            return Err(HostCallError::Failed("a component that runs without its project has no folder to zip".into()));
        }
        let real = self.readable_directories.resolve(&self.directory.join(folder)).map_err(|error| match error {
            DirectoryError::Denied(denial) => HostCallError::Denied(denial),
            DirectoryError::Missing | DirectoryError::NotDirectory => {
                HostCallError::Failed(format!("there is no folder `{folder}`"))
            }
        })?;
        let mut zipped = self.zipper.zip(folder, &real)?;
        if let HostCallOutput::Zipped { path, .. } = &mut zipped
            && self.is_plugin
        {
            *path = self.directory.join(&path).display().to_string();
        }
        Ok(zipped)
    }
}
