//! Makes up programs that are sound but for one planted fault.
//!
//! Steps only look back, so a loop can only close through a deferred value. Each value and resource therefore carries
//! the set of deferred values that it waits for, and none is ever set to something that waits for it. A component can get
//! children later, so its children count as one more deferred value.

use std::collections::BTreeMap;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::plan::{Id, Kind, Links, Plan, Plant, Step};

/// A bit for each deferred value and each component, by its ID.
type Waits = u128;

/// The bit for waiting on a resource that a `then` declares. A stack transform would hold such a resource back.
const LATE: Waits = 1 << 127;

/// The value that every program starts with.
pub const CONSTANT: Id = 0;

#[derive(Clone, Default)]
struct Scope {
    values: Vec<(Id, Waits)>,
    resources: Vec<(Id, Waits)>,
    remotes: Vec<(Id, Waits)>,
    providers: Vec<(Id, Waits)>,
    /// What the enclosing `then`s wait for before they run.
    trigger: Waits,
    /// What the enclosing components wait for.
    owner: Waits,
    /// The enclosing components.
    within: Waits,
    /// Those, and each component that they are below.
    below: Waits,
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
    /// For each component, its own bit and those of the components that it is below.
    lineages: BTreeMap<Id, Waits>,
    /// Pairs of a component and a custom resource that the main function has attached to it.
    attached: Vec<(Id, Id)>,
    /// The provider of each resource that has its own.
    providers: BTreeMap<Id, Id>,
    edges: Vec<(Id, Id)>,
    inherited: Vec<(Id, Id)>,
    /// The components whose children something waits for, and those that something is attached to.
    awaited: Waits,
    joined: Waits,
    declares_in_then: bool,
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
        lineages: BTreeMap::new(),
        attached: Vec::new(),
        providers: BTreeMap::new(),
        edges: Vec::new(),
        inherited: Vec::new(),
        awaited: 0,
        joined: 0,
        declares_in_then: false,
    };
    let mut steps = Vec::from_iter(generator.random.random_ratio(1, 6).then_some(Step::InvokeTransform));
    steps.extend(generator.block(&mut Scope { values: vec![(CONSTANT, 0)], ..Scope::default() }, usize::MAX));
    let has_racing_edges = generator.declares_in_then && generator.closure(generator.awaited) & generator.joined != 0;
    let Generator { expected, names, edges, inherited, .. } = generator;
    Plan {
        steps,
        expected: expected.expect("the budget runs past the plant"),
        names,
        edges,
        inherited,
        has_racing_edges,
    }
}

impl Generator {
    fn block(&mut self, scope: &mut Scope, length: usize) -> Vec<Step> {
        let mut steps = Vec::new();
        let first_id = self.next_id;
        while self.budget > 0 && steps.len() < length {
            let plant = self.budget == self.plant_at;
            self.budget -= 1;
            let id = self.next_id;
            self.next_id += 1;
            steps.extend(if plant { Some(self.plant(id, scope)) } else { self.step(id, scope) });
        }
        for deferred in self.unset.clone().into_iter().filter(|id| *id >= first_id) {
            // This block has made the value, so it can set that to a constant whatever the block itself waited for.
            steps.push(self.set(deferred, scope).unwrap_or(Step::Set { deferred, to: CONSTANT }));
            self.unset.retain(|id| *id != deferred);
        }
        steps
    }

    fn plant(&mut self, id: Id, scope: &mut Scope) -> Step {
        let fault = *Plant::ALL.choose(&mut self.random).unwrap();
        self.expected = Some(fault.expected(scope.in_then));
        // The plant gets its input whatever else happens, so that it is sure to go off.
        let (from, waits) = self.value_where(scope, |waits| waits & !LATE == 0);
        scope.values.push((id, waits | scope.owner));
        self.may_transform &= fault != Plant::MethodRecovered;
        self.declares_in_then |= scope.in_then;
        self.joined |= scope.below;
        Step::Plant { id, fault, from }
    }

    fn step(&mut self, id: Id, scope: &mut Scope) -> Option<Step> {
        let (from, waits) = self.value_where(scope, |_| true);
        let (step, waits) = match self.random.random_range(0..25) {
            0..=5 => return Some(self.resource(id, scope)),
            6 | 7 if scope.depth < 3 => return Some(self.component(id, scope)),
            8 | 9 if scope.depth < 3 => self.then(id, (from, waits), scope),
            10 => {
                let (other, more) = self.value_where(scope, |_| true);
                (Step::Join { id, from: [from, other] }, waits | more)
            }
            11 => (Step::Invoke { id, from }, waits | scope.owner),
            12 => (Step::Spawn { id, from }, waits),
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
            20 | 21 => (Step::Secret { id, from }, waits),
            22 => {
                self.declares_in_then = true;
                self.joined |= scope.below;
                self.names.push(format!("r{id}"));
                (Step::Unmark { id, from }, waits | scope.owner | LATE)
            }
            23 if let Some(&(of, more)) = scope.remotes.choose(&mut self.random) => {
                // The receiver is an argument, and a method waits for all that its arguments depend on.
                (Step::Method { id, of, from }, waits | more | scope.owner | 1 << of)
            }
            _ => (Step::Map { id, from }, waits),
        };
        scope.values.push((id, waits));
        Some(step)
    }

    fn resource(&mut self, id: Id, scope: &mut Scope) -> Step {
        let kinds = [(Kind::Echo, 6), (Kind::Gen, 4), (Kind::Read, 3), (Kind::Remote, 2), (Kind::Provider, 3)];
        let kind = kinds.choose_weighted(&mut self.random, |(_, weight)| *weight).unwrap().0;
        let (mut links, waits, below) = self.links(id, scope);
        links.hook &= matches!(kind, Kind::Echo | Kind::Gen);
        links.transform &= kind != Kind::Read;
        if kind == Kind::Provider {
            links.provider = None;
            scope.providers.push((id, waits));
        } else {
            // To use a remote component's output is to depend on that component.
            scope.values.push((id, waits | Waits::from(kind == Kind::Remote) << id));
        }
        if kind == Kind::Remote {
            self.may_transform = false;
            self.lineages.insert(id, below | 1 << id);
            scope.remotes.push((id, waits));
        } else if kind != Kind::Provider {
            self.providers.extend(links.provider.map(|provider| (id, provider)));
            let from_parent = links.parent.and_then(|parent| self.providers.get(&parent));
            self.inherited.extend(from_parent.filter(|_| links.provider.is_none()).map(|provider| (id, *provider)));
            self.attached.extend(links.parent.filter(|_| !scope.in_then).map(|parent| (parent, id)));
        }
        scope.resources.push((id, waits));
        Step::Resource { id, kind, links }
    }

    fn component(&mut self, id: Id, scope: &mut Scope) -> Step {
        let (links, waits, below) = self.links(id, scope);
        let (within, below) = (scope.within | 1 << id, below | 1 << id);
        self.lineages.insert(id, below);
        let mut inner = Scope { owner: scope.owner | waits, within, below, depth: scope.depth + 1, ..scope.clone() };
        inner.resources.push((id, waits));
        let length = self.random.random_range(0..5);
        let body = self.block(&mut inner, length);
        let export = self.random.random::<bool>().then(|| self.value_where(&inner, |_| true).0);
        *scope = Scope { owner: scope.owner, within: scope.within, below: scope.below, depth: scope.depth, ..inner };
        Step::Component { id, links, body, export }
    }

    fn then(&mut self, id: Id, (from, waits): (Id, Waits), scope: &Scope) -> (Step, Waits) {
        let mut inner =
            Scope { trigger: scope.trigger | waits, in_then: true, depth: scope.depth + 1, ..scope.clone() };
        let length = self.random.random_range(0..4);
        let body = self.block(&mut inner, length);
        let (result, more) = *inner.values.last().unwrap();
        (Step::Then { id, from, body, result }, waits | more | LATE)
    }

    /// Also gives what the resource waits for, and the components that it is below. It never waits for their children.
    fn links(&mut self, id: Id, scope: &Scope) -> (Links, Waits, Waits) {
        self.names.push(format!("r{id}"));
        let (mut links, mut waits) = self.any_links(scope);
        let mut below = scope.below | links.parent.and_then(|parent| self.lineages.get(&parent)).unwrap_or(&0);
        if self.closure(waits) & below != 0 {
            (links, waits, below) = (Links::default(), scope.owner, scope.below);
        }
        self.awaited |= waits;
        self.joined |= below;
        self.declares_in_then |= scope.in_then;
        let components = self.lineages.keys().filter(|component| below & 1 << **component != 0);
        self.set_to.extend(components.map(|component| (*component, waits)));
        // A dependant that has no parent is sure not to depend on its own ancestor.
        let is_at_the_top = links.parent.is_none() && scope.within == 0;
        for component in links.depends_on.iter().filter(|it| is_at_the_top && self.lineages.contains_key(it)) {
            let children = self.attached.iter().filter(|(parent, _)| parent == component);
            self.edges.extend(children.map(|(_, child)| (id, *child)));
        }
        (links, waits, below)
    }

    fn any_links(&mut self, scope: &Scope) -> (Links, Waits) {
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
        if let Some((parent, more)) =
            scope.resources.choose(&mut self.random).filter(|_| self.random.random_ratio(1, 3))
        {
            links.parent = Some(*parent);
            waits |= more;
        }
        if let Some((resource, more)) = scope.resources.choose(&mut self.random).filter(|_| self.random.random()) {
            links.depends_on.push(*resource);
            // To depend on one's own ancestor is to wait only for its URN.
            let is_ancestor = scope.within & 1 << resource != 0 || links.parent == Some(*resource);
            waits |= more | Waits::from(self.lineages.contains_key(resource) && !is_ancestor) << resource;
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
