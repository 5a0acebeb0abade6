//! Tells one story to both engines, and compares what they did.

use std::fmt::Write;
use std::sync::{Arc, Mutex};

use serde_json::{Value as Json, json};
use tokio::runtime::Runtime;
use wardian_engine_mock::{MockLink, Setup, State};
use wardian_harness::{Cli, DEADLINE, Flags, Operation, Outcome, Resource, name_of, to_json};

use crate::language::{Language, Run};
use crate::notation::{names, tidy};
use crate::script::Program;

/// The body of a program, after its root is registered. It says whether the program succeeded.
pub trait Script: Fn(Program) -> Self::Future + Clone + Send + 'static {
    type Future: Future<Output = bool> + Send;
}

impl<S: Fn(Program) -> F + Clone + Send + 'static, F: Future<Output = bool> + Send> Script for S {
    type Future = F;
}

pub struct Story {
    runtime: Runtime,
    language: Language,
    pub cli: Cli,
    pub setup: Setup,
    state: State,
    on_real: String,
    on_mock: String,
}

impl Story {
    pub fn new() -> Self {
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let language = runtime.block_on(Language::serve());
        let client = json!({"name": "client", "options": {"address": language.callbacks.target()}});
        let (cli, setup) = (Cli::for_runtime("story", client), Setup { project: "story".into(), ..Setup::default() });
        Self { runtime, language, cli, setup, state: State::default(), on_real: String::new(), on_mock: String::new() }
    }

    pub fn preview(&mut self, title: &str, script: impl Script) {
        self.deploy(title, Operation::Preview, Flags::default(), script);
    }

    pub fn up(&mut self, title: &str, script: impl Script) {
        self.deploy(title, Operation::Update, Flags::default(), script);
    }

    pub fn deploy(&mut self, title: &str, operation: Operation, flags: Flags, script: impl Script) {
        let heading = format!("\n## {operation:?}: {title}\n");

        let (outcome, calls) = self.on_real_alone(operation, &flags, script.clone());
        self.on_real += &(heading.clone() + &calls + &summary(&outcome));
        if operation != Operation::Preview {
            let (resources, outputs) = self.cli.stored();
            self.on_real += &stored(&resources, &outputs);
        }

        let mut setup = Setup { operation, ..self.setup.clone() };
        flags.apply_to(&mut setup);
        let (run, calls) = self.prepare(script);
        let link = MockLink::new(setup, self.state.clone());
        let success = self.runtime.block_on(async {
            tokio::select! {
                biased;
                success = run(Arc::new(link.clone())) => success,
                () = link.gave_up() => false,
                () = tokio::time::sleep(DEADLINE) => panic!("the script hangs on the mock"),
            }
        });
        let deployment = link.finish(success).unwrap();
        self.on_mock += &(heading + &calls.lock().unwrap() + &summary(&Outcome::from_mock(&deployment)));
        self.state = deployment.state;
        if operation != Operation::Preview {
            self.on_mock += &stored(&Resource::all_in(&self.state), &to_json(self.state.outputs()));
        }
    }

    /// Runs a script on the real CLI only, and gives its transcript.
    pub fn on_real_alone(&self, operation: Operation, flags: &Flags, script: impl Script) -> (Outcome, String) {
        let calls = self.load(script);
        let outcome = self.cli.start(operation, flags).finish();
        // A test that fails shows this.
        println!("{}", outcome.console);
        (outcome, tidy(&calls.lock().unwrap()))
    }

    /// Makes a script the program of the real CLI's next deployment.
    pub fn load(&self, script: impl Script) -> Arc<Mutex<String>> {
        let (run, calls) = self.prepare(script);
        self.language.load(run);
        calls
    }

    fn prepare(&self, script: impl Script) -> (Run, Arc<Mutex<String>>) {
        let calls = Arc::new(Mutex::new(String::new()));
        let (callbacks, transcript) = (self.language.callbacks.clone(), calls.clone());
        let run: Run = Box::new(move |link| {
            Box::pin(async move {
                let (program, serving) = Program::new(link, &callbacks, transcript);
                program.start().await;
                let body = script(program);
                tokio::select! {
                    success = body => success,
                    () = serving => false,
                }
            })
        });
        (run, calls)
    }

    /// The transcript, once both engines have been found to agree on it.
    #[track_caller]
    pub fn agreed(self) -> String {
        let (real, mock) = (tidy(&self.on_real), tidy(&self.on_mock));
        let mut differences = String::new();
        for (real, mock) in real.split("\n## ").zip(mock.split("\n## ")).filter(|(real, mock)| real != mock) {
            writeln!(differences, "{}", real.lines().next().unwrap()).unwrap();
            for (engine, own, other) in [("real", real, mock), ("mock", mock, real)] {
                for line in own.lines().filter(|line| !other.lines().any(|theirs| theirs == *line)) {
                    writeln!(differences, "  {engine}| {line}").unwrap();
                }
            }
        }
        assert!(real == mock, "the engines differ, in these lines or else in their order:\n{differences}");
        real.trim_start().to_owned()
    }
}

fn summary(outcome: &Outcome) -> String {
    let verdict = if outcome.succeeded { "succeeded" } else { "failed" };
    let steps: Vec<_> = outcome.steps.iter().map(|step| format!("{:?} {}", step.op, step.name())).collect();
    let blamed = outcome.text_by_urn.iter().filter(|(urn, text)| text.contains("error: ") && !urn.contains(":Stack::"));
    let blamed: Vec<_> = blamed.map(|(urn, _)| urn.clone()).collect();
    format!("=> {verdict}; errors on {}; steps: {}\n", names(&blamed), steps.join(", "))
}

fn stored(resources: &[Resource], outputs: &Json) -> String {
    let mut text = format!("stack outputs: {outputs}\n");
    for resource in resources {
        let Resource { urn, id, inputs, outputs, .. } = resource;
        write!(text, "stored {urn} id={id:?} parent={} in={inputs} out={outputs}", name_of(&resource.parent)).unwrap();
        let flags = [
            (!resource.provider.is_empty(), format!("provider={}", name_of(&resource.provider))),
            (!resource.dependencies.is_empty(), format!("after={}", names(&resource.dependencies))),
            (resource.protect, "protected".to_owned()),
            (resource.retain_on_delete, "retained".to_owned()),
            (resource.external, "external".to_owned()),
            (resource.replaced, "replaced".to_owned()),
        ];
        let sources =
            resource.property_dependencies.iter().map(|(key, urns)| (true, format!("{key}<-{}", names(urns))));
        flags.into_iter().chain(sources).filter(|(set, _)| *set).for_each(|(_, flag)| text += &format!(" {flag}"));
        text += "\n";
    }
    text
}
