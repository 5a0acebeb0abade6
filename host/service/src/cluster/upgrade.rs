//! Takes a cluster's states into the records from the tables of Pulumi's PostgreSQL backend, in one transaction.

use wardian_service_postgres::{OldStates, Postgres, lift_time_limits};
use wardian_service_store::{Access, Database, Error, Lock, Records};

use crate::error::ServiceError;
use crate::state::upgrade::{adopt, parse, stack_in};

/// A state that cannot be read stays in its table, and its stack refuses operations until the state is repaired or
/// another is imported.
pub(super) fn adopt_tables(database: &Postgres) -> anyhow::Result<()> {
    if !OldStates::exist(&mut *database.begin(Access::Read)?)? {
        return Ok(());
    }
    let mut transaction = database.begin(Access::Write(Lock::All))?;
    lift_time_limits(&mut *transaction)?;
    // Another process may have been first.
    let mut may_drop = OldStates::exist(&mut *transaction)?;
    for tenant in Records::new(&mut *transaction).tenants("", i64::MAX)? {
        let table = OldStates::of(&tenant.name);
        for file in table.files(&mut *transaction)? {
            let Some(stack) = stack_in(&file) else { continue };
            let state = match table.read(&mut *transaction, &file) {
                Err(Error::Unsuitable(_)) => Err(ServiceError::StateDamaged),
                bytes => parse(&bytes?),
            };
            match state {
                Ok(state) => {
                    adopt(&mut Records::new(&mut *transaction), &tenant.name, &stack, &state)?;
                    table.remove(&mut *transaction, &file)?;
                }
                Err(error) => {
                    tracing::error!(%error, tenant = tenant.name, file, "a state cannot be migrated");
                    may_drop = false;
                }
            }
        }
    }
    if may_drop {
        OldStates::drop_all(&mut *transaction)?;
    }
    Ok(transaction.commit()?)
}
