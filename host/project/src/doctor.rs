//! Looks at the tools that a deployment needs, and at a project.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{env, fs};

use semver::Version;
use tokio::process::Command;

use crate::build::TARGET;
use crate::{BuildError, Project, ProjectError, cache_dir, dependencies, sdk, toolchain};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const OLDEST_RUST: &str = env!("CARGO_PKG_RUST_VERSION");
const TESTED_PULUMI: Version = Version::new(3, 277, 0);
const PLUGIN: &str = "pulumi-language-wasm";

/// How long a tool gets to say its version.
const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Health {
    Fine,
    Warning,
    /// It would stop a deployment.
    Broken,
}

#[derive(Debug)]
pub struct Finding {
    pub health: Health,
    pub text: String,
    pub cure: Option<String>,
}

fn fine(text: String) -> Finding {
    Finding { health: Health::Fine, text, cure: None }
}

fn warning(text: impl Into<String>, cure: impl Into<String>) -> Finding {
    Finding { health: Health::Warning, text: text.into(), cure: Some(cure.into()) }
}

fn broken(text: impl Into<String>, cure: impl Into<String>) -> Finding {
    Finding { health: Health::Broken, ..warning(text, cure) }
}

/// An error's message has its own cure.
fn failed(error: impl ToString) -> Finding {
    Finding { health: Health::Broken, text: error.to_string(), cure: None }
}

/// Changes nothing. `directory` need not be in a project.
pub async fn examine(directory: &Path, oldest_pulumi: &str) -> Vec<Finding> {
    let found = Project::find(directory);
    let mut findings = vec![pulumi(oldest_pulumi).await, plugin().await];
    match &found {
        Ok(project) if project.options().binary.is_some() => {}
        // A project may choose its own toolchain.
        Ok(project) => findings.extend(rust(project.program_directory()).await),
        Err(_) => findings.extend(rust(Path::new(".")).await),
    }
    findings.push(cache());
    match found {
        Ok(project) => findings.push(self::project(&project)),
        Err(ProjectError::NotFound(_)) => {}
        Err(error) => findings.push(failed(error)),
    }
    findings
}

async fn pulumi(oldest: &str) -> Finding {
    let cure = "install it from https://www.pulumi.com/docs/install, and put it on PATH";
    let Some(path) = on_path("pulumi") else { return broken("`pulumi` is not on PATH", cure) };
    let Some(said) = ask(&path, "version").await else {
        return broken(format!("{} does not run", path.display()), cure);
    };
    match Version::parse(said.trim_start_matches('v')) {
        Ok(version) if Version::parse(oldest).is_ok_and(|oldest| version < oldest) => {
            broken(format!("pulumi {version} is older than {oldest}, the oldest that works"), cure)
        }
        Ok(version) if version < TESTED_PULUMI => {
            warning(format!("pulumi {version} is older than the {TESTED_PULUMI} that Wardian is tested with"), cure)
        }
        _ => fine(format!("pulumi {}, at {}", said.trim_start_matches('v'), path.display())),
    }
}

/// Pulumi takes the one on `PATH`, or else the newest that it has installed.
async fn plugin() -> Finding {
    let ours = env::current_exe().ok().map(|it| it.with_file_name(PLUGIN)).filter(|it| it.is_file());
    let file = ours.map_or_else(|| "FILE".into(), |it| format!("{it:?}"));
    let install = format!("run `pulumi plugin install language wasm {VERSION} --reinstall --file {file}`");
    let ambient =
        on_path(PLUGIN).filter(|_| !matches!(variable("PULUMI_IGNORE_AMBIENT_PLUGINS").as_deref(), Some("true" | "1")));
    let cure =
        if ambient.is_some() { "remove it, or put this Wardian's folder before it on PATH".into() } else { install };
    let Some(path) = ambient.or_else(installed_plugin) else {
        return broken(format!("Pulumi cannot find {PLUGIN}"), cure);
    };
    match ask(&path, "--version").await {
        Some(said) if said == format!("{PLUGIN} {VERSION}") => fine(format!("{said}, at {}", path.display())),
        Some(said) => warning(format!("{} is {said}, and this is Wardian {VERSION}", path.display()), cure),
        None => broken(format!("{} does not run", path.display()), cure),
    }
}

fn installed_plugin() -> Option<PathBuf> {
    let home = variable("PULUMI_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".pulumi")))?;
    let versions = fs::read_dir(home.join("plugins")).ok()?.flatten().filter_map(|entry| {
        let version = Version::parse(entry.file_name().to_str()?.strip_prefix("language-wasm-v")?).ok()?;
        Some((version, entry.path().join(PLUGIN))).filter(|(_, path)| path.is_file())
    });
    versions.max().map(|(_, path)| path)
}

async fn rust(directory: &Path) -> Vec<Finding> {
    let (cargo, rustc) = tokio::join!(toolchain::version("cargo", directory), toolchain::version("rustc", directory));
    let (Some(_), Some(rustc)) = (cargo, rustc) else {
        return vec![broken("cargo or rustc does not run", "install Rust from https://rustup.rs, and put it on PATH")];
    };
    let numbers = |version: &str| Vec::from_iter(version.split('.').take(2).map(|it| it.parse::<u32>().ok()));
    let compiler = match numbers(&rustc.version) < numbers(OLDEST_RUST) {
        true => broken(format!("Rust {} is older than {OLDEST_RUST}", rustc.version), "run `rustup update`"),
        false => fine(format!("Rust {}", rustc.version)),
    };
    let libraries =
        toolchain::command("rustc", directory).args(["--print", "target-libdir", "--target", TARGET]).output().await;
    let target = match libraries.is_ok_and(|it| Path::new(String::from_utf8_lossy(&it.stdout).trim()).is_dir()) {
        true => fine(format!("Rust's target {TARGET}")),
        false => {
            broken(format!("Rust's target {TARGET} is not installed"), format!("run `rustup target add {TARGET}`"))
        }
    };
    // Cargo may be set to use another, so its absence is only a warning.
    let linker = on_path("cc").map_or_else(
        || {
            warning(
                "`cc` is not on PATH, and Rust links macros with it",
                "install a C compiler, such as `build-essential`",
            )
        },
        |path| fine(format!("a linker, at {}", path.display())),
    );
    vec![compiler, target, linker]
}

fn cache() -> Finding {
    let is_writable = |folder: &PathBuf| {
        let nearest = folder.ancestors().find(|it| it.exists());
        nearest.is_some_and(|it| it.is_dir() && rustix::fs::access(it, rustix::fs::Access::WRITE_OK).is_ok())
    };
    match cache_dir().filter(is_writable) {
        Some(folder) => fine(format!("a cache, at {}", folder.display())),
        None => warning(
            "the cache cannot be written, so each run compiles anew",
            "set WARDIAN_CACHE_DIR to a folder of yours",
        ),
    }
}

fn project(project: &Project) -> Finding {
    let root = project.root_directory().display();
    if let Err(error) = project.terms() {
        return failed(error);
    }
    if let Some(binary) = &project.options().binary {
        return match binary.is_file() {
            true => fine(format!("the project in {root}, which runs a built component")),
            false => broken(format!("{} is not a file", binary.display()), "build it, or correct the option `binary`"),
        };
    }
    let package = match project.package() {
        Ok(package) => package,
        Err(error) => return failed(error),
    };
    let is_stale = |folder: &PathBuf| folder.exists() && !folder.is_symlink() && !sdk::is_current(folder);
    if !package.is_cdylib() {
        failed(BuildError::NoCdylib(package.manifest.path()))
    } else if let Some(absent) = project.absent_crates().first() {
        broken(format!("{} is absent", absent.display()), "run `pulumi install`")
    } else if let Some(stale) = dependencies::sdk_directories(&package).into_iter().find(is_stale) {
        warning(format!("{} is not this Wardian's SDK", stale.display()), "run `pulumi install` to replace it")
    } else {
        fine(format!("the project in {root}"))
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn on_path(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| path.is_file())
}

/// The first line that a program prints, if it succeeds.
async fn ask(program: impl AsRef<OsStr>, argument: &str) -> Option<String> {
    let mut command = Command::new(program);
    command.arg(argument).env("PULUMI_SKIP_UPDATE_CHECK", "true").stdin(Stdio::null()).kill_on_drop(true);
    let output = tokio::time::timeout(PATIENCE, command.output()).await.ok()?.ok().filter(|it| it.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).lines().next().unwrap_or_default().trim().to_owned())
}
