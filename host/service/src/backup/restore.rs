//! `wardian restore`: verifies a backup, and makes it the records of a new data directory.

use std::fs::{self, File};
use std::io::{Read, Seek};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use wardian_service_store::{Access, AuditFilter, Lock, Operation, Phase, Records, Sqlite, transact};

use super::{TRAILER_BYTES, TRAILER_START, mark_restored, trailer_of, verify};
use crate::app_state::KEY_CHECK;
use crate::data::{DataDir, RECORDS};
use crate::seal::ServiceKey;
use crate::to_proto;

/// How a SQLite database starts, and where it has the version of its schema.
const SQLITE_START: &[u8] = b"SQLite format 3\0";
const VERSION_OFFSET: usize = 60;

/// The first version of the records whose backups have a trailer.
const FIRST_WITH_TRAILER: u32 = 3;

pub struct Restore {
    pub backup: PathBuf,
    pub data_dir: PathBuf,
    pub key_file: PathBuf,
    /// Leaves the backup's tokens valid, although some may have been revoked since it was made.
    pub keeps_tokens: bool,
}

/// Returns what to tell the operator. If it fails, the data directory has no records.
pub fn restore(Restore { backup, data_dir, key_file, keeps_tokens }: &Restore) -> anyhow::Result<String> {
    let key = ServiceKey::open(key_file, false)?;
    let mut source = File::open(backup).with_context(|| format!("cannot read `{}`", backup.display()))?;
    let unusable = || format!("cannot restore `{}`", backup.display());
    let length = database_length(&mut source).with_context(unusable)?;
    let data = DataDir::open(data_dir)?;
    let records = data.join(RECORDS);
    let shown = data_dir.display();
    // A log that another database has left would be applied to this one.
    let is_unused = !records.exists() && !records.with_extension("db-wal").exists();
    ensure!(is_unused, "`{shown}` has records already; restore into a new folder");

    let folder = tempfile::tempdir_in(data.join("work"))?;
    let draft = folder.path().join("restored.db");
    source.rewind()?;
    std::io::copy(&mut source.take(length), &mut File::create(&draft)?)
        .with_context(|| format!("cannot write to `{shown}`"))?;
    let summary = check_and_mark(&draft, &data, &key, key_file, *keeps_tokens).with_context(unusable)?;
    File::open(&draft)?.sync_all()?;
    fs::rename(&draft, &records)?;
    File::open(data.join("records"))?.sync_all()?;
    Ok(format!("{summary}\nStart it with `wardian serve --data-dir {shown} --key-file {}`.", key_file.display()))
}

/// Checks the trailer, and returns the length of the database before it.
fn database_length(file: &mut File) -> anyhow::Result<u64> {
    let mut header = [0; VERSION_OFFSET + 4];
    let is_sqlite = file.read_exact_at(&mut header, 0).is_ok() && header.starts_with(SQLITE_START);
    ensure!(is_sqlite, "it is not a backup; make one with `wardian backup`");
    let whole = file.metadata()?.len();
    let version = u32::from_be_bytes(*header.last_chunk().context("the header is too short")?);
    let length = whole - TRAILER_BYTES;
    let mut trailer = [0; TRAILER_BYTES as usize];
    file.read_exact_at(&mut trailer, length)?;
    if !trailer.starts_with(TRAILER_START) {
        ensure!(version < FIRST_WITH_TRAILER, "it is cut short, or was not made by `wardian backup`");
        return Ok(whole);
    }
    ensure!(trailer_of(&mut file.take(length))? == trailer, "it is damaged: its checksum is wrong");
    Ok(length)
}

fn check_and_mark(
    draft: &Path,
    data: &DataDir,
    key: &ServiceKey,
    key_file: &Path,
    keeps_tokens: bool,
) -> anyhow::Result<String> {
    let database = Sqlite::open(draft)?;
    database.check_integrity().context("it is damaged")?;
    transact(&database, Access::Write(Lock::All), |records: &mut Records| {
        let is_its_key = records.fact(KEY_CHECK)? == Some(key.fingerprint(&KEY_CHECK));
        ensure!(is_its_key, "`{}` is not its key", key_file.display());
        let counts = verify::verify(records, data, key)?;
        let last = records.last_audit_sequence()?;
        let only_last = AuditFilter { after: last - 1, ..AuditFilter::default() };
        let time = records.audit(&only_last, 1)?.first().map_or(0, |entry| entry.time / 1000 * 1000);
        let mut lines = vec![
            format!("Restored {counts}, as they were at {}.", to_proto::time(time).unwrap_or_default()),
            "All that the service did after that time is undone:".into(),
            "- No state has a later change. Refresh each stack, and import the resources that were created since."
                .into(),
            "- Settings and credentials are those of that time, and the audit log ends there.".into(),
        ];
        for running in records.operations_in(Phase::Running)? {
            let Operation { kind, stack, tenant, .. } = running;
            let kind = kind.as_str();
            lines.push(format!(
                "- The {kind} of `{stack}` for `{tenant}` was running, and will be marked as interrupted."
            ));
        }
        let revoked = mark_restored(records, keeps_tokens)?;
        lines.push(if keeps_tokens {
            "- A token that was revoked since then works again. Revoke it once more.".into()
        } else {
            format!(
                "- Any token may have been revoked since then, so all {revoked} are revoked now. The service writes a \
                 new operator's token as it starts."
            )
        });
        Ok(lines.join("\n"))
    })
}
