//! The SDK's side of a declaration: it holds the host's draft until the inputs have settled.

use serde::Serialize;

use crate::boundary::wit::{self, TaskKind};
use crate::boundary::{Host, host};
use crate::data::{Data, Gathering, Properties};
use crate::error::misuse;
use crate::executor::exposure::plain_texts;
use crate::executor::orphans::Orphan;
use crate::executor::{self, Activity, Exposure, Scope, Site};
use crate::output::{Absence, Failure, Settled};
use crate::typed::Places;

pub(crate) struct Draft {
    pub id: u32,
    pub site: Site,
    /// Whether it is a query, whose failure is secret if an argument is.
    pub is_query: bool,
    /// Where the schema has optional constants in a resource's inputs.
    pub constants: Places,
    /// Why it must not be submitted.
    refusal: Option<Failure>,
    ended: bool,
}

/// How a draft's inputs are labelled in reports.
#[derive(Clone, Copy)]
pub(crate) enum Labels {
    ByKey,
    Whole(&'static str),
}

impl Draft {
    /// Declares something that changes nothing if it never happens.
    pub fn harmless(site: Site, declare: impl FnOnce(&dyn Host, wit::Origin) -> u32) -> Self {
        let id = declare(&*host(), Scope::current().origin(site));
        Self { id, site, is_query: false, constants: Places::default(), refusal: None, ended: false }
    }

    /// Declares something that the engine would miss, and so may not be declared by code that can be skipped quietly.
    pub fn new(site: Site, declare: impl FnOnce(&dyn Host, wit::Origin) -> u32) -> Self {
        let mut draft = Self::harmless(site, declare);
        let scope = Scope::current();
        if scope.pure && scope.call.is_none() {
            let message = "this is declared inside `map`, which is skipped without warning when its value is unknown\n\
                           help: use `then` instead";
            draft.refusal = Some(misuse(message, site));
        }
        draft
    }

    /// Submits the draft at once if it can, and otherwise from a task that waits for its inputs.
    pub fn submit(self, mut inputs: Data, mut options: Properties, labels: Labels) {
        if Exposure::has_own_names() {
            options.0.insert("ownNames".into(), Data::Bool(true));
        }
        let mut options = Data::Map(options);
        let pass = move |gathering: &mut Gathering, inputs: &mut Data, options: &mut Data| {
            match labels {
                Labels::ByKey => gathering.entries(inputs, "input"),
                Labels::Whole(label) => gathering.whole(inputs, || label.into()),
            }
            gathering.entries(options, "option");
        };
        let (id, site) = (self.id, self.site);
        let mut first = Gathering::new(site);
        pass(&mut first, &mut inputs, &mut options);
        if let Ok(outcome) = first.finish() {
            return self.end(outcome, inputs, options);
        }
        if let Some(Data::Resource(parent)) = options.entry("parent", &mut Default::default())
            && let Some(parent) = parent.entity()
        {
            host().attach(id, parent);
        }
        let task = async move {
            let outcome = Gathering::complete(site, |gathering| pass(gathering, &mut inputs, &mut options)).await;
            self.end(outcome, inputs, options);
        };
        executor::spawn(Activity { kind: TaskKind::Relay, site }, Some(id), Box::pin(task));
    }

    fn end(mut self, outcome: Result<(), Failure>, inputs: Data, options: Data) {
        self.ended = true;
        match self.refusal.take().map_or(outcome, Err) {
            Ok(()) => self.send(inputs, options),
            Err(failure) => {
                host().withdraw(self.id, Absence::Failed(failure.clone()).to_wit());
                if let Some(reply) = executor::with(|runtime| runtime.replies.remove(&self.id)) {
                    reply.settle(Settled::failed(failure));
                }
            }
        }
    }

    fn send(&self, inputs: Data, mut options: Data) {
        if self.is_query && inputs.outline().marks.secret {
            executor::with(|runtime| runtime.secret_queries.insert(self.id));
        }
        let plain = plain_texts(&[&inputs, &options]);
        if let Data::Map(options) = &mut options {
            options.0.extend(plain.map(|texts| ("plain".into(), texts)));
            // Some SDKs send such a constant, and to drop one from a stored input could replace the resource.
            for path in self.constants.missing_from(&inputs) {
                options.push("ignoreChanges", Data::Text(path));
            }
        }
        host().submit(self.id, inputs.into_nodes(), options.into_nodes());
    }
}

impl Drop for Draft {
    fn drop(&mut self) {
        if !self.ended {
            executor::with(|runtime| runtime.orphans.dropped.push(Orphan::Draft(self.id)));
        }
    }
}

/// Makes a value an output of a component, or of the stack.
#[track_caller]
pub(crate) fn export(owner: u32, name: &str, value: impl Serialize) {
    let draft = Draft::new(Site::caller(), |host, origin| host.declare_export(name, wit::Origin { owner, ..origin }));
    draft.submit(Data::from_input(&value), Properties::new(), Labels::Whole("its value"));
}
