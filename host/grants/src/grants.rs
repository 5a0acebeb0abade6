//! What one run may have.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use wildmatch::WildMatch;

use crate::files::{resolve, tidy};
use crate::{Absent, Denial, Destination, Grant};

/// The default is no files, environment, network or commands, and whatever the engine offers apart from files.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Grants {
    /// The project's folder, which may be read. Like the other paths here, it has no links in it.
    pub root: Option<PathBuf>,
    pub read: Vec<PathBuf>,
    /// These may be read too.
    pub write: Vec<PathBuf>,
    /// The real place of each of those, and of the program's folder, by the way in which it was written.
    pub spellings: BTreeMap<PathBuf, PathBuf>,
    /// The entries of every other grant that is set. In an entry, `*` stands for any text.
    pub named: BTreeMap<Grant, Vec<String>>,
    /// The folder against which the engine resolves an asset's relative path.
    pub engine_directory: PathBuf,
    pub absent: Absent,
    /// Whether the program may learn that a path outside its grants does not exist. Otherwise each such path is a
    /// denial, so that a tenant learns nothing of the server's disk.
    pub reveals_absence: bool,
}

impl Grants {
    /// The defaults for a project, whose program is in the folder `program`.
    pub fn for_project(root: &Path, program: &Path) -> Self {
        let spellings = [root, program].into_iter().filter_map(|it| Some((tidy(it), resolve(it)?))).collect();
        let root = Some(root.canonicalize().unwrap_or_else(|_| root.to_owned()));
        Self { root, spellings, engine_directory: program.to_owned(), reveals_absence: true, ..Self::default() }
    }

    /// Whether a grant that is not one of paths has this entry.
    pub fn allows(&self, grant: Grant, entry: &str) -> bool {
        match self.named.get(&grant) {
            Some(patterns) => patterns.iter().any(|pattern| matches(grant, pattern, entry)),
            None if grant.follows_providers() => !self.named.contains_key(&Grant::Providers),
            None => grant.is_the_engines(),
        }
    }

    pub fn require(&self, grant: Grant, entry: &str) -> Result<(), Denial> {
        if self.allows(grant, entry) { Ok(()) } else { Err(Denial::new(grant, entry)) }
    }

    /// `grant` is one whose entries are hosts.
    pub(crate) fn require_host(&self, grant: Grant, destination: &Destination) -> Result<(), Denial> {
        let is_allowed = match self.named.get(&grant) {
            Some(entries) => destination.addresses(entries).is_some(),
            None => grant.is_the_engines(),
        };
        if is_allowed { Ok(()) } else { Err(Denial::new(grant, destination.entry())) }
    }
}

/// A provider's entry with no version stands for all of them.
fn matches(grant: Grant, pattern: &str, entry: &str) -> bool {
    let any_version = grant == Grant::Providers && !pattern.contains('@');
    let entry = if any_version { entry.split('@').next().unwrap_or_default() } else { entry };
    // A host's entry with no port stands for those of HTTP and HTTPS.
    let is_host = matches!(grant, Grant::Http | Grant::AssetHosts);
    if is_host
        && let Some((host, "80" | "443")) = entry.rsplit_once(':')
        && matches(grant, pattern, host)
    {
        return true;
    }
    // An entry may be a pattern itself, when a policy is asked about it. `?` must then not stand in for its `*`.
    if pattern.contains('?') { pattern == entry } else { WildMatch::new(pattern).matches(entry) }
}
