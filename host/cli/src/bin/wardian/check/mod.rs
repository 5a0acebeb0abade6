//! `wardian check`.

mod allowance;
mod stack_options;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use wardian_grants::{Grants, Limits};
use wardian_languages::{find_project, language_of};
use wardian_project::{Program, Project};
use wardian_run_wasm::Job;

pub use self::allowance::Allowance;
pub use self::stack_options::{StackOptions, stack_name};

/// Preview a program on a mock engine, with no Pulumi CLI, credentials or network
///
/// The status is 0 if it found no error, 1 if it did, and 2 if it could not check.
///
/// Building a Rust project runs its build scripts and macros outside the sandbox, so from a stranger check only its
/// component. A Node.js or Python project is checked as it is, even under Pulumi's own runtime, and none of it runs
/// outside.
#[derive(clap::Args)]
pub struct Check {
    /// A project to build, or a component that is built
    #[arg(value_name = "DIR | FILE.wasm", default_value = ".")]
    target: PathBuf,
    /// The project of a component, whose files it may then read. Nothing is built
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[command(flatten)]
    stack: StackOptions,
    #[command(flatten)]
    allowance: Allowance,
    /// Fail if the check sees only part of the program
    #[arg(long)]
    complete: bool,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Short for --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// The resources, reports and needs, for a terminal
    Text,
    /// All of it, with each resource's inputs
    Json,
    /// A comment for a pull request
    Markdown,
    /// A flowchart of the resources. Errors go to stderr
    Mermaid,
    /// The same for Graphviz
    Dot,
    /// The settings that it needs in the service, for `wardian tenant put`. Errors go to stderr
    Tenant,
}

impl Check {
    /// The exit status when the check cannot be made, which a script must be able to tell from a finding.
    pub const CANNOT_CHECK: u8 = 2;

    pub fn run(self) -> Result<ExitCode> {
        let metadata = fs::metadata(&self.target).with_context(|| format!("cannot read {}", self.target.display()))?;
        let is_component = !metadata.is_dir();
        ensure!(is_component || self.project.is_none(), "`--project` goes with a component; give only the folder");
        let folder = if is_component { self.project.as_ref() } else { Some(&self.target) };
        let project = folder.map(find_project).transpose()?;

        let permissions = self.allowance.permissions(project.as_ref())?;
        let mut check = self.stack.prepare(project.as_ref(), &self.target, is_component)?;
        let mut component = self.target.clone();
        let mut is_interpreted = false;
        check.job = match &project {
            Some(project) => {
                let program = if is_component {
                    Program::prebuilt(project, component, project.root_directory().to_owned())
                } else {
                    crate::build::build(project)?
                };
                component = program.component.clone();
                is_interpreted = program.interpreted.is_some();
                if is_interpreted {
                    check.notes.extend(types_note(project));
                }
                Job::for_project(project, &program, permissions, Default::default())
            }
            None => job_without_project(permissions),
        };
        let program = crate::build::compile(&component, &check.job.settings.limits, is_interpreted)?;

        let is_for_tenant = matches!(self.format, Format::Tenant);
        let checked = if is_for_tenant { check.run_past_denials(&program) } else { check.run(&program) };
        let mut checked = checked.context("cannot start")?;
        if checked.was_denied() && !self.allowance.allow_grants {
            let help = "a check ignores the grants in Pulumi.yaml; pass `--grant GRANT=ENTRY`, or `--allow-grants`";
            checked.notes.push(help.to_owned());
        }
        let format = if self.json { Format::Json } else { self.format };
        let text = match format {
            Format::Text => checked.to_text(),
            Format::Json => checked.to_json(),
            Format::Markdown => checked.to_markdown(),
            Format::Mermaid => checked.to_mermaid(),
            Format::Dot => checked.to_dot(),
            Format::Tenant => checked.to_tenant_settings(),
        };
        if matches!(self.format, Format::Mermaid | Format::Dot | Format::Tenant) {
            _ = io::stderr().write_all(checked.reports_text().as_bytes());
        }
        io::stdout().write_all(text.as_bytes()).context("cannot print the result")?;
        let has_passed = checked.passed() && !(self.complete && checked.is_partial());
        Ok(if has_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

/// Says how to check the types of a program whose language has types that Wardian does not check.
pub fn types_note(project: &Project) -> Option<String> {
    let command = language_of(project).ok()?.type_check_command(project)?;
    Some(format!("Wardian does not check types; `{command}` does"))
}

fn job_without_project((grants, limits): (Grants, Limits)) -> Job {
    let mut job = Job::default();
    job.settings.environment = grants.environment(env::vars_os());
    job.settings.limits = limits;
    Job { grants, ..job }
}
