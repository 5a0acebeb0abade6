//! A PostgreSQL server with the database `wardian`, whose owner is no superuser.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use wardian_harness::Running;

use crate::{lasting_port, server_program};

const PASSWORD: &str = "the-databases-password";

/// Dropping it stops it.
pub struct PostgresServer {
    process: Option<Running>,
    pub port: u16,
    folder: TempDir,
}

impl PostgresServer {
    pub fn start() -> Self {
        let mut server = Self { process: None, port: lasting_port(), folder: tempfile::tempdir().unwrap() };
        let mut initdb = unprivileged("initdb");
        initdb.args(["--no-sync", "--locale=C", "--encoding=UTF8", "--username=postgres"]).arg(server.data());
        Running::start(&mut initdb).finish().assert_ok();
        let rules = "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n";
        fs::write(server.data().join("pg_hba.conf"), rules).unwrap();
        server.restart();
        server.psql("postgres", &format!("CREATE ROLE wardian LOGIN PASSWORD '{PASSWORD}'"));
        // Its own order of texts is not that of their bytes, as on most servers.
        let locale = "LOCALE_PROVIDER icu ICU_LOCALE 'en' TEMPLATE template0";
        server.psql("postgres", &format!("CREATE DATABASE wardian OWNER wardian {locale}"));
        server
    }

    pub fn data(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    pub fn url(&self) -> String {
        format!("postgres://wardian:{PASSWORD}@127.0.0.1:{}/wardian", self.port)
    }

    pub fn id(&self) -> u32 {
        self.process.as_ref().expect("it is stopped").id()
    }

    /// Stops the server at once, as a crash would.
    pub fn stop(&mut self) {
        if let Some(process) = self.process.take() {
            process.signal("QUIT");
            process.finish();
        }
    }

    pub fn restart(&mut self) {
        self.stop();
        let mut postgres = unprivileged("postgres");
        postgres.args(["-h", "127.0.0.1", "-k", "", "-p", &self.port.to_string(), "-D"]).arg(self.data());
        self.process.insert(Running::start(&mut postgres)).wait_for_text("ready to accept connections");
    }

    /// Runs statements as the superuser. Each row is a line, with `|` between its columns.
    pub fn sql(&self, sql: &str) -> String {
        self.psql("wardian", sql)
    }

    pub fn psql(&self, database: &str, sql: &str) -> String {
        let url = format!("postgres://postgres@127.0.0.1:{}/{database}", self.port);
        let mut psql = Command::new(server_program("psql"));
        Running::start(psql.env_clear().args(["-XAtq", "-c", sql, &url])).finish().assert_ok().stdout.trim().to_owned()
    }
}

/// PostgreSQL does not run as root. A user namespace gives it an ordinary user that can still read the tools' folder.
fn unprivileged(program: &str) -> Command {
    let program = server_program(program);
    let is_root = rustix::process::geteuid().is_root();
    let mut command = Command::new(if is_root { Path::new("unshare") } else { &program });
    if is_root {
        command.args(["--map-user=65534", "--map-group=65534"]).arg(program);
    }
    command
}

impl Drop for PostgresServer {
    fn drop(&mut self) {
        self.stop();
    }
}
