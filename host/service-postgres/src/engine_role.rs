//! A PostgreSQL role that lets one engine use one tenant's state table, until the role is revoked.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use bytes::BytesMut;
use postgres_protocol::escape::{escape_identifier, escape_literal};
use postgres_protocol::message::frontend::startup_message;
use postgres_protocol::password::scram_sha_256;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use wardian_service_store::{Access, Error, SqlValue, Transaction};

use crate::{Address, Postgres, Result, StateTable};

/// A revocation fails if the role still has connections after this many attempts to end them.
const MAX_EVICTIONS: usize = 500;
const EVICTION_PAUSE: Duration = Duration::from_millis(20);

/// The server's own limit on a start-up message.
const MAX_STARTUP_BYTES: u32 = 10_000;

/// A client that cancels a statement sends this in its first message, in the place of the protocol's version.
const CANCEL_REQUEST_CODE: u32 = 80_877_102;

pub struct EngineRole {
    /// The server's address, with the role as its user.
    address: Address,
    table: String,
}

impl Postgres {
    /// The transaction must hold the state table's lock. The role's name and password must need no escaping in a URL.
    pub fn create_role(
        &self,
        transaction: &mut dyn Transaction,
        table: &StateTable,
        role: String,
        password: String,
        access: Access,
    ) -> Result<EngineRole> {
        let name = escape_identifier(&role);
        let hash = escape_literal(&scram_sha_256(password.as_bytes()));
        let rights = if access == Access::Read { "SELECT" } else { "SELECT, INSERT, UPDATE, DELETE" };
        for sql in [
            format!("CREATE ROLE {name} LOGIN PASSWORD {hash}"),
            // Only a user who has a role's privileges may end that role's connections.
            format!("GRANT {name} TO CURRENT_USER WITH INHERIT TRUE"),
            format!("GRANT {rights} ON {} TO {name}", table.name),
        ] {
            transaction.execute(&sql, &[])?;
        }
        let address = Address { user: role, password: Some(password), ..Address::clone(&self.address) };
        Ok(EngineRole { address, table: table.name.clone() })
    }

    /// Once this has succeeded, the role is gone, and so is whatever it had not committed. This blocks.
    pub fn revoke_role(&self, table: &StateTable, role: &str) -> Result<()> {
        let name = escape_identifier(role);
        let role = [SqlValue::Text(role.into())];
        let step = |work: &dyn Fn(&mut dyn Transaction) -> Result<()>, statements: [String; 2]| {
            self.transact_without_lock(|transaction| {
                table.lock(transaction)?;
                if transaction.execute("SELECT FROM pg_roles WHERE rolname = ?1", &role)? == 0 {
                    return Ok(());
                }
                work(transaction)?;
                for sql in &statements {
                    transaction.execute(sql, &[])?;
                }
                Ok(())
            })
        };
        // The role's connections may hold locks that are in the way, so they are ended first. A connection that is made
        // meanwhile has no privileges.
        let shut_out = [format!("ALTER ROLE {name} NOLOGIN"), format!("REVOKE ALL ON {} FROM {name}", table.name)];
        step(&|transaction| evict(transaction, &role).map(drop), shut_out)?;
        let drop_role = [format!("DROP OWNED BY {name}"), format!("DROP ROLE {name}")];
        step(&|transaction| evict_all(transaction, &role), drop_role)
    }
}

/// Tells the role's connections to end, and returns how many there were.
fn evict(transaction: &mut dyn Transaction, role: &[SqlValue]) -> Result<u64> {
    transaction.execute("SELECT pg_stat_clear_snapshot()", &[])?;
    transaction.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = ?1", role)
}

fn evict_all(transaction: &mut dyn Transaction, role: &[SqlValue]) -> Result<()> {
    for _ in 0..MAX_EVICTIONS {
        if evict(transaction, role)? == 0 {
            return Ok(());
        }
        std::thread::sleep(EVICTION_PAUSE);
    }
    Err(Error::Unreachable("an engine's connection does not end".into()))
}

impl EngineRole {
    /// The backend's URL, for an engine whose connections to `proxy` are given to [`EngineRole::forward`].
    pub fn url(&self, proxy: SocketAddr) -> String {
        format!("postgres://{}:{}@{proxy}?sslmode=disable&table={}", self.address.user, self.password(), self.table)
    }

    pub fn password(&self) -> &str {
        self.address.password.as_deref().unwrap_or_default()
    }

    /// Forwards an engine's connection to the server. It logs in as this role to this database, whatever the engine
    /// asks for.
    pub async fn forward(&self, mut engine: TcpStream) -> io::Result<()> {
        engine.set_nodelay(true)?;
        let length = engine.read_u32().await?;
        if !(8..=MAX_STARTUP_BYTES).contains(&length) {
            return Err(io::Error::other("it does not speak PostgreSQL's protocol"));
        }
        let mut from_engine = vec![0; length as usize - 4];
        engine.read_exact(&mut from_engine).await?;

        let mut startup = BytesMut::new();
        if from_engine.starts_with(&CANCEL_REQUEST_CODE.to_be_bytes()) {
            startup.extend(length.to_be_bytes().into_iter().chain(from_engine));
        } else {
            let Address { user, database, .. } = &self.address;
            // The engine's driver insists on the last two.
            let fixed =
                [("user", &**user), ("database", database), ("client_encoding", "UTF8"), ("datestyle", "ISO, MDY")];
            startup_message(fixed, &mut startup)?;
        }
        let mut server = self.address.connect().await?;
        server.write_all(&startup).await?;
        // Either end may just go away.
        let _ = tokio::io::copy_bidirectional(&mut engine, &mut server).await;
        Ok(())
    }

    /// Checks that the role can log in.
    pub async fn check_login(&self) -> Result<()> {
        self.address.log_in().await.map(drop)
    }
}
