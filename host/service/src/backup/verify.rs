//! Checks that records are whole: that every secret, state, component and project in them can be read.

use std::fmt;

use anyhow::{Context, ensure};
use wardian_project_archive::Digest;
use wardian_service_store::{Records, Stack, Tenant};

use crate::configuration::Configuration;
use crate::data::DataDir;
use crate::error::ServiceError;
use crate::project::{self, Listings};
use crate::seal::ServiceKey;
use crate::state::{StoredState, upgrade};
use crate::vault::Vault;

#[derive(Default)]
pub(super) struct Counts {
    tenants: usize,
    stacks: usize,
    resources: usize,
}

impl fmt::Display for Counts {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = |number: usize, noun: &str| format!("{number} {noun}{}", if number == 1 { "" } else { "s" });
        let Self { tenants, stacks, resources } = *self;
        let tenants = count(tenants, "tenant");
        let stacks = count(stacks, "stack");
        write!(formatter, "{tenants} and {stacks} with {}", count(resources, "resource"))
    }
}

pub(super) fn verify(records: &mut Records, data: &DataDir, key: &ServiceKey) -> anyhow::Result<Counts> {
    let mut counts = Counts::default();
    for tenant in records.tenants("", i64::MAX)? {
        let name = &tenant.name;
        let vault = Vault::open(key, &tenant).ok().with_context(|| format!("the secrets of `{name}` are damaged"))?;
        verify_components(records, &tenant).with_context(|| format!("a component of `{name}` is damaged"))?;
        for stack in records.stacks(name, "", i64::MAX)? {
            let resources = verify_state(records, data, &stack, &vault);
            counts.resources += resources.with_context(|| format!("the stack `{}` of `{name}`", stack.name))?;
            let configuration = Configuration::of_stack(records, key, name, &stack.name).ok();
            configuration.with_context(|| format!("the configuration of `{}` of `{name}` is damaged", stack.name))?;
            counts.stacks += 1;
        }
        counts.tenants += 1;
    }
    Ok(counts)
}

/// Returns how many resources the state has.
fn verify_state(records: &mut Records, data: &DataDir, stack: &Stack, vault: &Vault) -> anyhow::Result<usize> {
    let state = match StoredState::current(records, stack) {
        Err(ServiceError::StateMissing { .. }) => upgrade::read_from(data, stack).with_context(|| {
            let folder = data.old_states();
            format!("its state is not in the backup; first put the service's folder `state` at `{}`", folder.display())
        })?,
        stored => stored?.load()?,
    };
    state.check_secrets(&vault.keys.cipher).map_err(ServiceError::from)?;
    Ok(state.resources().len())
}

fn verify_components(records: &mut Records, tenant: &Tenant) -> anyhow::Result<()> {
    for component in records.components(&tenant.name, "", i64::MAX)? {
        let bytes = records.component_bytes(&tenant.name, &component.digest)?;
        ensure!(component.digest == format!("sha256:{}", Digest::of(&bytes)), "{} has other bytes", component.digest);
        if component.is_project {
            let manifest = project::manifest_of(records, &component)?;
            let tree = Listings::read(records, &tenant.name, &manifest)?.tree(&manifest)?;
            let files = tree.files().map(|(digest, length)| (digest, Some(length)));
            ensure!(project::missing(records, &tenant.name, files)?.is_empty(), "{} lacks files", component.digest);
        }
    }
    Ok(())
}
