//! Other stacks' outputs.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Options, Resource, ResourceBuilder, wraps_resource};
use crate::Output;

/// Another stack, whose outputs can be read.
///
/// ```no_run
/// # use wardian::prelude::*;
/// let network = StackReference::new("acme/network/prod").create();
/// let vpc: Output<String> = network.output("vpcId");
/// ```
#[derive(Clone, Debug)]
pub struct StackReference(Resource);

/// A builder for a [`StackReference`].
#[must_use = "finish it with `.create()`: a resource that is declared and dropped fails the run"]
pub struct StackReferenceBuilder(ResourceBuilder);

impl StackReference {
    /// Declares a reference to the stack with this name, such as `organization/network/prod`.
    #[track_caller]
    #[allow(clippy::new_ret_no_self)]
    pub fn new(name: impl Into<String>) -> StackReferenceBuilder {
        let name = name.into();
        StackReferenceBuilder(Resource::read("pulumi:pulumi:StackReference", &name, &name).input("name", &name))
    }

    /// One of the other stack's outputs, which is secret if it is secret in that stack. Use an `Option` for `T` if the
    /// output may be absent.
    #[track_caller]
    pub fn output<T: DeserializeOwned + 'static>(&self, name: &str) -> Output<T> {
        self.0.output_at_path(&["outputs", "outputs", name], format!("stack output `{name}`"))
    }
}

wraps_resource!(StackReference);

impl StackReferenceBuilder {
    /// Sets the stack's name separately from the reference's own name. The stack's name can then change, or be an
    /// output.
    pub fn stack(self, name: impl Serialize) -> Self {
        Self(self.0.input("name", &name).options(|options| options.set("id", &name)))
    }

    /// Sets the reference's resource options.
    pub fn options(self, set: impl FnOnce(&mut Options) -> &mut Options) -> Self {
        Self(self.0.options(set))
    }

    /// Finishes the declaration, without waiting.
    pub fn create(self) -> StackReference {
        StackReference(self.0.create())
    }
}
