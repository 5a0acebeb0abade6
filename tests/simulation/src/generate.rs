//! Makes up programs that are sound but for one planted fault.
//!
//! Steps only look back, so a loop can only close through a deferred value. Each value and resource therefore carries
//! the set of deferred values that it waits for, and none is ever set to something that waits for it.

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::plan::{Id, Kind, Links, Plan, Plant, Step};

/// A bit for each deferred value, by its ID.
type Waits = u128;

/// The bit for waiting on a resource that a `then` declares. A stack transform would hold such a resource back.
const LATE: Waits = 1 << 127;

/// The value that every program starts with.
pub const CONSTANT: Id = 0;

#[derive(Clone, Default)]
struct Scope {
    values: Vec<(Id, Waits)>,
    /// With what it takes to be a child of each, and to depend on it.
    resources: Vec<(Id, Waits, Waits)>,
    providers: Vec<(Id, Waits)>,
    /// What the enclosing `then`s wait for before they run.
    trigger: Waits,
    /// What the enclosing components wait for.
    owner: Waits,
    in_then: bool,
    depth: usize,
}

struct Generator {
    random: SmallRng,
    next_id: Id,
    budget: usize,
    /// The step before which the fault is planted.
    plant_at: usize,
    expected: Option<(wardian_report::Code, &'static str)>,
    unset: Vec<Id>,
    set_to: Vec<(Id, Waits)>,
    /// Nothing has happened yet that a stack transform would race with, or would have to wait for.
    may_transform: bool,
    names: Vec<String>,
}

pub fn generate(seed: u64) -> Plan {
    let mut random = SmallRng::seed_from_u64(seed);
    let budget = random.random_range(2..28);
    let mut generator = Generator {
        plant_at: random.random_range(1..=budget),
        random,
        next_id: CONSTANT + 1,
        budget,
        expected: None,
        unset: Vec::new(),
        set_to: Vec::new(),
        may_transform: true,
        names: Vec::new(),
    };
    let mut steps = Vec::from_iter(generator.random.random_ratio(1, 6).then_some(Step::InvokeTransform));
    steps.extend(generator.block(&mut Scope { values: vec![(CONSTANT, 0)], ..Scope::default() }, usize::MAX).0);
    Plan { steps, expected: generator.expected.expect("the budget runs past the plant"), names: generator.names }
}

impl Generator {
    /// Returns the steps, and what all of the resources among them wait for.
    fn block(&mut self, scope: &mut Scope, length: usize) -> (Vec<Step>, Waits) {
        let (mut steps, mut members) = (Vec::new(), 0);
        let first_id = self.next_id;
        while self.budget > 0 && steps.len() < length {
            let plant = self.budget == self.plant_at;
            self.budget -= 1;
            let id = self.next_id;
            self.next_id += 1;
            steps.extend(if plant {
                Some(self.plant(id, scope, &mut members))
            } else {
                self.step(id, scope, &mut members)
            });
        }
        for deferred in self.unset.clone().into_iter().filter(|id| *id >= first_id) {
            steps.extend(self.set(deferred, scope));
        }
        (steps, members)
    }

    fn plant(&mut self, id: Id, scope: &mut Scope, members: &mut Waits) -> Step {
        let fault = *Plant::ALL.choose(&mut self.random).unwrap();
        self.expected = Some(fault.expected(scope.in_then));
        // The plant gets its input whatever else happens, so that it is sure to go off.
        let (from, waits) = self.value_where(scope, |waits| waits & !LATE == 0);
        scope.values.push((id, waits | scope.owner));
        *members |= waits | scope.owner;
        Step::Plant { id, fault, from }
    }

    fn step(&mut self, id: Id, scope: &mut Scope, members: &mut Waits) -> Option<Step> {
        let (from, waits) = self.value_where(scope, |_| true);
        let (step, waits) = match self.random.random_range(0..20) {
            0..=5 => return Some(self.resource(id, scope, members)),
            6 | 7 if scope.depth < 3 => return Some(self.component(id, scope, members)),
            8 | 9 if scope.depth < 3 => self.then(id, (from, waits), scope),
            10 => {
                let (other, more) = self.value_where(scope, |_| true);
                (Step::Join { id, from: [from, other] }, waits | more)
            }
            11 => (Step::Invoke { id, from }, waits | scope.owner),
            12 => (Step::Spawn { id, from }, waits),
            13 if self.random.random() => (Step::Secret { id, from }, waits),
            13 => (Step::Recover { id }, scope.owner),
            14 | 15 => {
                self.unset.push(id);
                (Step::Defer { id }, 1 << id)
            }
            16 => return self.unset.choose(&mut self.random).copied().and_then(|deferred| self.set(deferred, scope)),
            17 if scope.depth == 0 && self.unset.iter().all(|id| self.closure(waits) & 1 << id == 0) => {
                self.may_transform = false;
                return Some(Step::Await { from });
            }
            18 if self.may_transform && !scope.in_then => {
                let (needs, _) = self.value_where(scope, |waits| waits == 0);
                return Some(Step::StackTransform { id, needs, invokes: self.random.random() });
            }
            19 => return Some(Step::Export { id, from }),
            _ => (Step::Map { id, from }, waits),
        };
        scope.values.push((id, waits));
        Some(step)
    }

    fn resource(&mut self, id: Id, scope: &mut Scope, members: &mut Waits) -> Step {
        let kind = *[Kind::Echo, Kind::Echo, Kind::Echo, Kind::Gen, Kind::Gen, Kind::Remote, Kind::Provider]
            .choose(&mut self.random)
            .unwrap();
        let (mut links, waits) = self.links(id, scope);
        links.hook &= matches!(kind, Kind::Echo | Kind::Gen);
        if kind == Kind::Provider {
            links.provider = None;
            scope.providers.push((id, waits));
        } else {
            scope.values.push((id, waits));
        }
        self.may_transform &= kind != Kind::Remote;
        scope.resources.push((id, waits, waits));
        *members |= waits;
        Step::Resource { id, kind, links }
    }

    fn component(&mut self, id: Id, scope: &mut Scope, members: &mut Waits) -> Step {
        let (links, waits) = self.links(id, scope);
        let mut inner = Scope { owner: scope.owner | waits, depth: scope.depth + 1, ..scope.clone() };
        inner.resources.push((id, waits, waits));
        let length = self.random.random_range(0..5);
        let (body, own_members) = self.block(&mut inner, length);
        let export = self.random.random::<bool>().then(|| self.value_where(&inner, |_| true).0);
        for resource in inner.resources.iter_mut().filter(|resource| resource.0 == id) {
            resource.2 |= own_members;
        }
        *members |= waits | own_members;
        *scope = Scope { owner: scope.owner, depth: scope.depth, ..inner };
        Step::Component { id, links, body, export }
    }

    fn then(&mut self, id: Id, (from, waits): (Id, Waits), scope: &Scope) -> (Step, Waits) {
        let mut inner =
            Scope { trigger: scope.trigger | waits, in_then: true, depth: scope.depth + 1, ..scope.clone() };
        let length = self.random.random_range(0..4);
        let (body, _) = self.block(&mut inner, length);
        let (result, more) = *inner.values.last().unwrap();
        (Step::Then { id, from, body, result }, waits | more | LATE)
    }

    fn links(&mut self, id: Id, scope: &Scope) -> (Links, Waits) {
        self.names.push(format!("r{id}"));
        let mut links = Links {
            transform: self.random.random_ratio(1, 6),
            hook: self.random.random_ratio(1, 6),
            ..Links::default()
        };
        let mut waits = scope.owner;
        for _ in 0..self.random.random_range(0..3) {
            let (value, more) = self.value_where(scope, |_| true);
            links.inputs.push(value);
            waits |= more;
        }
        if let Some((resource, _, more)) = scope.resources.choose(&mut self.random).filter(|_| self.random.random()) {
            links.depends_on.push(*resource);
            waits |= more;
        }
        if let Some((parent, more, _)) =
            scope.resources.choose(&mut self.random).filter(|_| self.random.random_ratio(1, 5))
        {
            links.parent = Some(*parent);
            waits |= more;
        }
        if let Some((provider, more)) = scope.providers.choose(&mut self.random).filter(|_| self.random.random()) {
            links.provider = Some(*provider);
            waits |= more;
        }
        (links, waits)
    }

    fn set(&mut self, deferred: Id, scope: &Scope) -> Option<Step> {
        let safe = |waits| self.closure(waits | scope.trigger) & 1 << deferred == 0;
        let candidates: Vec<_> = scope.values.iter().filter(|(_, waits)| safe(*waits)).collect();
        let (to, waits) = **candidates.choose(&mut self.random)?;
        self.unset.retain(|id| *id != deferred);
        self.set_to.push((deferred, waits | scope.trigger));
        Some(Step::Set { deferred, to })
    }

    /// Recent values are preferred, so that chains grow long.
    fn value_where(&mut self, scope: &Scope, wanted: impl Fn(Waits) -> bool) -> (Id, Waits) {
        let values: Vec<_> = scope.values.iter().filter(|(_, waits)| wanted(*waits)).collect();
        *values[self.random.random_range(..values.len()).max(self.random.random_range(..values.len()))]
    }

    fn closure(&self, mut waits: Waits) -> Waits {
        loop {
            let through_set = self.set_to.iter().filter(|(id, _)| waits & 1 << id != 0);
            let more = through_set.fold(waits, |all, (_, waits)| all | waits);
            if more == std::mem::replace(&mut waits, more) {
                return waits;
            }
        }
    }
}
