//! The host's state for one guest, which is all that the guest can reach.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use wardian_run::{AbsentPath, Run, RunningAt};
use wasmtime::Engine;
use wasmtime::component::{HasSelf, Linker, ResourceTable};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use crate::bindings::{code, interpreter, resources, run, types, wire};
use crate::code::Code;
use crate::cpu::CpuBudget;
use crate::files::{Disk, GrantedPaths};
use crate::limits::{MAX_WASI_RESOURCES, OpenFileCounter};
use crate::memory::MemoryBudget;
use crate::parking::Parking;
use crate::tape::TapeHandle;
use crate::{CompiledComponent, SandboxConfig, environment, wasi};

/// A run that its driver and its guest's imports share, since the driver goes on while a guest call is suspended.
#[derive(Clone)]
pub struct SharedRun {
    run: Arc<Mutex<Run>>,
    before_import: Option<Arc<BeforeImportHook>>,
}

type BeforeImportHook = dyn Fn(&mut Run) + Send + Sync;

impl SharedRun {
    pub fn new(run: Run) -> Self {
        Self { run: Arc::new(Mutex::new(run)), before_import: None }
    }

    /// A handle to the same run whose every `lock` first calls `hook`, so that a replay can act between a guest's
    /// imports.
    ///
    /// The sandbox takes the lock at the same points whatever the timing, and whether or not it has a tape.
    pub fn with_before_import_hook(&self, hook: impl Fn(&mut Run) + Send + Sync + 'static) -> Self {
        Self { run: Arc::clone(&self.run), before_import: Some(Arc::new(hook)) }
    }

    /// Release the guard before polling a call into the guest, whose imports take the same lock.
    pub fn lock(&self) -> MutexGuard<'_, Run> {
        let mut run = self.run.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(hook) = &self.before_import {
            hook(&mut run);
        }
        run
    }
}

pub(crate) struct HostState {
    pub run: SharedRun,
    pub memory: MemoryBudget,
    pub cpu: Arc<CpuBudget>,
    pub table: ResourceTable,
    pub tape: TapeHandle,
    pub disk: Disk,
    pub code: Code,
    pub parking: Parking,
    /// Whether `running_at` stands in for the guest's backtrace.
    pub is_interpreter: bool,
    pub running_at: RunningAt,
    pub absent_path: AbsentPath,
    pub interpreter_settings: BTreeMap<String, String>,
    pub open_files: OpenFileCounter,
    /// A key for each denial that the run has been told of.
    pub denied: HashSet<String>,
    /// The zero of the monotonic clock.
    pub started: Instant,
    /// The pollables in `table` that are clocks, with the nanoseconds that each was set for.
    pub clock_durations: HashMap<u32, u64>,
    wasi: WasiCtx,
}

impl HostState {
    pub(crate) fn new(component: &CompiledComponent, run: SharedRun, config: SandboxConfig) -> Self {
        let SandboxConfig { grants, mounts, authorizer, limits, pool, tape } = config;
        // Recordings count the lock's uses, so it is taken here exactly once.
        let mut locked = run.lock();
        let wasi = wasi::context(&run, locked.settings());
        let interpreter_settings = locked.settings().interpreter.clone();
        let running_at = locked.share_running_at();
        let absent_path = locked.share_absent_path();
        drop(locked);
        let tape = TapeHandle::new(tape);
        let project = grants.root.clone();
        let paths = GrantedPaths::new(grants, &mounts, authorizer);
        let mut table = ResourceTable::new();
        table.set_max_capacity(MAX_WASI_RESOURCES);
        Self {
            wasi,
            run,
            memory: MemoryBudget::new(&limits, pool.for_guest()),
            cpu: Arc::new(CpuBudget::new(&limits)),
            table,
            disk: Disk::new(paths.clone()),
            code: Code::new(paths, mounts, &tape, project.as_deref(), &component.digest),
            tape,
            parking: Parking::default(),
            is_interpreter: component.is_interpreter,
            running_at,
            absent_path,
            interpreter_settings,
            open_files: OpenFileCounter::default(),
            denied: HashSet::new(),
            started: Instant::now(),
            clock_durations: HashMap::new(),
        }
    }

    pub(crate) fn linker(engine: &Engine) -> wasmtime::Result<Linker<Self>> {
        let mut linker = Linker::new(engine);
        types::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        resources::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        run::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        wire::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        interpreter::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        code::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        environment::link(&mut linker)?;
        wasi::link(&mut linker)?;
        Ok(linker)
    }
}

impl WasiView for HostState {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}
