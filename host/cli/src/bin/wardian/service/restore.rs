//! `wardian restore`.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Result;

/// Verify a backup, and put it into a new data directory
///
/// It reads every secret, state, component and project in the backup first, and says what the restore has undone. To
/// restore a cluster, restore into a folder and then run `wardian migrate`.
#[derive(clap::Args)]
pub struct Restore {
    /// What `wardian backup` wrote
    file: PathBuf,
    /// A folder that has no records yet
    #[arg(long, value_name = "DIR")]
    data_dir: PathBuf,
    /// The service's key, which no backup has
    #[arg(long, value_name = "KEY")]
    key_file: PathBuf,
    /// Leave the backup's tokens valid, even those that were revoked after it
    #[arg(long)]
    keep_tokens: bool,
}

impl Restore {
    pub fn run(self) -> Result<()> {
        let Self { file, data_dir, key_file, keep_tokens } = self;
        let restore = wardian_service::Restore { backup: file, data_dir, key_file, keeps_tokens: keep_tokens };
        let summary = wardian_service::restore(&restore)?;
        // The restore has succeeded even if the summary cannot be printed.
        let _ = writeln!(io::stdout(), "{}", wardian_report::printable(&summary));
        Ok(())
    }
}
