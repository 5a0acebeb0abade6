//! The seam between the engine's own logic and what differs from one use of the mock to another.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use wardian_proto::{
    CallError, Callback, CheckFailure, ExistsResourceRequest, Reply, Request, ResourceCallRequest, UNKNOWN,
};
use wardian_value::Value;

use crate::registration::{PendingResource, Respond};
use crate::steps::ActiveStep;
use crate::transforms::Invocation;
use crate::{Mock, Properties, Resource, Setup};

/// Whether the mock serves a user's program, with a [`StandIn`](crate::StandIn) for its providers, or one of Wardian's
/// own tests. The constructor of the [`Setup`] chooses.
#[derive(Debug, Clone)]
pub struct Mode(pub(crate) Arc<dyn Behavior>);

/// What a [`Mode`] decides: how providers answer, and how requests reach the engine.
///
/// Only the mode for Wardian's own tests overrides the provided methods.
pub(crate) trait Behavior: Debug + Send + Sync {
    /// Creates, updates or imports a resource, and fills in its ID and outputs. A partial failure fills them in too.
    fn write(&self, mock: &Mock, step: &mut ActiveStep) -> Result<(), String>;

    /// The state of a resource that is read, or `None` if it is unknown. `old` is its stored record.
    fn read(&self, mock: &Mock, resource: &Resource, old: Option<&Resource>) -> Result<Option<Properties>, String>;

    fn exists(&self, mock: &Mock, request: &ExistsResourceRequest, properties: Properties) -> Reply;

    /// The result of a function, or `None` if it is unknown. `dependencies` are the URNs that its arguments carried.
    ///
    /// The engine answers `getResource` itself, unless this deployment has no such resource.
    fn invoke(
        &self,
        mock: &mut Mock,
        invocation: Invocation,
        dependencies: &BTreeSet<String>,
    ) -> Result<Option<InvokeResult>, CallError>;

    /// Calls a method of `receiver`, which is the argument `__self__`.
    fn call_method(
        &self,
        mock: &Mock,
        request: &ResourceCallRequest,
        receiver: Option<Value>,
        arguments: Properties,
    ) -> Reply;

    /// Takes a remote component once its transforms have run. `transforms` are those that its children inherit.
    fn register_remote(&self, mock: &mut Mock, pending: PendingResource, transforms: Arc<[Callback]>, respond: Respond);

    /// Whether an input has changed since it was stored.
    fn input_differs(&self, key: &str, new: &Resource, old: &Resource) -> bool;

    /// Whether a resource is updated although none of its inputs differs.
    fn forces_update(&self, new: &Resource) -> bool;

    /// Whether a change to any input replaces the resource.
    fn replaces_on_any_change(&self, _new: &Resource) -> bool {
        false
    }

    /// The outputs that a preview gives a provider's resource. They are the reply for a resource that is skipped.
    fn preview_outputs(&self, _mock: &Mock, new: &Resource) -> Properties {
        new.inputs.clone()
    }

    fn creation_time(&self, _resource: &Resource) -> Duration {
        Duration::ZERO
    }

    /// The text that is sent for an unknown.
    fn unknown_marker(&self, _setup: &Setup) -> &'static str {
        UNKNOWN
    }

    /// Takes each request before the engine does.
    fn receive(&self, mock: &mut Mock, ticket: u64, request: Request) {
        mock.dispatch(ticket, request, None);
    }

    /// Is called whenever the engine has done all that it can for now.
    fn on_idle(&self, _mock: &mut Mock) {}
}

#[derive(Default)]
pub(crate) struct InvokeResult {
    pub properties: Properties,
    pub failures: Vec<CheckFailure>,
}

impl From<Properties> for InvokeResult {
    fn from(properties: Properties) -> Self {
        Self { properties, failures: Vec::new() }
    }
}

impl Mock {
    pub(crate) fn behavior(&self) -> Arc<dyn Behavior> {
        Arc::clone(&self.setup.mode.0)
    }
}
