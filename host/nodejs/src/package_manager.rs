//! The user's package manager.

use std::env;
use std::path::Path;

use wardian_project::BuildListener;
use wardian_runtimes::tools::{command, install, version};

use crate::NodeError;
use crate::manifest::Manifest;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PackageManager {
    Npm,
    Pnpm,
    Yarn,
    Bun,
}

/// In the order in which Pulumi's own language host prefers them.
const LOCK_FILES: [(&str, PackageManager); 6] = [
    ("yarn.lock", PackageManager::Yarn),
    ("pnpm-lock.yaml", PackageManager::Pnpm),
    ("bun.lock", PackageManager::Bun),
    ("bun.lockb", PackageManager::Bun),
    ("package-lock.json", PackageManager::Npm),
    ("pnpm-workspace.yaml", PackageManager::Pnpm),
];

impl PackageManager {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Npm, Self::Pnpm, Self::Yarn, Self::Bun].into_iter().find(|manager| manager.name() == name)
    }

    /// The one that the package's files call for, or else those of its workspace.
    pub fn of(manifest: &Manifest, workspace_root: Option<&Path>) -> Self {
        if manifest.path.ends_with("package.yaml") {
            return Self::Pnpm;
        }
        if env::var("PULUMI_PREFER_YARN").is_ok_and(|value| value == "1" || value.eq_ignore_ascii_case("true")) {
            return Self::Yarn;
        }
        let mut folders = [Some(manifest.folder()), workspace_root].into_iter().flatten();
        folders.find_map(Self::named_by_files).unwrap_or(Self::Npm)
    }

    fn named_by_files(folder: &Path) -> Option<Self> {
        if let Some((_, manager)) = LOCK_FILES.iter().find(|(name, _)| folder.join(name).is_file()) {
            return Some(*manager);
        }
        // Such as `pnpm@10.4.1`.
        let manifest = Manifest::in_folder(folder)?;
        Self::named(manifest.text("packageManager")?.split('@').next()?)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Npm => "npm",
            Self::Pnpm => "pnpm",
            Self::Yarn => "yarn",
            Self::Bun => "bun",
        }
    }

    /// The words before the name of an installed package's executable, in a command that runs it.
    pub fn exec(self) -> &'static str {
        match self {
            Self::Npm => "npx",
            Self::Pnpm => "pnpm exec",
            Self::Yarn => "yarn",
            Self::Bun => "bunx",
        }
    }

    /// Installs the packages, and runs none of their scripts. Dropping the future kills the package manager.
    pub async fn install(self, folder: &Path, listener: BuildListener<'_>) -> Result<(), NodeError> {
        let arguments: &[&str] = match self {
            Self::Npm => &["install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"],
            Self::Yarn if !is_yarn_classic(folder).await => &["install", "--mode=skip-build"],
            Self::Pnpm | Self::Yarn | Self::Bun => &["install", "--ignore-scripts"],
        };
        let mut command = command(self.name(), folder);
        // A git dependency is prepared by another run of a package manager, which gets the variables and not the flags.
        command.env("npm_config_ignore_scripts", "true").env("YARN_ENABLE_SCRIPTS", "false");
        command.args(arguments);
        Ok(install(command, "packagemanager", listener).await?)
    }
}

async fn is_yarn_classic(folder: &Path) -> bool {
    version("yarn", folder).await.is_none_or(|yarn| yarn.version.starts_with("1."))
}
