//! Transactions for asynchronous callers.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use tokio::sync::Semaphore;

use crate::{Access, Database, Error, Lock, Operation, Records};

/// Each reader takes a thread and a connection.
const MAX_READERS: usize = 4;

/// Clones share one database.
#[derive(Clone)]
pub struct Store {
    database: Arc<dyn Database>,
    readers: Arc<Semaphore>,
    writers: Arc<Semaphore>,
}

impl Store {
    pub fn new(database: impl Database) -> Self {
        let readers = Arc::new(Semaphore::new(MAX_READERS));
        let writers = Arc::new(Semaphore::new(database.max_writers()));
        Self { database: Arc::new(database), readers, writers }
    }

    pub async fn read<T: Send + 'static, E: From<Error> + Send + 'static>(
        &self,
        work: impl FnOnce(&mut Records) -> Result<T, E> + Send + 'static,
    ) -> Result<T, E> {
        self.run_blocking(&self.readers, |database| transact(database, Access::Read, work)).await
    }

    /// Commits if `work` succeeds. Once the transaction has begun, dropping the future does not stop it.
    pub async fn write<T: Send + 'static, E: From<Error> + Send + 'static>(
        &self,
        lock: Lock,
        work: impl FnOnce(&mut Records) -> Result<T, E> + Send + 'static,
    ) -> Result<T, E> {
        self.run_blocking(&self.writers, move |database| transact(database, Access::Write(lock), work)).await
    }

    /// Writes what belongs to a running operation alone, with no lock but that of its row. Returns `false`, and writes
    /// nothing, if the operation has lost the claim in `operation`.
    pub async fn write_claimed(
        &self,
        operation: Arc<Operation>,
        work: impl FnOnce(&mut Records, &Operation) -> Result<(), Error> + Send + 'static,
    ) -> Result<bool, Error> {
        let write = move |records: &mut Records| {
            let is_claimed = records.lock_claim(&operation)?;
            if is_claimed {
                work(records, &operation)?;
            }
            Ok(is_claimed)
        };
        self.write(Lock::Rows, write).await
    }

    /// Gives the audit entries that have been written so far their places in the log.
    pub async fn flush_audit(&self) -> Result<(), Error> {
        if self.read(|records| records.has_queued_audit()).await? {
            self.write(Lock::Audit, |records| records.flush_audit()).await?;
        }
        Ok(())
    }

    /// Writes a consistent copy to a new file, as a SQLite database.
    pub async fn copy_to(&self, path: PathBuf) -> Result<(), Error> {
        self.run_blocking(&self.readers, move |database| database.copy_to(&path)).await
    }

    async fn run_blocking<T: Send + 'static, E: From<Error> + Send + 'static>(
        &self,
        permits: &Arc<Semaphore>,
        work: impl FnOnce(&dyn Database) -> Result<T, E> + Send + 'static,
    ) -> Result<T, E> {
        let database = Arc::clone(&self.database);
        let permit = Arc::clone(permits).acquire_owned().await;
        let task = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            work(&*database)
        });
        task.await.map_err(|error| Error::Failed(error.to_string()))?
    }
}

/// Runs `work` in one transaction, which is committed if it succeeds. This blocks.
pub fn transact<T, E: From<Error>>(
    database: &dyn Database,
    access: Access,
    work: impl FnOnce(&mut Records) -> Result<T, E>,
) -> Result<T, E> {
    let mut transaction = database.begin(access)?;
    let result = work(&mut Records::new(&mut *transaction))?;
    transaction.commit()?;
    Ok(result)
}

/// The current time as the records store it, in milliseconds since 1970.
pub fn now() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as i64)
}
