//! Which paths engines may see. The service's own files are never among them.

use std::path::{Path, PathBuf};

use crate::EffectivePermissions;
use crate::confine::JailView;

pub(crate) const TERRAFORM_PROVIDERS: &str = "dynamic_tf_plugins";

/// All of the paths are absolute.
#[derive(Debug, Clone)]
pub struct PathPolicy {
    /// The paths that no engine may see, whatever the service's options and the tenant's settings say.
    pub private: Vec<PathBuf>,
    /// The plugin cache, laid out as in a Pulumi home.
    pub plugins: PathBuf,
    /// Further paths that every engine may read.
    pub shared: Vec<PathBuf>,
}

impl PathPolicy {
    /// Fails if a path that every engine sees overlaps a private path.
    pub(crate) fn check(&self) -> Result<(), String> {
        for path in self.common() {
            self.check_hidden(&path)?;
        }
        Ok(())
    }

    /// Refuses permissions that would show a tenant a private path, or let it change a path that all engines use.
    pub fn check_permissions(&self, permissions: &EffectivePermissions) -> Result<(), String> {
        let EffectivePermissions { grants, engine_read, .. } = permissions;
        for path in grants.read.iter().chain(&grants.write).chain(engine_read) {
            self.check_hidden(path)?;
        }
        match self.common().find(|common| grants.write.iter().any(|path| JailView::overlap(path, common))) {
            Some(common) => {
                Err(format!("`grants.write` would let it change `{}`, which all engines use", common.display()))
            }
            None => Ok(()),
        }
    }

    /// Where Pulumi's bridge to Terraform keeps the providers that it has fetched, in the same Pulumi home.
    pub(crate) fn terraform_providers(&self) -> PathBuf {
        self.plugins.with_file_name(TERRAFORM_PROVIDERS)
    }

    /// Whether the engines of a tenant with these permissions see a path.
    pub(crate) fn shows(&self, permissions: &EffectivePermissions, path: &Path) -> bool {
        let EffectivePermissions { grants, engine_read, .. } = permissions;
        let mut visible = self.common().chain(grants.read.iter().chain(&grants.write).chain(engine_read).cloned());
        visible
            .any(|folder| path.starts_with(&folder) || folder.canonicalize().is_ok_and(|real| path.starts_with(real)))
    }

    fn common(&self) -> impl Iterator<Item = PathBuf> {
        let caches = [self.plugins.clone(), self.terraform_providers()];
        JailView::system().chain(self.shared.clone()).chain(caches)
    }

    fn check_hidden(&self, visible: &Path) -> Result<(), String> {
        match self.private.iter().find(|private| JailView::overlap(visible, private)) {
            Some(private) => Err(format!(
                "engines would see `{}`, and with it the service's own `{}`; keep the two apart",
                visible.display(),
                private.display()
            )),
            None => Ok(()),
        }
    }
}
