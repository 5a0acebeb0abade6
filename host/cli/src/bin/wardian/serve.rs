//! `wardian serve`, and the keeper that it starts for each engine.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::Serialize;
use tokio::signal::unix::{SignalKind, signal};
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;
use wardian_service::{Config, Service};

/// A compilation cannot be interrupted, and the process does not wait for one.
const LAST_WAIT: Duration = Duration::from_secs(2);

/// Serve many tenants' stacks from this process
///
/// It needs no set-up: the first start makes the data directory, and writes an operator's token into it. SIGTERM or Ctrl-C
/// lets running operations finish; a second one cancels them, and a third kills them.
#[derive(clap::Args)]
pub struct Serve {
    /// A YAML file whose keys are the options below. An option that is given here overrides it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Revoke every operator's token, and write a new one to the data directory
    #[arg(long)]
    reset_operator_token: bool,
    #[command(flatten)]
    keys: Keys,
}

/// The service reads these as it reads its file, so that both get the same checks.
#[derive(clap::Args, Serialize)]
#[serde(rename_all = "kebab-case")]
struct Keys {
    /// Where the database, the states and the plugins are [default: ~/.local/share/wardian]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<String>,
    /// The API's address [default: 127.0.0.1:7780]
    #[arg(long, value_name = "IP:PORT")]
    listen: Option<String>,
    /// The API's certificate chain, in PEM
    #[arg(long, value_name = "FILE")]
    tls_certificate: Option<String>,
    /// Its private key, in PEM
    #[arg(long, value_name = "FILE")]
    tls_key: Option<String>,
    /// Listen beyond loopback without TLS
    #[arg(long, num_args = 0, default_missing_value = "true")]
    plaintext: Option<String>,
    /// Serve Prometheus metrics at this address, to anyone who can reach it
    #[arg(long, value_name = "IP:PORT")]
    metrics: Option<String>,
    /// The key that secrets rest under. It is made if the database is new [default: DATA_DIR/key]
    #[arg(long, value_name = "FILE")]
    key_file: Option<String>,
    /// The Pulumi CLI [default: the one on PATH]
    #[arg(long, value_name = "FILE")]
    pulumi: Option<String>,
    /// The plugin cache, which engines only read [default: DATA_DIR/plugins]
    #[arg(long, value_name = "DIR")]
    plugins: Option<String>,
    /// Let every engine read this too. May be repeated
    #[arg(long, value_name = "PATH")]
    share: Option<Vec<String>>,
    /// `auto` takes bubblewrap, or else landlock. `none` lets any provider read all of the data [default: auto]
    #[arg(long, value_name = "auto|bubblewrap|landlock|none")]
    confinement: Option<String>,
    /// How many operations run at once [default: 8]
    #[arg(long, value_name = "N")]
    concurrency: Option<String>,
    /// How long a cancelled operation's steps get to finish before its engine is killed [default: 30m]
    #[arg(long, value_name = "TIME")]
    cancel_time: Option<String>,
    /// How long running operations get after SIGTERM before they are cancelled [default: 10m]
    #[arg(long, value_name = "TIME")]
    drain_time: Option<String>,
    /// How long finished operations and unused components are kept [default: 30d]
    #[arg(long, value_name = "TIME")]
    retention: Option<String>,
    /// With less room than this, no work is taken or started [default: 256MiB]
    #[arg(long, value_name = "SIZE")]
    min_free_disk: Option<String>,
}

#[derive(clap::Args)]
pub struct Keeper {}

impl Serve {
    pub fn run(self) -> Result<()> {
        let flags = serde_json::from_value(serde_json::to_value(self.keys)?)?;
        let config = Config::read(self.config.as_deref(), &flags)?;
        // Libraries' own messages may quote what passes through them.
        let ours = Targets::new().with_target("wardian", LevelFilter::INFO);
        let lines =
            tracing_subscriber::fmt::layer().json().flatten_event(true).with_target(false).with_writer(io::stderr);
        tracing_subscriber::registry().with(lines.log_internal_errors(false)).with(ours).init();

        let runtime = tokio::runtime::Runtime::new().context("cannot start")?;
        let served = runtime.block_on(serve(config, self.reset_operator_token));
        runtime.shutdown_timeout(LAST_WAIT);
        served
    }
}

async fn serve(config: Config, reset: bool) -> Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let keeper = std::env::current_exe().context("cannot find this executable")?;
    let service = Service::open(config, keeper, reset).await?;

    let mut lines = Vec::from_iter(service.confinement.map(|it| format!("Confinement: {it} ({})", it.describe())));
    lines
        .extend(service.new_operator_token.iter().map(|file| format!("The operator's token is in {}", file.display())));
    lines.extend(service.metrics_url.iter().map(|url| format!("Metrics at {url}")));
    lines.push(format!("Listening on {}", service.url));
    // A service goes on although nobody reads this.
    let _ = writeln!(io::stdout(), "{}", lines.join("\n"));

    let signalled = async || {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    };
    service.run(signalled).await
}

impl Keeper {
    pub fn run(self) -> Result<ExitCode> {
        wardian_operation::keep().map(ExitCode::from)
    }
}
