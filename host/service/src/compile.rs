//! Compiles what tenants upload, in a capped child process. The service then finds the machine code in its cache.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::io::AsyncWriteExt;
use wardian_grants::{Limits, OptionSource};
use wardian_sandbox::{CompiledComponent, Compiler, Defect};
use wardian_service_operation::{Cap, Capped};

use crate::app_state::{AppState, show_size};
use crate::error::{Result, ServiceError, run_blocking};
use crate::settings::Settings;

/// How many children compile at once. Each uses every core.
pub(crate) const MAX_COMPILERS: usize = 2;

/// The hidden subcommand of `wardian` that calls [`compile_for_service`].
const SUBCOMMAND: &str = "compile";

/// The child's one argument, as JSON. The component follows on its standard input.
#[derive(Serialize, Deserialize)]
struct CompileJob {
    cache: PathBuf,
    name: String,
    length: u64,
    component_size: u64,
    compile_time: Duration,
}

/// Why a component cannot run. The child prints one as JSON, or `null`.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Rejection {
    /// As it reads after "the component".
    pub problem: String,
    pub is_over_limit: bool,
}

impl From<Defect> for Rejection {
    fn from(defect: Defect) -> Self {
        Self { problem: defect.describe(OptionSource::Tenant), is_over_limit: matches!(defect, Defect::Limit(_)) }
    }
}

/// The bytes must be known to have this digest.
pub(crate) async fn compile(
    app: &AppState,
    bytes: Vec<u8>,
    digest: &str,
    settings: &Settings,
) -> Result<CompiledComponent> {
    let limits = settings.limits();
    let name = digest.to_owned();
    let rejected = |name, rejection| ServiceError::BadComponent { digest: name, rejection };
    let _permit = app.compilers.acquire().await;
    if let Some(rejection) = run_child(app, &bytes, digest, settings).await.map_err(ServiceError::internal)? {
        return Err(rejected(name, rejection));
    }
    let compiler = app.compiler.clone();
    run_blocking(move || compiler.load_bytes(&name, bytes, &limits).map_err(|defect| rejected(name, defect.into())))
        .await
}

async fn run_child(app: &AppState, bytes: &[u8], digest: &str, settings: &Settings) -> io::Result<Option<Rejection>> {
    let Limits { component_size, compile_time, .. } = settings.limits();
    let cache = app.data.join("cache");
    let job = CompileJob { cache, name: digest.into(), length: bytes.len() as u64, component_size, compile_time };
    let capped = Capped::for_one_process(settings.caps, &app.cgroups);
    let mut command = capped.launcher();
    command.arg(&app.installation.executable).args([SUBCOMMAND, &serde_json::to_string(&job)?]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true).spawn()?;
    let mut input = child.stdin.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let mut output = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let mut printed = Vec::new();
    let exchange = async {
        // A child that has died says more by its exit than this error would.
        let _ = input.write_all(bytes).await;
        tokio::io::copy(&mut output, &mut printed).await
    };
    let exceeded = tokio::select! {
        _ = exchange => capped.hit(),
        cap = capped.exceeded(child.id().unwrap_or_default()) => Some(cap),
    };
    child.kill().await?;
    let problem = match exceeded {
        Some(Cap::Memory) => format!("more than {} of memory (`engine.memory`)", show_size(settings.caps.memory)),
        Some(Cap::Cpu) => "too much CPU time (`engine.cpu`)".into(),
        Some(Cap::Processes) => "too many threads (`engine.processes`)".into(),
        None => return serde_json::from_slice(&printed).map_err(|_| io::Error::other("the compiler died")),
    };
    Ok(Some(Rejection { problem: format!("cannot be loaded: compiling it takes {problem}"), is_over_limit: true }))
}

/// The main function of the child.
pub fn compile_for_service(job: &str) -> anyhow::Result<()> {
    let CompileJob { cache, name, length, component_size, compile_time } = serde_json::from_str(job)?;
    let mut bytes = Vec::new();
    io::stdin().take(length).read_to_end(&mut bytes)?;
    anyhow::ensure!(bytes.len() as u64 == length, "the service has gone");
    // The input closes when the service has gone.
    std::thread::spawn(|| {
        let _ = io::stdin().read(&mut [0]);
        std::process::exit(1)
    });
    let limits = Limits { component_size, compile_time, ..Limits::default() };
    let rejection = Compiler::new(Some(cache))?.load_bytes(&name, bytes, &limits).err().map(Rejection::from);
    Ok(writeln!(io::stdout(), "{}", serde_json::to_string(&rejection)?)?)
}
