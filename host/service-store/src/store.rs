//! Transactions for asynchronous callers.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use tokio::sync::Semaphore;

use crate::{Access, Database, Error, Operation, Records};

/// Each reader takes a thread and a connection.
const MAX_READERS: usize = 4;

/// Clones share one database.
#[derive(Clone)]
pub struct Store {
    database: Arc<dyn Database>,
    readers: Arc<Semaphore>,
    writer: Arc<Semaphore>,
}

impl Store {
    pub fn new(database: impl Database) -> Self {
        let readers = Arc::new(Semaphore::new(MAX_READERS));
        let writer = Arc::new(Semaphore::new(1));
        Self { database: Arc::new(database), readers, writer }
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
        work: impl FnOnce(&mut Records) -> Result<T, E> + Send + 'static,
    ) -> Result<T, E> {
        self.run_blocking(&self.writer, |database| transact(database, Access::Write, work)).await
    }

    /// Adds events, unless the operation has lost its claim. A cluster's other processes do not wait for this.
    pub async fn add_claimed_events(&self, operation: Arc<Operation>, bodies: Arc<Vec<Vec<u8>>>) -> Result<(), Error> {
        let add = move |records: &mut Records| {
            if records.lock_claim(&operation)? {
                records.add_events(&operation.id, &bodies)?;
            }
            Ok(())
        };
        self.run_blocking(&self.writer, |database| transact(database, Access::RowWrite, add)).await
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

fn transact<T, E: From<Error>>(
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
