//! One guest, for one run.

use std::sync::Arc;

use wardian_grants::{Authorizer, Grants, Limits, Pool};
use wardian_run::Death;
use wardian_run::contract::{Event, Progress, Snapshot};
use wasmtime::{Store, UpdateDeadline};

use crate::bindings::{self, convert};
use crate::cpu::CpuBudget;
use crate::limits::{MAX_CALL_BYTES, MAX_HANDLES};
use crate::state::HostState;
use crate::ticker::Ticker;
use crate::{CompiledComponent, SharedRun, Tape, death};

/// The most events in one call. A guest's memory never shrinks, so it keeps room for the largest batch that it got.
const MAX_BATCH: usize = 64;

/// What one guest may have. The default grants no files.
#[derive(Default)]
pub struct SandboxConfig {
    pub grants: Grants,
    /// Is told of the files that the guest looks for outside its project.
    pub authorizer: Option<Arc<dyn Authorizer>>,
    pub limits: Limits,
    pub pool: Pool,
    pub tape: Option<Box<dyn Tape>>,
}

/// A guest with a memory of its own.
///
/// Its calls need a tokio runtime. They yield about every 10 ms and whenever the guest blocks, and dropping a call
/// stops the guest. After that, or after a [`Death`], every call fails.
pub struct Instance {
    store: Store<HostState>,
    exports: bindings::Program,
    meter: CallMeter,
}

/// Keeps the epoch ticking during a call into the guest, and charges the call's CPU time.
struct CallMeter {
    ticker: Arc<Ticker>,
    cpu: Arc<CpuBudget>,
}

impl Instance {
    /// Instantiates the component, whose imports go to `run`. This can run the guest's code.
    ///
    /// The guest gets clocks and randomness, the files that are granted, and the environment and directory in the
    /// run's settings. It has a closed stdin, and no arguments or sockets.
    pub async fn new(component: &CompiledComponent, run: SharedRun, config: SandboxConfig) -> Result<Self, Death> {
        // A call may copy more than the guest's memory holds: many strings can share the same bytes in the guest but
        // not in the host, and the host's nodes are larger.
        let call_bytes = config.limits.memory.saturating_mul(4).min(MAX_CALL_BYTES as u64) as usize;
        let mut store = Store::new(component.linked.engine(), HostState::new(run, config));
        store.limiter(|state| &mut state.memory);
        store.set_max_component_handles(MAX_HANDLES);
        store.set_hostcall_fuel(call_bytes);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|store| {
            store.data().cpu.check()?;
            // Unlike a plain yield, tokio's own lets sockets and timers be polled before the guest goes on.
            Ok(UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now())))
        });
        let meter = CallMeter { ticker: Arc::clone(&component.ticker), cpu: Arc::clone(&store.data().cpu) };
        let exports = meter.run(component.linked.instantiate_async(&mut store)).await?;
        Ok(Self { store, exports, meter })
    }

    pub async fn start(&mut self) -> Result<Progress, Death> {
        let call = self.exports.wardian_pulumi_reactor().call_start(&mut self.store);
        self.meter.run(call).await.map(convert::progress)
    }

    pub async fn deliver(&mut self, events: Vec<Event>) -> Result<Progress, Death> {
        let mut events = events.into_iter().map(convert::wit_event).peekable();
        loop {
            let batch = Vec::from_iter(events.by_ref().take(MAX_BATCH));
            let call = self.exports.wardian_pulumi_reactor().call_deliver(&mut self.store, &batch);
            let progress = self.meter.run(call).await?;
            if events.peek().is_none() {
                return Ok(convert::progress(progress));
            }
        }
    }

    /// With `stalled` set the guest may take its tasks apart, so leave it unset for a run that is to go on.
    pub async fn inspect(&mut self, stalled: bool) -> Result<Snapshot, Death> {
        let call = self.exports.wardian_pulumi_reactor().call_inspect(&mut self.store, stalled);
        self.meter.run(call).await.map(convert::snapshot)
    }
}

impl CallMeter {
    async fn run<T>(&self, call: impl Future<Output = wasmtime::Result<T>>) -> Result<T, Death> {
        let _ticking = self.ticker.keep_ticking();
        self.cpu.charge(call).await.map_err(|error| death::explain(&error))
    }
}
