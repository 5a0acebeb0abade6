//! Hooks, which run around the steps that the engine takes.

use serde::{Serialize, Serializer};

use super::{Callback, has_needs};
use crate::boundary::wit::CallbackKind;
use crate::data::{Data, Properties, serialize_data};
use crate::{Options, Result, object};

/// Code that runs before or after a resource is created, updated or deleted. Bind the hook in the resource's options.
///
/// The stack's state refers to a hook by its name. So keep a delete hook registered for as long as a resource that is
/// bound to it exists, even after you have removed that resource from the program.
///
/// ```no_run
/// # use wardian::{Hook, prelude::*};
/// let farewell = Hook::new("farewell", async |event| {
///     log::info(format!("deleting {}", event.name));
///     Ok(())
/// })
/// .register();
/// Stash::new("note").input(1).options(|o| o.before_delete(&farewell)).create();
/// ```
#[derive(Clone, Debug)]
pub struct Hook(u32);

/// A [`Hook`] that is not registered yet.
#[must_use = "finish it with `.register()`"]
pub struct HookBuilder {
    name: String,
    callback: Callback,
    options: Properties,
}

/// The step that a hook runs for. A field that does not apply to the step is empty, such as `old_inputs` for a create.
#[non_exhaustive]
pub struct HookEvent {
    /// The resource's URN.
    pub urn: String,
    /// The resource's ID.
    pub id: String,
    /// The resource's name.
    pub name: String,
    /// The resource's type, such as `aws:s3/bucket:Bucket`.
    pub type_token: String,
    /// The resource's inputs in this run.
    pub new_inputs: Properties,
    /// The resource's inputs in the stack's state.
    pub old_inputs: Properties,
    /// The resource's outputs after the step.
    pub new_outputs: Properties,
    /// The resource's outputs in the stack's state.
    pub old_outputs: Properties,
    /// The resource's options in this run.
    pub new_options: Options,
    /// The resource's options in the stack's state.
    pub old_options: Options,
}

impl HookEvent {
    fn take(arguments: &mut Properties) -> Self {
        Self {
            urn: arguments.take_text("urn"),
            id: arguments.take_text("id"),
            name: arguments.take_text("name"),
            type_token: arguments.take_text("type"),
            new_inputs: arguments.take_map("newInputs"),
            old_inputs: arguments.take_map("oldInputs"),
            new_outputs: arguments.take_map("newOutputs"),
            old_outputs: arguments.take_map("oldOutputs"),
            new_options: Options(arguments.take_map("newOptions")),
            old_options: Options(arguments.take_map("oldOptions")),
        }
    }
}

impl Hook {
    /// Creates a hook, whose name must be unique. An error from the hook fails the run. If the hook runs before a step,
    /// its error also prevents that step.
    #[track_caller]
    #[allow(clippy::new_ret_no_self)]
    pub fn new(name: impl Into<String>, run: impl AsyncFn(&HookEvent) -> Result<()> + 'static) -> HookBuilder {
        let callback = Callback::new(async move |mut arguments| {
            run(&HookEvent::take(&mut arguments)).await.map(|()| Properties::new())
        });
        HookBuilder { name: name.into(), callback, options: Properties::new() }
    }
}

impl HookBuilder {
    /// Runs the hook in previews too.
    pub fn on_preview(mut self) -> Self {
        self.options.set("onPreview", true);
        self
    }

    /// Turns the hook's errors into warnings.
    pub fn ignore_errors(mut self) -> Self {
        self.options.set("ignoreErrors", true);
        self
    }

    /// Registers the hook with the engine, without waiting.
    pub fn register(self) -> Hook {
        Hook(self.callback.declare(CallbackKind::Hook, &self.name, self.options))
    }
}

has_needs!(HookBuilder);

/// Code that decides whether to try a failed step again. Bind it with [`Options::on_error`].
///
/// ```no_run
/// # use wardian::{ErrorHook, prelude::*};
/// let retry = ErrorHook::new("retry", async |failure| Ok(failure.errors.len() < 3)).register();
/// Resource::custom("aws:s3/bucket:Bucket", "logs").options(|o| o.on_error(&retry)).create();
/// ```
#[derive(Clone, Debug)]
pub struct ErrorHook(u32);

/// An [`ErrorHook`] that is not registered yet.
#[must_use = "finish it with `.register()`"]
pub struct ErrorHookBuilder {
    name: String,
    callback: Callback,
}

/// A step that has failed, as an [`ErrorHook`] sees it.
#[non_exhaustive]
pub struct StepFailure {
    /// The step that failed.
    pub step: HookEvent,
    /// The operation that failed: `create`, `read`, `update` or `delete`.
    pub operation: String,
    /// The error of each attempt so far, the newest first.
    pub errors: Vec<String>,
}

impl ErrorHook {
    /// Creates an error hook, whose name must be unique. `retry` returns whether to try the step again. The engine
    /// retries a step up to 100 times.
    #[track_caller]
    #[allow(clippy::new_ret_no_self)]
    pub fn new(
        name: impl Into<String>,
        retry: impl AsyncFn(&StepFailure) -> Result<bool> + 'static,
    ) -> ErrorHookBuilder {
        let callback = Callback::new(async move |mut arguments| {
            let failure = StepFailure {
                step: HookEvent::take(&mut arguments),
                operation: arguments.take_text("operation"),
                errors: arguments.get("errors")?.unwrap_or_default(),
            };
            Ok(object! { "retry" => retry(&failure).await? })
        });
        ErrorHookBuilder { name: name.into(), callback }
    }
}

impl ErrorHookBuilder {
    /// Registers the hook with the engine, without waiting.
    pub fn register(self) -> ErrorHook {
        ErrorHook(self.callback.declare(CallbackKind::ErrorHook, &self.name, Properties::new()))
    }
}

has_needs!(ErrorHookBuilder);

impl Serialize for Hook {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_data(Data::Entity(self.0), serializer)
    }
}

impl Serialize for ErrorHook {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize_data(Data::Entity(self.0), serializer)
    }
}
