//! Names that are held for as long as a process lives and says so.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde_json::json;
use tokio::sync::Notify;
use wardian_service_store::Cell;

use crate::pace::microseconds;
use crate::{Postgres, Result};

/// It puts back those that a crash of the server has lost.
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
    book: Mutex<Book>,
    has_released: Notify,
}

#[derive(Default)]
struct Book {
    /// With the pool of each.
    held: BTreeMap<String, String>,
    released: Vec<String>,
}

/// Dropping it releases it.
pub struct Lease {
    leases: Arc<Leases>,
    name: String,
}

impl Leases {
    /// A lease lapses once it has not been renewed for a `term`.
    pub fn new(database: Postgres, term: Duration) -> Arc<Self> {
        Arc::new(Self { database, term, book: Mutex::default(), has_released: Notify::new() })
    }

    /// The name must be one that nobody else has.
    pub async fn take(self: &Arc<Self>, name: String, pool: &str) -> Result<Lease> {
        let (lease, own) = (Lease { leases: Arc::clone(self), name: name.clone() }, json!({&name: pool}));
        self.database.statement(RENEW, [Cell::Text(own.to_string()), microseconds(self.term)]).await?;
        self.book().held.insert(name, pool.into());
        Ok(lease)
    }

    /// By any process.
    pub async fn is_held(&self, name: &str) -> Result<bool> {
        let sql = "SELECT FROM leases WHERE name = ?1 AND expires > clock()";
        Ok(!self.database.statement(sql, [Cell::Text(name.into())]).await?.is_empty())
    }

    /// Of all processes together.
    pub async fn has_more_than(&self, most: u32, pool: &str) -> Result<bool> {
        let sql = "SELECT FROM leases WHERE pool = ?1 AND expires > (SELECT clock()) OFFSET ?2 LIMIT 1";
        Ok(!self.database.statement(sql, [Cell::Text(pool.into()), Cell::Integer(most.into())]).await?.is_empty())
    }

    /// Renews and releases. One task does both, so that a renewal never brings a released lease back.
    pub async fn keep<Never>(&self) -> Never {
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
        let held = self.book().held.clone();
        if !held.is_empty() {
            self.database.statement(RENEW, [Cell::Text(json!(held).to_string()), microseconds(self.term)]).await?;
        }
        Ok(())
    }

    /// If it fails, they lapse.
    async fn release(&self) -> Result<()> {
        let released = std::mem::take(&mut self.book().released);
        self.database.statement(RELEASE, [Cell::Text(json!(released).to_string())]).await.map(drop)
    }

    fn book(&self) -> MutexGuard<'_, Book> {
        self.book.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut book = self.leases.book();
        book.held.remove(&self.name);
        book.released.push(std::mem::take(&mut self.name));
        self.leases.has_released.notify_one();
    }
}
