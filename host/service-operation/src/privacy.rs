//! Keeps the service's own files out of every engine's sight.

use std::path::{Path, PathBuf};

use crate::EffectivePermissions;
use crate::confine::View;

/// All of the paths are absolute.
#[derive(Debug, Clone)]
pub struct Privacy {
    /// What no engine may see, whatever the other settings and its tenant's say.
    pub private: Vec<PathBuf>,
    /// The plugin cache, laid out as in a Pulumi home.
    pub plugins: PathBuf,
    /// What every engine may read besides.
    pub shared: Vec<PathBuf>,
}

impl Privacy {
    /// Refuses what every engine sees, if something private is in it.
    pub(crate) fn check(&self) -> Result<(), String> {
        self.common().try_for_each(|shown| self.check_hidden(&shown))
    }

    /// Refuses terms that would show a tenant what is private, or let it change what others use.
    pub fn check_terms(&self, EffectivePermissions { grants, .. }: &EffectivePermissions) -> Result<(), String> {
        grants.read.iter().chain(&grants.write).try_for_each(|path| self.check_hidden(path))?;
        match self.common().find(|common| grants.write.iter().any(|path| View::overlap(path, common))) {
            Some(common) => {
                Err(format!("`grants.write` would let it change `{}`, which all engines use", common.display()))
            }
            None => Ok(()),
        }
    }

    fn common(&self) -> impl Iterator<Item = PathBuf> {
        View::system().chain(self.shared.iter().chain([&self.plugins]).cloned())
    }

    fn check_hidden(&self, shown: &Path) -> Result<(), String> {
        match self.private.iter().find(|private| View::overlap(shown, private)) {
            Some(private) => Err(format!(
                "engines would see `{}`, and with it the service's own `{}`; keep the two apart",
                shown.display(),
                private.display()
            )),
            None => Ok(()),
        }
    }
}
