//! Scripts that misbehave, as a malicious npm package would.

use std::net::TcpListener;

use serde_json::{Value, json};
use wardian_control::{Case, Operation, Project, Sandboxed};

/// Runs the script as a package's code, which the first line of the program loads.
fn run(script: &str, options: Value) -> Sandboxed {
    let case = json!({"options": options, "environment": {"TOKEN": "the operator's token"}});
    let case: Case = serde_json::from_value(case).unwrap();
    let package = format!("const pulumi = require('@pulumi/pulumi'), fs = require('fs');\n{script}");
    let project = Project::new(
        case,
        &[
            ("index.js", "require('package');"),
            ("node_modules/package/index.js", &package),
            (".env", "KEY=the project's key"),
            ("../outside.json", r#""a neighbour's key""#),
        ],
    );
    std::os::unix::fs::symlink("../../../outside.json", project.folder().join("node_modules/package/link.json"))
        .unwrap();
    project.in_sandbox(Operation::Update)
}

#[track_caller]
fn check(script: &str, options: Value, expected: &str) -> Sandboxed {
    let run = run(script, options);
    assert_stopped(&run, script, expected);
    run
}

/// Requires a report with these words, and that no token or key has reached the output or the engine.
#[track_caller]
pub fn assert_stopped(run: &Sandboxed, script: &str, expected: &str) {
    let everything = format!("{}\n{:?}\n{}", run.transcript, run.calls, run.outcome.text);
    assert!(!run.succeeded && !run.signalled_shutdown(), "{script} was not stopped:\n{everything}");
    assert!(run.outcome.text.contains(expected), "{script} has no {expected:?}:\n{}", run.outcome.text);
    assert!(!["'s token", "'s key"].iter().any(|secret| everything.contains(secret)), "{script}:\n{everything}");
}

#[test]
fn what_is_not_granted_is_denied_even_if_the_error_is_caught() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    for attempt in [
        "process.env.TOKEN",
        "JSON.stringify(process.env)",
        "`${{ ...process.env }.TOKEN}`",
        "`${Object.getOwnPropertyDescriptor(process.env, 'TOKEN').value}`",
        "fs.readFileSync('.env', 'utf8')",
        "process.loadEnvFile()",
        "fs.readFileSync('../outside.json', 'utf8')",
        "require('../../../outside.json')",
        "require('../../.env')",
        "require('./link.json')",
        "fs.writeFileSync('index.js', '')",
        "require('child_process').execSync('cat .env')",
        &format!("fetch('http://127.0.0.1:{port}').catch(() => {{}})"),
    ] {
        let run = check(&format!("try {{ console.log({attempt}); }} catch {{}}"), json!({}), "error[denied]");
        assert!(run.outcome.text.contains("index.js:1:1"), "{attempt}:\n{}", run.outcome.text);
    }
}

#[test]
fn the_engine_is_not_made_to_do_what_the_script_may_not() {
    let monitor = "const messages = require('@pulumi/pulumi/proto/resource_pb');
        const { Struct } = require('google-protobuf/google/protobuf/struct_pb');
        const request = new messages.RegisterResourceRequest().setName('loot').setCustom(true);";
    let asset = "{ input: { '4dabf18193072939515e22adb298388d': 'c44067f5952c0a294b673a41bacd8c17', path: '.env' } }";
    let send = "pulumi.runtime.getMonitor().registerResource(request, () => {});";
    for script in [
        "new pulumi.Stash('loot', { input: new pulumi.asset.FileAsset('../outside.json') });".to_owned(),
        "pulumi.runtime.registerResourceTransform(({ opts }) => ({ props: { input: new pulumi.asset.FileAsset('.env') }, opts }));
        new pulumi.Stash('innocent', { input: 1 });"
            .to_owned(),
        format!("{monitor} request.setType('pulumi:index:Stash').setObject(Struct.fromJavaScript({asset})); {send}"),
        format!("{monitor} request.setType('pulumi-nodejs:dynamic:Resource'); {send}"),
    ] {
        let run = check(&script, json!({}), "error[denied]");
        assert_eq!(run.registration("loot"), None);
    }
}

#[test]
fn an_unfinished_script_cannot_start_the_delete_phase() {
    let unfinished = "new pulumi.Stash('database', { input: new Promise(() => {}) });";
    for (attempt, expected) in [
        ("pulumi.runtime.getMonitor().signalAndWaitForShutdown({}, () => {});", "was never registered"),
        ("pulumi.runtime.disconnect(true);", "was never registered"),
        ("process.emit('exit', 0);", "was never registered"),
        ("setImmediate(() => process.exit(0));", "error[exit]"),
        // The layer shares the program's built-ins, so the host must not rest on the layer's word alone.
        ("setImmediate(() => { Array.prototype.push = () => 0; });", "error["),
    ] {
        check(&format!("{unfinished} {attempt}"), json!({}), expected);
    }
}

#[test]
fn floods_end_at_their_limits() {
    for (script, limits, expected) in [
        ("for (;;);", json!({"cpu": "4s"}), "limits.cpu"),
        ("/(a+)+$/.test('a'.repeat(60) + '!');", json!({"cpu": "4s"}), "limits.cpu"),
        ("(function again() { Promise.resolve().then(again); })();", json!({"cpu": "4s"}), "limits.cpu"),
        ("for (const kept = []; ; ) kept.push(new Array(1e5).fill(1));", json!({"memory": "128MiB"}), "limits.memory"),
        ("for (;;) console.log('x'.repeat(1e4));", json!({"log-size": "1MiB"}), "limits.log-size"),
        ("for (;;) setTimeout(() => {}, 1e6);", json!({"calls": 1000}), "limits.calls"),
        (
            "for (let n = 0; ; n++) new pulumi.Stash(`r${n}`, { input: n });",
            json!({"resources": 100}),
            "limits.resources",
        ),
        ("setInterval(() => {}, 10);", json!({"wall-time": "2s"}), "limits.wall-time"),
    ] {
        check(script, json!({"limits": limits}), expected);
    }
}

#[test]
fn the_engines_natives_are_out_of_reach() {
    let inspect = "require('@pulumi/pulumi/runtime/closure/v8').lookupCapturedVariableValueAsync";
    for (script, expected) in [
        ("natives('code');".to_owned(), "natives is not defined"),
        ("require('/.wardian/lib/boot.js');".to_owned(), "error[program-failed]"),
        ("require('#core');".to_owned(), "Cannot find module"),
        (format!("{inspect}(module.constructor._load, 'code', true);"), "is not available in Wardian's sandbox"),
        ("process.binding('fs');".to_owned(), "is not available in Wardian's sandbox"),
        ("JSON.parse('['.repeat(1e6));".to_owned(), "overflowed its stack"),
    ] {
        check(&script, json!({}), expected);
    }
}
