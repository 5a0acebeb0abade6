//! The service on many machines: its records in PostgreSQL, and its dispatch through Temporal.

mod api_server;
mod migrate;
mod offers;
mod upgrade;
mod worker;

use std::sync::Arc;

use anyhow::{Context, anyhow, bail, ensure};
use tokio::sync::Notify;
use wardian_service_postgres::{Address, Leases, Postgres};
use wardian_service_store::{Operation, Store};
use wardian_service_temporal::{OperationRef, Temporal};

pub use self::migrate::migrate;
use crate::Config;
use crate::app_state::{AppState, Installation};
use crate::data::{DataDir, MOVED, RECORDS};

/// A worker holds a lease on its name. The pool is this text, and then its concurrency.
const WORKER_POOLS: &str = "workers/";

/// The pool of a claim's lease is this text, and then its worker's name.
const CLAIM_POOLS: &str = "claims/";

/// One process of a cluster, which is an API server or a worker.
pub(crate) struct ClusterNode {
    app: Arc<AppState>,
    database: Postgres,
    temporal: Temporal,
    leases: Arc<Leases>,
    /// Notified when some operation's turn may have come.
    queue_changed: Notify,
}

pub(crate) async fn join(config: Config, installation: Installation) -> anyhow::Result<Arc<ClusterNode>> {
    let (Some(address), Some(_)) = (config.temporal.clone(), &config.database) else {
        bail!("a cluster needs both `--database` and `--temporal`");
    };
    let data = DataDir::open(&config.data_dir)?;
    ensure!(
        !data.join(RECORDS).exists() || data.join(MOVED).exists(),
        "`{}` has a single machine's stacks; move them with `wardian migrate`, or choose another `--data-dir`",
        config.data_dir.display()
    );
    let database_config = config.clone();
    let database = tokio::task::spawn_blocking(move || open_database(&database_config)).await??;
    let app = AppState::open(config, installation, data, Store::new(database.clone())).await?;

    let Config { temporal_namespace, heartbeat_time, .. } = &app.config;
    let name = wardian_service_operation::hex(&app.key.fingerprint(&"cluster")[..4]);
    let temporal = Temporal::connect(&address, temporal_namespace, &name, *heartbeat_time).await;
    let temporal = temporal.with_context(|| format!("cannot use Temporal at {address}"))?;
    let leases = Leases::new(database.clone(), *heartbeat_time);
    Ok(Arc::new(ClusterNode { app, database, temporal, leases, queue_changed: Notify::new() }))
}

impl ClusterNode {
    pub fn app(&self) -> Arc<AppState> {
        Arc::clone(&self.app)
    }
}

fn open_database(config: &Config) -> anyhow::Result<Postgres> {
    let (url, root) = config.database.as_ref().context("give the cluster's `--database`")?;
    let address = Address::parse(url, std::env::var("PGPASSWORD").ok(), root);
    let address = address.map_err(|problem| anyhow!("cannot use the option `database`: {problem}"))?;
    let database = Postgres::open(address.clone()).with_context(|| format!("cannot use the database {address}"))?;
    upgrade::adopt_tables(&database).context("cannot migrate the stacks' states; nothing has changed")?;
    Ok(database)
}

fn operation_ref(operation: &Operation) -> OperationRef<'_> {
    OperationRef { tenant: &operation.tenant, stack: &operation.stack, operation: &operation.id }
}
