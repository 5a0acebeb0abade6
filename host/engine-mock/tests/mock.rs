//! What cannot be compared with the real engine: faults, delays, chosen unknowns, locks and scale.

use std::collections::HashMap;
use std::time::Duration;

use bytes::Bytes;
use prost::Message;
use wardian_engine_mock::{Action, Delays, Effect, Fault, Mock, Op, Operation, Placement, Setup, State};
use wardian_proto::register_resource_request::ResourceHooksBinding;
use wardian_proto::{
    CallError, Callback, Dependencies, RegisterResourceHookRequest, RegisterResourceOutputsRequest,
    RegisterResourceRequest, RegisterResourceResponse, Reply, Request, ResourceInvokeRequest, Response, StatusCode,
    Struct, UNKNOWN_MARKERS, UrnTable,
};
use wardian_value::Value;

/// Sends requests, and keeps what comes back.
struct Driver {
    mock: Mock,
    tickets: u64,
    replies: HashMap<u64, (Reply, Duration)>,
    callbacks: Vec<u64>,
}

impl Driver {
    fn new(setup: Setup, previous: State) -> Self {
        Self { mock: Mock::new(setup, previous), tickets: 0, replies: HashMap::new(), callbacks: Vec::new() }
    }

    fn with_fault(fault: Fault, previous: State) -> Self {
        Self::new(Setup { faults: vec![fault], ..Setup::default() }, previous)
    }

    fn send(&mut self, request: Request) -> u64 {
        self.tickets += 1;
        self.mock.request(self.tickets, request);
        self.collect();
        self.tickets
    }

    fn call(&mut self, request: Request) -> Option<Reply> {
        let ticket = self.send(request);
        self.replies.remove(&ticket).map(|(reply, _)| reply)
    }

    fn register(&mut self, request: RegisterResourceRequest) -> RegisterResourceResponse {
        match self.call(registration(request)) {
            Some(Ok(Response::Register(response))) => response,
            other => panic!("the registration got {other:?}"),
        }
    }

    fn answer_callback(&mut self) {
        self.mock.callback_returned(self.callbacks.remove(0), Ok(Bytes::new()));
        self.collect();
    }

    fn collect(&mut self) {
        while let Some(action) = self.mock.next_action() {
            match action {
                Action::Reply { ticket, reply, delay } => drop(self.replies.insert(ticket, (reply, delay))),
                Action::Callback { call, .. } => self.callbacks.push(call),
            }
        }
    }
}

fn custom(kind: &str, name: &str) -> RegisterResourceRequest {
    RegisterResourceRequest {
        r#type: format!("test:index:{kind}"),
        name: name.to_owned(),
        custom: true,
        accept_secrets: true,
        supports_partial_values: true,
        supports_result_reporting: true,
        ..RegisterResourceRequest::default()
    }
}

fn registration(request: RegisterResourceRequest) -> Request {
    Request::Register(Box::new(request))
}

fn echo(name: &str) -> Request {
    registration(custom("Echo", name))
}

fn callback() -> Callback {
    Callback { target: "here".to_owned(), token: "token".to_owned(), accepts_byte_string: true }
}

fn code(reply: Option<Reply>) -> Option<StatusCode> {
    if let Some(Err(CallError::Refused { code, .. })) = reply { Some(code) } else { None }
}

fn deployed(names: &[&str]) -> State {
    let mut driver = Driver::new(Setup::default(), State::default());
    for name in names {
        driver.register(custom("Echo", name));
    }
    driver.mock.program_ended(true);
    driver.mock.finish().state
}

#[test]
fn a_program_that_swallows_a_refusal_loses_its_resource() {
    let mut driver =
        Driver::with_fault(Fault::at_call(1, Effect::Refused(StatusCode::Cancelled)), deployed(&["a", "b"]));
    driver.register(custom("Echo", "a"));
    assert_eq!(code(driver.call(echo("b"))), Some(StatusCode::Cancelled));
    assert_eq!(driver.call(Request::Shutdown), Some(Ok(Response::Done)));
    driver.mock.program_ended(true);
    let deployment = driver.mock.finish();
    assert!(deployment.signalled && deployment.delete_phase_ran && !deployment.failed);
    assert_eq!((deployment.faults_fired, deployment.requests.len()), (1, 3));
    assert!(deployment.state.named("b").is_none());
}

#[test]
fn a_lost_connection_fails_waiting_and_later_calls() {
    let mut driver = Driver::with_fault(Fault::named("b", Effect::Lost), deployed(&["old"]));
    let waiting =
        driver.send(registration(RegisterResourceRequest { transforms: vec![callback()], ..custom("Echo", "a") }));
    let tickets = [waiting, driver.send(echo("b")), driver.send(Request::Shutdown)];
    assert!(tickets.iter().all(|ticket| matches!(driver.replies[ticket].0, Err(CallError::Lost(_)))));
    let deployment = driver.mock.finish();
    assert!(deployment.failed && !deployment.signalled && !deployment.delete_phase_ran);
    assert_eq!(deployment.state, deployed(&["old"]));
}

#[test]
fn calls_after_a_failed_step_are_unanswered_or_refused() {
    for refuses_after_giving_up in [false, true] {
        let faults = vec![Fault::named("a", Effect::StepFails)];
        let mut driver = Driver::new(Setup { faults, refuses_after_giving_up, ..Setup::default() }, deployed(&["old"]));
        for name in ["a", "b"] {
            let reply = driver.call(echo(name));
            assert_eq!(reply.is_some(), refuses_after_giving_up);
            assert_eq!(code(reply), refuses_after_giving_up.then_some(StatusCode::Unavailable));
        }
        assert!(driver.mock.gave_up());
        driver.mock.program_ended(true);
        let deployment = driver.mock.finish();
        assert!(deployment.failed && !deployment.delete_phase_ran);
    }
}

#[test]
fn delays_are_chosen_by_seed() {
    let delays = |delays| {
        let mut driver = Driver::new(Setup { delays, ..Setup::default() }, State::default());
        let inputs = Value::map([("millis", 5.0.into())]);
        let object = Struct::encode(inputs.view(), &UrnTable::default(), Dependencies::Drop).ok();
        let slow = registration(RegisterResourceRequest { object, ..custom("Slow", "slow") });
        [echo("a"), echo("b"), slow]
            .map(|request| driver.send(request))
            .map(|ticket| driver.replies[&ticket].1.as_millis())
    };
    let second = Duration::from_secs(1);
    assert_eq!(delays(Delays::None), [0, 0, 5]);
    let random = |seed| delays(Delays::Random { seed, longest: second });
    assert_eq!(random(1), random(1));
    assert_ne!(random(1), random(2));
}

#[test]
fn a_gen_carries_every_marker_in_every_place() {
    let unknown = Value::unknown;
    let shapes = [unknown(), Value::list([unknown()]), Value::map([("key", unknown())]), unknown().secret()];
    for marker in UNKNOWN_MARKERS {
        for (placement, shape) in Placement::ALL.into_iter().zip(&shapes) {
            let setup = Setup { operation: Operation::Preview, marker, placement, ..Setup::default() };
            let outputs = Driver::new(setup, State::default()).register(custom("Gen", "gen")).object.unwrap();
            assert!(String::from_utf8_lossy(&outputs.encode_to_vec()).contains(marker));
            assert_eq!(outputs.decode(&mut UrnTable::default()).unwrap().view().get("value"), Some(shape.view()));
        }
    }
}

#[test]
fn an_old_engine_has_no_deployment_info() {
    let mut driver = Driver::new(Setup { has_deployment_info: false, ..Setup::default() }, State::default());
    assert_eq!(code(driver.call(Request::DeploymentInfo)), Some(StatusCode::Unimplemented));
}

#[test]
fn invoke_transforms_run_one_invoke_at_a_time() {
    let mut driver = Driver::new(Setup::default(), State::default());
    driver.send(Request::InvokeTransform(callback()));
    let lookup =
        Request::Invoke(Box::new(ResourceInvokeRequest { tok: "test:index:lookup".into(), ..Default::default() }));
    for ticket in [(); 3].map(|()| driver.send(lookup.clone())) {
        assert!(driver.callbacks.len() == 1 && !driver.replies.contains_key(&ticket));
        driver.answer_callback();
        assert!(driver.replies[&ticket].0.is_ok());
    }
}

#[test]
fn a_components_after_hook_holds_up_every_registration() {
    let mut driver = Driver::new(Setup::default(), State::default());
    let hook = RegisterResourceHookRequest { name: "hook".into(), callback: Some(callback()), ..Default::default() };
    driver.send(Request::Hook(hook));
    let hooks = Some(ResourceHooksBinding { after_create: vec!["hook".into()], ..Default::default() });
    let urn = driver.register(RegisterResourceRequest { custom: false, hooks, ..custom("Comp", "group") }).urn;
    let requests =
        [Request::Outputs(RegisterResourceOutputsRequest { urn, outputs: None }), echo("a"), Request::Shutdown];
    let tickets = requests.map(|request| driver.send(request));
    assert!(tickets.iter().all(|ticket| !driver.replies.contains_key(ticket)));
    driver.answer_callback();
    assert!(tickets.iter().all(|ticket| driver.replies[ticket].0.is_ok()));
}

/// Anything quadratic here would take hours, and any recursion would overflow the stack.
#[test]
fn a_long_chain_and_a_deep_nest_are_created_and_deleted() {
    let mut driver = Driver::new(Setup::default(), State::default());
    let mut parent = String::new();
    for depth in 0..1_000 {
        parent =
            driver.register(RegisterResourceRequest { custom: false, parent, ..custom("C", &depth.to_string()) }).urn;
    }
    let mut dependencies = Vec::new();
    for index in 0..100_000 {
        dependencies =
            vec![driver.register(RegisterResourceRequest { dependencies, ..custom("Echo", &index.to_string()) }).urn];
    }
    driver.mock.program_ended(true);

    let mut emptying = Mock::new(Setup::default(), driver.mock.finish().state);
    emptying.program_ended(true);
    let deployment = emptying.finish();
    assert_eq!(deployment.steps.iter().filter(|step| step.op == Op::Delete).count(), 101_000);
    assert_eq!((deployment.steps[0].name(), deployment.state), ("99999", State::default()));
}
