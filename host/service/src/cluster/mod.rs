//! The service on many machines: its records and states in PostgreSQL, and its dispatch through Temporal.

mod api_server;
mod buckets;
mod migrate;
mod offers;
mod worker;

use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use tokio::sync::Notify;
use wardian_service_postgres::{Address, Leases, Postgres};
use wardian_service_store::{Operation, Store};
use wardian_service_temporal::{Temporal, Ticket};

use self::buckets::Buckets;
pub use self::migrate::migrate;
use crate::Config;
use crate::data::{DataDir, MOVED, RECORDS};
use crate::hub::Hub;

/// What each process of a cluster has.
pub(crate) struct Member {
    hub: Arc<Hub>,
    database: Postgres,
    temporal: Temporal,
    leases: Arc<Leases>,
    /// Some operation's turn may have come.
    stirred: Notify,
}

pub(crate) async fn join(config: Config) -> anyhow::Result<Arc<Member>> {
    let address = config.temporal.clone().filter(|_| config.database.is_some());
    let address = address.context("a cluster needs both `--database` and `--temporal`")?;
    let data = DataDir::open(&config.data_dir)?;
    ensure!(
        !data.join(RECORDS).exists() || data.join(MOVED).exists(),
        "`{}` has a single machine's stacks; move them with `wardian migrate`, or choose another `--data-dir`",
        config.data_dir.display()
    );
    let own = config.clone();
    let database = tokio::task::spawn_blocking(move || open_database(&own)).await??;
    let hub = Hub::open(config, data, Store::new(database.clone()), Box::new(Buckets(database.clone()))).await?;

    let Config { temporal_namespace, heartbeat_time, .. } = &hub.config;
    let name = wardian_service_operation::hex(&hub.key.fingerprint(&"cluster")[..4]);
    let temporal = Temporal::connect(&address, temporal_namespace, &name, *heartbeat_time).await;
    let temporal = temporal.with_context(|| format!("cannot use Temporal at {address}"))?;
    let leases = Leases::new(database.clone(), *heartbeat_time);
    Ok(Arc::new(Member { hub, database, temporal, leases, stirred: Notify::new() }))
}

impl Member {
    pub fn hub(&self) -> Arc<Hub> {
        Arc::clone(&self.hub)
    }
}

fn open_database(config: &Config) -> anyhow::Result<Postgres> {
    let (url, root) = config.database.as_ref().context("give the cluster's `--database`")?;
    let address = Address::parse(url, std::env::var("PGPASSWORD").ok(), root);
    let address = address.map_err(|problem| anyhow!("cannot use the option `database`: {problem}"))?;
    Postgres::open(address.clone()).with_context(|| format!("cannot use the database {address}"))
}

fn ticket(operation: &Operation) -> Ticket<'_> {
    Ticket { tenant: &operation.tenant, stack: &operation.stack, operation: &operation.id }
}
