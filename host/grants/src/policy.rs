//! What a project asks for, and what whoever runs it allows.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::files::{resolve, tidy};
use crate::{Absent, Grant, Grants, Limit, Limits};

/// The options `grants`, `absent` and `limits` as they were written, but for paths, which are absolute.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RequestedPermissions {
    pub grants: BTreeMap<Grant, Vec<String>>,
    pub absent: Absent,
    /// Each is in its [`Unit`](crate::Unit).
    pub limits: BTreeMap<Limit, u64>,
}

/// The most that a project may ask for. What it leaves out is capped at the default.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Policy(pub RequestedPermissions);

/// A project asks for more than it can have.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}", self.describe("Pulumi.yaml"))]
pub enum PolicyViolation {
    Grant(Grant, String),
    Limit {
        limit: Limit,
        asked: u64,
        cap: u64,
    },
    /// A path that cannot be resolved.
    Nowhere(Grant, String),
}

impl PolicyViolation {
    /// The message for a request that `asker` made, such as a file or a command's option.
    pub fn describe(&self, asker: &str) -> String {
        match self {
            Self::Grant(grant, entry) => format!(
                "{asker} asks for `{}` under `grants.{}`, which the operator's policy does not allow; remove it, or \
                 have it added to the policy",
                entry.escape_debug(),
                grant.key()
            ),
            Self::Limit { limit, asked, cap } => format!(
                "{asker} asks for {} under `limits.{}`, and the operator's policy allows {}; lower it, or have the \
                 policy raised",
                limit.show(*asked),
                limit.key(),
                limit.show(*cap)
            ),
            Self::Nowhere(grant, entry) => format!(
                "`{}` under `grants.{}` leads nowhere; correct the path or its link",
                entry.escape_debug(),
                grant.key()
            ),
        }
    }
}

impl RequestedPermissions {
    /// Adds these terms to a project's defaults, as far as the policy, if there is one, allows all of them.
    pub fn settle(&self, defaults: Grants, policy: Option<&Policy>) -> Result<(Grants, Limits), PolicyViolation> {
        let mut grants = self.added_to(defaults.clone())?;
        let mut limits = self.laid_over(Limits::default());
        let Some(Policy(policy)) = policy else { return Ok((grants, limits)) };

        let most = policy.added_to(defaults)?;
        let shown = |path: &Path| path.display().to_string();
        if let Some(path) = grants.read.iter().find(|path| most.check_read(path).is_err()) {
            return Err(PolicyViolation::Grant(Grant::Read, shown(path)));
        }
        let writable = Grants { write: most.write.clone(), ..Grants::default() };
        if let Some(path) = grants.write.iter().find(|path| writable.check_read(path).is_err()) {
            return Err(PolicyViolation::Grant(Grant::Write, shown(path)));
        }
        for (grant, entries) in &grants.named {
            if let Some(entry) = entries.iter().find(|entry| !most.allows(*grant, entry)) {
                return Err(PolicyViolation::Grant(*grant, entry.clone()));
            }
        }
        // What a project leaves open, the policy narrows. What its own list of providers closes stays closed.
        let open = |grant: &Grant| !grants.named.contains_key(grant) && grants.allows(*grant, "*");
        let narrowed = |grant: Grant| match most.named.get(&grant) {
            Some(entries) => Some((grant, entries.clone())),
            None => (!most.allows(grant, "*")).then(|| (grant, Vec::new())),
        };
        let inherited: Vec<_> = Grant::ALL.iter().copied().filter(open).filter_map(narrowed).collect();
        grants.named.extend(inherited);

        let caps = policy.laid_over(Limits::default());
        for &limit in Limit::ALL {
            let cap = caps.get(limit);
            match self.limits.get(&limit) {
                Some(&asked) if asked > cap => return Err(PolicyViolation::Limit { limit, asked, cap }),
                _ => limits.set(limit, limits.get(limit).min(cap)),
            }
        }
        Ok((grants, limits))
    }

    fn added_to(&self, mut grants: Grants) -> Result<Grants, PolicyViolation> {
        for (&grant, entries) in &self.grants {
            let real = |entry: &String| {
                resolve(Path::new(entry)).ok_or_else(|| PolicyViolation::Nowhere(grant, entry.clone()))
            };
            let paths = || entries.iter().map(real).collect::<Result<Vec<PathBuf>, _>>();
            if grant.is_of_paths() {
                grants.spellings.extend(entries.iter().map(|entry| tidy(Path::new(entry))).zip(paths()?));
            }
            match grant {
                Grant::Read => grants.read.extend(paths()?),
                Grant::Write => grants.write.extend(paths()?),
                _ => grants.named.entry(grant).or_default().extend(entries.iter().cloned()),
            }
        }
        grants.absent.env.clone_from(&self.absent.env);
        for path in &self.absent.files {
            // A program may come to it by either name.
            grants.absent.files.push(tidy(path));
            grants.absent.files.extend(resolve(path));
        }
        Ok(grants)
    }

    fn laid_over(&self, mut limits: Limits) -> Limits {
        self.limits.iter().for_each(|(limit, amount)| limits.set(*limit, *amount));
        limits
    }
}
