//! `wardian approve` and `wardian reject`.

use anyhow::Result;
use wardian_client::Operation;

use super::{Connection, output, progress};

#[derive(clap::Args)]
pub struct Review {
    /// The preview's ID. `wardian operation watch` shows its old and new values
    #[arg(value_name = "OPERATION")]
    id: String,
}

impl Review {
    pub async fn approve(self, connection: &Connection) -> Result<()> {
        show(&connection.open().await?.approve(&self.id).await?, connection)
    }

    pub async fn reject(self, connection: &Connection) -> Result<()> {
        show(&connection.open().await?.reject(&self.id).await?, connection)
    }
}

fn show(preview: &Operation, connection: &Connection) -> Result<()> {
    output::json_or_text(connection.json, preview, &progress::result(preview))
}
