//! Leases: names that a process holds for as long as it keeps renewing them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::json;
use tokio::sync::Notify;
use wardian_service_store::SqlValue;

use crate::rate_limit::microseconds;
use crate::{Postgres, Result};

/// Renewing also puts back the leases that a crash of the server has lost.
const RENEW: &str = "INSERT INTO leases SELECT key, value, clock() + ?2 FROM json_each_text(?1::JSON)
    ON CONFLICT (name) DO UPDATE SET expires = excluded.expires";

/// Skipping the rows that are locked rules out a deadlock with a renewal.
const RELEASE: &str = "DELETE FROM leases WHERE name IN (
    SELECT name FROM leases WHERE expires < (SELECT clock()) OR name IN (SELECT json_array_elements_text(?1::JSON))
    FOR UPDATE SKIP LOCKED)";

/// One process's leases.
pub struct Leases {
    database: Postgres,
    term: Duration,
    lease_set: Mutex<LeaseSet>,
    has_released: Notify,
}

#[derive(Default)]
struct LeaseSet {
    /// Each lease's pool, by the lease's name.
    held: BTreeMap<String, String>,
    released: Vec<String>,
}

/// Dropping a lease releases it.
pub struct Lease {
    leases: Arc<Leases>,
    name: String,
}

impl Leases {
    /// A lease lapses once it has not been renewed for a `term`.
    pub fn new(database: Postgres, term: Duration) -> Arc<Self> {
        Arc::new(Self { database, term, lease_set: Mutex::default(), has_released: Notify::new() })
    }

    /// The name must be unique in the cluster.
    pub async fn take(self: &Arc<Self>, name: String, pool: &str) -> Result<Lease> {
        let lease = Lease { leases: Arc::clone(self), name: name.clone() };
        let pool_by_name = json!({&name: pool});
        self.database.statement(RENEW, [SqlValue::Text(pool_by_name.to_string()), microseconds(self.term)]).await?;
        self.lease_set().held.insert(name, pool.into());
        Ok(lease)
    }

    /// Whether any process holds the lease.
    pub async fn is_held(&self, name: &str) -> Result<bool> {
        let sql = "SELECT FROM leases WHERE name = ?1 AND expires > clock()";
        Ok(!self.database.statement(sql, [SqlValue::Text(name.into())]).await?.is_empty())
    }

    /// The leases of all processes in the pools that start with `prefix`. Each pair is a lease's name, and its pool
    /// without the prefix.
    pub async fn list(&self, prefix: &str) -> Result<Vec<(String, String)>> {
        let sql = "SELECT name, substr(pool, length(?1) + 1) FROM leases
            WHERE starts_with(pool, ?1) AND expires > (SELECT clock()) ORDER BY name";
        let rows = self.database.statement(sql, [SqlValue::Text(prefix.into())]).await?;
        let pair = |row: Vec<SqlValue>| match &row[..] {
            [SqlValue::Text(name), SqlValue::Text(rest)] => Some((name.clone(), rest.clone())),
            _ => None,
        };
        Ok(rows.into_iter().filter_map(pair).collect())
    }

    /// Whether all processes together hold more than `limit` leases in the pool.
    pub async fn has_more_than(&self, limit: u32, pool: &str) -> Result<bool> {
        let sql = "SELECT FROM leases WHERE pool = ?1 AND expires > (SELECT clock()) OFFSET ?2 LIMIT 1";
        let parameters = [SqlValue::Text(pool.into()), SqlValue::Integer(limit.into())];
        Ok(!self.database.statement(sql, parameters).await?.is_empty())
    }

    /// Renews and releases leases for ever. One task does both, so that a renewal never brings a released lease back.
    pub async fn maintain<Never>(&self) -> Never {
        let mut renewals = tokio::time::interval(self.term / 4);
        renewals.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        loop {
            let outcome = tokio::select! {
                biased;
                _ = renewals.tick() => self.renew().await,
                () = self.has_released.notified() => self.release().await,
            };
            if let Err(error) = outcome {
                tracing::warn!(%error, "leases could not be kept");
            }
        }
    }

    async fn renew(&self) -> Result<()> {
        let held = self.lease_set().held.clone();
        if !held.is_empty() {
            self.database.statement(RENEW, [SqlValue::Text(json!(held).to_string()), microseconds(self.term)]).await?;
        }
        Ok(())
    }

    /// If this fails, the released leases lapse by themselves.
    async fn release(&self) -> Result<()> {
        let released = std::mem::take(&mut self.lease_set().released);
        self.database.statement(RELEASE, [SqlValue::Text(json!(released).to_string())]).await.map(drop)
    }

    fn lease_set(&self) -> MutexGuard<'_, LeaseSet> {
        self.lease_set.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut lease_set = self.leases.lease_set();
        lease_set.held.remove(&self.name);
        lease_set.released.push(std::mem::take(&mut self.name));
        self.leases.has_released.notify_one();
    }
}
