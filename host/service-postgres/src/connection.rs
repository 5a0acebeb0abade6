//! One connection, whose calls block.

use std::borrow::Cow;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio_postgres::tls::NoTlsStream;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Config, NoTls, Row};
use wardian_service_store::{Cell, Error};

use crate::errors::sort;
use crate::transport::Stream;
use crate::{Address, Result};

const LOGIN_WAIT: Duration = Duration::from_secs(10);

/// The time limits free the locks of a process that is frozen. A commit is durable whatever the server's default.
const SETTINGS: &str = "SET search_path = wardian; SET lock_timeout = '30s'; SET transaction_timeout = '2min';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

const OLDEST_SERVER: u32 = 17;

/// It has to be polled for its client to work.
pub(crate) type Wire = tokio_postgres::Connection<Box<dyn Stream>, NoTlsStream>;

/// It has a runtime of its own, which runs only during a call, so a transaction never waits for the process's other work.
pub(crate) struct Connection {
    client: Client,
    runtime: Option<Runtime>,
}

impl Address {
    pub(crate) async fn log_in(&self) -> Result<(Client, Wire)> {
        let mut config = Config::new();
        config.user(&self.user).dbname(&self.database).application_name("wardian");
        config.password(self.password.as_deref().unwrap_or_default());
        let log_in = async {
            let stream = self.dial().await.map_err(|error| Error::Unreachable(error.to_string()))?;
            config.connect_raw(stream, NoTls).await.map_err(sort)
        };
        let late = || Error::Unreachable(format!("it did not answer in {} s", LOGIN_WAIT.as_secs()));
        tokio::time::timeout(LOGIN_WAIT, log_in).await.map_err(|_| late())?
    }
}

impl Connection {
    pub fn open(address: &Address) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| Error::Failed(error.to_string()))?;
        let (client, wire) = runtime.block_on(address.log_in())?;
        let version = wire.parameter("server_version").unwrap_or_default();
        let major = version.split(|it: char| !it.is_ascii_digit()).next().and_then(|it| it.parse::<u32>().ok());
        if major.is_some_and(|major| major < OLDEST_SERVER) {
            return Err(Error::Unsuitable(format!("it is PostgreSQL {version}, and must be {OLDEST_SERVER} or later")));
        }
        runtime.spawn(wire);
        let connection = Self { client, runtime: Some(runtime) };
        connection.script(SETTINGS)?;
        Ok(connection)
    }

    /// Any number of statements, with no parameters.
    pub fn script(&self, sql: &str) -> Result<()> {
        self.wait(self.client.batch_execute(sql))
    }

    pub fn execute(&self, sql: &str, parameters: &[Cell]) -> Result<u64> {
        let parameters = without_nul(parameters);
        self.wait(
            self.client.execute_typed(&sql.replace('?', "$"), &Vec::from_iter(parameters.iter().map(|it| typed(it)))),
        )
    }

    pub fn query(&self, sql: &str, parameters: &[Cell]) -> Result<Vec<Vec<Cell>>> {
        let parameters = without_nul(parameters);
        let rows = self.wait(
            self.client.query_typed(&sql.replace('?', "$"), &Vec::from_iter(parameters.iter().map(|it| typed(it)))),
        );
        rows?.iter().map(|row| (0..row.len()).map(|column| cell(row, column).map_err(sort)).collect()).collect()
    }

    fn wait<T>(&self, call: impl Future<Output = std::result::Result<T, tokio_postgres::Error>>) -> Result<T> {
        self.runtime.as_ref().expect("only dropping a connection takes its runtime").block_on(call).map_err(sort)
    }
}

impl Drop for Connection {
    /// Simply dropping a runtime is not allowed within another.
    fn drop(&mut self) {
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

/// PostgreSQL's text cannot hold a NUL. No name may have one either, so a search for such a text just finds nothing.
fn without_nul(parameters: &[Cell]) -> Vec<Cow<'_, Cell>> {
    Vec::from_iter(parameters.iter().map(|cell| match cell {
        Cell::Text(text) if text.contains('\0') => Cow::Owned(Cell::Text(text.replace('\0', "\u{fffd}"))),
        cell => Cow::Borrowed(cell),
    }))
}

fn typed(cell: &Cell) -> (&(dyn ToSql + Sync), Type) {
    match cell {
        Cell::Integer(number) => (number, Type::INT8),
        Cell::Text(text) => (text, Type::TEXT),
        Cell::Bytes(bytes) => (bytes, Type::BYTEA),
    }
}

fn cell(row: &Row, column: usize) -> std::result::Result<Cell, tokio_postgres::Error> {
    match *row.columns()[column].type_() {
        Type::INT8 => row.try_get(column).map(Cell::Integer),
        Type::BYTEA => row.try_get(column).map(Cell::Bytes),
        _ => row.try_get(column).map(Cell::Text),
    }
}
