//! The entity table: everything that the guest has declared, and the state of each.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::{Index, IndexMut};

use wardian_proto::Struct;

use crate::contract::{
    CallId, CallbackKind, EntityId, FailureId, Identity, Origin, QueryKind, ResourceKind, Site, Value,
};
use crate::inheritance::{AttachedChild, Inheritance};
use crate::waits::Submission;

/// The root resource.
pub(crate) const STACK: EntityId = EntityId(0);

/// How many characters of a name a report shows. One name can be in any number of reports.
pub(crate) const NAME_SHOWN: usize = 500;

pub(crate) struct Entity {
    pub kind: EntityKind,
    pub site: Site,
    /// The component in whose body it was declared.
    pub owner: EntityId,
    /// The callback call in which it was declared, if any.
    pub call: Option<CallId>,
    pub state: EntityState,
    /// The entities to look at again when this one's state changes.
    pub waiters: Vec<EntityId>,
    /// The bytes that are charged to the memory limit until the entity ends.
    pub charged_bytes: u64,
    /// Whether it came through the interface `wire`, so that its replies and calls are the engine's own messages.
    pub is_wire: bool,
}

pub(crate) enum EntityState {
    Draft,
    /// Submitted, and held until other entities are ready.
    Waiting(Box<Submission>),
    /// The engine or a timer is at work on it.
    Working,
    Done,
    /// Withdrawn, because an unknown kept the code that held it from running.
    Omitted,
    /// The entity itself failed.
    Failed(FailureId),
    /// Something that it needed failed.
    Skipped(FailureId),
}

impl EntityState {
    pub fn is_open(&self) -> bool {
        matches!(self, EntityState::Draft | EntityState::Waiting(_) | EntityState::Working)
    }
}

pub(crate) enum EntityKind {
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
    /// A request through `wire` that is none of the above.
    Message {
        /// Its name in reports.
        subject: String,
    },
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
    pub inheritance: Inheritance,
    /// Its children that are not members of its body, in the order in which they were attached.
    pub attached: Vec<AttachedChild>,
    /// Kept until the engine replies, since an input stands in for a missing output of the same name.
    pub inputs: Struct,
    /// If so, the provider leaves out the outputs that it would have computed from them.
    pub has_unknown_inputs: bool,
    /// Whether the engine has said that this preview updates it.
    pub is_updated: bool,
}

pub(crate) struct Query {
    pub kind: QueryKind,
    pub token: String,
    /// The marks that its result inherits from its arguments.
    pub marks: Marks,
    /// The marks of its arguments, if the engine is to put them on the values that they belong to.
    pub left_to_engine: Marks,
    /// How many resources the engine was told that its arguments depend on.
    pub dependency_count: usize,
    /// Whether its provider's configuration can be unknown in a preview.
    pub may_be_unconfigured: bool,
}

impl Query {
    pub fn new(kind: QueryKind, token: String) -> Self {
        Self {
            kind,
            token,
            marks: Marks::default(),
            left_to_engine: Marks::default(),
            dependency_count: 0,
            may_be_unconfigured: kind == QueryKind::Method,
        }
    }
}

/// What a value carries besides its content: whether it is secret, and the resources that it depends on.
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
    /// The guest's own token for it, if it came through `wire`.
    pub guest_token: String,
}

impl Callback {
    pub fn new(kind: CallbackKind, name: String) -> Self {
        Self { kind, name, ignores_errors: false, listed: BTreeSet::new(), guest_token: String::new() }
    }
}

impl Entity {
    pub fn resource(&self) -> Option<&Resource> {
        match &self.kind {
            EntityKind::Resource(resource) => Some(resource),
            _ => None,
        }
    }

    pub fn resource_mut(&mut self) -> Option<&mut Resource> {
        match &mut self.kind {
            EntityKind::Resource(resource) => Some(resource),
            _ => None,
        }
    }

    pub fn callback(&self) -> Option<&Callback> {
        match &self.kind {
            EntityKind::Callback(callback) => Some(callback),
            _ => None,
        }
    }

    /// The body, if this is a local component.
    pub fn body(&self) -> Option<EntityId> {
        self.resource()?.body
    }

    pub fn members(&self) -> &[EntityId] {
        match &self.kind {
            EntityKind::Body { members, .. } => members,
            _ => &[],
        }
    }

    /// Whether this is a local or a remote component. A dependency on a component includes its children.
    pub fn is_component(&self) -> bool {
        self.resource().is_some_and(|resource| matches!(resource.kind, ResourceKind::Component | ResourceKind::Remote))
    }

    /// Its URN, once it has been sent.
    pub fn urn(&self) -> Option<&str> {
        match &self.kind {
            EntityKind::Resource(resource) => resource.urn.as_deref(),
            EntityKind::Foreign { urn } => Some(urn),
            _ => None,
        }
    }
}

#[derive(Default)]
pub(crate) struct Entities {
    all: Vec<Entity>,
    /// This run's resources that have been sent to the engine.
    pub by_urn: HashMap<String, EntityId>,
    /// Hooks and error hooks, by name.
    pub hooks: HashMap<String, EntityId>,
    foreign: HashMap<String, EntityId>,
    /// The table's approximate size in memory, apart from each entity's `charged_bytes`.
    pub bytes: u64,
}

impl Entities {
    pub fn add(&mut self, kind: EntityKind, origin: Origin, state: EntityState) -> EntityId {
        let Origin { site, owner, call } = origin;
        let extra_bytes = match &kind {
            EntityKind::Resource(resource) => size_of::<Resource>() + resource.type_token.len() + resource.name.len(),
            EntityKind::Foreign { urn: text }
            | EntityKind::Export { name: text, .. }
            | EntityKind::Query(Query { token: text, .. })
            | EntityKind::Package { plugin: text, .. }
            | EntityKind::Message { subject: text }
            | EntityKind::Callback(Callback { name: text, .. }) => text.len(),
            EntityKind::Body { .. } | EntityKind::Timer => 0,
        };
        self.bytes += (size_of::<Entity>() + site.file.len() + extra_bytes) as u64;
        self.all.push(Entity { kind, site, owner, call, state, waiters: Vec::new(), charged_bytes: 0, is_wire: false });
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

    /// An entity's name in reports.
    pub fn describe(&self, id: EntityId) -> String {
        let entity = &self[id];
        match &entity.kind {
            EntityKind::Resource(_) if id == STACK => "the stack".into(),
            EntityKind::Resource(resource) => {
                format!("resource `{:.NAME_SHOWN$}` ({:.NAME_SHOWN$})", resource.name, resource.type_token)
            }
            EntityKind::Foreign { urn } => format!("resource `{urn}`"),
            EntityKind::Body { .. } => format!("the outputs of {}", self.describe(entity.owner)),
            EntityKind::Export { name, .. } => format!("output `{name}` of {}", self.describe(entity.owner)),
            EntityKind::Query(Query { kind, token, .. }) => match kind {
                QueryKind::Invoke => format!("invoke `{token}`"),
                QueryKind::Method => format!("method `{token}`"),
                QueryKind::Exists => format!("the check for a `{token}`"),
                QueryKind::Host => match token.as_str() {
                    "http" => "an HTTP request".into(),
                    "command" | "process" => "a command".into(),
                    "zip" => "a zip file".into(),
                    "require-version" => "the check of the Pulumi CLI's version".into(),
                    _ => format!("the host's service `{token}`"),
                },
            },
            EntityKind::Package { plugin, .. } => format!("package `{plugin}`"),
            EntityKind::Callback(Callback { kind, name, .. }) => match kind {
                CallbackKind::Transform => "a transform".into(),
                CallbackKind::StackTransform => "a stack transform".into(),
                CallbackKind::InvokeTransform => "an invoke transform".into(),
                CallbackKind::Hook => format!("hook `{name:.NAME_SHOWN$}`"),
                CallbackKind::ErrorHook => format!("error hook `{name:.NAME_SHOWN$}`"),
                CallbackKind::StateMigration => "a state migration".into(),
            },
            EntityKind::Timer => "a timer".into(),
            EntityKind::Message { subject } => subject.clone(),
        }
    }
}

impl wardian_proto::Intern for Entities {
    /// A URN from the engine always becomes a `Foreign` entity, even if it names one of this run's resources. The
    /// engine has registered that resource, so nothing needs to wait for it, even if its reply is still on the way.
    fn intern(&mut self, urn: &str) -> EntityId {
        if let Some(id) = self.foreign.get(urn) {
            return *id;
        }
        let origin = Origin { site: Site::default(), owner: STACK, call: None };
        let id = self.add(EntityKind::Foreign { urn: urn.into() }, origin, EntityState::Done);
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
