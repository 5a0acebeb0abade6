//! What only Wardian's own tests use: built-in providers, injected faults and delays, and serving over gRPC.
//!
//! The providers are stack references and the package `test`, whose twin for the real CLI is
//! `tests/tools/pulumi/provider`. Any other resource is an Echo, whose outputs are its inputs, and any other function
//! returns its arguments. `test:index:Tagger`, and the files `started` and `until` of a Slow, are left to the real CLI.

mod faults;
mod functions;
#[cfg(feature = "link")]
mod link;
mod remote;
mod resources;
mod version;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use wardian_proto::{CallError, Callback, ExistsResourceRequest, Reply, Request, ResourceCallRequest};
use wardian_value::Value;

pub use self::faults::{Delays, Effect, Fault, Trigger};
#[cfg(feature = "link")]
pub use self::link::Hold;
#[cfg(feature = "link")]
pub(crate) use self::link::Holds;
pub use self::resources::Placement;
use crate::behavior::{Behavior, InvokeResult};
use crate::registration::{PendingResource, Respond};
use crate::steps::ActiveStep;
use crate::transforms::Invocation;
use crate::{Mock, Mode, Properties, Resource, Setup};

/// An update of `organization/project/dev` by a current engine, with the built-in providers, no delays and no faults.
impl Default for Setup {
    fn default() -> Self {
        Self::new(Mode(Arc::new(TestBehavior)))
    }
}

#[derive(Debug)]
struct TestBehavior;

impl Behavior for TestBehavior {
    fn write(&self, mock: &Mock, step: &mut ActiveStep) -> Result<(), String> {
        resources::write(mock, step)
    }

    fn read(&self, mock: &Mock, resource: &Resource, _: Option<&Resource>) -> Result<Option<Properties>, String> {
        resources::read(mock, resource, &resource.id).map(Some)
    }

    fn exists(&self, mock: &Mock, request: &ExistsResourceRequest, properties: Properties) -> Reply {
        resources::exists(mock, request, &properties)
    }

    fn invoke(
        &self,
        mock: &mut Mock,
        invocation: Invocation,
        dependencies: &BTreeSet<String>,
    ) -> Result<Option<InvokeResult>, CallError> {
        functions::invoke(mock, invocation, dependencies).map(Some)
    }

    fn call_method(
        &self,
        mock: &Mock,
        request: &ResourceCallRequest,
        receiver: Option<Value>,
        arguments: Properties,
    ) -> Reply {
        functions::call_method(mock, request, receiver, arguments)
    }

    fn register_remote(&self, mock: &mut Mock, pending: PendingResource, _: Arc<[Callback]>, respond: Respond) {
        mock.construct(pending, respond);
    }

    fn input_differs(&self, key: &str, new: &Resource, old: &Resource) -> bool {
        new.inputs.get(key) != old.inputs.get(key)
    }

    fn forces_update(&self, _: &Resource) -> bool {
        false
    }

    fn replaces_on_any_change(&self, new: &Resource) -> bool {
        new.kind == resources::GEN
    }

    fn preview_outputs(&self, mock: &Mock, new: &Resource) -> Properties {
        resources::outputs(mock, new, true)
    }

    fn creation_time(&self, resource: &Resource) -> Duration {
        resources::creation_time(resource)
    }

    fn unknown_marker(&self, setup: &Setup) -> &'static str {
        setup.marker
    }

    fn receive(&self, mock: &mut Mock, ticket: u64, request: Request) {
        faults::receive(mock, ticket, request);
    }

    fn on_idle(&self, mock: &mut Mock) {
        faults::refuse_after_giving_up(mock);
    }
}
