//! Temporal's development server, which keeps its histories in a SQLite file.

use std::fs;
use std::process::Command;

use tempfile::TempDir;
use wardian_harness::Running;

use crate::{lasting_port, server_program};

/// Dropping it kills it.
pub struct TemporalServer {
    process: Option<Running>,
    port: u16,
    folder: TempDir,
}

impl TemporalServer {
    pub fn start() -> Self {
        let mut server = Self { process: None, port: lasting_port(), folder: tempfile::tempdir().unwrap() };
        server.restart();
        server
    }

    pub fn address(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    pub fn id(&self) -> u32 {
        self.process.as_ref().expect("it is stopped").id()
    }

    pub fn kill(&mut self) {
        self.process = None;
    }

    /// Kills it, and throws away every workflow.
    pub fn wipe(&mut self) {
        self.kill();
        self.folder = tempfile::tempdir().unwrap();
    }

    pub fn restart(&mut self) {
        self.kill();
        let mut command = Command::new(server_program("temporal"));
        command.env_clear().env("HOME", self.folder.path()).current_dir(self.folder.path());
        command.args(["server", "start-dev", "--headless", "--ip", "127.0.0.1", "--port", &self.port.to_string()]);
        command.args(["--db-filename", "temporal.db", "--sqlite-pragma", "journal_mode=WAL"]);
        // It would otherwise ask its makers whether there is a newer version.
        command.args(["--dynamic-config-value", "frontend.enableServerVersionCheck=false"]);
        self.process.insert(Running::start(&mut command)).wait_for_text(&format!(":{}", self.port));
    }

    /// All that it has stored.
    pub fn stored(&self) -> Vec<u8> {
        ["temporal.db", "temporal.db-wal"]
            .map(|name| fs::read(self.folder.path().join(name)).unwrap_or_default())
            .concat()
    }

    /// What its own CLI prints for a command, as JSON.
    pub fn ask(&self, arguments: &[&str]) -> String {
        let mut command = Command::new(server_program("temporal"));
        command.env_clear().env("HOME", self.folder.path()).args(arguments);
        Running::start(command.args(["--output", "json", "--address", &self.address()])).finish().assert_ok().stdout
    }
}
