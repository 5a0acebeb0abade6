//! The state that the API and the workers of one process share.

use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};
use tokio::sync::{Semaphore, watch};
use tokio_util::sync::CancellationToken;
use wardian_grants::Limit;
use wardian_project::Language;
use wardian_sandbox::Compiler;
use wardian_service_operation::{Cgroups, PathPolicy, StopSignal};
use wardian_service_store::{Lock, Records, Store};

use crate::Config;
use crate::compile::MAX_COMPILERS;
use crate::data::DataDir;
use crate::error::{Result, ServiceError};
use crate::identity::{Issuer, TrustedIssuers};
use crate::metrics::Metrics;
use crate::project::{Checkouts, Runtimes};
use crate::seal::ServiceKey;

/// The name of the fact that holds the key's fingerprint, by which a database recognizes its key.
pub(crate) const KEY_CHECK: &str = "key-check";

/// Operations share this many notifiers, so that a notifier never has to be created or removed.
const NOTIFIERS: usize = 1024;

/// What the service needs of the Wardian that it is part of.
#[derive(Clone)]
pub struct Installation {
    /// The `wardian` executable, which supervises engines and compiles uploads.
    pub executable: PathBuf,
    pub languages: &'static [&'static dyn Language],
}

pub(crate) struct AppState {
    pub config: Config,
    pub installation: Installation,
    pub data: DataDir,
    pub store: Store,
    pub key: ServiceKey,
    /// `None` if the service has no `public-url`.
    pub issuer: Option<Arc<Issuer>>,
    pub trusted_issuers: TrustedIssuers,
    pub compiler: Compiler,
    /// A permit for each child process that may compile.
    pub compilers: Semaphore,
    pub cgroups: Cgroups,
    pub checkouts: Checkouts,
    pub runtimes: Runtimes,
    pub path_policy: PathPolicy,
    pub metrics: Metrics,
    /// Cancelled once the process takes no more work.
    pub draining: CancellationToken,
    /// Stops every operation, including any that is just starting.
    pub stop_all: StopSignal,
    notifiers: Vec<watch::Sender<()>>,
    hasher: RandomState,
}

impl AppState {
    /// The state of a single machine's service, which keeps everything in its data directory.
    pub async fn standalone(config: Config, installation: Installation) -> anyhow::Result<Arc<Self>> {
        let data = DataDir::open(&config.data_dir)?;
        data.require_unmoved()?;
        let store = Store::new(data.open_records()?);
        Self::open(config, installation, data, store).await
    }

    pub async fn open(
        config: Config,
        installation: Installation,
        data: DataDir,
        store: Store,
    ) -> anyhow::Result<Arc<Self>> {
        let key_file = config.key_file();
        let file = key_file.clone();
        // The key is read or created in one transaction, since a cluster's first processes may start together.
        let key = store.write(Lock::All, move |records| open_key(records, &file)).await?;
        let issuer = match &config.public_url {
            Some(url) => Some(Arc::new(Issuer::open(url, &store, &key).await?)),
            None => None,
        };
        let plugins = config.plugins.clone().unwrap_or_else(|| data.join("plugins"));
        let private = data.private().chain([key_file]).chain(config.tls_key.clone()).collect();
        Ok(Arc::new(Self {
            issuer,
            trusted_issuers: TrustedIssuers::new(&config),
            compilers: Semaphore::new(MAX_COMPILERS),
            cgroups: Cgroups::find(),
            checkouts: Checkouts::new(data.join("projects")).context("cannot clear the folder `projects`")?,
            runtimes: Runtimes::new(installation.languages),
            installation,
            draining: CancellationToken::new(),
            stop_all: StopSignal::default(),
            compiler: Compiler::new(Some(data.join("cache")))?,
            path_policy: PathPolicy { private, plugins, shared: config.share.clone() },
            metrics: Metrics::new(),
            notifiers: (0..NOTIFIERS).map(|_| watch::Sender::new(())).collect(),
            hasher: RandomState::new(),
            config,
            data,
            store,
            key,
        }))
    }

    /// Notifies when something has been written about the operation. Notifiers are shared, so it may also be for
    /// another operation.
    pub fn notifier(&self, operation: &str) -> &watch::Sender<()> {
        &self.notifiers[self.hasher.hash_one(operation) as usize % NOTIFIERS]
    }

    /// New work is refused well before the disk is full, so that running engines can still write their states.
    pub fn require_disk_space(&self) -> Result<()> {
        if self.data.free_space() < self.config.min_free_disk {
            return Err(ServiceError::DiskNearlyFull { min_free: self.config.min_free_disk });
        }
        Ok(())
    }
}

fn open_key(records: &mut Records, file: &Path) -> anyhow::Result<ServiceKey> {
    let known = records.fact(KEY_CHECK)?;
    let key = ServiceKey::open(file, known.is_none())?;
    let check = key.fingerprint(&KEY_CHECK);
    match known {
        Some(known) => ensure!(known == check, "`{}` is not the key of this database", file.display()),
        None => records.add_fact(KEY_CHECK, &check)?,
    }
    Ok(key)
}

pub(crate) fn show_size(bytes: u64) -> String {
    Limit::Memory.show(bytes)
}
