//! The SDK's imports, as calls on a run.

use std::cell::RefCell;
use std::rc::Rc;

use wardian::__private::{Host, wit};
use wardian_run::contract::{CallId, EntityId, FailureId};
use wardian_run::{Run, Violation};

use crate::convert;

pub(crate) struct Imports(pub Rc<RefCell<Run>>);

impl Imports {
    /// A violation is a panic here, in place of a trap. The panic is raised only once the run is no longer borrowed.
    fn call<T>(&self, import: impl FnOnce(&mut Run) -> Result<T, Violation>) -> T {
        let result = import(&mut self.0.borrow_mut());
        result.unwrap_or_else(|violation| panic!("{violation}"))
    }
}

impl Host for Imports {
    fn declare_resource(&self, kind: wit::ResourceKind, type_token: &str, name: &str, origin: wit::Origin) -> u32 {
        let kind = convert::resource_kind(kind);
        let origin = convert::origin(origin);
        self.call(|run| run.declare_resource(kind, type_token.into(), name.into(), origin)).0
    }

    fn declare_query(&self, kind: wit::QueryKind, token: &str, origin: wit::Origin) -> u32 {
        self.call(|run| run.declare_query(convert::query_kind(kind), token.into(), convert::origin(origin))).0
    }

    fn declare_package(&self, plugin: &str, origin: wit::Origin) -> u32 {
        self.call(|run| run.declare_package(plugin.into(), convert::origin(origin))).0
    }

    fn declare_callback(&self, kind: wit::CallbackKind, name: &str, origin: wit::Origin) -> u32 {
        self.call(|run| run.declare_callback(convert::callback_kind(kind), name.into(), convert::origin(origin))).0
    }

    fn declare_export(&self, name: &str, origin: wit::Origin) -> u32 {
        self.call(|run| run.declare_export(name.into(), convert::origin(origin))).0
    }

    fn attach(&self, child: u32, parent: u32) {
        self.call(|run| run.attach(EntityId(child), EntityId(parent)));
    }

    fn submit(&self, draft: u32, inputs: wit::Value, options: wit::Value) {
        self.call(|run| run.submit(EntityId(draft), convert::nodes(inputs), convert::nodes(options)));
    }

    fn withdraw(&self, draft: u32, because: wit::Gap) {
        self.call(|run| run.withdraw(EntityId(draft), convert::gap(because)));
    }

    fn drop_draft(&self, draft: u32) {
        self.call(|run| run.drop_draft(EntityId(draft)));
    }

    fn seal(&self, component: u32, failed: Option<u32>) {
        self.call(|run| run.seal(EntityId(component), failed.map(FailureId)));
    }

    fn answer(&self, call: u32, outcome: Result<wit::Value, u32>) {
        self.call(|run| run.answer(CallId(call), outcome.map(convert::nodes).map_err(FailureId)));
    }

    fn current_deployment(&self) -> wit::Deployment {
        convert::wit_deployment(self.0.borrow().current_deployment())
    }

    fn assignment(&self) -> Option<wit::Value> {
        self.0.borrow().assignment().map(convert::wit_value)
    }

    fn variable(&self, name: &str, site: wit::Site) -> Result<Option<String>, wit::Failure> {
        self.call(|run| run.variable(name, convert::site(site))).map_err(convert::wit_failure)
    }

    fn variable_names(&self) -> Vec<(String, bool)> {
        self.0.borrow().variable_names()
    }

    fn config(&self, key: &str) -> Option<wit::Setting> {
        self.0.borrow_mut().config(key).map(convert::wit_setting)
    }

    fn log(&self, severity: wit::Severity, message: &str, resource: Option<u32>) {
        self.call(|run| run.log(convert::severity(severity), message, resource.map(EntityId)));
    }

    fn conceal(&self, secret: wit::Value) {
        self.0.borrow_mut().conceal(&convert::nodes(secret));
    }

    fn start_timer(&self, nanoseconds: u64, origin: wit::Origin) -> u32 {
        self.call(|run| run.start_timer(nanoseconds, convert::origin(origin))).0
    }

    fn cancel_timer(&self, timer: u32) {
        self.0.borrow_mut().cancel_timer(EntityId(timer));
    }

    fn fail(&self, message: &str, site: wit::Site, during: wit::Activity) -> u32 {
        self.0.borrow_mut().fail(message.into(), convert::site(site), convert::activity(during)).0
    }

    fn recover(&self, failure: u32) {
        self.call(|run| run.recover(FailureId(failure)));
    }

    fn skipped(&self, what: wit::Activity, because: wit::Gap) {
        self.call(|run| run.skipped(convert::activity(what), convert::gap(because)));
    }

    fn tasks_peaked(&self, count: u32, site: wit::Site) {
        self.call(|run| run.tasks_peaked(count, convert::site(site)));
    }

    fn crashing(&self, message: &str, site: wit::Site, during: Option<wit::Activity>) {
        self.0.borrow_mut().crashing(message.into(), convert::site(site), during.map(convert::activity));
    }
}
