//! The options that say what a checked program may have.

use std::path;

use anyhow::{Context, Result, anyhow, ensure};
use wardian_grants::{Grant, Grants, Limits, RequestedPermissions};
use wardian_project::Project;

use crate::remote::pair;

#[derive(clap::Args)]
pub struct Allowance {
    /// Honour the grants, and the raised limits, in the project's Pulumi.yaml
    #[arg(long)]
    pub allow_grants: bool,
    /// Add an entry to a grant, such as http=api.example.com
    #[arg(long, value_name = "GRANT=ENTRY", value_parser = grant)]
    grant: Vec<(Grant, String)>,
}

impl Allowance {
    /// What the caller allows, within the operator's policy. A project may always lower its own limits.
    pub fn permissions(&self, project: Option<&Project>) -> Result<(Grants, Limits)> {
        let policy = wardian_project::operators_policy()?;
        let defaults = match project {
            Some(project) => Grants::for_project(project.root_directory(), project.program_directory()),
            None => Grants::default(),
        };
        let mut permissions = project.map(|project| project.options().permissions.clone()).unwrap_or_default();
        if !self.allow_grants {
            let (_, default_limits) = RequestedPermissions::default().resolve(defaults.clone(), policy.as_ref())?;
            permissions.grants.clear();
            permissions.limits.retain(|limit, amount| *amount < default_limits.get(*limit));
        }
        // The project's own permissions are checked first, so that a violation below can be blamed on `--grant`.
        permissions.resolve(defaults.clone(), policy.as_ref())?;
        for (grant, entry) in &self.grant {
            permissions.grants.entry(*grant).or_default().push(entry.clone());
        }
        permissions.resolve(defaults, policy.as_ref()).map_err(|violation| anyhow!(violation.describe("`--grant`")))
    }
}

fn grant(text: &str) -> Result<(Grant, String)> {
    let (key, entry) = pair(text)?;
    let grant = Grant::from_key(&key).with_context(|| format!("the grants are {}", Grant::KEYS.join(", ")))?;
    ensure!(!entry.is_empty(), "it needs an entry after the `=`");
    let entry = if grant.has_path_entries() { path::absolute(entry)?.display().to_string() } else { entry };
    Ok((grant, entry))
}
