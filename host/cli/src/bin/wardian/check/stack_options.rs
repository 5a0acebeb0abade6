//! The options that say which stack is checked, and how.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use wardian_check::{Configuration, Passphrase, StoredStack};
use wardian_project::{Project, ProjectFile};
use wardian_run_wasm::Job;
use wardian_run_wasm::answers::Answers;

use crate::remote::pair;

#[derive(Default, clap::Args)]
pub struct StackOptions {
    /// The stack, whose Pulumi.NAME.yaml is read if it exists [default: that of --against or --config-file, or dev]
    #[arg(long, short, value_name = "NAME", value_parser = stack_name)]
    pub stack: Option<String>,
    /// Read this in place of the stack's configuration file
    #[arg(long, value_name = "FILE")]
    pub config_file: Option<PathBuf>,
    /// Set a value of the configuration. A structured one is JSON
    #[arg(long, short, value_name = "KEY=VALUE", value_parser = pair)]
    pub config: Vec<(String, String)>,
    /// Compare with what `pulumi stack export` wrote
    #[arg(long, value_name = "FILE")]
    pub against: Option<PathBuf>,
    /// Answer invokes from this file [default: the stack's, in the runtime option answers-dir]
    #[arg(long, value_name = "FILE")]
    pub answers: Option<PathBuf>,
    /// Also try N other orders of the engine's replies
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub shuffle: u64,
}

impl StackOptions {
    /// Reads the configuration and the exported stack, before any time goes into a build.
    pub fn prepare(
        &self,
        project: Option<&Project>,
        target: &Path,
        is_component: bool,
    ) -> Result<wardian_check::Check> {
        let mut passphrase = Passphrase::from_environment(|name| env::var_os(name))?;
        let against = self.against.as_ref().map(|path| StoredStack::read(path, &mut passphrase)).transpose()?;
        let (stored_project, stored_stack) = against.as_ref().and_then(StoredStack::names).unzip();

        let config_folder = self.config_file.as_deref().and_then(Path::parent);
        let file = match project.map(Project::root_directory).or(config_folder) {
            Some(folder) => ProjectFile::of_program(folder)?,
            None => None,
        };
        let path_stem = project.map_or(target, Project::root_directory).file_stem();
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
        let answers = self.answers(project, stack, is_component)?;
        let stack = stack.to_owned();
        let job = Job::default();
        Ok(wardian_check::Check { stack, configuration, job, against, answers, shuffle: self.shuffle, notes })
    }

    fn answers(&self, project: Option<&Project>, stack: &str, is_component: bool) -> Result<Answers> {
        if let Some(path) = &self.answers {
            return Ok(Answers::read(path)?);
        }
        let Some(project) = project else { return Ok(Answers::default()) };
        let saved = project.options().answers_dir.as_ref().map(|directory| Answers::path_in(directory, stack));
        match saved.and_then(|path| path.canonicalize().ok()) {
            Some(path) if is_component && !path.starts_with(project.root_directory()) => {
                bail!("the stack's answers are outside the project; to read them, name their file with `--answers`")
            }
            Some(path) => Ok(Answers::read(&path)?),
            None => Ok(Answers::default()),
        }
    }
}

/// The `NAME` in a path that ends in `Pulumi.NAME.yaml`.
fn stack_of_config_file(path: &Path) -> Option<&str> {
    path.file_stem()?.to_str()?.strip_prefix("Pulumi.")
}

/// Takes the last part of a name such as `organization/project/dev`.
pub fn stack_name(name: &str) -> Result<String> {
    let name = name.rsplit('/').next().unwrap_or_default();
    let is_valid =
        !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter));
    ensure!(is_valid, "a stack's name has letters, digits, `-`, `_` and `.`");
    Ok(name.to_owned())
}
