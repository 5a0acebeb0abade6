//! Guests that lie, or make no sense at all. None of them can turn a failure into a success, or make the host panic.

use std::cell::RefCell;
use std::rc::Rc;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use wardian::prelude::*;
use wardian_engine_mock::{Setup, State};
use wardian_report::Code;
use wardian_run::contract::{self as wit, CallId, EntityId, FailureId, Node, Progress, Snapshot, WaitTarget};
use wardian_run::{Death, Run, Turn, Violation};
use wardian_run_native::{DeployResult, InProcessGuest, NativeGuest, deploy};

/// A program that leaks a resource, and answers `inspect` in its own way.
struct Liar<F>(InProcessGuest, F);

impl<F: FnMut(&mut Run)> NativeGuest for Liar<F> {
    fn take_turn(&mut self, turn: Turn, run: &Rc<RefCell<Run>>) {
        match turn {
            Turn::Inspect => (self.1)(&mut run.borrow_mut()),
            turn => self.0.take_turn(turn, run),
        }
    }
}

fn verdict_on(lie: impl FnMut(&mut Run)) -> Vec<Code> {
    let program = InProcessGuest::new(async |_| {
        Stash::new("stuck").input(Output::<String>::deferred().0).create();
        Ok(())
    });
    let DeployResult { verdict, deployment } = deploy(Liar(program, lie), Setup::default(), State::default(), 0);
    let verdict = verdict.expect("the run ends");
    assert!(!verdict.succeeded && !deployment.signalled && !deployment.delete_phase_ran);
    verdict.reports.iter().map(|report| report.code).collect()
}

#[test]
fn a_guest_that_hides_its_tasks_still_fails() {
    assert_eq!(verdict_on(|run| run.guest_inspected(Snapshot::default())), [Code::Abandoned]);
}

#[test]
fn a_guest_that_traps_in_inspect_still_fails() {
    let trap = || Death::Trap { message: "unreachable".into(), backtrace: Vec::new() };
    assert_eq!(verdict_on(|run| run.guest_died(trap())), [Code::Trap]);
}

#[test]
fn a_callback_that_an_update_skipped_prevents_the_signal() {
    struct Skipper;
    impl NativeGuest for Skipper {
        fn take_turn(&mut self, _: Turn, run: &Rc<RefCell<Run>>) {
            let what = wit::Activity { kind: wit::TaskKind::Callback, site: Default::default() };
            run.borrow_mut().skipped(what, wit::Gap::Unknown(None)).unwrap();
            run.borrow_mut().guest_returned(Progress::Complete);
        }
    }
    let DeployResult { verdict, deployment } = deploy(Skipper, Setup::default(), State::default(), 0);
    assert_eq!(Vec::from_iter(verdict.unwrap().reports.iter().map(|report| report.code)), [Code::Incomplete]);
    assert!(!deployment.signalled);
}

#[test]
fn a_run_that_is_cancelled_during_inspect_has_one_verdict() {
    let program = InProcessGuest::new(async |_| {
        wardian::Hook::new("lingers", async |_| Ok(())).register();
        Stash::new("stuck").input(Output::<String>::deferred().0).create();
        Ok(())
    });
    let mut verdicts = 0;
    let lie = |run: &mut Run| {
        run.cancel();
        run.guest_inspected(Snapshot::default());
        while let Some(command) = run.next_command() {
            verdicts += usize::from(matches!(command, wardian_run::Command::Finish(_)));
            assert!(!matches!(command, wardian_run::Command::Engine(..)), "{command:?}");
        }
    };
    deploy(Liar(program, lie), Setup::default(), State::default(), 0);
    assert_eq!(verdicts, 1);
}

#[test]
fn a_guest_that_makes_up_its_tasks_still_fails() {
    for seed in 0..300 {
        let mut noise = Noise::new(seed);
        assert!(!verdict_on(|run| run.guest_inspected(noise.snapshot())).is_empty());
    }
}

#[test]
fn a_guest_that_claims_to_be_complete_must_be_so_by_the_books() {
    let mut successes = 0;
    for seed in 0..3000 {
        let noise = Noise::new(seed);
        let drafts = noise.drafts.clone();
        let DeployResult { verdict, deployment } = deploy(noise, Setup::default(), State::default(), seed);
        let verdict = verdict.unwrap_or_else(|| panic!("the run of seed {seed} hangs"));
        assert!(!verdict.succeeded || drafts.borrow().is_empty(), "seed {seed} succeeds with a draft open");
        assert!(verdict.succeeded || !verdict.reports.is_empty(), "seed {seed} fails without a report");
        assert!(deployment.signalled || !verdict.succeeded);
        successes += usize::from(verdict.succeeded);
    }
    assert!(successes > 0, "the guest never happens to be sound, so this shows nothing");
}

/// Makes random calls, with small numbers that often do name something.
struct Noise {
    random: SmallRng,
    drafts: Rc<RefCell<Vec<EntityId>>>,
    calls: Vec<CallId>,
    budget: usize,
}

impl NativeGuest for Noise {
    fn take_turn(&mut self, turn: Turn, run: &Rc<RefCell<Run>>) {
        let run = &mut *run.borrow_mut();
        match turn {
            Turn::Inspect => return run.guest_inspected(self.snapshot()),
            Turn::Start => {}
            Turn::Deliver(events) => self.calls.extend(events.iter().filter_map(|event| match event {
                wit::Event::Call { id, .. } => Some(*id),
                wit::Event::Reply { .. } => None,
            })),
        }
        for _ in 0..self.random.random_range(0..=self.budget) {
            self.budget -= 1;
            // A real guest is trapped by a violation. This one mostly goes on, which reaches more of the host.
            if let Err(violation) = self.call(run)
                && self.random.random_ratio(1, 8)
            {
                return run.guest_died(Death::Trap { message: violation.to_string(), backtrace: Vec::new() });
            }
        }
        run.guest_returned(self.one_of([Progress::Complete, Progress::Complete, Progress::Waiting]));
    }
}

impl Noise {
    fn new(seed: u64) -> Self {
        Self {
            random: SmallRng::seed_from_u64(seed),
            drafts: Rc::default(),
            calls: Vec::new(),
            budget: seed as usize % 40,
        }
    }

    fn one_of<T: Clone, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices.choose(&mut self.random).unwrap().clone()
    }

    fn small(&mut self) -> u32 {
        self.random.random_range(0..10)
    }

    fn call(&mut self, run: &mut Run) -> Result<(), Violation> {
        use wit::{CallbackKind::*, QueryKind, ResourceKind};
        let (entity, failure, name) =
            (EntityId(self.small()), FailureId(self.small() / 4), format!("n{}", self.small()));
        let call = self.calls.last().copied().filter(|_| self.random.random());
        let origin =
            wit::Origin { site: Default::default(), owner: self.one_of([EntityId(0), EntityId(0), entity]), call };
        let gap = self.one_of([wit::Gap::Failure(failure), wit::Gap::Unknown(None)]);
        let draft = match self.random.random_range(0..20) {
            0..=3 => {
                let kind = self.one_of([
                    ResourceKind::Custom,
                    ResourceKind::Component,
                    ResourceKind::Remote,
                    ResourceKind::Read,
                ]);
                let type_token = self.one_of(["test:index:Echo", "test:index:Remote", "pulumi:providers:test", ""]);
                run.declare_resource(kind, type_token.into(), name, origin)?
            }
            4 => {
                let kind = self.one_of([QueryKind::Invoke, QueryKind::Method, QueryKind::Exists]);
                run.declare_query(kind, "test:index:lookup".into(), origin)?
            }
            5 => run.declare_callback(
                self.one_of([Transform, StackTransform, InvokeTransform, Hook, ErrorHook]),
                name,
                origin,
            )?,
            6 => run.declare_export(name, origin)?,
            7 => run.declare_package(name, origin)?,
            8 => return run.seal(entity, self.one_of([None, None, Some(failure)])),
            9 => return run.answer(call.unwrap_or(CallId(entity.0)), Ok(self.value(&["inputs", "options"]))),
            10 => return run.recover(failure),
            11 => return run.start_timer(1, origin).map(|_| run.cancel_timer(entity)),
            12 => return run.log(wit::Severity::Info, "text", Some(entity)),
            other => {
                let Some(draft) = self.drafts.borrow().last().copied() else { return Ok(()) };
                let options = self.value(&["parent", "provider", "dependsOn", "transforms", "hooks", "package", "id"]);
                match other {
                    13 => run.withdraw(draft, gap)?,
                    14 => run.drop_draft(draft)?,
                    _ => run.submit(draft, self.value(&["value", "__self__"]), options)?,
                }
                self.drafts.borrow_mut().pop();
                return Ok(());
            }
        };
        self.drafts.borrow_mut().push(draft);
        Ok(())
    }

    /// A map with at most one of these keys, which may be malformed.
    fn value(&mut self, keys: &[&str]) -> Vec<Node> {
        if self.random.random() {
            return vec![Node::Map(Vec::new())];
        }
        let entity = EntityId(self.small());
        let inner = self.one_of([
            vec![Node::Entity(entity)],
            vec![Node::List(1), Node::Entity(entity)],
            vec![Node::Depends(vec![entity]), Node::Secret, Node::Unknown],
            vec![Node::Text("text".into())],
            vec![Node::Map(Vec::new())],
            vec![Node::List(u32::MAX)],
        ]);
        [vec![Node::Map(vec![keys.choose(&mut self.random).unwrap().to_string()])], inner].concat()
    }

    fn snapshot(&mut self) -> Snapshot {
        let mut snapshot = Snapshot::default();
        for _ in 0..self.small() {
            let (id, other) = (self.small(), self.small());
            let target = self.one_of([
                WaitTarget::Task(other),
                WaitTarget::Deferred(other),
                WaitTarget::Entity(EntityId(other)),
            ]);
            let waits = vec![wit::Wait { target, label: String::new(), site: None }; self.small() as usize / 4];
            let activity = wit::Activity {
                kind: self.one_of([wit::TaskKind::Relay, wit::TaskKind::Then]),
                site: Default::default(),
            };
            let submits = Some(EntityId(self.small())).filter(|_| self.random.random());
            snapshot.tasks.push(wit::Task { id, activity, submits, waits });
            let setter = self.one_of([wit::Setter::Dropped, wit::Setter::Held(Some(id)), wit::Setter::Held(None)]);
            snapshot.deferreds.push(wit::Deferred { id: self.small(), site: Default::default(), setter });
        }
        snapshot
    }
}
