//! WASI's clocks and poll. A wait that can never end is a trap and not a hang.
//!
//! Only a clock can be pending here: stdin is closed, there are no sockets, and neither output nor a file has to wait.
//! So only a poll that involves a clock goes through the tape.

use std::time::SystemTime;

use wasmtime::Result;
use wasmtime::component::Resource;
use wasmtime_wasi::clocks::WasiClocksView;
use wasmtime_wasi::p2::DynPollable;
use wasmtime_wasi::p2::bindings::clocks::monotonic_clock;
use wasmtime_wasi::p2::bindings::clocks::wall_clock::{self, Datetime};
use wasmtime_wasi::p2::bindings::io::poll;

use crate::death::BlocksForEver;
use crate::limits::NEVER_NANOSECONDS;
use crate::state::State;
use crate::tape::TapeCall;

impl wall_clock::Host for State {
    fn now(&mut self) -> Result<Datetime> {
        let now = self.deck.ask(TapeCall::WallClock, || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())?;
        Ok(Datetime { seconds: now.as_secs(), nanoseconds: now.subsec_nanos() })
    }

    fn resolution(&mut self) -> Result<Datetime> {
        Ok(Datetime { seconds: 0, nanoseconds: 1 })
    }
}

impl monotonic_clock::Host for State {
    fn now(&mut self) -> Result<u64> {
        self.deck.ask(TapeCall::MonotonicClock, || self.started.elapsed().as_nanos() as u64)
    }

    fn resolution(&mut self) -> Result<u64> {
        Ok(1)
    }

    fn subscribe_instant(&mut self, when: u64) -> Result<Resource<DynPollable>> {
        let now = monotonic_clock::Host::now(self)?;
        self.subscribe_duration(when.saturating_sub(now))
    }

    fn subscribe_duration(&mut self, nanoseconds: u64) -> Result<Resource<DynPollable>> {
        let pollable = self.clocks().subscribe_duration(nanoseconds)?;
        self.alarms.insert(pollable.rep(), nanoseconds);
        Ok(pollable)
    }
}

impl State {
    fn never_rings(&self, pollable: &Resource<DynPollable>) -> bool {
        self.alarms.get(&pollable.rep()).is_some_and(|nanoseconds| *nanoseconds > NEVER_NANOSECONDS)
    }

    /// How long the shortest of the clocks among these was set for.
    fn shortest(&self, pollables: &[Resource<DynPollable>]) -> Option<u64> {
        pollables.iter().filter_map(|pollable| self.alarms.get(&pollable.rep())).copied().min()
    }
}

impl poll::Host for State {
    async fn poll(&mut self, pollables: Vec<Resource<DynPollable>>) -> Result<Vec<u32>> {
        self.cpu.check()?;
        if !pollables.is_empty() && pollables.iter().all(|pollable| self.never_rings(pollable)) {
            return Err(BlocksForEver.into());
        }
        let (count, shortest) = (pollables.len(), self.shortest(&pollables));
        let live = poll::Host::poll(&mut self.table, pollables);
        let Some(shortest) = shortest else { return live.await };
        self.deck.wait(TapeCall::Poll { count, nanoseconds: shortest }, live).await
    }
}

impl poll::HostPollable for State {
    async fn block(&mut self, pollable: Resource<DynPollable>) -> Result<()> {
        poll::Host::poll(self, vec![pollable]).await.map(drop)
    }

    async fn ready(&mut self, pollable: Resource<DynPollable>) -> Result<bool> {
        let is_clock = self.alarms.contains_key(&pollable.rep());
        let live = poll::HostPollable::ready(&mut self.table, pollable);
        if is_clock { self.deck.wait(TapeCall::Ready, live).await } else { live.await }
    }

    fn drop(&mut self, pollable: Resource<DynPollable>) -> Result<()> {
        self.alarms.remove(&pollable.rep());
        poll::HostPollable::drop(&mut self.table, pollable)
    }
}
