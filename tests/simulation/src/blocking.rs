//! Generated programs that block in `wait`, as a runtime's do.
//!
//! A blocking call keeps its task on the stack, and other tasks run on top of it. So a task whose reply has come may
//! stay buried, while the host sees an idle guest with an open callback. `tests/python/stalls.rs` runs such programs on
//! the real runtime.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet, VecDeque};
use std::rc::Rc;

use prost::Message;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use wardian_engine_mock::{Setup, State};
use wardian_proto::{
    Callback, CallbackInvokeRequest, CallbackInvokeResponse, RegisterResourceRequest, ResourceInvokeRequest,
};
use wardian_run::contract::{CallId, EntityId, Event, Node, Origin, Progress, Snapshot};
use wardian_run::{Run, Turn};
use wardian_run_native::{DeployResult, NativeGuest, deploy};

const ORDERS: u64 = 4;
const MAX_NESTING: usize = 3;

#[derive(Debug, Clone)]
enum Step {
    /// Blocks, and lets other tasks run meanwhile.
    Invoke,
    /// Blocks until a new resource is registered, as an invoke does whose input is that resource's output.
    InvokeOnOutput,
    /// Blocks, and lets no other task run, as a command does.
    Sleep,
    /// Registers a resource. `transform` runs when the engine calls back, and `apply` after the reply.
    Register {
        transform: Vec<Step>,
        apply: Vec<Step>,
    },
    Spawn(Vec<Step>),
    /// From here on, the engine calls back for each invoke.
    TransformInvokes,
    /// Blocks on a future that nothing resolves.
    Never,
}

fn generate(random: &mut SmallRng, nesting: usize) -> Vec<Step> {
    let kinds = if nesting < MAX_NESTING { 12 } else { 5 };
    let length = random.random_range(0..=5 - nesting);
    let mut step = || match random.random_range(0..kinds) {
        0..=2 => Step::Invoke,
        3 => Step::InvokeOnOutput,
        4 => Step::Sleep,
        5 if nesting == 0 => Step::TransformInvokes,
        5 | 6 => Step::Spawn(generate(random, nesting + 1)),
        _ => Step::Register { transform: generate(random, nesting + 1), apply: generate(random, nesting + 1) },
    };
    (0..length).map(|_| step()).collect()
}

/// Puts the one `Never` in some task.
fn plant(steps: &mut Vec<Step>, random: &mut SmallRng) {
    let index = random.random_range(0..=steps.len());
    match steps.get_mut(index) {
        Some(Step::Register { transform, apply }) => plant(if random.random() { transform } else { apply }, random),
        Some(Step::Spawn(inner)) => plant(inner, random),
        _ => steps.insert(index, Step::Never),
    }
}

fn resources_in(steps: &[Step]) -> usize {
    let count = |step: &Step| match step {
        Step::InvokeOnOutput => 1,
        Step::Register { transform, apply } => 1 + resources_in(transform) + resources_in(apply),
        Step::Spawn(inner) => resources_in(inner),
        _ => 0,
    };
    steps.iter().map(count).sum()
}

struct Task {
    steps: VecDeque<Step>,
    /// The engine's call, which the task's end answers.
    call: Option<CallId>,
}

/// A task in a blocking call.
struct Frame {
    task: Task,
    awaited: Option<EntityId>,
    lets_others_run: bool,
}

#[derive(Default)]
struct Interpreter {
    stack: Vec<Frame>,
    ready: VecDeque<Task>,
    /// The requests that have no reply yet, each with the steps that follow its reply.
    outstanding: HashMap<EntityId, Vec<Step>>,
    answered: HashSet<EntityId>,
    /// The steps of each callback, whose token is its index.
    callbacks: Vec<Vec<Step>>,
    resources: usize,
    /// How often a turn ended with a callback that had its reply, below another blocking call.
    burials: Rc<RefCell<usize>>,
}

impl NativeGuest for Interpreter {
    fn take_turn(&mut self, turn: Turn, run: &Rc<RefCell<Run>>) {
        let run = &mut *run.borrow_mut();
        match turn {
            Turn::Inspect => return run.guest_inspected(Snapshot::default()),
            Turn::Start => {}
            Turn::Deliver(events) => {
                for event in events {
                    self.accept(event);
                }
            }
        }
        while let Some(task) = self.next_task() {
            self.resume(task, run);
        }
        let is_buried = |frame: &Frame| frame.task.call.is_some() && self.has_reply(frame);
        *self.burials.borrow_mut() += usize::from(self.stack.iter().any(is_buried));
        let is_complete = self.stack.is_empty() && self.outstanding.is_empty();
        run.guest_returned(if is_complete { Progress::Complete } else { Progress::Waiting });
    }
}

impl Interpreter {
    fn spawn(&mut self, steps: Vec<Step>, call: Option<CallId>) {
        self.ready.push_back(Task { steps: steps.into(), call });
    }

    fn accept(&mut self, event: Event) {
        match event {
            Event::Reply { entity, outcome } => {
                self.answered.insert(entity);
                let steps = self.outstanding.remove(&entity).expect("each request gets one reply");
                if outcome.is_ok() {
                    self.spawn(steps, None);
                }
            }
            Event::Call { id, arguments, .. } => {
                let [Node::Bytes(bytes)] = &arguments.into_nodes()[..] else { panic!("a call is one message") };
                let index: usize = CallbackInvokeRequest::decode(&bytes[..]).unwrap().token.parse().unwrap();
                self.spawn(self.callbacks[index].clone(), Some(id));
            }
        }
    }

    fn has_reply(&self, frame: &Frame) -> bool {
        frame.awaited.is_some_and(|entity| self.answered.contains(&entity))
    }

    /// Only the top of the stack can return.
    fn next_task(&mut self) -> Option<Task> {
        match self.stack.last() {
            Some(top) if self.has_reply(top) => self.stack.pop().map(|frame| frame.task),
            Some(top) if !top.lets_others_run => None,
            _ => self.ready.pop_front(),
        }
    }

    /// Runs a task until it blocks or ends.
    fn resume(&mut self, mut task: Task, run: &mut Run) {
        while let Some(step) = task.steps.pop_front() {
            let lets_others_run = !matches!(step, Step::Sleep);
            let awaited = match step {
                Step::Invoke => {
                    let request = ResourceInvokeRequest { tok: "test:index:lookup".into(), ..Default::default() };
                    Some(send(run, "Invoke", &request, None))
                }
                Step::InvokeOnOutput => Some(self.register(run, Vec::new())),
                Step::Sleep => Some(run.start_timer(1, origin()).unwrap()),
                Step::TransformInvokes => {
                    Some(send(run, "RegisterStackInvokeTransform", &self.callback(Vec::new()), None))
                }
                Step::Never => None,
                Step::Register { transform, apply } => {
                    let entity = self.register(run, transform);
                    self.outstanding.insert(entity, apply);
                    continue;
                }
                Step::Spawn(steps) => {
                    self.spawn(steps, None);
                    continue;
                }
            };
            self.outstanding.extend(awaited.map(|entity| (entity, Vec::new())));
            return self.stack.push(Frame { task, awaited, lets_others_run });
        }
        if let Some(call) = task.call {
            run.answer(call, Ok(vec![Node::Bytes(CallbackInvokeResponse::default().encode_to_vec())])).unwrap();
        }
    }

    fn callback(&mut self, steps: Vec<Step>) -> Callback {
        self.callbacks.push(steps);
        Callback { token: (self.callbacks.len() - 1).to_string(), ..Default::default() }
    }

    fn register(&mut self, run: &mut Run, transform: Vec<Step>) -> EntityId {
        self.resources += 1;
        let request = RegisterResourceRequest {
            r#type: "test:index:Echo".into(),
            name: format!("r{}", self.resources),
            custom: true,
            transforms: if transform.is_empty() { Vec::new() } else { vec![self.callback(transform)] },
            ..Default::default()
        };
        let draft = run.wire_declare(request.r#type.clone(), request.name.clone(), origin()).unwrap();
        send(run, "RegisterResource", &request, Some(draft))
    }
}

fn origin() -> Origin {
    Origin { site: Default::default(), owner: EntityId(0), call: None }
}

fn send(run: &mut Run, method: &str, request: &impl Message, draft: Option<EntityId>) -> EntityId {
    run.wire_send(method, request.encode_to_vec(), draft, origin()).unwrap()
}

/// A thirtieth of the simulation's cases, since each of these is a larger program.
fn programs() -> u64 {
    crate::cases_wanted() / 30
}

fn run(steps: &[Step], order: u64, burials: &Rc<RefCell<usize>>) -> DeployResult {
    let mut guest = Interpreter { burials: burials.clone(), ..Interpreter::default() };
    guest.spawn(steps.to_vec(), None);
    deploy(guest, Setup::default(), State::default(), order)
}

#[test]
fn nested_waits_with_reordered_replies_neither_hang_nor_get_a_report() {
    let burials = Rc::default();
    for seed in 0..programs() {
        let steps = generate(&mut SmallRng::seed_from_u64(seed), 0);
        for order in 0..ORDERS {
            let DeployResult { verdict, deployment } = run(&steps, order, &burials);
            let verdict = verdict.unwrap_or_else(|| panic!("program {seed} hangs in order {order}: {steps:?}"));
            let is_clean = verdict.succeeded && verdict.reports.is_empty();
            assert!(is_clean, "program {seed} in order {order}: {:?}\n{steps:?}", verdict.reports);
            let made = deployment.state.resources.iter().filter(|it| it.name.starts_with('r'));
            assert_eq!(made.count(), resources_in(&steps), "program {seed} in order {order}: {steps:?}");
        }
    }
    assert!(burials.take() > 0, "no callback was ever buried, so this shows nothing");
}

#[test]
fn a_wait_that_nothing_ends_fails_the_run_and_deletes_nothing() {
    for seed in 0..programs() {
        let mut random = SmallRng::seed_from_u64(seed);
        let mut steps = generate(&mut random, 0);
        plant(&mut steps, &mut random);
        for order in 0..ORDERS {
            let DeployResult { verdict, deployment } = run(&steps, order, &Rc::default());
            let verdict = verdict.unwrap_or_else(|| panic!("program {seed} hangs in order {order}: {steps:?}"));
            let is_stopped = !verdict.succeeded && !verdict.reports.is_empty() && !deployment.signalled;
            assert!(is_stopped, "program {seed} in order {order}: {steps:?}");
        }
    }
}
