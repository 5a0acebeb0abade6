//! Runs a component against the mock, doing what the real CLI does around its engine.

use std::collections::BTreeMap;
use std::future::pending;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use serde_json::Value as Json;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;
use wardian_engine_grpc::{Callbacks, grpc};
use wardian_engine_mock::{Deployment, MockLink, Setup, State};
use wardian_project::{Program, Project};
use wardian_proto::{Dependencies, ProgramInfo, RunRequest, Struct, UrnTable};
use wardian_run::Settings;
use wardian_run_wasm::{Control, Job};
use wardian_sandbox::{CompiledComponent, Compiler};
use wardian_value::Value;

use crate::{Cli, DEADLINE, Outcome, Running, Tools};

pub(crate) struct MockRun<'a> {
    pub cli: &'a Cli,
    pub setup: Setup,
    pub state: State,
    /// The resource during whose step the user presses Ctrl-C.
    pub interrupt_at: Option<&'a str>,
}

impl MockRun<'_> {
    pub(crate) fn in_process(self) -> (Outcome, Deployment) {
        let callbacks = Callbacks::new("in-process".to_owned());
        let link = MockLink::in_process(self.setup.clone(), self.state.clone(), callbacks.clone());
        let result = self.job().and_then(|(program, job)| {
            let cancellation = CancellationToken::new();
            let control = Control::new(cancellation.clone());
            let run = wardian_run_wasm::run(&program, Arc::new(link.clone()), &callbacks, job, control);
            let outcome = runtime().block_on(self.supervise(&link, run, async { cancellation.cancel() }));
            let unlogged = if outcome.reports_were_logged { String::new() } else { outcome.text };
            if outcome.succeeded { Ok(()) } else { Err(unlogged) }
        });
        conclude(&link, result)
    }

    pub(crate) fn over_grpc(self) -> (Outcome, Deployment) {
        let runtime = runtime();
        let link = MockLink::new(self.setup.clone(), self.state.clone());
        let address = runtime.block_on(link.serve()).unwrap();
        let mut plugin = Running::start(self.cli.command(Tools::language_plugin()).arg(&address));
        plugin.wait_until("its port", |plugin| plugin.stdout().contains('\n'));
        let port = plugin.stdout().lines().next().unwrap().to_owned();

        let request = self.cli.run_request(&self.setup, Json::Object(self.cli.options()), address);
        let response = runtime.block_on(async {
            let mut language = grpc::connect_language_runtime(grpc::channel(&format!("127.0.0.1:{port}")).unwrap());
            let mut canceller = language.clone();
            let cancel = async { drop(canceller.cancel(()).await) };
            self.supervise(&link, language.run(request), cancel).await
        });
        let result = match response.map(|response| response.into_inner()) {
            Ok(response) if response.error.is_empty() && !response.bail => Ok(()),
            Ok(response) => Err(response.error),
            Err(status) => Err(status.to_string()),
        };
        plugin.kill();
        let (outcome, deployment) = conclude(&link, result);
        (Outcome { console: plugin.finish().stderr, ..outcome }, deployment)
    }

    /// Waits for the program's end, and cancels it if the engine gives up or the user presses Ctrl-C.
    async fn supervise<T>(&self, link: &MockLink, run: impl Future<Output = T>, cancel: impl Future<Output = ()>) -> T {
        let hold = self.interrupt_at.map(|name| link.hold(name));
        let interrupted = async {
            match &hold {
                Some(hold) => hold.reached().await,
                None => pending().await,
            }
        };
        let watch = async {
            tokio::select! {
                () = link.gave_up() => {}
                () = interrupted => {}
            }
            cancel.await;
            pending().await
        };
        tokio::select! {
            biased;
            ended = run => ended,
            never = watch => never,
            () = tokio::time::sleep(DEADLINE) => panic!("the program hangs on the mock"),
        }
    }

    /// What the language plugin makes of [`Cli::run_request`].
    fn job(&self) -> Result<(CompiledComponent, Job), String> {
        let (setup, folder) = (&self.setup, self.cli.folder());
        let project = Project::open(folder, folder, &self.cli.options()).map_err(|error| error.to_string())?;
        let options = project.options();
        let settings = Settings {
            organization: setup.organization.clone(),
            project: setup.project.clone(),
            stack: setup.stack.clone(),
            preview: setup.is_preview(),
            config: setup.config.clone(),
            secret_keys: setup.secret_keys.iter().cloned().collect(),
            ..Settings::default()
        };
        let component = options.binary.clone().expect("a stack runs a built component");
        let program = Program::prebuilt(&project, component, folder.to_owned());
        let permissions = project.permissions().map_err(|error| error.to_string())?;
        let job = Job::for_project(&project, &program, permissions, settings);
        Ok((load(&program.component, &job.settings)?, job))
    }
}

impl Cli {
    /// What the real CLI would ask the language plugin, to run this project with these runtime options.
    pub fn run_request(&self, setup: &Setup, options: Json, monitor_address: String) -> RunRequest {
        let (folder, options) = (self.folder().to_str().unwrap().to_owned(), Value::from(options));
        let info = ProgramInfo {
            root_directory: folder.clone(),
            program_directory: folder.clone(),
            entry_point: ".".to_owned(),
            options: Some(Struct::encode(options.view(), &UrnTable::default(), Dependencies::Drop).unwrap()),
        };
        RunRequest {
            organization: setup.organization.clone(),
            project: setup.project.clone(),
            stack: setup.stack.clone(),
            config: setup.config.clone(),
            config_secret_keys: setup.secret_keys.clone(),
            dry_run: setup.is_preview(),
            parallel: i32::MAX,
            monitor_address,
            pwd: folder,
            info: Some(info),
            ..RunRequest::default()
        }
    }
}

/// `result` is the program's. Its error has whatever the engine has not been told.
fn conclude(link: &MockLink, result: Result<(), String>) -> (Outcome, Deployment) {
    let deployment = link.finish(result.is_ok()).unwrap();
    let mut outcome = Outcome::from_mock(&deployment);
    if let Some(unlogged) = result.err().filter(|unlogged| !unlogged.is_empty()) {
        outcome.note("", "error: ", &unlogged);
    }
    (outcome, deployment)
}

fn runtime() -> Runtime {
    tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap()
}

/// Loads a component. Those that the harness has built cannot change, so each of them is loaded once.
fn load(component: &Path, settings: &Settings) -> Result<CompiledComponent, String> {
    static COMPILER: LazyLock<Compiler> = LazyLock::new(|| Compiler::new(Some(Tools::compile_cache())).unwrap());
    static BUILT: Mutex<BTreeMap<PathBuf, CompiledComponent>> = Mutex::new(BTreeMap::new());
    let load = || COMPILER.load_within(component, &settings.limits).map_err(|error| error.to_string());
    if !component.starts_with(Tools::components()) {
        return load();
    }
    let mut built = BUILT.lock().unwrap();
    if !built.contains_key(component) {
        built.insert(component.to_owned(), load()?);
    }
    Ok(built[component].clone())
}
