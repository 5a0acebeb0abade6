//! Components whose body is in this program.

use serde::Serialize;

use super::{Options, Resource, ResourceBuilder, export, wraps_resource};
use crate::boundary::host;
use crate::boundary::wit::{ResourceKind, TaskKind};
use crate::executor::{Activity, Scope, with_runtime};
use crate::output::Absence;
use crate::{Error, Output, Result};

/// A resource that groups other resources.
///
/// ```no_run
/// # use wardian::prelude::*;
/// fn site(name: &str) -> Result<Output<String>> {
///     Component::new("acme:web:Site", name).create(|site| {
///         let page = Stash::new(format!("{name}-page")).input("<h1>Hello</h1>").create();
///         site.export("page", page.output::<String>());
///         Ok(page.output())
///     })
/// }
/// ```
#[derive(Clone, Debug)]
pub struct Component(Resource);

/// A builder for a [`Component`]. Finish with [`create`](Self::create), which takes the component's body.
#[must_use = "finish it with `.create(..)`: a component that is declared and dropped fails the run"]
pub struct ComponentBuilder(ResourceBuilder);

impl Component {
    /// Declares a component. Its type is yours to choose, in the form `package:module:Name`.
    #[track_caller]
    #[allow(clippy::new_ret_no_self)]
    pub fn new(type_token: &str, name: impl Into<String>) -> ComponentBuilder {
        ComponentBuilder(ResourceBuilder::declare(ResourceKind::Component, type_token, name.into()))
    }

    /// Makes a value one of the component's outputs. This works only while the component's body is running.
    #[track_caller]
    pub fn export(&self, name: impl AsRef<str>, value: impl Serialize) {
        export(self.entity(), name.as_ref(), value);
    }

    /// The component's URN.
    #[track_caller]
    pub fn urn(&self) -> Output<String> {
        self.0.urn()
    }

    pub(crate) fn entity(&self) -> u32 {
        self.0.entity().unwrap_or_default()
    }
}

wraps_resource!(Component);

impl ComponentBuilder {
    /// Records one input in the stack's state. The component's children wait until the input has settled.
    pub fn input(self, name: impl Into<String>, value: impl Serialize) -> Self {
        Self(self.0.input(name, value))
    }

    /// Sets options. Children inherit `protect`, providers and transforms.
    pub fn options(self, set: impl FnOnce(&mut Options) -> &mut Options) -> Self {
        Self(self.0.options(set))
    }

    /// Runs the component's body at once, and returns the body's result. An error from the body fails the run.
    ///
    /// The resources that the body declares are the component's children, and also its members. A resource that depends
    /// on the component depends on all of its members, and on any other child of the component that was declared before
    /// that resource.
    #[track_caller]
    pub fn create<T>(self, body: impl FnOnce(&Component) -> Result<T>) -> Result<T> {
        let here = Activity::here(TaskKind::Main);
        let component = Component(self.0.create());
        let owner = component.entity();
        let result = Scope { owner, ..Scope::current() }.enter(|| body(&component));
        // The error is latched here. Otherwise a caller could ignore it, and the engine would delete the resources that
        // the body did not reach.
        let during = with_runtime(|runtime| runtime.current().map(|task| task.activity)).unwrap_or(here);
        let result = result.map_err(|error| error.latched(during));
        host().seal(owner, result.as_ref().err().and_then(Absence::failure_id));
        result.map_err(Error::propagated)
    }
}
