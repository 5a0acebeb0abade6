//! The WIT's interface `environment`. It is linked by hand, since a denial needs the store for its backtrace.

use wardian_grants::Denial;
use wasmtime::Result;
use wasmtime::component::Linker;

use crate::CONTRACT_VERSION;
use crate::state::HostState;
use crate::wasi::{HostContext, deny};

pub(crate) fn link(linker: &mut Linker<HostState>) -> Result<()> {
    let mut interface = linker.instance(&format!("wardian:pulumi/environment@{CONTRACT_VERSION}"))?;
    interface.func_wrap("look-up", |mut store: HostContext, (name,): (String,)| {
        let found = store.data().run()?.look_up(&name);
        let value = match found {
            Ok(value) => value,
            Err(denial) => {
                report(&mut store, denial);
                None
            }
        };
        Ok((value,))
    })?;
    interface.func_wrap("read-all", |mut store: HostContext, (): ()| {
        let (granted, denial) = store.data().run()?.read_all_variables();
        if let Some(denial) = denial {
            report(&mut store, denial);
        }
        Ok((granted,))
    })?;
    interface.func_wrap("names", |store: HostContext, (): ()| Ok((store.data().run()?.variable_names(),)))
}

fn report(store: &mut HostContext, denial: Denial) {
    deny(store, denial.to_string(), denial);
}
