//! The folders of one service.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use wardian_harness::Tools;

/// A temporary folder with a data directory, a plugin cache, and a folder that tenants can be granted.
pub struct Site {
    _folder: TempDir,
    root: PathBuf,
}

impl Default for Site {
    fn default() -> Self {
        // The space is there to catch any path that is split or passed through a shell.
        let folder = tempfile::Builder::new().prefix("wardian service ").tempdir().unwrap();
        let site = Self { root: folder.path().canonicalize().unwrap(), _folder: folder };
        for folder in [site.data(), site.scratch(), Tools::compile_cache()] {
            fs::create_dir_all(folder).unwrap();
        }
        symlink(Tools::compile_cache(), site.data().join("cache")).unwrap();
        for (name, version) in [("test", "1.0.0"), ("terraform-provider", "0.0.0-dev")] {
            let (folder, executable) =
                (site.plugins().join(format!("resource-{name}-v{version}")), format!("pulumi-resource-{name}"));
            fs::create_dir_all(&folder).unwrap();
            symlink(Site::tools().join(&executable), folder.join(&executable)).unwrap();
        }
        site
    }
}

impl Site {
    /// Where the executables are that the plugin cache links to.
    pub fn tools() -> PathBuf {
        Tools::cache().join("bin")
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn data(&self) -> PathBuf {
        self.root.join("data")
    }

    pub fn plugins(&self) -> PathBuf {
        self.root.join("plugins")
    }

    pub fn scratch(&self) -> PathBuf {
        self.root.join("scratch")
    }

    /// The file in which the engine keeps a stack of [`crate::stack`].
    pub fn state(&self, tenant: &str, stack: &str) -> PathBuf {
        self.data().join(format!("state/{tenant}/.pulumi/stacks/shop/{stack}.json"))
    }

    /// Settings for a tenant that may use the provider `test`, and write to [`Site::scratch`].
    pub fn usual_settings(&self) -> String {
        format!("grants: {{ providers: [test], write: [{:?}] }}\n", self.scratch())
    }
}
