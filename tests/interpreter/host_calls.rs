//! The queries `process` and `http`.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value as Json, json};
use wardian_grants::Grant;

use crate::case::Case;

fn granted(programs: &[&str]) -> Case {
    let mut case = Case::new();
    for program in programs {
        case.grant(Grant::Commands, program);
    }
    case
}

fn write_script(case: &Case, path: &str, body: &str) {
    case.write(path, &format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(case.at(path), fs::Permissions::from_mode(0o755)).unwrap();
}

/// A step that runs a shell script, with these further inputs.
fn shell(script: &str, mut inputs: Json) -> Json {
    inputs["program"] = "sh".into();
    inputs["arguments"] = json!(["-c", script]);
    json!(["query", "process", inputs])
}

fn exited(status: i32, stdout: &str, stderr: &str) -> Json {
    json!({"status": status, "signal": null, "timedOut": false, "stdout": stdout, "stderr": stderr})
}

fn signalled(signal: &str, timed_out: bool, stdout: &str) -> Json {
    json!({"status": null, "signal": signal, "timedOut": timed_out, "stdout": stdout, "stderr": ""})
}

#[tokio::test]
async fn a_process_gives_its_status_and_output_whatever_they_are() {
    let case = granted(&["sh", "no-such-program", "./plain.txt"]);
    case.write("app/plain.txt", "");
    case.check(json!([
        [shell("echo out; echo err >&2; exit 3", json!({})), exited(3, "out\n", "err\n")],
        [shell("kill -USR1 $$", json!({})), signalled("SIGUSR1", false, "")],
        [shell("cat", json!({})), exited(0, "", "")],
        [shell("cat", json!({"stdin": "in", "timeout": 600_000})), exited(0, "in", "")],
        [["query", "process", {"program": "no-such-program"}], {"error": "ENOENT"}],
        [["query", "process", {"program": "./plain.txt"}], {"error": "EACCES"}],
        [shell("\0", json!({})), {"error": "EINVAL"}],
        [shell("true", json!({"directory": "missing"})), {"error": "ENOENT"}],
        [shell("true", json!({"directory": "plain.txt"})), {"error": "ENOTDIR"}],
    ]))
    .await;
}

#[tokio::test]
async fn a_large_input_is_written_while_the_output_is_read() {
    let input = "x".repeat(1 << 20);
    let rows = json!([
        [shell("cat", json!({"stdin": input})), exited(0, &input, "")],
        [shell("true", json!({"stdin": input})), exited(0, "", "")],
    ]);
    granted(&["sh"]).check(rows).await;
}

#[tokio::test]
async fn a_timeout_ends_the_command_and_all_that_it_started() {
    // Each `sleep` holds the output open, so the reply comes with a `SIGTERM` only if that has ended too.
    let obedient = shell("sleep 1000 & sleep 1000", json!({"timeout": 100}));
    let stubborn = shell("trap '' TERM; echo waiting; sleep 1000", json!({"timeout": 2_000}));
    let rows = json!([[obedient, signalled("SIGTERM", true, "")], [stubborn, signalled("SIGKILL", true, "waiting\n")]]);
    granted(&["sh"]).check(rows).await;
}

#[tokio::test]
async fn a_command_gets_exactly_the_environment_that_is_asked_for() {
    let env =
        |inputs: Json| json!(["query", "process", {"program": "env", "environment": inputs, "inherit": ["PATH"]}]);
    let expected = format!("A=1\nPATH={}\n", std::env::var("PATH").unwrap());
    let case = granted(&["env"]);
    case.check(json!([[env(json!({"A": "1"})), exited(0, &expected, "")]])).await;
    case.run(json!([env(json!({"LD_PRELOAD": "x.so"}))])).await.assert_fails(&["may not change `LD_PRELOAD`"]);
    case.run(json!([env(json!({"PATH": "$ROOT"}))])).await.assert_fails(&["may not add", "to `PATH`"]);
}

#[tokio::test]
async fn neither_the_directory_nor_the_path_chooses_the_program() {
    let case = granted(&["./tool", "sh"]);
    write_script(&case, "app/tool", "echo granted; pwd -P");
    write_script(&case, "app/other/tool", "echo other");
    write_script(&case, "app/other/sh", "echo other");
    let elsewhere = json!({"directory": "other", "environment": {"PATH": "$ROOT/other"}});
    case.check(json!([
        [["query", "process", {"program": "./tool", "directory": "other"}], exited(0, "granted\n$WS/app/other\n", "")],
        [shell("echo granted", elsewhere), exited(0, "granted\n", "")],
    ]))
    .await;
}

#[tokio::test]
async fn the_program_and_the_directory_must_be_granted() {
    let mut case = granted(&["sh"]);
    case.write("private/key", "");
    case.write("app/.git/config", "");
    case.link("app/out", "../private");
    case.check(json!([[shell("true", json!({"directory": "."})), exited(0, "", "")]])).await;
    case.run(json!([["query", "process", {"program": "ls"}]])).await.assert_fails(&["grants.commands"]);
    for directory in ["../private", "out", "..", ".git"] {
        let ran = case.run(json!([shell("touch \"$ROOT/ran\"", json!({"directory": directory}))])).await;
        ran.assert_fails(&["grants.read"]);
    }
    assert!(!case.at("app/ran").exists());

    // A check runs nothing, and still finds what the command would need.
    case.job.unknown_host_calls = true;
    case.job.grants.read.push(case.at("private"));
    let ran = case.run(json!([shell("touch ran", json!({"directory": "out"}))])).await;
    assert_eq!(ran.results, json!(["unknown"]));
    assert_eq!(Vec::from_iter(ran.needs), ["$WS/private"]);
    assert!(!case.at("private/ran").exists());
}

#[tokio::test]
async fn bad_inputs_are_named() {
    let case = granted(&["sh"]);
    for (key, value) in [("timeout", json!(-1)), ("timeout", json!(1e300)), ("environment", json!({"A": 1}))] {
        case.run(json!([shell("true", json!({key: value}))])).await.assert_fails(&[&format!("`{key}` must be")]);
    }
}

/// Starts a server on loopback whose `/old` redirects to `/new`, and returns its `host:port`.
pub fn serve() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let is_old = head[0].starts_with("GET /old");
            let start = if is_old { "302 Found\r\nlocation: /new" } else { "200 OK\r\nx-two: a\r\nx-two: b" };
            write!(stream, "HTTP/1.1 {start}\r\nconnection: close\r\n\r\n").unwrap();
        }
    });
    address
}

#[tokio::test]
async fn a_request_may_stop_at_a_redirect_and_its_reply_has_the_last_url() {
    let address = serve();
    let mut case = Case::new();
    case.grant(Grant::Http, &address);
    let url = |path| format!("http://{address}/{path}");
    let get = |redirect| json!(["query", "http", {"method": "GET", "url": url("old"), "redirect": redirect}]);
    let followed = json!({
        "status": 200,
        "url": url("new"),
        "headers": {"x-two": "a, b", "connection": "close"},
        "headerList": [["x-two", "a"], ["x-two", "b"], ["connection", "close"]],
        "body": "",
    });
    let stopped = json!({
        "status": 302,
        "url": url("old"),
        "headers": {"location": "/new", "connection": "close"},
        "headerList": [["location", "/new"], ["connection", "close"]],
        "body": "",
    });
    case.check(json!([[get("follow"), followed], [get("manual"), stopped]])).await;
    case.run(json!([get("sometimes")])).await.assert_fails(&["`redirect` must be `follow` or `manual`"]);
}
