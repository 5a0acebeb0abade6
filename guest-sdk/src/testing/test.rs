//! Setting a test up, and running it.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::Serialize;

use super::session::Session;
use super::wire::{FromHost, FromTest};
use super::{Declared, Failure, Observed, Outcome};
use crate::boundary::wit;
use crate::data::{Data, InputResolver};
use crate::executor::{Site, reactor};
use crate::{Properties, Result, Stack, object};

/// One run of a program against mocks, on a new stack named `test`.
///
/// The project's name and the defaults of its configuration come from `Pulumi.yaml`. If two mocks match the same thing,
/// the later mock is used, so a test can override the mocks of a shared setup. A mock simulates a provider's failure by
/// returning an error, and marks a part of its answer as secret with [`Output::secret`](crate::Output::secret).
#[must_use = "run it with `.preview(main)` or `.update(main)`"]
pub struct Test<'a> {
    stack: String,
    config: Properties,
    secrets: Properties,
    variables: Properties,
    mocks: Vec<Mock<'a>>,
    /// The kind and the subject of each mock that the host has asked for.
    requested: BTreeSet<(String, String)>,
}

struct Mock<'a> {
    kind: &'static str,
    /// The type token, function token, URL prefix or program that the mock answers for.
    subject: String,
    answer: Box<dyn FnMut(Observed) -> Result<Data> + 'a>,
}

impl Mock<'_> {
    fn matches(&self, kind: &str, subject: &str) -> bool {
        if kind != self.kind {
            return false;
        }
        if kind == "http" { subject.starts_with(&self.subject) } else { subject == self.subject }
    }
}

impl Default for Test<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Test<'a> {
    /// Creates a test with no configuration of its own and no mocks.
    pub fn new() -> Self {
        Self {
            stack: "test".into(),
            config: Properties::new(),
            secrets: Properties::new(),
            variables: Properties::new(),
            mocks: Vec::new(),
            requested: BTreeSet::new(),
        }
    }

    /// Sets the stack's name. The stack's configuration file is not read.
    pub fn stack(self, name: impl Into<String>) -> Self {
        Self { stack: name.into(), ..self }
    }

    /// Sets a configuration value, which may be structured. A key with a colon names its namespace, as `aws:region`
    /// does.
    pub fn config(mut self, key: &str, value: impl Serialize) -> Self {
        self.secrets.remove(key);
        self.config.set(key, value);
        self
    }

    /// Sets a secret configuration value.
    pub fn secret_config(mut self, key: &str, value: impl Serialize) -> Self {
        self.secrets.set(key, value);
        self
    }

    /// Sets an environment variable for [`Stack::env`], which sees only the variables that are set here. `std::env`
    /// still reads the environment of the test's process.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.variables.set(name, value);
        self
    }

    /// Mocks each resource of this type that is created or read. `mock` returns the resource's outputs, which are
    /// merged over its inputs. An output named `id` sets the resource's ID.
    ///
    /// A resource without a mock has its inputs as its outputs, and the ID `NAME-id`. A preview creates nothing, so in
    /// a preview `mock` is called only for a resource that is read or imported.
    pub fn resource<T: Serialize>(self, type_token: &str, mut mock: impl FnMut(&Declared) -> Result<T> + 'a) -> Self {
        self.mock("resource", type_token, move |resource| mock(&Declared::new(resource)))
    }

    /// Mocks a function or a method. `mock` receives the arguments and returns the result. If `token` is a resource
    /// type, `mock` returns whether a resource [exists](crate::Resource::exists). A call that has no mock fails.
    pub fn invoke<T: Serialize>(self, token: &str, mut mock: impl FnMut(&Observed) -> Result<T> + 'a) -> Self {
        self.mock("invoke", token, move |arguments| mock(&arguments))
    }

    /// Mocks the HTTP requests whose URL starts with `url`. A request that has no mock fails, and no request is ever
    /// sent.
    ///
    /// The request has `method`, `url`, `headers` and `body`. The response may have `status` (200 by default),
    /// `headers` and `body`. A body that is not a string is sent as JSON.
    pub fn http<T: Serialize>(self, url: &str, mut mock: impl FnMut(&Observed) -> Result<T> + 'a) -> Self {
        self.mock("http", url, move |request| mock(&request))
    }

    /// Mocks a [command](crate::Command). `mock` receives the list of arguments and returns the standard output. An
    /// error from `mock` becomes the command's standard error, with exit status 1. A command that has no mock fails,
    /// and no command is ever run.
    pub fn command<T: Serialize>(self, program: &str, mut mock: impl FnMut(&Observed) -> Result<T> + 'a) -> Self {
        self.mock("command", program, move |arguments| mock(&arguments))
    }

    /// Previews the program. A resource's ID and outputs are unknown, except for the strings, numbers and booleans that
    /// the resource was given as inputs.
    ///
    /// # Panics
    ///
    /// Panics if the program or a mock panics, or if no compatible `wardian` executable can be started.
    #[track_caller]
    pub fn preview<F>(self, main: impl FnOnce(Stack) -> F) -> Result<Outcome, Failure>
    where
        F: Future<Output = Result<()>> + 'static,
    {
        self.run(true, main)
    }

    /// Deploys the program. Sleeps take no real time, but still end in the order in which they are due.
    ///
    /// # Panics
    ///
    /// Panics in the same cases as [`preview`](Self::preview).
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
        let answer = Box::new(move |input| mock(input).map(|answer| Data::from_input(&answer)));
        self.mocks.push(Mock { kind, subject: subject.into(), answer });
        self
    }

    #[track_caller]
    fn run<F>(mut self, preview: bool, main: impl FnOnce(Stack) -> F) -> Result<Outcome, Failure>
    where
        F: Future<Output = Result<()>> + 'static,
    {
        let session = Rc::new(Session::start());
        let site = Site::caller();
        let mut main = Some(main);
        let _host_guard = HostGuard::new(&session);
        let plan = object! {
            "stack" => self.stack, "preview" => preview,
            "config" => self.config, "secrets" => self.secrets, "variables" => self.variables,
        };
        match resolved_nodes(Data::Map(plan), "the configuration", site) {
            Ok(plan) => session.send(&FromTest::Plan(plan)),
            Err(problem) => panic!("{problem}"),
        }
        loop {
            let mut ended = None;
            let answer = session.receive(|message| match message {
                FromHost::Start => {
                    let main = main.take()?;
                    Some(FromTest::Returned(session.turn(|| reactor::start(main, site))))
                }
                FromHost::Deliver(events) => Some(FromTest::Returned(session.turn(|| reactor::deliver(events)))),
                FromHost::Inspect => Some(FromTest::Inspected(session.turn(|| reactor::inspect(true)))),
                FromHost::Mock((kind, subject, input)) => {
                    Some(FromTest::Mocked(self.call_mock(kind, subject, input, site)))
                }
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

    /// Prints a note for each unused mock, which cargo shows if the test fails. An unused mock is not an error, since a
    /// shared setup may well have spare mocks.
    fn note_unused_mocks(&self) {
        for mock in &self.mocks {
            let is_used = self.requested.iter().any(|(kind, subject)| mock.matches(kind, subject));
            if is_used {
                continue;
            }
            let others = self.requested.iter().filter(|(kind, _)| kind == mock.kind).map(|(_, subject)| subject);
            eprintln!(
                "note: the mock for {:?} was never used; the program has {:?}",
                mock.subject,
                Vec::from_iter(others)
            );
        }
    }

    /// Calls the last mock that matches, and returns its answer. Returns `None` if no mock matches.
    fn call_mock(
        &mut self,
        kind: &str,
        subject: &str,
        input: wit::Value,
        site: Site,
    ) -> Option<Result<wit::Value, String>> {
        // A requested URL may hold a secret, so only the mock's own prefix of it is ever recorded.
        let Some(mock) = self.mocks.iter_mut().rfind(|mock| mock.matches(kind, subject)) else {
            if kind != "http" {
                self.requested.insert((kind.into(), subject.into()));
            }
            return None;
        };
        self.requested.insert((kind.into(), mock.subject.clone()));
        let answer = (mock.answer)(Observed::new(input, format!("what `{subject}` was given")));
        let answer = answer.map_err(|error| error.to_string());
        Some(answer.and_then(|answer| resolved_nodes(answer, "the mock's answer", site)))
    }
}

/// Converts data to nodes, after replacing each settled output in it, such as an `Output::secret`, with its value.
fn resolved_nodes(mut data: Data, what: &str, site: Site) -> Result<wit::Value, String> {
    let mut resolver = InputResolver::new(site);
    resolver.resolve_value(&mut data, || what.into());
    match resolver.finish() {
        Ok(Ok(())) => Ok(data.into_nodes()),
        Ok(Err(failure)) => Err(failure.message.to_string()),
        Err(_) => Err(format!("{what} holds an output that is not settled")),
    }
}

/// Installs the session as the thread's host. Dropping the guard clears the thread for the next run, even after a
/// panic.
struct HostGuard<'a>(&'a Session);

impl<'a> HostGuard<'a> {
    fn new(session: &'a Rc<Session>) -> Self {
        reactor::install(session.clone());
        Self(session)
    }
}

impl Drop for HostGuard<'_> {
    fn drop(&mut self) {
        self.0.close();
        reactor::uninstall();
    }
}
