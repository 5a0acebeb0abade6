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
use crate::state::HostState;
use crate::tape::TapeCall;

impl wall_clock::Host for HostState {
    fn now(&mut self) -> Result<Datetime> {
        let now =
            self.tape.play_or_run(TapeCall::WallClock, || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())?;
        Ok(Datetime { seconds: now.as_secs(), nanoseconds: now.subsec_nanos() })
    }

    fn resolution(&mut self) -> Result<Datetime> {
        Ok(Datetime { seconds: 0, nanoseconds: 1 })
    }
}

impl monotonic_clock::Host for HostState {
    fn now(&mut self) -> Result<u64> {
        self.tape.play_or_run(TapeCall::MonotonicClock, || self.started.elapsed().as_nanos() as u64)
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
        self.clock_durations.insert(pollable.rep(), nanoseconds);
        Ok(pollable)
    }
}

impl HostState {
    fn never_expires(&self, pollable: &Resource<DynPollable>) -> bool {
        self.clock_durations.get(&pollable.rep()).is_some_and(|nanoseconds| *nanoseconds > NEVER_NANOSECONDS)
    }

    /// The shortest duration that a clock among these was set for, or `None` if there is no clock.
    fn shortest_clock(&self, pollables: &[Resource<DynPollable>]) -> Option<u64> {
        pollables.iter().filter_map(|pollable| self.clock_durations.get(&pollable.rep())).copied().min()
    }
}

impl poll::Host for HostState {
    async fn poll(&mut self, pollables: Vec<Resource<DynPollable>>) -> Result<Vec<u32>> {
        self.cpu.check()?;
        if !pollables.is_empty() && pollables.iter().all(|pollable| self.never_expires(pollable)) {
            return Err(BlocksForEver.into());
        }
        let count = pollables.len();
        let shortest = self.shortest_clock(&pollables);
        let live = poll::Host::poll(&mut self.table, pollables);
        let Some(shortest) = shortest else { return live.await };
        self.tape.play_or_await(TapeCall::Poll { count, nanoseconds: shortest }, live).await
    }
}

impl poll::HostPollable for HostState {
    async fn block(&mut self, pollable: Resource<DynPollable>) -> Result<()> {
        poll::Host::poll(self, vec![pollable]).await.map(drop)
    }

    async fn ready(&mut self, pollable: Resource<DynPollable>) -> Result<bool> {
        let is_clock = self.clock_durations.contains_key(&pollable.rep());
        let live = poll::HostPollable::ready(&mut self.table, pollable);
        if is_clock { self.tape.play_or_await(TapeCall::Ready, live).await } else { live.await }
    }

    fn drop(&mut self, pollable: Resource<DynPollable>) -> Result<()> {
        self.clock_durations.remove(&pollable.rep());
        poll::HostPollable::drop(&mut self.table, pollable)
    }
}
