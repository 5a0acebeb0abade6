//! `wardian check`.

use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, anyhow, bail, ensure};
use wardian_check::{Configuration, Passphrase, StoredStack};
use wardian_grants::{Grant, Grants, Limits, RequestedPermissions};
use wardian_languages::find_project;
use wardian_project::{Program, Project, ProjectFile};
use wardian_run_wasm::Job;
use wardian_sandbox::Compiler;

use crate::remote::pair;

/// Preview a program on a mock engine, with no Pulumi CLI, credentials or network
///
/// The status is 0 if it found no error, 1 if it did, and 2 if it could not check.
///
/// Building a project runs its build scripts and macros outside the sandbox. From a stranger, check only a component.
#[derive(clap::Args)]
pub struct Check {
    /// A project to build, or a component that is built
    #[arg(value_name = "DIR | FILE.wasm", default_value = ".")]
    target: PathBuf,
    /// The project of a component, whose files it may then read. Nothing is built
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    /// The stack, whose Pulumi.NAME.yaml is read if it exists [default: that of --against or --config-file, or dev]
    #[arg(long, short, value_name = "NAME", value_parser = stack_name)]
    stack: Option<String>,
    /// Read this in place of the stack's configuration file
    #[arg(long, value_name = "FILE")]
    config_file: Option<PathBuf>,
    /// Set a value of the configuration. A structured one is JSON
    #[arg(long, short, value_name = "KEY=VALUE", value_parser = pair)]
    config: Vec<(String, String)>,
    /// Compare with what `pulumi stack export` wrote
    #[arg(long, value_name = "FILE")]
    against: Option<PathBuf>,
    /// Also try N other orders of the engine's replies
    #[arg(long, value_name = "N", default_value_t = 0)]
    shuffle: u64,
    /// Honour the grants, and the raised limits, in the project's Pulumi.yaml
    #[arg(long)]
    allow_grants: bool,
    /// Add an entry to a grant, such as http=api.example.com
    #[arg(long, value_name = "GRANT=ENTRY", value_parser = grant)]
    grant: Vec<(Grant, String)>,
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

        let permissions = self.permissions(project.as_ref())?;
        let mut check = self.prepare(project.as_ref(), is_component)?;
        let mut component = self.target.clone();
        check.job = match &project {
            Some(project) => {
                let program = if is_component {
                    Program::prebuilt(project, component, project.root_directory().to_owned())
                } else {
                    crate::build::build(project)?
                };
                component = program.component.clone();
                Job::for_project(project, &program, permissions, Default::default())
            }
            None => job_without_project(permissions),
        };
        let program =
            Compiler::new(wardian_project::cache_dir())?.load_within(&component, &check.job.settings.limits)?;

        let mut checked = check.run(&program).context("cannot start")?;
        if checked.was_denied() && !self.allow_grants {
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
        };
        if matches!(self.format, Format::Mermaid | Format::Dot) {
            _ = io::stderr().write_all(checked.reports_text().as_bytes());
        }
        io::stdout().write_all(text.as_bytes()).context("cannot print the result")?;
        Ok(if checked.passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    /// What the caller allows, within the operator's policy. A project may always lower its own limits.
    fn permissions(&self, project: Option<&Project>) -> Result<(Grants, Limits)> {
        let policy = wardian_project::operators_policy()?;
        let defaults = match project {
            Some(project) => Grants::for_project(project.root_directory(), project.program_directory()),
            None => Grants::default(),
        };
        let mut permissions = project.map(|project| project.options().permissions.clone()).unwrap_or_default();
        if !self.allow_grants {
            let (_, default_limits) = RequestedPermissions::default().resolve(defaults.clone(), policy.as_ref())?;
            permissions.grants.clear();
            permissions.limits.retain(|limit, amount| *amount < default_limits.get(*limit));
        }
        // The project's own permissions are checked first, so that a violation below can be blamed on `--grant`.
        permissions.resolve(defaults.clone(), policy.as_ref())?;
        for (grant, entry) in &self.grant {
            permissions.grants.entry(*grant).or_default().push(entry.clone());
        }
        permissions.resolve(defaults, policy.as_ref()).map_err(|violation| anyhow!(violation.describe("`--grant`")))
    }

    /// Reads the configuration and the exported stack, before any time goes into a build.
    fn prepare(&self, project: Option<&Project>, is_component: bool) -> Result<wardian_check::Check> {
        let mut passphrase = Passphrase::from_environment(|name| env::var_os(name))?;
        let against = self.against.as_ref().map(|path| StoredStack::read(path, &mut passphrase)).transpose()?;
        let (stored_project, stored_stack) = against.as_ref().and_then(StoredStack::names).unzip();

        let config_folder = self.config_file.as_deref().and_then(Path::parent);
        let file = match project.map(Project::root_directory).or(config_folder) {
            Some(folder) => ProjectFile::of_program(folder)?,
            None => None,
        };
        let path_stem = project.map_or(self.target.as_path(), Project::root_directory).file_stem();
        let name_from_path = path_stem.unwrap_or_default().to_string_lossy().replace(':', "-");
        let name = file.as_ref().map(ProjectFile::name).or(stored_project).unwrap_or(&name_from_path);

        let config_stack = self.config_file.as_deref().and_then(stack_of_config_file);
        let stack = self.stack.as_deref().or(stored_stack).or(config_stack).unwrap_or("dev");
        if let Some(stored) = stored_stack
            && stored != stack
        {
            bail!("`--against` has the stack `{stored}`, and `--stack` is `{stack}`; leave `--stack` out");
        }

        let mut configuration = Configuration::new(name, file.as_ref());
        let mut notes = Vec::new();
        match (&self.config_file, project.zip(file.as_ref())) {
            (Some(path), _) => configuration.read(path, &mut passphrase)?,
            (None, Some((project, file))) => match file.stack_file(stack).canonicalize() {
                // The project may be a stranger's, and name any file or link to it.
                Ok(path) if is_component && !path.starts_with(project.root_directory()) => {
                    bail!("the stack's configuration is outside the project; to read it, name it with `--config-file`")
                }
                Ok(path) => configuration.read(&path, &mut passphrase)?,
                Err(_) if self.stack.is_none() => {}
                Err(error) => notes.push(format!("{} was not read: {error}", file.stack_file(stack).display())),
            },
            (None, None) => {}
        }
        for (key, value) in &self.config {
            configuration.set(key, value.clone());
        }
        if let Some(file) = &file {
            configuration.require_declared(file)?;
        }
        let stack = stack.to_owned();
        Ok(wardian_check::Check { stack, configuration, job: Job::default(), against, shuffle: self.shuffle, notes })
    }
}

/// The `NAME` in a path that ends in `Pulumi.NAME.yaml`.
fn stack_of_config_file(path: &Path) -> Option<&str> {
    path.file_stem()?.to_str()?.strip_prefix("Pulumi.")
}

fn job_without_project((grants, limits): (Grants, Limits)) -> Job {
    let mut job = Job::default();
    job.settings.environment = grants.environment(env::vars_os());
    job.settings.limits = limits;
    Job { grants, ..job }
}

/// Takes the last part of a name such as `organization/project/dev`.
fn stack_name(name: &str) -> Result<String> {
    let name = name.rsplit('/').next().unwrap_or_default();
    let is_valid =
        !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
    ensure!(is_valid, "a stack's name has letters, digits, `-`, `_` and `.`");
    Ok(name.to_owned())
}

fn grant(text: &str) -> Result<(Grant, String)> {
    let (key, entry) = pair(text)?;
    let grant = Grant::from_key(&key).with_context(|| format!("the grants are {}", Grant::KEYS.join(", ")))?;
    ensure!(!entry.is_empty(), "it needs an entry after the `=`");
    let entry = if grant.has_path_entries() { path::absolute(entry)?.display().to_string() } else { entry };
    Ok((grant, entry))
}
