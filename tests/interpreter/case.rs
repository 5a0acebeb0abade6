//! An interpreted project in a workspace of its own, and its runs on the mock.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, Mutex};

use serde_json::Value as Json;
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;
use wardian_engine_grpc::Callbacks;
use wardian_engine_mock::{MockLink, Setup, State};
use wardian_grants::{Authorizer, Denial, Grant, Grants, Limits, Permission};
use wardian_harness::{DEADLINE, Tools};
use wardian_project::Interpreted;
use wardian_proto::LogSeverity;
use wardian_run::Settings;
use wardian_run_wasm::{Control, Interpreter, Job, Outcome, Sources};
use wardian_sandbox::{CompiledComponent, Compiler};

pub static COMPONENT: LazyLock<PathBuf> = LazyLock::new(|| wardian_harness::program("tests/programs/interpreter"));

pub static RUNTIME: LazyLock<CompiledComponent> = LazyLock::new(|| compile(&COMPONENT));

pub fn compile(component: &Path) -> CompiledComponent {
    Compiler::new(Some(Tools::compile_cache())).unwrap().load(component).unwrap()
}

/// The project is the folder `app`. Beside it, `node_modules` and `shared` are mounted as code.
pub struct Case {
    pub job: Job,
    pub runtime: CompiledComponent,
    pub workspace: PathBuf,
    _folder: TempDir,
}

pub struct Ran {
    pub outcome: Outcome,
    /// What the steps logged, with `$WS` in place of the workspace's path.
    pub results: Json,
    /// The grant entries for files that the job's authorizer heard of, which `wardian check` would list.
    pub needs: BTreeSet<String>,
}

impl Case {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let workspace = folder.path().canonicalize().unwrap().join("workspace");
        let at = |path: &str| workspace.join(path);
        for directory in ["app", "node_modules", "shared", "runtime"] {
            fs::create_dir_all(at(directory)).unwrap();
        }
        let code = vec![at("node_modules"), at("shared")];
        let mut interpreter =
            Interpreter::new(&Interpreted { runtime_directory: at("runtime"), code, settings: Default::default() });
        interpreter.cache_directory = Some(at("cache"));
        let Setup { organization, project, stack, .. } = Setup::default();
        let settings = Settings {
            organization,
            project,
            stack,
            root_directory: at("app").display().to_string(),
            program_directory: at("app").display().to_string(),
            ..Settings::default()
        };
        let job = Job {
            settings,
            grants: Grants::for_project(&at("app"), &at("app")),
            interpreter: Some(interpreter),
            sources: Sources::Workspace(at("app")),
            skip_report_logs: true,
            ..Job::default()
        };
        Self { job, runtime: RUNTIME.clone(), workspace, _folder: folder }
    }

    pub fn at(&self, path: &str) -> PathBuf {
        self.workspace.join(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        fs::write(self.at(path), text).unwrap();
    }

    pub fn link(&self, path: &str, target: impl AsRef<Path>) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.at(path)).unwrap();
    }

    pub fn grant(&mut self, grant: Grant, entry: &str) {
        self.job.grants.named.entry(grant).or_default().push(entry.into());
    }

    pub fn limits(&mut self) -> &mut Limits {
        &mut self.job.settings.limits
    }

    /// In the steps, `$WS` stands for the workspace's path.
    pub fn set_program(&self, steps: &Json) {
        let path = Path::new(&self.job.settings.root_directory).join("main.json");
        fs::write(path, steps.to_string().replace("$WS", self.workspace.to_str().unwrap())).unwrap();
    }

    pub async fn run(&self, steps: Json) -> Ran {
        self.set_program(&steps);
        self.run_with(Control::new(CancellationToken::new())).await
    }

    pub async fn run_with(&self, control: Control) -> Ran {
        let callbacks = Callbacks::new("in-process".to_owned());
        let link = MockLink::in_process(Setup::default(), State::default(), callbacks.clone());
        let needs = Arc::new(Needs { grants: self.job.grants.clone(), entries: Mutex::default() });
        let job = Job { authorizer: Some(needs.clone()), ..self.job.clone() };
        let run = wardian_run_wasm::run(&self.runtime, Arc::new(link.clone()), &callbacks, job, control);
        let outcome = tokio::time::timeout(DEADLINE, run).await.expect("the program hangs");

        let portable = |text: &str| text.replace(self.workspace.to_str().unwrap(), "$WS");
        let logs = link.finish(outcome.succeeded).unwrap().logs;
        let printed = logs.iter().filter(|log| log.severity() == LogSeverity::Info);
        let results = printed.filter_map(|log| serde_json::from_str::<Json>(&portable(&log.message)).ok()).collect();
        let needs = needs.entries.lock().unwrap().iter().map(|entry| portable(entry)).collect();
        Ran { outcome, results, needs }
    }

    /// Runs each step, and requires its result. The run must succeed with no report.
    pub async fn check(&self, rows: Json) -> Ran {
        let rows = rows.as_array().unwrap();
        let ran = self.run(rows.iter().map(|row| row[0].clone()).collect()).await;
        ran.assert_clean();
        let expected = Vec::from_iter(rows.iter().filter(|row| row.get(1).is_some()));
        assert_eq!(ran.results.as_array().unwrap().len(), expected.len(), "{}", ran.results);
        for (row, result) in expected.into_iter().zip(ran.results.as_array().unwrap()) {
            assert_eq!(*result, row[1], "{}", row[0]);
        }
        ran
    }
}

impl Ran {
    #[track_caller]
    pub fn assert_clean(&self) {
        assert!(self.outcome.succeeded && self.outcome.text.is_empty(), "{}", self.outcome.text);
    }

    /// Requires a failure with one report, which has all of these texts.
    #[track_caller]
    pub fn assert_fails(&self, texts: &[&str]) {
        let Outcome { succeeded, reports, text, .. } = &self.outcome;
        assert!(!succeeded && reports.len() == 1, "{text}");
        for expected in texts {
            assert!(text.contains(expected), "{expected:?} is not in:\n{text}");
        }
    }
}

struct Needs {
    grants: Grants,
    entries: Mutex<BTreeSet<String>>,
}

impl Authorizer for Needs {
    fn check(&self, permission: &Permission) -> Result<(), Denial> {
        if let Permission::Path(path) = permission {
            self.probed(Grant::Read, path);
        }
        self.grants.check(permission)
    }

    fn probed(&self, _: Grant, entry: &str) {
        self.entries.lock().unwrap().insert(entry.to_owned());
    }
}

/// Returns when a command has made this file.
pub async fn appears(path: &Path) {
    while !path.exists() {
        tokio::time::sleep(std::time::Duration::from_millis(5)).await;
    }
}
