//! Makes up a program in two versions. The later one renames, retypes and moves resources, and gives them aliases.
//!
//! It stays clear of the differences that the manual lists as intended, in `docs/rust.md`.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::declaration::{Declaration, Former, Id, Kind};

pub const PACKAGES: [&str; 2] = ["test", "other"];

/// A program has fewer declarations than this, so its IDs are its own in a deployment that it shares.
const IDS: u32 = 100;

const KINDS: [(Kind, u32); 5] =
    [(Kind::Custom, 8), (Kind::Read, 3), (Kind::Provider, 4), (Kind::Component, 5), (Kind::Remote, 2)];

/// What is known of an earlier declaration.
struct Known {
    kind: Kind,
    package: &'static str,
    /// In the earlier version and in the later one.
    names: [String; 2],
    parents: [Option<Id>; 2],
}

struct Generator {
    random: SmallRng,
    seed: u32,
    budget: usize,
    known: BTreeMap<Id, Known>,
    /// The components whose bodies are open, outermost first.
    open: Vec<Id>,
    /// The components that have a member which is not their child.
    with_guests: BTreeSet<Id>,
}

pub fn versions(seed: u32) -> [Vec<Declaration>; 2] {
    let mut random = SmallRng::seed_from_u64(seed.into());
    let budget = random.random_range(2..20);
    let (known, open, with_guests) = Default::default();
    Generator { random, seed, budget, known, open, with_guests }.block(usize::MAX)
}

/// The seed of the program that a name or a URN is from.
pub fn seed_of(name: &str) -> &str {
    let name = name.rsplit("::").next().unwrap();
    name[1..].split('.').next().unwrap()
}

impl Generator {
    fn block(&mut self, length: usize) -> [Vec<Declaration>; 2] {
        let (mut earlier, mut later) = (Vec::new(), Vec::new());
        while self.budget > 0 && later.len() < length {
            self.budget -= 1;
            let [before, after] = self.declaration();
            earlier.push(before);
            later.push(after);
        }
        [earlier, later]
    }

    fn declaration(&mut self) -> [Declaration; 2] {
        let id = self.seed * IDS + self.known.len() as Id;
        let kind = KINDS.choose_weighted(&mut self.random, |(_, weight)| *weight).unwrap().0;
        let package = if kind == Kind::Remote || self.one_in(2) { PACKAGES[0] } else { PACKAGES[1] };
        let token = match kind {
            Kind::Custom | Kind::Read => format!("{package}:index:Echo"),
            Kind::Provider => package.to_owned(),
            Kind::Component => format!("{package}:index:Group"),
            Kind::Remote => format!("{package}:index:Remote"),
        };
        let parent = self.pick(2, |_, _| true);
        let mut later = Declaration { id, kind, token, parent, ..Declaration::default() };
        self.choose_providers(&mut later, package);
        self.choose_lifecycle(&mut later);
        if parent.is_some() {
            self.with_guests.extend(&self.open);
        }
        if kind != Kind::Component {
            self.choose_dependencies(&mut later);
        }

        let mut earlier = Declaration { protect: None, ..later.clone() };
        let is_moved = kind != Kind::Read && parent.is_some() && self.one_in(5);
        if is_moved {
            earlier.parent = None;
            let owner = self.open.last().copied();
            later.aliases.push(Former { parent: owner, had_no_parent: owner.is_none(), ..Former::default() });
        }
        let parents = [earlier.parent, later.parent].map(|parent| parent.or(self.open.last().copied()));
        [earlier.name, later.name] = self.names(parents, is_moved);
        if kind != Kind::Read && self.one_in(5) {
            self.change(&mut earlier, &mut later);
        }

        self.known.insert(id, Known { kind, package, names: [earlier.name.clone(), later.name.clone()], parents });
        if kind == Kind::Component {
            self.open.push(id);
            let length = self.random.random_range(0..4);
            [earlier.body, later.body] = self.block(length);
            self.open.pop();
        }
        [earlier, later]
    }

    fn choose_providers(&mut self, declaration: &mut Declaration, package: &str) {
        let is_component = matches!(declaration.kind, Kind::Component | Kind::Remote);
        if declaration.kind != Kind::Provider {
            let fits = |_, it: &Known| it.kind == Kind::Provider && (is_component || it.package == package);
            declaration.provider = self.pick(3, fits);
        }
        // Go does not tell a remote component of the providers that it inherits through a resource.
        let starts = declaration.parent.iter().chain(&self.open);
        let mut ancestors = starts.flat_map(|start| self.lineage(*start));
        let is_cut_off =
            declaration.kind == Kind::Remote && ancestors.any(|id| self.known[&id].kind != Kind::Component);
        let odds = if is_cut_off { 1 } else { 2 };
        for package in PACKAGES.into_iter().filter(|_| is_component) {
            declaration.providers.extend(self.pick(odds, |_, it| it.kind == Kind::Provider && it.package == package));
        }
    }

    fn choose_lifecycle(&mut self, declaration: &mut Declaration) {
        declaration.protect = self.one_in(4).then(|| !self.one_in(3));
        if declaration.kind != Kind::Read {
            declaration.retain_on_delete = self.one_in(4).then(|| !self.one_in(3));
            declaration.deleted_with = self.pick(6, |_, it| it.kind == Kind::Custom);
            declaration.has_transform = self.one_in(8);
        }
    }

    /// A child whose name starts with its parent's gets its alias from the parent's former name.
    fn names(&mut self, parents: [Option<Id>; 2], is_moved: bool) -> [String; 2] {
        let number = self.known.len();
        match parents[1].filter(|_| !is_moved && self.one_in(2)) {
            Some(parent) => self.known[&parent].names.clone().map(|name| format!("{name}-{number}.")),
            None => [(); 2].map(|()| format!("r{}.{number}.", self.seed)),
        }
    }

    /// Gives the earlier version another name or type, which the later one's alias then has.
    fn change(&mut self, earlier: &mut Declaration, later: &mut Declaration) {
        let mut former = later.aliases.pop().unwrap_or_default();
        if matches!(later.kind, Kind::Custom | Kind::Component) && self.one_in(2) {
            earlier.token = format!("{}:index:Former", later.token.split(':').next().unwrap());
            former.token = Some(earlier.token.clone());
        } else {
            earlier.name += "former";
            former.name = Some(earlier.name.clone());
        }
        later.aliases.push(former);
    }

    /// Leaves out a dependant's own ancestors, and each component with a member that is not its descendant.
    fn choose_dependencies(&mut self, declaration: &mut Declaration) {
        let starts = declaration.parent.iter().chain(&self.open).chain(&self.with_guests);
        let excluded = BTreeSet::from_iter(starts.flat_map(|start| self.lineage(*start)));
        let is_allowed = |id, it: &Known| !excluded.contains(&id) || !matches!(it.kind, Kind::Component | Kind::Remote);
        declaration.depends_on = [2, 4].into_iter().filter_map(|odds| self.pick(odds, is_allowed)).collect();

        let has_value = |it: &Known| matches!(it.kind, Kind::Custom | Kind::Read | Kind::Remote);
        declaration.value_of = self.pick(2, |id, it| has_value(it) && is_allowed(id, it));
        declaration.is_secret = self.one_in(6);
        declaration.has_secret_output = matches!(declaration.kind, Kind::Custom | Kind::Read) && self.one_in(6);
    }

    /// A declaration and its ancestors, in either version.
    fn lineage(&self, id: Id) -> Vec<Id> {
        (0..2).flat_map(|version| successors(Some(id), move |id| self.known[id].parents[version])).collect()
    }

    /// One time in `odds`, any earlier declaration that fits.
    fn pick(&mut self, odds: u32, fits: impl Fn(Id, &Known) -> bool) -> Option<Id> {
        let fitting = Vec::from_iter(self.known.iter().filter(|(id, it)| fits(**id, it)).map(|(id, _)| *id));
        fitting.choose(&mut self.random).copied().filter(|_| self.one_in(odds))
    }

    fn one_in(&mut self, odds: u32) -> bool {
        self.random.random_ratio(1, odds)
    }
}
