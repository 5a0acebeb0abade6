//! The service's configuration. A file and the command line have the same keys.

use std::net::{Ipv4Addr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, ensure};
use serde_json::{Map, Value as Json};
use wardian_project::OptionError;
use wardian_project::keys::{Entry, entries, parse};
use wardian_service_operation::Confinement;

/// What `auto` stands for: the one confinement that keeps tenants apart. A weaker one must be asked for by name.
const AUTO: Confinement = Confinement::Bubblewrap;

const KEYS: &[&str] = &[
    "cancel-time",
    "concurrency",
    "confinement",
    "data-dir",
    "database",
    "drain-time",
    "heartbeat-time",
    "key-file",
    "listen",
    "metrics",
    "min-free-disk",
    "plaintext",
    "plugins",
    "pulumi",
    "retention",
    "share",
    "temporal",
    "temporal-namespace",
    "tls-certificate",
    "tls-key",
];

const DEFAULT_PORT: u16 = 7780;

/// Every path is absolute. One that is unset has its place in the data directory.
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
    /// By default it is looked for on `PATH`.
    pub pulumi: Option<PathBuf>,
    pub plugins: Option<PathBuf>,
    /// What every engine may read.
    pub share: Vec<PathBuf>,
    pub confinement: Confinement,
    /// How many operations run at once in this process, of all tenants together.
    pub concurrency: usize,
    pub cancel_time: Duration,
    pub drain_time: Duration,
    pub retention: Duration,
    pub min_free_disk: u64,
    /// A cluster's PostgreSQL: its URL, which may hold a password, and the folder that a path in that is relative to.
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
            pulumi: None,
            plugins: None,
            share: Vec::new(),
            confinement: AUTO,
            concurrency: 8,
            cancel_time: Duration::from_secs(30 * 60),
            drain_time: Duration::from_secs(10 * 60),
            retention: Duration::from_secs(30 * 24 * 3_600),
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
            let (name, path) = (file.display().to_string(), here.join(file));
            let keys = fs::read(&path).map_err(|error| error.to_string()).and_then(|bytes| parse(&bytes));
            let keys = keys.map_err(|problem| anyhow::anyhow!("cannot read `{name}`: {problem}"))?;
            entries(&name, "", &keys).try_for_each(|entry| config.set(&entry, path.parent().unwrap_or(&here)))?;
        }
        entries("the command line", "--", flags).try_for_each(|entry| config.set(&entry, &here))?;

        ensure!(config.data_dir.is_absolute(), "there is no home directory to keep data in; give `--data-dir`");
        Ok(config)
    }

    fn set(&mut self, entry: &Entry, root: &Path) -> Result<(), OptionError> {
        match entry.name {
            name if !KEYS.contains(&name) => return Err(entry.unknown_among(KEYS, &[("", KEYS)])),
            _ if entry.value.is_null() => {}
            "cancel-time" => self.cancel_time = time(entry)?,
            "concurrency" => self.concurrency = count(entry)? as usize,
            "confinement" => self.confinement = confinement(entry)?,
            "data-dir" => self.data_dir = entry.path(root)?,
            // An error would quote the value, so it is judged later.
            "database" => self.database = Some((entry.value.as_str().unwrap_or_default().trim().into(), root.into())),
            "drain-time" => self.drain_time = time(entry)?,
            "heartbeat-time" => self.heartbeat_time = heartbeat_time(entry)?,
            "key-file" => self.key_file = Some(entry.path(root)?),
            "listen" => self.listen = address(entry)?,
            "metrics" => self.metrics = Some(address(entry)?),
            "min-free-disk" => self.min_free_disk = size(entry)?,
            "plaintext" => self.plaintext = entry.flag()?,
            "plugins" => self.plugins = Some(entry.path(root)?),
            "pulumi" => self.pulumi = Some(entry.path(root)?),
            "retention" => self.retention = time(entry)?,
            "share" => self.share = entry.items().iter().map(|item| item.path(root)).collect::<Result<_, _>>()?,
            "temporal" => self.temporal = Some(entry.text("Temporal's address, such as `127.0.0.1:7233`")?),
            "temporal-namespace" => self.temporal_namespace = entry.text("a namespace's name")?,
            "tls-certificate" => self.tls_certificate = Some(entry.path(root)?),
            _ => self.tls_key = Some(entry.path(root)?),
        }
        Ok(())
    }
}

fn time(entry: &Entry) -> Result<Duration, OptionError> {
    const CENTURY: Duration = Duration::from_secs(100 * 365 * 24 * 3_600);
    let time = entry.duration().map(|time| time.min(CENTURY));
    time.ok_or_else(|| entry.mistyped("a time with its unit, such as `30s`, `10m` or `90d`"))
}

fn heartbeat_time(entry: &Entry) -> Result<Duration, OptionError> {
    let time = entry.duration().filter(|time| (Duration::from_secs(2)..=Duration::from_secs(3_600)).contains(time));
    time.ok_or_else(|| entry.mistyped("a time from `2s` to `1h`"))
}

pub(crate) fn size(entry: &Entry) -> Result<u64, OptionError> {
    entry.size().ok_or_else(|| entry.mistyped("a size, such as `512MiB` (a bare number counts bytes)"))
}

pub(crate) fn count(entry: &Entry) -> Result<u32, OptionError> {
    let number = entry.number().or_else(|| entry.value.as_str()?.trim().replace('_', "").parse().ok());
    let count = number.filter(|number| (1..=1_000_000).contains(number)).map(|number| number as u32);
    count.ok_or_else(|| entry.mistyped("a whole number from 1 to 1000000"))
}

fn address(entry: &Entry) -> Result<SocketAddr, OptionError> {
    const EXPECTED: &str = "an IP address with a port, such as `127.0.0.1:7780` or `0.0.0.0:7780`";
    entry.text(EXPECTED)?.replace("localhost:", "127.0.0.1:").parse().map_err(|_| entry.mistyped(EXPECTED))
}

fn confinement(entry: &Entry) -> Result<Confinement, OptionError> {
    const EXPECTED: &str = "`auto`, `bubblewrap`, `landlock` or `none`";
    match entry.text(EXPECTED)?.to_ascii_lowercase().as_str() {
        "auto" => Ok(AUTO),
        name => Confinement::ALL.into_iter().find(|it| it.to_string() == name).ok_or_else(|| entry.mistyped(EXPECTED)),
    }
}
