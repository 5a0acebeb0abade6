//! What one run may have.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wildmatch::WildMatch;

use crate::files::{normalize, resolve};
use crate::{Absent, Denial, Destination, Grant, Upload};

/// The default is no files, environment, network or commands, and whatever the engine offers apart from files.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Grants {
    /// The project's folder, which may be read. Like the other paths here, it has no links in it.
    pub root: Option<PathBuf>,
    pub read: Vec<PathBuf>,
    /// These may be read too.
    pub write: Vec<PathBuf>,
    /// Maps each of those paths, and the program's folder, from the path as it was written to its real path.
    pub spellings: BTreeMap<PathBuf, PathBuf>,
    /// The entries of every other grant that is set. In an entry, `*` stands for any text.
    pub named: BTreeMap<Grant, Vec<String>>,
    /// The folder against which the engine resolves an asset's relative path.
    pub engine_directory: PathBuf,
    pub absent: Absent,
    pub default_variables: crate::DefaultVariables,
    /// Whether the program may learn that a path outside its grants does not exist. Otherwise each such path is a
    /// denial, so that a tenant learns nothing of the server's disk.
    pub reveals_absence: bool,
    /// `None` if the project is on its own machine.
    pub upload: Option<Upload>,
}

impl Grants {
    /// The defaults for a project, whose program is in the folder `program`.
    pub fn for_project(root: &Path, program: &Path) -> Self {
        let spellings =
            [root, program].into_iter().filter_map(|path| Some((normalize(path), resolve(path)?))).collect();
        let root = Some(root.canonicalize().unwrap_or_else(|_| root.to_owned()));
        Self { root, spellings, engine_directory: program.to_owned(), reveals_absence: true, ..Self::default() }
    }

    /// Whether a grant allows this entry. This is not for `read` and `write`, whose entries are paths.
    pub fn allows(&self, grant: Grant, entry: &str) -> bool {
        match self.named.get(&grant) {
            Some(patterns) => patterns.iter().any(|pattern| matches(grant, pattern, entry)),
            None if grant.is_closed_by_providers() => !self.named.contains_key(&Grant::Providers),
            None => grant.limits_the_engine(),
        }
    }

    pub fn require(&self, grant: Grant, entry: &str) -> Result<(), Denial> {
        if self.allows(grant, entry) { Ok(()) } else { Err(Denial::new(grant, entry)) }
    }

    /// Like [`Grants::require`], for a grant whose entries are hosts.
    pub(crate) fn require_host(&self, grant: Grant, destination: &Destination) -> Result<(), Denial> {
        let is_allowed = match self.named.get(&grant) {
            Some(entries) => destination.addresses(entries).is_some(),
            None => grant.limits_the_engine(),
        };
        if is_allowed { Ok(()) } else { Err(Denial::new(grant, destination.entry())) }
    }
}

/// Whether a granted pattern covers an entry. A provider's pattern with no version covers all versions.
fn matches(grant: Grant, pattern: &str, entry: &str) -> bool {
    let any_version = grant == Grant::Providers && !pattern.contains('@');
    let entry = if any_version { entry.split('@').next().unwrap_or_default() } else { entry };
    // A host's pattern with no port covers ports 80 and 443.
    let is_host = matches!(grant, Grant::Http | Grant::AssetHosts);
    if is_host
        && let Some((host, "80" | "443")) = entry.rsplit_once(':')
        && matches(grant, pattern, host)
    {
        return true;
    }
    // The entry is itself a pattern when a project's request is checked against a policy. A `?` in the policy must not
    // match a `*` in the request, so a pattern with a `?` matches only itself.
    if pattern.contains('?') { pattern == entry } else { WildMatch::new(pattern).matches(entry) }
}
