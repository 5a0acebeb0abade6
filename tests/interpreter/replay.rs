//! Recordings of an interpreted program.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use serde_json::{Value as Json, json};
use tokio_util::sync::CancellationToken;
use wardian_grants::{Grant, Grants};
use wardian_recording::{Recorder, Recording, Sink};
use wardian_run_wasm::{Comparison, Control, Replay, ReplayTarget, Sources};

use crate::case::{Case, Ran, appears};
use crate::host_calls::serve;

const SAME: Comparison = Comparison::Same { succeeded: true };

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

fn recording(case: &Case, cancellation: CancellationToken) -> Control {
    let file = PlainFile(File::create(case.at("recording")).unwrap());
    Control::new(cancellation).recording(Recorder::new(file, "recording".into(), u64::MAX))
}

async fn record(case: &Case, steps: &Json) -> Ran {
    case.set_program(steps);
    case.run_with(recording(case, CancellationToken::new())).await
}

/// Replays the recording in a workspace, and returns what the steps logged too.
async fn replay_in(case: &Case, workspace: &Path) -> (Replay, Json) {
    let root = workspace.join("app");
    let mut interpreter = case.job.interpreter.clone().unwrap();
    for path in &mut interpreter.code {
        if let Ok(relative) = path.strip_prefix(&case.workspace) {
            *path = workspace.join(relative);
        }
    }
    let target = ReplayTarget {
        grants: Grants::for_project(&root, &root),
        sources: Sources::Workspace(root),
        interpreter: Some(interpreter),
        ..ReplayTarget::default()
    };
    let recording = Recording::parse(fs::read(workspace.join("recording")).unwrap().into()).unwrap();
    let mut results = Vec::new();
    let show = |log: wardian_proto::LogRequest| {
        results.extend(serde_json::from_str::<Json>(&log.message.replace(case.workspace.to_str().unwrap(), "$WS")));
    };
    let replay = wardian_run_wasm::replay(&case.runtime, recording, target, show).await.unwrap();
    (replay, results.into())
}

async fn assert_replays(case: &Case, workspace: &Path, ran: &Ran) {
    let (replay, results) = replay_in(case, workspace).await;
    assert_eq!(replay.comparison, Comparison::Same { succeeded: ran.outcome.succeeded }, "{}", replay.text);
    assert_eq!(results, ran.results);
    assert_eq!(replay.text, ran.outcome.text);
}

#[tokio::test]
async fn a_run_replays_whether_or_not_its_code_is_cached() {
    let address = serve();
    let mut case = Case::new();
    case.grant(Grant::Commands, "*");
    case.grant(Grant::Http, &address);
    case.job.settings.interpreter.insert("entry".into(), ".".into());
    let steps = json!([
        ["setting", "entry"],
        ["write", "$SCRATCH/page.html", "hello"],
        ["write", "/dev/null", "gone"],
        ["asset", "$SCRATCH/page.html"],
        ["query", "process", {"program": "mktemp", "arguments": ["made.XXXX"], "stdin": "", "timeout": 600_000}],
        ["query", "process", {"program": "no-such-program"}],
        ["query", "http", {"method": "GET", "url": format!("http://{address}/old"), "redirect": "manual"}],
        ["nest", 3],
    ]);
    // The first recording is of a cold run, and the second of a warm one.
    for _ in 0..2 {
        let ran = record(&case, &steps).await;
        ran.assert_clean();
        assert_replays(&case, &case.workspace, &ran).await;
        fs::remove_dir_all(case.at("cache")).unwrap();
        assert_replays(&case, &case.workspace, &ran).await;
    }
    let files = fs::read_dir(case.at("app")).unwrap();
    assert_eq!(files.filter(|file| file.as_ref().unwrap().path().to_string_lossy().contains("made.")).count(), 2);
}

#[tokio::test]
async fn a_replay_runs_todays_code() {
    let mut case = Case::new();
    case.grant(Grant::Commands, "cat");
    let cat = |stdin| json!(["query", "process", {"program": "cat", "stdin": stdin}]);
    record(&case, &json!([["resource", "small"], cat("a")])).await.assert_clean();

    case.set_program(&json!([["echo", "new line"], ["resource", "small"], cat("a")]));
    let (replay, results) = replay_in(&case, &case.workspace).await;
    assert_eq!(replay.comparison, SAME, "{}", replay.text);
    assert_eq!(results[0], "new line");

    let edits =
        [(json!([["resource", "large"]]), "now: \"large\""), (json!([["resource", "small"], cat("b")]), "`stdin`")];
    for (steps, difference) in edits {
        case.set_program(&steps);
        let (replay, _) = replay_in(&case, &case.workspace).await;
        assert_eq!(replay.comparison, Comparison::Different);
        assert!(replay.text.contains(difference), "{}", replay.text);
    }
}

#[tokio::test]
async fn a_workspace_may_move_and_leave_its_packages_behind() {
    let mut case = Case::new();
    let store = case.workspace.with_file_name("store");
    case.write("../store/index.js", "stored");
    case.job.interpreter.as_mut().unwrap().code.push(store.clone());
    case.link("node_modules/stored", &store);
    case.link("store", &store);
    case.link("app/node_modules/shared", "../../shared");
    case.write("shared/names.js", "names");
    let steps = json!([
        ["find", "$ROOT/node_modules/shared/names.js"],
        ["read", "$WS/shared/names.js"],
        ["cat", "$WS/shared/names.js"],
        ["find", "$WS/node_modules/stored/index.js"],
        ["read", store.join("index.js")],
        ["find", "$WS/store/index.js"],
        ["find", "$WS"],
        ["find", "$WS/package.json"],
    ]);
    let ran = record(&case, &steps).await;
    ran.assert_clean();

    let moved = case.workspace.with_file_name("much").join("deeper/elsewhere");
    fs::create_dir_all(moved.parent().unwrap()).unwrap();
    fs::rename(&case.workspace, &moved).unwrap();
    assert_replays(&case, &moved, &ran).await;
}

#[tokio::test]
async fn code_that_the_program_wrote_is_replayed() {
    let case = Case::new();
    let steps =
        json!([["write", "$SCRATCH/made.js", "generated"], ["find", "$SCRATCH/made.js"], ["read", "$SCRATCH/made.js"]]);
    let ran = record(&case, &steps).await;
    assert_eq!(ran.results[2], "generated");
    assert_replays(&case, &case.workspace, &ran).await;
}

#[tokio::test]
async fn a_denial_and_a_limit_replay_at_their_lines() {
    let mut case = Case::new();
    case.write("private", "");
    case.limits().cpu = Duration::from_millis(200);
    for step in [json!(["cat", "$WS/private"]), json!(["spin"])] {
        let ran = record(&case, &json!([["sleep", 0], ["at", 3], step])).await;
        ran.assert_fails(&["source.txt:3:2"]);
        assert_replays(&case, &case.workspace, &ran).await;
    }
}

#[tokio::test]
async fn an_inspection_and_a_cancellation_of_a_parked_guest_replay() {
    let mut case = Case::new();
    case.grant(Grant::Commands, "sh");
    let command = json!({"program": "sh", "arguments": ["-c", "touch started; exec sleep 1000"]});
    case.set_program(&json!([["query", "process", command]]));
    let cancellation = CancellationToken::new();
    let control = recording(&case, cancellation.clone());
    let inspector = control.inspector();
    let watch = async {
        appears(&case.at("app/started")).await;
        inspector.wait_graph().await.unwrap();
        cancellation.cancel();
    };
    let (ran, ()) = tokio::join!(case.run_with(control), watch);
    assert!(!ran.outcome.succeeded);
    assert_replays(&case, &case.workspace, &ran).await;
}
