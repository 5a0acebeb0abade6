//! Tells whether anything is at work that could wake a guest's open callbacks.
//!
//! Such a callback may await any output of the program, so the run cannot tell what it waits for. It can tell which of
//! its own requests the engine will not answer until a callback returns. Those are held, and the rest are at work.

use std::collections::{HashMap, HashSet};
use std::iter::successors;

use wardian_proto::Request;
use wardian_value::Urn;

use crate::authorization::Changeable;
use crate::callbacks::OpenCall;
use crate::contract::{CallbackKind, EntityId, QueryKind, ResourceKind};
use crate::entity::{EntityKind, STACK};
use crate::naming::package_of;
use crate::permissions::{Route, route_of};
use crate::run::{ReplyPurpose, Run};

#[derive(Default)]
pub(super) struct Holds {
    /// What the outstanding requests wait for in the engine, apart from callbacks on their own resources.
    waits: HashMap<EntityId, EngineWait>,
    /// The default providers that requests have named so far.
    default_providers: HashSet<String>,
    /// By token, how many outstanding invokes have passed all the invoke transforms.
    past_transforms: HashMap<String, usize>,
}

#[derive(Default)]
struct EngineWait {
    /// It needs a step: it is a registration, a read, a component's outputs, or the first use of a default provider.
    needs_a_step: bool,
    /// The component whose outputs it registers.
    outputs_of: Option<EntityId>,
    /// The components that an invoke depends on. The engine waits for the registrations that are under way below them.
    components: Vec<EntityId>,
}

/// What the open calls keep the engine from doing.
#[derive(Default)]
struct Held<'a> {
    resources: HashSet<EntityId>,
    /// The ancestors of those resources.
    ancestors: HashSet<EntityId>,
    all_steps: bool,
    /// Whether any remote component or method may be what a callback was called for.
    all_providers_code: bool,
    /// Whether a method may be what a callback was called for.
    methods: bool,
    /// By token, how many invokes are in a transform. The engine lets no other invoke past its transforms meanwhile.
    invokes: HashMap<&'a str, usize>,
}

impl Run {
    /// Notes what a request that is about to be sent will wait for.
    pub(super) fn note_hold(&mut self, id: EntityId, request: &Request) {
        let mut wait = EngineWait::default();
        match request {
            Request::Register(register) => {
                self.note_default_provider(&register.r#type, route_of!(register));
                wait.needs_a_step = true;
            }
            Request::Read(read) => {
                self.note_default_provider(&read.r#type, route_of!(read));
                wait.needs_a_step = true;
            }
            Request::Outputs(outputs) => {
                wait.outputs_of = self.entities.by_urn.get(&outputs.urn).copied();
                wait.needs_a_step = true;
            }
            Request::Exists(exists) => {
                wait.needs_a_step = self.note_default_provider(&exists.r#type, route_of!(exists));
            }
            // A provider may register resources while it serves a method.
            Request::Call(_) => wait.needs_a_step = true,
            Request::Invoke(invoke) => {
                wait.needs_a_step = self.note_default_provider(&invoke.tok, route_of!(invoke));
                let resources = invoke.depends_on.iter().filter_map(|urn| self.entities.by_urn.get(urn).copied());
                wait.components = resources.filter(|id| self.entities[*id].is_component()).collect();
                if self.barriers.invoke_transforms.is_empty() {
                    *self.wire.holds.past_transforms.entry(invoke.tok.clone()).or_default() += 1;
                }
            }
            _ => {}
        }
        self.wire.holds.waits.insert(id, wait);
    }

    /// Notes the default provider that a request uses, and returns whether no earlier request has used it.
    fn note_default_provider(&mut self, token: &str, route: Route) -> bool {
        let Route { version, download_url, package_ref, provider } = route;
        let key = format!("{} {version} {download_url} {package_ref}", package_of(token));
        let key_bytes = key.len() as u64;
        let is_new = provider.is_empty() && self.wire.holds.default_providers.insert(key);
        if is_new {
            self.entities.bytes += key_bytes;
        }
        is_new
    }

    /// Notes that the engine has answered the request of this entity.
    pub(crate) fn release_hold(&mut self, id: EntityId) {
        let holds = &mut self.wire.holds;
        holds.waits.remove(&id);
        if let EntityKind::Query(query) = &self.entities[id].kind
            && let Some(count) = holds.past_transforms.get_mut(&query.token)
        {
            *count -= 1;
            if *count == 0 {
                holds.past_transforms.remove(&query.token);
            }
        }
    }

    /// Notes that a call has been answered without a failure.
    pub(super) fn note_answered(&mut self, call: &OpenCall) {
        if let Changeable::Invoke(invoke) = &call.changeable
            && self.barriers.invoke_transforms.last() == Some(&call.context.callback)
        {
            *self.wire.holds.past_transforms.entry(invoke.token.clone()).or_default() += 1;
        }
    }

    /// Whether a timer, a host call or a request will bring the guest an event while its open calls stay open.
    pub(crate) fn can_wake_open_calls(&self) -> bool {
        if !self.timers.is_empty() {
            return true;
        }
        let held = self.held_by_open_calls();
        let mut invokes: HashMap<&str, usize> = HashMap::new();
        for purpose in self.outstanding.values() {
            let id = match purpose {
                ReplyPurpose::Entity(id) => *id,
                ReplyPurpose::HostCall(..) => return true,
                _ => continue,
            };
            if id == STACK || self.is_held(id, &held) {
                continue;
            }
            match &self.entities[id].kind {
                EntityKind::Query(query) if query.kind == QueryKind::Invoke && !held.invokes.is_empty() => {
                    *invokes.entry(&query.token).or_default() += 1;
                }
                // The guest gets no reply for the stack's outputs.
                EntityKind::Body { .. } => {}
                _ => return true,
            }
        }
        invokes.into_iter().any(|(token, outstanding)| {
            let in_a_transform = held.invokes.get(token).copied().unwrap_or(0);
            outstanding > in_a_transform && self.wire.holds.past_transforms.contains_key(token)
        })
    }

    fn is_held(&self, id: EntityId, held: &Held) -> bool {
        let entity = &self.entities[id];
        let is_remote = entity.resource().is_some_and(|resource| resource.kind == ResourceKind::Remote);
        let is_method = matches!(&entity.kind, EntityKind::Query(query) if query.kind == QueryKind::Method);
        if held.resources.contains(&id) || (is_remote && held.all_providers_code) || (is_method && held.methods) {
            return true;
        }
        let Some(wait) = self.wire.holds.waits.get(&id) else { return false };
        (wait.needs_a_step && held.all_steps)
            || wait.outputs_of.is_some_and(|component| held.resources.contains(&component))
            || wait.components.iter().any(|component| held.ancestors.contains(component))
    }

    fn held_by_open_calls(&self) -> Held<'_> {
        // The engine takes no new steps once it is deleting.
        let mut held = Held { all_steps: !self.judge.is_running(), ..Held::default() };
        // Each open hook occupies one of the engine's step workers.
        let mut busy_workers = 0;
        for call in self.calls.values() {
            let is_hook = matches!(call.kind, CallbackKind::Hook | CallbackKind::ErrorHook);
            busy_workers += i32::from(is_hook);
            // A migration runs in the loop that starts every step.
            held.all_steps |= call.kind == CallbackKind::StateMigration;
            if let Changeable::Invoke(invoke) = &call.changeable {
                *held.invokes.entry(&invoke.token).or_default() += 1;
                let is_foreign = !self.awaited().any(|id| self.is_invoke_of(id, &invoke.token));
                held.all_providers_code |= is_foreign;
                held.methods |= is_foreign;
            }
            let Some(urn) = &call.context.urn else { continue };
            match self.entities.by_urn.get(urn) {
                Some(&id) => {
                    held.resources.insert(id);
                    // A hook on a component's outputs runs in the loop that starts every step.
                    held.all_steps |= is_hook && self.entities[id].is_component() && !self.entities[id].state.is_open();
                }
                None => self.hold_makers_of(urn, call, &mut held),
            }
        }
        held.all_steps |= (1..=busy_workers).contains(&self.features.parallel);
        for id in &held.resources {
            let parent_of =
                |&id: &EntityId| if id == STACK { None } else { Some(self.entities[id].resource()?.parent) };
            for ancestor in successors(Some(*id), parent_of) {
                if !held.ancestors.insert(ancestor) {
                    break;
                }
            }
        }
        held
    }

    /// Holds the requests that may have led to a call on a resource that the guest has not registered.
    fn hold_makers_of(&self, urn: &str, call: &OpenCall, held: &mut Held) {
        let is_remote = |id: &EntityId| self.entities[*id].resource().is_some_and(|it| it.kind == ResourceKind::Remote);
        held.methods = true;
        if let Changeable::Resource(request) = &call.changeable
            && let Some(parent) = self.entities.by_urn.get(&request.parent)
            && is_remote(parent)
        {
            held.resources.insert(*parent);
            return;
        }
        // A URN has its ancestors' types, and not their names.
        let types = Urn::parse(urn).unwrap_or_default().qualified_type;
        let may_be_ancestor = |id: &EntityId| {
            let own = self.entities[*id].urn().and_then(Urn::parse).unwrap_or_default().qualified_type;
            types.strip_prefix(own).is_some_and(|rest| rest.starts_with('$'))
        };
        let makers = Vec::from_iter(self.awaited().filter(is_remote).filter(may_be_ancestor));
        if makers.is_empty() {
            held.all_providers_code = true;
            // A hook may also be on an old resource, which any replacement can be deleting.
            held.all_steps |= matches!(call.kind, CallbackKind::Hook | CallbackKind::ErrorHook);
        }
        held.resources.extend(makers);
    }

    /// The entities whose requests the engine has not answered.
    fn awaited(&self) -> impl Iterator<Item = EntityId> {
        self.wire.holds.waits.keys().copied()
    }

    fn is_invoke_of(&self, id: EntityId, token: &str) -> bool {
        matches!(&self.entities[id].kind, EntityKind::Query(query) if query.token == token)
    }
}
