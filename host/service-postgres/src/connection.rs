//! One connection, whose calls block.

use std::borrow::Cow;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio_postgres::tls::NoTlsStream;
use tokio_postgres::types::{ToSql, Type};
use tokio_postgres::{Client, Config, NoTls, Row};
use wardian_service_store::{Error, SqlValue};

use crate::errors::classify;
use crate::transport::Stream;
use crate::{Address, Result};

const LOGIN_WAIT: Duration = Duration::from_secs(10);

/// The time limits free the locks of a process that is frozen. A commit is durable whatever the server's default.
const SETTINGS: &str = "SET search_path = wardian; SET lock_timeout = '30s'; SET transaction_timeout = '2min';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

const OLDEST_SERVER: u32 = 17;

/// The half of a connection that does its I/O. Its client works only while the driver is polled.
pub(crate) type Driver = tokio_postgres::Connection<Box<dyn Stream>, NoTlsStream>;

/// A connection has its own runtime, which runs only during a call. So a transaction never waits for the process's
/// other work.
pub(crate) struct Connection {
    client: Client,
    runtime: Option<Runtime>,
}

impl Address {
    pub(crate) async fn log_in(&self) -> Result<(Client, Driver)> {
        let mut config = Config::new();
        config.user(&self.user).dbname(&self.database).application_name("wardian");
        config.password(self.password.as_deref().unwrap_or_default());
        let log_in = async {
            let stream = self.connect().await.map_err(|error| Error::Unreachable(error.to_string()))?;
            config.connect_raw(stream, NoTls).await.map_err(classify)
        };
        let timed_out = || Error::Unreachable(format!("it did not answer in {} s", LOGIN_WAIT.as_secs()));
        tokio::time::timeout(LOGIN_WAIT, log_in).await.map_err(|_| timed_out())?
    }
}

impl Connection {
    pub fn open(address: &Address) -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|error| Error::Failed(error.to_string()))?;
        let (client, driver) = runtime.block_on(address.log_in())?;
        let version = driver.parameter("server_version").unwrap_or_default();
        let major = version.split(|c: char| !c.is_ascii_digit()).next().and_then(|digits| digits.parse::<u32>().ok());
        if major.is_some_and(|major| major < OLDEST_SERVER) {
            return Err(Error::Unsuitable(format!("it is PostgreSQL {version}, and must be {OLDEST_SERVER} or later")));
        }
        runtime.spawn(driver);
        let connection = Self { client, runtime: Some(runtime) };
        connection.script(SETTINGS)?;
        Ok(connection)
    }

    /// Runs any number of statements, with no parameters.
    pub fn script(&self, sql: &str) -> Result<()> {
        self.wait(self.client.batch_execute(sql))
    }

    pub fn execute(&self, sql: &str, parameters: &[SqlValue]) -> Result<u64> {
        let parameters = without_nul(parameters);
        let parameters = Vec::from_iter(parameters.iter().map(|parameter| typed(parameter)));
        self.wait(self.client.execute_typed(&sql.replace('?', "$"), &parameters))
    }

    pub fn query(&self, sql: &str, parameters: &[SqlValue]) -> Result<Vec<Vec<SqlValue>>> {
        let parameters = without_nul(parameters);
        let parameters = Vec::from_iter(parameters.iter().map(|parameter| typed(parameter)));
        let rows = self.wait(self.client.query_typed(&sql.replace('?', "$"), &parameters))?;
        let read_row = |row: &Row| (0..row.len()).map(|column| read_column(row, column).map_err(classify)).collect();
        rows.iter().map(read_row).collect()
    }

    fn wait<T>(&self, call: impl Future<Output = std::result::Result<T, tokio_postgres::Error>>) -> Result<T> {
        self.runtime.as_ref().expect("only dropping a connection takes its runtime").block_on(call).map_err(classify)
    }
}

impl Drop for Connection {
    /// Tokio does not allow a runtime to be simply dropped within another runtime.
    fn drop(&mut self) {
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

/// PostgreSQL's text cannot hold a NUL. No name may have a NUL either, so a search for the changed text finds nothing.
fn without_nul(parameters: &[SqlValue]) -> Vec<Cow<'_, SqlValue>> {
    Vec::from_iter(parameters.iter().map(|value| match value {
        SqlValue::Text(text) if text.contains('\0') => Cow::Owned(SqlValue::Text(text.replace('\0', "\u{fffd}"))),
        value => Cow::Borrowed(value),
    }))
}

fn typed(value: &SqlValue) -> (&(dyn ToSql + Sync), Type) {
    match value {
        SqlValue::Integer(number) => (number, Type::INT8),
        SqlValue::Text(text) => (text, Type::TEXT),
        SqlValue::Bytes(bytes) => (bytes, Type::BYTEA),
    }
}

fn read_column(row: &Row, column: usize) -> std::result::Result<SqlValue, tokio_postgres::Error> {
    match *row.columns()[column].type_() {
        Type::INT8 => row.try_get(column).map(SqlValue::Integer),
        Type::BYTEA => row.try_get(column).map(SqlValue::Bytes),
        _ => row.try_get(column).map(SqlValue::Text),
    }
}
