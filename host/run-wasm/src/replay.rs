//! Drives a run from a recording, with no engine, disk, network or clock.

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

use crate::Sources;
use crate::call::{self, Callee};
use crate::outcome;

/// How a replay ended.
pub struct Replay {
    pub likeness: Comparison,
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
    program: &CompiledComponent,
    recording: Recording,
    sources: Sources,
    mut show: impl FnMut(LogRequest),
) -> Result<Replay, ParseError> {
    if recording.tape_version() > TAPE_VERSION {
        return Err(ParseError::Newer);
    }
    let tape_version = recording.tape_version();
    let mut settings = recording.settings();
    settings.source_root = sources.root().map(|root| root.display().to_string());
    // This machine may be slower. Where the limit was reached, the recording says so.
    let limits = Limits { cpu: settings.limits.cpu.max(Limits::default().cpu), ..settings.limits };
    let (player, run) = Player::new(recording, settings);
    let allowance = SandboxConfig {
        limits,
        tape: Some(Box::new(Playing(player.playback(), tape_version))),
        ..SandboxConfig::default()
    };
    let stage = Stage { run: SharedRun::new(run), player: Arc::new(Mutex::new(player)) };

    let usher = Arc::clone(&stage.player);
    let reached = stage.run.ushered(move |run| usher.lock().unwrap_or_else(PoisonError::into_inner).step(run));
    let mut guest = Some(Callee::New(program.clone(), reached, Box::new(allowance)));
    while let Some((cue, callee)) = stage.with(&mut show, Player::cue).zip(guest.take()) {
        let mut call = pin!(callee.call(cue));
        let ending = poll_fn(|context| match call.as_mut().poll(context) {
            Poll::Ready(ending) => Poll::Ready(Some(ending)),
            Poll::Pending => stage.with(&mut show, |player, run| {
                player.catch_up(run);
                if player.has_stopped_guest() { Poll::Ready(None) } else { Poll::Pending }
            }),
        });
        if let Some(ending) = ending.await {
            guest = stage.with(&mut show, |player, run| {
                player.turn_ending(run);
                call::conclude(ending, run)
            });
        }
    }

    let (likeness, reports) = match stage.with(&mut show, Player::conclude) {
        Replayed::Same(verdict) => (Comparison::Same { succeeded: verdict.succeeded }, verdict.reports),
        Replayed::SameUntilCut => (Comparison::SameUntilCut, Vec::new()),
        Replayed::Different(reports) => (Comparison::Different, reports),
    };
    let run = stage.run.lock();
    let render = outcome::renderer(&run, &sources);
    let rendered: Vec<_> = reports.iter().map(|report| render(Style::Plain, report)).collect();
    Ok(Replay { likeness, text: outcome::without_notes(&reports, &rendered) })
}

struct Stage {
    run: SharedRun,
    player: Arc<Mutex<Player>>,
}

impl Stage {
    /// Takes the two locks in the order in which the guest does, and shows what was logged meanwhile.
    fn with<T>(&self, show: &mut impl FnMut(LogRequest), act: impl FnOnce(&mut Player, &mut Run) -> T) -> T {
        let mut run = self.run.lock();
        let mut player = self.player.lock().unwrap_or_else(PoisonError::into_inner);
        let result = act(&mut player, &mut run);
        player.take_logs().into_iter().for_each(show);
        result
    }
}

/// A reel, and the version of its tape.
struct Playing(Playback, u32);

impl Tape for Playing {
    fn play(&mut self, call: &str) -> Result<Option<Vec<u8>>, String> {
        self.0.play(call).map(Some)
    }

    fn record(&mut self, _: &str, _: Vec<u8>) {}

    fn upcoming(&self) -> Option<(u32, String)> {
        Some((self.1, self.0.next_call()?))
    }
}
