//! Real PostgreSQL, real Temporal and a cluster's processes, on loopback. A helper that cannot do its job panics.

mod cluster;
mod postgres;
mod temporal;

use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering};

pub use cluster::{Cluster, HEARTBEAT, Node};
pub use postgres::PostgresServer;
pub use temporal::TemporalServer;

/// A free port for a server that will be restarted. It is below those that the system gives to connections meanwhile.
pub fn lasting_port() -> u16 {
    static TRIED: AtomicU32 = AtomicU32::new(0);
    let next = || 20_000 + ((std::process::id() * 100 + TRIED.fetch_add(1, Ordering::Relaxed)) % 10_000) as u16;
    std::iter::repeat_with(next).find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

/// One of PostgreSQL's or Temporal's programs.
pub fn server_program(name: &str) -> PathBuf {
    let path = wardian_harness::Tools::cache().join("servers/bin").join(name);
    assert!(path.is_file(), "{} is missing: run `make setup`", path.display());
    path
}
