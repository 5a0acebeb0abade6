//! Building a package into a component, with cargo.

mod cargo;
mod dep_info;
mod error;
mod freshness;
mod inputs;
mod receipt;
mod target;
mod transcript;

use std::path::PathBuf;

use wardian_project::{BuildEvent, BuildListener};

pub use self::error::BuildError;
use self::freshness::Audit;
use self::receipt::Receipt;
use self::target::Target;
use self::transcript::Products;
use crate::manifest::Package;

pub(crate) const TARGET: &str = "wasm32-wasip2";

/// A build that fails does not reach every crate, so each of these may find more that are stale.
const MOST_BUILDS: usize = 16;

/// What a build made.
pub(crate) struct Built {
    pub component: PathBuf,
    /// The source paths in the component are relative to this.
    pub workspace_root: PathBuf,
}

/// The last build, if nothing that went into it has changed. Cargo takes a tenth of a second to say as much.
pub(crate) fn unchanged(package: &Package, listener: BuildListener<'_>) -> Option<Built> {
    let receipt = Receipt::read(package).filter(Receipt::holds)?;
    receipt.warnings.into_iter().map(BuildEvent::Diagnostic).for_each(listener);
    Some(Built { component: receipt.component, workspace_root: package.workspace_root().to_owned() })
}

pub(crate) async fn component(package: &Package, listener: BuildListener<'_>) -> Result<Built, BuildError> {
    let manifest = package.manifest.path();
    if !package.is_cdylib() {
        return Err(BuildError::NoCdylib(manifest));
    }
    let before = Receipt::read(package).map(|receipt| receipt.survey()).unwrap_or_default();
    let directories = cargo::directories(package, listener).await?;
    let target = Target::lock(directories, listener).await.map_err(BuildError::Target)?;
    let products = build_from_sources(package, &target, listener).await?;

    let component = products.component.as_ref().ok_or(BuildError::NoComponent(manifest))?;
    let component = target.keep(component, package).map_err(BuildError::Target)?;
    Receipt::issue(package, &products, &component, &before);
    Ok(Built { component, workspace_root: package.workspace_root().to_owned() })
}

/// Builds until nothing stale has taken part. An error or a warning may come of a stale crate too, so they wait.
async fn build_from_sources(
    package: &Package,
    target: &Target,
    listener: BuildListener<'_>,
) -> Result<Products, BuildError> {
    for _ in 0..MOST_BUILDS {
        let started = target.now().map_err(BuildError::Target)?;
        let (products, result) = cargo::build(package, listener).await?;
        let stale = Audit { target, workspace_root: package.workspace_root(), started }.stale(&products);
        if stale.libraries.is_empty() && stale.packages.is_empty() {
            products.warnings.iter().cloned().map(BuildEvent::Diagnostic).for_each(listener);
            return result.map(|()| products);
        }
        for library in stale.libraries {
            target.remove(library, listener).await.map_err(BuildError::Target)?;
        }
        if !stale.packages.is_empty() {
            cargo::clean(package, stale.packages, listener).await?;
        }
    }
    Err(BuildError::Stale)
}
