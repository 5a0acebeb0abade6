//! Passes each of the world's imports on to the run. A violation of the contract becomes a trap.

use std::sync::MutexGuard;

use wardian_run::contract::{CallId, EntityId, FailureId};
use wardian_run::{Run, Violation};
use wasmtime::Result;
use wasmtime::component::Resource;

use crate::bindings::resources::Draft;
use crate::bindings::types::{
    Activity, CallbackKind, Deployment, Failure, Gap, Origin, QueryKind, ResourceKind, Setting, Severity, Site, Value,
};
use crate::bindings::{convert, resources, run, types};
use crate::state::HostState;

/// A draft's representation is its entity's ID, so the host keeps no table of them.
pub(crate) fn draft(declared: Result<EntityId, Violation>) -> Result<Resource<Draft>> {
    Ok(Resource::new_own(declared?.0))
}

impl HostState {
    /// Checks the CPU budget, and locks the run.
    ///
    /// The epoch interrupts only loops and a guest's own calls, and each import in a long row can copy a large value.
    pub(crate) fn run(&self) -> Result<MutexGuard<'_, Run>> {
        self.cpu.check()?;
        Ok(self.run.lock())
    }
}

impl types::Host for HostState {}

impl resources::HostDraft for HostState {
    fn id(&mut self, draft: Resource<Draft>) -> Result<u32> {
        Ok(draft.rep())
    }

    fn drop(&mut self, draft: Resource<Draft>) -> Result<()> {
        Ok(self.run()?.drop_draft(EntityId(draft.rep()))?)
    }
}

impl resources::Host for HostState {
    fn declare_resource(
        &mut self,
        kind: ResourceKind,
        token: String,
        name: String,
        origin: Origin,
    ) -> Result<Resource<Draft>> {
        draft(self.run()?.declare_resource(convert::resource_kind(kind), token, name, convert::origin(origin)))
    }

    fn declare_query(&mut self, kind: QueryKind, token: String, origin: Origin) -> Result<Resource<Draft>> {
        draft(self.run()?.declare_query(convert::query_kind(kind), token, convert::origin(origin)))
    }

    fn declare_package(&mut self, plugin: String, origin: Origin) -> Result<Resource<Draft>> {
        draft(self.run()?.declare_package(plugin, convert::origin(origin)))
    }

    fn declare_callback(&mut self, kind: CallbackKind, name: String, origin: Origin) -> Result<Resource<Draft>> {
        draft(self.run()?.declare_callback(convert::callback_kind(kind), name, convert::origin(origin)))
    }

    fn declare_export(&mut self, name: String, origin: Origin) -> Result<Resource<Draft>> {
        draft(self.run()?.declare_export(name, convert::origin(origin)))
    }

    fn attach(&mut self, child: u32, parent: u32) -> Result<()> {
        Ok(self.run()?.attach(EntityId(child), EntityId(parent))?)
    }

    fn submit(&mut self, draft: Resource<Draft>, inputs: Value, options: Value) -> Result<()> {
        Ok(self.run()?.submit(EntityId(draft.rep()), convert::nodes(inputs), convert::nodes(options))?)
    }

    fn withdraw(&mut self, draft: Resource<Draft>, because: Gap) -> Result<()> {
        Ok(self.run()?.withdraw(EntityId(draft.rep()), convert::gap(because))?)
    }

    fn seal(&mut self, component: u32, failed: Option<u32>) -> Result<()> {
        Ok(self.run()?.seal(EntityId(component), failed.map(FailureId))?)
    }

    fn answer(&mut self, call: u32, outcome: Result<Value, u32>) -> Result<()> {
        Ok(self.run()?.answer(CallId(call), outcome.map(convert::nodes).map_err(FailureId))?)
    }
}

impl run::Host for HostState {
    fn current_deployment(&mut self) -> Result<Deployment> {
        Ok(convert::wit_deployment(self.run()?.current_deployment()))
    }

    fn assignment(&mut self) -> Result<Option<Value>> {
        Ok(self.run()?.assignment().map(convert::wit_value))
    }

    fn variable(&mut self, name: String, site: Site) -> Result<Result<Option<String>, Failure>> {
        Ok(self.run()?.variable(&name, convert::site(site))?.map_err(convert::wit_failure))
    }

    fn config(&mut self, key: String) -> Result<Option<Setting>> {
        Ok(self.run()?.config(&key).map(convert::wit_setting))
    }

    fn log(&mut self, severity: Severity, message: String, resource: Option<u32>) -> Result<()> {
        Ok(self.run()?.log(convert::severity(severity), &message, resource.map(EntityId))?)
    }

    fn conceal(&mut self, secret: Value) -> Result<()> {
        self.run()?.conceal(&convert::nodes(secret));
        Ok(())
    }

    fn start_timer(&mut self, nanoseconds: u64, origin: Origin) -> Result<u32> {
        Ok(self.run()?.start_timer(nanoseconds, convert::origin(origin))?.0)
    }

    fn cancel_timer(&mut self, timer: u32) -> Result<()> {
        self.run()?.cancel_timer(EntityId(timer));
        Ok(())
    }

    fn fail(&mut self, message: String, site: Site, during: Activity) -> Result<u32> {
        Ok(self.run()?.fail(message, convert::site(site), convert::activity(during)).0)
    }

    fn recover(&mut self, failure: u32) -> Result<()> {
        Ok(self.run()?.recover(FailureId(failure))?)
    }

    fn skipped(&mut self, what: Activity, because: Gap) -> Result<()> {
        Ok(self.run()?.skipped(convert::activity(what), convert::gap(because))?)
    }

    fn tasks_peaked(&mut self, count: u32, site: Site) -> Result<()> {
        Ok(self.run()?.tasks_peaked(count, convert::site(site))?)
    }

    fn crashing(&mut self, message: String, site: Site, during: Option<Activity>) -> Result<()> {
        self.run()?.crashing(message, convert::site(site), during.map(convert::activity));
        Ok(())
    }

    fn advise(&mut self, code: String, help: String) -> Result<()> {
        self.run()?.advise(&code, &help);
        Ok(())
    }
}
