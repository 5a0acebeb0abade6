//! Runs a project in the sandbox, in this process, as the language host does.

use std::env;
use std::ops::Deref;
use std::sync::{Arc, LazyLock, OnceLock};

use wardian_engine_grpc::Callbacks;
use wardian_engine_mock::{Deployment, Operation, Setup};
use wardian_harness::{DEADLINE, Tools};
use wardian_run::Settings;
use wardian_run_wasm::{Control, Job, Outcome};
use wardian_sandbox::{CompiledComponent, Compiler};

use crate::engine::Engine;
use crate::{Project, Transcript};

/// A run in the sandbox. It derefs to its transcript, whose output does not have the reports.
pub struct Sandboxed {
    pub transcript: Transcript,
    /// The verdict, the denials, and the reports as data and as text.
    pub outcome: Outcome,
    pub deployment: Deployment,
}

impl Deref for Sandboxed {
    type Target = Transcript;

    fn deref(&self) -> &Transcript {
        &self.transcript
    }
}

impl Sandboxed {
    /// Requires success, with no error and no warning.
    #[track_caller]
    pub fn assert_clean(&self) -> &Self {
        assert!(self.succeeded && self.outcome.text.is_empty(), "{}\n{}", self.transcript, self.outcome.text);
        self
    }
}

impl Project {
    /// Runs the program in the sandbox, and panics if it cannot start.
    pub fn in_sandbox(&self, operation: Operation) -> Sandboxed {
        let run = crate::runtime().block_on(self.try_in_sandbox(self.setup(operation)));
        run.unwrap_or_else(|problem| panic!("the program did not start: {problem}"))
    }

    /// Runs the program for each of these stacks, all at once.
    pub fn stacks_in_sandbox(&self, operation: Operation, stacks: &[String]) -> Vec<Sandboxed> {
        let runs =
            stacks.iter().map(|stack| self.try_in_sandbox(Setup { stack: stack.clone(), ..self.setup(operation) }));
        let runs = crate::runtime().block_on(futures::future::try_join_all(runs));
        runs.unwrap_or_else(|problem| panic!("the program did not start: {problem}"))
    }

    async fn try_in_sandbox(&self, setup: Setup) -> Result<Sandboxed, Box<dyn std::error::Error>> {
        let (component, job) = self.job(&setup).await?;
        let callbacks = Callbacks::new("in-process".to_owned());
        let engine = Engine::new(setup, self.state.clone(), Some(callbacks.clone()));
        let control = Control::new(engine.gave_up.child_token());
        let run = wardian_run_wasm::run(component, Arc::new(engine.clone()), &callbacks, job, control);
        let outcome = tokio::time::timeout(DEADLINE, run).await.expect("the program hangs in the sandbox");
        let (calls, deployment) = engine.finish(outcome.succeeded);
        Ok(Sandboxed { transcript: Transcript::new(self, calls, &deployment, ""), outcome, deployment })
    }

    async fn job(&self, setup: &Setup) -> Result<(&'static CompiledComponent, Job), Box<dyn std::error::Error>> {
        static COMPILER: LazyLock<Compiler> = LazyLock::new(|| Compiler::new(Some(Tools::compile_cache())).unwrap());
        static RUNTIMES: [OnceLock<CompiledComponent>; 2] = [const { OnceLock::new() }; _];

        // A process cannot safely set its own variables, and without this one the language would build a runtime.
        assert!(env::var_os("WARDIAN_RUNTIMES").is_some(), "run these tests through tests/tools/cargo.sh");
        self.write_manifest("wasm");
        let project = wardian_languages::find_project(self.folder())?;
        let program = wardian_languages::language_of(&project)?.build(&project, &mut |_| {}).await?;
        let settings = Settings {
            organization: setup.organization.clone(),
            project: setup.project.clone(),
            stack: setup.stack.clone(),
            preview: setup.is_preview(),
            config: setup.config.clone(),
            secret_keys: setup.secret_keys.iter().cloned().collect(),
            has_real_engine: true,
            ..Settings::default()
        };
        let mut job = Job::for_project(&project, &program, project.permissions()?, settings);
        job.settings.environment = job.grants.environment(self.environment());
        job.skip_report_logs = true;
        let component =
            RUNTIMES[self.case.language as usize].get_or_init(|| COMPILER.load(&program.component).unwrap());
        Ok((component, job))
    }
}
