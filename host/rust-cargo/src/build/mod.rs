//! Building a package into a component, with cargo.

mod cargo;
mod dep_info;
mod error;
mod explain;
mod fingerprint;
mod freshness;
mod inputs;
mod output;
mod target;

use std::path::PathBuf;

use wardian_project::{BuildEvent, BuildListener};

pub use self::error::BuildError;
use self::fingerprint::Fingerprint;
use self::freshness::FreshnessCheck;
use self::output::{BuildArtifacts, CargoOutcome};
use self::target::TargetDirectory;
use crate::manifest::Package;

pub(crate) const TARGET: &str = "wasm32-wasip2";

/// How many times cargo is run before giving up. A build that fails does not reach every crate, so each retry may find
/// more stale crates.
const MAX_BUILDS: usize = 16;

/// The result of a successful build.
pub(crate) struct BuiltComponent {
    pub component: PathBuf,
    /// The source paths in the component are relative to this.
    pub workspace_root: PathBuf,
}

/// The last build, if none of its inputs has changed. Cargo takes a tenth of a second to find out the same.
pub(crate) fn unchanged(package: &Package, listener: BuildListener<'_>) -> Option<BuiltComponent> {
    let fingerprint = Fingerprint::read(package).filter(Fingerprint::is_fresh)?;
    for warning in fingerprint.warnings {
        listener(BuildEvent::Diagnostic(warning));
    }
    Some(BuiltComponent { component: fingerprint.component, workspace_root: package.workspace_root().to_owned() })
}

pub(crate) async fn component(package: &Package, listener: BuildListener<'_>) -> Result<BuiltComponent, BuildError> {
    let manifest = package.manifest.path();
    if !package.is_cdylib() {
        return Err(BuildError::NoCdylib(manifest));
    }
    let stats_before = Fingerprint::read(package).map(|fingerprint| fingerprint.stat_inputs()).unwrap_or_default();
    let directories = cargo::directories(package, listener).await?;
    let target = TargetDirectory::lock(directories, listener).await.map_err(BuildError::TargetDirectory)?;
    let artifacts = build_from_sources(package, &target, listener).await?;

    let component = artifacts.component.as_ref().ok_or(BuildError::NoComponent(manifest))?;
    let component = target.private_path(component, package).map_err(BuildError::TargetDirectory)?;
    Fingerprint::record(package, &artifacts, &component, &stats_before);
    Ok(BuiltComponent { component, workspace_root: package.workspace_root().to_owned() })
}

/// Builds until no stale artifact has taken part. Errors and warnings are held back until then, since a stale crate may
/// have caused them.
async fn build_from_sources(
    package: &Package,
    target: &TargetDirectory,
    listener: BuildListener<'_>,
) -> Result<BuildArtifacts, BuildError> {
    for _ in 0..MAX_BUILDS {
        let started = target.now().map_err(BuildError::TargetDirectory)?;
        let CargoOutcome { artifacts, result } = cargo::build(package, listener).await?;
        let check = FreshnessCheck { target, workspace_root: package.workspace_root(), started };
        let stale = check.stale(&artifacts);
        if stale.libraries.is_empty() && stale.packages.is_empty() {
            for warning in &artifacts.warnings {
                listener(BuildEvent::Diagnostic(warning.clone()));
            }
            return result.map(|()| artifacts);
        }
        for library in stale.libraries {
            target.remove(library, listener).await.map_err(BuildError::TargetDirectory)?;
        }
        if !stale.packages.is_empty() {
            cargo::clean(package, stale.packages, listener).await?;
        }
    }
    Err(BuildError::Stale)
}
