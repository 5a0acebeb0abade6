//! Setting a test up, and running it.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::Serialize;

use super::session::Session;
use super::wire::{FromHost, FromTest};
use super::{Declared, Failure, Observed, Outcome};
use crate::boundary::wit;
use crate::data::{Data, Gathering};
use crate::executor::{Site, reactor};
use crate::{Properties, Result, Stack, object};

/// One run of a program against mocks, on a new stack named `test`.
///
/// The project's name and the defaults of its configuration come from `Pulumi.yaml`. Of two mocks for one thing the
/// later counts, so a test can override those of a shared setup. A mock fails as a provider does by returning an
/// error, and marks a part of its answer secret with [`Output::secret`](crate::Output::secret).
#[must_use = "run it with `.preview(main)` or `.update(main)`"]
pub struct Test<'a> {
    stack: String,
    config: Properties,
    secrets: Properties,
    variables: Properties,
    mocks: Vec<Mock<'a>>,
    /// The kind and the subject of all that the host has asked about.
    asked: BTreeSet<(String, String)>,
}

struct Mock<'a> {
    kind: &'static str,
    subject: String,
    answer: Box<dyn FnMut(Observed) -> Result<Data> + 'a>,
}

impl Mock<'_> {
    fn fits(&self, kind: &str, subject: &str) -> bool {
        kind == self.kind && if kind == "http" { subject.starts_with(&self.subject) } else { subject == self.subject }
    }
}

impl Default for Test<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Test<'a> {
    /// A test with no configuration of its own and no mocks.
    pub fn new() -> Self {
        let (none, mocks, asked) = (Properties::new, Vec::new(), BTreeSet::new());
        Self { stack: "test".into(), config: none(), secrets: none(), variables: none(), mocks, asked }
    }

    /// Names the stack. Its configuration file is not read.
    pub fn stack(self, name: impl Into<String>) -> Self {
        Self { stack: name.into(), ..self }
    }

    /// Sets a value of the configuration, which may be structured. A key with a colon names its namespace.
    pub fn config(mut self, key: &str, value: impl Serialize) -> Self {
        self.secrets.remove(key);
        self.config.set(key, value);
        self
    }

    /// Sets a secret value of the configuration.
    pub fn secret_config(mut self, key: &str, value: impl Serialize) -> Self {
        self.secrets.set(key, value);
        self
    }

    /// Sets a variable for [`Stack::env`], which sees no others. `std::env` is the test's own.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.variables.set(name, value);
        self
    }

    /// Gives the outputs of each resource of this type that is created or read. They are laid over its inputs, and one
    /// named `id` is its ID.
    ///
    /// A resource with no mock has its inputs for outputs, and the ID `NAME-id`. A preview creates nothing, so there
    /// this is called only for a resource that is read or imported.
    pub fn resource<T: Serialize>(self, type_token: &str, mut mock: impl FnMut(&Declared) -> Result<T> + 'a) -> Self {
        self.mock("resource", type_token, move |resource| mock(&Declared::new(resource)))
    }

    /// Gives the result of a function or a method, from its arguments. With a type for `token` it says whether a
    /// resource [exists](crate::Resource::exists). A call that has no mock fails.
    pub fn invoke<T: Serialize>(self, token: &str, mut mock: impl FnMut(&Observed) -> Result<T> + 'a) -> Self {
        self.mock("invoke", token, move |arguments| mock(&arguments))
    }

    /// Answers the HTTP requests whose URL starts so. A request that has no mock fails, and none is ever sent.
    ///
    /// A request has `method`, `url`, `headers` and `body`. A response may have `status`, which is 200 otherwise,
    /// `headers` and `body`. A body that is no string is sent as JSON.
    pub fn http<T: Serialize>(self, url: &str, mut mock: impl FnMut(&Observed) -> Result<T> + 'a) -> Self {
        self.mock("http", url, move |request| mock(&request))
    }

    /// Gives what a [command](crate::Command) prints, from its list of arguments. An error is its standard error, with
    /// the status 1. A command that has no mock fails, and none is ever run.
    pub fn command<T: Serialize>(self, program: &str, mut mock: impl FnMut(&Observed) -> Result<T> + 'a) -> Self {
        self.mock("command", program, move |arguments| mock(&arguments))
    }

    /// Previews the program. A resource's ID and outputs are unknown, but for the strings, numbers and booleans that it
    /// was given as inputs.
    ///
    /// # Panics
    ///
    /// If the program or a mock does, or if no matching `wardian` can be started.
    #[track_caller]
    pub fn preview<F>(self, main: impl FnOnce(Stack) -> F) -> Result<Outcome, Failure>
    where
        F: Future<Output = Result<()>> + 'static,
    {
        self.run(true, main)
    }

    /// Deploys the program. Its sleeps take no time, and end in their order.
    ///
    /// # Panics
    ///
    /// As [`preview`](Self::preview) does.
    #[track_caller]
    pub fn update<F>(self, main: impl FnOnce(Stack) -> F) -> Result<Outcome, Failure>
    where
        F: Future<Output = Result<()>> + 'static,
    {
        self.run(false, main)
    }

    fn mock<T: Serialize>(
        mut self,
        kind: &'static str,
        subject: &str,
        mut mock: impl FnMut(Observed) -> Result<T> + 'a,
    ) -> Self {
        let answer = Box::new(move |asked| mock(asked).map(|answer| Data::from_input(&answer)));
        self.mocks.push(Mock { kind, subject: subject.into(), answer });
        self
    }

    #[track_caller]
    fn run<F>(mut self, preview: bool, main: impl FnOnce(Stack) -> F) -> Result<Outcome, Failure>
    where
        F: Future<Output = Result<()>> + 'static,
    {
        let (session, site, mut main) = (Rc::new(Session::start()), Site::caller(), Some(main));
        let _installed = Installed::new(&session);
        let plan = object! {
            "stack" => self.stack, "preview" => preview,
            "config" => self.config, "secrets" => self.secrets, "variables" => self.variables,
        };
        match settled(Data::Map(plan), "the configuration", site) {
            Ok(plan) => session.send(&FromTest::Plan(plan)),
            Err(problem) => panic!("{problem}"),
        }
        loop {
            let mut ended = None;
            let answer = session.receive(|message| match message {
                FromHost::Start => main.take().map(|it| FromTest::Returned(session.turn(|| reactor::start(it, site)))),
                FromHost::Deliver(events) => Some(FromTest::Returned(session.turn(|| reactor::deliver(events)))),
                FromHost::Inspect => Some(FromTest::Inspected(session.turn(|| reactor::inspect(true)))),
                FromHost::Mock((kind, subject, asked)) => Some(FromTest::Mocked(self.ask(kind, subject, asked, site))),
                FromHost::Ended(outcome) => {
                    ended = Some(outcome);
                    None
                }
                FromHost::Result(_) | FromHost::Broke(_) => None,
            });
            match answer {
                Some(answer) => session.send(&answer),
                None => {
                    if !preview {
                        self.note_unused_mocks();
                    }
                    return Outcome::new(ended.expect("the host keeps to the protocol"));
                }
            }
        }
    }

    /// A shared setup may well have spare mocks, so this is only printed, which cargo shows if the test fails.
    fn note_unused_mocks(&self) {
        for mock in self.mocks.iter().filter(|mock| !self.asked.iter().any(|(kind, subject)| mock.fits(kind, subject)))
        {
            let others = self.asked.iter().filter(|(kind, _)| kind == mock.kind).map(|(_, subject)| subject);
            eprintln!(
                "note: the mock for {:?} was never used; the program has {:?}",
                mock.subject,
                Vec::from_iter(others)
            );
        }
    }

    fn ask(&mut self, kind: &str, subject: &str, asked: wit::Value, site: Site) -> Option<Result<wit::Value, String>> {
        // A URL may have a secret in it.
        let shown = self.mocks.iter().rfind(|mock| mock.fits(kind, subject)).map(|mock| mock.subject.clone());
        self.asked.extend(shown.or((kind != "http").then(|| subject.into())).map(|it| (kind.into(), it)));
        let mock = self.mocks.iter_mut().rfind(|mock| mock.fits(kind, subject))?;
        let answer = (mock.answer)(Observed::new(asked, format!("what `{subject}` was given")));
        Some(answer.map_err(|error| error.to_string()).and_then(|answer| settled(answer, "the mock's answer", site)))
    }
}

/// Puts the value of each `Output::secret` in its place.
fn settled(mut data: Data, what: &str, site: Site) -> Result<wit::Value, String> {
    let mut gathering = Gathering::new(site);
    gathering.whole(&mut data, || what.into());
    match gathering.finish() {
        Ok(Ok(())) => Ok(data.into_nodes()),
        Ok(Err(failure)) => Err(failure.message.to_string()),
        Err(_) => Err(format!("{what} holds an output that is not settled")),
    }
}

/// Clears the thread for the next run, also after a panic.
struct Installed<'a>(&'a Session);

impl<'a> Installed<'a> {
    fn new(session: &'a Rc<Session>) -> Self {
        reactor::install(session.clone());
        Self(session)
    }
}

impl Drop for Installed<'_> {
    fn drop(&mut self) {
        self.0.close();
        reactor::uninstall();
    }
}
