//! Grants, the authorizer's check and the operator's policy, with no guest.

mod files;
mod hosts;
mod policy;

use wardian_grants::{Grant, RequestedPermissions};

fn requested(grants: &[(Grant, &[&str])]) -> RequestedPermissions {
    let entries =
        |(grant, entries): &(Grant, &[&str])| (*grant, entries.iter().map(|entry| entry.to_string()).collect());
    RequestedPermissions { grants: grants.iter().map(entries).collect(), ..RequestedPermissions::default() }
}
