//! What an engine can do with its role, and that it can do nothing once the role is revoked.

use std::sync::Arc;

use tokio::net::{TcpListener, TcpStream};
use tokio::task::block_in_place;
use tokio_postgres::{Client, Config, NoTls};
use wardian_cluster_tests::PostgresServer;
use wardian_service_postgres::{Postgres, StateTable};
use wardian_service_store::Access;

use crate::Place;

/// Stands where an engine would.
struct Holder {
    relay: std::net::SocketAddr,
    table: String,
}

impl Holder {
    /// Its role has its tenant's name.
    async fn new(database: &Postgres, tenant: &str, access: Access) -> Self {
        let create_role = || {
            database.transact_without_lock(|transaction| {
                StateTable::of(tenant).lock(transaction)?;
                database.create_role(transaction, &StateTable::of(tenant), tenant.into(), "password".into(), access)
            })
        };
        let (engine_role, listener) =
            (Arc::new(block_in_place(create_role).unwrap()), TcpListener::bind("127.0.0.1:0").await.unwrap());
        let relay = listener.local_addr().unwrap();
        let table = engine_role.url(relay).split_once("table=").unwrap().1.to_owned();
        tokio::spawn(async move {
            loop {
                let (engine_role, connection) = (Arc::clone(&engine_role), listener.accept().await.unwrap().0);
                tokio::spawn(async move { engine_role.forward(connection).await });
            }
        });
        Self { relay, table }
    }

    /// It asks to be the superuser, whom the server would trust.
    async fn connect(&self) -> Result<Client, tokio_postgres::Error> {
        let (stream, mut config) = (TcpStream::connect(self.relay).await.unwrap(), Config::new());
        let (client, wire) = config.user("postgres").password("password").connect_raw(stream, NoTls).await?;
        tokio::spawn(wire);
        Ok(client)
    }

    fn insert(&self, key: &str) -> String {
        format!(r#"INSERT INTO {} VALUES ('{key}', '{{"data": "aGk="}}')"#, self.table)
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_role_opens_one_tenants_states_and_nothing_else() {
    let server = PostgresServer::start();
    let database = block_in_place(|| server.open());
    let red = Holder::new(&database, "red", Access::Write).await;
    let preview = Holder::new(&database, "blue", Access::Read).await;
    let (writer, reader) = (red.connect().await.unwrap(), preview.connect().await.unwrap());
    writer.batch_execute(&red.insert("key")).await.unwrap();
    reader.batch_execute(&format!("SELECT FROM {}", preview.table)).await.unwrap();
    for (client, sql) in [
        (&reader, preview.insert("key")),
        (&reader, format!("SELECT FROM {}", red.table)),
        (&writer, "SELECT FROM wardian.tenants".into()),
        (&writer, "CREATE TABLE wardian_states.mine ()".into()),
        (&writer, "SET ROLE wardian".into()),
    ] {
        let error = client.batch_execute(&sql).await.unwrap_err();
        assert!(error.as_db_error().unwrap().message().contains("permission denied"), "{sql}: {error:?}");
    }
    let read =
        |most| block_in_place(|| database.transact_without_lock(|it| StateTable::of("red").read(it, "key", most)));
    assert_eq!(read(2).unwrap().unwrap(), b"hi");
    assert!(read(1).unwrap_err().to_string().contains("larger than"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_revocation_undoes_a_write_in_flight_and_lets_no_other_begin() {
    let server = PostgresServer::start();
    let database = block_in_place(|| server.open());
    let holder = Holder::new(&database, "red", Access::Write).await;
    let (busy, idle) = (holder.connect().await.unwrap(), holder.connect().await.unwrap());
    idle.batch_execute(&holder.insert("before")).await.unwrap();
    busy.batch_execute(&format!("BEGIN; LOCK TABLE {}; {}", holder.table, holder.insert("during"))).await.unwrap();

    for _ in 0..2 {
        block_in_place(|| database.revoke_role(&StateTable::of("red"), "red")).unwrap();
    }
    busy.batch_execute("COMMIT").await.unwrap_err();
    idle.batch_execute(&holder.insert("after")).await.unwrap_err();
    holder.connect().await.unwrap_err();
    assert_eq!(server.sql(&format!("SELECT key FROM {}", holder.table)), "before");
    assert_eq!(server.sql("SELECT rolname FROM pg_roles WHERE rolname = 'red'"), "");
}
