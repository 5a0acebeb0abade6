//! The SDK's side of a declaration: it holds the host's draft until the inputs have settled.

use serde::Serialize;

use crate::boundary::wit::{self, TaskKind};
use crate::boundary::{Host, host};
use crate::data::{Data, InputResolver, Properties};
use crate::error::{halted, latch_misuse};
use crate::executor::exposure::plain_texts;
use crate::executor::handles::UnusedHandle;
use crate::executor::{self, Activity, Exposure, Scope, Site};
use crate::output::{Absence, Failure, Settled};
use crate::typed::SchemaPaths;

pub(crate) struct Draft {
    pub id: u32,
    pub site: Site,
    /// Whether the draft is for a query. A query's failure is secret if any of its arguments is secret.
    pub is_query: bool,
    /// The paths in a resource's inputs at which the schema has optional constants.
    pub constants: SchemaPaths,
    /// Why the draft must not be submitted, if there is a reason.
    refusal: Option<Failure>,
    ended: bool,
}

/// How a draft's inputs are labelled in reports.
#[derive(Clone, Copy)]
pub(crate) enum InputLabels {
    /// Each input is labelled with its key.
    ByKey,
    /// The inputs as a whole have this label.
    Whole(&'static str),
}

impl Draft {
    /// Declares something that can be skipped without changing the stack, such as an invoke. This is allowed inside
    /// `map`.
    pub fn skippable(site: Site, declare: impl FnOnce(&dyn Host, wit::Origin) -> u32) -> Self {
        let id = declare(&*host(), Scope::current().origin(site));
        Self { id, site, is_query: false, constants: SchemaPaths::default(), refusal: None, ended: false }
    }

    /// Declares something whose absence would change the stack, such as a resource. This is an error inside `map`,
    /// which can be skipped without a warning.
    pub fn new(site: Site, declare: impl FnOnce(&dyn Host, wit::Origin) -> u32) -> Self {
        let mut draft = Self::skippable(site, declare);
        let scope = Scope::current();
        if scope.in_map && scope.call.is_none() {
            let message = "this is declared inside `map`, which is skipped without warning when its value is unknown\n\
                           help: use `then` instead";
            draft.refusal = Some(latch_misuse(message, site));
        }
        draft
    }

    /// Submits the draft at once if its inputs have settled, and otherwise from a task that waits for them.
    pub fn submit(self, mut inputs: Data, mut options: Properties, labels: InputLabels) {
        if Exposure::has_own_names() {
            options.0.insert("ownNames".into(), Data::Bool(true));
        }
        let mut options = Data::Map(options);
        let pass = move |resolver: &mut InputResolver, inputs: &mut Data, options: &mut Data| {
            match labels {
                InputLabels::ByKey => resolver.resolve_entries(inputs, "input"),
                InputLabels::Whole(label) => resolver.resolve_value(inputs, || label.into()),
            }
            resolver.resolve_entries(options, "option");
        };
        let id = self.id;
        let site = self.site;
        let mut first = InputResolver::new(site);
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
            let outcome = InputResolver::resolve_all(site, |resolver| pass(resolver, &mut inputs, &mut options)).await;
            self.end(outcome, inputs, options);
        };
        executor::spawn(Activity { kind: TaskKind::Relay, site }, Some(id), Box::pin(task));
    }

    fn end(mut self, outcome: Result<(), Failure>, inputs: Data, options: Data) {
        self.ended = true;
        let outcome = match self.refusal.take().or_else(halted) {
            Some(refusal) => Err(refusal),
            None => outcome,
        };
        match outcome {
            Ok(()) => self.send(inputs, options),
            Err(failure) => {
                host().withdraw(self.id, Absence::Failed(failure.clone()).to_wit());
                if let Some(reply) = executor::with_runtime(|runtime| runtime.replies.remove(&self.id)) {
                    reply.settle(Settled::failed(failure));
                }
            }
        }
    }

    fn send(&self, inputs: Data, mut options: Data) {
        if self.is_query && inputs.summary().marks.secret {
            executor::with_runtime(|runtime| runtime.secret_queries.insert(self.id));
        }
        let plain = plain_texts(&[&inputs, &options]);
        if let Data::Map(options) = &mut options {
            if let Some(texts) = plain {
                options.0.insert("plain".into(), texts);
            }
            // Some other SDKs send optional constants. If the stored inputs have such a constant, removing it could
            // replace the resource, so changes to the constants that the program left out are ignored.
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
            executor::with_runtime(|runtime| runtime.handles.dropped.push(UnusedHandle::Draft(self.id)));
        }
    }
}

/// Makes a value an output of a component, or of the stack.
#[track_caller]
pub(crate) fn export(owner: u32, name: &str, value: impl Serialize) {
    let draft = Draft::new(Site::caller(), |host, origin| host.declare_export(name, wit::Origin { owner, ..origin }));
    draft.submit(Data::from_input(&value), Properties::new(), InputLabels::Whole("its value"));
}
