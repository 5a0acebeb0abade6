//! An unchanged program does in a replay what it did.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::time::Duration;

use serde_json::json;
use wardian_engine_mock::{Delays, Effect, Fault};
use wardian_harness::{Engine, Flags, Operation, on_engines};

use crate::case::{Case, PASSWORD};

const PAGE: &str = "a page from the server";
const NOTE: &str = "a note on the disk";

/// Answers one request, and is gone.
fn serve_once() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        let (mut client, _) = listener.accept().unwrap();
        BufReader::new(&client).lines().find(|line| line.as_ref().unwrap().is_empty());
        write!(client, "HTTP/1.1 200 OK\r\ncontent-length: {}\r\nconnection: close\r\n\r\n{PAGE}", PAGE.len()).unwrap();
    });
    address
}

fn shuffled(case: &str, seed: u64) -> Case {
    let mut case = Case::new(Engine::MockGrpc, case);
    case.stack.setup().delays = Delays::Random { seed, longest: Duration::from_millis(10) };
    case
}

on_engines! {
    fn all_that_a_run_took_in_comes_from_its_recording(engine) on [grpc, real] {
        let mut case = if engine == Engine::Real { Case::new(engine, "world") } else { shuffled("world", 1) };
        let (address, folder) = (serve_once(), case.stack.folder().to_owned());
        fs::write(folder.join("note.txt"), NOTE).unwrap();
        fs::create_dir(folder.join("out")).unwrap();
        case.stack.config("url", format!("http://{address}/"));
        case.stack.option("grants", json!({"write": ["out"], "http": [address], "commands": ["cat"]}));
        let live = case.stack.up();
        live.assert_ok().assert_says("the run is recorded in").assert_says("dev-0001-update.age");

        fs::remove_file(folder.join("note.txt")).unwrap();
        fs::remove_file(folder.join("out/copy.txt")).unwrap();
        let replayed = case.assert_replays(&live);
        let taken = format!("read `{NOTE}`, fetched `{PAGE}`, and was told `{NOTE}`");
        for words in [&taken, "it is SystemTime", "warning: the password is [secret]", "number 11", "hook on watched"] {
            assert!(replayed.contains(words), "{words:?} is not in:\n{replayed}");
        }
        assert!(!folder.join("out/copy.txt").exists());

        let stored = fs::read(case.recording()).unwrap();
        for text in [PASSWORD, PAGE, NOTE, "racer-0", "wardian recording"] {
            assert!(!stored.windows(text.len()).any(|bytes| bytes == text.as_bytes()), "{text:?} is in the file");
        }
    }

    fn a_failure_is_reported_again(engine) on [grpc, real] {
        let mut case = Case::new(engine, "stall");
        for (name, report) in [
            ("stall", "error[never-resolved]: resource `stuck`"),
            ("panic", "error[panic]: the program panicked: its text is withheld"),
        ] {
            let live = case.stack.config("case", name).up();
            let replayed = case.assert_replays(live.assert_failed());
            assert!(replayed.contains(report) && replayed.contains("--> recorded/src/lib.rs:"), "{replayed}");
        }
    }
}

#[test]
fn each_order_of_replies_is_kept() {
    let orders = (0..3).map(|seed| {
        let mut case = shuffled("order", seed);
        let live = if seed == 0 { case.stack.preview() } else { case.stack.up() };
        let replayed = case.assert_replays(live.assert_ok());
        Vec::from_iter(replayed.lines().filter(|line| line.starts_with("racer")).map(str::to_owned))
    });
    let orders: BTreeSet<_> = orders.inspect(|order| assert_eq!(order.len(), 12)).collect();
    assert!(orders.len() > 1, "the order never varies, so this shows nothing");
}

#[test]
fn a_denial_stands_when_its_cause_has_left_the_disk() {
    let mut case = shuffled("denied", 1);
    let (outside, link) = (case.stack.scratch("outside.txt"), case.stack.folder().join("linked.txt"));
    fs::write(&outside, NOTE).unwrap();
    std::os::unix::fs::symlink(outside, &link).unwrap();
    let live = case.stack.up();
    fs::remove_file(&link).unwrap();
    fs::write(link, "now a plain file").unwrap();
    assert_eq!(case.assert_replays(live.assert_failed()).matches("error[denied]").count(), 2);
}

#[test]
fn a_limit_on_time_stops_the_replay_at_the_same_point() {
    for (name, limit, words) in [("spin", "cpu", "of CPU time"), ("sleep", "wall-time", "has taken longer")] {
        let mut case = Case::new(Engine::MockGrpc, name);
        let live = case.stack.option("limits", json!({limit: "1s"})).up();
        let replayed = case.assert_replays(live.assert_failed());
        assert!(replayed.contains(words), "{replayed}");
        let last = "this is the last that is heard";
        assert_eq!(replayed.contains(last), live.text.contains(last), "{replayed}");
    }
}

#[test]
fn a_cancellation_is_repeated() {
    let mut case = Case::new(Engine::MockGrpc, "sleep");
    let live = case.stack.up_interrupted("last");
    let replayed = case.assert_replays(live.assert_failed());
    assert!(replayed.contains("the last that is heard") && replayed.contains("error[cancelled]"), "{replayed}");
}

/// `wardian status` calls into the guest, at a moment that is no turn of the run's.
#[test]
fn a_run_that_was_asked_for_its_status_replays() {
    let mut case = Case::new(Engine::Real, "waiting");
    let (started, until) = (case.stack.scratch("started"), case.stack.scratch("until"));
    let cli = case.stack.config("started", started.to_str()).config("until", until.to_str()).cli();
    let mut update = cli.start(Operation::Update, &Flags::default());
    update.process.wait_for_file(&started);
    assert!(cli.wardian(&["status"]).stdout.contains("`slow`"));
    fs::write(until, "").unwrap();
    case.assert_replays(update.finish().assert_ok());
}

#[test]
fn a_lost_engine_is_repeated() {
    let mut case = Case::new(Engine::MockGrpc, "order");
    case.stack.setup().faults.push(Fault::named("place-3", Effect::Lost));
    case.stack.up().assert_failed();
    let replayed = case.replay().assert_ok().stdout;
    assert!(replayed.contains("fails, as it did") && replayed.contains("comes as number 2"), "{replayed}");
}

#[test]
fn a_full_recording_costs_the_run_nothing_and_replays_its_start() {
    let mut case = Case::new(Engine::MockGrpc, "order");
    let record = json!({"dir": case.stack.scratch("recordings"), "recipients": case.recipient, "max-size": "9KiB"});
    case.stack.option("record", record).up().assert_ok().assert_says("is full").assert_says("`record.max-size`");
    assert_eq!(case.stack.names().len(), 25);
    assert!(fs::metadata(case.recording()).unwrap().len() < 10 << 10);
    let replayed = case.replay().assert_ok().stdout;
    assert!(replayed.contains("comes as number 0") && replayed.contains("holds only the start"), "{replayed}");
}
