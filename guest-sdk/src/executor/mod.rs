//! A single-threaded executor that knows what each of its tasks waits for.

pub(crate) mod exposure;
#[allow(unsafe_code)]
mod hash_keys;
pub(crate) mod inspect;
pub(crate) mod orphans;
pub(crate) mod reactor;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::panic::Location;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Wake, Waker};

pub(crate) use self::exposure::Exposure;
use crate::boundary::wit::{self, TaskKind};
use crate::callback::Installed;
use crate::data::Data;
use crate::output::{Marks, Output, Watched};

/// A place in the program's source.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Site {
    pub file: &'static str,
    pub line: u32,
    pub column: u32,
}

impl Site {
    #[track_caller]
    pub(crate) fn caller() -> Self {
        let location = Location::caller();
        Self { file: location.file(), line: location.line(), column: location.column() }
    }

    pub(crate) fn to_wit(self) -> wit::Site {
        wit::Site { file: self.file.into(), line: self.line, column: self.column }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Activity {
    pub kind: TaskKind,
    pub site: Site,
}

impl Activity {
    #[track_caller]
    pub fn here(kind: TaskKind) -> Self {
        Self { kind, site: Site::caller() }
    }

    pub fn to_wit(self) -> wit::Activity {
        wit::Activity { kind: self.kind, site: self.site.to_wit() }
    }
}

/// What a task inherits from the code that made it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scope {
    /// The component whose body made it, or 0 for the stack.
    pub owner: u32,
    pub call: Option<Call>,
    /// It is, or comes from, a `map`.
    pub pure: bool,
}

/// One invocation of a callback by the engine.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Call {
    pub id: u32,
    pub callback: u32,
}

impl Scope {
    pub fn current() -> Self {
        with(|runtime| runtime.scope)
    }

    pub fn origin(self, site: Site) -> wit::Origin {
        wit::Origin { site: site.to_wit(), owner: self.owner, call: self.call.map(|call| call.id) }
    }

    pub fn enter<T>(self, body: impl FnOnce() -> T) -> T {
        let outer = with(|runtime| std::mem::replace(&mut runtime.scope, self));
        let result = body();
        with(|runtime| runtime.scope = outer);
        result
    }
}

pub(crate) struct Task {
    /// Taken out while it is polled.
    future: Option<Pin<Box<dyn Future<Output = ()>>>>,
    waker: Waker,
    queued: bool,
    scope: Scope,
    pub activity: Activity,
    pub submits: Option<u32>,
    /// The outputs that it is waiting for. A wait that is over leaves a hole.
    pub waits: Vec<Option<Wait>>,
    /// The marks of all that it has awaited, which its result carries.
    pub awaited: Vec<Marks>,
    pub exposure: Exposure,
    hash_key: u64,
}

pub(crate) struct Wait {
    pub on: Rc<dyn Watched>,
    pub label: Rc<str>,
    pub site: Option<Site>,
}

/// What becomes of a wake.
#[derive(Default)]
pub(crate) enum Wakes {
    #[default]
    Run,
    /// Something is being dropped unrun. Those that it wakes are only noted, since they would mistake that for an end.
    Note(Vec<u32>),
}

#[derive(Default)]
pub(crate) struct Runtime {
    /// By ID. IDs are never used again, so a late waker does no harm.
    tasks: Vec<Option<Box<Task>>>,
    live: usize,
    /// The most that `live` has been.
    peak: usize,
    ready: VecDeque<u32>,
    wakes: Wakes,
    current: Option<u32>,
    scope: Scope,
    pub orphans: orphans::Orphans,
    pub replies: BTreeMap<u32, Output<Data>>,
    /// The unanswered queries that have a secret among their arguments.
    pub secret_queries: BTreeSet<u32>,
    /// The values that have been through `to_plain`.
    revealed: Vec<Data>,
    /// Whether any of the program's code has had an output's value, a callback's arguments or a secret of its own.
    has_given_values: bool,
    pub callbacks: BTreeMap<u32, Rc<Installed>>,
}

thread_local! {
    static RUNTIME: RefCell<Runtime> = RefCell::default();
}

/// None of the user's code may run in `access`, and that includes dropping the user's values.
pub(crate) fn with<T>(access: impl FnOnce(&mut Runtime) -> T) -> T {
    RUNTIME.with_borrow_mut(access)
}

impl Runtime {
    pub fn task(&mut self, id: u32) -> Option<&mut Task> {
        self.tasks.get_mut(id as usize)?.as_deref_mut()
    }

    pub fn current_id(&self) -> Option<u32> {
        self.current
    }

    pub fn current(&mut self) -> Option<&mut Task> {
        self.task(self.current?)
    }

    fn raise_peak(&mut self) -> u32 {
        self.peak += 1;
        self.peak as u32
    }

    fn wake(&mut self, id: u32) {
        if let Wakes::Note(woken) = &mut self.wakes {
            woken.push(id);
        } else if let Some(task) = self.task(id).filter(|task| !task.queued) {
            task.queued = true;
            self.ready.push_back(id);
        }
    }
}

struct TaskWaker(u32);

impl Wake for TaskWaker {
    fn wake(self: Arc<Self>) {
        with(|runtime| runtime.wake(self.0));
    }
}

/// Queues a task in the current scope, and returns its ID. It first runs once the present one has yielded.
pub(crate) fn spawn(activity: Activity, submits: Option<u32>, future: Pin<Box<dyn Future<Output = ()>>>) -> u32 {
    if let Some(peak) = with(|runtime| (runtime.live == runtime.peak).then(|| runtime.raise_peak())) {
        crate::boundary::host().tasks_peaked(peak, activity.site.to_wit());
    }
    let exposure = Exposure::current();
    with(|runtime| {
        let id = runtime.tasks.len() as u32;
        runtime.tasks.push(Some(Box::new(Task {
            future: Some(future),
            waker: Arc::new(TaskWaker(id)).into(),
            queued: true,
            scope: Scope { pure: runtime.scope.pure || activity.kind == TaskKind::Map, ..runtime.scope },
            activity,
            submits,
            waits: Vec::new(),
            awaited: Vec::new(),
            exposure,
            hash_key: hash_keys::FIRST_KEY,
        })));
        runtime.live += 1;
        runtime.ready.push_back(id);
        id
    })
}

/// Runs tasks until none is ready.
fn run() -> wit::Progress {
    while let Some(id) = with(|runtime| runtime.ready.pop_front()) {
        let entered = with(|runtime| {
            let task = runtime.task(id)?;
            task.queued = false;
            let (future, waker, scope) = (task.future.take()?, task.waker.clone(), task.scope);
            let hash_key = task.hash_key;
            (runtime.current, runtime.scope) = (Some(id), scope);
            Some((future, waker, hash_key))
        });
        let Some((mut future, waker, mut hash_key)) = entered else { continue };
        if hash_keys::with_key(&mut hash_key, || future.as_mut().poll(&mut Context::from_waker(&waker))).is_ready() {
            drop(future);
            drop(remove(id));
        } else {
            with(|runtime| {
                if let Some(task) = runtime.task(id) {
                    task.future = Some(future);
                    task.hash_key = hash_key;
                }
            });
        }
        orphans::settle();
        with(|runtime| runtime.current = None);
    }
    if with(|runtime| runtime.live) == 0 { wit::Progress::Complete } else { wit::Progress::Waiting }
}

fn remove(id: u32) -> Option<Box<Task>> {
    with(|runtime| {
        let task = runtime.tasks.get_mut(id as usize)?.take()?;
        runtime.live -= 1;
        Some(task)
    })
}

/// Drops code that will never run, and returns the tasks that this would have woken.
pub(crate) fn drop_unrun<T>(code: T) -> Vec<u32> {
    let outer = with(|runtime| std::mem::replace(&mut runtime.wakes, Wakes::Note(Vec::new())));
    drop(code);
    match with(|runtime| std::mem::replace(&mut runtime.wakes, outer)) {
        Wakes::Note(woken) => woken,
        Wakes::Run => Vec::new(),
    }
}
