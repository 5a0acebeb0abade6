//! The user's package manager.

use std::env;
use std::path::Path;
use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};
use tokio::process::Command;
use tokio::sync::mpsc;
use wardian_project::{BuildEvent, BuildListener, Tool};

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
        let tool = self.name();
        let arguments: &[&str] = match self {
            Self::Npm => &["install", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"],
            Self::Yarn if !is_yarn_classic(folder).await => &["install", "--mode=skip-build"],
            Self::Pnpm | Self::Yarn | Self::Bun => &["install", "--ignore-scripts"],
        };
        let shown = format!("{tool} {}", arguments.join(" "));
        listener(BuildEvent::Status(format!("Running `{shown}`")));

        let mut command = command(tool, folder);
        // A git dependency is prepared by another run of a package manager, which gets the variables and not the flags.
        command.env("npm_config_ignore_scripts", "true").env("YARN_ENABLE_SCRIPTS", "false");
        command.args(arguments).stdout(Stdio::piped()).stderr(Stdio::piped());
        let does_not_run = |cause| NodeError::NoPackageManager { tool, cause };
        let mut child = command.spawn().map_err(does_not_run)?;
        let (sender, mut events) = mpsc::unbounded_channel();
        let stdout = forward(child.stdout.take(), BuildEvent::Status, sender.clone());
        let stderr = forward(child.stderr.take(), BuildEvent::Diagnostic, sender);
        let show = async {
            while let Some(event) = events.recv().await {
                listener(event);
            }
        };
        tokio::join!(stdout, stderr, show);
        let status = child.wait().await.map_err(does_not_run)?;
        if !status.success() {
            return Err(NodeError::InstallFailed { command: shown, folder: folder.to_owned(), status });
        }
        Ok(())
    }
}

/// `None` if the tool does not run. It runs in `folder`, since a project may choose its own version.
pub(crate) async fn version(name: &'static str, folder: &Path) -> Option<Tool> {
    let output = command(name, folder).arg("--version").output().await.ok()?;
    if !output.status.success() {
        return None;
    }
    let printed = str::from_utf8(&output.stdout).ok()?;
    Some(Tool { name, version: printed.split_whitespace().next()?.to_owned() })
}

async fn is_yarn_classic(folder: &Path) -> bool {
    version("yarn", folder).await.is_none_or(|yarn| yarn.version.starts_with("1."))
}

fn command(name: &str, folder: &Path) -> Command {
    let mut command = Command::new(name);
    command.current_dir(folder).stdin(Stdio::null()).kill_on_drop(true);
    command
}

async fn forward(
    stream: Option<impl AsyncRead + Unpin>,
    to_event: fn(String) -> BuildEvent,
    sender: mpsc::UnboundedSender<BuildEvent>,
) {
    let Some(stream) = stream else { return };
    let mut lines = BufReader::new(stream).split(b'\n');
    while let Ok(Some(line)) = lines.next_segment().await {
        _ = sender.send(to_event(String::from_utf8_lossy(&line).trim_end().to_owned()));
    }
}
