//! What a checked program needs, as a tenant's settings in the service.

use std::collections::{BTreeMap, BTreeSet};

use wardian_grants::Grant;
use wardian_value::Urn;

use crate::Checked;
use crate::proposal::scalar;

/// The hosts of the large clouds' APIs, by their providers' packages.
const CLOUD_HOSTS: [(&[&str], &[&str]); 3] = [
    (&["aws", "aws-native", "awscc"], &["*.amazonaws.com"]),
    (&["azure", "azure-native", "azurerm"], &["login.microsoftonline.com", "management.azure.com"]),
    (&["gcp", "google", "google-native"], &["*.googleapis.com"]),
];

impl Checked {
    /// YAML for `wardian tenant put`. What a tenant's settings cannot give is in its comments.
    pub fn to_tenant_settings(&self) -> String {
        let mut entries = BTreeMap::<Grant, BTreeSet<String>>::new();
        for need in &self.needs {
            if let Some(grant) = Grant::from_key(need.grant) {
                entries.entry(grant).or_default().insert(self.secrets.mask(&need.entry));
            }
        }
        let providers = entries.get(&Grant::Providers).into_iter().flatten();
        let packages =
            BTreeSet::from_iter(providers.map(|entry| entry.split('@').next().unwrap_or_default().to_owned()));

        let mut comments = Vec::new();
        if self.is_partial() || !self.passed() {
            comments.push("The check saw only part of the program, which may need more.".to_owned());
        }
        let mut grants = String::new();
        for (grant, entries) in entries {
            let key = grant.key();
            match grant {
                Grant::Commands | Grant::DynamicProviders => {
                    comments.push(format!("The service gives no tenant `{key}`: {}", list(&entries)));
                }
                Grant::Read | Grant::Write => {
                    comments.push(format!("`{key}` needs the service's own paths for: {}", list(&entries)));
                }
                Grant::Resources | Grant::Functions => {
                    if let Some(entries) = beyond_packages(entries, &packages) {
                        grants += &format!("  {key}: {}\n", list(&entries));
                    }
                }
                _ => grants += &format!("  {key}: {}\n", list(&entries)),
            }
        }

        let mut text: String = comments.iter().map(|comment| format!("# {comment}\n")).collect();
        text += &if grants.is_empty() { "grants: {}\n".into() } else { format!("grants:\n{grants}") };
        if !packages.is_empty() {
            let clouds = CLOUD_HOSTS.iter().filter(|(names, _)| names.iter().any(|name| packages.contains(*name)));
            let hosts = clouds.flat_map(|(_, hosts)| hosts.iter().map(|host| (*host).to_owned())).collect();
            text += &format!(
                "# A check cannot see where providers connect. Add any other host.\negress: {}\n",
                list(&hosts)
            );
        }
        text
    }
}

/// The entries of `resources` or `functions`. `None` if their default, which is all of each package, is enough.
fn beyond_packages(mut entries: BTreeSet<String>, packages: &BTreeSet<String>) -> Option<BTreeSet<String>> {
    let is_given = |entry: &str| {
        entry.starts_with(Urn::BUILT_IN_PREFIX) || packages.contains(entry.split(':').next().unwrap_or_default())
    };
    entries.retain(|entry| !is_given(entry));
    if entries.is_empty() {
        return None;
    }
    entries.extend(packages.iter().map(|package| format!("{package}:*")));
    Some(entries)
}

fn list(entries: &BTreeSet<String>) -> String {
    format!("[{}]", Vec::from_iter(entries.iter().map(|entry| scalar(entry))).join(", "))
}
