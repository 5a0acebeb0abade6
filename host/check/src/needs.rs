//! The grants that a program would need.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use serde::Serialize;
use wardian_grants::{Authorizer, Denial, Grant, Grants, Permission};

/// A program chooses these, and cannot make the check hold more. Whatever it is refused still has its report.
const MAX_NEEDS: usize = 10_000;
const MAX_ENTRY_BYTES: usize = 8 << 10;

/// One entry of one grant.
#[derive(Debug, Serialize)]
pub(crate) struct Need {
    pub grant: &'static str,
    pub entry: String,
    /// Whether this check allowed it.
    pub allowed: bool,
}

/// Decides as the grants do, and notes what it was asked.
pub(crate) struct Noting {
    grants: Grants,
    /// The project's files and nothing else. What this refuses names the entry that is needed.
    bare: Grants,
    needs: Mutex<BTreeMap<(Grant, String), bool>>,
}

impl Noting {
    pub fn new(grants: Grants) -> Self {
        let named = Grant::ALL.iter().filter(|grant| !grant.is_of_paths()).map(|grant| (*grant, Vec::new())).collect();
        let bare = Grants { read: Vec::new(), write: Vec::new(), named, ..grants.clone() };
        Self { grants, bare, needs: Mutex::default() }
    }

    pub fn note(&self, denial: &Denial, allowed: bool) {
        let mut needs = self.needs.lock().unwrap_or_else(PoisonError::into_inner);
        // No grant allows a socket, so its denial has no entry.
        if (1..=MAX_ENTRY_BYTES).contains(&denial.entry.len()) && needs.len() < MAX_NEEDS {
            *needs.entry((denial.grant, denial.entry.clone())).or_insert(true) &= allowed;
        }
    }

    pub fn needs(&self) -> Vec<Need> {
        let needs = self.needs.lock().unwrap_or_else(PoisonError::into_inner);
        needs
            .iter()
            .map(|((grant, entry), allowed)| Need { grant: grant.key(), entry: entry.clone(), allowed: *allowed })
            .collect()
    }
}

impl Authorizer for Noting {
    fn check(&self, ask: &Permission) -> Result<(), Denial> {
        let verdict = self.grants.check(ask);
        if let Some(need) = verdict.clone().err().or_else(|| self.bare.check(ask).err()) {
            self.note(&need, verdict.is_ok());
        }
        verdict
    }

    fn probed(&self, grant: Grant, entry: &str) {
        let is_absent =
            grant == Grant::Env && !self.grants.allows(grant, entry) && self.grants.absent.has_variable(entry);
        if !is_absent {
            self.note(&Denial::new(grant, entry), true);
        }
    }
}
