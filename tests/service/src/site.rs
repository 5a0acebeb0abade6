//! The folders of one service.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;
use wardian_harness::{Finished, Running, Tools};
use wardian_service_store::{Access, Database, Lock, SqlValue, Sqlite};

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
            let folder = site.plugins().join(format!("resource-{name}-v{version}"));
            let executable = format!("pulumi-resource-{name}");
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

    /// The file in which release 0.1.0 keeps a stack of [`crate::stack`]. Its folder is made.
    pub fn old_state(&self, tenant: &str, stack: &str) -> PathBuf {
        let folder = self.data().join(format!("state/{tenant}/.pulumi/stacks/shop"));
        fs::create_dir_all(&folder).unwrap();
        folder.join(format!("{stack}.json"))
    }

    /// Runs one statement on the records, as their operator could.
    pub fn sql(&self, sql: &str) -> Vec<Vec<SqlValue>> {
        let database = Sqlite::open(&self.data().join("records/wardian.db")).unwrap();
        let mut transaction = database.begin(Access::Write(Lock::All)).unwrap();
        let rows = transaction.query(sql, &[]).unwrap();
        transaction.commit().unwrap();
        rows
    }

    /// Runs `wardian restore` into the data directory.
    pub fn restore(&self, backup: &Path, key: &Path, flags: &[&str]) -> Finished {
        let mut command = Command::new(Tools::wardian());
        command.arg("restore").arg(backup).arg("--data-dir").arg(self.data()).arg("--key-file").arg(key);
        Running::start(command.args(flags)).finish()
    }

    /// Settings for a tenant that may use the provider `test`, and write to [`Site::scratch`].
    pub fn usual_settings(&self) -> String {
        format!("grants: {{ providers: [test], migrations: [shop:*], write: [{:?}] }}\n", self.scratch())
    }
}
