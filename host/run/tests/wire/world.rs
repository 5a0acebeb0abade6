//! A run between the mock engine and a test that plays the guest.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::Arc;

use prost::Message;
use wardian_engine_mock::{Action, Deployment, Mock, Operation, Setup, State};
use wardian_grants::{Grant, Grants};
use wardian_proto::{
    CallbackInvokeRequest, CallbackInvokeResponse, LogRequest, RegisterResourceRequest, RegisterResourceResponse,
    Reply, Request, ResourceInvokeRequest, ResourceInvokeResponse, ResourceMonitorFeature,
};
use wardian_report::{Code, Report, Severity};
use wardian_run::contract::*;
use wardian_run::{Command, Run, Settings, Ticket, Turn, Verdict};

use crate::messages;

/// The address and the prefix of the run's callbacks.
pub const TARGET: &str = "the run's address";
pub const PREFIX: &str = "prefix";

/// What a run starts from.
pub struct Case {
    pub settings: Settings,
    pub setup: Setup,
    pub grants: Grants,
    pub state: State,
}

pub struct World {
    pub run: Run,
    mock: Mock,
    /// What the run has sent the engine, in order.
    pub sent: Vec<Request>,
    pub logs: Vec<LogRequest>,
    /// Holds back the engine's replies to the requests that it picks, until [`World::release`].
    pub holds: fn(&Request) -> bool,
    /// Gives the reply to a request in the engine's place.
    pub overrides: fn(&Request) -> Option<Reply>,
    held: Vec<(u64, Reply)>,
    requests: HashMap<u64, Request>,
    replies: BTreeMap<EntityId, Result<Vec<u8>, (FailureId, String)>>,
    calls: VecDeque<(CallId, CallbackInvokeRequest)>,
    /// The mock's number for each open call.
    open_calls: HashMap<CallId, u64>,
    verdict: Option<Verdict>,
    /// Each origin has the next line.
    line: u32,
}

pub struct Outcome {
    pub verdict: Verdict,
    pub deployment: Deployment,
    pub sent: Vec<Request>,
}

impl Case {
    /// An update of a new stack, under the default grants.
    pub fn new() -> Self {
        let mut setup = Setup::default();
        setup.features.push(ResourceMonitorFeature::StateMigrations);
        let settings = Settings {
            organization: setup.organization.clone(),
            project: setup.project.clone(),
            stack: setup.stack.clone(),
            callback_target: TARGET.into(),
            callback_prefix: PREFIX.into(),
            ..Settings::default()
        };
        Self { settings, setup, grants: Grants::default(), state: State::default() }
    }

    pub fn preview(mut self) -> Self {
        self.settings.preview = true;
        self.setup.operation = Operation::Preview;
        self
    }

    pub fn over(self, state: &State) -> Self {
        Self { state: state.clone(), ..self }
    }

    pub fn grant(mut self, grant: Grant, entries: &[&str]) -> Self {
        self.grants.named.insert(grant, entries.iter().map(|entry| (*entry).to_owned()).collect());
        self
    }

    pub fn secret(mut self, key: &str, text: &str) -> Self {
        self.settings.config.insert(key.into(), text.into());
        self.settings.secret_keys.insert(key.into());
        self.setup.config.insert(key.into(), text.into());
        self
    }

    /// Starts the guest's first turn. The engine has answered nothing yet.
    pub fn start(self) -> World {
        let mut run = Run::with_authorizer(self.settings, Arc::new(self.grants));
        assert!(matches!(run.next_turn(), Some(Turn::Start)));
        World {
            run,
            mock: Mock::new(self.setup, self.state),
            sent: Vec::new(),
            logs: Vec::new(),
            holds: |_| false,
            overrides: |_| None,
            held: Vec::new(),
            requests: HashMap::new(),
            replies: BTreeMap::new(),
            calls: VecDeque::new(),
            open_calls: HashMap::new(),
            verdict: None,
            line: 0,
        }
    }

    /// Starts the guest, and registers the stack as an SDK does.
    pub fn with_stack(self) -> World {
        let mut world = self.start();
        let stack = world.send("RegisterResource", &messages::stack());
        world.response::<RegisterResourceResponse>(stack);
        world
    }
}

impl World {
    pub fn new() -> Self {
        Case::new().with_stack()
    }

    pub fn origin(&mut self) -> Origin {
        self.line += 1;
        Origin { site: Site { file: "index.ts".into(), line: self.line, column: 1 }, owner: EntityId(0), call: None }
    }

    pub fn declare(&mut self, type_token: &str, name: &str) -> EntityId {
        let origin = self.origin();
        self.run.wire_declare(type_token.into(), name.into(), origin).unwrap()
    }

    pub fn send_bytes(&mut self, method: &str, request: Vec<u8>, draft: Option<EntityId>) -> EntityId {
        let origin = self.origin();
        self.run.wire_send(method, request, draft, origin).unwrap()
    }

    /// Sends a request that has no draft.
    pub fn send(&mut self, method: &str, request: &impl Message) -> EntityId {
        self.send_bytes(method, request.encode_to_vec(), None)
    }

    /// Declares a resource and sends its request.
    pub fn send_resource(&mut self, request: &RegisterResourceRequest) -> EntityId {
        let draft = self.declare(&request.r#type, &request.name);
        self.send_bytes("RegisterResource", request.encode_to_vec(), Some(draft))
    }

    pub fn send_read(&mut self, request: &wardian_proto::ReadResourceRequest) -> EntityId {
        let draft = self.declare(&request.r#type, &request.name);
        self.send_bytes("ReadResource", request.encode_to_vec(), Some(draft))
    }

    #[track_caller]
    pub fn register(&mut self, request: &RegisterResourceRequest) -> RegisterResourceResponse {
        let id = self.send_resource(request);
        self.response(id)
    }

    #[track_caller]
    pub fn invoke(&mut self, request: &ResourceInvokeRequest) -> ResourceInvokeResponse {
        let id = self.send("Invoke", request);
        self.response(id)
    }

    /// Sends a request whose response is empty.
    #[track_caller]
    pub fn tell(&mut self, method: &str, request: &impl Message) {
        let id = self.send(method, request);
        assert_eq!(self.reply(id).unwrap(), Vec::<u8>::new());
    }

    #[track_caller]
    pub fn reply(&mut self, id: EntityId) -> Result<Vec<u8>, (FailureId, String)> {
        while !self.replies.contains_key(&id) {
            assert!(self.wait(Progress::Waiting), "{id:?} gets no reply");
        }
        self.replies.remove(&id).unwrap()
    }

    #[track_caller]
    pub fn response<M: Message + Default>(&mut self, id: EntityId) -> M {
        M::decode(&self.reply(id).unwrap()[..]).unwrap()
    }

    /// Waits for the engine's next call, which must have this token of the guest's.
    #[track_caller]
    pub fn call<M: Message + Default>(&mut self, token: &str) -> (CallId, M) {
        self.call_while(Progress::Waiting, token)
    }

    #[track_caller]
    pub fn call_while<M: Message + Default>(&mut self, progress: Progress, token: &str) -> (CallId, M) {
        while self.calls.is_empty() {
            assert!(self.wait(progress), "`{token}` is not called");
        }
        let (id, call) = self.calls.pop_front().unwrap();
        assert_eq!(call.token, token);
        (id, M::decode(&call.request[..]).unwrap())
    }

    /// Calls the one transform or state migration of the resource with this name, as the mock never would.
    pub fn call_in_the_engines_place(&mut self, name: &str, request: &impl Message) {
        let registration = self.registration(name);
        let token = registration.transforms.iter().chain(&registration.state_migrations).next().unwrap().token.clone();
        self.run.engine_called(&token, request.encode_to_vec().into());
    }

    pub fn answer(&mut self, call: CallId, response: &impl Message) {
        let answer = CallbackInvokeResponse { response: response.encode_to_vec() };
        self.run.answer(call, Ok(vec![Node::Bytes(answer.encode_to_vec())])).unwrap();
    }

    /// Latches an error of the program's.
    pub fn throw(&mut self, message: &str) -> FailureId {
        let site = self.origin().site;
        self.run.fail(message.into(), site.clone(), Activity { kind: TaskKind::Callback, site })
    }

    pub fn is_open(&self, call: CallId) -> bool {
        self.open_calls.contains_key(&call)
    }

    /// Lets the engine work, ends the guest's turn, and starts the next. Returns whether that brought any event.
    pub fn wait(&mut self, progress: Progress) -> bool {
        self.exchange();
        self.run.guest_returned(progress);
        self.exchange();
        match self.run.next_turn() {
            Some(Turn::Deliver(events)) => {
                for event in events {
                    self.receive(event);
                }
                true
            }
            Some(Turn::Inspect) => {
                self.run.guest_inspected(Snapshot::default());
                self.exchange();
                false
            }
            _ => false,
        }
    }

    pub fn release(&mut self) {
        self.holds = |_| false;
        for (ticket, reply) in std::mem::take(&mut self.held) {
            self.run.engine_replied(Ticket(ticket), reply);
        }
    }

    /// The guest says that it is complete, and the run goes to its verdict.
    #[track_caller]
    pub fn finish(mut self) -> Outcome {
        while self.wait(Progress::Complete) {}
        if self.verdict.is_none() && self.mock.gave_up() {
            self.run.cancel();
            self.exchange();
        }
        let verdict = self.verdict.expect("the run hangs");
        self.mock.program_ended(verdict.succeeded);
        Outcome { verdict, deployment: self.mock.finish(), sent: self.sent }
    }

    /// The last registration of this name that reached the engine.
    #[track_caller]
    pub fn registration(&self, name: &str) -> &RegisterResourceRequest {
        let found = self.sent.iter().rev().find_map(|request| match request {
            Request::Register(register) if register.name == name => Some(register),
            _ => None,
        });
        found.expect("it was sent")
    }

    fn receive(&mut self, event: Event) {
        let bytes = |value: Value| match &value.into_nodes()[..] {
            [Node::Bytes(bytes)] => bytes.clone(),
            // A timer's reply.
            [Node::Null] => Vec::new(),
            other => panic!("{other:?} is not one `bytes` node"),
        };
        match event {
            Event::Reply { entity, outcome } => {
                assert!(self.replies.insert(entity, outcome.map(bytes)).is_none(), "{entity:?} gets two replies");
            }
            Event::Call { id, arguments, .. } => {
                self.calls.push_back((id, CallbackInvokeRequest::decode(&bytes(arguments)[..]).unwrap()));
            }
        }
    }

    /// Passes messages between the run and the engine until neither has any.
    pub fn exchange(&mut self) {
        loop {
            if let Some(command) = self.run.next_command() {
                self.obey(command);
            } else if let Some(action) = self.mock.next_action() {
                self.act(action);
            } else {
                return;
            }
        }
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Engine(Ticket(ticket), request) => {
                self.sent.push(request.clone());
                self.requests.insert(ticket, request.clone());
                match (self.overrides)(&request) {
                    Some(reply) => self.run.engine_replied(Ticket(ticket), reply),
                    None => self.mock.request(ticket, request),
                }
            }
            Command::Answer(call, answer) => {
                // A test may make a call in the engine's place.
                if let Some(call) = self.open_calls.remove(&call) {
                    self.mock.callback_returned(call, answer);
                }
            }
            Command::Log(log) => self.logs.push(log),
            Command::Finish(verdict) => self.verdict = Some(verdict),
            Command::HostCall(..) | Command::StartTimer(..) | Command::CancelTimer(_) => {}
        }
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Reply { ticket, reply, .. } if (self.holds)(&self.requests[&ticket]) => {
                self.held.push((ticket, reply));
            }
            Action::Reply { ticket, reply, .. } => self.run.engine_replied(Ticket(ticket), reply),
            Action::Callback { call, target, token, request } => {
                assert_eq!(target, TARGET);
                let id = self.run.engine_called(&token, request);
                self.open_calls.insert(id, call);
            }
        }
    }
}

impl Outcome {
    /// Asserts that the run succeeded with no warning, and returns the stored state.
    #[track_caller]
    pub fn assert_clean(self) -> State {
        assert_eq!(self.shown(), Vec::<&Report>::new());
        assert!(self.verdict.succeeded && self.deployment.signalled && !self.deployment.failed);
        self.deployment.state
    }

    /// Asserts that the run failed with one report, and deleted nothing.
    #[track_caller]
    pub fn assert_fails(&self, code: Code, words: &str) -> &Report {
        let [report] = self.shown()[..] else { panic!("not one report: {:#?}", self.verdict.reports) };
        assert!(report.code == code && report.title.contains(words), "{report:#?}");
        assert!(!self.verdict.succeeded && !self.deployment.signalled && !self.deployment.delete_phase_ran);
        report
    }

    /// The errors and warnings.
    pub fn shown(&self) -> Vec<&Report> {
        self.verdict.reports.iter().filter(|report| report.severity != Severity::Note).collect()
    }

    /// How many requests of the guest's reached the engine. The run's own register the stack and close it.
    pub fn passed_on(&self) -> usize {
        let is_the_runs = |request: &&Request| match request {
            Request::Register(register) => register.r#type == "pulumi:pulumi:Stack",
            Request::Outputs(outputs) => outputs.urn == messages::ROOT && outputs.outputs == Some(Default::default()),
            other => matches!(other, Request::DeploymentInfo | Request::Shutdown),
        };
        self.sent.iter().filter(|request| !is_the_runs(request)).count()
    }
}
