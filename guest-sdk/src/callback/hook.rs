//! Hooks, which run around the steps that the engine takes.

use serde::{Serialize, Serializer};

use super::{Callback, has_needs};
use crate::boundary::wit::CallbackKind;
use crate::data::{Data, Properties, smuggle};
use crate::{Options, Result, object};

/// Code that runs before or after a resource is created, updated or deleted. Bind it in the resource's options.
///
/// The stack's state knows it by name. So keep a delete hook registered for as long as a resource that is bound to it
/// exists, even when that resource has left the program.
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

/// The step that a hook runs for. What the step does not have is empty, such as the old inputs of a create.
#[non_exhaustive]
pub struct HookEvent {
    /// The resource's URN.
    pub urn: String,
    /// Its ID.
    pub id: String,
    /// Its name.
    pub name: String,
    /// Its type, such as `aws:s3/bucket:Bucket`.
    pub type_token: String,
    /// Its inputs in this run.
    pub new_inputs: Properties,
    /// Its inputs in the stack's state.
    pub old_inputs: Properties,
    /// Its outputs after the step.
    pub new_outputs: Properties,
    /// Its outputs in the stack's state.
    pub old_outputs: Properties,
    /// Its options in this run.
    pub new_options: Options,
    /// Its options in the stack's state.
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
    /// A hook with a name that no other has. An error from it fails the run, and one before a step prevents the step.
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
    /// Runs it in previews too.
    pub fn on_preview(mut self) -> Self {
        self.options.set("onPreview", true);
        self
    }

    /// Makes its errors warnings.
    pub fn ignore_errors(mut self) -> Self {
        self.options.set("ignoreErrors", true);
        self
    }

    /// Registers it with the engine, without waiting.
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
    /// The step.
    pub step: HookEvent,
    /// What it was doing: `create`, `read`, `update` or `delete`.
    pub operation: String,
    /// The error of each attempt so far, the newest first.
    pub errors: Vec<String>,
}

impl ErrorHook {
    /// A hook with a name that no other has. It returns whether to try again, which the engine does up to 100 times.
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
    /// Registers it with the engine, without waiting.
    pub fn register(self) -> ErrorHook {
        ErrorHook(self.callback.declare(CallbackKind::ErrorHook, &self.name, Properties::new()))
    }
}

has_needs!(ErrorHookBuilder);

impl Serialize for Hook {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        smuggle(Data::Entity(self.0), serializer)
    }
}

impl Serialize for ErrorHook {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        smuggle(Data::Entity(self.0), serializer)
    }
}
