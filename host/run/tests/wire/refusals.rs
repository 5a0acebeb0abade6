//! Messages that the run will not send on.

use prost::Message;
use serde_json::json;
use wardian_grants::Limits;
use wardian_proto::*;
use wardian_report::Code;
use wardian_run::Violation;
use wardian_run::contract::{EntityId, Progress};

use crate::messages::*;
use crate::world::{Case, World};

/// Sends a request, which must be refused with these words and fail the run although the guest recovers. Returns the
/// report's help.
#[track_caller]
fn check_refused(method: &str, request: Vec<u8>, has_draft: bool, words: &str) -> String {
    let mut world = World::new();
    let draft = if has_draft { Some(world.declare(ECHO, "made")) } else { None };
    let id = world.send_bytes(method, request, draft);
    let (failure, _) = world.reply(id).unwrap_err();
    world.run.recover(failure).unwrap();
    let outcome = world.finish();
    assert_eq!(outcome.passed_on(), 0);
    outcome.assert_fails(Code::Invalid, words).help.clone()
}

/// A registration with more bytes at its end.
fn echo_with(more: Vec<u8>) -> Vec<u8> {
    [RegisterResourceRequest { object: None, ..echo("made", 1) }.encode_to_vec(), more].concat()
}

/// The field `object`, with one entry whose fields after the key are `rest`.
fn object(key: &str, rest: &[u8]) -> Vec<u8> {
    field(5, &field(1, &[&field(1, key.as_bytes()), rest].concat()))
}

#[test]
fn an_unknown_field_is_named_at_any_depth() {
    let unknown = field(77, b"new");
    let cases = [
        (unknown.clone(), "`RegisterResourceRequest` has field 77"),
        (field(17, &unknown), "`RegisterResourceRequest.CustomTimeouts` has field 77"),
        (field(26, &field(2, &unknown)), "`Alias.Spec` has field 77"),
        (field(9, &field(2, &unknown)), "`RegisterResourceRequest.PropertyDependencies` has field 77"),
        (field(31, &unknown), "`Callback` has field 77"),
    ];
    for (more, words) in cases {
        assert!(check_refused("RegisterResource", echo_with(more), true, words).contains("upgrade Wardian"));
    }
    check_refused("Invoke", unknown.clone(), false, "`ResourceInvokeRequest` has field 77");
    check_refused("GetDeploymentInfo", unknown, false, "it has arguments");
}

#[test]
fn only_the_host_ends_the_run() {
    check_refused("SignalAndWaitForShutdown", Vec::new(), false, "only the host may start the delete phase");
    for method in ["/pulumirpc.ResourceMonitor/SignalAndWaitForShutdown", "Log", "StreamInvoke", ""] {
        check_refused(method, Vec::new(), false, "does not know that method");
    }
}

#[test]
fn there_is_one_root_stack() {
    check_refused("RegisterResource", stack().encode_to_vec(), false, "registered twice");
    for type_token in ["pulumi:pulumi:Stack", "a$pulumi:pulumi:Stack"] {
        let second = RegisterResourceRequest { r#type: type_token.into(), name: "second".into(), ..stack() };
        check_refused("RegisterResource", second.encode_to_vec(), true, "that of the stack itself");
    }
}

#[test]
fn a_resource_needs_its_draft() {
    check_refused("RegisterResource", echo("made", 1).encode_to_vec(), false, "not declared");
    check_refused("ReadResource", read(ECHO, "made", "id", json!({})).encode_to_vec(), false, "not declared");
}

#[test]
fn names_that_would_corrupt_the_state() {
    for request in [custom("a::b:c", "made", json!({})), custom("short", "made", json!({})), component("", "made")] {
        check_refused("RegisterResource", request.encode_to_vec(), true, "not a type token");
    }
    check_refused("RegisterResource", echo("", 1).encode_to_vec(), true, "name is empty");
}

#[test]
fn bytes_that_are_not_a_message() {
    let whole = echo("made", 1).encode_to_vec();
    for bytes in [whole[..8].to_vec(), vec![0xff; 12], field(1, b"\xff"), vec![0x0b], echo_with(field(4, b"x"))] {
        check_refused("RegisterResource", bytes, true, "not valid protobuf");
    }
    check_refused("RegisterResourceHook", RegisterResourceHookRequest::default().encode_to_vec(), false, "no callback");
}

#[test]
fn a_value_that_the_engine_would_read_differently() {
    let value = |json| to_wire_value(&json).encode_to_vec();
    let hidden = value(json!({"file": asset("path", "private.txt")}));
    let harmless = value(json!({"other": 1}));
    let two_contents = json!({signature::KEY: signature::ASSET, "path": "private.txt", "uri": UNKNOWN});
    let cases = [
        // The engine merges two copies of a field, where a reader that takes the last would see only the harmless one.
        (object("a", &field(2, &[hidden.clone(), harmless.clone()].concat())), "given twice"),
        (object("a", &[field(2, &hidden), field(2, &harmless)].concat()), "given twice"),
        ([object("a", &field(2, &hidden)), object("a", &field(2, &harmless))].concat(), "given twice"),
        (object("a", &field(2, &value(two_contents))), "more than one content"),
        (object("a", &field(2, &value(json!({signature::KEY: secret(signature::ASSET)})))), "upgrade Wardian"),
        (object("a", &field(2, b"")), "not valid protobuf"),
        (object("a", b""), "not valid protobuf"),
    ];
    for (more, words) in cases {
        check_refused("RegisterResource", echo_with(more), true, words);
    }
}

#[test]
fn a_repeated_field_is_sent_once_as_it_was_read() {
    let mut world = World::new();
    let draft = world.declare(ECHO, "made");
    let bytes = [field(1, b"other:index:Type"), echo("made", 1).encode_to_vec()].concat();
    world.send_bytes("RegisterResource", bytes, Some(draft));
    world.reply(draft).unwrap();
    assert_eq!(*world.registration("made"), echo("made", 1));
}

#[test]
fn outputs_belong_to_the_programs_own_components() {
    for request in [echo("made", 1), remote("made")] {
        let mut world = World::new();
        let made = world.register(&request);
        world.send("RegisterResourceOutputs", &outputs(&made.urn, json!({"value": "forged"})));
        world.finish().assert_fails(Code::Invalid, "not those of a component");
    }
    let mut world = World::new();
    world.tell("RegisterResourceOutputs", &outputs(ROOT, json!({})));
    world.send("RegisterResourceOutputs", &outputs(ROOT, json!({})));
    world.finish().assert_fails(Code::Invalid, "registered twice");
}

#[test]
fn a_duplicate_urn_points_at_both_lines() {
    let mut world = World::new();
    world.send_resource(&echo("twin", 1));
    world.send_resource(&RegisterResourceRequest { parent: String::new(), ..echo("twin", 2) });
    let outcome = world.finish();
    let report = outcome.assert_fails(Code::Invalid, "declared twice");
    assert_eq!(Vec::from_iter(report.labels.iter().map(|label| label.site.line)), [4, 2]);
    assert_eq!(outcome.passed_on(), 1);
}

#[test]
fn a_misused_draft_is_a_violation() {
    let mut world = World::new();
    let sent = world.send_resource(&echo("sent", 1));
    let unsent = world.declare(ECHO, "unsent");
    let cases = [
        ("RegisterResource", sent),
        ("RegisterResource", EntityId(0)),
        ("ReadResource", EntityId(99)),
        ("Invoke", unsent),
    ];
    for (method, draft) in cases {
        let origin = world.origin();
        assert!(matches!(world.run.wire_send(method, Vec::new(), Some(draft), origin), Err(Violation::Entity(..))));
    }
    assert!(matches!(world.run.wire_log(&[0xff]), Err(Violation::Log(MessageError::Malformed("LogRequest")))));
}

#[test]
fn limits_on_one_value() {
    let deep = (0..20).fold(json!(1), |inner, _| json!([inner]));
    let cases = [
        (Limits { value_size: 100, ..Limits::default() }, json!("x".repeat(100)), "value-size"),
        (Limits { value_depth: 10, ..Limits::default() }, deep, "value-depth"),
        (Limits { memory: 100_000, ..Limits::default() }, json!(vec![(); 1_000]), "memory"),
    ];
    for (limits, value, key) in cases {
        let mut case = Case::new();
        case.settings.limits = limits;
        let mut world = case.with_stack();
        world.send_resource(&echo("made", value));
        let outcome = world.finish();
        assert!(outcome.assert_fails(Code::Limit, "`made`").help.contains(key));
        assert_eq!(outcome.passed_on(), 0);
    }
}

#[test]
fn a_value_of_any_depth_is_refused_without_recursion() {
    let deep = (0..5_000).fold(vec![8, 0], |inner, _| field(6, &field(1, &inner)));
    let mut world = World::new();
    let draft = world.declare(ECHO, "made");
    world.send_bytes("RegisterResource", echo_with(object("a", &field(2, &deep))), Some(draft));
    assert!(world.finish().assert_fails(Code::Limit, "`made`").help.contains("value-depth"));
}

#[test]
fn limits_on_the_run() {
    type Flood = fn(&mut World) -> std::result::Result<(), Violation>;
    let declare: Flood = |world| {
        let origin = world.origin();
        world.run.wire_declare(ECHO.into(), "made".into(), origin).map(drop)
    };
    let send: Flood = |world| {
        let origin = world.origin();
        let request = invoke("test:index:lookup", json!({"text": "x".repeat(10_000)}));
        world.run.wire_send("Invoke", request.encode_to_vec(), None, origin).map(drop)
    };
    let log: Flood = |world| world.run.wire_log(&[]);
    let reveal: Flood = |world| {
        let text = world.origin().site.line.to_string().repeat(10_000);
        world.run.wire_reveal(vec![text])
    };
    let small_memory = Limits { memory: 100_000, ..Limits::default() };
    let cases = [
        (Limits { resources: 5, ..Limits::default() }, declare, "resources"),
        (Limits { calls: 5, ..Limits::default() }, send, "calls"),
        (Limits { log_size: 200, ..Limits::default() }, log, "log-size"),
        (small_memory, send, "memory"),
        (small_memory, reveal, "memory"),
    ];
    for (limits, flood, key) in cases {
        for waits_for_the_root in [false, true] {
            let mut case = Case::new();
            case.settings.limits = limits;
            let mut world = if waits_for_the_root { case.with_stack() } else { case.start() };
            assert_eq!((0..20).try_for_each(|_| flood(&mut world)), Err(Violation::Stopped), "{key}");
            assert!(world.finish().assert_fails(Code::Limit, "").help.contains(key));
        }
    }
}

#[test]
fn nothing_is_registered_after_the_run_has_closed() {
    let mut world = World::new();
    world.holds = |request| matches!(request, Request::Outputs(_));
    assert!(!world.wait(Progress::Complete));
    world.send_resource(&echo("late", 1));
    world.release();
    let outcome = world.finish();
    outcome.assert_fails(Code::Invalid, "the program had ended");
    assert_eq!(outcome.passed_on(), 0);
}
