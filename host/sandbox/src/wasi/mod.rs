//! WASI 0.2 for a guest. It is wasmtime's, except that a module here replaces each capability that reaches outside.

mod clocks;
mod descriptors;
mod file;
mod filesystem;
mod output;
mod paths;
mod random;
mod sockets;

use wardian_grants::Denial;
use wardian_run::{Settings, Stream};
use wasmtime::component::{HasSelf, Linker, LinkerInstance};
use wasmtime::{Result, StoreContextMut, WasmBacktrace};
use wasmtime_wasi::WasiCtx;
use wasmtime_wasi::p2::bindings as wit;

use self::output::Output;
use crate::limits::{MAX_DENIALS, MAX_TRACED_DENIALS};
use crate::state::HostState;
use crate::{SharedRun, death};

/// The version by which wasmtime names its interfaces. A guest may import them by any 0.2.
const VERSION: &str = "0.2.12";

pub(crate) type HostContext<'a> = StoreContextMut<'a, HostState>;

/// The context for the interfaces that wasmtime serves. It has no files, sockets or arguments, and a closed stdin.
pub(crate) fn context(run: &SharedRun, settings: &Settings) -> WasiCtx {
    let mut wasi = WasiCtx::builder();
    wasi.stdout(Output::new(run.clone(), Stream::Stdout)).stderr(Output::new(run.clone(), Stream::Stderr));
    wasi.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
    for (name, value) in &settings.environment.granted {
        wasi.env(name, value);
    }
    if !settings.program_directory.is_empty() {
        wasi.initial_cwd(&settings.program_directory);
    }
    wasi.build()
}

pub(crate) fn link(linker: &mut Linker<HostState>) -> Result<()> {
    wasmtime_wasi::p2::add_to_linker_async(linker)?;
    linker.allow_shadowing(true);
    wit::clocks::monotonic_clock::add_to_linker::<_, HasSelf<_>>(linker, |state| state)?;
    wit::clocks::wall_clock::add_to_linker::<_, HasSelf<_>>(linker, |state| state)?;
    wit::io::poll::add_to_linker::<_, HasSelf<_>>(linker, |state| state)?;
    wit::random::random::add_to_linker::<_, HasSelf<_>>(linker, |state| state)?;
    wit::random::insecure::add_to_linker::<_, HasSelf<_>>(linker, |state| state)?;
    wit::random::insecure_seed::add_to_linker::<_, HasSelf<_>>(linker, |state| state)?;
    // wasmtime's traits do not give a function the store, without which a denial has no backtrace.
    filesystem::link(linker)?;
    sockets::link(linker)
}

fn interface<'a>(linker: &'a mut Linker<HostState>, name: &str) -> Result<LinkerInstance<'a, HostState>> {
    linker.instance(&format!("wasi:{name}@{VERSION}"))
}

/// Tells the run of a denial and of where the guest is, once for each `key`.
pub(crate) fn deny(store: &mut HostContext, key: String, denial: Denial) {
    let denied = &mut store.data_mut().denied;
    if denied.len() < MAX_DENIALS && denied.insert(key) {
        let traced = denied.len() <= MAX_TRACED_DENIALS;
        let backtrace = if store.data().is_interpreter {
            store.data().running_at.backtrace()
        } else if traced {
            death::backtrace(&WasmBacktrace::capture(&*store))
        } else {
            Vec::new()
        };
        store.data().run.lock().denied(denial, backtrace);
    }
}
