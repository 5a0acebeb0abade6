//! One guest, for one run.

use std::sync::Arc;

use wardian_run::Death;
use wardian_run::contract::{Event, Progress, Snapshot};
use wasmtime::{Store, UpdateDeadline};

use crate::bindings::{self, convert};
use crate::limits::{Limits, MAX_CALL_BYTES, MAX_HANDLES};
use crate::state::State;
use crate::ticker::Ticker;
use crate::{Program, SharedRun, death};

/// A guest with a memory of its own.
///
/// Its calls need a tokio runtime. They yield about every 10 ms and whenever the guest blocks, and dropping one stops
/// the guest. After that, or after a [`Death`], every call fails.
pub struct Instance {
    store: Store<State>,
    exports: bindings::Program,
    ticker: Arc<Ticker>,
}

impl Instance {
    /// Instantiates the program, whose imports go to `run`. This can run code of the guest's.
    ///
    /// The guest gets clocks and randomness, a closed stdin, and no files, environment, arguments or network.
    pub async fn new(program: &Program, run: SharedRun, limits: Limits) -> Result<Self, Death> {
        let mut store = Store::new(program.linked.engine(), State::new(run, limits));
        store.limiter(|state| &mut state.memory);
        store.set_max_component_handles(MAX_HANDLES);
        store.set_hostcall_fuel(MAX_CALL_BYTES);
        store.set_epoch_deadline(1);
        // Unlike a plain yield, tokio's own lets sockets and timers be polled before the guest goes on.
        store.epoch_deadline_callback(|_| Ok(UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now()))));
        let exports = supervise(&program.ticker, program.linked.instantiate_async(&mut store)).await?;
        Ok(Self { store, exports, ticker: Arc::clone(&program.ticker) })
    }

    pub async fn start(&mut self) -> Result<Progress, Death> {
        let call = self.exports.wardian_pulumi_reactor().call_start(&mut self.store);
        supervise(&self.ticker, call).await.map(convert::progress)
    }

    pub async fn deliver(&mut self, events: Vec<Event>) -> Result<Progress, Death> {
        let events: Vec<_> = events.into_iter().map(convert::wit_event).collect();
        let call = self.exports.wardian_pulumi_reactor().call_deliver(&mut self.store, &events);
        supervise(&self.ticker, call).await.map(convert::progress)
    }

    /// With `stalled` set the guest may take its tasks apart, so leave it unset for a run that is to go on.
    pub async fn inspect(&mut self, stalled: bool) -> Result<Snapshot, Death> {
        let call = self.exports.wardian_pulumi_reactor().call_inspect(&mut self.store, stalled);
        supervise(&self.ticker, call).await.map(convert::snapshot)
    }
}

async fn supervise<T>(ticker: &Ticker, call: impl Future<Output = wasmtime::Result<T>>) -> Result<T, Death> {
    let _ticking = ticker.demand();
    call.await.map_err(|error| death::explain(&error))
}
