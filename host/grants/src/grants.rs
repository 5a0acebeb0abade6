//! What one run may have.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use url::Url;
use wildmatch::WildMatch;

use crate::files::{resolve, tidy};
use crate::{Denial, Grant};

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
}

impl Grants {
    /// The defaults for a project, whose program is in the folder `program`.
    pub fn for_project(root: &Path, program: &Path) -> Self {
        let spellings = [root, program].into_iter().filter_map(|it| Some((tidy(it), resolve(it)?))).collect();
        let root = Some(root.canonicalize().unwrap_or_else(|_| root.to_owned()));
        Self { root, spellings, engine_directory: program.to_owned(), ..Self::default() }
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

    /// The granted ones among a process's environment variables.
    pub fn environment(&self, all: impl IntoIterator<Item = (String, String)>) -> BTreeMap<String, String> {
        all.into_iter().filter(|(name, _)| self.allows(Grant::Env, name)).collect()
    }
}

/// A provider's entry with no version stands for all of them.
fn matches(grant: Grant, pattern: &str, entry: &str) -> bool {
    let any_version = grant == Grant::Providers && !pattern.contains('@');
    let entry = if any_version { entry.split('@').next().unwrap_or_default() } else { entry };
    // An entry may be a pattern itself, when a policy is asked about it. `?` must then not stand in for its `*`.
    if pattern.contains('?') { pattern == entry } else { WildMatch::new(pattern).matches(entry) }
}

/// The entry that allows an HTTP URL: its host, with its port unless that is the scheme's own.
pub fn host_of(url: &Url) -> Option<String> {
    let host = url.host_str().filter(|_| matches!(url.scheme(), "http" | "https"))?;
    Some(url.port().map_or_else(|| host.to_owned(), |port| format!("{host}:{port}")))
}
