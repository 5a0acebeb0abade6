//! The service's configuration. A file and the command line have the same keys.

mod options;
pub(crate) mod values;

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, ensure};
use serde_json::{Map, Value as Json};
use wardian_project::OptionError;
use wardian_project::settings_file::{Entry, entries, parse};
use wardian_service_operation::Confinement;

pub use self::options::{Flag, OPTIONS, OptionGroup, ServiceOption};

/// What `auto` stands for: the one confinement that keeps tenants apart. A weaker one must be asked for by name.
const AUTO: Confinement = Confinement::Bubblewrap;

/// The keys as an error lists them.
static SORTED_KEYS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let mut keys = Vec::from_iter(OPTIONS.iter().map(|option| option.key));
    keys.sort_unstable();
    keys
});

const DEFAULT_PORT: u16 = 7780;

/// Every path is absolute. If `key_file` or `plugins` is unset, it is in the data directory.
#[derive(Clone)]
pub struct Config {
    pub data_dir: PathBuf,
    pub key_file: Option<PathBuf>,
    pub listen: SocketAddr,
    pub metrics: Option<SocketAddr>,
    pub tls_certificate: Option<PathBuf>,
    pub tls_key: Option<PathBuf>,
    /// Allows an address other than loopback without TLS.
    pub plaintext: bool,
    /// The address at which others reach the service, with no `/` at its end. It is the issuer of the service's tokens.
    pub public_url: Option<String>,
    /// The identity provider at which people sign in, the service's client ID there, and the scopes to ask for.
    pub login_issuer: Option<String>,
    pub login_client: Option<String>,
    pub login_scope: String,
    /// The other identity providers whose tokens can be exchanged.
    pub trusted_issuer: Vec<String>,
    /// The Pulumi CLI. By default it is looked for on `PATH`.
    pub pulumi: Option<PathBuf>,
    pub plugins: Option<PathBuf>,
    /// Paths that every engine may read.
    pub share: Vec<PathBuf>,
    pub confinement: Confinement,
    /// How many operations run at once in this process, of all tenants together.
    pub concurrency: usize,
    /// The memory that they may use together. By default it is the machine's.
    pub memory: Option<u64>,
    /// The URL of the proxy that engines' connections go through, which may hold a password.
    pub proxy: Option<String>,
    /// The hosts that are reached without the proxy, in the form of `NO_PROXY`.
    pub no_proxy: String,
    pub cancel_time: Duration,
    pub drain_time: Duration,
    pub retention: Duration,
    pub audit_retention: Duration,
    pub min_free_disk: u64,
    /// A cluster's PostgreSQL: its URL, which may hold a password, and the folder that a path in the URL is relative
    /// to.
    pub database: Option<(String, PathBuf)>,
    pub temporal: Option<String>,
    pub temporal_namespace: String,
    /// How long a cluster's worker may be silent before its operations are taken from it.
    pub heartbeat_time: Duration,
}

impl Config {
    pub fn new(data_dir: PathBuf) -> Self {
        Self {
            data_dir,
            key_file: None,
            listen: (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into(),
            metrics: None,
            tls_certificate: None,
            tls_key: None,
            plaintext: false,
            public_url: None,
            login_issuer: None,
            login_client: None,
            login_scope: "openid profile email".into(),
            trusted_issuer: Vec::new(),
            pulumi: None,
            plugins: None,
            share: Vec::new(),
            confinement: AUTO,
            concurrency: 8,
            memory: None,
            proxy: None,
            no_proxy: String::new(),
            cancel_time: Duration::from_secs(30 * 60),
            drain_time: Duration::from_secs(10 * 60),
            retention: Duration::from_secs(30 * 24 * 3_600),
            audit_retention: Duration::from_secs(400 * 24 * 3_600),
            min_free_disk: 256 << 20,
            database: None,
            temporal: None,
            temporal_namespace: "default".into(),
            heartbeat_time: Duration::from_secs(30),
        }
    }

    pub(crate) fn key_file(&self) -> PathBuf {
        self.key_file.clone().unwrap_or_else(|| self.data_dir.join("key"))
    }

    /// Reads a file, whose paths are relative to its own folder, and then the flags that override it.
    pub fn read(file: Option<&Path>, flags: &Map<String, Json>) -> anyhow::Result<Self> {
        let here = env::current_dir().context("cannot find the current directory")?;
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(|value| here.join(value));
        let data_home = variable("XDG_DATA_HOME").or_else(|| Some(variable("HOME")?.join(".local/share")));
        let mut config = Self::new(data_home.map(|home| home.join("wardian")).unwrap_or_default());
        if let Some(file) = file {
            let name = file.display().to_string();
            let path = here.join(file);
            let keys = fs::read(&path).map_err(|error| error.to_string()).and_then(|bytes| parse(&bytes));
            let keys = keys.map_err(|problem| anyhow::anyhow!("cannot read `{name}`: {problem}"))?;
            let root = path.parent().unwrap_or(&here);
            for entry in entries(&name, "", &keys) {
                config.set(&entry, root)?;
            }
        }
        for entry in entries("the command line", "--", flags) {
            config.set(&entry, &here)?;
        }

        ensure!(config.data_dir.is_absolute(), "there is no home directory to keep data in; give `--data-dir`");
        ensure!(
            config.login_issuer.is_some() == config.login_client.is_some(),
            "signing in needs both `login-issuer` and `login-client`"
        );
        ensure!(
            config.trusted_issuer.is_empty() || config.public_url.is_some(),
            "`trusted-issuer` needs `public-url`, which is the audience that its tokens must have"
        );
        Ok(config)
    }

    fn set(&mut self, entry: &Entry, root: &Path) -> Result<(), OptionError> {
        let Some(option) = OPTIONS.iter().find(|option| option.key == entry.name) else {
            let keys = SORTED_KEYS.as_slice();
            return Err(entry.unknown_among(keys, &[("", keys)]));
        };
        if entry.value.is_null() {
            return Ok(());
        }
        (option.set)(self, entry, root)
    }
}
