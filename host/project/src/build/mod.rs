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

pub use self::error::BuildError;
use self::freshness::Audit;
use self::receipt::Receipt;
use self::target::Target;
use self::transcript::Products;
use crate::manifest::Package;

pub(crate) const TARGET: &str = "wasm32-wasip2";

/// A build that fails does not reach every crate, so each of these may find more that are stale.
const MOST_BUILDS: usize = 16;

/// A component that is ready to run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Built {
    pub component: PathBuf,
    /// What the source paths in the component are relative to: the root of its cargo workspace.
    pub source_root: PathBuf,
}

/// News from a build, as plain text with no final newline. An unchanged project without warnings has none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    /// One line, such as `Compiling wardian v0.1.0`.
    Status(String),
    /// A warning, as rustc or cargo rendered it. Errors come in the [`BuildError`].
    Diagnostic(String),
}

type Listener<'a> = &'a mut (dyn FnMut(Progress) + Send);

/// The last build, if nothing that went into it has changed. Cargo takes a tenth of a second to say as much.
pub(crate) fn unchanged(package: &Package, progress: Listener<'_>) -> Option<Built> {
    let receipt = Receipt::read(package).filter(Receipt::holds)?;
    receipt.warnings.into_iter().map(Progress::Diagnostic).for_each(progress);
    Some(Built { component: receipt.component, source_root: package.workspace_root().to_owned() })
}

pub(crate) async fn component(package: &Package, progress: Listener<'_>) -> Result<Built, BuildError> {
    let manifest = package.manifest.path();
    if !package.is_cdylib() {
        return Err(BuildError::NoCdylib(manifest));
    }
    let before = Receipt::read(package).map(|receipt| receipt.survey()).unwrap_or_default();
    let directories = cargo::directories(package, progress).await?;
    let target = Target::lock(directories, progress).await.map_err(BuildError::Target)?;
    let products = build_from_sources(package, &target, progress).await?;

    let component = products.component.as_ref().ok_or(BuildError::NoComponent(manifest))?;
    let component = target.keep(component, package).map_err(BuildError::Target)?;
    Receipt::issue(package, &products, &component, &before);
    Ok(Built { component, source_root: package.workspace_root().to_owned() })
}

/// Builds until nothing stale has taken part. An error or a warning may come of a stale crate too, so they wait.
async fn build_from_sources(
    package: &Package,
    target: &Target,
    progress: Listener<'_>,
) -> Result<Products, BuildError> {
    for _ in 0..MOST_BUILDS {
        let started = target.now().map_err(BuildError::Target)?;
        let (products, result) = cargo::build(package, progress).await?;
        let stale = Audit { target, workspace_root: package.workspace_root(), started }.stale(&products);
        if stale.libraries.is_empty() && stale.packages.is_empty() {
            products.warnings.iter().cloned().map(Progress::Diagnostic).for_each(progress);
            return result.map(|()| products);
        }
        for library in stale.libraries {
            target.remove(library, progress).await.map_err(BuildError::Target)?;
        }
        if !stale.packages.is_empty() {
            cargo::clean(package, stale.packages, progress).await?;
        }
    }
    Err(BuildError::Stale)
}
