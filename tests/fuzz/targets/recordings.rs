//! Recordings. Any run, however its inputs fell between the guest's calls, replays to the same logs and reports. A
//! recording that was cut is refused, and one that was tampered with is refused or played to some end.

#![no_main]

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use arbitrary::{Result, Unstructured};
use libfuzzer_sys::fuzz_target;
use wardian_fuzz::world::{self, Ending, Guest, Part};
use wardian_recording::{GuestCall, Player, Recorder, Recording, Replayed, Sink};
use wardian_run::Turn;
use wardian_run::contract::{Progress, Snapshot};

fuzz_target!(|bytes: &[u8]| {
    match Recording::parse(bytes.to_vec().into()) {
        Ok(recording) => drop(replay(recording, &[])),
        Err(_) => _ = round_trip(&mut Unstructured::new(bytes)),
    }
});

#[derive(Clone, Default)]
struct Memory(Arc<Mutex<Vec<u8>>>);

impl Write for Memory {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().unwrap().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Sink for Memory {
    fn close(self: Box<Self>) -> io::Result<()> {
        Ok(())
    }
}

fn round_trip(input: &mut Unstructured) -> Result<()> {
    let (room, place, flip) = input.arbitrary::<(u8, u16, u8)>()?;
    let (memory, max_size) = (Memory::default(), if room < 224 { u64::MAX } else { u64::from(room - 224) * 64 });
    let recorder = Recorder::new(memory.clone(), String::new(), max_size);
    let story = world::play(input, recorder.clone())?;
    let mut bytes = memory.0.lock().unwrap().clone();

    match replay(Recording::parse(bytes.clone().into()).unwrap(), &story.turns) {
        (Replayed::Same(verdict), logs) => {
            assert_eq!(logs, story.logs);
            assert_eq!(format!("{verdict:?}"), format!("{:?}", story.verdict.unwrap()));
        }
        (Replayed::SameUntilCut, logs) => {
            assert!(recorder.outcome().unwrap().is_err() && story.logs.starts_with(&logs))
        }
        (Replayed::Different(reports), _) => panic!("{reports:#?}"),
    }

    let place = usize::from(place) % bytes.len();
    assert!(Recording::parse(bytes[..place].to_vec().into()).is_err());
    bytes[place] ^= flip;
    if let Ok(recording) = Recording::parse(bytes.into()) {
        replay(recording, &story.turns);
    }
    Ok(())
}

/// The guest plays its parts, and after those does nothing.
fn replay(recording: Recording, parts: &[Part]) -> (Replayed, Vec<String>) {
    let settings = recording.settings();
    let (mut player, mut run) = Player::new(recording, settings);
    let (mut guest, mut parts) = (Guest::default(), parts.iter());
    while let Some(cue) = player.next_guest_call(&mut run) {
        // The driver ends every inspection with a snapshot. Any other ending would be followed by another inspection.
        let ending = match cue {
            GuestCall::Turn(Turn::Inspect) => Ending::Inspected(Snapshot::default()),
            _ => Ending::Returned(Progress::Complete),
        };
        let idle = Part { imports: Vec::new(), ending: Some(ending) };
        if let GuestCall::Turn(Turn::Deliver(events)) = cue {
            guest.receive(events);
        }
        let part = parts.next().unwrap_or(&idle);
        for import in &part.imports {
            player.before_import(&mut run);
            let _ = guest.import(&mut run, &mut Unstructured::new(import));
        }
        match part.ending.clone() {
            Some(ending) => {
                player.turn_ending(&mut run);
                ending.tell(&mut run);
            }
            None => player.catch_up(&mut run),
        }
    }
    (player.conclude(&mut run), player.take_logs().into_iter().map(|log| log.message).collect())
}
