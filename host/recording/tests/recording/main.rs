//! The stored form of recordings. `tests/replay` has real programs and engines.

mod sample_run;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use age::secrecy::ExposeSecret;
use wardian_recording::{Identities, KeyError, ParseError, Player, Recipients, Recorder, Recording, Replayed, Sink};
use wardian_run::contract::{CallbackKind, EntityId, Origin};
use wardian_run::{Death, Run, Settings, Stream};

fn fixtures() -> PathBuf {
    Path::new(&std::env::var_os("CARGO_MANIFEST_DIR").unwrap()).join("tests/fixtures")
}

struct PlainFile(File);

impl Write for PlainFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Sink for PlainFile {
    fn close(self: Box<Self>) -> io::Result<()> {
        Ok(())
    }
}

fn recorded(max_size: u64) -> Vec<u8> {
    recorded_with(sample_run::settings(), max_size)
}

fn recorded_with(settings: Settings, max_size: u64) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    sample_run::record_with(&Recorder::new(PlainFile(file.reopen().unwrap()), "plain".into(), max_size), settings);
    fs::read(file).unwrap()
}

#[track_caller]
fn assert_replays_the_sample_run(recording: Recording) {
    let settings = recording.settings();
    let expected = sample_run::settings();
    assert_eq!((settings.stack, settings.environment), (expected.stack, expected.environment));
    assert_eq!(settings.limits.cpu, expected.limits.cpu);
    let (verdict, log) = match sample_run::replay(recording) {
        (Replayed::Same(verdict), log) => (verdict, log),
        (Replayed::Different(reports), _) => panic!("{reports:#?}"),
        (Replayed::SameUntilCut, _) => panic!("the recording is cut"),
    };
    for words in ["it is noon, and [secret]", "planted", "fog", "201", "spores", "[7]", "wet", "`burn`", "old-fern"] {
        assert!(log.contains(words), "{words:?} is not in:\n{log}");
    }
    if !settings.interpreter.is_empty() {
        assert_eq!(settings.code_paths, ["/shed"]);
        assert!(log.contains("SIGTERM") && log.contains("ENOENT"), "{log}");
    }
    assert!(verdict.reports.iter().any(|report| report.title.contains("5 s of CPU time")), "{verdict:#?}");
}

/// A fixture is never written again, since users hold recordings like it.
#[test]
fn a_recording_of_every_version_replays() {
    for settings in [sample_run::settings(), sample_run::interpreted_settings()] {
        let fresh = recorded_with(settings, u64::MAX);
        let first_line = String::from_utf8_lossy(&fresh).lines().next().unwrap().replace(' ', "-");
        if let Ok(mut file) = File::create_new(fixtures().join(first_line)) {
            file.write_all(&fresh).unwrap();
            panic!("this version had no fixture; commit the new one");
        }
    }
    for file in fs::read_dir(fixtures()).unwrap() {
        assert_replays_the_sample_run(Recording::parse(fs::read(file.unwrap().path()).unwrap().into()).unwrap());
    }
}

#[test]
fn a_recording_that_lacks_any_of_its_end_is_refused() {
    let whole = recorded(u64::MAX);
    for length in 20..whole.len() {
        assert_eq!(Recording::parse(whole[..length].to_vec().into()).err(), Some(ParseError::Damaged), "{length}");
    }
}

#[test]
fn a_recording_that_is_full_at_any_point_replays_that_far() {
    let (_, whole_log) = sample_run::replay(Recording::parse(recorded(u64::MAX).into()).unwrap());
    let mut logs = Vec::new();
    for max_size in (0..recorded(u64::MAX).len() as u64 - 100).step_by(25) {
        let (replayed, log) = sample_run::replay(Recording::parse(recorded(max_size).into()).unwrap());
        assert!(matches!(replayed, Replayed::SameUntilCut), "{max_size}");
        logs.push(log);
    }
    assert!(logs[0].is_empty() && logs.last() == Some(&whole_log));
}

#[test]
fn any_recipient_can_open_a_file_and_files_are_numbered_by_stack() {
    let folder = tempfile::tempdir().unwrap();
    let keys = [age::pq::Identity::generate(), age::pq::Identity::generate()];
    let public_keys = keys.each_ref().map(|key| key.to_public().to_string());
    for name in ["dev-0041-preview.age", "dev-eu-0090-update.age"] {
        fs::write(folder.path().join(name), "").unwrap();
    }
    let recipients = Recipients::new(&public_keys, None).unwrap();
    sample_run::record(&Recorder::create(folder.path(), &recipients, None, &sample_run::settings()).unwrap());
    for key in keys {
        let mut keys = Identities::default();
        keys.add_identities(key.to_string().expose_secret().as_bytes()).unwrap();
        let file = File::open(folder.path().join("dev-0042-update.age")).unwrap();
        assert_replays_the_sample_run(Recording::open(file, &keys).unwrap());
    }

    #[expect(deprecated, reason = "it stands for the key of a user")]
    let classic = age::x25519::Identity::generate().to_public().to_string();
    assert!(matches!(Recipients::new(&[classic, public_keys[0].clone()], None), Err(KeyError::Mixed)));
    assert!(matches!(Recipients::new(&public_keys, Some("words".into())), Err(KeyError::Both)));
}

#[test]
fn a_failed_write_costs_only_the_recording() {
    let unwritable = File::open(fixtures()).unwrap();
    let recorder = Recorder::new(PlainFile(unwritable), "plain".into(), u64::MAX);
    sample_run::record(&recorder);
    assert!(recorder.outcome().unwrap().unwrap_err().contains("could not be written"));
}

/// Printing cannot trap, so a guest that exceeds the limit on its log goes on to its next call.
#[test]
fn what_a_guest_does_before_it_notices_a_limit_is_replayed() {
    let guest = |run: &mut Run, before_import: &mut dyn FnMut(&mut Run)| {
        before_import(run);
        run.guest_wrote(Stream::Stdout, b"more than the limit");
        before_import(run);
        let origin = Origin { site: Default::default(), owner: EntityId(0), call: None };
        let violation = run.declare_callback(CallbackKind::Hook, "late".into(), origin).unwrap_err();
        Death::Trap { message: violation.to_string(), backtrace: Vec::new() }
    };
    let mut settings = sample_run::settings();
    settings.limits.log_size = 1;
    let file = tempfile::NamedTempFile::new().unwrap();
    let recorder = Recorder::new(PlainFile(file.reopen().unwrap()), "plain".into(), u64::MAX);
    recorder.begin(&settings, 1);
    let mut run = Run::new(settings.clone());
    run.next_turn();
    recorder.turn_began();
    recorder.turn_ended(Some(&guest(&mut run, &mut |_| recorder.before_import())));
    let recorded = sample_run::run_commands(&mut run, &recorder).unwrap();

    let (mut player, mut run) = Player::new(Recording::parse(fs::read(file).unwrap().into()).unwrap(), settings);
    player.next_guest_call(&mut run);
    guest(&mut run, &mut |run| player.before_import(run));
    player.turn_ending(&mut run);
    assert!(player.next_guest_call(&mut run).is_none());
    let Replayed::Same(replayed) = player.conclude(&mut run) else { panic!("the replay differs") };
    assert_eq!(format!("{replayed:?}"), format!("{recorded:?}"));
}
