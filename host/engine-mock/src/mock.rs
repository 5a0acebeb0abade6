//! The engine as a state machine: what goes in, what comes out, and how work waits in between.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::time::Duration;

use bytes::Bytes;
use prost::Message;
use wardian_proto::{
    CallError, Callback, DeploymentInfo, LogRequest, LogSeverity, RegisterPackageRequest, Reply, Request, Response,
    StatusCode, SupportsFeatureResponse, UrnTable,
};

use crate::deletion::Phase;
use crate::hooks::Hook;
use crate::resource_table::ResourceTable;
use crate::{Deployment, EngineError, ErrorCause, Properties, Setup, State};

/// Something for the driver to do. It may do actions in any order.
#[derive(Debug)]
pub enum Action {
    /// Answer the request that had this ticket, after `delay`.
    Reply { ticket: u64, reply: Reply, delay: Duration },
    /// Call the program back, and pass the result to [`Mock::callback_returned`].
    Callback { call: u64, target: String, token: String, request: Bytes },
}

/// The rest of some work, to be run when its result is there. Dropping a continuation leaves its call unanswered.
pub(crate) type Continuation<T> = Box<dyn FnOnce(&mut Mock, T) + Send>;
type Task = Box<dyn FnOnce(&mut Mock) + Send>;

/// A part of the real engine that does one thing at a time, even while that thing waits for a callback.
#[derive(Clone, Copy)]
pub(crate) enum Lock {
    MainLoop,
    InvokeTransforms,
}

/// One deployment of one stack.
pub struct Mock {
    pub(crate) setup: Setup,
    pub(crate) resources: ResourceTable,
    pub(crate) names: UrnTable,
    pub(crate) deployment: Deployment,
    pub(crate) phase: Phase,
    pub(crate) steps_under_way: usize,
    /// The bytes that count against the setup's capacity.
    pub(crate) stored: u64,
    pub(crate) stack_outputs: Option<(String, Properties)>,
    pub(crate) packages: Vec<RegisterPackageRequest>,
    pub(crate) stack_transforms: Vec<Callback>,
    pub(crate) invoke_transforms: Vec<Callback>,
    pub(crate) hooks: HashMap<String, Hook>,

    actions: VecDeque<Action>,
    /// Work is queued here rather than called, so that a long chain of it needs no stack.
    ready: VecDeque<Task>,
    /// For each [`Lock`] that is held, the work that waits for it.
    locks: [Option<VecDeque<Task>>; 2],
    callbacks: BTreeMap<u64, Continuation<Result<Bytes, String>>>,
    next_call: u64,
    /// The delay of each ticket that has no reply yet.
    pub(crate) unanswered: BTreeMap<u64, Duration>,
    /// The ticket of the shutdown signal.
    shutdown: Option<u64>,
    /// Whether the program succeeded, once it has ended.
    ended: Option<bool>,
}

impl Mock {
    pub fn new(setup: Setup, previous: State) -> Self {
        let state = if setup.is_preview() { previous.clone() } else { State::default() };
        Self {
            setup,
            resources: ResourceTable::new(previous),
            names: UrnTable::default(),
            deployment: Deployment { state, ..Deployment::default() },
            phase: Phase::Registering,
            steps_under_way: 0,
            stored: 0,
            stack_outputs: None,
            packages: Vec::new(),
            stack_transforms: Vec::new(),
            invoke_transforms: Vec::new(),
            hooks: HashMap::new(),
            actions: VecDeque::new(),
            ready: VecDeque::new(),
            locks: [None, None],
            callbacks: BTreeMap::new(),
            next_call: 0,
            unanswered: BTreeMap::new(),
            shutdown: None,
            ended: None,
        }
    }

    /// Takes a call. The caller chooses `ticket`, which must differ from the ticket of every unanswered call.
    pub fn request(&mut self, ticket: u64, request: Request) {
        self.unanswered.insert(ticket, Duration::ZERO);
        self.behavior().receive(self, ticket, request);
        self.run();
    }

    /// Takes the result of an [`Action::Callback`]: its encoded response, or the text of its error.
    pub fn callback_returned(&mut self, call: u64, result: Result<Bytes, String>) {
        if let Some(then) = self.callbacks.remove(&call) {
            then(self, result);
            self.run();
        }
    }

    pub fn next_action(&mut self) -> Option<Action> {
        self.actions.pop_front()
    }

    /// Whether the engine has stopped by itself, as it does after a failed step without continue-on-error. It will
    /// take no more registrations, reads, outputs or shutdown, and the real engine now cancels the program.
    pub fn gave_up(&self) -> bool {
        self.deployment.gave_up
    }

    /// Takes the result of `Run`. Success starts the delete phase, if a signal has not.
    pub fn program_ended(&mut self, success: bool) {
        if self.ended.is_some() {
            return;
        }
        self.ended = Some(success);
        if success {
            self.commit();
        } else if matches!(self.phase, Phase::Registering) {
            self.deployment.failed = true;
            self.phase = Phase::Finished;
        }
        self.run();
    }

    /// Ends the deployment. A program that has not ended has failed, and so has any callback that has not returned.
    pub fn finish(mut self) -> Deployment {
        self.program_ended(false);
        while let Some(&call) = self.callbacks.keys().next() {
            self.callback_returned(call, Err("the program has ended".to_owned()));
        }
        self.apply_stack_outputs();
        // A failure after the signal comes too late to affect anything but `failed`.
        self.deployment.failed |= self.ended != Some(true);
        let mut deployment = self.deployment;
        let state = self.resources.into_state();
        if self.setup.is_preview() {
            deployment.planned_state = Some(state);
        } else {
            deployment.state = state;
        }
        deployment
    }

    /// Serves a request. With `injected_error`, the step of a registration or a read fails with that message.
    pub(crate) fn dispatch(&mut self, ticket: u64, request: Request, injected_error: Option<&'static str>) {
        let reply = match request {
            Request::Register(request) => return self.serve_registration(ticket, *request, injected_error),
            Request::Read(request) => return self.serve_read(ticket, *request, injected_error),
            Request::Outputs(request) => return self.serve_outputs(ticket, request),
            Request::Invoke(request) => return self.serve_invoke(ticket, *request),
            Request::Shutdown if !self.deployment.signalled => {
                self.deployment.signalled = true;
                self.shutdown = Some(ticket);
                return self.commit();
            }
            Request::Shutdown => Err(refusal("already waiting for shutdown")),
            Request::Call(request) => self.call_method(*request),
            Request::Exists(request) => self.exists(*request),
            Request::Package(request) => self.register_package(*request),
            Request::Hook(request) => self.register_hook(request),
            Request::ErrorHook(request) => self.register_error_hook(request),
            Request::StackTransform(callback) | Request::InvokeTransform(callback) if callback.target.is_empty() => {
                Err(refusal("a callback needs a target"))
            }
            Request::StackTransform(callback) => {
                self.stack_transforms.push(callback);
                Ok(Response::Done)
            }
            Request::InvokeTransform(callback) => {
                return self.with_lock(Lock::InvokeTransforms, move |mock| {
                    mock.invoke_transforms.push(callback);
                    mock.reply(ticket, Ok(Response::Done));
                });
            }
            Request::DeploymentInfo => self.deployment_info(),
            Request::SupportsFeature(request) => {
                Ok(Response::SupportsFeature(SupportsFeatureResponse { has_support: self.setup.supports(&request.id) }))
            }
            Request::Log(log) => {
                self.deployment.logs.push(log);
                Ok(Response::Done)
            }
            // A real program is deployed by its user's CLI, whose version is not known here.
            Request::RequireVersion(_) => Ok(Response::Done),
        };
        self.reply(ticket, reply);
    }

    fn deployment_info(&self) -> Reply {
        let setup = &self.setup;
        Ok(Response::DeploymentInfo(DeploymentInfo {
            organization: setup.organization.clone(),
            project: setup.project.clone(),
            stack: setup.stack.clone(),
            config: setup.config.clone(),
            config_secret_keys: setup.secret_keys.clone(),
            dry_run: setup.is_preview(),
            parallel: i32::MAX,
            supported_features: setup.features.iter().map(|&feature| feature.into()).collect(),
        }))
    }

    fn run(&mut self) {
        while let Some(task) = self.ready.pop_front() {
            task(self);
        }
        self.behavior().on_idle(self);
    }

    pub(crate) fn answer_shutdown(&mut self) {
        if let Some(ticket) = self.shutdown.take() {
            self.reply(ticket, Ok(Response::Done));
        }
    }

    pub(crate) fn later(&mut self, task: impl FnOnce(&mut Mock) + Send + 'static) {
        self.ready.push_back(Box::new(task));
    }

    /// Runs `task` once nothing holds the lock. The task may go on to [acquire](Self::acquire) it.
    pub(crate) fn with_lock(&mut self, lock: Lock, task: impl FnOnce(&mut Mock) + Send + 'static) {
        match &mut self.locks[lock as usize] {
            Some(waiting) => waiting.push_back(Box::new(task)),
            None => task(self),
        }
    }

    pub(crate) fn acquire(&mut self, lock: Lock) {
        self.locks[lock as usize].get_or_insert_default();
    }

    pub(crate) fn release(&mut self, lock: Lock) {
        let mut waiting = self.locks[lock as usize].take().unwrap_or_default();
        while let Some(task) = waiting.pop_front() {
            task(self);
            if let Some(queue) = &mut self.locks[lock as usize] {
                waiting.append(queue);
                *queue = waiting;
                return;
            }
        }
    }

    pub(crate) fn reply(&mut self, ticket: u64, reply: Reply) {
        self.reply_after(ticket, reply, Duration::ZERO);
    }

    pub(crate) fn reply_after(&mut self, ticket: u64, reply: Reply, duration: Duration) {
        if let Some(delay) = self.unanswered.remove(&ticket) {
            self.actions.push_back(Action::Reply { ticket, reply, delay: delay.saturating_add(duration) });
        }
    }

    pub(crate) fn call_back<R: Message + Default>(
        &mut self,
        callback: &Callback,
        request: &impl Message,
        then: impl FnOnce(&mut Mock, Result<R, String>) + Send + 'static,
    ) {
        let call = self.next_call;
        self.next_call += 1;
        let decode = |bytes| R::decode(bytes).map_err(|error| format!("unmarshaling response: {error}"));
        self.callbacks.insert(call, Box::new(move |mock, result| then(mock, result.and_then(decode))));
        let target = callback.target.clone();
        let token = callback.token.clone();
        self.actions.push_back(Action::Callback { call, target, token, request: request.encode_to_vec().into() });
    }

    pub(crate) fn log(&mut self, severity: LogSeverity, urn: &str, message: impl Into<String>) {
        self.deployment.logs.push(LogRequest {
            severity: severity.into(),
            urn: urn.to_owned(),
            message: message.into(),
            ..LogRequest::default()
        });
    }

    /// Fails the deployment, and lets it go on.
    pub(crate) fn error(&mut self, urn: &str, cause: impl Into<ErrorCause>) {
        let error = EngineError { urn: urn.to_owned(), cause: cause.into() };
        self.log(LogSeverity::Error, urn, error.to_string());
        self.deployment.errors.push(error);
        self.deployment.failed = true;
    }

    /// Fails the deployment, and stops it unless it was asked to continue on errors.
    pub(crate) fn step_error(&mut self, urn: &str, cause: impl Into<ErrorCause>) {
        if self.setup.continue_on_error { self.error(urn, cause) } else { self.give_up(urn, cause) }
    }

    /// Fails the deployment and stops it. Steps that are under way still finish.
    pub(crate) fn give_up(&mut self, urn: &str, cause: impl Into<ErrorCause>) {
        self.error(urn, cause);
        self.stop();
    }

    pub(crate) fn stop(&mut self) {
        self.deployment.failed = true;
        self.deployment.gave_up = true;
        self.phase = Phase::Finished;
    }
}

/// An error with no status of its own, as most of the engine's are.
pub(crate) fn refusal(message: impl Into<String>) -> CallError {
    refusal_with(StatusCode::Unknown, message)
}

pub(crate) fn refusal_with(code: StatusCode, message: impl Into<String>) -> CallError {
    CallError::Refused { code, message: message.into() }
}
