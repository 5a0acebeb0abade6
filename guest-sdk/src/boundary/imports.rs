//! The `Host` of a program that runs as a component. It forwards each call to the WIT's imports.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::bindings::wardian::pulumi::{environment, resources, run};
use super::{Host, wit};

#[derive(Default)]
pub(crate) struct Imports {
    drafts: RefCell<BTreeMap<u32, resources::Draft>>,
}

impl Imports {
    fn keep(&self, draft: resources::Draft) -> u32 {
        let id = draft.id();
        self.drafts.borrow_mut().insert(id, draft);
        id
    }

    fn take(&self, id: u32) -> resources::Draft {
        self.drafts.borrow_mut().remove(&id).expect("a draft ends only once")
    }
}

impl Host for Imports {
    fn declare_resource(&self, kind: wit::ResourceKind, type_token: &str, name: &str, origin: wit::Origin) -> u32 {
        self.keep(resources::declare_resource(kind, type_token, name, &origin))
    }

    fn declare_query(&self, kind: wit::QueryKind, token: &str, origin: wit::Origin) -> u32 {
        self.keep(resources::declare_query(kind, token, &origin))
    }

    fn declare_package(&self, plugin: &str, origin: wit::Origin) -> u32 {
        self.keep(resources::declare_package(plugin, &origin))
    }

    fn declare_callback(&self, kind: wit::CallbackKind, name: &str, origin: wit::Origin) -> u32 {
        self.keep(resources::declare_callback(kind, name, &origin))
    }

    fn declare_export(&self, name: &str, origin: wit::Origin) -> u32 {
        self.keep(resources::declare_export(name, &origin))
    }

    fn attach(&self, child: u32, parent: u32) {
        resources::attach(child, parent);
    }

    fn submit(&self, draft: u32, inputs: wit::Value, options: wit::Value) {
        resources::submit(self.take(draft), &inputs, &options);
    }

    fn withdraw(&self, draft: u32, because: wit::Gap) {
        resources::withdraw(self.take(draft), &because);
    }

    fn drop_draft(&self, draft: u32) {
        drop(self.take(draft));
    }

    fn seal(&self, component: u32, failed: Option<u32>) {
        resources::seal(component, failed);
    }

    fn answer(&self, call: u32, outcome: Result<wit::Value, u32>) {
        resources::answer(call, outcome.as_deref());
    }

    fn current_deployment(&self) -> wit::Deployment {
        run::current_deployment()
    }

    fn assignment(&self) -> Option<wit::Value> {
        run::assignment()
    }

    fn variable(&self, name: &str, site: wit::Site) -> Result<Option<String>, wit::Failure> {
        run::variable(name, &site)
    }

    fn variable_names(&self) -> Vec<(String, bool)> {
        environment::names()
    }

    fn config(&self, key: &str) -> Option<wit::Setting> {
        run::config(key)
    }

    fn log(&self, severity: wit::Severity, message: &str, resource: Option<u32>) {
        run::log(severity, message, resource);
    }

    fn conceal(&self, secret: wit::Value) {
        run::conceal(&secret);
    }

    fn start_timer(&self, nanoseconds: u64, origin: wit::Origin) -> u32 {
        run::start_timer(nanoseconds, &origin)
    }

    fn cancel_timer(&self, timer: u32) {
        run::cancel_timer(timer);
    }

    fn fail(&self, message: &str, site: wit::Site, during: wit::Activity) -> u32 {
        run::fail(message, &site, &during)
    }

    fn recover(&self, failure: u32) {
        run::recover(failure);
    }

    fn skipped(&self, what: wit::Activity, because: wit::Gap) {
        run::skipped(&what, &because);
    }

    fn tasks_peaked(&self, count: u32, site: wit::Site) {
        run::tasks_peaked(count, &site);
    }

    fn crashing(&self, message: &str, site: wit::Site, during: Option<wit::Activity>) {
        run::crashing(message, &site, during.as_ref());
    }
}
