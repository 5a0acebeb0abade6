//! The checks of `wardian doctor` that are about Rust.

use std::path::{Path, PathBuf};

use wardian_project::doctor::{Finding, on_path};

use crate::build::TARGET;
use crate::{BuildError, CargoProject, dependencies, sdk, toolchain};

const OLDEST_RUST: &str = env!("CARGO_PKG_RUST_VERSION");

pub(crate) async fn examine_tools(directory: &Path) -> Vec<Finding> {
    let (cargo, rustc) = tokio::join!(toolchain::version("cargo", directory), toolchain::version("rustc", directory));
    match (cargo, rustc) {
        (Some(_), Some(rustc)) => vec![compiler(&rustc.version), target(directory).await, linker()],
        _ => {
            let help = "install Rust from https://rustup.rs, and put it on PATH";
            vec![Finding::broken("cargo or rustc does not run", help)]
        }
    }
}

fn compiler(version: &str) -> Finding {
    let major_and_minor =
        |version: &str| Vec::from_iter(version.split('.').take(2).map(|part| part.parse::<u32>().ok()));
    if major_and_minor(version) < major_and_minor(OLDEST_RUST) {
        return Finding::broken(format!("Rust {version} is older than {OLDEST_RUST}"), "run `rustup update`");
    }
    Finding::fine(format!("Rust {version}"))
}

async fn target(directory: &Path) -> Finding {
    let mut command = toolchain::command("rustc", directory);
    let printed = command.args(["--print", "target-libdir", "--target", TARGET]).output().await;
    if printed.is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir()) {
        return Finding::fine(format!("Rust's target {TARGET}"));
    }
    Finding::broken(format!("Rust's target {TARGET} is not installed"), format!("run `rustup target add {TARGET}`"))
}

/// Cargo may be set to use another linker, so the absence of `cc` is only a warning.
fn linker() -> Finding {
    match on_path("cc") {
        Some(path) => Finding::fine(format!("a linker, at {}", path.display())),
        None => Finding::warning(
            "`cc` is not on PATH, and Rust links macros with it",
            "install a C compiler, such as `build-essential`",
        ),
    }
}

pub(crate) fn examine_project(project: CargoProject) -> Option<Finding> {
    let package = match project.package() {
        Ok(package) => package,
        Err(error) => return Some(Finding::failed(error)),
    };
    if !package.is_cdylib() {
        return Some(Finding::failed(BuildError::NoCdylib(package.manifest.path())));
    }
    if let Some(absent) = project.absent_crates().first() {
        return Some(Finding::broken(format!("{} is absent", absent.display()), "run `pulumi install`"));
    }
    let is_stale = |folder: &PathBuf| folder.exists() && !folder.is_symlink() && !sdk::is_current(folder);
    let stale = dependencies::sdk_directories(&package).into_iter().find(is_stale)?;
    let text = format!("{} is not this Wardian's SDK", stale.display());
    Some(Finding::warning(text, "run `pulumi install` to replace it"))
}
