//! A stack on the real Pulumi CLI.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use serde_json::{Map, Value as Json, json};
use tempfile::NamedTempFile;
use wardian_engine_mock::Operation;

use crate::workspace::{SALT, Workspace};
use crate::{Finished, Flags, Outcome, Resource, Running, Tools, stored};

/// The file backend has this one organization.
pub(crate) const ORGANIZATION: &str = "organization";

/// One stack, named `dev`, in a temporary folder with its own Pulumi home and backend.
///
/// The CLI's files are written directly wherever no secret is involved, because each command costs about a second.
pub struct Cli {
    pub(crate) workspace: Arc<Workspace>,
    /// The folder of `Pulumi.yaml`.
    folder: PathBuf,
    project: String,
    stack: String,
    /// The `runtime` of a `Pulumi.yaml` that is written here. A project on disk has its own.
    runtime: Option<Json>,
    config: Map<String, Json>,
    environment: Vec<(String, OsString)>,
}

/// A deployment under way.
pub struct Deploying {
    pub process: Running,
    events: NamedTempFile,
}

impl Cli {
    /// A project that runs a built component, through the runtime option `binary`.
    pub fn for_component(project: &str, component: &Path) -> Self {
        Self::for_runtime(project, json!({"name": "wasm", "options": {"binary": component}}))
    }

    /// A project with nothing in it but this `runtime`.
    pub fn for_runtime(project: &str, runtime: Json) -> Self {
        let workspace = Arc::new(Workspace::new());
        let folder = workspace.root().join("project");
        fs::create_dir(&folder).unwrap();
        Self::open(workspace, folder, project, "dev", Some(runtime))
    }

    /// A project on disk. A relative path is in the checkout, and such a project is run through a copy of its
    /// `Pulumi.yaml` whose `main` points back at it, so that the stack's files stay out of the checkout.
    pub fn for_project(source: impl AsRef<Path>) -> Self {
        let workspace = Arc::new(Workspace::new());
        let mut folder = Tools::checkout().join(source);
        let manifest = fs::read_to_string(folder.join("Pulumi.yaml")).expect("the project has a Pulumi.yaml");
        let name = project_name(&manifest);
        if folder.starts_with(Tools::checkout()) {
            let redirected = format!("{manifest}\nmain: {}\n", json!(folder));
            folder = workspace.root().join("project");
            fs::create_dir(&folder).unwrap();
            fs::write(folder.join("Pulumi.yaml"), redirected).unwrap();
        }
        Self::open(workspace, folder, name, "dev", None)
    }

    /// Another stack of this project on the same backend, with no configuration yet.
    pub fn sibling(&self, stack: &str) -> Self {
        Self::open(self.workspace.clone(), self.folder.clone(), &self.project, stack, self.runtime.clone())
    }

    fn open(workspace: Arc<Workspace>, folder: PathBuf, project: &str, stack: &str, runtime: Option<Json>) -> Self {
        let (project, stack) = (project.to_owned(), stack.to_owned());
        let cli = Self { workspace, folder, project, stack, runtime, config: Map::new(), environment: Vec::new() };
        let checkpoint = cli.checkpoint_path();
        fs::create_dir_all(checkpoint.parent().unwrap()).unwrap();
        fs::write(checkpoint, json!({"version": 3, "checkpoint": {"stack": cli.full_name()}}).to_string()).unwrap();
        cli.write_manifest();
        cli.write_config();
        cli
    }

    /// The name by which a stack reference finds this stack.
    pub fn full_name(&self) -> String {
        format!("{ORGANIZATION}/{}/{}", self.project, self.stack)
    }

    /// The folder of `Pulumi.yaml`, where commands run.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// A path for a test's own file. It goes away with the stack.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.workspace.root().join(name)
    }

    /// Sets a key, which is the project's unless it has a namespace. A list or an object is structured configuration.
    pub fn config(&mut self, key: &str, value: impl Into<Json>) -> &mut Self {
        let value = match value.into() {
            scalar @ (Json::Bool(_) | Json::Number(_)) => scalar.to_string().into(),
            other => other,
        };
        self.config.insert(qualified(&self.project, key), value);
        self.write_config();
        self
    }

    pub fn secret(&mut self, key: &str, value: &str) -> &mut Self {
        let key = qualified(&self.project, key);
        // The CLI encrypts into a file of its own, where the one ciphertext is easy to find.
        let file = self.scratch(&format!("{}-secret.yaml", self.stack));
        fs::write(&file, format!("encryptionsalt: {SALT}\n")).unwrap();
        self.run(["config", "set", "--secret", "--config-file", file.to_str().unwrap(), "--", &key, value]).assert_ok();
        let written = fs::read_to_string(file).unwrap();
        let ciphertext = written.lines().find_map(|line| line.trim().strip_prefix("secure: ")).unwrap();
        self.config(&key, json!({"secure": ciphertext}))
    }

    pub fn unset(&mut self, key: &str) -> &mut Self {
        self.config.remove(&qualified(&self.project, key));
        self.write_config();
        self
    }

    /// Sets a runtime option.
    pub fn option(&mut self, key: &str, value: impl Into<Json>) -> &mut Self {
        let runtime = self.runtime.as_mut().expect("a project on disk has its options in its own Pulumi.yaml");
        runtime["options"][key] = value.into();
        self.write_manifest();
        self
    }

    pub(crate) fn options(&self) -> Map<String, Json> {
        self.runtime.as_ref().and_then(|runtime| runtime["options"].as_object()).cloned().unwrap_or_default()
    }

    /// Sets a variable for every later command.
    pub fn env(&mut self, name: &str, value: impl Into<OsString>) -> &mut Self {
        self.environment.push((name.to_owned(), value.into()));
        self
    }

    /// Takes cargo and rustc off the search path.
    pub fn without_rust(&mut self) -> &mut Self {
        self.env("PATH", self.workspace.bare_path())
    }

    /// Any program, such as [`Tools::wardian`], in this stack's folder and environment.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.workspace.command(program);
        command.current_dir(&self.folder).env("PULUMI_STACK", &self.stack).envs(self.environment.iter().cloned());
        command
    }

    /// Runs `wardian` in this stack's folder and environment.
    pub fn wardian(&self, arguments: &[&str]) -> Finished {
        Running::start(self.command(Tools::wardian()).args(arguments)).finish()
    }

    /// Starts `pulumi` with any arguments. Colours are off unless they ask for them.
    pub fn spawn(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Running {
        Tools::pinned("pulumi-resource-test");
        let mut command = self.command(Tools::pinned("pulumi"));
        Running::start(command.args(["--non-interactive", "--color=never"]).args(arguments))
    }

    pub fn run(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Finished {
        self.spawn(arguments).finish()
    }

    /// Starts a deployment. An update or a destroy skips its preview, and a destroy runs the program.
    pub fn start(&self, operation: Operation, flags: &Flags) -> Deploying {
        let events = NamedTempFile::new().unwrap();
        let mut arguments = match operation {
            Operation::Preview => vec!["preview"],
            Operation::Update => vec!["up", "--yes", "--skip-preview"],
            Operation::Destroy => vec!["destroy", "--yes", "--skip-preview", "--run-program"],
        };
        arguments.extend(["--event-log", events.path().to_str().unwrap()]);
        arguments.extend(flags.continue_on_error.then_some("--continue-on-error"));
        let (targets, excludes) = flags.patterns();
        arguments.extend(targets.iter().flat_map(|urn| ["--target", urn]));
        arguments.extend(excludes.iter().flat_map(|urn| ["--exclude", urn]));
        Deploying { process: self.spawn(arguments), events }
    }

    pub fn preview(&self) -> Outcome {
        self.start(Operation::Preview, &Flags::default()).finish()
    }

    pub fn up(&self) -> Outcome {
        self.up_with(&Flags::default())
    }

    pub fn up_with(&self, flags: &Flags) -> Outcome {
        self.start(Operation::Update, flags).finish()
    }

    pub fn destroy(&self) -> Outcome {
        self.start(Operation::Destroy, &Flags::default()).finish()
    }

    /// The state file as it is on disk, with its secrets encrypted.
    pub fn checkpoint(&self) -> String {
        fs::read_to_string(self.checkpoint_path()).unwrap()
    }

    /// Whether an operation holds the stack's lock, or has left it behind.
    pub fn is_locked(&self) -> bool {
        let locks = self.workspace.backend().join(".pulumi/locks").join(self.full_name());
        fs::read_dir(locks).is_ok_and(|mut files| files.next().is_some())
    }

    /// The stored resources, sorted by URN, without the root and the default providers.
    pub fn resources(&self) -> Vec<Resource> {
        stored::declared(self.everything())
    }

    pub fn outputs(&self) -> Json {
        stored::stack_outputs(self.everything())
    }

    /// [`Cli::resources`] and [`Cli::outputs`] for the price of one, since decrypting secrets takes a command.
    pub fn stored(&self) -> (Vec<Resource>, Json) {
        let everything = self.everything();
        (stored::declared(everything.clone()), stored::stack_outputs(everything))
    }

    fn everything(&self) -> Vec<Resource> {
        let checkpoint = self.checkpoint();
        let deployment = if checkpoint.contains("\"ciphertext\"") {
            let export = self.run(["stack", "export", "--show-secrets"]).assert_ok();
            stored::parse(&export.stdout)["deployment"].take()
        } else {
            stored::parse(&checkpoint)["checkpoint"]["latest"].take()
        };
        deployment["resources"].as_array().into_iter().flatten().map(Resource::from_checkpoint).collect()
    }

    fn checkpoint_path(&self) -> PathBuf {
        self.workspace.backend().join(".pulumi/stacks").join(&self.project).join(format!("{}.json", self.stack))
    }

    // JSON is YAML, so neither file needs more than a JSON writer.
    fn write_manifest(&self) {
        if let Some(runtime) = &self.runtime {
            let manifest = json!({"name": self.project, "runtime": runtime});
            fs::write(self.folder.join("Pulumi.yaml"), manifest.to_string()).unwrap();
        }
    }

    fn write_config(&self) {
        let settings = json!({"encryptionsalt": SALT, "config": self.config});
        fs::write(self.folder.join(format!("Pulumi.{}.yaml", self.stack)), settings.to_string()).unwrap();
    }
}

impl Deploying {
    pub fn finish(self) -> Outcome {
        let finished = self.process.finish();
        Outcome::from_events(&finished, &fs::read_to_string(self.events.path()).unwrap())
    }
}

pub(crate) fn qualified(project: &str, key: &str) -> String {
    if key.contains(':') { key.to_owned() } else { format!("{project}:{key}") }
}

pub(crate) fn project_name(manifest: &str) -> &str {
    let name = manifest.lines().find_map(|line| line.trim_start_matches('\u{feff}').strip_prefix("name:"));
    name.expect("Pulumi.yaml names its project").trim().trim_matches(['"', '\''])
}
