//! What is inside an output: a place that is settled once, and that knows who will settle it.

use std::cell::{self, OnceCell, RefCell};
use std::rc::Rc;
use std::task::Waker;

use serde::Serialize;

use super::{Marks, Output, Waiting, check_listed};
use crate::Result;
use crate::boundary::host;
use crate::boundary::wit::{self, TaskKind};
use crate::data::Data;
use crate::error::misuse;
use crate::executor::{self, Activity, Call, Scope, Site};

#[derive(Clone)]
pub(crate) struct Failure {
    pub id: u32,
    pub message: Rc<str>,
    /// It arose from a secret, so whatever is made of it is secret too.
    pub is_secret: bool,
}

/// Why there is no value.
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
        if scope.pure || scope.call.is_some() {
            // Nothing here could have declared a resource.
            what.kind = TaskKind::Map;
        }
        executor::with(|runtime| runtime.orphans.last_gap = Some(self.clone()));
        host().skipped(what.to_wit(), self.to_wit());
    }
}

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

    /// The end of some of the user's code. An error goes to the host, and to all that the code dropped unused.
    pub fn concluding(result: Result<T>, marks: Marks, activity: Activity) -> Self {
        let value = result.map_err(|error| error.conclude(activity));
        if let Err(absence) = &value {
            executor::with(|runtime| runtime.orphans.bequeath(absence.clone(), marks.clone()));
        }
        Self { value, marks }
    }

    pub fn marked(self, more: &Marks) -> Self {
        Self { marks: self.marks.with(more), ..self }
    }
}

/// Who will settle an output.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    /// Nobody needs to.
    Constant,
    Task(u32),
    Deferred(u32),
    Entity(u32),
}

pub(crate) struct Header {
    pub source: cell::Cell<Source>,
    /// The engine's callback in which it was made.
    pub call: Option<Call>,
    /// What its value was read from, if that holds bytes which no `String` can. It can then only be passed on.
    pub verbatim: OnceCell<Data>,
    settled: cell::Cell<bool>,
    wakers: RefCell<Vec<Waker>>,
}

impl Header {
    pub fn is_settled(&self) -> bool {
        self.settled.get()
    }

    /// Fails for a value that can only be passed on.
    pub fn check_readable(&self, site: Site) -> Result<(), Failure> {
        const PROBLEM: &str = "this output holds bytes that are not UTF-8, so it cannot be read as a `String`\n\
                               help: pass it on as it is, or read it with `.as_ref().output::<ByteString>(name)`";
        self.verbatim.get().map_or(Ok(()), |_| Err(misuse(PROBLEM, site)))
    }

    pub fn wake_when_settled(&self, waker: &Waker) {
        let mut wakers = self.wakers.borrow_mut();
        if !wakers.last().is_some_and(|last| last.will_wake(waker)) {
            wakers.push(waker.clone());
        }
    }

    /// What a task that waits for this output is really waiting for, unless it has settled.
    pub fn awaited(&self) -> Option<wit::WaitTarget> {
        match self.source.get() {
            _ if self.is_settled() => None,
            Source::Constant => None,
            Source::Task(id) => Some(wit::WaitTarget::Task(id)),
            Source::Deferred(id) => Some(wit::WaitTarget::Deferred(id)),
            Source::Entity(id) => Some(wit::WaitTarget::Entity(id)),
        }
    }
}

pub(super) struct Cell<T> {
    header: Header,
    value: OnceCell<Settled<T>>,
}

impl<T> Cell<T> {
    fn settle(&self, mut settled: Settled<T>) {
        // A failure reaches outputs that get none of its source's marks, so it carries its secrecy itself.
        if let Err(Absence::Failed(failure)) = &mut settled.value {
            failure.is_secret |= settled.marks.secret;
            settled.marks.secret = failure.is_secret;
        }
        if self.value.set(settled).is_ok() {
            self.header.settled.set(true);
            self.header.wakers.take().into_iter().for_each(Waker::wake);
        }
    }
}

/// An output of any type.
pub(crate) trait Watched {
    fn header(&self) -> &Header;
    fn settle_without_value(&self, absence: Absence, marks: Marks);
    /// Its marks, and why it has no value if it has none. Nothing until it has settled.
    fn outline(&self) -> Option<Settled<()>>;
}

impl<T> Watched for Cell<T> {
    fn header(&self) -> &Header {
        &self.header
    }

    fn settle_without_value(&self, absence: Absence, marks: Marks) {
        self.settle(Settled { value: Err(absence), marks });
    }

    fn outline(&self) -> Option<Settled<()>> {
        let Settled { value, marks } = self.value.get()?;
        Some(Settled { value: value.as_ref().map(drop).map_err(Clone::clone), marks: marks.clone() })
    }
}

/// An output that is part of an input.
pub(crate) trait Pending: Watched {
    /// Its value with its marks, once it has settled.
    fn to_data(&self) -> Option<Data>;
}

impl<T: Serialize> Pending for Cell<T> {
    fn to_data(&self) -> Option<Data> {
        let Settled { value, marks } = self.value.get()?;
        if let Some(data) = self.header.verbatim.get() {
            return Some(data.clone().marked(marks));
        }
        Some(value.as_ref().map_or_else(|absence| Data::Absent(absence.clone()), Data::from_input).marked(marks))
    }
}

impl<T: 'static> Output<T> {
    pub(crate) fn unsettled(source: Source) -> Self {
        let (source, call) = (source.into(), Scope::current().call);
        let header =
            Header { source, call, verbatim: OnceCell::new(), settled: false.into(), wakers: RefCell::default() };
        Self(Rc::new(Cell { header, value: OnceCell::new() }))
    }

    pub(crate) fn constant(settled: Settled<T>) -> Self {
        let output = Self::unsettled(Source::Constant);
        output.settle(settled);
        output
    }

    pub(crate) fn from_task(activity: Activity, task: impl Future<Output = Settled<T>> + 'static) -> Self {
        let output = Self::unsettled(Source::Constant);
        output.settle_by(activity, task);
        output
    }

    pub(crate) fn settle_by(&self, activity: Activity, task: impl Future<Output = Settled<T>> + 'static) {
        let output = self.clone();
        let id = executor::spawn(activity, None, Box::pin(async move { output.settle(task.await) }));
        self.0.header.source.set(Source::Task(id));
    }

    pub(crate) fn settle(&self, settled: Settled<T>) {
        self.0.settle(settled);
    }

    pub(crate) fn watched(&self) -> Rc<dyn Watched> {
        self.0.clone()
    }

    pub(crate) fn peek(&self) -> Option<&Settled<T>> {
        self.0.value.get()
    }

    /// An output that a new task computes from this one.
    pub(crate) fn derive<U: 'static>(
        &self,
        activity: Activity,
        compute: impl FnOnce(&Settled<T>) -> Settled<U> + 'static,
    ) -> Output<U> {
        let source = self.clone();
        Output::from_task(activity, async move { source.with_settled("", activity.site, compute).await })
    }

    /// Waits for this output, under a label that says what for.
    pub(crate) async fn with_settled<U>(&self, label: &str, site: Site, read: impl FnOnce(&Settled<T>) -> U) -> U {
        if let Err(failure) = check_listed(&*self.0, site) {
            return read(&Settled::failed(failure));
        }
        loop {
            match self.peek() {
                Some(settled) => match self.0.header.check_readable(site) {
                    Ok(()) => return read(settled),
                    Err(failure) => return read(&Settled::failed(failure)),
                },
                None => Waiting::for_one(self.watched(), label, Some(site)).await,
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
    /// The host's reply for an entity.
    pub(crate) fn reply_to(entity: u32) -> Self {
        let reply = Self::unsettled(Source::Entity(entity));
        executor::with(|runtime| runtime.replies.insert(entity, reply.clone()));
        reply
    }
}
