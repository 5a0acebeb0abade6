//! WASI's clock and poll, with one change: a wait that can never end is a trap and not a hang.
//!
//! Only a clock can be pending here. Stdin is closed, output never has to wait, and there are no files or sockets.

use wasmtime::Result;
use wasmtime::component::Resource;
use wasmtime_wasi::clocks::WasiClocksView;
use wasmtime_wasi::p2::DynPollable;
use wasmtime_wasi::p2::bindings::clocks::monotonic_clock;
use wasmtime_wasi::p2::bindings::io::poll;

use crate::limits::NEVER_NANOSECONDS;
use crate::state::State;

/// The trap for a guest that waits only for clocks that will never ring.
#[derive(Debug, thiserror::Error)]
#[error("the program blocks for ever")]
pub(crate) struct BlocksForEver;

impl monotonic_clock::Host for State {
    fn now(&mut self) -> Result<u64> {
        self.clocks().now()
    }

    fn resolution(&mut self) -> Result<u64> {
        self.clocks().resolution()
    }

    fn subscribe_instant(&mut self, when: u64) -> Result<Resource<DynPollable>> {
        let now = self.now()?;
        self.subscribe_duration(when.saturating_sub(now))
    }

    fn subscribe_duration(&mut self, nanoseconds: u64) -> Result<Resource<DynPollable>> {
        let pollable = self.clocks().subscribe_duration(nanoseconds)?;
        if nanoseconds > NEVER_NANOSECONDS {
            self.never_ready.insert(pollable.rep());
        }
        Ok(pollable)
    }
}

impl poll::Host for State {
    async fn poll(&mut self, pollables: Vec<Resource<DynPollable>>) -> Result<Vec<u32>> {
        if !pollables.is_empty() && pollables.iter().all(|pollable| self.never_ready.contains(&pollable.rep())) {
            return Err(BlocksForEver.into());
        }
        poll::Host::poll(&mut self.table, pollables).await
    }
}

impl poll::HostPollable for State {
    async fn block(&mut self, pollable: Resource<DynPollable>) -> Result<()> {
        if self.never_ready.contains(&pollable.rep()) {
            return Err(BlocksForEver.into());
        }
        poll::HostPollable::block(&mut self.table, pollable).await
    }

    async fn ready(&mut self, pollable: Resource<DynPollable>) -> Result<bool> {
        poll::HostPollable::ready(&mut self.table, pollable).await
    }

    fn drop(&mut self, pollable: Resource<DynPollable>) -> Result<()> {
        self.never_ready.remove(&pollable.rep());
        poll::HostPollable::drop(&mut self.table, pollable)
    }
}
