//! `wardian migrate`: a single machine's records go into a cluster's database, in one transaction.

use std::fs;

use anyhow::{Context, ensure};
use wardian_service_postgres::lift_time_limits;
use wardian_service_store::{Access, Database, Lock, Records, copy_records};

use super::open_database;
use crate::Config;
use crate::app_state::KEY_CHECK;
use crate::data::{DataDir, MOVED, RECORDS, write_private};

/// Returns what to tell the operator. The data directory keeps all that it had, and is marked as moved.
pub fn migrate(config: &Config) -> anyhow::Result<String> {
    let shown = config.data_dir.display();
    ensure!(config.data_dir.join(RECORDS).exists(), "`{shown}` has no records; give the service's `--data-dir`");
    let data = DataDir::open(&config.data_dir).context("stop the service first")?;
    let source = data.open_records()?;
    let target = open_database(config)?;
    let marker = data.join(MOVED);
    let note = format!("These stacks were moved to the database {}.\n", target.address);
    ensure!(
        fs::read_to_string(&marker).ok().is_none_or(|earlier_note| earlier_note == note),
        "`{shown}` has moved to another database, and two clusters would undo each other's work; if that one is gone \
         for good, delete `{}`",
        marker.display()
    );
    let mut from = source.begin(Access::Read)?;
    let mut to = target.begin(Access::Write(Lock::All))?;
    ensure!(
        Records::new(&mut *to).fact(KEY_CHECK)?.is_none(),
        "the database has records already, of a cluster or of an earlier move; give one that nothing has used"
    );
    // Nothing else uses this database yet, and a large state takes a while to read.
    lift_time_limits(&mut *to)?;

    let mut records = Records::new(&mut *from);
    let tenants = records.tenants("", i64::MAX)?;
    let mut states = 0;
    for tenant in &tenants {
        for stack in records.stacks(&tenant.name, "", i64::MAX)?.iter().filter(|stack| stack.version > 0) {
            ensure!(
                records.has_state(stack)?,
                "the state of `{}` for `{}` is missing or unreadable in `{}`, so nothing has moved",
                stack.name,
                tenant.name,
                data.old_states().display()
            );
            states += 1;
        }
    }
    // The cluster will find that the running operations have no worker, and will mark them as interrupted.
    copy_records(&mut *from, &mut *to)?;

    // The marker comes first, so that the stacks are never in both places. If the commit fails, the command can be run
    // again.
    write_private(&marker, &note)?;
    to.commit().context("the move may not have happened; run this command again")?;
    Ok(format!(
        "Moved all records, with {} tenants and {states} states. Tokens stay valid, and queued operations will run.\n\
         Give every machine of the cluster a copy of {}, and every worker the plugins in {}.",
        tenants.len(),
        config.key_file().display(),
        config.plugins.clone().unwrap_or_else(|| data.join("plugins")).display(),
    ))
}
