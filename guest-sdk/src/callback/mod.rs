//! Code that the engine calls: transforms, hooks and state migrations.
//!
//! The engine waits for each call. So a callback cannot declare resources, and must list in `needs` the outputs,
//! resources and hooks from outside that it uses. The callback is installed once those have settled.

mod hook;
mod migration;
mod transform;

use std::pin::Pin;
use std::rc::Rc;

pub use hook::{ErrorHook, ErrorHookBuilder, Hook, HookBuilder, HookEvent, StepFailure};
pub use migration::{StateMigration, StoredState};
pub use transform::{InvokeTransform, Transform, TransformedInvoke, TransformedResource};

use crate::Result;
use crate::boundary::host;
use crate::boundary::wit::{self, CallbackKind, TaskKind};
use crate::data::{Data, InputResolver, Properties};
use crate::error::{halted, latch};
use crate::executor::exposure::plain_texts;
use crate::executor::{self, Activity, Exposure, Invocation, Scope, Site};
use crate::output::{Absence, AnyOutput, OutputSource};
use crate::resource::{Draft, InputLabels};

/// Takes the map of a call's arguments, and returns the map of its result.
type Handler = Rc<dyn Fn(Properties) -> Pin<Box<dyn Future<Output = Result<Properties>>>>>;

#[derive(Clone)]
struct Callback {
    site: Site,
    handler: Handler,
    needs: Vec<Data>,
}

/// A callback that the host knows of.
pub(crate) struct InstalledCallback {
    site: Site,
    handler: Handler,
    /// The outputs in the callback's `needs`.
    outputs: Vec<Rc<dyn AnyOutput>>,
    /// The resources in the callback's `needs`.
    resources: Vec<u32>,
    /// The exposure of the task that declared the callback.
    exposure: Exposure,
}

impl Callback {
    #[track_caller]
    fn new(handle: impl AsyncFn(Properties) -> Result<Properties> + 'static) -> Self {
        let handle = Rc::new(handle);
        let handler: Handler = Rc::new(move |arguments| {
            let handle = handle.clone();
            Box::pin(async move { handle(arguments).await })
        });
        Self { site: Site::caller(), handler, needs: Vec::new() }
    }

    /// Declares the callback, and returns its ID.
    fn declare(self, kind: CallbackKind, name: &str, options: Properties) -> u32 {
        let Callback { site, handler, needs } = self;
        let draft = Draft::new(site, |host, origin| host.declare_callback(kind, name, origin));
        let id = draft.id;
        let needs = Data::List(needs);
        let exposure = Exposure::current();
        let mut installed = InstalledCallback { site, handler, outputs: Vec::new(), resources: Vec::new(), exposure };
        needs.walk(|need| match need {
            Data::Pending(output) => installed.outputs.push(output.clone()),
            Data::Resource(resource) => installed.resources.extend(resource.entity()),
            _ => {}
        });
        executor::with_runtime(|runtime| runtime.callbacks.insert(id, Rc::new(installed)));
        draft.submit(needs, options, InputLabels::Whole("in its `needs`"));
        id
    }
}

impl InstalledCallback {
    /// Whether the callback's `needs` list this output, or the resource whose reply this output is.
    pub fn needs_include(&self, output: &dyn AnyOutput) -> bool {
        self.outputs.iter().any(|listed| std::ptr::addr_eq(Rc::as_ptr(listed), output))
            || matches!(output.header().source.get(), OutputSource::Entity(id) if self.resources.contains(&id))
    }
}

/// Starts the task that answers one of the engine's calls.
pub(crate) fn dispatch(wit::Call { id, callback, arguments }: wit::Call) {
    Exposure::note_value_given();
    let Some(installed) = executor::with_runtime(|runtime| runtime.callbacks.get(&callback).cloned()) else { return };
    let activity = Activity { kind: TaskKind::Callback, site: installed.site };
    let arguments = match Data::from_nodes(arguments) {
        Data::Map(arguments) => arguments,
        _ => Properties::new(),
    };
    let task = async move {
        installed.exposure.clone().set_current();
        let outcome = match (installed.handler)(arguments).await.map_err(|error| error.latched(activity)) {
            Ok(result) => {
                let mut result = Data::Map(result);
                let pass = |resolver: &mut InputResolver| resolver.resolve_entries(&mut result, "its");
                let resolved = InputResolver::resolve_all(activity.site, pass).await;
                if let (Some(plain), Data::Map(result)) = (plain_texts(&[&result]), &mut result) {
                    result.0.insert("plain".into(), plain);
                }
                resolved.map(|()| result.into_nodes())
            }
            Err(Absence::Failed(failure)) => Err(failure),
            // An empty answer leaves everything unchanged, which is all that a preview can show without the value.
            Err(unknown) if host().current_deployment().preview => {
                host().skipped(activity.to_wit(), unknown.to_wit());
                Ok(Data::Map(Properties::new()).into_nodes())
            }
            Err(Absence::Unknown(_)) => {
                let message = "a value that it needs is unknown\nhelp: include that value's resource in this update";
                Err(latch(message.into(), activity.site, activity))
            }
        };
        let outcome = halted().map_or(outcome, Err);
        host().answer(id, outcome.map_err(|failure| failure.id));
    };
    let scope = Scope { call: Some(Invocation { id, callback }), ..Scope::default() };
    scope.enter(|| executor::spawn(activity, None, Box::pin(task)));
}

/// Adds `needs` to a type that has a [`Callback`] in its field `callback`.
macro_rules! has_needs {
    ($type:ty) => {
        impl $type {
            /// Lists an output, a resource or a hook that the callback uses and that was created outside it. You can
            /// also pass several at once.
            ///
            /// Using an output, a resource or a hook that is not listed is an error, even if it has already settled,
            /// because waiting for it could deadlock the engine.
            pub fn needs(mut self, needs: impl serde::Serialize) -> Self {
                self.callback.needs.push($crate::data::Data::from_input(&needs));
                self
            }
        }
    };
}
use has_needs;
