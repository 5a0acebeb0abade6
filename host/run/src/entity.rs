//! The run's books: everything that was declared, and how far each has come.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::{Index, IndexMut};

use wardian_proto::Struct;

use crate::contract::{
    CallId, CallbackKind, EntityId, FailureId, Identity, Origin, QueryKind, ResourceKind, Site, Value,
};
use crate::inheritance::{Attached, Heritage};
use crate::waits::Submission;

/// The root resource.
pub(crate) const STACK: EntityId = EntityId(0);

/// How many characters of a name a report shows. One name can be in any number of reports.
pub(crate) const NAME_SHOWN: usize = 500;

pub(crate) struct Entity {
    pub subject: Subject,
    pub site: Site,
    pub owner: EntityId,
    pub call: Option<CallId>,
    pub state: State,
    /// The entities to look at again when this one's state changes.
    pub waiters: Vec<EntityId>,
    /// The bytes that it counts for until it ends.
    pub held: u64,
}

pub(crate) enum State {
    Draft,
    /// Submitted, and held until other entities are ready.
    Waiting(Box<Submission>),
    /// The engine or a timer is at work on it.
    Working,
    Done,
    /// Withdrawn, because an unknown kept the code that held it from running.
    Omitted,
    /// It is itself what failed.
    Failed(FailureId),
    /// Something that it needed failed.
    Skipped(FailureId),
}

impl State {
    pub fn is_open(&self) -> bool {
        matches!(self, State::Draft | State::Waiting(_) | State::Working)
    }
}

pub(crate) enum Subject {
    Resource(Box<Resource>),
    /// A resource that only the engine has told us of.
    Foreign {
        urn: String,
    },
    /// A component's members and outputs. Sealing it submits it, and it is done when its outputs are registered.
    Body {
        members: Vec<EntityId>,
        exports: BTreeMap<String, EntityId>,
    },
    Export {
        name: String,
        value: Option<Value>,
    },
    Query(Query),
    Package {
        plugin: String,
        reference: String,
    },
    Callback(Callback),
    Timer,
}

pub(crate) struct Resource {
    pub kind: ResourceKind,
    pub type_token: String,
    pub name: String,
    pub parent: EntityId,
    /// How many components' bodies it is in.
    pub depth: u32,
    pub body: Option<EntityId>,
    /// Set when it is sent.
    pub urn: Option<String>,
    pub id: Identity,
    pub heritage: Heritage,
    /// Its children that are not members of its body, in the order in which they became so.
    pub attached: Vec<Attached>,
    /// Kept while it is at the engine, since an input stands in for an output of the same name that is missing.
    pub inputs: Struct,
    /// A provider leaves out what it would have computed from an unknown.
    pub has_unknown_inputs: bool,
    /// Whether the engine has said that this preview updates it.
    pub is_updated: bool,
}

pub(crate) struct Query {
    pub kind: QueryKind,
    pub token: String,
    /// The marks that its result takes over from its arguments.
    pub marks: Marks,
    /// The marks of its arguments, if the engine is to put them on the values that they belong to.
    pub left_to_engine: Marks,
    /// How many resources the engine was told that its arguments depend on.
    pub sources: usize,
    /// Whether its provider's configuration can be unknown in a preview.
    pub may_be_unconfigured: bool,
}

#[derive(Default)]
pub(crate) struct Marks {
    pub secret: bool,
    pub dependencies: Vec<EntityId>,
}

pub(crate) struct Callback {
    pub kind: CallbackKind,
    pub name: String,
    pub ignores_errors: bool,
    /// The entities that it listed as needs, and so may use.
    pub listed: BTreeSet<EntityId>,
}

impl Entity {
    pub fn resource(&self) -> Option<&Resource> {
        match &self.subject {
            Subject::Resource(resource) => Some(resource),
            _ => None,
        }
    }

    pub fn resource_mut(&mut self) -> Option<&mut Resource> {
        match &mut self.subject {
            Subject::Resource(resource) => Some(resource),
            _ => None,
        }
    }

    pub fn callback(&self) -> Option<&Callback> {
        match &self.subject {
            Subject::Callback(callback) => Some(callback),
            _ => None,
        }
    }

    /// The body, if this is a local component.
    pub fn body(&self) -> Option<EntityId> {
        self.resource()?.body
    }

    pub fn members(&self) -> &[EntityId] {
        match &self.subject {
            Subject::Body { members, .. } => members,
            _ => &[],
        }
    }

    /// Whether to depend on it is to depend on its children.
    pub fn is_component(&self) -> bool {
        self.resource().is_some_and(|it| matches!(it.kind, ResourceKind::Component | ResourceKind::Remote))
    }

    /// Its URN, once it has been sent.
    pub fn urn(&self) -> Option<&str> {
        match &self.subject {
            Subject::Resource(resource) => resource.urn.as_deref(),
            Subject::Foreign { urn } => Some(urn),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(crate) struct Entities {
    all: Vec<Entity>,
    /// Our resources that have been sent.
    pub by_urn: HashMap<String, EntityId>,
    /// Hooks and error hooks, by name.
    pub hooks: HashMap<String, EntityId>,
    foreign: HashMap<String, EntityId>,
    /// About what all of this takes in memory, apart from what each holds.
    pub bytes: u64,
}

impl Entities {
    pub fn add(&mut self, subject: Subject, origin: Origin, state: State) -> EntityId {
        let Origin { site, owner, call } = origin;
        let own = match &subject {
            Subject::Resource(resource) => size_of::<Resource>() + resource.type_token.len() + resource.name.len(),
            Subject::Foreign { urn: text }
            | Subject::Export { name: text, .. }
            | Subject::Query(Query { token: text, .. })
            | Subject::Package { plugin: text, .. }
            | Subject::Callback(Callback { name: text, .. }) => text.len(),
            Subject::Body { .. } | Subject::Timer => 0,
        };
        self.bytes += (size_of::<Entity>() + site.file.len() + own) as u64;
        self.all.push(Entity { subject, site, owner, call, state, waiters: Vec::new(), held: 0 });
        EntityId(self.all.len() as u32 - 1)
    }

    /// The ID that the next entity gets.
    pub fn next_id(&self) -> EntityId {
        EntityId(self.all.len() as u32)
    }

    /// Looks up an ID that comes from the guest.
    pub fn get(&self, id: EntityId) -> Option<&Entity> {
        self.all.get(id.0 as usize)
    }

    pub fn iter(&self) -> impl Iterator<Item = (EntityId, &Entity)> {
        (0..).map(EntityId).zip(&self.all)
    }

    /// What a report calls an entity.
    pub fn describe(&self, id: EntityId) -> String {
        let entity = &self[id];
        match &entity.subject {
            Subject::Resource(_) if id == STACK => "the stack".into(),
            Subject::Resource(resource) => {
                format!("resource `{:.NAME_SHOWN$}` ({:.NAME_SHOWN$})", resource.name, resource.type_token)
            }
            Subject::Foreign { urn } => format!("resource `{urn}`"),
            Subject::Body { .. } => format!("the outputs of {}", self.describe(entity.owner)),
            Subject::Export { name, .. } => format!("output `{name}` of {}", self.describe(entity.owner)),
            Subject::Query(Query { kind, token, .. }) => match kind {
                QueryKind::Invoke => format!("invoke `{token}`"),
                QueryKind::Method => format!("method `{token}`"),
                QueryKind::Exists => format!("the check for a `{token}`"),
                QueryKind::Host => match token.as_str() {
                    "http" => "an HTTP request".into(),
                    "command" => "a command".into(),
                    "require-version" => "the check of the Pulumi CLI's version".into(),
                    _ => format!("the host's service `{token}`"),
                },
            },
            Subject::Package { plugin, .. } => format!("package `{plugin}`"),
            Subject::Callback(Callback { kind, name, .. }) => match kind {
                CallbackKind::Transform => "a transform".into(),
                CallbackKind::StackTransform => "a stack transform".into(),
                CallbackKind::InvokeTransform => "an invoke transform".into(),
                CallbackKind::Hook => format!("hook `{name:.NAME_SHOWN$}`"),
                CallbackKind::ErrorHook => format!("error hook `{name:.NAME_SHOWN$}`"),
                CallbackKind::StateMigration => "a state migration".into(),
            },
            Subject::Timer => "a timer".into(),
        }
    }
}

impl wardian_proto::Intern for Entities {
    /// A URN from the engine is never taken for a resource of ours: the engine has registered it, so nothing needs to wait
    /// for it, even if our reply is still on its way.
    fn intern(&mut self, urn: &str) -> EntityId {
        if let Some(id) = self.foreign.get(urn) {
            return *id;
        }
        let origin = Origin { site: Site::default(), owner: STACK, call: None };
        let id = self.add(Subject::Foreign { urn: urn.into() }, origin, State::Done);
        self.foreign.insert(urn.into(), id);
        id
    }
}

impl Index<EntityId> for Entities {
    type Output = Entity;

    fn index(&self, id: EntityId) -> &Entity {
        &self.all[id.0 as usize]
    }
}

impl IndexMut<EntityId> for Entities {
    fn index_mut(&mut self, id: EntityId) -> &mut Entity {
        &mut self.all[id.0 as usize]
    }
}
