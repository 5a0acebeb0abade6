//! The driver, between assembled guests and an engine that each test scripts.

mod engine;
#[path = "../../../sandbox/tests/sandbox/guest.rs"]
mod guest;

use std::sync::Arc;

use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use wardian_engine_grpc::Callbacks;
use wardian_proto::{CallError, LogSeverity, Request};
use wardian_report::{Code, VertexState};
use wardian_run_wasm::{Control, Inspector, Job, Outcome, Sources};
use wardian_sandbox::Compiler;

use crate::engine::{Engine, Reaction};

const SPIN: &str = "(loop (br 0))";
const SLEEP_FOR_A_DAY: &str = "(call $block (call $clock (i64.const 86_400_000_000_000)))";

struct Running {
    task: JoinHandle<Outcome>,
    cancellation: CancellationToken,
    inspector: Inspector,
}

fn start(body: &str, engine: &Engine, mut job: Job) -> Running {
    let directory = tempfile::tempdir().unwrap();
    let component = Compiler::new(None).unwrap().load(&guest::write(directory.path(), body)).unwrap();
    job.settings.project = "project".into();
    job.settings.stack = "dev".into();
    let cancellation = CancellationToken::new();
    let callbacks = Callbacks::new("127.0.0.1:1".into());
    let control = Control::new(cancellation.clone());
    let inspector = control.inspector();
    let link = Arc::new(engine.clone());
    let task = tokio::spawn(async move { wardian_run_wasm::run(&component, link, &callbacks, job, control).await });
    Running { task, cancellation, inspector }
}

async fn run(body: &str, engine: &Engine, job: Job) -> Outcome {
    start(body, engine, job).task.await.unwrap()
}

impl Running {
    async fn cancel(self) -> Outcome {
        self.cancellation.cancel();
        self.task.await.unwrap()
    }
}

fn codes(outcome: &Outcome) -> Vec<Code> {
    outcome.reports.iter().map(|report| report.code).collect()
}

fn is_echo(request: &Request) -> bool {
    matches!(request, Request::Register(request) if request.name == "Echo")
}

fn is_log(request: &Request) -> bool {
    matches!(request, Request::Log(_))
}

fn with_secret() -> Job {
    let mut job = Job::default();
    job.settings.config.insert("project:password".into(), "hunter2".into());
    job.settings.secret_keys.insert("project:password".into());
    job
}

#[tokio::test]
async fn output_is_masked_quoted_and_sent_before_the_signal() {
    let engine = Engine::new(|request| if is_log(request) { Reaction::YieldFirst } else { Reaction::Answer });
    let outcome = run("(call $print) (call $register) (call $print)", &engine, with_secret()).await;
    assert!(outcome.succeeded && outcome.reports.is_empty());
    let messages: Vec<_> = engine.logs().into_iter().map(|log| log.message).collect();
    assert_eq!(messages, ["[secret] <{\u{2060}%x%}>"; 2]);
    assert_eq!(engine.requests().last(), Some(&Request::Shutdown));
}

#[tokio::test]
async fn a_flood_of_output_arrives_whole() {
    let body = "(loop (call $print)
        (br_if 0 (i32.lt_u (local.tee $n (i32.add (local.get $n) (i32.const 1))) (i32.const 20_000))))";
    let engine = Engine::new(|request| if is_log(request) { Reaction::YieldFirst } else { Reaction::Answer });
    assert!(run(body, &engine, Job::default()).await.succeeded);
    assert_eq!(engine.logs().iter().map(|log| log.message.lines().count()).sum::<usize>(), 20_000);
}

#[tokio::test]
async fn a_report_goes_to_its_resource_with_its_source_and_to_files() {
    let project = tempfile::tempdir().unwrap();
    std::fs::create_dir(project.path().join("src")).unwrap();
    std::fs::write(project.path().join("src/lib.rs"), "fn main() {\n    Echo::new(\"hunter2\");\n}\n").unwrap();
    let sources = Sources::Workspace(project.path().into());
    let reports = project.path().join("out/reports");
    let job = Job { sources, report_dir: Some(reports.clone()), ..with_secret() };
    let engine = Engine::default();

    let outcome = run("(call $drop-draft (call $declare))", &engine, job).await;
    assert!(!outcome.succeeded && outcome.reports_were_logged && !engine.requests().contains(&Request::Shutdown));
    assert!(
        outcome.text.contains("2 |     Echo::new(\"[secret]\");\n  |     ^^^^^^^^^^^^^^^^^^^^^"),
        "{}",
        outcome.text
    );
    let [log] = &engine.logs()[..] else { panic!("expected one log") };
    assert!(log.severity() == LogSeverity::Error && log.urn.ends_with("::Echo"), "{log:?}");
    assert!(log.message.starts_with("<{%bold%}>[abandoned] ") && !log.message.contains("hunter2"), "{log:?}");

    let read = |name| std::fs::read_to_string(reports.join(name)).unwrap();
    let json: serde_json::Value = serde_json::from_str(&read("dev.json")).unwrap();
    assert_eq!((&json["succeeded"], &json["reports"][0]["code"]), (&false.into(), &"abandoned".into()));
    assert!(read("dev.dot").starts_with("digraph") && read("dev.mmd").starts_with("flowchart"));
    wardian_run_wasm::remove_report_files(&reports, "dev");
    assert_eq!(reports.read_dir().unwrap().count(), 0);
}

#[tokio::test]
async fn a_report_folder_that_cannot_be_written_is_a_warning() {
    let in_the_way = tempfile::NamedTempFile::new().unwrap();
    let engine = Engine::default();
    assert!(run("", &engine, Job { report_dir: Some(in_the_way.path().into()), ..Job::default() }).await.succeeded);
    let [log] = &engine.logs()[..] else { panic!("expected one log") };
    assert!(log.severity() == LogSeverity::Warning && log.message.contains("`report-dir`"), "{log:?}");
}

#[tokio::test]
async fn no_death_or_stall_signals() {
    for (body, code) in [
        ("unreachable", Code::Trap),
        ("(call $exit (i32.const 0))", Code::Exit),
        ("(call $recurse)", Code::Limit),
        ("(return (i32.const 0))", Code::Stalled),
    ] {
        let engine = Engine::default();
        let outcome = run(body, &engine, Job::default()).await;
        assert_eq!((outcome.succeeded, codes(&outcome)), (false, vec![code]));
        assert!(!engine.requests().contains(&Request::Shutdown));
    }
}

#[tokio::test]
async fn a_timer_keeps_a_run_from_stalling() {
    let engine = Engine::default();
    let body = "(call $timer (i64.const -1)) (call $timer (i64.const 20_000_000)) (return (i32.const 0))";
    assert!(run(body, &engine, Job::default()).await.succeeded);
}

#[tokio::test]
async fn a_busy_guest_holds_up_no_command_or_inspect_and_can_be_cancelled() {
    for wait in [SPIN, SLEEP_FOR_A_DAY] {
        let engine = Engine::new(|request| if is_echo(request) { Reaction::Ignore } else { Reaction::Answer });
        let running = start(&format!("(call $register) {wait}"), &engine, Job::default());
        engine.received(is_echo).await;
        let graph = running.inspector.wait_graph().await.unwrap();
        assert!(
            graph.vertices.iter().any(|vertex| vertex.state == VertexState::Working && vertex.name.contains("`Echo`"))
        );

        let inspector = running.inspector.clone();
        let outcome = running.cancel().await;
        assert_eq!((outcome.reports_were_logged, codes(&outcome)), (true, vec![Code::Cancelled]));
        assert!(!engine.requests().contains(&Request::Shutdown) && inspector.wait_graph().await.is_none());
    }
}

#[tokio::test]
async fn inspecting_an_idle_run_does_not_disturb_it() {
    let engine = Engine::new(|request| if is_echo(request) { Reaction::AwaitRelease } else { Reaction::Answer });
    let running = start("(call $register) (return (i32.const 0))", &engine, Job::default());
    engine.received(is_echo).await;
    assert!(running.inspector.wait_graph().await.unwrap().summary().contains("`Echo`"));
    engine.release();
    assert!(running.task.await.unwrap().succeeded);
}

#[tokio::test]
async fn a_cancellation_keeps_back_a_signal_that_waits_for_the_log() {
    let engine = Engine::new(|request| if is_log(request) { Reaction::Ignore } else { Reaction::Answer });
    let running = start("(call $print)", &engine, Job::default());
    engine.received(|request| matches!(request, Request::Outputs(_))).await;
    let outcome = running.cancel().await;
    assert!(!outcome.succeeded && !outcome.reports_were_logged && outcome.text.starts_with("error[cancelled]"));
    assert!(!engine.requests().contains(&Request::Shutdown));
}

#[tokio::test]
async fn the_reports_come_back_when_the_engine_is_lost() {
    let engine = Engine::new(|_| Reaction::Fail(CallError::Lost("connection refused".into())));
    let outcome = run(&format!("(call $print) {SPIN}"), &engine, Job::default()).await;
    assert!(!outcome.succeeded && !outcome.reports_were_logged && outcome.text.starts_with("error[engine-lost]"));
}
