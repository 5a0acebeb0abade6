//! The program's calls to its host. In a component they go to the WIT's imports. In a native build they go to the
//! `Host` that was installed on the thread.

#[allow(unsafe_code, missing_docs, clippy::all)]
#[rustfmt::skip]
pub mod bindings;
#[cfg(target_arch = "wasm32")]
mod imports;
#[cfg(target_arch = "wasm32")]
#[allow(unsafe_code)]
mod libc_environment;

use std::cell::RefCell;
use std::rc::Rc;

pub use bindings::wardian::pulumi::types as wit;
#[cfg(target_arch = "wasm32")]
pub(crate) use imports::Imports;

/// The WIT's imports, with each draft represented by its ID.
#[allow(missing_docs)]
pub trait Host {
    fn declare_resource(&self, kind: wit::ResourceKind, type_token: &str, name: &str, origin: wit::Origin) -> u32;
    fn declare_query(&self, kind: wit::QueryKind, token: &str, origin: wit::Origin) -> u32;
    fn declare_package(&self, plugin: &str, origin: wit::Origin) -> u32;
    fn declare_callback(&self, kind: wit::CallbackKind, name: &str, origin: wit::Origin) -> u32;
    fn declare_export(&self, name: &str, origin: wit::Origin) -> u32;
    fn attach(&self, child: u32, parent: u32);
    fn submit(&self, draft: u32, inputs: wit::Value, options: wit::Value);
    fn withdraw(&self, draft: u32, because: wit::Gap);
    fn drop_draft(&self, draft: u32);
    fn seal(&self, component: u32, failed: Option<u32>);
    fn answer(&self, call: u32, outcome: Result<wit::Value, u32>);
    fn current_deployment(&self) -> wit::Deployment;
    fn assignment(&self) -> Option<wit::Value>;
    fn variable(&self, name: &str, site: wit::Site) -> Result<Option<String>, wit::Failure>;
    fn variable_names(&self) -> Vec<(String, bool)>;
    fn config(&self, key: &str) -> Option<wit::Setting>;
    fn log(&self, severity: wit::Severity, message: &str, resource: Option<u32>);
    fn conceal(&self, secret: wit::Value);
    fn start_timer(&self, nanoseconds: u64, origin: wit::Origin) -> u32;
    fn cancel_timer(&self, timer: u32);
    fn fail(&self, message: &str, site: wit::Site, during: wit::Activity) -> u32;
    fn recover(&self, failure: u32);
    fn skipped(&self, what: wit::Activity, because: wit::Gap);
    fn tasks_peaked(&self, count: u32, site: wit::Site);
    fn crashing(&self, message: &str, site: wit::Site, during: Option<wit::Activity>);
}

thread_local! {
    static HOST: RefCell<Option<Rc<dyn Host>>> = const { RefCell::new(None) };
}

pub(crate) fn set_host(host: Option<Rc<dyn Host>>) {
    HOST.set(host);
}

/// Whether a program is running on this thread. A unit test may also create values after its run, when there is no
/// host.
pub(crate) fn has_host() -> bool {
    HOST.with_borrow(Option::is_some)
}

#[track_caller]
pub(crate) fn host() -> Rc<dyn Host> {
    HOST.with_borrow(Clone::clone).expect("this works only inside a running Wardian program")
}
