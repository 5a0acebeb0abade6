//! Drives a run from a recording, with no engine, network or clock. Only an interpreter's code comes from the disk.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::Poll;

use wardian_grants::Limits;
use wardian_proto::LogRequest;
use wardian_recording::{ParseError, Playback, Player, Recording, Replayed};
use wardian_report::Style;
use wardian_run::Run;
use wardian_sandbox::{CompiledComponent, SandboxConfig, SharedRun, TAPE_VERSION, Tape};

use crate::ReplayTarget;
use crate::call::{self, IdleGuest};
use crate::outcome;

/// How a replay ended.
pub struct Replay {
    pub comparison: Comparison,
    /// The run's errors and warnings, or else the first difference, as masked plain text.
    pub text: String,
}

/// How a replay compares with its recording.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Comparison {
    Same { succeeded: bool },
    SameUntilCut,
    Different,
}

/// Runs a program on a recording, and passes its masked log to `show` as it comes.
pub async fn replay(
    component: &CompiledComponent,
    recording: Recording,
    target: ReplayTarget,
    mut show: impl FnMut(LogRequest),
) -> Result<Replay, ParseError> {
    if recording.tape_version() > TAPE_VERSION {
        return Err(ParseError::Newer);
    }
    let tape_version = recording.tape_version();
    let mut settings = recording.settings();
    let mounts = target.mounts(&settings);
    let ReplayTarget { sources, vocabulary, grants, .. } = target;
    settings.vocabulary = vocabulary;
    settings.source_root = sources.root().map(|root| root.display().to_string());
    // This machine may be slower. Where the limit was reached, the recording says so.
    let limits = Limits { cpu: settings.limits.cpu.max(Limits::default().cpu), ..settings.limits };
    let (player, run) = Player::new(recording, settings);
    let tape = PlaybackTape { playback: player.playback(), version: tape_version };
    let config = SandboxConfig { grants, mounts, limits, tape: Some(Box::new(tape)), ..SandboxConfig::default() };
    let state = ReplayState { run: SharedRun::new(run), player: Arc::new(Mutex::new(player)) };

    let player = Arc::clone(&state.player);
    let imports_run = state
        .run
        .with_before_import_hook(move |run| player.lock().unwrap_or_else(PoisonError::into_inner).before_import(run));
    let mut guest = Some(IdleGuest::New(component.clone(), imports_run, Box::new(config)));
    while let Some((next_call, idle_guest)) = state.with(&mut show, Player::next_guest_call).zip(guest.take()) {
        let mut call = pin!(idle_guest.call(next_call));
        let result = poll_fn(|context| match call.as_mut().poll(context) {
            Poll::Ready(result) => Poll::Ready(Some(result)),
            Poll::Pending => state.with(&mut show, |player, run| {
                player.catch_up(run);
                if player.has_stopped_guest() { Poll::Ready(None) } else { Poll::Pending }
            }),
        });
        if let Some(result) = result.await {
            guest = state.with(&mut show, |player, run| {
                player.turn_ending(run);
                call::finish(result, run)
            });
        }
    }

    let (comparison, reports) = match state.with(&mut show, Player::conclude) {
        Replayed::Same(verdict) => (Comparison::Same { succeeded: verdict.succeeded }, verdict.reports),
        Replayed::SameUntilCut => (Comparison::SameUntilCut, Vec::new()),
        Replayed::Different(reports) => (Comparison::Different, reports),
    };
    let run = state.run.lock();
    let render = outcome::renderer(&run, &sources);
    let rendered: Vec<_> = reports.iter().map(|report| render(Style::Plain, report)).collect();
    Ok(Replay { comparison, text: outcome::without_notes(&reports, &rendered) })
}

struct ReplayState {
    run: SharedRun,
    player: Arc<Mutex<Player>>,
}

impl ReplayState {
    /// Takes the two locks in the order in which the guest does, and shows what was logged meanwhile.
    fn with<T>(&self, show: &mut impl FnMut(LogRequest), act: impl FnOnce(&mut Player, &mut Run) -> T) -> T {
        let mut run = self.run.lock();
        let mut player = self.player.lock().unwrap_or_else(PoisonError::into_inner);
        let result = act(&mut player, &mut run);
        for log in player.take_logs() {
            show(log);
        }
        result
    }
}

struct PlaybackTape {
    playback: Playback,
    version: u32,
}

impl Tape for PlaybackTape {
    fn play(&mut self, call: &str) -> Result<Option<Vec<u8>>, String> {
        self.playback.play(call).map(Some)
    }

    fn record(&mut self, _: &str, _: Vec<u8>) {}

    fn peek(&self) -> Option<(u32, String)> {
        Some((self.version, self.playback.next_call()?))
    }
}
