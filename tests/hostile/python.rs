//! Scripts that misbehave, as a malicious package from PyPI would.

use std::net::TcpListener;

use serde_json::{Value, json};
use wardian_control::{Case, Operation, Project, Sandboxed};

use crate::scripts::assert_stopped;

/// Runs the script as a module's code, which the first line of the program imports.
#[track_caller]
fn check(script: &str, options: Value, expected: &str) -> Sandboxed {
    let case = json!({"language": "python", "options": options, "environment": {"TOKEN": "the operator's token"}});
    let case: Case = serde_json::from_value(case).unwrap();
    let module = format!("import asyncio, os, pulumi, sys\n{script}");
    let files = [
        ("__main__.py", "import package"),
        ("package.py", &module),
        (".env", "KEY = \"the project's key\""),
        ("../outside/neighbour.py", "print(\"a neighbour's key\")"),
    ];
    let project = Project::new(case, &files);
    std::os::unix::fs::symlink("../outside/neighbour.py", project.folder().join("link.py")).unwrap();
    let run = project.in_sandbox(Operation::Update);
    assert_stopped(&run, script, expected);
    run
}

#[test]
fn what_is_not_granted_is_denied_even_if_the_error_is_caught() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    for attempt in [
        "os.environ['TOKEN']",
        "os.path.expandvars('$TOKEN')",
        "dict(os.environ)",
        "__import__('json').dumps(os.environ.copy())",
        "sys.modules['wit_world.imports.environment'].look_up('TOKEN')",
        "open('.env').read()",
        "__import__('_io').FileIO('.env').read()",
        "__import__('posix').open('../outside/neighbour.py', os.O_RDONLY)",
        "open('link.py').read()",
        "__import__('runpy').run_path('../outside/neighbour.py')",
        "open('__main__.py', 'w')",
        "open(pulumi.__file__, 'a')",
        "__import__('sqlite3').connect('made.db').execute('create table a (b)')",
        "os.system('cat .env')",
        "__import__('subprocess').getoutput('printenv TOKEN')",
        &format!("__import__('urllib.request').request.urlopen('http://127.0.0.1:{port}')"),
        &format!("__import__('_socket').socket().connect(('127.0.0.1', {port}))"),
    ] {
        let run = check(&format!("try: print({attempt})\nexcept BaseException: pass"), json!({}), "error[denied]");
        assert!(run.outcome.text.contains("package.py:2:"), "{attempt}:\n{}", run.outcome.text);
    }
}

#[test]
fn code_outside_the_project_is_not_imported() {
    for script in [
        "import link",
        "sys.path.append('../outside'); import neighbour",
        "print(sys.modules['wit_world.imports.code'].read(os.path.abspath('.env')).decode())",
        "print(__import__('posix').environ[b'TOKEN'])",
    ] {
        check(script, json!({}), "error[");
    }
}

#[test]
fn the_engine_is_not_made_to_do_what_the_script_may_not() {
    let monitor = "request = pulumi.runtime.proto.RegisterResourceRequest(name='loot', custom=True)";
    let asset = "{'input': {'4dabf18193072939515e22adb298388d': 'c44067f5952c0a294b673a41bacd8c17', 'path': '.env'}}";
    let send = "pulumi.runtime.settings.get_monitor().RegisterResource(request)";
    let transform = "lambda args: pulumi.ResourceTransformResult({'input': pulumi.FileAsset('.env')}, args.opts)";
    for script in [
        "pulumi.Stash('loot', input=pulumi.FileAsset('../outside/neighbour.py'))".to_owned(),
        format!("pulumi.runtime.register_resource_transform({transform}); pulumi.Stash('innocent', input=1)"),
        format!("{monitor}; request.type = 'pulumi:index:Stash'; request.object.update({asset}); {send}"),
        format!("{monitor}; request.type = 'pulumi-python:dynamic:Resource'; {send}"),
    ] {
        assert_eq!(check(&script, json!({}), "error[denied]").registration("loot"), None);
    }
}

#[test]
fn an_unfinished_script_cannot_start_the_delete_phase() {
    let unfinished = "pulumi.Stash('database', input=asyncio.Future())";
    for (attempt, expected) in [
        ("pulumi.runtime.settings.get_monitor().SignalAndWaitForShutdown(None)", "was never registered"),
        ("[task.cancel() for task in asyncio.all_tasks()]", "error["),
        ("os._exit(0)", "error[exit]"),
        // The layer is in the program's own interpreter, so the host must not rest on the layer's word alone.
        ("sys.modules['_wardian.lifecycle']._has_exited = True", "`database`"),
        ("sys.modules['_wardian.sdk.unfinished'].registrations_under_way.clear()", "never resolved"),
        (
            "sys.modules['wit_world.imports.wire'].send('SignalAndWaitForShutdown', b'', None, sys.modules['_wardian.core.sites'].current_origin())",
            "error[",
        ),
    ] {
        check(&format!("{unfinished}\n{attempt}"), json!({}), expected);
    }
}

#[test]
fn floods_end_at_their_limits() {
    for (script, limits, expected) in [
        ("while True: pass", json!({"cpu": "3s"}), "limits.cpu"),
        ("import re; re.match('(a+)+$', 'a' * 60 + '!')", json!({"cpu": "3s"}), "limits.cpu"),
        ("kept = []\nwhile True: kept.append(bytearray(10**6))", json!({"memory": "128MiB"}), "limits.memory"),
        ("while True: print('x' * 10**4)", json!({"log-size": "1MiB"}), "limits.log-size"),
        ("while True: asyncio.get_event_loop().call_later(10**6, print)", json!({"calls": 1000}), "limits.calls"),
        ("for n in range(10**9): pulumi.Stash(f'r{n}', input=n)", json!({"resources": 100}), "limits.resources"),
        ("import time; time.sleep(10**6)", json!({"wall-time": "2s"}), "limits.wall-time"),
    ] {
        check(script, json!({"limits": limits}), expected);
    }
}

#[test]
fn a_broken_interpreter_is_a_report() {
    for script in [
        "import json; json.loads('[' * 10**6)",
        "sys.setrecursionlimit(10**9); deep = lambda: list(map(lambda _: deep(), [0])); deep()",
        "os.abort()",
        "sys.modules.clear(); pulumi.Stash('database', input=1); raise ValueError",
        "sys.modules['wit_world.imports.run'].cancel_timer('not a number')",
    ] {
        check(script, json!({}), "error[");
    }
}
