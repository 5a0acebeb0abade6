//! Finds out how engines can be confined here, and clears away what the last service left.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use wardian_sandbox::Compiler;

use super::events::read_tail;
use super::workspace::{self, Workspace};
use super::{Cli, CliSettings, environment};
use crate::Confinement;
use crate::confine::{Exit, Jailer};

/// How long the keepers of a service that was killed get to end their trees.
const KEEPER_WAIT: Duration = Duration::from_secs(30);
const KEEPER_POLL: Duration = Duration::from_millis(20);

impl Cli {
    /// Waits until no engine of an earlier service is alive, and takes the first confinement in which the CLI runs.
    pub async fn new(settings: CliSettings, compiler: Compiler) -> anyhow::Result<Self> {
        settings.privacy.check().map_err(anyhow::Error::msg)?;
        clear(&settings.work).await?;
        let mut failures = Vec::new();
        for &confinement in &settings.confinements {
            let jailer = Jailer { confinement, keeper: settings.keeper.clone() };
            match probe(&settings, &jailer).await {
                Ok(version) => return Ok(Self { settings, jailer, compiler, version }),
                Err(error) => failures.push(format!("\n  {confinement}: {error:#}")),
            }
        }
        bail!(
            "cannot run `{}` confined:{}\nInstall bubblewrap and allow user namespaces, or use Linux 6.2 or newer for \
             Landlock. `--confinement none` runs without either, and lets any provider read every tenant's state",
            settings.pulumi.display(),
            failures.concat()
        )
    }

    pub fn confinement(&self) -> Confinement {
        self.jailer.confinement
    }

    /// What `pulumi version` printed.
    pub fn version(&self) -> &str {
        &self.version
    }
}

async fn clear(work: &Path) -> anyhow::Result<()> {
    for entry in fs::read_dir(work).with_context(|| format!("cannot read `{}`", work.display()))? {
        let path = entry?.path();
        let folder = File::open(&path)?;
        let freed = async {
            while folder.try_lock().is_err() {
                tokio::time::sleep(KEEPER_POLL).await;
            }
        };
        ensure!(
            tokio::time::timeout(KEEPER_WAIT, freed).await.is_ok(),
            "an engine of an earlier service still runs in `{}`; end it, and start again",
            path.display()
        );
        workspace::remove(&path);
    }
    Ok(())
}

async fn probe(settings: &CliSettings, jailer: &Jailer) -> anyhow::Result<String> {
    let workspace = Workspace::create(settings)?;
    let view = workspace.view(settings);
    let variables = environment::basic(&workspace, jailer.temporary(&view));
    let (cell, root) = jailer.open(view).map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => anyhow::anyhow!("it is not installed"),
        _ => error.into(),
    })?;
    // If the keeper did not start, its own words say more than this error would.
    let _ = cell.run(workspace.command(settings, vec!["version".into()], variables)).await;
    let (exit, version, problem) = root.finish(read_tail, read_tail).await;
    ensure!(exit == Exit::Succeeded, "{problem}");
    Ok(version)
}
