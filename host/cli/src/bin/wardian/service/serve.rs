//! `wardian serve`, `wardian worker` and `wardian migrate`, and the child processes that a service starts.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;
use wardian_service::{Installation, OptionGroup, Service};

use super::flags::{ServiceCommand, ServiceFlags};

/// How long the process waits for blocking work when it exits. A compilation cannot be interrupted, so it is abandoned.
const LAST_WAIT: Duration = Duration::from_secs(2);

/// Room for every guest's files, and for the engines and their providers. It is Linux's default for `fs.nr_open`.
const SERVICE_DESCRIPTORS: u64 = 1 << 20;

/// Serve many tenants' stacks from this process, or the API of a cluster
///
/// It needs no set-up: the first start makes the data directory, and writes an operator's token into it. SIGTERM or Ctrl-C
/// lets running operations finish; a second one cancels them, and a third kills them.
///
/// With `--database` and `--temporal` it keeps nothing itself, and leaves operations to `wardian worker`.
#[derive(clap::Args)]
pub struct Serve {
    #[command(flatten)]
    flags: ServiceFlags<Serve>,
    /// Revoke every operator's token, and write a new one to the data directory
    #[arg(long)]
    reset_operator_token: bool,
}

/// Run a cluster's operations on this machine
///
/// It needs `--database`, `--temporal` and the cluster's key. SIGTERM or Ctrl-C lets its operations finish; a second one
/// cancels them, and a third kills them.
#[derive(clap::Args)]
pub struct Worker {
    #[command(flatten)]
    flags: ServiceFlags<Worker>,
}

/// Move a single machine's records and states into a cluster's database
///
/// Stop the service first. The database must be one that nothing has used. All of it moves or none does, and the data
/// directory keeps its copy.
#[derive(clap::Args)]
pub struct Migrate {
    #[command(flatten)]
    flags: ServiceFlags<Migrate>,
}

#[derive(clap::Args)]
pub struct Supervisor {}

#[derive(clap::Args)]
pub struct Compile {
    job: String,
}

impl ServiceCommand for Serve {
    const GROUPS: &[OptionGroup] = &[OptionGroup::Data, OptionGroup::Api, OptionGroup::Work];
}

impl ServiceCommand for Worker {
    const GROUPS: &[OptionGroup] = &[OptionGroup::Data, OptionGroup::Work];
}

impl ServiceCommand for Migrate {
    const GROUPS: &[OptionGroup] = &[OptionGroup::Data];
}

impl Serve {
    pub fn run(self) -> Result<()> {
        let config = self.flags.read_config()?;
        run(async |installation| Service::open(config, installation, self.reset_operator_token).await)
    }
}

impl Worker {
    pub fn run(self) -> Result<()> {
        let config = self.flags.read_config()?;
        run(async |installation| Service::worker(config, installation).await)
    }
}

impl Migrate {
    pub fn run(self) -> Result<()> {
        let summary = wardian_service::migrate(&self.flags.read_config()?)?;
        // The migration has succeeded even if the summary cannot be printed.
        let _ = writeln!(io::stdout(), "{summary}");
        Ok(())
    }
}

impl Supervisor {
    pub fn run(self) -> Result<ExitCode> {
        wardian_service_operation::supervise().map(ExitCode::from)
    }
}

impl Compile {
    pub fn run(self) -> Result<()> {
        wardian_service::compile_for_service(&self.job)
    }
}

fn run(open: impl AsyncFnOnce(Installation) -> Result<Service>) -> Result<()> {
    // Libraries' own messages may quote what passes through them.
    let ours = Targets::new().with_target("wardian", LevelFilter::INFO);
    let lines = tracing_subscriber::fmt::layer().json().flatten_event(true).with_target(false).with_writer(io::stderr);
    tracing_subscriber::registry().with(lines.log_internal_errors(false)).with(ours).init();

    wardian_sandbox::raise_descriptor_limit(SERVICE_DESCRIPTORS);
    let runtime = tokio::runtime::Runtime::new().context("cannot start")?;
    let served = runtime.block_on(serve(open));
    runtime.shutdown_timeout(LAST_WAIT);
    served
}

async fn serve(open: impl AsyncFnOnce(Installation) -> Result<Service>) -> Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let executable = std::env::current_exe().context("cannot find this executable")?;
    let service = open(Installation { executable, languages: &wardian_languages::LANGUAGES }).await?;

    let mut lines = Vec::new();
    if let Some(confinement) = service.confinement {
        lines.push(format!("Confinement: {confinement} ({})", confinement.describe()));
        let means =
            if service.has_cgroups { "cgroups" } else { "watching, since this process has no cgroup of its own" };
        lines.push(format!("Engines are capped by {means}"));
    }
    if let Some(file) = &service.new_operator_token {
        lines.push(format!("The operator's token is in {}", file.display()));
    }
    if let Some(url) = &service.metrics_url {
        lines.push(format!("Metrics at {url}"));
    }
    lines.push(match &service.url {
        Some(url) => format!("Listening on {url}"),
        None => "Taking operations".into(),
    });
    // The service runs even if these lines cannot be printed.
    let _ = writeln!(io::stdout(), "{}", lines.join("\n"));

    let signalled = async || {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    };
    service.run(signalled).await
}
