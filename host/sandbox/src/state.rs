//! All that one guest can reach.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use wardian_run::{Run, Stream};
use wasmtime::Engine;
use wasmtime::component::{HasSelf, Linker, ResourceTable};
use wasmtime_wasi::p2::bindings::clocks::monotonic_clock;
use wasmtime_wasi::p2::bindings::io::poll;
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use crate::bindings::Program;
use crate::limits::{Limits, MAX_WASI_RESOURCES, MemoryBudget};
use crate::output::Output;

/// A run that its driver and its guest's imports both reach, since the driver goes on while a guest call is suspended.
#[derive(Clone)]
pub struct SharedRun(Arc<Mutex<Run>>);

impl SharedRun {
    pub fn new(run: Run) -> Self {
        Self(Arc::new(Mutex::new(run)))
    }

    /// Release the guard before polling a call into the guest, whose imports take the same lock.
    pub fn lock(&self) -> MutexGuard<'_, Run> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) struct State {
    pub run: SharedRun,
    pub memory: MemoryBudget,
    pub table: ResourceTable,
    /// The pollables in `table` whose clocks will never ring.
    pub never_ready: HashSet<u32>,
    wasi: WasiCtx,
}

impl State {
    /// WASI's defaults give no files, environment or arguments, a closed stdin, and real clocks and randomness.
    pub(crate) fn new(run: SharedRun, limits: Limits) -> Self {
        let wasi = WasiCtx::builder()
            .stdout(Output::new(run.clone(), Stream::Stdout))
            .stderr(Output::new(run.clone(), Stream::Stderr))
            .allow_tcp(false)
            .allow_udp(false)
            .allow_ip_name_lookup(false)
            .build();
        let mut table = ResourceTable::new();
        table.set_max_capacity(MAX_WASI_RESOURCES);
        Self { run, memory: MemoryBudget::new(limits), table, never_ready: HashSet::new(), wasi }
    }

    pub(crate) fn linker(engine: &Engine) -> wasmtime::Result<Linker<Self>> {
        let mut linker = Linker::new(engine);
        Program::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        linker.allow_shadowing(true);
        monotonic_clock::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        poll::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        Ok(linker)
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}
