//! The grants that a program would need.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use wardian_grants::{Authorizer, Denial, Grant, Grants, Permission};

/// A program chooses the entries, so their number and size are capped. A denial beyond a cap still has its report.
const MAX_NEEDS: usize = 10_000;
const MAX_ENTRY_BYTES: usize = 8 << 10;

/// One entry of one grant.
#[derive(Debug, Serialize)]
pub(crate) struct NeededGrant {
    pub grant: &'static str,
    pub entry: String,
    /// Whether this check allowed it.
    pub allowed: bool,
}

/// Decides as the grants do, and records each grant entry that a permission needed.
pub(crate) struct RecordingAuthorizer {
    grants: Grants,
    /// Grants for the project's files and nothing else. Their denial of a permission names the entry that it needs.
    minimal: Grants,
    /// Whether a request that the grants deny goes on all the same. A check carries none out.
    passes_denials: bool,
    /// The variables that are set and not granted, and that the program is shown as unset.
    hidden_variables: BTreeSet<String>,
    needs: Mutex<BTreeMap<(Grant, String), bool>>,
}

impl RecordingAuthorizer {
    pub fn new(grants: Grants, passes_denials: bool, hidden_variables: BTreeSet<String>) -> Self {
        let named =
            Grant::ALL.iter().filter(|grant| !grant.has_path_entries()).map(|grant| (*grant, Vec::new())).collect();
        let minimal = Grants { read: Vec::new(), write: Vec::new(), named, ..grants.clone() };
        Self { grants, minimal, passes_denials, hidden_variables, needs: Mutex::default() }
    }

    pub fn record(&self, denial: &Denial, allowed: bool) {
        let mut needs = self.needs.lock().unwrap_or_else(PoisonError::into_inner);
        if denial.is_grantable() && denial.entry.len() <= MAX_ENTRY_BYTES && needs.len() < MAX_NEEDS {
            *needs.entry((denial.grant, denial.entry.clone())).or_insert(true) &= allowed;
        }
    }

    pub fn needs(&self) -> Vec<NeededGrant> {
        let needs = self.needs.lock().unwrap_or_else(PoisonError::into_inner);
        needs
            .iter()
            .map(|((grant, entry), allowed)| NeededGrant {
                grant: grant.key(),
                entry: entry.clone(),
                allowed: *allowed,
            })
            .collect()
    }
}

impl Authorizer for RecordingAuthorizer {
    fn check(&self, permission: &Permission) -> Result<(), Denial> {
        let decision = self.grants.check(permission);
        if let Err(denial) = &decision {
            self.record(denial, false);
            // The program's own reads of files are not decided here, and a variable would really be read.
            let is_only_requested = denial.grant != Grant::Env;
            if self.passes_denials && is_only_requested && denial.is_grantable() {
                return Ok(());
            }
        } else if let Err(denial) = self.minimal.check(permission) {
            self.record(&denial, true);
        }
        decision
    }

    fn probed(&self, grant: Grant, entry: &str) {
        let needs_no_grant = self.grants.absent.has_variable(entry) || self.grants.default_variables.has(entry);
        if grant != Grant::Env || self.grants.allows(grant, entry) || !needs_no_grant {
            let is_hidden = grant == Grant::Env && self.hidden_variables.contains(entry);
            self.record(&Denial::new(grant, entry), !is_hidden);
        }
    }
}
