//! Makes the schema `wardian`, and keeps it up to date.

use wardian_service_store::{Error, SqlValue};

use crate::Result;
use crate::connection::Connection;

/// The migrations of the tables that a cluster has besides the records. A released migration is never edited.
const MIGRATIONS: &[&str] = &[include_str!("../migrations/1.sql")];

/// The one lock that every writer of the records takes. It holds up no reader.
pub(crate) const LOCK: &str = "LOCK TABLE versions IN EXCLUSIVE MODE";

/// The advisory lock is "WRDN". It is for processes that start together on an empty database.
const CREATE: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(x'5752444e'::INT);
    CREATE SCHEMA IF NOT EXISTS wardian;
    CREATE TABLE IF NOT EXISTS wardian.versions AS SELECT 0::BIGINT AS records, 0::BIGINT AS cluster;
    COMMIT";

/// Queries that find a row if the server is suitable, each with the message for a server that is not.
const REQUIREMENTS: [(&str, &str); 2] = [
    ("SELECT WHERE current_setting('server_encoding') = 'UTF8'", "its encoding must be UTF8"),
    (
        "SELECT FROM pg_roles WHERE rolname = current_user AND (rolcreaterole OR rolsuper)",
        "its user needs CREATEROLE, since each operation gets a role of its own",
    ),
];

pub(crate) fn prepare(connection: &Connection) -> Result<()> {
    for (sql, problem) in REQUIREMENTS {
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
    // A restored dump has no privileges. An operation's role may name any tenant's table, and use only its own.
    if connection.execute("SELECT WHERE has_schema_privilege('public', 'wardian_states', 'USAGE')", &[])? == 0 {
        connection.script(&format!("BEGIN; {LOCK}; GRANT USAGE ON SCHEMA wardian_states TO PUBLIC; COMMIT"))?;
    }
    Ok(())
}

fn migrate(connection: &Connection) -> Result<()> {
    connection.script(&format!("BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL transaction_timeout = 0; {LOCK}"))?;
    for sql in pending(connection)? {
        connection.script(&sql)?;
    }
    let records = wardian_service_store::MIGRATIONS.len();
    let cluster = MIGRATIONS.len();
    connection.script(&format!("UPDATE versions SET records = {records}, cluster = {cluster}; COMMIT"))
}

/// The migrations that the database lacks. This fails if the database has migrations that this Wardian does not know.
pub(crate) fn pending(connection: &Connection) -> Result<Vec<String>> {
    let versions = connection.query("SELECT records, cluster FROM versions", &[])?.concat();
    let [SqlValue::Integer(records), SqlValue::Integer(cluster)] = versions[..] else {
        return Err(Error::Unsuitable("its table `wardian.versions` is not as Wardian wrote it".into()));
    };
    let after = |found: i64, all: &'static [&'static str]| {
        usize::try_from(found).ok().and_then(|done| all.get(done..)).ok_or(Error::Newer { found, known: all.len() })
    };
    // Texts are ordered by their bytes, as in SQLite.
    let translate = |sql: &&str| sql.replace(" BLOB", " BYTEA").replace(" TEXT", " TEXT COLLATE \"C\"");
    let of_cluster = after(cluster, MIGRATIONS)?.iter().map(|sql| sql.to_string());
    let of_records = after(records, wardian_service_store::MIGRATIONS)?.iter().map(translate);
    Ok(of_records.chain(of_cluster).collect())
}
