//! Declares a resource of any type, by its type token.

use serde::Serialize;

use super::{Draft, InputLabels, Options, Resource};
use crate::boundary::wit::ResourceKind;
use crate::data::{Data, Properties};
use crate::executor::Site;

/// A builder for a [`Resource`]. Set the inputs and options, and finish with [`create`](Self::create).
#[must_use = "finish it with `.create()`: a resource that is declared and dropped fails the run"]
pub struct ResourceBuilder {
    pub(crate) draft: Draft,
    name: String,
    inputs: Properties,
    options: Options,
}

impl Resource {
    /// Declares a resource that a provider manages. Its type is written `package:module:Name`.
    #[track_caller]
    pub fn custom(type_token: &str, name: impl Into<String>) -> ResourceBuilder {
        ResourceBuilder::declare(ResourceKind::Custom, type_token, name.into())
    }

    /// Declares a provider for a package, such as `aws`. The inputs are the provider's configuration.
    #[track_caller]
    pub fn provider(package: &str, name: impl Into<String>) -> ResourceBuilder {
        Self::custom(&format!("pulumi:providers:{package}"), name)
    }

    /// Declares a component that a provider builds.
    #[track_caller]
    pub fn remote(type_token: &str, name: impl Into<String>) -> ResourceBuilder {
        ResourceBuilder::declare(ResourceKind::Remote, type_token, name.into())
    }

    /// Declares an existing resource, which is read and never changed. The inputs help the provider to find the
    /// resource.
    #[track_caller]
    pub fn read(type_token: &str, name: impl Into<String>, id: impl Serialize) -> ResourceBuilder {
        ResourceBuilder::declare(ResourceKind::Read, type_token, name.into()).options(|options| options.set("id", id))
    }
}

impl ResourceBuilder {
    #[track_caller]
    pub(super) fn declare(kind: ResourceKind, type_token: &str, name: String) -> Self {
        let draft = Draft::new(Site::caller(), |host, origin| host.declare_resource(kind, type_token, &name, origin));
        Self { draft, name, inputs: Properties::new(), options: Options::default() }
    }

    /// Sets one input to a plain value, an output, or anything that holds outputs.
    pub fn input(mut self, name: impl Into<String>, value: impl Serialize) -> Self {
        self.inputs.set(name, value);
        self
    }

    /// Sets an input for each field of a struct, or for each entry of a map.
    pub fn inputs(mut self, inputs: impl Serialize) -> Self {
        self.inputs.extend(inputs);
        self
    }

    /// Sets options, as in `.options(|o| o.protect(true))`.
    pub fn options(mut self, set: impl FnOnce(&mut Options) -> &mut Options) -> Self {
        set(&mut self.options);
        self
    }

    /// Finishes the declaration, without waiting. The resource is sent to the engine once its inputs have settled.
    pub fn create(self) -> Resource {
        let resource = Resource::declared(self.draft.id, self.name);
        self.draft.submit(Data::Map(self.inputs), self.options.0, InputLabels::ByKey);
        resource
    }
}
