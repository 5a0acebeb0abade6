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
use crate::status::runs_in;

const REGISTER: &str = "(call $register) (return (i32.const 0))";

/// A plugin in attach mode, and a project whose component is prebuilt.
struct Fixture {
    home: TempDir,
    server: Server,
    client: LanguageRuntimeClient<Channel>,
}

impl Fixture {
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
        let request = proto::RunRequest {
            project: "project".into(),
            stack: "dev".into(),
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
async fn live_runs_can_be_inspected_and_then_succeed() {
    let fixture = Fixture::new(REGISTER).await;
    let runs = [fixture.hold_run().await, fixture.hold_run().await];
    assert!(fixture.files().iter().all(|file| file.metadata().unwrap().permissions().mode() & 0o777 == 0o600));

    let live = runs_in(&fixture.path("cache"), Some(&fixture.path("project"))).await;
    assert_eq!(live.len(), 2);
    assert!(live.iter().all(|run| run.stack == "dev" && run.graph.summary().contains("`Echo`")), "{live:?}");
    assert!(runs_in(&fixture.path("cache"), Some(&fixture.path("cache"))).await.is_empty());

    for (mock, hold, run) in runs {
        drop(hold);
        assert_eq!(run.await.unwrap(), RunResponse::default());
        assert!(mock.finish(true).unwrap().signalled);
    }
    assert!(fixture.files().is_empty());
}

#[tokio::test]
async fn a_stale_file_is_pruned_and_one_of_another_version_is_kept() {
    let fixture = Fixture::new(REGISTER).await;
    let (_mock, hold, run) = fixture.hold_run().await;
    let contents = fs::read_to_string(&fixture.files()[0]).unwrap();
    drop(hold);
    run.await.unwrap();
    fs::write(fixture.path("cache/runs/stale.json"), &contents).unwrap();
    fs::write(fixture.path("cache/runs/newer.json"), contents.replace("\"version\":1", "\"version\":2")).unwrap();

    assert!(runs_in(&fixture.path("cache"), None).await.is_empty());
    assert_eq!(fixture.files(), [fixture.path("cache/runs/newer.json")]);
}

#[tokio::test]
async fn cancel_waits_for_the_report_and_spares_later_runs() {
    let fixture = Fixture::new(REGISTER).await;
    let (mock, _hold, run) = fixture.hold_run().await;
    fixture.client.clone().cancel(()).await.unwrap();
    assert!(logged(&mock).contains("[cancelled]"));
    assert!(run.await.unwrap().bail);

    let (_mock, hold, run) = fixture.hold_run().await;
    drop(hold);
    assert_eq!(run.await.unwrap(), RunResponse::default());
}

#[tokio::test]
async fn a_dropped_call_cancels_its_run() {
    let fixture = Fixture::new(REGISTER).await;
    let (mock, _hold, run) = fixture.hold_run().await;
    run.abort();
    while !fixture.files().is_empty() {
        tokio::time::sleep(std::time::Duration::from_millis(5)).await;
    }
    assert!(logged(&mock).contains("[cancelled]"));
}

#[tokio::test]
async fn stopping_the_server_cancels_a_spinning_guest() {
    let fixture = Fixture::new("(call $register) (loop (br 0))").await;
    let (mock, _hold, _run) = fixture.hold_run().await;
    fixture.server.stop().await;
    assert!(logged(&mock).contains("[cancelled]"));
}

#[tokio::test]
async fn a_failure_is_logged_or_else_returned() {
    let fixture = Fixture::new("unreachable").await;
    fs::write(fixture.path("project/empty.wasm"), "").unwrap();
    for (options, expected) in [
        (json!({"binry": "my program.wasm"}), "unknown key `runtime.options.binry`"),
        (json!({"binary": "empty.wasm"}), "empty.wasm` is empty"),
        (json!({"binary": "my program.wasm", "limits": {"memory": "64KiB"}}), "its 64 KiB of memory"),
    ] {
        let mock = MockLink::new(Setup::default(), State::default());
        let response = fixture.run_at(mock.serve().await.unwrap(), options).await.await.unwrap();
        assert_eq!(response, RunResponse { bail: true, error: String::new() });
        let text = logged(&mock);
        assert!(text.contains(expected), "{text}");
    }

    // The plugin's own port has no `Engine` service, so it refuses every log.
    for (binary, expected) in [("empty.wasm", "is empty"), ("my program.wasm", "error[trap]")] {
        let response =
            fixture.run_at(fixture.server.address.to_string(), json!({"binary": binary})).await.await.unwrap();
        assert!(!response.bail && response.error.contains(expected), "{response:?}");
    }
}
