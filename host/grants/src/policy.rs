//! What a project asks for, and what whoever runs it allows.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::files::{normalize, resolve};
use crate::{Absent, Grant, Grants, Limit, Limits};

/// The options `grants`, `absent` and `limits` as they were written, except that paths are absolute.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RequestedPermissions {
    pub grants: BTreeMap<Grant, Vec<String>>,
    pub absent: Absent,
    /// Each is in its [`Unit`](crate::Unit).
    pub limits: BTreeMap<Limit, u64>,
}

/// The most that a project may ask for. What the policy leaves out is capped at the default.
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
    UnresolvablePath(Grant, String),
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
            Self::UnresolvablePath(grant, entry) => format!(
                "`{}` under `grants.{}` leads nowhere; correct the path or its link",
                entry.escape_debug(),
                grant.key()
            ),
        }
    }
}

impl RequestedPermissions {
    /// Adds the requested permissions to a project's defaults, and returns the effective grants and limits. Fails if
    /// there is a policy and it does not allow all of them.
    pub fn resolve(&self, defaults: Grants, policy: Option<&Policy>) -> Result<(Grants, Limits), PolicyViolation> {
        let mut grants = self.added_to(defaults.clone())?;
        let mut limits = self.override_limits(Limits::default());
        let Some(Policy(policy)) = policy else { return Ok((grants, limits)) };

        let allowed = policy.added_to(defaults)?;
        let shown = |path: &Path| path.display().to_string();
        if let Some(path) = grants.read.iter().find(|path| allowed.check_read(path).is_err()) {
            return Err(PolicyViolation::Grant(Grant::Read, shown(path)));
        }
        // A folder may be written if it could be read with only the policy's writable folders granted.
        let writable = Grants { write: allowed.write.clone(), ..Grants::default() };
        if let Some(path) = grants.write.iter().find(|path| writable.check_read(path).is_err()) {
            return Err(PolicyViolation::Grant(Grant::Write, shown(path)));
        }
        for (grant, entries) in &grants.named {
            if let Some(entry) = entries.iter().find(|entry| !allowed.allows(*grant, entry)) {
                return Err(PolicyViolation::Grant(*grant, entry.clone()));
            }
        }
        // A grant that the project leaves unrestricted gets the policy's entries. A grant that the project's own list
        // of providers has closed stays closed.
        let mut inherited = Vec::new();
        for &grant in Grant::ALL {
            let is_unrestricted = !grants.named.contains_key(&grant) && grants.allows(grant, "*");
            if !is_unrestricted {
                continue;
            }
            if let Some(entries) = allowed.named.get(&grant) {
                inherited.push((grant, entries.clone()));
            } else if !allowed.allows(grant, "*") {
                inherited.push((grant, Vec::new()));
            }
        }
        grants.named.extend(inherited);

        let caps = policy.override_limits(Limits::default());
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
                resolve(Path::new(entry)).ok_or_else(|| PolicyViolation::UnresolvablePath(grant, entry.clone()))
            };
            let paths = || entries.iter().map(real).collect::<Result<Vec<PathBuf>, _>>();
            if grant.has_path_entries() {
                grants.spellings.extend(entries.iter().map(|entry| normalize(Path::new(entry))).zip(paths()?));
            }
            match grant {
                Grant::Read => grants.read.extend(paths()?),
                Grant::Write => grants.write.extend(paths()?),
                _ => grants.named.entry(grant).or_default().extend(entries.iter().cloned()),
            }
        }
        grants.absent.env.clone_from(&self.absent.env);
        for path in &self.absent.files {
            // A program may use the path as it was written, or its real path.
            grants.absent.files.push(normalize(path));
            grants.absent.files.extend(resolve(path));
        }
        Ok(grants)
    }

    fn override_limits(&self, mut limits: Limits) -> Limits {
        for (&limit, &amount) in &self.limits {
            limits.set(limit, amount);
        }
        limits
    }
}
