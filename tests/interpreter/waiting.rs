//! `wait`, and the rest of the interface `interpreter`.

use std::time::Duration;

use serde_json::json;
use tokio_util::sync::CancellationToken;
use wardian_grants::Grant;
use wardian_report::Code;
use wardian_run::contract::{EntityId, Event, Progress, Value};
use wardian_run::{Command, Run};
use wardian_run_wasm::Control;
use wardian_sandbox::{Instance, SandboxConfig, SharedRun};

use crate::case::{Case, appears};

#[tokio::test]
async fn a_guest_reads_its_settings_and_the_keys_of_its_configuration() {
    let mut case = Case::new();
    case.job.settings.interpreter.insert("entry".into(), "main.ts".into());
    case.job.settings.config.insert("app:size".into(), "3".into());
    case.job.settings.unknown_keys.insert("app:key".into());
    case.check(json!([
        [["setting", "entry"], "main.ts"],
        [["setting", "other"], null],
        [["config-keys"], ["app:key", "app:size"]],
    ]))
    .await;
}

#[tokio::test]
async fn a_guest_waits_at_any_depth_and_goes_on() {
    Case::new().check(json!([[["resource", "a"]], [["nest", 50], 50], [["echo", "done"], "done"]])).await;
}

#[tokio::test]
async fn a_parked_guest_gets_a_large_delivery_in_batches_and_can_be_inspected_between() {
    let case = Case::new();
    case.set_program(&json!([["count-events", 150]]));
    let run = SharedRun::new(Run::new(case.job.settings.clone()));
    let config = SandboxConfig { grants: case.job.grants.clone(), ..SandboxConfig::default() };
    let mut instance = Instance::new(&case.runtime, run.clone(), config).await.unwrap();
    let events = |count| (0..count).map(|_| Event::Reply { entity: EntityId(1), outcome: Ok(Value::null()) }).collect();

    assert_eq!(instance.start().await.unwrap(), Progress::Waiting);
    assert_eq!(instance.deliver(events(70)).await.unwrap(), Progress::Waiting);
    for stalled in [false, true] {
        assert_eq!(instance.inspect(stalled).await.unwrap().tasks.len(), 1);
    }
    // The guest returns after the second of these batches, and the last two go to its exported `deliver`.
    assert_eq!(instance.deliver(events(200)).await.unwrap(), Progress::Complete);
    assert!(instance.inspect(false).await.unwrap().tasks.is_empty());
    let mut commands = std::iter::from_fn(|| run.lock().next_command());
    assert!(commands.any(|command| matches!(command, Command::Log(log) if log.message == "[64,6,64,64]")));
}

#[tokio::test]
async fn a_guest_that_is_parked_for_good_has_stalled() {
    let ran = Case::new().run(json!([["count-events", 1]])).await;
    ran.assert_fails(&["source.txt:7:2"]);
    assert_ne!(ran.outcome.reports[0].code, Code::Trap);
}

#[tokio::test]
async fn a_misuse_of_wait_is_a_trap() {
    let cases = [
        ("unasked-answer", json!(["count-events", 1]), "a snapshot that the host had not asked for"),
        ("no-answer", json!(["count-events", 1]), "without the snapshot that it was asked for"),
        ("return", json!(["count-events", 1]), "returned, when `wait` had asked it for a snapshot"),
        ("wait-in-inspect", json!(["return-waiting"]), "called `wait` inside `inspect`"),
    ];
    for (misuse, step, message) in cases {
        Case::new().run(json!([["misuse", misuse], step])).await.assert_fails(&["the program trapped", message]);
    }
}

#[tokio::test]
async fn only_the_time_between_waits_is_charged() {
    let mut case = Case::new();
    case.limits().cpu = Duration::from_millis(300);
    let ran = case.run(json!([["sleep", 400], ["echo", "awake"], ["sleep", 0], ["spin"]])).await;
    assert_eq!(ran.results, json!(["awake"]));
    ran.assert_fails(&["CPU time"]);
}

#[tokio::test]
async fn a_parked_guest_can_be_inspected_and_cancelled() {
    let mut case = Case::new();
    case.grant(Grant::Commands, "sh");
    let command = json!({"program": "sh", "arguments": ["-c", "touch started; exec sleep 1000"]});
    case.set_program(&json!([["query", "process", command], ["echo", "after"]]));
    let cancellation = CancellationToken::new();
    let control = Control::new(cancellation.clone());
    let inspector = control.inspector();
    let watch = async {
        appears(&case.at("app/started")).await;
        for _ in 0..2 {
            let graph = inspector.wait_graph().await.unwrap();
            let task = graph.vertices.iter().position(|vertex| vertex.site.as_ref().is_some_and(|site| site.line == 7));
            assert!(graph.edges.iter().any(|edge| Some(edge.from) == task), "{graph:?}");
        }
        cancellation.cancel();
    };
    let (ran, ()) = tokio::join!(case.run_with(control), watch);
    assert_eq!(ran.outcome.reports[0].code, Code::Cancelled);
    assert_eq!(ran.results, json!([]));
}
