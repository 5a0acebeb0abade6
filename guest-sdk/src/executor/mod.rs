//! A single-threaded executor that knows what each of its tasks waits for.

pub(crate) mod exposure;
pub(crate) mod handles;
#[allow(unsafe_code)]
mod hash_keys;
pub(crate) mod inspect;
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
use crate::callback::InstalledCallback;
use crate::data::Data;
use crate::output::{AnyOutput, Failure, Marks, Output};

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

/// The kind of a task, and the line that created the task.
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

/// What a task inherits from the code that created it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scope {
    /// The component whose body created the task, or 0 for the stack.
    pub owner: u32,
    /// The callback invocation that the task belongs to, if any.
    pub call: Option<Invocation>,
    /// Whether the task runs a `map` callback, or was created by such a task.
    pub in_map: bool,
}

/// One invocation of a callback by the engine.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Invocation {
    pub id: u32,
    pub callback: u32,
}

impl Scope {
    pub fn current() -> Self {
        with_runtime(|runtime| runtime.scope)
    }

    pub fn origin(self, site: Site) -> wit::Origin {
        wit::Origin { site: site.to_wit(), owner: self.owner, call: self.call.map(|call| call.id) }
    }

    pub fn enter<T>(self, body: impl FnOnce() -> T) -> T {
        let outer = with_runtime(|runtime| std::mem::replace(&mut runtime.scope, self));
        let result = body();
        with_runtime(|runtime| runtime.scope = outer);
        result
    }
}

pub(crate) struct Task {
    /// `None` while the future is being polled.
    future: Option<Pin<Box<dyn Future<Output = ()>>>>,
    waker: Waker,
    queued: bool,
    scope: Scope,
    pub activity: Activity,
    /// The draft that the task will submit, if any.
    pub submits: Option<u32>,
    /// The outputs that the task is waiting for. A wait that has ended leaves `None` in its slot.
    pub waits: Vec<Option<Wait>>,
    /// The marks of every output that the task has awaited. The task's result carries these marks.
    pub awaited: Vec<Marks>,
    pub exposure: Exposure,
    hash_key: u64,
}

pub(crate) struct Wait {
    pub on: Rc<dyn AnyOutput>,
    pub label: Rc<str>,
    pub site: Option<Site>,
}

/// What happens to a task that is woken.
#[derive(Default)]
pub(crate) enum WakeMode {
    /// The task is queued to run.
    #[default]
    Queue,
    /// The task is only recorded here. This applies while code that never ran is being dropped, because a task that ran
    /// then would mistake the drop for that code's normal end.
    Record(Vec<u32>),
}

#[derive(Default)]
pub(crate) struct Runtime {
    /// Indexed by task ID. IDs are never reused, so a late waker does no harm.
    tasks: Vec<Option<Box<Task>>>,
    live: usize,
    /// The highest value that `live` has had.
    peak: usize,
    ready: VecDeque<u32>,
    wake_mode: WakeMode,
    current: Option<u32>,
    scope: Scope,
    pub handles: handles::HandleTracker,
    pub replies: BTreeMap<u32, Output<Data>>,
    /// The unanswered queries that have a secret among their arguments.
    pub secret_queries: BTreeSet<u32>,
    /// The values that have been through `to_plain`.
    revealed: Vec<Data>,
    /// Whether any of the program's code has received an output's value or a callback's arguments, or has made a
    /// secret.
    has_given_values: bool,
    pub callbacks: BTreeMap<u32, Rc<InstalledCallback>>,
    /// The failure of [`halt`](crate::error::halt).
    pub halted_by: Option<Failure>,
}

thread_local! {
    static RUNTIME: RefCell<Runtime> = RefCell::default();
}

/// Borrows the runtime. No user code may run inside `access`, which therefore must not drop the user's values either.
pub(crate) fn with_runtime<T>(access: impl FnOnce(&mut Runtime) -> T) -> T {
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
        if let WakeMode::Record(woken) = &mut self.wake_mode {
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
        with_runtime(|runtime| runtime.wake(self.0));
    }
}

/// Queues a task in the current scope, and returns its ID. The new task first runs after the current task has yielded.
pub(crate) fn spawn(activity: Activity, submits: Option<u32>, future: Pin<Box<dyn Future<Output = ()>>>) -> u32 {
    if with_runtime(|runtime| runtime.live == runtime.peak) {
        let peak = with_runtime(Runtime::raise_peak);
        crate::boundary::host().tasks_peaked(peak, activity.site.to_wit());
    }
    let exposure = Exposure::current();
    with_runtime(|runtime| {
        let id = runtime.tasks.len() as u32;
        runtime.tasks.push(Some(Box::new(Task {
            future: Some(future),
            waker: Arc::new(TaskWaker(id)).into(),
            queued: true,
            scope: Scope { in_map: runtime.scope.in_map || activity.kind == TaskKind::Map, ..runtime.scope },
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
    while let Some(id) = with_runtime(|runtime| runtime.ready.pop_front()) {
        let entered = with_runtime(|runtime| {
            let task = runtime.task(id)?;
            task.queued = false;
            let future = task.future.take()?;
            let waker = task.waker.clone();
            let scope = task.scope;
            let hash_key = task.hash_key;
            runtime.current = Some(id);
            runtime.scope = scope;
            Some((future, waker, hash_key))
        });
        let Some((mut future, waker, mut hash_key)) = entered else { continue };
        let poll = hash_keys::with_key(&mut hash_key, || future.as_mut().poll(&mut Context::from_waker(&waker)));
        if poll.is_ready() {
            drop(future);
            drop(remove(id));
        } else {
            with_runtime(|runtime| {
                if let Some(task) = runtime.task(id) {
                    task.future = Some(future);
                    task.hash_key = hash_key;
                }
            });
        }
        handles::resolve_dropped();
        with_runtime(|runtime| runtime.current = None);
    }
    if with_runtime(|runtime| runtime.live) == 0 { wit::Progress::Complete } else { wit::Progress::Waiting }
}

fn remove(id: u32) -> Option<Box<Task>> {
    with_runtime(|runtime| {
        let task = runtime.tasks.get_mut(id as usize)?.take()?;
        runtime.live -= 1;
        Some(task)
    })
}

/// Drops code that will never run, and returns the tasks that the drop would have woken.
pub(crate) fn drop_unrun<T>(code: T) -> Vec<u32> {
    let outer = with_runtime(|runtime| std::mem::replace(&mut runtime.wake_mode, WakeMode::Record(Vec::new())));
    drop(code);
    match with_runtime(|runtime| std::mem::replace(&mut runtime.wake_mode, outer)) {
        WakeMode::Record(woken) => woken,
        WakeMode::Queue => Vec::new(),
    }
}
