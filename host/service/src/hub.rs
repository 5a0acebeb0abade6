//! What the API and the work have in common.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use anyhow::{Context, ensure};
use tokio::sync::watch;
use tonic::Code;
use wardian_grants::Limit;
use wardian_operation::Privacy;
use wardian_sandbox::Compiler;
use wardian_store::{Sqlite, Store};

use crate::Config;
use crate::data::DataDir;
use crate::metrics::Metrics;
use crate::refusal::{Result, refuse};
use crate::seal::ServiceKey;
use crate::state::{Backend, Folders};

/// The fact by which a database knows its key.
const KEY_CHECK: &str = "key-check";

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
    bells: Vec<watch::Sender<()>>,
    hasher: RandomState,
}

impl Hub {
    pub async fn open(config: Config) -> anyhow::Result<Arc<Self>> {
        let data = DataDir::open(&config.data_dir)?;
        let database = Sqlite::open(&data.database());
        let store = Store::new(database.with_context(|| format!("cannot open `{}`", data.database().display()))?);

        let key_file = config.key_file.clone().unwrap_or_else(|| data.join("key"));
        let known = store.read(|records| records.fact(KEY_CHECK)).await?;
        let key = ServiceKey::open(&key_file, known.is_none())?;
        let check = key.fingerprint(&KEY_CHECK);
        match known {
            Some(known) => ensure!(known == check, "`{}` is not the key of this database", key_file.display()),
            None => store.write(move |records| records.add_fact(KEY_CHECK, &check)).await?,
        }

        let plugins = config.plugins.clone().unwrap_or_else(|| data.join("plugins"));
        let private = data.private().chain([key_file]).chain(config.tls_key.clone()).collect();
        Ok(Arc::new(Self {
            backend: Box::new(Folders::new(data.join("state"))),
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

    /// Rings when this process has written something about the operation, and now and then for another.
    pub fn bell(&self, operation: &str) -> &watch::Sender<()> {
        &self.bells[self.hasher.hash_one(operation) as usize % BELLS]
    }

    /// New work is refused well before the disk is full, so that running engines can still write their states.
    pub fn require_room(&self) -> Result<()> {
        if self.data.free_space() >= self.config.min_free_disk {
            return Ok(());
        }
        let least = show_size(self.config.min_free_disk);
        let message = format!("the service's disk is nearly full: its operator has to free {least} (`min-free-disk`)");
        refuse(Code::ResourceExhausted, message)
    }
}

pub(crate) fn show_size(bytes: u64) -> String {
    Limit::Memory.show(bytes)
}
