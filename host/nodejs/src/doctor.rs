//! The checks of `wardian doctor` that are about Node.js.

use std::path::Path;

use wardian_project::Project;
use wardian_project::doctor::{Finding, on_path};

use crate::package_manager::{self, PackageManager};
use crate::project::NodeProject;
use crate::{NodeError, RUNTIME};

/// What the runtime's `build.sh` starts.
const BUILD_TOOLS: [&str; 5] = ["bash", "cargo", "npm", "patch", "python3"];

pub(crate) fn examine_runtime() -> Finding {
    match RUNTIME.find() {
        Ok(Some(folder)) => Finding::fine(format!("the Node.js runtime, at {}", folder.display())),
        Ok(None) => match BUILD_TOOLS.into_iter().find(|tool| on_path(tool).is_none()) {
            Some(tool) => Finding::broken(
                format!("the Node.js runtime is not built, and `{tool}`, which builds it, is not on PATH"),
                "install it, or install Wardian from an archive, which carries the runtime",
            ),
            None => Finding::warning(
                "the Node.js runtime is not built, so the first run will take minutes",
                "run `wardian build` to build it now",
            ),
        },
        Err(error) => Finding::failed(error),
    }
}

/// A program runs without its package manager, so its absence is only a warning.
pub(crate) async fn examine_package_manager(manager: PackageManager, folder: &Path) -> Finding {
    let name = manager.name();
    match package_manager::version(name, folder).await {
        Some(tool) => Finding::fine(format!("{name} {}", tool.version)),
        None => Finding::warning(
            format!("`{name}` does not run, and `pulumi install` needs it"),
            "install it, and put it on PATH",
        ),
    }
}

pub(crate) fn examine_project(project: &Project) -> Result<(), NodeError> {
    let node = NodeProject::open(project)?;
    node.settings()?;
    node.require_sdk()
}
