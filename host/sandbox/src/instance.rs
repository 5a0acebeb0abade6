//! One guest, for one run.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::Poll;

use wardian_grants::{Authorizer, Grants, Limits, Pool};
use wardian_run::contract::{Event, Progress, Snapshot};
use wardian_run::{Death, RunningAt};
use wasmtime::{Store, UpdateDeadline, format_err};

use crate::bindings::interpreter::Cue;
use crate::bindings::{self, convert, types};
use crate::cpu::CpuBudget;
use crate::limits::{MAX_CALL_BYTES, MAX_HANDLES};
use crate::parking::Parking;
use crate::state::HostState;
use crate::ticker::Ticker;
use crate::{CompiledComponent, Mounts, SharedRun, Tape, death};

/// The most events in one call. A guest's memory never shrinks, so it keeps room for the largest batch that it got.
const MAX_BATCH: usize = 64;

/// What one guest may have. The default grants no files.
#[derive(Default)]
pub struct SandboxConfig {
    pub grants: Grants,
    pub mounts: Mounts,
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
///
/// A guest that ends its turn by calling `wait` is parked: the instance keeps its call, and the next call resumes it.
pub struct Instance {
    /// `None` during a call, and after one that was dropped or has failed.
    state: Option<GuestState>,
    parking: Parking,
    meter: CallMeter,
}

enum GuestState {
    Returned(Box<Guest>),
    Parked(TurnCall),
}

struct Guest {
    store: Store<HostState>,
    exports: bindings::Runtime,
}

/// A call to `start` or `deliver`. It owns the guest until it returns, since it may outlast many turns.
type TurnCall = Pin<Box<dyn Future<Output = wasmtime::Result<(Box<Guest>, types::Progress)>> + Send>>;

/// Keeps the epoch ticking during a call into the guest, charges the call's CPU time, and explains its failure.
struct CallMeter {
    ticker: Arc<Ticker>,
    cpu: Arc<CpuBudget>,
    /// `None` unless the guest is an interpreter.
    running_at: Option<RunningAt>,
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
        let mut store = Store::new(component.linked.engine(), HostState::new(component, run, config));
        store.limiter(|state| &mut state.memory);
        store.set_max_component_handles(MAX_HANDLES);
        store.set_hostcall_fuel(call_bytes);
        store.set_epoch_deadline(1);
        store.epoch_deadline_callback(|store| {
            store.data().cpu.check()?;
            // Unlike a plain yield, tokio's own lets sockets and timers be polled before the guest goes on.
            Ok(UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now())))
        });
        let state = store.data();
        let parking = state.parking.clone();
        let running_at = if state.is_interpreter { Some(state.running_at.clone()) } else { None };
        let meter = CallMeter { ticker: Arc::clone(&component.ticker), cpu: Arc::clone(&state.cpu), running_at };
        let exports = meter.run(component.linked.instantiate_async(&mut store)).await?;
        Ok(Self { state: Some(GuestState::Returned(Box::new(Guest { store, exports }))), parking, meter })
    }

    pub async fn start(&mut self) -> Result<Progress, Death> {
        let GuestState::Returned(guest) = self.take_state()? else {
            return Err(self.meter.trap("the program has been started already"));
        };
        self.parking.begin_turn();
        self.run_turn(Box::pin(guest.start())).await
    }

    pub async fn deliver(&mut self, events: Vec<Event>) -> Result<Progress, Death> {
        let mut events = events.into_iter().map(convert::wit_event).peekable();
        loop {
            let batch = Vec::from_iter(events.by_ref().take(MAX_BATCH));
            let call = match self.take_state()? {
                GuestState::Returned(guest) => {
                    self.parking.begin_turn();
                    Box::pin(guest.deliver(batch))
                }
                GuestState::Parked(call) => {
                    self.parking.give(Cue::Deliver(batch));
                    call
                }
            };
            let progress = self.run_turn(call).await?;
            if events.peek().is_none() {
                return Ok(progress);
            }
        }
    }

    /// With `stalled` set the guest may take its tasks apart, so leave it unset for a run that is to go on.
    pub async fn inspect(&mut self, stalled: bool) -> Result<Snapshot, Death> {
        let snapshot = match self.take_state()? {
            GuestState::Returned(mut guest) => {
                self.parking.begin_inspect();
                let call = guest.exports.wardian_pulumi_reactor().call_inspect(&mut guest.store, stalled);
                let snapshot = self.meter.run(call).await?;
                self.state = Some(GuestState::Returned(guest));
                snapshot
            }
            GuestState::Parked(mut call) => {
                self.parking.give(Cue::Inspect(stalled));
                self.run_until_parked(&mut call).await?;
                let Some(snapshot) = self.parking.take_answer() else {
                    return Err(self.meter.trap("the program returned, when `wait` had asked it for a snapshot"));
                };
                self.state = Some(GuestState::Parked(call));
                snapshot
            }
        };
        Ok(convert::snapshot(snapshot))
    }

    fn take_state(&mut self) -> Result<GuestState, Death> {
        self.state.take().ok_or_else(|| self.meter.trap("the program has been stopped"))
    }

    async fn run_turn(&mut self, mut call: TurnCall) -> Result<Progress, Death> {
        self.meter.forget_lines();
        let Some((guest, progress)) = self.run_until_parked(&mut call).await? else {
            // The guest's lines are kept, so that the limit on wall time can say where it waits.
            self.state = Some(GuestState::Parked(call));
            return Ok(Progress::Waiting);
        };
        self.meter.forget_lines();
        self.state = Some(GuestState::Returned(guest));
        Ok(convert::progress(progress))
    }

    /// The call's result, or `None` if the guest has parked.
    async fn run_until_parked(&mut self, call: &mut TurnCall) -> Result<Option<(Box<Guest>, types::Progress)>, Death> {
        let parking = &self.parking;
        let until_parked = poll_fn(|context| match call.as_mut().poll(context) {
            Poll::Ready(result) => Poll::Ready(result.map(Some)),
            Poll::Pending if parking.is_parked() => Poll::Ready(Ok(None)),
            Poll::Pending => Poll::Pending,
        });
        self.meter.run(until_parked).await
    }
}

impl Guest {
    async fn start(mut self: Box<Self>) -> wasmtime::Result<(Box<Self>, types::Progress)> {
        let progress = self.exports.wardian_pulumi_reactor().call_start(&mut self.store).await?;
        Ok((self, progress))
    }

    async fn deliver(mut self: Box<Self>, batch: Vec<types::Event>) -> wasmtime::Result<(Box<Self>, types::Progress)> {
        self.store.data_mut().code.begin_turn();
        let progress = self.exports.wardian_pulumi_reactor().call_deliver(&mut self.store, &batch).await?;
        Ok((self, progress))
    }
}

impl CallMeter {
    async fn run<T>(&self, call: impl Future<Output = wasmtime::Result<T>>) -> Result<T, Death> {
        let _ticking = self.ticker.keep_ticking();
        self.cpu.charge(call).await.map_err(|error| death::explain(&error, self.running_at.as_ref()))
    }

    fn trap(&self, message: &'static str) -> Death {
        death::explain(&format_err!("{message}"), self.running_at.as_ref())
    }

    fn forget_lines(&self) {
        if let Some(running_at) = &self.running_at {
            running_at.set(Vec::new());
        }
    }
}
