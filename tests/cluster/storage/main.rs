//! The records, on SQLite and on PostgreSQL alike, and what only PostgreSQL has.

/// Makes two tests of each function.
macro_rules! on_both {
    ($($name:ident),* $(,)?) => {$(
        mod $name {
            #[test]
            fn sqlite() {
                super::$name(&tempfile::tempdir().unwrap());
            }

            #[test]
            fn postgres() {
                super::$name(&wardian_cluster_tests::PostgresServer::start());
            }
        }
    )*};
}

mod queue;
mod records;
mod server;

use std::path::Path;

use wardian_cluster_tests::PostgresServer;
use wardian_service_postgres::{Address, Postgres};
use wardian_service_store::{Database, Sqlite};

/// Where a database is.
trait Place: Sync {
    type Database: Database;

    /// Opens the database anew, as another process would.
    fn open(&self) -> Self::Database;
}

impl Place for tempfile::TempDir {
    type Database = Sqlite;

    fn open(&self) -> Sqlite {
        Sqlite::open(&self.path().join("the records.db")).unwrap()
    }
}

impl Place for PostgresServer {
    type Database = Postgres;

    fn open(&self) -> Postgres {
        open_at(&self.url()).unwrap()
    }
}

fn open_at(url: &str) -> Result<Postgres, wardian_service_store::Error> {
    Postgres::open(Address::parse(url, None, Path::new("/")).unwrap())
}
