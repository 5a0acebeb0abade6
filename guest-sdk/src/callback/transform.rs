//! Transforms, which change resources and invokes on their way into the engine.

use super::{Callback, has_needs};
use crate::boundary::wit::CallbackKind;
use crate::data::{Data, Properties};
use crate::{InvokeOptions, Options, Result};

/// Changes the inputs and options of resources, before the engine acts on them. A transform may invoke functions.
///
/// ```no_run
/// # use wardian::{Transform, prelude::*};
/// # fn install(stack: Stack) {
/// stack.transform(Transform::new(async |resource| {
///     if resource.type_token == "aws:s3/bucket:Bucket" {
///         resource.inputs.set("forceDestroy", false);
///         resource.options.protect(true);
///     }
///     Ok(())
/// }));
/// # }
/// ```
#[derive(Clone)]
#[must_use = "pass it to `Stack::transform`, or to a resource's options"]
pub struct Transform {
    callback: Callback,
}

/// A resource as a [`Transform`] sees it. Only changes to its inputs and options take effect.
#[non_exhaustive]
pub struct TransformedResource {
    /// The resource's type, such as `aws:s3/bucket:Bucket`.
    pub type_token: String,
    /// The resource's name.
    pub name: String,
    /// `true` if a provider manages the resource, and `false` if it is a component.
    pub custom: bool,
    /// The URN of the resource's parent.
    pub parent: String,
    /// The resource's inputs.
    pub inputs: Properties,
    /// The resource's options.
    pub options: Options,
}

impl TransformedResource {
    /// Whether the resource's type has an input of this name, such as `tags`, whether or not it is set.
    ///
    /// The schema answers for every type of a generated crate, once the program has declared any resource of that crate.
    /// For any other type, this says only whether the input is set.
    pub fn has_input(&self, name: &str) -> bool {
        crate::typed::has_input(&self.type_token, name).unwrap_or_else(|| self.inputs.contains(name))
    }
}

impl Transform {
    /// Creates a transform that changes each resource in place.
    #[track_caller]
    pub fn new(transform: impl AsyncFn(&mut TransformedResource) -> Result<()> + 'static) -> Self {
        let callback = Callback::new(async move |mut arguments: Properties| {
            let mut resource = TransformedResource {
                type_token: arguments.take_text("type"),
                name: arguments.take_text("name"),
                custom: arguments.get("custom")?.unwrap_or_default(),
                parent: arguments.take_text("parent"),
                inputs: arguments.take_map("inputs"),
                options: Options(arguments.take_map("options")),
            };
            transform(&mut resource).await?;
            Ok(result(resource.inputs, resource.options.0))
        });
        Self { callback }
    }

    pub(crate) fn declare(self, kind: CallbackKind) -> u32 {
        self.callback.declare(kind, "", Properties::new())
    }
}

has_needs!(Transform);

/// Changes the arguments and options of invokes. An invoke transform must not invoke functions itself.
///
/// ```no_run
/// # use wardian::{InvokeTransform, prelude::*};
/// # fn install(stack: Stack, europe: Resource) {
/// let provider = europe.clone();
/// let transform = InvokeTransform::new(async move |invoke| {
///     if invoke.token.starts_with("aws:") {
///         invoke.options.provider(&provider);
///     }
///     Ok(())
/// });
/// stack.transform_invokes(transform.needs(&europe));
/// # }
/// ```
#[derive(Clone)]
#[must_use = "pass it to `Stack::transform_invokes`"]
pub struct InvokeTransform {
    callback: Callback,
}

/// An invoke as an [`InvokeTransform`] sees it. Only changes to its inputs and options take effect.
#[non_exhaustive]
pub struct TransformedInvoke {
    /// The function's token.
    pub token: String,
    /// The function's arguments.
    pub inputs: Properties,
    /// The invoke's provider, and the options that select a default provider.
    pub options: InvokeOptions,
}

impl InvokeTransform {
    /// Creates a transform that changes each invoke in place.
    #[track_caller]
    pub fn new(transform: impl AsyncFn(&mut TransformedInvoke) -> Result<()> + 'static) -> Self {
        let callback = Callback::new(async move |mut arguments: Properties| {
            let mut invoke = TransformedInvoke {
                token: arguments.take_text("token"),
                inputs: arguments.take_map("inputs"),
                options: InvokeOptions(arguments.take_map("options")),
            };
            transform(&mut invoke).await?;
            Ok(result(invoke.inputs, invoke.options.0))
        });
        Self { callback }
    }

    pub(crate) fn declare(self) {
        self.callback.declare(CallbackKind::InvokeTransform, "", Properties::new());
    }
}

has_needs!(InvokeTransform);

fn result(inputs: Properties, options: Properties) -> Properties {
    Properties([("inputs".into(), Data::Map(inputs)), ("options".into(), Data::Map(options))].into())
}
