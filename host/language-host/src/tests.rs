//! The services over gRPC, between the mock engine and assembled guests.

#[path = "../../sandbox/tests/sandbox/guest.rs"]
mod guest;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::json;
use tempfile::TempDir;
use tokio::task::JoinHandle;
use tonic::transport::Channel;
use wardian_engine_grpc::grpc::{self, language_runtime_client::LanguageRuntimeClient};
use wardian_engine_mock::{Hold, MockLink, Setup, State};
use wardian_proto::{self as proto, Dependencies, RunResponse, Struct, UrnTable};
use wardian_value::Value;

use crate::server::Server;
use crate::status::listed_in;

const REGISTER: &str = "(call $register) (return (i32.const 0))";

/// A plugin in attach mode, and a project whose component is prebuilt.
struct Bench {
    home: TempDir,
    server: Server,
    client: LanguageRuntimeClient<Channel>,
}

impl Bench {
    async fn new(body: &str) -> Self {
        let home = tempfile::tempdir().unwrap();
        fs::create_dir(home.path().join("project")).unwrap();
        guest::write(&home.path().join("project"), body);
        let server = Server::start(None, Some(home.path().join("cache"))).await.unwrap();
        let client = grpc::connect_language_runtime(grpc::channel(&server.address.to_string()).unwrap());
        Self { home, server, client }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    fn files(&self) -> Vec<PathBuf> {
        fs::read_dir(self.path("cache/runs")).unwrap().map(|entry| entry.unwrap().path()).collect()
    }

    async fn run_at(&self, engine_address: String, options: serde_json::Value) -> JoinHandle<RunResponse> {
        let mut client = self.client.clone();
        let handshake =
            proto::LanguageHandshakeRequest { engine_address: engine_address.clone(), ..Default::default() };
        client.handshake(handshake).await.unwrap();
        let directory = self.path("project").display().to_string();
        let options = Struct::encode(Value::from(options).view(), &UrnTable::default(), Dependencies::Drop).unwrap();
        let info = proto::ProgramInfo {
            root_directory: directory.clone(),
            program_directory: directory,
            entry_point: ".".into(),
            options: Some(options),
        };
        let (project, stack) = ("project".into(), "dev".into());
        let request = proto::RunRequest {
            project,
            stack,
            monitor_address: engine_address,
            info: Some(info),
            ..Default::default()
        };
        tokio::spawn(async move { client.run(request).await.unwrap().into_inner() })
    }

    /// Starts a run, and returns once the engine is keeping back its reply for Echo.
    async fn hold_run(&self) -> (MockLink, Hold, JoinHandle<RunResponse>) {
        let mock = MockLink::new(Setup::default(), State::default());
        let hold = mock.hold("Echo");
        let run = self.run_at(mock.serve().await.unwrap(), json!({"binary": "my program.wasm"})).await;
        hold.reached().await;
        (mock, hold, run)
    }
}

fn logged(mock: &MockLink) -> String {
    let deployment = mock.finish(false).unwrap();
    assert!(!deployment.signalled);
    deployment.logs.into_iter().map(|log| log.message).collect()
}

#[tokio::test]
async fn live_runs_can_be_asked_and_then_succeed() {
    let bench = Bench::new(REGISTER).await;
    let runs = [bench.hold_run().await, bench.hold_run().await];
    assert!(bench.files().iter().all(|file| file.metadata().unwrap().permissions().mode() & 0o777 == 0o600));

    let live = listed_in(&bench.path("cache"), Some(&bench.path("project"))).await;
    assert_eq!(live.len(), 2);
    assert!(live.iter().all(|run| run.stack == "dev" && run.graph.summary().contains("`Echo`")), "{live:?}");
    assert!(listed_in(&bench.path("cache"), Some(&bench.path("cache"))).await.is_empty());

    for (mock, hold, run) in runs {
        drop(hold);
        assert_eq!(run.await.unwrap(), RunResponse::default());
        assert!(mock.finish(true).unwrap().signalled);
    }
    assert!(bench.files().is_empty());
}

#[tokio::test]
async fn a_stale_file_is_pruned_and_one_of_another_version_is_kept() {
    let bench = Bench::new(REGISTER).await;
    let (_mock, hold, run) = bench.hold_run().await;
    let record = fs::read_to_string(&bench.files()[0]).unwrap();
    drop(hold);
    run.await.unwrap();
    fs::write(bench.path("cache/runs/stale.json"), &record).unwrap();
    fs::write(bench.path("cache/runs/newer.json"), record.replace("\"version\":1", "\"version\":2")).unwrap();

    assert!(listed_in(&bench.path("cache"), None).await.is_empty());
    assert_eq!(bench.files(), [bench.path("cache/runs/newer.json")]);
}

#[tokio::test]
async fn cancel_waits_for_the_report_and_spares_later_runs() {
    let bench = Bench::new(REGISTER).await;
    let (mock, _hold, run) = bench.hold_run().await;
    bench.client.clone().cancel(()).await.unwrap();
    assert!(logged(&mock).contains("[cancelled]"));
    assert!(run.await.unwrap().bail);

    let (_mock, hold, run) = bench.hold_run().await;
    drop(hold);
    assert_eq!(run.await.unwrap(), RunResponse::default());
}

#[tokio::test]
async fn a_dropped_call_cancels_its_run() {
    let bench = Bench::new(REGISTER).await;
    let (mock, _hold, run) = bench.hold_run().await;
    run.abort();
    while !bench.files().is_empty() {
        tokio::time::sleep(std::time::Duration::from_millis(5)).await;
    }
    assert!(logged(&mock).contains("[cancelled]"));
}

#[tokio::test]
async fn stopping_the_server_cancels_a_spinning_guest() {
    let bench = Bench::new("(call $register) (loop (br 0))").await;
    let (mock, _hold, _run) = bench.hold_run().await;
    bench.server.stop().await;
    assert!(logged(&mock).contains("[cancelled]"));
}

#[tokio::test]
async fn a_failure_is_logged_or_else_returned() {
    let bench = Bench::new("unreachable").await;
    fs::write(bench.path("project/empty.wasm"), "").unwrap();
    for (options, expected) in [
        (json!({"binry": "my program.wasm"}), "unknown key `runtime.options.binry`"),
        (json!({"binary": "empty.wasm"}), "empty.wasm` is empty"),
        (json!({"binary": "my program.wasm", "limits": {"memory": "64KiB"}}), "its 64 KiB of memory"),
    ] {
        let mock = MockLink::new(Setup::default(), State::default());
        let response = bench.run_at(mock.serve().await.unwrap(), options).await.await.unwrap();
        assert_eq!(response, RunResponse { bail: true, error: String::new() });
        let text = logged(&mock);
        assert!(text.contains(expected), "{text}");
    }

    // The plugin's own port has no `Engine` service, so it refuses every log.
    for (binary, expected) in [("empty.wasm", "is empty"), ("my program.wasm", "error[trap]")] {
        let response = bench.run_at(bench.server.address.to_string(), json!({"binary": binary})).await.await.unwrap();
        assert!(!response.bail && response.error.contains(expected), "{response:?}");
    }
}
