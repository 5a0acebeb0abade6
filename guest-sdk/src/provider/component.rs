//! Components that are described by their types.

use std::ops::Deref;

use serde::{Serialize, Serializer};

use super::Object;
use super::assignment::{RawInput, entries, export_all};
use crate::executor::Site;
use crate::{Component, ComponentBuilder, Options, Resource, Result, Stack};

/// A component. The fields of the struct that implements this trait are the component's outputs.
///
/// A [`Provider`](super::Provider) offers the component to programs in any language. A Rust program can also
/// [`declare`](Self::declare) it directly.
pub trait Construct: Object {
    /// The component's type, in the form `package:module:Name`.
    const TYPE: &str;

    /// The component's inputs.
    type Args: Object;

    /// The component's body. Each resource that it declares is a child of the component, and should include `name` in
    /// its own name.
    fn construct(stack: &Stack, name: &str, args: Self::Args) -> Result<Self>;

    /// Declares the component in this program, with no provider in between.
    #[track_caller]
    fn declare(name: impl Into<String>, args: Self::Args) -> Declaration<Self> {
        let name = name.into();
        let mut builder = Component::new(Self::TYPE, name.as_str());
        for (key, value) in entries(&args).0 {
            builder = builder.input(key, RawInput(value));
        }
        Declaration { builder, name, args, site: Site::caller() }
    }
}

/// A builder for a component whose body has not run yet. Finish with [`create`](Self::create).
#[must_use = "finish it with `.create()`: a component that is declared and dropped fails the run"]
pub struct Declaration<T: Construct> {
    builder: ComponentBuilder,
    name: String,
    args: T::Args,
    site: Site,
}

impl<T: Construct> Declaration<T> {
    /// Sets options. Children inherit `protect`, providers and transforms.
    pub fn options(self, set: impl FnOnce(&mut Options) -> &mut Options) -> Self {
        Self { builder: self.builder.options(set), ..self }
    }

    /// Runs the component's body at once. An error from the body fails the run.
    #[track_caller]
    pub fn create(self) -> Result<Instance<T>> {
        let Self { builder, name, args, site } = self;
        builder.create(|component| {
            let outputs = T::construct(&Stack::current(), &name, args)?;
            export_all(component.entity(), &outputs, site);
            Ok(Instance { component: component.clone(), outputs })
        })
    }
}

/// A component that has been created. It dereferences to the struct of its outputs, and can be used wherever a resource
/// can.
#[derive(Clone, Debug)]
pub struct Instance<T> {
    component: Component,
    outputs: T,
}

impl<T> Deref for Instance<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.outputs
    }
}

impl<T> AsRef<Resource> for Instance<T> {
    fn as_ref(&self) -> &Resource {
        self.component.as_ref()
    }
}

impl<T> Serialize for Instance<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.component.serialize(serializer)
    }
}
