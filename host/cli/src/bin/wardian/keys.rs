//! The options of the service's commands. It reads them as it reads its file, so that both get the same checks.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use wardian_service::Config;

/// Where the data is.
#[derive(clap::Args, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct DataKeys {
    /// A YAML file whose keys are the options of `wardian serve`. An option that is given here overrides it
    #[arg(long, value_name = "FILE")]
    #[serde(skip)]
    config: Option<PathBuf>,
    /// Where this process keeps its files [default: ~/.local/share/wardian]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<String>,
    /// The key that secrets rest under. It is made if the database is new [default: DATA_DIR/key]
    #[arg(long, value_name = "FILE")]
    key_file: Option<String>,
    /// The plugin cache, which engines only read [default: DATA_DIR/plugins]
    #[arg(long, value_name = "DIR")]
    plugins: Option<String>,
    /// PostgreSQL, as postgres://USER@HOST/DATABASE. The password is in it, or in PGPASSWORD
    #[arg(long, value_name = "URL", help_heading = CLUSTER)]
    database: Option<String>,
}

#[derive(clap::Args, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct ApiKeys {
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
    /// How long finished operations and unused components are kept [default: 30d]
    #[arg(long, value_name = "TIME")]
    retention: Option<String>,
}

#[derive(clap::Args, Serialize)]
#[serde(rename_all = "kebab-case")]
pub struct WorkKeys {
    /// Serve Prometheus metrics at this address, to anyone who can reach it
    #[arg(long, value_name = "IP:PORT")]
    metrics: Option<String>,
    /// The Pulumi CLI [default: the one on PATH]
    #[arg(long, value_name = "FILE")]
    pulumi: Option<String>,
    /// Let every engine read this too. May be repeated
    #[arg(long, value_name = "PATH")]
    share: Option<Vec<String>>,
    /// `auto` needs bubblewrap. `landlock` leaves the network open, and `none` the data too [default: auto]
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
    /// With less room than this, no work is taken or started [default: 256MiB]
    #[arg(long, value_name = "SIZE")]
    min_free_disk: Option<String>,
    /// Temporal's address. Its own TEMPORAL_TLS_* and TEMPORAL_API_KEY apply
    #[arg(long, value_name = "HOST:PORT", help_heading = CLUSTER)]
    temporal: Option<String>,
    /// The namespace in Temporal [default: default]
    #[arg(long, value_name = "NAME", help_heading = CLUSTER)]
    temporal_namespace: Option<String>,
    /// How long a worker may be silent before its operations are taken from it [default: 30s]
    #[arg(long, value_name = "TIME", help_heading = CLUSTER)]
    heartbeat_time: Option<String>,
}

const CLUSTER: &str = "In a cluster";

impl DataKeys {
    /// `others` are the command's other groups of keys.
    pub fn read(&self, others: &[serde_json::Value]) -> Result<Config> {
        let own = serde_json::to_value(self)?;
        let flags = others.iter().chain([&own]).filter_map(|keys| keys.as_object().cloned()).flatten();
        Config::read(self.config.as_deref(), &flags.collect())
    }
}
