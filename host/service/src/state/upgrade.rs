//! Takes states into the records from Pulumi's own backends, in which version 2 of the records has them.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Context;
use cap_std::ambient_authority;
use cap_std::fs::Dir;
use wardian_checkpoint::State;
use wardian_service_operation::{StackName, read_untrusted};
use wardian_service_store::{Access, Database, Lock, Records, Stack, transact};

use super::NewState;
use crate::data::DataDir;
use crate::error::{Result, ServiceError};

/// Where a backend has its stacks, as `PROJECT/STACK.json`.
const STACKS: &str = ".pulumi/stacks";

/// The most that a database holds in one value.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// The stack that a backend's file is the state of, if it is one.
pub(crate) fn stack_in(file: &str) -> Option<StackName> {
    StackName::parse(file.strip_prefix(STACKS)?.strip_prefix('/')?.strip_suffix(".json")?).ok()
}

pub(crate) fn parse(bytes: &[u8]) -> Result<State> {
    Ok(State::from_checkpoint(&String::from_utf8_lossy(bytes))?)
}

/// Makes this a stack's first state, unless it has one. After a restore, the records may not know the stack at all.
pub(crate) fn adopt(records: &mut Records, tenant: &str, name: &StackName, state: &State) -> Result<()> {
    let stack = records.stack_or_new(tenant, &name.to_string())?;
    // A preview has left such a file too.
    let is_blank = stack.version == 0 && state.resources().is_empty() && state.pending_steps().is_empty();
    if !is_blank && !records.has_state(&stack)? {
        NewState::of(state).store(records, Stack { version: 0, ..stack }, "")?;
    }
    Ok(())
}

/// Takes in the states of a data directory. Each file is renamed once the records have it, and none is deleted.
///
/// A file that cannot be read stays, and its stack refuses operations until the file is repaired or a state is imported.
pub(crate) fn adopt_files(data: &DataDir, database: &dyn Database) -> anyhow::Result<()> {
    let tenants = transact(database, Access::Read, |records| records.tenants("", i64::MAX))?;
    for tenant in tenants.into_iter().map(|tenant| tenant.name) {
        let path = data.old_states().join(&tenant);
        let cannot_read = || format!("cannot read `{}`", path.display());
        let Some(folder) = open(&path).with_context(cannot_read)? else { continue };
        for (file, name) in state_files(&folder).with_context(cannot_read)? {
            match read_file(&folder, &file) {
                Ok(state) => {
                    transact(database, Access::Write(Lock::All), |records| adopt(records, &tenant, &name, &state))?;
                    folder.rename(&file, &folder, file.with_added_extension("migrated"))?;
                    tracing::info!(tenant, stack = %name, "a state was moved into the records");
                }
                Err(error) => tracing::error!(%error, file = %path.join(file).display(), "a state cannot be migrated"),
            }
        }
    }
    Ok(())
}

/// The state that [`adopt_files`] would give a stack.
pub(crate) fn read_from(data: &DataDir, stack: &Stack) -> anyhow::Result<State> {
    let folder = open(&data.old_states().join(&stack.tenant))?.context("its tenant has no folder")?;
    read_file(&folder, &Path::new(STACKS).join(format!("{}.json", stack.name)))
}

/// A provider could write to a tenant's folder, and no link can lead out of a `Dir`.
fn open(path: &Path) -> io::Result<Option<Dir>> {
    if path.join(STACKS).try_exists()? { Dir::open_ambient_dir(path, ambient_authority()).map(Some) } else { Ok(None) }
}

fn state_files(folder: &Dir) -> io::Result<Vec<(PathBuf, StackName)>> {
    let mut files = Vec::new();
    for project in folder.read_dir(STACKS)? {
        let project = project?;
        if !project.file_type()?.is_dir() {
            continue;
        }
        for file in project.open_dir()?.entries()? {
            let file = Path::new(STACKS).join(project.file_name()).join(file?.file_name());
            files.extend(file.to_str().and_then(stack_in).map(|name| (file, name)));
        }
    }
    Ok(files)
}

/// A service that was killed on a full disk has left a truncated file, and the last whole one beside it.
fn read_file(folder: &Dir, file: &Path) -> anyhow::Result<State> {
    let read = |file: &Path| anyhow::Ok(parse(&read_untrusted(folder, file, MAX_FILE_BYTES)?)?);
    read(file).or_else(|error| match error.downcast_ref() {
        Some(ServiceError::BadState(_)) => read(&file.with_added_extension("whole")).map_err(|_| error),
        _ => Err(error),
    })
}
