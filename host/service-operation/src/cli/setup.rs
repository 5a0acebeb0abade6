//! Checks that engines can be confined here, and clears away the workspaces that the last service left.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use semver::Version;
use wardian_run::{OLDEST_CLI, is_too_old_cli};
use wardian_sandbox::Compiler;

use super::events::read_tail;
use super::workspace::{self, Workspace};
use super::{Cli, CliSettings, environment};
use crate::confine::{Exit, Jailer};
use crate::{Capped, Caps, Confinement};

/// How long the supervisors of a service that was killed get to end their trees.
const SUPERVISOR_WAIT: Duration = Duration::from_secs(30);
const SUPERVISOR_POLL: Duration = Duration::from_millis(20);

impl Cli {
    /// Waits until no engine of an earlier service is alive, and checks that the CLI runs confined and is new enough.
    pub async fn new(settings: CliSettings, compiler: Compiler) -> anyhow::Result<Self> {
        settings.path_policy.check().map_err(anyhow::Error::msg)?;
        clear(&settings.work).await?;
        let jailer = Jailer { confinement: settings.confinement, supervisor: settings.supervisor.clone() };
        let pulumi = settings.pulumi.display();
        let version = probe(&settings, &jailer).await.map_err(|error| {
            let confinement = settings.confinement;
            anyhow!("cannot run `{pulumi}` confined:\n  {confinement}: {error:#}\n{}", help_for(confinement))
        })?;
        // A build from source may have no version.
        if let Ok(found) = Version::parse(version.trim_start_matches('v')) {
            ensure!(
                !is_too_old_cli(&found),
                "`{pulumi}` is Pulumi {found}, and Wardian needs {OLDEST_CLI} or newer; upgrade it"
            );
        }
        Ok(Self { settings, jailer, compiler, version })
    }

    pub fn confinement(&self) -> Confinement {
        self.jailer.confinement
    }

    /// What `pulumi version` printed.
    pub fn version(&self) -> &str {
        &self.version
    }
}

fn help_for(confinement: Confinement) -> &'static str {
    match confinement {
        Confinement::Bubblewrap => {
            "Install bubblewrap and allow user namespaces. Where tenants trust one another, `--confinement landlock` \
             keeps only their files apart, and `--confinement none` nothing"
        }
        Confinement::Landlock => "Landlock needs Linux 6.2 or newer",
        Confinement::None => "Check that `--pulumi` names the CLI",
    }
}

async fn clear(work: &Path) -> anyhow::Result<()> {
    for entry in fs::read_dir(work).with_context(|| format!("cannot read `{}`", work.display()))? {
        let path = entry?.path();
        let folder = File::open(&path)?;
        let freed = async {
            while folder.try_lock().is_err() {
                tokio::time::sleep(SUPERVISOR_POLL).await;
            }
        };
        ensure!(
            tokio::time::timeout(SUPERVISOR_WAIT, freed).await.is_ok(),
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
    let capped = Capped::new(Caps::default(), &settings.cgroups);
    let (jail, root) = jailer.open(view, &capped)?;
    // If the supervisor did not start, its standard error says more than this error would.
    let _ = jail.run(workspace.command(settings, vec!["version".into()], variables)).await;
    let (exit, version, problem) = root.finish(read_tail, read_tail).await;
    ensure!(exit == Exit::Succeeded, "{problem}");
    Ok(version)
}
