//! A role that lets one engine at one bucket, until it is revoked.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use bytes::BytesMut;
use postgres_protocol::escape::{escape_identifier, escape_literal};
use postgres_protocol::message::frontend::startup_message;
use postgres_protocol::password::scram_sha_256;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use wardian_service_store::{Access, Cell, Error, Transaction};

use crate::{Address, Bucket, Postgres, Result};

/// How often, and how far apart, a revoked role's connections are looked for before the revocation counts as failed.
const LOOKS: (usize, Duration) = (500, Duration::from_millis(20));

/// The server's own limit.
const MAX_GREETING_BYTES: u32 = 10_000;

/// What a client's first message has in the place of the protocol's version, to cancel a statement.
const CANCEL: u32 = 80_877_102;

pub struct Pass {
    /// The server's, with the role as its user.
    address: Address,
    table: String,
}

impl Postgres {
    /// The transaction must have the bucket's lock. The role's name and password need no escaping in a URL.
    pub fn issue(
        &self,
        transaction: &mut dyn Transaction,
        bucket: &Bucket,
        (role, password): (String, String),
        access: Access,
    ) -> Result<Pass> {
        let (name, hash) = (escape_identifier(&role), escape_literal(&scram_sha_256(password.as_bytes())));
        let rights = if access == Access::Read { "SELECT" } else { "SELECT, INSERT, UPDATE, DELETE" };
        for sql in [
            format!("CREATE ROLE {name} LOGIN PASSWORD {hash}"),
            // Only one who has a role's privileges may end its connections.
            format!("GRANT {name} TO CURRENT_USER WITH INHERIT TRUE"),
            format!("GRANT {rights} ON {} TO {name}", bucket.table),
        ] {
            transaction.execute(&sql, &[])?;
        }
        let address = Address { user: role, password: Some(password), ..Address::clone(&self.address) };
        Ok(Pass { address, table: bucket.table.clone() })
    }

    /// Once this has succeeded, the role is gone, and so is whatever it had not committed. It blocks.
    pub fn revoke(&self, bucket: &Bucket, role: &str) -> Result<()> {
        let (name, role) = (escape_identifier(role), [Cell::Text(role.into())]);
        let step = |work: &dyn Fn(&mut dyn Transaction) -> Result<()>, statements: [String; 2]| {
            self.aside(|transaction| {
                bucket.lock(transaction)?;
                if transaction.execute("SELECT FROM pg_roles WHERE rolname = ?1", &role)? == 0 {
                    return Ok(());
                }
                work(transaction)?;
                statements.iter().try_for_each(|sql| transaction.execute(sql, &[]).map(drop))
            })
        };
        // Its connections may hold locks that are in the way, so they go first. One that slips in now can do nothing.
        let shut_out = [format!("ALTER ROLE {name} NOLOGIN"), format!("REVOKE ALL ON {} FROM {name}", bucket.table)];
        step(&|transaction| evict(transaction, &role).map(drop), shut_out)?;
        step(
            &|transaction| evict_all(transaction, &role),
            [format!("DROP OWNED BY {name}"), format!("DROP ROLE {name}")],
        )
    }
}

/// Tells the role's connections to end, and returns how many there were.
fn evict(transaction: &mut dyn Transaction, role: &[Cell]) -> Result<u64> {
    transaction.execute("SELECT pg_stat_clear_snapshot()", &[])?;
    transaction.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = ?1", role)
}

fn evict_all(transaction: &mut dyn Transaction, role: &[Cell]) -> Result<()> {
    for _ in 0..LOOKS.0 {
        if evict(transaction, role)? == 0 {
            return Ok(());
        }
        std::thread::sleep(LOOKS.1);
    }
    Err(Error::Unreachable("an engine's connection does not end".into()))
}

impl Pass {
    /// The backend's URL, for an engine whose connections to `relay` are given to [`Pass::carry`].
    pub fn url(&self, relay: SocketAddr) -> String {
        format!("postgres://{}:{}@{relay}?sslmode=disable&table={}", self.address.user, self.password(), self.table)
    }

    pub fn password(&self) -> &str {
        self.address.password.as_deref().unwrap_or_default()
    }

    /// Joins a connection to the server. It logs in as this role to this database, whatever it asks for.
    pub async fn carry(&self, mut engine: TcpStream) -> io::Result<()> {
        engine.set_nodelay(true)?;
        let length = engine.read_u32().await?;
        if !(8..=MAX_GREETING_BYTES).contains(&length) {
            return Err(io::Error::other("it does not speak PostgreSQL's protocol"));
        }
        let mut theirs = vec![0; length as usize - 4];
        engine.read_exact(&mut theirs).await?;

        let mut greeting = BytesMut::new();
        if theirs.starts_with(&CANCEL.to_be_bytes()) {
            greeting.extend(length.to_be_bytes().into_iter().chain(theirs));
        } else {
            let Address { user, database, .. } = &self.address;
            // The engine's driver insists on the last two.
            let fixed =
                [("user", &**user), ("database", database), ("client_encoding", "UTF8"), ("datestyle", "ISO, MDY")];
            startup_message(fixed, &mut greeting)?;
        }
        let mut server = self.address.dial().await?;
        server.write_all(&greeting).await?;
        // Either end may just go away.
        let _ = tokio::io::copy_bidirectional(&mut engine, &mut server).await;
        Ok(())
    }

    /// Logs in as the role.
    pub async fn try_out(&self) -> Result<()> {
        self.address.log_in().await.map(drop)
    }
}
