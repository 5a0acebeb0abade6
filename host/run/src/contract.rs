//! The types that cross between a guest and its run. They mirror `types` in the WIT, which explains them.

pub use wardian_report::Site;
pub use wardian_value::{Content, EntityId, Identity, Node, Reference, Value};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FailureId(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallId(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TaskKind {
    Main,
    Spawned,
    Map,
    Then,
    Relay,
    Callback,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Activity {
    pub kind: TaskKind,
    pub site: Site,
}

#[derive(Debug, Clone)]
pub struct Origin {
    pub site: Site,
    pub owner: EntityId,
    pub call: Option<CallId>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ResourceKind {
    Custom,
    Component,
    Remote,
    Read,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum QueryKind {
    Invoke,
    Method,
    Exists,
    Host,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CallbackKind {
    Transform,
    StackTransform,
    InvokeTransform,
    Hook,
    ErrorHook,
    StateMigration,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct UnknownSource {
    pub entity: EntityId,
    pub property: String,
}

#[derive(Debug, Clone)]
pub enum Gap {
    Unknown(Option<UnknownSource>),
    Failure(FailureId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Severity {
    Debug,
    Info,
    Warning,
}

#[derive(Debug, Clone)]
pub struct Deployment {
    pub organization: String,
    pub project: String,
    pub stack: String,
    pub preview: bool,
    pub root_directory: String,
    pub program_directory: String,
}

#[derive(Debug, Clone)]
pub struct Setting {
    pub text: String,
    pub parsed: Option<Value>,
    pub secret: bool,
}

#[derive(Debug, Clone)]
pub enum Event {
    Reply { entity: EntityId, outcome: Result<Value, (FailureId, String)> },
    Call { id: CallId, callback: EntityId, arguments: Value },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Waiting,
    Complete,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum WaitTarget {
    Entity(EntityId),
    Task(u32),
    Deferred(u32),
}

#[derive(Debug, Clone)]
pub struct Wait {
    pub target: WaitTarget,
    pub label: String,
    pub site: Option<Site>,
}

#[derive(Debug, Clone)]
pub struct Task {
    pub id: u32,
    pub activity: Activity,
    pub submits: Option<EntityId>,
    pub waits: Vec<Wait>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Setter {
    Held(Option<u32>),
    Dropped,
    DroppedAfterGap,
}

#[derive(Debug, Clone)]
pub struct Deferred {
    pub id: u32,
    pub site: Site,
    pub setter: Setter,
}

#[derive(Debug, Clone, Default)]
pub struct Snapshot {
    pub tasks: Vec<Task>,
    pub deferreds: Vec<Deferred>,
}
