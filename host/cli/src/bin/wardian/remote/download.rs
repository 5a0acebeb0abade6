//! Saving a download, so that a failure leaves the file that was there before.

use std::fs;
use std::io::Write;
use std::path::{self, Path};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use tokio::signal::unix::{SignalKind, signal};
use wardian_atomic_file::{AtomicFile, Readers};
use wardian_client::Items;

use super::{follow, json, output};

/// Only the owner can read the file, since it may hold secrets.
pub async fn save(parts: Items<Vec<u8>>, path: &Path, as_json: bool) -> Result<ExitCode> {
    // A signal that killed the process would leave the unfinished file behind.
    let mut interrupts = signal(SignalKind::interrupt())?;
    let mut terminations = signal(SignalKind::terminate())?;
    let size = tokio::select! {
        size = write(parts, path) => size.with_context(|| format!("cannot save {}", path.display()))?,
        _ = interrupts.recv() => return Ok(ExitCode::from(follow::INTERRUPTED)),
        _ = terminations.recv() => return Ok(ExitCode::from(super::Remote::REQUEST_FAILED)),
    };
    if as_json {
        json::print_text(&serde_json::json!({ "file": path.to_string_lossy(), "size": size }).to_string())?;
    } else {
        output::line(&format!("Saved {} to {}.", output::size(size), path.display()))?;
    }
    Ok(ExitCode::SUCCESS)
}

async fn write(mut parts: Items<Vec<u8>>, path: &Path) -> Result<u64> {
    // The final rename would replace a device or a link with a plain file.
    let is_file_or_absent = fs::metadata(path).map_or(true, |metadata| metadata.is_file());
    ensure!(path != "-" && is_file_or_absent, "it is not a plain file");
    let path = path.canonicalize().or_else(|_| path::absolute(path))?;
    ensure!(path.parent().is_some_and(Path::is_dir), "its folder does not exist");

    let mut file = AtomicFile::create(&path, Readers::Owner)?;
    let mut size = 0;
    while let Some(part) = parts.try_next().await? {
        file.write_all(&part)?;
        size += part.len() as u64;
    }
    file.commit_durably()?;
    Ok(size)
}
