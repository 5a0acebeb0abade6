//! The `Run` call: builds a program, loads it and runs it.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;
use wardian_engine_grpc::{Callbacks, GrpcLink, Link};
use wardian_grants::{Grants, Limits};
use wardian_languages::language_of;
use wardian_project::{BuildEvent, Interpreted, Program, Project, RecordOptions};
use wardian_proto::{LogRequest, LogSeverity, Request, RunRequest, RunResponse};
use wardian_recording::{Recipients, Recorder};
use wardian_run::{Assignment, Settings, stack_settings};
use wardian_run_wasm::{Control, Job, Outcome, bail_response, error_response, log_request};
use wardian_sandbox::{CompiledComponent, Compiler, SetupError};

use crate::live::LiveRuns;
use crate::program;

/// How long cancelled runs get to report. The engine allows `Cancel` five seconds.
const CANCEL_WAIT: Duration = Duration::from_secs(3);

type LazyCompiler = LazyLock<Result<Compiler, SetupError>, Box<dyn FnOnce() -> Result<Compiler, SetupError> + Send>>;

/// Runs programs, any number at once.
pub(crate) struct Deployer {
    compiler: Arc<LazyCompiler>,
    callbacks: Callbacks,
    live: LiveRuns,
    current: Mutex<Generation>,
}

/// The runs since the last `Cancel`. A plugin that an engine attached to outlives that engine, and serves the next.
#[derive(Default)]
struct Generation {
    cancellation: CancellationToken,
    /// Each run holds a receiver, so the channel closes when the last run has ended.
    running: watch::Sender<()>,
}

impl Deployer {
    /// The compiler is set up on another thread, while the engine connects.
    pub(crate) fn new(cache: Option<PathBuf>, callbacks: Callbacks, live: LiveRuns) -> Self {
        let compiler = Arc::new(LazyCompiler::new(Box::new(|| Compiler::new(cache))));
        let early = Arc::clone(&compiler);
        tokio::task::spawn_blocking(move || _ = LazyLock::force(&early));
        Self { compiler, callbacks, live, current: Mutex::default() }
    }

    /// Cancels every run, and waits for their reports, since the engine stops listening soon after its `Cancel`.
    pub(crate) async fn cancel_all(&self) {
        let ended = std::mem::take(&mut *self.current.lock().unwrap_or_else(PoisonError::into_inner));
        ended.cancellation.cancel();
        let _ = tokio::time::timeout(CANCEL_WAIT, ended.running.closed()).await;
    }

    /// Returns a new run's cancellation token, and the receiver that the run must hold until it ends.
    fn join_generation(&self) -> (CancellationToken, watch::Receiver<()>) {
        let current = self.current.lock().unwrap_or_else(PoisonError::into_inner);
        (current.cancellation.child_token(), current.running.subscribe())
    }

    pub(crate) async fn run(self: &Arc<Self>, request: RunRequest, engine: String) -> RunResponse {
        let (cancellation, running) = self.join_generation();
        // The engine drops this call on Ctrl-C. The run is a task of its own, so that it still gets to report.
        let _cancel_on_drop = cancellation.clone().drop_guard();
        let deployer = Arc::clone(self);
        let task = tokio::spawn(async move {
            let _running = running;
            deployer.respond(request, &engine, cancellation).await
        });
        task.await
            .unwrap_or_else(|error| error_response(&format!("Wardian itself failed, which is a bug in it: {error}")))
    }

    async fn respond(&self, request: RunRequest, engine: &str, cancellation: CancellationToken) -> RunResponse {
        let link: Arc<dyn Link> = match GrpcLink::new(&request.monitor_address, engine) {
            Ok(link) => Arc::new(link.connecting()),
            Err(error) => return error_response(&format!("cannot reach the engine: {error}")),
        };
        match self.deploy(request, &link, &cancellation).await {
            Ok(outcome) => outcome.response(),
            Err(problem) => {
                let logged = link.call(Request::Log(log_request(LogSeverity::Error, &problem)));
                let give_up = async {
                    cancellation.cancelled().await;
                    tokio::time::sleep(CANCEL_WAIT / 2).await;
                };
                tokio::select! {
                    reply = logged => if reply.is_ok() { bail_response() } else { error_response(&problem) },
                    () = give_up => error_response(&problem),
                }
            }
        }
    }

    /// Fails with a message for the user if the program cannot be started.
    async fn deploy(
        &self,
        request: RunRequest,
        link: &Arc<dyn Link>,
        cancellation: &CancellationToken,
    ) -> Result<Outcome, String> {
        let project = program::open(request.info.as_ref())?;
        if let Some(directory) = &project.options().report_dir {
            wardian_run_wasm::remove_report_files(directory, &request.stack);
        }
        let root = project.root_directory().to_owned();
        let register = async { self.live.register(&request.project, &request.stack, &root) };
        let load = cancellation.run_until_cancelled(self.load(project, &**link));
        let (loaded, registration) = tokio::join!(load, register);
        let loaded = loaded.ok_or("the run was cancelled before its program had started")??;

        let mut job = loaded.job(stack_settings!(request));
        job.settings.skips_checkpoints =
            std::env::var("PULUMI_SKIP_CHECKPOINTS").is_ok_and(|flag| flag == "1" || flag.eq_ignore_ascii_case("true"));
        if !job.settings.secret_keys.is_empty()
            && let Some(file) = loaded.project.stack_file(&job.settings.stack)
        {
            job.settings.secret_parts = file.secret_parts(&job.settings.project, &job.settings.config);
        }
        let mut control = Control::new(cancellation.clone());
        if let Some(record) = &loaded.project.options().record {
            control = control.recording(recorder(record.clone(), job.settings.clone()).await?);
        }
        registration.set_inspector(control.inspector());
        Ok(wardian_run_wasm::run(&loaded.component, Arc::clone(link), &self.callbacks, job, control).await)
    }

    /// Runs one of a plugin's assignments. If it installs callbacks, it goes on serving them until it is cancelled.
    pub(crate) async fn execute(
        &self,
        loaded: &LoadedProgram,
        settings: Settings,
        link: Arc<dyn Link>,
        cancellation: CancellationToken,
    ) -> Outcome {
        let control = Control::new(cancellation);
        let mut registration = None;
        if !matches!(settings.assignment, Some(Assignment::Question(_))) {
            // The run is registered under the calling program's folder, so that `wardian status` shows both together.
            let directory = &loaded.grants.engine_directory;
            let registration = registration.insert(self.live.register(&settings.project, &settings.stack, directory));
            registration.set_inspector(control.inspector());
        }
        // The plugin's reports and answers would overwrite those of the calling program's stack.
        let job = Job { report_dir: None, answers_dir: None, ..loaded.job(settings) };
        wardian_run_wasm::run(&loaded.component, link, &self.callbacks, job, control).await
    }

    /// Builds and compiles a project's program, and sends the build's progress to the engine's log.
    pub(crate) async fn load(&self, project: Project, link: &dyn Link) -> Result<LoadedProgram, String> {
        let (grants, limits) = project.permissions().map_err(|error| error.to_string())?;
        let (sender, mut events) = mpsc::unbounded_channel();
        let build = async {
            // The listener owns the sender, so that the end of the build closes the channel.
            let mut listener = move |event| drop(sender.send(event));
            language_of(&project)?.build(&project, &mut listener).await
        };
        let show = async {
            while let Some(event) = events.recv().await {
                // If the engine is gone, the run's first call will say so.
                let _ = link.call(Request::Log(build_log(event))).await;
            }
        };
        let (built, ()) = tokio::join!(build, show);
        let program = built.map_err(|error| error.to_string())?;

        let compiler = Arc::clone(&self.compiler);
        let path = program.component.clone();
        let load = move || {
            let compiler = LazyLock::force(&compiler).as_ref().map_err(ToString::to_string)?;
            compiler.load_within(&path, &limits).map_err(|error| error.to_string())
        };
        let mut loading = tokio::task::spawn_blocking(load);
        let loaded = match tokio::time::timeout(Interpreted::QUIET_LOAD, &mut loading).await {
            Ok(loaded) => loaded,
            Err(_) => {
                if program.interpreted.is_some() {
                    let _ = link.call(Request::Log(build_log(Interpreted::compiling()))).await;
                }
                loading.await
            }
        };
        let component =
            loaded.map_err(|error| format!("cannot compile `{}`: {error}", program.component.display()))??;
        Ok(LoadedProgram { project, program, component, grants, limits })
    }
}

/// A project's program, ready to be run any number of times.
pub(crate) struct LoadedProgram {
    project: Project,
    program: Program,
    component: CompiledComponent,
    /// For a plugin, `engine_directory` must be set to the calling program's folder.
    pub grants: Grants,
    limits: Limits,
}

impl LoadedProgram {
    fn job(&self, settings: Settings) -> Job {
        Job::for_project(&self.project, &self.program, (self.grants.clone(), self.limits), settings)
    }
}

async fn recorder(record: RecordOptions, settings: Settings) -> Result<Recorder, String> {
    // Making a key from a passphrase takes a second.
    let created = tokio::task::spawn_blocking(move || {
        let recipients =
            Recipients::new(&record.recipients, wardian_recording::passphrase()).map_err(|error| error.to_string())?;
        Recorder::create(&record.dir, &recipients, record.max_size, &settings).map_err(|error| error.to_string())
    });
    created.await.map_err(|error| format!("cannot record the run: {error}"))?
}

fn build_log(event: BuildEvent) -> LogRequest {
    match event {
        BuildEvent::Status(line) => LogRequest { ephemeral: true, ..log_request(LogSeverity::Info, &line) },
        // The CLI puts its own "warning: " in front.
        BuildEvent::Diagnostic(text) => {
            log_request(LogSeverity::Warning, text.strip_prefix("warning: ").unwrap_or(&text))
        }
    }
}
