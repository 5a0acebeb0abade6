//! `wardian doctor`.

mod pulumi;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use wardian_languages::{LANGUAGES, find_project, language_of};
use wardian_project::doctor::{Finding, Health};
use wardian_project::{Project, ProjectError, cache_dir};

/// Check the tools that Wardian needs, and say how to fix them
///
/// In a project it checks that project and its language, and elsewhere each language. It changes nothing, and fails if
/// something would stop a deployment.
#[derive(clap::Args)]
pub struct Doctor {
    /// A project to check too, or any folder inside it
    #[arg(value_name = "DIR", default_value = ".")]
    directory: PathBuf,
}

impl Doctor {
    pub fn run(self) -> Result<ExitCode> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().context("cannot start")?;
        let findings = runtime.block_on(examine(&self.directory));
        let text: String = findings.iter().map(render).collect();
        io::stdout().write_all(text.as_bytes()).context("cannot print")?;
        let is_broken = findings.iter().any(|finding| finding.health == Health::Broken);
        Ok(if is_broken { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

fn render(Finding { health, text, help }: &Finding) -> String {
    let word = match health {
        Health::Fine => "ok",
        Health::Warning => "warning",
        Health::Broken => "error",
    };
    let help = help.as_ref().map(|help| format!("         help: {help}\n")).unwrap_or_default();
    wardian_report::printable(&format!("{word:<8} {text}\n{help}"))
}

/// `directory` need not be in a project.
async fn examine(directory: &Path) -> Vec<Finding> {
    let found = find_project(directory);
    let mut findings = vec![pulumi::cli().await, pulumi::plugin().await];
    match &found {
        Ok(project) => {
            if let Some(toolchain) = language_of(project).ok().and_then(|language| language.toolchain()) {
                findings.extend(toolchain.examine_tools(Some(project)).await);
            }
        }
        Err(_) => findings.extend(examine_each_language().await),
    }
    findings.push(examine_cache());
    match found {
        Ok(project) => findings.push(examine_project(&project).await),
        Err(ProjectError::NotFound { .. }) => {}
        Err(error) => findings.push(Finding::failed(error)),
    }
    findings
}

/// A machine needs only the languages that its user writes in, so what one of them lacks is a warning.
async fn examine_each_language() -> Vec<Finding> {
    let mut findings = Vec::new();
    for language in LANGUAGES {
        let Some(toolchain) = language.toolchain() else { continue };
        for mut finding in toolchain.examine_tools(None).await {
            if finding.health == Health::Broken {
                finding.health = Health::Warning;
                finding.text += &format!(", which matters only to a `{}` project", language.name().key());
            }
            findings.push(finding);
        }
    }
    findings
}

fn examine_cache() -> Finding {
    let is_writable = |folder: &PathBuf| {
        let nearest = folder.ancestors().find(|ancestor| ancestor.exists());
        nearest.is_some_and(|path| path.is_dir() && rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok())
    };
    match cache_dir().filter(is_writable) {
        Some(folder) => Finding::fine(format!("a cache, at {}", folder.display())),
        None => Finding::warning(
            "the cache cannot be written, so each run compiles anew",
            "set WARDIAN_CACHE_DIR to a folder of yours",
        ),
    }
}

async fn examine_project(project: &Project) -> Finding {
    let root = project.root_directory().display();
    if let Err(error) = project.permissions() {
        return Finding::failed(error);
    }
    let language = match language_of(project) {
        Ok(language) => language,
        Err(error) => return Finding::failed(error),
    };
    match &project.options().binary {
        Some(binary) if binary.is_file() => {
            Finding::fine(format!("the project in {root}, which runs a built component"))
        }
        Some(binary) => {
            Finding::broken(format!("{} is not a file", binary.display()), "build it, or correct the option `binary`")
        }
        None => {
            let problem = match language.toolchain() {
                Some(toolchain) => toolchain.examine_project(project),
                // A language with no tools has nothing to build, so trying that changes nothing.
                None => language.build(project, &mut drop).await.err().map(Finding::failed),
            };
            problem.unwrap_or_else(|| Finding::fine(format!("the project in {root}")))
        }
    }
}
