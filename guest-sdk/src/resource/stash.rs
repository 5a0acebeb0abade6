//! The engine's own resource, which needs no provider.

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Options, Resource, ResourceBuilder, wraps_resource};
use crate::Output;
use crate::typed::{Given, Missing};

/// A resource that keeps a value in the stack's state. It is built into the engine, so there is no provider to install.
///
/// ```no_run
/// # use wardian::prelude::*;
/// let version = Stash::new("version").input("1.4.0").create();
/// let (first, present) = (version.output::<String>(), version.input::<String>());
/// ```
#[derive(Clone, Debug)]
pub struct Stash(Resource);

/// A builder for a [`Stash`]. Its type parameter records whether the required input has been set.
#[must_use = "finish it with `.create()`: a resource that is declared and dropped fails the run"]
pub struct StashBuilder<State = Missing>(ResourceBuilder, PhantomData<State>);

#[diagnostic::on_unimplemented(
    message = "the required input `input` of this `Stash` is missing",
    label = "call `.input(..)` before this"
)]
pub trait HasInput {}

impl HasInput for Given {}

impl Stash {
    /// Declares a stash.
    #[track_caller]
    #[allow(clippy::new_ret_no_self)]
    pub fn new(name: impl Into<String>) -> StashBuilder {
        StashBuilder(Resource::custom("pulumi:index:Stash", name), PhantomData)
    }

    /// The value that the stash was created with. It stays the same when the input changes, until the stash is
    /// replaced.
    #[track_caller]
    pub fn output<T: DeserializeOwned + 'static>(&self) -> Output<T> {
        self.0.output("output")
    }

    /// The value that the stash was given in this run.
    #[track_caller]
    pub fn input<T: DeserializeOwned + 'static>(&self) -> Output<T> {
        self.0.output("input")
    }

    /// The stash's URN.
    #[track_caller]
    pub fn urn(&self) -> Output<String> {
        self.0.urn()
    }

    /// The stash's ID, which is unknown until the stash is created.
    #[track_caller]
    pub fn id(&self) -> Output<String> {
        self.0.id()
    }
}

wraps_resource!(Stash);

impl<State> StashBuilder<State> {
    /// Sets the value to keep: a plain value, an output, or anything that holds outputs.
    pub fn input(self, value: impl Serialize) -> StashBuilder<Given> {
        StashBuilder(self.0.input("input", value), PhantomData)
    }

    /// Sets options, as in `.options(|o| o.protect(true))`.
    pub fn options(self, set: impl FnOnce(&mut Options) -> &mut Options) -> Self {
        Self(self.0.options(set), PhantomData)
    }

    /// Finishes the declaration, without waiting.
    pub fn create(self) -> Stash
    where
        State: HasInput,
    {
        Stash(self.0.create())
    }
}
