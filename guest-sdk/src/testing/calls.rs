//! The program's imports, at both ends of the pipe.

use super::codec::Wire;
use super::session::Session;
use crate::boundary::{Host, wit};

macro_rules! calls {
    ($(fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)?;)*) => {
        impl Host for Session {
            $(fn $name(&self $(, $argument: $type)*) $(-> $result)? {
                let mut call = Vec::new();
                stringify!($name).put(&mut call);
                $($argument.put(&mut call);)*
                self.call(&call);
                $(self.result::<$result>())?
            })*
        }

        /// Decodes a call that a test sent, makes it on `host`, and returns the bytes of its result, which are empty if
        /// the call has no result. Returns `None` if the call is malformed.
        pub fn serve_call(host: &dyn Host, mut call: &[u8]) -> Option<Vec<u8>> {
            let mut bytes = Vec::new();
            match <&str as Wire>::take(&mut call)? {
                $(stringify!($name) => {
                    $(let $argument: $type = Wire::take(&mut call)?;)*
                    #[allow(clippy::let_unit_value)]
                    let _result = host.$name($($argument),*);
                    $(<$result>::put(&_result, &mut bytes);)?
                })*
                _ => return None,
            }
            Some(bytes)
        }
    };
}

calls! {
    fn declare_resource(kind: wit::ResourceKind, type_token: &str, name: &str, origin: wit::Origin) -> u32;
    fn declare_query(kind: wit::QueryKind, token: &str, origin: wit::Origin) -> u32;
    fn declare_package(plugin: &str, origin: wit::Origin) -> u32;
    fn declare_callback(kind: wit::CallbackKind, name: &str, origin: wit::Origin) -> u32;
    fn declare_export(name: &str, origin: wit::Origin) -> u32;
    fn attach(child: u32, parent: u32);
    fn submit(draft: u32, inputs: wit::Value, options: wit::Value);
    fn withdraw(draft: u32, because: wit::Gap);
    fn drop_draft(draft: u32);
    fn seal(component: u32, failed: Option<u32>);
    fn answer(call: u32, outcome: Result<wit::Value, u32>);
    fn current_deployment() -> wit::Deployment;
    fn assignment() -> Option<wit::Value>;
    fn config(key: &str) -> Option<wit::Setting>;
    fn variable(name: &str, site: wit::Site) -> Result<Option<String>, wit::Failure>;
    fn variable_names() -> Vec<(String, bool)>;
    fn log(severity: wit::Severity, message: &str, resource: Option<u32>);
    fn conceal(secret: wit::Value);
    fn start_timer(nanoseconds: u64, origin: wit::Origin) -> u32;
    fn cancel_timer(timer: u32);
    fn fail(message: &str, site: wit::Site, during: wit::Activity) -> u32;
    fn recover(failure: u32);
    fn skipped(what: wit::Activity, because: wit::Gap);
    fn tasks_peaked(count: u32, site: wit::Site);
    fn crashing(message: &str, site: wit::Site, during: Option<wit::Activity>);
}
