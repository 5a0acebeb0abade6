//! The inside of an output: a cell that is settled once, and that records who will settle it.

use std::cell::{self, OnceCell, RefCell};
use std::rc::Rc;
use std::task::Waker;

use serde::Serialize;

use super::{Marks, Output, WaitFuture, check_in_needs};
use crate::Result;
use crate::boundary::host;
use crate::boundary::wit::{self, TaskKind};
use crate::data::Data;
use crate::error::latch_misuse;
use crate::executor::{self, Activity, Invocation, Scope, Site};

/// An error that the host has latched.
#[derive(Clone)]
pub(crate) struct Failure {
    pub id: u32,
    pub message: Rc<str>,
    /// Whether the failure arose from a secret. If so, anything that is computed from the failure is secret too.
    pub is_secret: bool,
}

/// Why there is no value. This is the SDK's form of the WIT's `gap`.
#[derive(Clone)]
pub(crate) enum Absence {
    Unknown(Option<Rc<wit::UnknownSource>>),
    Failed(Failure),
}

impl Absence {
    pub fn from_failure(failure: wit::Failure) -> Self {
        Absence::Failed(Failure { id: failure.id, message: failure.message.into(), is_secret: false })
    }

    pub fn to_wit(&self) -> wit::Gap {
        match self {
            Absence::Unknown(source) => wit::Gap::Unknown(source.as_deref().cloned()),
            Absence::Failed(failure) => wit::Gap::Failure(failure.id),
        }
    }

    pub fn failure_id(&self) -> Option<u32> {
        match self {
            Absence::Failed(failure) => Some(failure.id),
            Absence::Unknown(_) => None,
        }
    }

    /// Tells the host that some of the user's code did not get its value.
    pub fn report(&self, mut what: Activity) {
        let scope = Scope::current();
        if scope.in_map || scope.call.is_some() {
            // Code in a `map` or in an engine callback cannot declare resources, so no resource was skipped.
            what.kind = TaskKind::Map;
        }
        executor::with_runtime(|runtime| runtime.handles.last_gap = Some(self.clone()));
        host().skipped(what.to_wit(), self.to_wit());
    }
}

/// The final state of an output.
#[derive(Clone)]
pub(crate) struct Settled<T> {
    pub value: Result<T, Absence>,
    pub marks: Marks,
}

impl<T> Settled<T> {
    pub fn unmarked(value: Result<T, Absence>) -> Self {
        Self { value, marks: Marks::default() }
    }

    pub fn failed(failure: Failure) -> Self {
        Self::unmarked(Err(Absence::Failed(failure)))
    }

    /// Converts the result of user code. An error is reported to the host, and is passed on to the setters and drafts
    /// that the code dropped unused.
    pub fn from_user_result(result: Result<T>, marks: Marks, activity: Activity) -> Self {
        let value = result.map_err(|error| error.end_task(activity));
        if let Err(absence) = &value {
            executor::with_runtime(|runtime| runtime.handles.note_task_gap(absence.clone(), marks.clone()));
        }
        Self { value, marks }
    }

    pub fn marked(self, more: &Marks) -> Self {
        Self { marks: self.marks.with(more), ..self }
    }
}

/// Who will settle an output.
#[derive(Clone, Copy)]
pub(crate) enum OutputSource {
    /// The output is settled from the start.
    Constant,
    Task(u32),
    Deferred(u32),
    Entity(u32),
}

/// The part of an output's cell that does not depend on the value's type.
pub(crate) struct OutputHeader {
    pub source: cell::Cell<OutputSource>,
    /// The callback invocation in which the output was created, if any.
    pub call: Option<Invocation>,
    /// The data that the value was read from, if that data holds bytes that are not UTF-8. The value is then only a
    /// placeholder, so the output can be passed on as an input but not read.
    pub verbatim: OnceCell<Data>,
    settled: cell::Cell<bool>,
    wakers: RefCell<Vec<Waker>>,
}

impl OutputHeader {
    pub fn is_settled(&self) -> bool {
        self.settled.get()
    }

    /// Fails if the output can be passed on but not read.
    pub fn check_readable(&self, site: Site) -> Result<(), Failure> {
        const PROBLEM: &str = "this output holds bytes that are not UTF-8, so it cannot be read as a `String`\n\
                               help: pass it on as it is, or read it with `.as_ref().output::<ByteString>(name)`";
        if self.verbatim.get().is_some() { Err(latch_misuse(PROBLEM, site)) } else { Ok(()) }
    }

    pub fn wake_when_settled(&self, waker: &Waker) {
        let mut wakers = self.wakers.borrow_mut();
        if !wakers.last().is_some_and(|last| last.will_wake(waker)) {
            wakers.push(waker.clone());
        }
    }

    /// The task, deferred value or entity that will settle this output, or `None` if the output has settled.
    pub fn awaited(&self) -> Option<wit::WaitTarget> {
        match self.source.get() {
            _ if self.is_settled() => None,
            OutputSource::Constant => None,
            OutputSource::Task(id) => Some(wit::WaitTarget::Task(id)),
            OutputSource::Deferred(id) => Some(wit::WaitTarget::Deferred(id)),
            OutputSource::Entity(id) => Some(wit::WaitTarget::Entity(id)),
        }
    }
}

pub(super) struct OutputCell<T> {
    header: OutputHeader,
    value: OnceCell<Settled<T>>,
}

impl<T> OutputCell<T> {
    fn settle(&self, mut settled: Settled<T>) {
        // A failure can reach outputs that inherit no marks from its source, so the failure records its own secrecy.
        if let Err(Absence::Failed(failure)) = &mut settled.value {
            failure.is_secret |= settled.marks.secret;
            settled.marks.secret = failure.is_secret;
        }
        if self.value.set(settled).is_ok() {
            self.header.settled.set(true);
            for waker in self.header.wakers.take() {
                waker.wake();
            }
        }
    }
}

/// An output of any type.
pub(crate) trait AnyOutput {
    fn header(&self) -> &OutputHeader;
    fn settle_without_value(&self, absence: Absence, marks: Marks);
    /// The output's marks, and its absence if it has no value. Returns `None` until the output has settled.
    fn summary(&self) -> Option<Settled<()>>;
}

impl<T> AnyOutput for OutputCell<T> {
    fn header(&self) -> &OutputHeader {
        &self.header
    }

    fn settle_without_value(&self, absence: Absence, marks: Marks) {
        self.settle(Settled { value: Err(absence), marks });
    }

    fn summary(&self) -> Option<Settled<()>> {
        let Settled { value, marks } = self.value.get()?;
        Some(Settled { value: value.as_ref().map(drop).map_err(Clone::clone), marks: marks.clone() })
    }
}

/// An output whose value can be serialized, and which can therefore be part of an input.
pub(crate) trait SerializableOutput: AnyOutput {
    /// The output's value with its marks. Returns `None` until the output has settled.
    fn to_data(&self) -> Option<Data>;
}

impl<T: Serialize> SerializableOutput for OutputCell<T> {
    fn to_data(&self) -> Option<Data> {
        let Settled { value, marks } = self.value.get()?;
        if let Some(data) = self.header.verbatim.get() {
            return Some(data.clone().marked(marks));
        }
        let data = match value {
            Ok(value) => Data::from_input(value),
            Err(absence) => Data::Absent(absence.clone()),
        };
        Some(data.marked(marks))
    }
}

impl<T: 'static> Output<T> {
    pub(crate) fn unsettled(source: OutputSource) -> Self {
        let header = OutputHeader {
            source: source.into(),
            call: Scope::current().call,
            verbatim: OnceCell::new(),
            settled: false.into(),
            wakers: RefCell::default(),
        };
        Self(Rc::new(OutputCell { header, value: OnceCell::new() }))
    }

    pub(crate) fn constant(settled: Settled<T>) -> Self {
        let output = Self::unsettled(OutputSource::Constant);
        output.settle(settled);
        output
    }

    pub(crate) fn from_task(activity: Activity, task: impl Future<Output = Settled<T>> + 'static) -> Self {
        let output = Self::unsettled(OutputSource::Constant);
        output.settle_by(activity, task);
        output
    }

    pub(crate) fn settle_by(&self, activity: Activity, task: impl Future<Output = Settled<T>> + 'static) {
        let output = self.clone();
        let id = executor::spawn(activity, None, Box::pin(async move { output.settle(task.await) }));
        self.0.header.source.set(OutputSource::Task(id));
    }

    pub(crate) fn settle(&self, settled: Settled<T>) {
        self.0.settle(settled);
    }

    pub(crate) fn to_any(&self) -> Rc<dyn AnyOutput> {
        self.0.clone()
    }

    pub(crate) fn peek(&self) -> Option<&Settled<T>> {
        self.0.value.get()
    }

    /// Creates an output that a new task computes from this output.
    pub(crate) fn derive<U: 'static>(
        &self,
        activity: Activity,
        compute: impl FnOnce(&Settled<T>) -> Settled<U> + 'static,
    ) -> Output<U> {
        let source = self.clone();
        Output::from_task(activity, async move { source.with_settled("", activity.site, compute).await })
    }

    /// Waits for this output and passes its final state to `read`. In reports, `label` says what the value is needed
    /// for.
    pub(crate) async fn with_settled<U>(&self, label: &str, site: Site, read: impl FnOnce(&Settled<T>) -> U) -> U {
        if let Err(failure) = check_in_needs(&*self.0, site) {
            return read(&Settled::failed(failure));
        }
        loop {
            match self.peek() {
                Some(settled) => match self.0.header.check_readable(site) {
                    Ok(()) => return read(settled),
                    Err(failure) => return read(&Settled::failed(failure)),
                },
                None => WaitFuture::for_one(self.to_any(), label, Some(site)).await,
            }
        }
    }

    pub(crate) async fn settled(&self, label: &str, site: Site) -> Settled<T>
    where
        T: Clone,
    {
        self.with_settled(label, site, Clone::clone).await
    }
}

impl Output<Data> {
    /// Creates the output that the host's reply for an entity will settle.
    pub(crate) fn reply_to(entity: u32) -> Self {
        let reply = Self::unsettled(OutputSource::Entity(entity));
        executor::with_runtime(|runtime| runtime.replies.insert(entity, reply.clone()));
        reply
    }
}
