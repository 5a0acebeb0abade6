//! Records in one SQLite file.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rusqlite::types::{Assign, ValueRef};
use rusqlite::{Connection, ErrorCode, Statement, ToSql, params_from_iter};

use crate::database::MIGRATIONS;
use crate::{Access, Database, Error, SqlValue, Transaction};

/// "WRDN", which tells this database from any other.
const APPLICATION_ID: i64 = 0x5752_444e;

/// How long to wait for another process, such as someone's `sqlite3`.
const BUSY_WAIT: Duration = Duration::from_secs(10);

/// The cache is large enough for every statement that the service has.
const CACHED_STATEMENTS: usize = 128;

/// A statement with more parameters is one for a batch. Those are large and of every size, and would fill the cache.
const MAX_CACHED_PARAMETERS: usize = 64;

/// `secure_delete` overwrites a request once it is no longer needed. `journal_size_limit` makes the write-ahead log
/// shrink again after a large upload. `cache_size` is small, since the system caches the file too, and the C allocator
/// keeps a cache's worth of memory for each thread that has used a connection.
const PRAGMAS: &str = "
    PRAGMA synchronous = FULL;
    PRAGMA foreign_keys = ON;
    PRAGMA secure_delete = ON;
    PRAGMA journal_size_limit = 8388608;
    PRAGMA cache_size = -512;";

const AUDIT_TRIGGERS: &str = "
    CREATE TRIGGER IF NOT EXISTS audit_is_not_changed BEFORE UPDATE ON audit
        BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END;
    DROP TRIGGER IF EXISTS audit_is_not_cut;";

pub struct Sqlite {
    path: PathBuf,
    idle: Mutex<Vec<Connection>>,
}

/// When a transaction is dropped, its connection goes back to the idle pool.
struct SqliteTransaction<'a> {
    database: &'a Sqlite,
    connection: Option<Connection>,
}

impl Sqlite {
    /// Opens or creates the file, and brings its schema up to date.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::open_with(path, MIGRATIONS)
    }

    fn open_with(path: &Path, migrations: &[&str]) -> Result<Self, Error> {
        let database = Self { path: path.to_owned(), idle: Mutex::default() };
        let mut connection = database.connect()?;
        let number = |connection: &Connection, sql| connection.query_row(sql, [], |row| row.get::<_, i64>(0));
        let is_empty = number(&connection, "SELECT count(*) FROM sqlite_schema")? == 0;
        if !is_empty && number(&connection, "PRAGMA application_id")? != APPLICATION_ID {
            return Err(Error::Unsuitable("the file is another program's database".into()));
        }
        let version = number(&connection, "PRAGMA user_version")?;
        let pending = usize::try_from(version).ok().and_then(|done| migrations.get(done..));
        let pending = pending.ok_or(Error::Newer { found: version, known: migrations.len() })?;
        connection.execute_batch("PRAGMA journal_mode = WAL")?;
        if !pending.is_empty() {
            let transaction = connection.transaction()?;
            for sql in pending.iter().chain([&AUDIT_TRIGGERS]) {
                transaction.execute_batch(sql)?;
            }
            transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
            transaction.pragma_update(None, "user_version", migrations.len() as i64)?;
            transaction.commit()?;
        }
        database.idle().push(connection);
        Ok(database)
    }

    /// Fails if the file's pages, indexes or references are damaged.
    pub fn check_integrity(&self) -> Result<(), Error> {
        let connection = self.connect()?;
        let problem: String = connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        if problem != "ok" {
            return Err(Error::Failed(problem));
        }
        if connection.prepare("PRAGMA foreign_key_check")?.exists([])? {
            return Err(Error::Failed("a record refers to one that is not there".into()));
        }
        Ok(())
    }

    fn connect(&self) -> Result<Connection, Error> {
        let connection = Connection::open(&self.path)?;
        connection.busy_timeout(BUSY_WAIT)?;
        connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
        connection.execute_batch(PRAGMAS)?;
        Ok(connection)
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Connection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Database for Sqlite {
    fn begin(&self, access: Access) -> Result<Box<dyn Transaction + '_>, Error> {
        let idle = self.idle().pop();
        let connection = idle.map_or_else(|| self.connect(), Ok)?;
        connection.execute_batch(if access == Access::Read { "BEGIN" } else { "BEGIN IMMEDIATE" })?;
        Ok(Box::new(SqliteTransaction { database: self, connection: Some(connection) }))
    }

    fn max_writers(&self) -> usize {
        1
    }

    fn copy_to(&self, path: &Path) -> Result<(), Error> {
        self.connect()?.execute("VACUUM INTO ?1", [path.to_string_lossy()])?;
        Ok(())
    }
}

impl SqliteTransaction<'_> {
    fn connection(&self) -> &Connection {
        self.connection.as_ref().expect("only dropping a transaction takes its connection")
    }

    fn with_statement<T>(&self, sql: &str, work: impl FnOnce(&mut Statement) -> Result<T, Error>) -> Result<T, Error> {
        let mut statement = self.connection().prepare_cached(sql)?;
        let result = work(&mut statement);
        if statement.parameter_count() > MAX_CACHED_PARAMETERS {
            statement.discard();
        }
        result
    }
}

impl Transaction for SqliteTransaction<'_> {
    fn execute(&mut self, sql: &str, parameters: &[SqlValue]) -> Result<u64, Error> {
        self.with_statement(sql, |statement| Ok(statement.execute(params_from_iter(parameters))? as u64))
    }

    fn query(&mut self, sql: &str, parameters: &[SqlValue]) -> Result<Vec<Vec<SqlValue>>, Error> {
        self.with_statement(sql, |statement| {
            let columns = statement.column_count();
            let rows = statement.query_and_then(params_from_iter(parameters), |row| {
                (0..columns).map(|column| read_column(row.get_ref(column)?)).collect()
            })?;
            rows.collect()
        })
    }

    fn commit(self: Box<Self>) -> Result<(), Error> {
        Ok(self.connection().execute_batch("COMMIT")?)
    }
}

impl Drop for SqliteTransaction<'_> {
    fn drop(&mut self) {
        let Some(connection) = self.connection.take() else { return };
        // A connection that cannot roll back is closed, which rolls it back too.
        if connection.is_autocommit() || connection.execute_batch("ROLLBACK").is_ok() {
            self.database.idle().push(connection);
        }
    }
}

fn read_column(value: ValueRef) -> Result<SqlValue, Error> {
    match value {
        ValueRef::Integer(number) => Ok(SqlValue::Integer(number)),
        ValueRef::Text(text) => Ok(SqlValue::Text(String::from_utf8_lossy(text).into_owned())),
        ValueRef::Blob(bytes) => Ok(SqlValue::Bytes(bytes.to_vec())),
        ValueRef::Null | ValueRef::Real(_) => Err(Error::Failed(format!("a column holds {}", value.data_type()))),
    }
}

impl ToSql for SqlValue {
    fn to_sql(&self, parameter: Assign) -> rusqlite::Result<()> {
        match self {
            SqlValue::Integer(number) => number.to_sql(parameter),
            SqlValue::Text(text) => text.to_sql(parameter),
            SqlValue::Bytes(bytes) => bytes.to_sql(parameter),
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Error::Full,
            _ => Error::Failed(error.to_string()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Lock;

    fn notes(database: &Sqlite) -> Result<Vec<Vec<SqlValue>>, Error> {
        database.begin(Access::Read)?.query("SELECT note FROM facts", &[])
    }

    #[test]
    fn migrations_apply_once_and_whole_or_not_at_all() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("the records.db");
        let database = Sqlite::open(&path).unwrap();
        let mut transaction = database.begin(Access::Write(Lock::All)).unwrap();
        transaction.execute("INSERT INTO facts VALUES ('a', x'00')", &[]).unwrap();
        transaction.commit().unwrap();

        let next = [MIGRATIONS, &["ALTER TABLE facts ADD COLUMN note TEXT NOT NULL DEFAULT 'kept'"]].concat();
        assert!(Sqlite::open_with(&path, &[&next[..], &["NOT SQL"]].concat()).is_err());
        assert!(notes(&Sqlite::open(&path).unwrap()).is_err());
        for _ in 0..2 {
            assert_eq!(notes(&Sqlite::open_with(&path, &next).unwrap()).unwrap(), [[SqlValue::Text("kept".into())]]);
        }
        assert!(matches!(Sqlite::open(&path), Err(Error::Newer { found, .. }) if found == next.len() as i64));
    }

    #[test]
    fn a_running_operation_of_version_1_keeps_its_turn() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("records.db");
        drop(Sqlite::open_with(&path, &MIGRATIONS[..1]).unwrap());
        let fill = "INSERT INTO tenants VALUES ('red', '', 9, 0, x'', 1);
            INSERT INTO stacks VALUES ('red', 'shop/dev', '', 0, 0, 0);
            INSERT INTO operations VALUES
                ('a', 1, 'red', 'shop/dev', 'up', 'running', '', '', '', x'', x'', '', 0, 1, 2, 0, 'no', 'w', 0, 0, x''),
                ('b', 2, 'red', 'shop/dev', 'up', 'queued', '', '', '', x'', x'', '', 0, 1, 0, 0, 'no', '', 0, 0, x'')";
        Connection::open(&path).unwrap().execute_batch(fill).unwrap();

        let database = Sqlite::open(&path).unwrap();
        let mut transaction = database.begin(Access::Write(Lock::All)).unwrap();
        let mut records = crate::Records::new(&mut *transaction);
        assert_eq!(records.next_in_turn().unwrap(), None);
        let running = records.operation("a").unwrap().unwrap();
        records.finish(&running, &Default::default(), 3).unwrap();
        assert_eq!(records.next_in_turn().unwrap().unwrap().id, "b");
    }

    #[test]
    fn leaves_another_programs_database_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("other.db");
        Connection::open(&path).unwrap().execute_batch("CREATE TABLE theirs (a)").unwrap();
        let before = std::fs::read(&path).unwrap();
        assert!(Sqlite::open(&path).is_err_and(|error| error.to_string().contains("another program's")));
        assert_eq!(std::fs::read(&path).unwrap(), before);
    }
}
