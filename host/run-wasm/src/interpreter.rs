//! What an interpreted program has besides its grants: its runtime, its packages, and a scratch folder.

use std::fs::Permissions;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::sync::Arc;

use tempfile::TempDir;
use wardian_grants::{Authorizer, Denial, Grant, Grants, Permission};
use wardian_project::Interpreted;
use wardian_run::Settings;
use wardian_sandbox::Mounts;

/// The interpreter's setting that names the scratch folder.
pub(crate) const SCRATCH_SETTING: &str = "scratch";

/// The part of a [`Job`](crate::Job) that only an interpreted program has.
#[derive(Debug, Clone)]
pub struct Interpreter {
    pub runtime_directory: PathBuf,
    /// The real paths outside the project's folder that hold the program's code.
    pub code: Vec<PathBuf>,
    /// Wardian's cache folder. With `None`, no bytecode is kept.
    pub cache_directory: Option<PathBuf>,
    /// Where the scratch folder is made. Runs of one job that follow each other get the same path, so that their
    /// requests can be compared.
    pub scratch: PathBuf,
}

/// What one run gets from its [`Interpreter`].
pub(crate) struct Mounted {
    pub mounts: Mounts,
    pub authorizer: Arc<dyn Authorizer>,
    /// Dropping the folder removes it. A program can run without one, so an error is only a warning.
    pub scratch: Result<Option<TempDir>, ScratchError>,
}

#[derive(Debug, thiserror::Error)]
#[error("the program had no folder for temporary files, as none could be made ({0}); set TMPDIR to a writable folder")]
pub(crate) struct ScratchError(#[from] io::Error);

impl Interpreter {
    pub fn new(interpreted: &Interpreted) -> Self {
        Self {
            runtime_directory: interpreted.runtime_directory.clone(),
            code: interpreted.code.clone(),
            cache_directory: wardian_project::cache_dir(),
            scratch: std::env::temp_dir().join(format!("wardian-scratch-{:016x}", RandomState::new().hash_one(()))),
        }
    }

    /// Makes the run's scratch folder, and adds to `settings` what the guest and a recording need to know.
    pub(crate) fn mount(self, settings: &mut Settings, grants: &Grants, authorizer: Arc<dyn Authorizer>) -> Mounted {
        let scratch = self.create_scratch();
        let scratch_path = scratch.as_ref().ok().map(|folder| folder.path().to_owned());
        let mounts = Mounts { scratch: scratch_path, ..self.mounts() };
        settings.code_paths = mounts.code.iter().map(|path| path.display().to_string()).collect();
        if let Some(path) = &mounts.scratch {
            settings.interpreter.insert(SCRATCH_SETTING.into(), path.display().to_string());
        }
        let authorizer = Arc::new(MountAuthorizer::new(grants, &mounts, authorizer));
        Mounted { mounts, authorizer, scratch: scratch.map(Some) }
    }

    /// The mounts, without a scratch folder.
    pub(crate) fn mounts(self) -> Mounts {
        Mounts {
            runtime: Some(self.runtime_directory),
            code: self.code,
            cache: self.cache_directory,
            ..Mounts::default()
        }
    }

    fn create_scratch(&self) -> Result<TempDir, ScratchError> {
        let parent = self.scratch.parent().unwrap_or(&self.scratch).canonicalize()?;
        let mut builder = tempfile::Builder::new();
        builder.prefix(self.scratch.file_name().unwrap_or_default()).permissions(Permissions::from_mode(0o700));
        // The job's own name is taken while another of its runs is under way.
        Ok(builder.clone().rand_bytes(0).tempdir_in(&parent).or_else(|_| builder.tempdir_in(&parent))?)
    }
}

/// Allows the files that need no grant, and leaves all else to the job's authorizer. That one never hears of the
/// mounts, so `wardian check` does not list them as needed grants.
struct MountAuthorizer {
    /// The project's folder and the mounts, and nothing else.
    mounted: Grants,
    inner: Arc<dyn Authorizer>,
}

impl MountAuthorizer {
    fn new(grants: &Grants, mounts: &Mounts, inner: Arc<dyn Authorizer>) -> Self {
        let mounted = Grants {
            root: grants.root.clone(),
            read: mounts.code.iter().chain(&mounts.scratch).cloned().collect(),
            engine_directory: grants.engine_directory.clone(),
            named: [(Grant::AssetHosts, Vec::new())].into(),
            ..Grants::default()
        };
        Self { mounted, inner }
    }
}

impl Authorizer for MountAuthorizer {
    fn check(&self, permission: &Permission) -> Result<(), Denial> {
        let is_file = matches!(permission, Permission::Path(_) | Permission::Location(_));
        if is_file && self.mounted.check(permission).is_ok() { Ok(()) } else { self.inner.check(permission) }
    }

    fn probed(&self, grant: Grant, entry: &str) {
        self.inner.probed(grant, entry);
    }
}
