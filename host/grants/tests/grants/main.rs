//! Grants, the deputy's check and the operator's policy, with no guest.

mod files;
mod hosts;
mod policy;

use wardian_grants::{Grant, Terms};

fn terms(grants: &[(Grant, &[&str])]) -> Terms {
    let entries = |(grant, entries): &(Grant, &[&str])| (*grant, entries.iter().map(|it| it.to_string()).collect());
    Terms { grants: grants.iter().map(entries).collect(), ..Terms::default() }
}
