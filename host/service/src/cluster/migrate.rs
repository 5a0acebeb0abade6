//! `wardian migrate`: a single machine's records and states go into a cluster's database, in one transaction.

use std::fs;

use anyhow::{Context, ensure};
use cap_std::ambient_authority;
use cap_std::fs::Dir;
use wardian_service_operation::read_untrusted;
use wardian_service_postgres::{StateTable, lift_time_limits};
use wardian_service_store::{Access, Database, Phase, Records, Transaction, copy_records};

use super::open_database;
use crate::Config;
use crate::app_state::KEY_CHECK;
use crate::data::{DataDir, MOVED, RECORDS, write_private};
use crate::state::{Backend, FileBackend, layout};

/// PostgreSQL holds a gigabyte in one value, and a state grows by a third on its way there.
const MAX_MOVED_BYTES: u64 = 512 << 20;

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
    let mut to = target.begin(Access::Write)?;
    ensure!(
        Records::new(&mut *to).fact(KEY_CHECK)?.is_none(),
        "the database has records already, of a cluster or of an earlier move; give one that nothing has used"
    );
    // Nothing else uses this database yet, and a large file takes a while to read.
    lift_time_limits(&mut *to)?;

    // The cluster will find that these operations have no worker, and will mark them as interrupted.
    for running in Records::new(&mut *from).operations_in(Phase::Running)? {
        FileBackend::new(data.join("state")).repair(&running)?;
    }
    copy_records(&mut *from, &mut *to)?;
    let tenants = Records::new(&mut *from).tenants("", i64::MAX)?;
    let mut states = 0;
    for tenant in &tenants {
        let copied = copy_states(&data, &tenant.name, &mut *to);
        states +=
            copied.with_context(|| format!("cannot move the states of `{}`, so nothing has moved", tenant.name))?;
    }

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

/// Copies every state file of a tenant. After a restore there may be more files than the records have stacks.
fn copy_states(data: &DataDir, tenant: &str, to: &mut dyn Transaction) -> anyhow::Result<usize> {
    let root = data.join("state").join(tenant);
    if !fs::exists(root.join(layout::STACKS))? {
        return Ok(0);
    }
    let folder = Dir::open_ambient_dir(root, ambient_authority())?;
    let table = StateTable::of(tenant);
    let mut count = 0;
    table.lock(to)?;
    table.create(to, layout::META_FILE, layout::META_TEXT.into())?;
    for project in folder.read_dir(layout::STACKS)? {
        let project = project?;
        if !project.file_type()?.is_dir() {
            continue;
        }
        for file in project.open_dir()?.entries()? {
            let key = format!("{}/{}/{}", layout::STACKS, project.file_name().display(), file?.file_name().display());
            if key.ends_with(".json") {
                let bytes =
                    read_untrusted(&folder, &key, MAX_MOVED_BYTES).with_context(|| format!("cannot read `{key}`"))?;
                table.create(to, &key, bytes)?;
                count += 1;
            }
        }
    }
    Ok(count)
}
