//! What must hold for every program. One case is one run: a program, an order of events, and perhaps a fault.

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use wardian_engine_mock::{Deployment, Effect, Fault, Op, Operation, Setup, State};
use wardian_proto::{Request, StatusCode, UNKNOWN_MARKERS};
use wardian_report::{Code, Report, Severity};
use wardian_run_native::{DeployResult, InProcessGuest, deploy};
use wardian_value::{Node, Value};

use crate::generate::generate;
use crate::interpret::{RECOVERED, interpret};
use crate::plan::{Id, Plan, SECRET};

const ORDERS: usize = 3;

const EFFECTS: [Effect; 5] = [
    Effect::Refused(StatusCode::Cancelled),
    Effect::Refused(StatusCode::Unavailable),
    Effect::Refused(StatusCode::Unknown),
    Effect::Lost,
    Effect::StepFails,
];

/// The codes that blame the program for a stall.
const LEAKS: [Code; 5] = [Code::NeverResolved, Code::Cycle, Code::Abandoned, Code::ForeignFuture, Code::Stalled];

struct Trial {
    seed: u64,
    plan: Plan,
    random: SmallRng,
    cases: u64,
}

struct Case {
    succeeded: bool,
    reports: Vec<Report>,
    deployment: Deployment,
    setup: Setup,
}

impl Case {
    fn errors(&self) -> Vec<&Report> {
        self.reports.iter().filter(|report| report.severity == Severity::Error).collect()
    }
}

/// Checks the program of this seed, and returns how many cases that took.
pub fn check(seed: u64) -> u64 {
    let mut trial = Trial { seed, plan: generate(seed), random: SmallRng::seed_from_u64(!seed), cases: 0 };
    let deployed = trial.sound();
    trial.broken(&deployed.state);
    trial.faulty(&deployed);
    trial.cases
}

impl Trial {
    fn run(&mut self, broken: bool, setup: Setup, state: &State) -> Case {
        self.cases += 1;
        let steps = self.plan.steps.clone();
        let program = InProcessGuest::new(move |stack| interpret(stack, steps, broken));
        let DeployResult { verdict, deployment } = deploy(program, setup.clone(), state.clone(), self.random.random());
        let hung = verdict.is_none();
        let (succeeded, reports) = verdict.map(|it| (it.succeeded, it.reports)).unwrap_or_default();
        let case = Case { succeeded, reports, deployment, setup };
        self.require(!hung, "no run hangs", &case);
        self.require_secrecy(&case);
        case
    }

    fn require_secrecy(&self, case: &Case) {
        let shows = |text: String| text.contains(SECRET) || text.contains(&SECRET.to_uppercase());
        let clear = |value: &Value| value.view().replacing(|node, _| (*node == Node::Secret).then(Value::null));
        let mut stored =
            case.deployment.state.resources.iter().flat_map(|it| it.inputs.values().chain(it.outputs.values()));
        self.require(
            !stored.any(|value| shows(format!("{:?}", clear(value)))),
            "no secret is stored in the clear",
            case,
        );
        self.require(!shows(format!("{:?}", case.deployment.logs)), "no secret is logged", case);
        self.require(!shows(format!("{:?}", case.reports)), "no secret is reported", case);
    }

    fn require_inheritance(&self, case: &Case) {
        let stored = |id: &Id| case.deployment.state.named(&format!("r{id}")).unwrap();
        for (child, provider) in &self.plan.inherited {
            let has_it = stored(child).provider.starts_with(&format!("{}::", stored(provider).urn));
            self.require(has_it, &format!("a child has its parent's provider: r{child}"), case);
        }
        for (dependant, child) in &self.plan.edges {
            let has_it = stored(dependant).dependencies.contains(&stored(child).urn);
            self.require(has_it, &format!("a dependency includes earlier children: r{dependant} on r{child}"), case);
        }
    }

    #[track_caller]
    fn require(&self, holds: bool, promise: &str, case: &Case) {
        let Case { reports, setup, deployment, .. } = case;
        assert!(
            holds,
            "broken promise: {promise}\nrepeat it with WARDIAN_SEED={}\n{:?} with {:?}, continue on error: {}\n\
             reports: {reports:?}\nlogs: {:?}\nprogram: {:?}",
            self.seed, setup.operation, setup.faults, setup.continue_on_error, deployment.logs, self.plan.steps
        );
    }

    fn sound(&mut self) -> Deployment {
        let marker = *UNKNOWN_MARKERS.choose(&mut self.random).unwrap();
        let preview = Setup { operation: Operation::Preview, marker, ..Setup::default() };
        let first = self.run(false, preview.clone(), &State::default());
        self.require(
            first.succeeded && first.errors().is_empty(),
            "a preview is no leak, and shows no unknown",
            &first,
        );

        let update = |trial: &mut Self, setup, state: &State| {
            let case = trial.run(false, setup, state);
            let clean = case.succeeded && !case.deployment.failed && case.reports.is_empty();
            trial.require(clean, "a sound program gets no report", &case);
            case
        };
        let first = update(self, Setup::default(), &State::default());
        let made = |name: &String| first.deployment.state.named(name).is_some();
        self.require(self.plan.names.iter().all(made), "a run that succeeds is complete", &first);
        self.require_inheritance(&first);
        for _ in 1..ORDERS {
            let other = update(self, Setup::default(), &State::default());
            let (ours, theirs) =
                (summary(&first.deployment.state, &self.plan), summary(&other.deployment.state, &self.plan));
            let difference = ours.iter().zip(&theirs).find(|(ours, theirs)| ours != theirs);
            self.require(ours == theirs, &format!("the order does not change the result: {difference:#?}"), &other);
        }
        for setup in [preview, Setup::default()] {
            let again = update(self, setup, &first.deployment.state);
            let changed = again.deployment.steps.iter().find(|step| !matches!(step.op, Op::Same | Op::Read));
            self.require(changed.is_none(), &format!("the order does not change the result: {changed:?}"), &again);
        }
        first.deployment
    }

    fn broken(&mut self, deployed: &State) {
        let (code, words) = self.plan.expected;
        let mut titles = Vec::new();
        for _ in 0..ORDERS {
            // Without this the engine cancels the run at a failed step, before it says which one that was.
            let continue_on_error = code == Code::RegistrationFailed || self.random.random();
            let case = self.run(true, Setup { continue_on_error, ..Setup::default() }, deployed);
            self.require_no_deletion(&case);
            let exact = matches!(case.errors()[..], [only] if only.code == code && only.title.contains(words));
            self.require(exact, &format!("a broken program gets exactly its cause, {code:?}"), &case);
            titles.push(case.errors()[0].title.clone());
            self.require(titles[0] == titles[titles.len() - 1], "the order does not change the report", &case);
        }
    }

    fn faulty(&mut self, deployed: &Deployment) {
        for position in 0..deployed.requests.len() {
            let effect = *EFFECTS.choose(&mut self.random).unwrap();
            let faults = vec![Fault::at_call(position, effect)];
            let setup = Setup { faults, continue_on_error: self.random.random(), ..Setup::default() };
            let state = if self.random.random() { &deployed.state } else { &State::default() };
            let case = self.run(false, setup, state);
            let leak = case.reports.iter().any(|report| LEAKS.contains(&report.code));
            self.require(!leak && case.errors().len() <= 1, "a fault is one report, and no leak", &case);
            match case.deployment.requests.get(position) {
                _ if case.deployment.faults_fired == 0 => {
                    self.require(case.succeeded, "a sound program gets no report", &case)
                }
                // The program was complete by then.
                Some(Request::Shutdown) => self.require(!case.succeeded, "a lost engine is a failure", &case),
                // The engine does not tell a program that this step failed.
                Some(Request::Outputs(_)) if effect == Effect::StepFails => {
                    self.require(case.deployment.failed, "a failed step is a failure", &case);
                }
                Some(request) if is_recovered(request) => {}
                // A recovered invoke clears its parent's failed step too, which the engine knows of and spares.
                _ if case.succeeded && effect == Effect::StepFails && deployed.requests.iter().any(is_recovered) => {
                    let deleted = case.deployment.steps.iter().any(|step| step.op == Op::Delete);
                    self.require(case.deployment.failed && !deleted, "recovering loses nothing", &case);
                }
                _ => self.require_no_deletion(&case),
            }
        }
    }

    #[track_caller]
    fn require_no_deletion(&self, case: &Case) {
        let harmless = !case.succeeded && !case.deployment.signalled && !case.deployment.delete_phase_ran;
        self.require(harmless, "an incomplete run never signals or succeeds", case);
    }
}

fn is_recovered(request: &Request) -> bool {
    matches!(request, Request::Invoke(invoke) if invoke.tok == RECOVERED)
}

/// All that is stored, but for providers' IDs, which the engine makes up.
fn summary(state: &State, plan: &Plan) -> Vec<String> {
    let describe = |it: &wardian_engine_mock::Resource| {
        let provider = it.provider.rsplit_once("::").map(|(urn, _)| urn);
        let values = (&it.inputs, &it.outputs);
        let edges = (!plan.has_racing_edges).then_some((&it.dependencies, &it.property_dependencies));
        format!("{} {} {provider:?} {values:?} {edges:?}", it.urn, it.parent)
    };
    let mut lines: Vec<_> = state.resources.iter().map(describe).collect();
    lines.sort();
    lines
}
