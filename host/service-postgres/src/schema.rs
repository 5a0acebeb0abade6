//! Makes the schema `wardian`, and keeps it up to date.

use wardian_service_store::{Cell, Error};

use crate::Result;
use crate::connection::Connection;

/// The versions of what a cluster has besides the records. One that was released is never edited.
const MIGRATIONS: &[&str] = &[include_str!("../migrations/1.sql")];

/// The records' one lock for writing. It holds up no reader.
pub(crate) const LOCK: &str = "LOCK TABLE versions IN EXCLUSIVE MODE";

/// The advisory lock is "WRDN". It is for processes that start together on an empty database.
const CREATE: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(x'5752444e'::INT);
    CREATE SCHEMA IF NOT EXISTS wardian;
    CREATE TABLE IF NOT EXISTS wardian.versions AS SELECT 0::BIGINT AS records, 0::BIGINT AS cluster;
    COMMIT";

/// Each finds a row if all is well.
const NEEDS: [(&str, &str); 2] = [
    ("SELECT WHERE current_setting('server_encoding') = 'UTF8'", "its encoding must be UTF8"),
    (
        "SELECT FROM pg_roles WHERE rolname = current_user AND (rolcreaterole OR rolsuper)",
        "its user needs CREATEROLE, since each operation gets a role of its own",
    ),
];

pub(crate) fn prepare(connection: &Connection) -> Result<()> {
    for (sql, problem) in NEEDS {
        if connection.execute(sql, &[])? == 0 {
            return Err(Error::Unsuitable(problem.into()));
        }
    }
    if connection.execute("SELECT WHERE to_regclass('wardian.versions') IS NULL", &[])? > 0 {
        connection.script(CREATE)?;
    }
    if !pending(connection)?.is_empty() {
        migrate(connection)?;
    }
    // A dump has no privileges. An operation's role may name any tenant's table, and use only its own.
    if connection.execute("SELECT WHERE has_schema_privilege('public', 'wardian_states', 'USAGE')", &[])? == 0 {
        connection.script(&format!("BEGIN; {LOCK}; GRANT USAGE ON SCHEMA wardian_states TO PUBLIC; COMMIT"))?;
    }
    Ok(())
}

fn migrate(connection: &Connection) -> Result<()> {
    connection.script(&format!("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL transaction_timeout = 0; {LOCK}"))?;
    pending(connection)?.iter().try_for_each(|sql| connection.script(sql))?;
    let (records, cluster) = (wardian_service_store::MIGRATIONS.len(), MIGRATIONS.len());
    connection.script(&format!("UPDATE versions SET records = {records}, cluster = {cluster}; COMMIT"))
}

/// The migrations that the database lacks. It fails if that has some that this Wardian does not know.
pub(crate) fn pending(connection: &Connection) -> Result<Vec<String>> {
    let [Cell::Integer(records), Cell::Integer(cluster)] =
        connection.query("SELECT records, cluster FROM versions", &[])?.concat()[..]
    else {
        return Err(Error::Unsuitable("its table `wardian.versions` is not as Wardian wrote it".into()));
    };
    let after = |found: i64, all: &'static [&'static str]| {
        usize::try_from(found).ok().and_then(|done| all.get(done..)).ok_or(Error::Newer { found, known: all.len() })
    };
    // Texts are ordered by their bytes, as in SQLite.
    let translate = |sql: &&str| sql.replace(" BLOB", " BYTEA").replace(" TEXT", " TEXT COLLATE \"C\"");
    let own = after(cluster, MIGRATIONS)?.iter().map(|sql| sql.to_string());
    Ok(after(records, wardian_service_store::MIGRATIONS)?.iter().map(translate).chain(own).collect())
}
