//! `wardian backup`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::{Connection, download};

#[derive(clap::Args)]
pub struct Backup {
    /// Where to put the copy. It is written whole or not at all, for only you to read
    file: PathBuf,
}

impl Backup {
    pub async fn run(self, connection: &Connection) -> Result<ExitCode> {
        download::save(connection.open().await?.backup(), &self.file, connection.json).await
    }
}
