//! Gives the guest its turns, and tells the run how each ended.

use std::task::{Context, Poll};

use futures::future::BoxFuture;
use wardian_recording::{GuestCall, Recorder};
use wardian_run::Death;
use wardian_run::contract::Snapshot;
use wardian_sandbox::{CompiledComponent, SandboxConfig, SharedRun, Tape};

use crate::call::{self, CallOutput, IdleGuest};
use crate::control::InspectRequest;

pub(crate) struct GuestDriver {
    run: SharedRun,
    recorder: Recorder,
    state: CallState,
}

enum CallState {
    Idle(IdleGuest),
    /// The call in progress, and the request that it is to answer if it is a live inspect.
    Busy(BoxFuture<'static, Result<(IdleGuest, CallOutput), Death>>, Option<InspectRequest>),
    Gone,
}

/// What came of polling the guest.
pub(crate) enum GuestPoll {
    /// It had nothing to do.
    Idle,
    /// It is in a call, and will wake the task. It may have queued commands.
    Suspended,
    /// A call ended.
    Returned,
}

impl GuestDriver {
    pub(crate) fn new(
        component: CompiledComponent,
        run: SharedRun,
        mut config: SandboxConfig,
        recorder: Recorder,
    ) -> Self {
        let mut imports_run = run.clone();
        if recorder.is_on() {
            let counter = recorder.clone();
            imports_run = run.with_before_import_hook(move |_| counter.before_import());
            config.tape = Some(Box::new(RecordingTape(recorder.clone())));
        }
        Self { run, recorder, state: CallState::Idle(IdleGuest::New(component, imports_run, Box::new(config))) }
    }

    /// Goes on with the call in progress, or else starts the next turn.
    pub(crate) fn poll(&mut self, context: &mut Context<'_>) -> GuestPoll {
        if self.run.lock().is_dead() {
            self.state = CallState::Gone;
        }
        if matches!(self.state, CallState::Idle(_)) {
            self.begin_next_turn();
        }
        let CallState::Busy(call, request) = &mut self.state else { return GuestPoll::Idle };
        let Poll::Ready(result) = call.as_mut().poll(context) else { return GuestPoll::Suspended };
        self.recorder.turn_ended(result.as_ref().err());
        if let Some(request) = request.take()
            && let Ok((_, CallOutput::LiveInspected(snapshot))) = &result
        {
            self.answer(request, snapshot);
        }
        self.state = call::finish(result, &mut self.run.lock()).map_or(CallState::Gone, CallState::Idle);
        GuestPoll::Returned
    }

    pub(crate) fn is_busy(&self) -> bool {
        matches!(self.state, CallState::Busy(..))
    }

    /// Answers with the guest's tasks if the guest can be called, and otherwise with the host's waits alone.
    pub(crate) fn inspect(&mut self, request: InspectRequest) {
        if matches!(self.state, CallState::Idle(IdleGuest::Instantiated(_))) {
            self.recorder.live_inspect_began();
            self.begin(GuestCall::LiveInspect, Some(request));
        } else {
            self.answer(request, &Snapshot::default());
        }
    }

    fn begin_next_turn(&mut self) {
        let Some(turn) = self.run.lock().next_turn() else { return };
        self.recorder.turn_began();
        self.begin(GuestCall::Turn(turn), None);
    }

    fn begin(&mut self, next_call: GuestCall, request: Option<InspectRequest>) {
        self.state = match std::mem::replace(&mut self.state, CallState::Gone) {
            CallState::Idle(idle_guest) => CallState::Busy(Box::pin(idle_guest.call(next_call)), request),
            other => other,
        };
    }

    fn answer(&self, request: InspectRequest, snapshot: &Snapshot) {
        let run = self.run.lock();
        let graph = run.wait_graph(snapshot).masked(&|text| run.mask(text));
        // The inspector may have stopped waiting.
        let _ = request.send(graph);
    }
}

struct RecordingTape(Recorder);

impl Tape for RecordingTape {
    fn play(&mut self, _: &str) -> Result<Option<Vec<u8>>, String> {
        Ok(None)
    }

    fn record(&mut self, call: &str, result: Vec<u8>) {
        self.0.wasi_answered(call, result);
    }
}
