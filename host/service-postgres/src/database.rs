//! Transactions, on a pool of connections.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ring::digest::{SHA256, digest};
use tokio::sync::Semaphore;
use wardian_service_store::{Access, Database, Error, Lock, SqlValue, Sqlite, Transaction, copy_records};

use crate::connection::Connection;
use crate::{Address, Result, schema};

/// Further connections are closed after their use.
const MAX_IDLE: usize = 12;

/// How many transactions of one process write at once.
const MAX_WRITERS: usize = 4;

/// The first key of each kind of advisory lock. The second is 0, or a hash of a tenant's name.
const TENANT_LOCKS: i32 = 1;
const QUEUE_LOCK: i32 = 2;
const AUDIT_LOCK: i32 = 3;

/// How many single statements run at once. Each takes a thread and a connection.
const MAX_STATEMENTS: usize = 4;

/// Begins a transaction that takes locks. If the process freezes, the server soon ends the transaction.
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '5s'";

const BEGIN_READING: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

/// Clones share their connections.
#[derive(Clone)]
pub struct Postgres {
    pub address: Arc<Address>,
    idle: Arc<Mutex<Vec<Connection>>>,
    statements: Arc<Semaphore>,
}

/// When a transaction ends, its connection goes back to the idle pool.
struct PostgresTransaction<'a> {
    database: &'a Postgres,
    connection: Option<Connection>,
    /// After a failed statement, PostgreSQL answers a commit by rolling back, with no error.
    has_failed: bool,
}

impl Postgres {
    /// Checks that the server is suitable, and brings the schema up to date. This blocks.
    pub fn open(address: Address) -> Result<Self> {
        let connection = Connection::open(&address)?;
        schema::prepare(&connection)?;
        let idle = Arc::new(Mutex::new(vec![connection]));
        let statements = Arc::new(Semaphore::new(MAX_STATEMENTS));
        Ok(Self { address: Arc::new(address), idle, statements })
    }

    /// Runs one statement outside any transaction. If a connection breaks, the statement may run twice.
    pub(crate) async fn statement<const N: usize>(
        &self,
        sql: &'static str,
        parameters: [SqlValue; N],
    ) -> Result<Vec<Vec<SqlValue>>> {
        let database = self.clone();
        let permit = Arc::clone(&self.statements).acquire_owned().await;
        let task = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            let (connection, rows) = database.connection(|it| it.query(sql, &parameters))?;
            database.return_to_pool(connection);
            Ok(rows)
        });
        task.await.map_err(|error| Error::Failed(error.to_string()))?
    }

    fn begin_with(&self, begin: &str) -> Result<Box<PostgresTransaction<'_>>> {
        let (connection, ()) = self.connection(|it| it.script(begin))?;
        Ok(Box::new(PostgresTransaction { database: self, connection: Some(connection), has_failed: false }))
    }

    /// Takes a connection and runs `first_use` on it. Only that shows whether an idle connection has broken, and if it
    /// has, the other idle connections have too.
    fn connection<T>(&self, first_use: impl Fn(&Connection) -> Result<T>) -> Result<(Connection, T)> {
        let idle = self.idle().pop();
        if let Some(connection) = idle {
            match first_use(&connection) {
                Err(Error::Unreachable(_)) => self.idle().clear(),
                result => return Ok((connection, result?)),
            }
        }
        let connection = Connection::open(&self.address)?;
        let result = first_use(&connection)?;
        Ok((connection, result))
    }

    fn return_to_pool(&self, connection: Connection) {
        let mut idle = self.idle();
        if idle.len() < MAX_IDLE {
            idle.push(connection);
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The statements that take a lock. Each lock conflicts with [`schema::LOCK`].
fn statements_for(lock: &Lock) -> String {
    let shared = "LOCK TABLE versions IN ROW SHARE MODE";
    let advisory = |kind, key: i32| format!("{shared}; SELECT pg_advisory_xact_lock({kind}, {key})");
    match lock {
        Lock::All => schema::LOCK.into(),
        Lock::Tenant(name) => {
            let hash = digest(&SHA256, name.as_bytes());
            let bytes = hash.as_ref();
            advisory(TENANT_LOCKS, i32::from_be_bytes([0, bytes[0], bytes[1], bytes[2]]))
        }
        Lock::Queue => advisory(QUEUE_LOCK, 0),
        Lock::Audit => advisory(AUDIT_LOCK, 0),
        Lock::Rows => shared.into(),
    }
}

/// Lets a transaction take as long as it needs.
pub fn lift_time_limits(transaction: &mut dyn Transaction) -> Result<()> {
    for limit in ["idle_in_transaction_session_timeout", "transaction_timeout"] {
        transaction.execute(&format!("SET LOCAL {limit} = 0"), &[])?;
    }
    Ok(())
}

impl Database for Postgres {
    fn begin(&self, access: Access) -> Result<Box<dyn Transaction + '_>> {
        let Access::Write(lock) = access else { return Ok(self.begin_with(BEGIN_READING)?) };
        let transaction = self.begin_with(&format!("{BEGIN}; {}", statements_for(&lock)))?;
        // A newer Wardian may have joined since this one started.
        schema::pending(transaction.connection())?;
        Ok(transaction)
    }

    fn max_writers(&self) -> usize {
        MAX_WRITERS
    }

    fn copy_to(&self, path: &Path) -> Result<()> {
        let copy = Sqlite::open(path)?;
        let mut from = self.begin(Access::Read)?;
        let mut to = copy.begin(Access::Write(Lock::All))?;
        lift_time_limits(&mut *from)?;
        copy_records(&mut *from, &mut *to)?;
        to.commit()
    }
}

impl PostgresTransaction<'_> {
    fn connection(&self) -> &Connection {
        self.connection.as_ref().expect("only the end of a transaction takes its connection")
    }

    fn end(&mut self, sql: &str) -> Result<()> {
        let Some(connection) = self.connection.take() else { return Ok(()) };
        connection.script(sql)?;
        self.database.return_to_pool(connection);
        Ok(())
    }
}

impl Transaction for PostgresTransaction<'_> {
    fn execute(&mut self, sql: &str, parameters: &[SqlValue]) -> Result<u64> {
        self.connection().execute(sql, parameters).inspect_err(|_| self.has_failed = true)
    }

    fn query(&mut self, sql: &str, parameters: &[SqlValue]) -> Result<Vec<Vec<SqlValue>>> {
        self.connection().query(sql, parameters).inspect_err(|_| self.has_failed = true)
    }

    fn commit(mut self: Box<Self>) -> Result<()> {
        if self.has_failed {
            Err(Error::Failed("a statement failed, so nothing was changed".into()))
        } else {
            self.end("COMMIT")
        }
    }
}

impl Drop for PostgresTransaction<'_> {
    fn drop(&mut self) {
        // A connection that cannot roll back is closed, which rolls it back too.
        let _ = self.end("ROLLBACK");
    }
}
