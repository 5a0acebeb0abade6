//! All that one guest can reach.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use wardian_run::Run;
use wasmtime::Engine;
use wasmtime::component::{HasSelf, Linker, ResourceTable};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use crate::bindings::{resources, run, types};
use crate::cpu::CpuBudget;
use crate::files::Disk;
use crate::limits::{MAX_WASI_RESOURCES, Slot};
use crate::memory::MemoryBudget;
use crate::tape::Deck;
use crate::{SandboxConfig, environment, wasi};

/// A run that its driver and its guest's imports both reach, since the driver goes on while a guest call is suspended.
#[derive(Clone)]
pub struct SharedRun {
    run: Arc<Mutex<Run>>,
    usher: Option<Arc<Usher>>,
}

type Usher = dyn Fn(&mut Run) + Send + Sync;

impl SharedRun {
    pub fn new(run: Run) -> Self {
        Self { run: Arc::new(Mutex::new(run)), usher: None }
    }

    /// A handle to the same run whose every `lock` first calls `usher`, so that a replay can act between a guest's
    /// imports. The sandbox never takes the lock at a moment that timing decides, or more often for a tape.
    pub fn ushered(&self, usher: impl Fn(&mut Run) + Send + Sync + 'static) -> Self {
        Self { run: Arc::clone(&self.run), usher: Some(Arc::new(usher)) }
    }

    /// Release the guard before polling a call into the guest, whose imports take the same lock.
    pub fn lock(&self) -> MutexGuard<'_, Run> {
        let mut run = self.run.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(usher) = &self.usher {
            usher(&mut run);
        }
        run
    }
}

pub(crate) struct State {
    pub run: SharedRun,
    pub memory: MemoryBudget,
    pub cpu: Arc<CpuBudget>,
    pub table: ResourceTable,
    pub deck: Deck,
    pub disk: Disk,
    pub open_files: Slot,
    /// What the run has been told was refused.
    pub denied: HashSet<String>,
    /// The zero of the monotonic clock.
    pub started: Instant,
    /// The pollables in `table` that are clocks, with the nanoseconds that each was set for.
    pub alarms: HashMap<u32, u64>,
    wasi: WasiCtx,
}

impl State {
    pub(crate) fn new(run: SharedRun, SandboxConfig { grants, authorizer, limits, pool, tape }: SandboxConfig) -> Self {
        let mut table = ResourceTable::new();
        table.set_max_capacity(MAX_WASI_RESOURCES);
        Self {
            wasi: wasi::context(&run),
            run,
            memory: MemoryBudget::new(&limits, pool.for_guest()),
            cpu: Arc::new(CpuBudget::new(&limits)),
            table,
            deck: Deck::new(tape),
            disk: Disk::new(grants, authorizer),
            open_files: Slot::default(),
            denied: HashSet::new(),
            started: Instant::now(),
            alarms: HashMap::new(),
        }
    }

    pub(crate) fn linker(engine: &Engine) -> wasmtime::Result<Linker<Self>> {
        let mut linker = Linker::new(engine);
        types::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        resources::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        run::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        environment::link(&mut linker)?;
        wasi::link(&mut linker)?;
        Ok(linker)
    }
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}
