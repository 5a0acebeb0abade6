//! Transactions, on connections that are kept for the next.

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::Semaphore;
use wardian_service_store::{Access, Cell, Database, Error, Sqlite, Transaction, copy_records};

use crate::connection::Connection;
use crate::{Address, Result, schema};

/// Any more are closed after their use.
const MAX_IDLE: usize = 8;

/// How many single statements run at once. Each takes a thread and a connection.
const MAX_STATEMENTS: usize = 4;

/// For a transaction that takes locks. If its process freezes, the server soon ends it.
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '5s'";

const BEGIN_READING: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";

/// Clones share their connections.
#[derive(Clone)]
pub struct Postgres {
    pub address: Arc<Address>,
    idle: Arc<Mutex<Vec<Connection>>>,
    statements: Arc<Semaphore>,
}

/// A transaction. Its connection goes back to the idle ones.
struct Session<'a> {
    database: &'a Postgres,
    connection: Option<Connection>,
    /// After a failed statement, PostgreSQL answers a commit by rolling back, with no error.
    has_failed: bool,
}

impl Postgres {
    /// Checks that the server will do, and brings the schema up to date. It blocks.
    pub fn open(address: Address) -> Result<Self> {
        let connection = Connection::open(&address)?;
        schema::prepare(&connection)?;
        let (idle, statements) = (Arc::new(Mutex::new(vec![connection])), Arc::new(Semaphore::new(MAX_STATEMENTS)));
        Ok(Self { address: Arc::new(address), idle, statements })
    }

    /// A transaction that does not change the records, and so does without their lock. It blocks.
    pub fn aside<T>(&self, work: impl FnOnce(&mut dyn Transaction) -> Result<T>) -> Result<T> {
        let mut session = self.session(BEGIN)?;
        let result = work(&mut *session)?;
        session.commit().map(|()| result)
    }

    /// Runs one statement by itself. It may run twice, if a connection breaks.
    pub(crate) async fn statement<const N: usize>(
        &self,
        sql: &'static str,
        parameters: [Cell; N],
    ) -> Result<Vec<Vec<Cell>>> {
        let (database, turn) = (self.clone(), Arc::clone(&self.statements).acquire_owned().await);
        let task = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            let (connection, rows) = database.connection(|it| it.query(sql, &parameters))?;
            database.keep(connection);
            Ok(rows)
        });
        task.await.map_err(|error| Error::Failed(error.to_string()))?
    }

    fn session(&self, begin: &str) -> Result<Box<Session<'_>>> {
        let (connection, ()) = self.connection(|it| it.script(begin))?;
        Ok(Box::new(Session { database: self, connection: Some(connection), has_failed: false }))
    }

    /// Only its first use shows that an idle connection has broken, and then the others have too.
    fn connection<T>(&self, first_use: impl Fn(&Connection) -> Result<T>) -> Result<(Connection, T)> {
        let idle = self.idle().pop();
        if let Some(connection) = idle {
            match first_use(&connection) {
                Err(Error::Unreachable(_)) => self.idle().clear(),
                result => return result.map(|it| (connection, it)),
            }
        }
        let connection = Connection::open(&self.address)?;
        first_use(&connection).map(|it| (connection, it))
    }

    fn keep(&self, connection: Connection) {
        let mut idle = self.idle();
        if idle.len() < MAX_IDLE {
            idle.push(connection);
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Lets a transaction take as long as it needs.
pub fn lift_time_limits(transaction: &mut dyn Transaction) -> Result<()> {
    let mut limits = ["idle_in_transaction_session_timeout", "transaction_timeout"].into_iter();
    limits.try_for_each(|limit| transaction.execute(&format!("SET LOCAL {limit} = 0"), &[]).map(drop))
}

impl Database for Postgres {
    fn begin(&self, access: Access) -> Result<Box<dyn Transaction + '_>> {
        let session = match access {
            Access::Read => return Ok(self.session(BEGIN_READING)?),
            Access::Beside => self.session(BEGIN)?,
            Access::Write => self.session(&format!("{BEGIN}; {}", schema::LOCK))?,
        };
        // A newer Wardian may have joined since this one started.
        schema::pending(session.connection())?;
        Ok(session)
    }

    fn copy_to(&self, path: &Path) -> Result<()> {
        let copy = Sqlite::open(path)?;
        let (mut from, mut to) = (self.begin(Access::Read)?, copy.begin(Access::Write)?);
        lift_time_limits(&mut *from)?;
        copy_records(&mut *from, &mut *to)?;
        to.commit()
    }
}

impl Session<'_> {
    fn connection(&self) -> &Connection {
        self.connection.as_ref().expect("only the end of a session takes its connection")
    }

    fn end(&mut self, sql: &str) -> Result<()> {
        let Some(connection) = self.connection.take() else { return Ok(()) };
        connection.script(sql).map(|()| self.database.keep(connection))
    }
}

impl Transaction for Session<'_> {
    fn execute(&mut self, sql: &str, parameters: &[Cell]) -> Result<u64> {
        self.connection().execute(sql, parameters).inspect_err(|_| self.has_failed = true)
    }

    fn query(&mut self, sql: &str, parameters: &[Cell]) -> Result<Vec<Vec<Cell>>> {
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

impl Drop for Session<'_> {
    fn drop(&mut self) {
        // Closing a connection that cannot roll back does it just as well.
        let _ = self.end("ROLLBACK");
    }
}
