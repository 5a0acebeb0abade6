//! One guest, for one run.

use std::sync::Arc;

use wardian_grants::{Authorizer, Grants, Limits, Pool};
use wardian_run::Death;
use wardian_run::contract::{Event, Progress, Snapshot};
use wasmtime::{Store, UpdateDeadline};

use crate::bindings::{self, convert};
use crate::cpu::CpuBudget;
use crate::limits::{MAX_CALL_BYTES, MAX_HANDLES};
use crate::state::State;
use crate::ticker::Ticker;
use crate::{CompiledComponent, SharedRun, Tape, death};

/// The events in one call. A guest's memory never shrinks, so it would keep room for the largest batch that it ever got.
const MAX_BATCH: usize = 64;

/// What one guest may have. The default grants no files.
#[derive(Default)]
pub struct SandboxConfig {
    pub grants: Grants,
    /// Hears of the files that the guest looks for outside its project.
    pub authorizer: Option<Arc<dyn Authorizer>>,
    pub limits: Limits,
    pub pool: Pool,
    pub tape: Option<Box<dyn Tape>>,
}

/// A guest with a memory of its own.
///
/// Its calls need a tokio runtime. They yield about every 10 ms and whenever the guest blocks, and dropping one stops
/// the guest. After that, or after a [`Death`], every call fails.
pub struct Instance {
    store: Store<State>,
    exports: bindings::Program,
    supervisor: Supervisor,
}

struct Supervisor {
    ticker: Arc<Ticker>,
    cpu: Arc<CpuBudget>,
}

impl Instance {
    /// Instantiates the program, whose imports go to `run`. This can run code of the guest's.
    ///
    /// The guest gets clocks and randomness, the files that are granted, and the environment and directory in the
    /// run's settings. It has a closed stdin, and no arguments or sockets.
    pub async fn new(program: &CompiledComponent, run: SharedRun, allowance: SandboxConfig) -> Result<Self, Death> {
        // Many strings can share the same bytes in the guest, and the host's copies do not. Its nodes are larger too.
        let call_bytes = allowance.limits.memory.saturating_mul(4).min(MAX_CALL_BYTES as u64) as usize;
        let mut store = Store::new(program.linked.engine(), State::new(run, allowance));
        store.limiter(|state| &mut state.memory);
        store.set_max_component_handles(MAX_HANDLES);
        store.set_hostcall_fuel(call_bytes);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|store| {
            store.data().cpu.check()?;
            // Unlike a plain yield, tokio's own lets sockets and timers be polled before the guest goes on.
            Ok(UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now())))
        });
        let supervisor = Supervisor { ticker: Arc::clone(&program.ticker), cpu: Arc::clone(&store.data().cpu) };
        let exports = supervisor.watch(program.linked.instantiate_async(&mut store)).await?;
        Ok(Self { store, exports, supervisor })
    }

    pub async fn start(&mut self) -> Result<Progress, Death> {
        let call = self.exports.wardian_pulumi_reactor().call_start(&mut self.store);
        self.supervisor.watch(call).await.map(convert::progress)
    }

    pub async fn deliver(&mut self, events: Vec<Event>) -> Result<Progress, Death> {
        let mut events = events.into_iter().map(convert::wit_event).peekable();
        loop {
            let batch = Vec::from_iter(events.by_ref().take(MAX_BATCH));
            let call = self.exports.wardian_pulumi_reactor().call_deliver(&mut self.store, &batch);
            let progress = self.supervisor.watch(call).await?;
            if events.peek().is_none() {
                return Ok(convert::progress(progress));
            }
        }
    }

    /// With `stalled` set the guest may take its tasks apart, so leave it unset for a run that is to go on.
    pub async fn inspect(&mut self, stalled: bool) -> Result<Snapshot, Death> {
        let call = self.exports.wardian_pulumi_reactor().call_inspect(&mut self.store, stalled);
        self.supervisor.watch(call).await.map(convert::snapshot)
    }
}

impl Supervisor {
    async fn watch<T>(&self, call: impl Future<Output = wasmtime::Result<T>>) -> Result<T, Death> {
        let _ticking = self.ticker.demand();
        self.cpu.charge(call).await.map_err(|error| death::explain(&error))
    }
}
