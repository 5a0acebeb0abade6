//! One stack of one program, on whichever engine a test is given.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde_json::Value as Json;
use wardian_engine_mock::{Deployment, Operation, Properties, Setup, State};

use crate::cli::{ORGANIZATION, project_name, qualified};
use crate::mocked::MockRun;
use crate::{Cli, Flags, Outcome, Resource, Tools, program, to_json};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    /// The mock, with the program in this process.
    Mock,
    /// The mock over gRPC, with the program in `pulumi-language-wasm`.
    MockGrpc,
    /// The pinned Pulumi CLI.
    Real,
}

/// Makes each function a module with one test for each engine: `mock` and `real`, or those listed after its name.
///
/// ```no_run
/// wardian_harness::on_engines! {
///     fn deploys(engine) {
///         wardian_harness::Stack::of(engine, "examples/hello").up().assert_ok();
///     }
///
///     fn previews(engine) on [mock, grpc, real] {
///         wardian_harness::Stack::of(engine, "examples/hello").preview().assert_ok();
///     }
/// }
/// ```
#[macro_export]
macro_rules! on_engines {
    (@engine mock) => { $crate::Engine::Mock };
    (@engine grpc) => { $crate::Engine::MockGrpc };
    (@engine real) => { $crate::Engine::Real };
    (@tests $name:ident) => { $crate::on_engines!(@tests $name mock real); };
    (@tests $name:ident $($on:ident)+) => {
        mod $name {$(
            #[test]
            fn $on() {
                super::$name($crate::on_engines!(@engine $on));
            }
        )+}
    };
    ($($(#[$attribute:meta])* fn $name:ident($engine:ident) $(on [$($on:ident),+])? $body:block)*) => {$(
        $(#[$attribute])*
        fn $name($engine: $crate::Engine) $body
        $crate::on_engines!(@tests $name $($($on)+)?);
    )*};
}

/// The stack `dev`, which is new at first and keeps its state from one deployment to the next.
pub struct Stack {
    engine: Engine,
    /// The mock uses only its folder and its runtime options.
    cli: Cli,
    setup: Setup,
    state: State,
    deployment: Option<Deployment>,
    /// The outputs of this stack and its siblings on the mock, by their full names.
    backend: Arc<Mutex<BTreeMap<String, Properties>>>,
}

impl Stack {
    /// A stack of a built component. The project has the name of the component's file.
    pub fn new(engine: Engine, component: impl AsRef<Path>) -> Self {
        let component = component.as_ref();
        Self::open(engine, component.file_stem().unwrap().to_str().unwrap(), component)
    }

    /// A stack of a [`program`] in the checkout. Its sources are at hand, so that reports can quote them.
    pub fn of(engine: Engine, folder: impl AsRef<Path>) -> Self {
        let folder = Tools::checkout().join(folder);
        let stack = match fs::read_to_string(folder.join("Pulumi.yaml")) {
            Ok(manifest) => Self::open(engine, project_name(&manifest), &program(&folder)),
            Err(_) => Self::new(engine, program(&folder)),
        };
        copy_folder(&folder.join("src"), &stack.folder().join("src"));
        stack
    }

    fn open(engine: Engine, project: &str, component: &Path) -> Self {
        let setup = Setup { organization: ORGANIZATION.to_owned(), project: project.to_owned(), ..Setup::default() };
        let cli = Cli::for_component(project, component);
        Self { engine, cli, setup, state: State::default(), deployment: None, backend: Arc::default() }
    }

    /// Another stack of this program, with no configuration yet. Each can read the other's outputs.
    pub fn sibling(&self, name: &str) -> Self {
        let Setup { organization, project, .. } = self.setup.clone();
        Self {
            engine: self.engine,
            cli: self.cli.sibling(name),
            setup: Setup { organization, project, stack: name.to_owned(), ..Setup::default() },
            state: State::default(),
            deployment: None,
            backend: self.backend.clone(),
        }
    }

    /// The name by which a stack reference finds this stack.
    pub fn full_name(&self) -> String {
        self.cli.full_name()
    }

    /// The project's folder, which relative paths start from.
    pub fn folder(&self) -> &Path {
        self.cli.folder()
    }

    /// A path for a test's own file. It goes away with the stack.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.cli.scratch(name)
    }

    /// Sets a key, which is the project's unless it has a namespace. A list or an object is structured configuration.
    pub fn config(&mut self, key: &str, value: impl Into<Json>) -> &mut Self {
        let value = value.into();
        self.unset(key);
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        self.setup.config.insert(qualified(&self.setup.project, key), text);
        self.cli.config(key, value);
        self
    }

    pub fn secret(&mut self, key: &str, value: &str) -> &mut Self {
        self.config(key, value);
        self.setup.secret_keys.push(qualified(&self.setup.project, key));
        if self.engine == Engine::Real {
            self.cli.secret(key, value);
        }
        self
    }

    pub fn unset(&mut self, key: &str) -> &mut Self {
        let key = qualified(&self.setup.project, key);
        self.setup.config.remove(&key);
        self.setup.secret_keys.retain(|secret| *secret != key);
        self.cli.unset(&key);
        self
    }

    /// Sets a runtime option.
    pub fn option(&mut self, key: &str, value: impl Into<Json>) -> &mut Self {
        self.cli.option(key, value);
        self
    }

    pub fn preview(&mut self) -> Outcome {
        self.deploy(Operation::Preview, Flags::default())
    }

    /// An update, with no preview before it.
    pub fn up(&mut self) -> Outcome {
        self.up_with(Flags::default())
    }

    pub fn up_with(&mut self, flags: Flags) -> Outcome {
        self.deploy(Operation::Update, flags)
    }

    /// `pulumi destroy --run-program`.
    pub fn destroy(&mut self) -> Outcome {
        self.deploy(Operation::Destroy, Flags::default())
    }

    pub fn deploy(&mut self, operation: Operation, flags: Flags) -> Outcome {
        match self.engine {
            Engine::Real => self.cli.start(operation, &flags).finish(),
            Engine::Mock | Engine::MockGrpc => self.on_mock(operation, &flags, None),
        }
    }

    /// An update with a Ctrl-C while the Slow of this name is being created.
    ///
    /// The program must give that Slow the configuration keys `started` and `until` as inputs. They are set here.
    pub fn up_interrupted(&mut self, slow: &str) -> Outcome {
        let (started, until) = (self.scratch("slow-started"), self.scratch("slow-until"));
        self.config("started", started.to_str()).config("until", until.to_str());
        if self.engine != Engine::Real {
            return self.on_mock(Operation::Update, &Flags::default(), Some(slow));
        }
        let _ = (fs::remove_file(&started), fs::remove_file(&until));
        let mut update = self.cli.start(Operation::Update, &Flags::default());
        update.process.wait_for_file(&started);
        update.process.interrupt();
        update.process.wait_for_text("^C received");
        fs::write(until, "").unwrap();
        update.finish()
    }

    fn on_mock(&mut self, operation: Operation, flags: &Flags, interrupt_at: Option<&str>) -> Outcome {
        let mut setup = Setup { operation, ..self.setup.clone() };
        flags.apply_to(&mut setup);
        setup.stacks.extend(self.backend.lock().unwrap().clone());
        let run = MockRun { cli: &self.cli, setup, state: self.state.clone(), interrupt_at };
        let (outcome, deployment) = if self.engine == Engine::Mock { run.in_process() } else { run.over_grpc() };
        self.state = deployment.state.clone();
        self.backend.lock().unwrap().insert(self.full_name(), self.state.outputs().clone());
        self.deployment = Some(deployment);
        outcome
    }

    /// The stored resources, sorted by URN, without the root and the default providers.
    pub fn resources(&self) -> Vec<Resource> {
        if self.engine == Engine::Real { self.cli.resources() } else { Resource::all_in(&self.state) }
    }

    /// The names of [`Stack::resources`], sorted.
    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = self.resources().into_iter().map(|resource| resource.name).collect();
        names.sort();
        names
    }

    #[track_caller]
    pub fn resource(&self, name: &str) -> Resource {
        let found = self.resources().into_iter().find(|resource| resource.name == name);
        found.unwrap_or_else(|| panic!("the stack has no resource `{name}`, only {:?}", self.names()))
    }

    /// The stack's outputs, in the form that a [`Resource`] has its own.
    pub fn outputs(&self) -> Json {
        if self.engine == Engine::Real { self.cli.outputs() } else { to_json(self.state.outputs()) }
    }

    /// The mock's faults, delays, unknowns and features, for every later deployment.
    #[track_caller]
    pub fn setup(&mut self) -> &mut Setup {
        assert_ne!(self.engine, Engine::Real, "only the mock has a setup");
        &mut self.setup
    }

    /// The mock's record of the last deployment.
    #[track_caller]
    pub fn deployment(&self) -> &Deployment {
        self.deployment.as_ref().expect("only the mock records a deployment, and only once there has been one")
    }

    /// The real CLI, for any other command.
    #[track_caller]
    pub fn cli(&mut self) -> &mut Cli {
        assert_eq!(self.engine, Engine::Real, "the mock has no CLI");
        &mut self.cli
    }
}

fn copy_folder(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let copy = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy_folder(&entry.path(), &copy);
        } else {
            fs::copy(entry.path(), copy).unwrap();
        }
    }
}
