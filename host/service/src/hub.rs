//! What the API and the work have in common.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;
use std::sync::Arc;

use anyhow::ensure;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use wardian_grants::Limit;
use wardian_sandbox::Compiler;
use wardian_service_operation::{Privacy, Stop};
use wardian_service_store::{Records, Store};

use crate::Config;
use crate::data::DataDir;
use crate::error::{Result, ServiceError};
use crate::metrics::Metrics;
use crate::seal::ServiceKey;
use crate::state::{Backend, Folders};

/// The fact by which a database knows its key.
pub(crate) const KEY_CHECK: &str = "key-check";

/// Operations share this many bells, so that a bell needs no making or removing.
const BELLS: usize = 1024;

pub(crate) struct Hub {
    pub config: Config,
    pub data: DataDir,
    pub store: Store,
    pub key: ServiceKey,
    pub backend: Box<dyn Backend>,
    pub compiler: Compiler,
    pub privacy: Privacy,
    pub metrics: Metrics,
    /// No more work is taken.
    pub draining: CancellationToken,
    /// Stops every operation, including any that is just starting.
    pub stop_all: Stop,
    bells: Vec<watch::Sender<()>>,
    hasher: RandomState,
}

impl Hub {
    /// That of a single machine, which keeps everything in its data directory.
    pub async fn alone(config: Config) -> anyhow::Result<Arc<Self>> {
        let data = DataDir::open(&config.data_dir)?;
        data.require_unmoved()?;
        let (store, backend) = (Store::new(data.open_records()?), Box::new(Folders::new(data.join("state"))));
        Self::open(config, data, store, backend).await
    }

    pub async fn open(
        config: Config,
        data: DataDir,
        store: Store,
        backend: Box<dyn Backend>,
    ) -> anyhow::Result<Arc<Self>> {
        let key_file = config.key_file();
        let file = key_file.clone();
        // In one transaction, since a cluster's first processes may start together.
        let key = store.write(move |records| open_key(records, &file)).await?;
        let plugins = config.plugins.clone().unwrap_or_else(|| data.join("plugins"));
        let private = data.private().chain([key_file]).chain(config.tls_key.clone()).collect();
        Ok(Arc::new(Self {
            backend,
            draining: CancellationToken::new(),
            stop_all: Stop::default(),
            compiler: Compiler::new(Some(data.join("cache")))?,
            privacy: Privacy { private, plugins, shared: config.share.clone() },
            metrics: Metrics::new(),
            bells: (0..BELLS).map(|_| watch::Sender::new(())).collect(),
            hasher: RandomState::new(),
            config,
            data,
            store,
            key,
        }))
    }

    /// Rings when something has been written about the operation, and now and then for another.
    pub fn bell(&self, operation: &str) -> &watch::Sender<()> {
        &self.bells[self.hasher.hash_one(operation) as usize % BELLS]
    }

    /// New work is refused well before the disk is full, so that running engines can still write their states.
    pub fn require_room(&self) -> Result<()> {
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
