//! A backup: the records as a SQLite database, and then a trailer with the checksum of that database. SQLite ignores the
//! trailer.

mod restore;
mod verify;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use ring::digest::{Context, SHA256};
use serde_json::json;
use wardian_service_operation::{OperationOutcome, OperationVerdict};
use wardian_service_store::{Access, Error, Lock, Phase, Records, Sqlite, now, transact};

pub use self::restore::{Restore, restore};
use crate::app_state::AppState;
use crate::audit::Actor;
use crate::error::{Result, ServiceError};
use crate::work::finish;

/// The trailer is this text, which names the format, and then a SHA-256.
const TRAILER_START: &[u8] = b"wardian-backup-1";
const TRAILER_BYTES: u64 = TRAILER_START.len() as u64 + 32;

/// The name of the fact that marks the records in a backup, until they are restored.
const IS_BACKUP: &str = "is-backup";

/// Makes a backup of a copy of the records. This blocks.
pub(crate) fn complete(app: &AppState, copy: &Path) -> Result<()> {
    let outcome = OperationOutcome::bare(
        OperationVerdict::Cancelled,
        "it was queued when this backup was made, and may have run since",
    );
    // Closing the last connection moves the write-ahead log into the file.
    transact(&Sqlite::open(copy)?, Access::Write(Lock::All), |records| -> Result<()> {
        for operation in records.operations_in(Phase::Queued)? {
            finish::record_end(records, app, &operation, &outcome, Vec::new())?;
        }
        records.flush_audit()?;
        Ok(records.add_fact(IS_BACKUP, &[])?)
    })?;
    let append = || {
        let mut file = File::options().read(true).append(true).open(copy)?;
        let trailer = trailer_of(&mut file)?;
        file.write_all(&trailer)
    };
    append().map_err(ServiceError::from_disk)
}

/// Treats a backup that was put in the place of the records as `wardian restore` would have.
pub(crate) fn finish_restore(records: &mut Records) -> Result<(), Error> {
    if records.fact(IS_BACKUP)?.is_some() {
        let revoked = mark_restored(records, false)?;
        tracing::warn!(
            revoked,
            "these records are a backup: all that happened after it is undone, and its tokens are revoked"
        );
    }
    Ok(())
}

/// A backup does not know which of its tokens were revoked after it. Returns how many tokens this revokes.
fn mark_restored(records: &mut Records, keeps_tokens: bool) -> Result<u64, Error> {
    let revoked = if keeps_tokens { 0 } else { records.revoke_all_tokens(now())? };
    records.remove_fact(IS_BACKUP)?;
    Actor::default().record(records, "service-restored", json!({"tokens-revoked": revoked}))?;
    Ok(revoked)
}

fn trailer_of(database: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut hash = Context::new(&SHA256);
    let mut buffer = vec![0; 1 << 20];
    loop {
        match database.read(&mut buffer)? {
            0 => return Ok([TRAILER_START, hash.finish().as_ref()].concat()),
            read => hash.update(&buffer[..read]),
        }
    }
}
