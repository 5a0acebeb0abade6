//! HTTP, commands, variables and files that a program is granted. `tests/hostile` has those that it is not.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use serde_json::json;
use wardian_harness::{Engine, Stack, secret};

use crate::{assert_one_error, case};

/// Serves on loopback for the rest of the process, and returns its address.
fn server() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut reader = BufReader::new(&stream);
            let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
            let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
            let mut body = String::new();
            reader
                .take(header("content-length").map_or(0, |it| it.parse().unwrap()))
                .read_to_string(&mut body)
                .unwrap();
            let (status, answer) = match head[0].split(' ').nth(1).unwrap() {
                "/echo" => (
                    "200 OK",
                    json!({"token": header("x-token"), "type": header("content-type"), "body": body}).to_string(),
                ),
                "/moved" => ("302 Found\r\nlocation: /text", String::new()),
                "/text" => ("200 OK", "plain words".into()),
                _ => ("404 Not Found", "nothing".into()),
            };
            let length = answer.len();
            _ = write!(stream, "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{answer}");
        }
    });
    address
}

fn granted(engine: Engine, name: &str, commands: &[&str]) -> Stack {
    let (mut stack, address) = (case(engine, name), server());
    stack.config("server", address.as_str());
    stack.option("grants", json!({"http": address, "commands": commands, "env": ["COLOUR*"]}));
    stack
}

#[test]
fn a_program_uses_what_it_is_granted() {
    let mut stack = granted(Engine::Real, "host-calls/granted", &["printf", "touch"]);
    fs::write(stack.folder().join("note.txt"), "a note").unwrap();
    stack.cli().env("COLOUR", "green");
    stack.preview().assert_ok();
    assert!(!stack.folder().join("hooked made").exists());

    stack.up().assert_ok().assert_never_says("hunter2");
    assert!(stack.folder().join("hooked made").exists());
    assert!(!stack.cli().checkpoint().contains("hunter2"));
    let posted = json!({"token": "hunter2", "type": "application/json", "body": r#"{"size":3}"#});
    let expected = json!({
        "variable": ["green", "green", null],
        "file": "a note",
        "posted": secret(posted),
        "moved": "plain words",
        "missing": [404, "7"],
        "recovered": "the server answered with status 404: nothing",
        "printed": "$HOME; `x`|LATE",
    });
    assert_eq!(stack.outputs(), expected);
}

#[test]
fn a_failed_host_call_says_why_at_its_line() {
    let outcome = granted(Engine::Mock, "host-calls/failing", &["ls", "no-such-program"]).up();
    outcome.assert_failed().assert_never_says("hunter2");
    for words in [
        "a command failed: it exited with status",
        "[secret]",
        "cannot run `no-such-program`",
        "an HTTP request is invalid: `example` is no URL",
        "an HTTP request failed: the response is not JSON",
        "src/host_calls.rs",
    ] {
        outcome.assert_says(words);
    }
}

#[test]
fn a_program_can_require_a_version_of_the_cli() {
    assert_one_error(
        &case(Engine::Real, "host-calls/version").up(),
        &["the check of the Pulumi CLI's version", "<3.0.0"],
    );
}
