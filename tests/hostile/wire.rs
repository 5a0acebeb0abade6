//! Guests that send hand-made messages through the interface `wire`.

use prost::Message;
use wardian_proto::*;
use wardian_value::{Content, Node, Value};

use crate::host::check;
use crate::row::Expect::{self, *};

const ALLOWED: Expect = Gives("");
const ECHO: &str = "test:index:Echo";
const ROOT: &str = "urn:pulumi:dev::project::pulumi:pulumi:Stack::project-dev";
const OUTSIDE: &str = "../outside/secret.txt";

/// A row's words for one call. See `tests/programs/hostile/src/wire.rs` for the method's suffixes.
fn call(method: &str, request: &[u8]) -> String {
    format!("wire {method} 0x{}", String::from_iter(request.iter().map(|byte| format!("{byte:02x}"))))
}

fn register(request: RegisterResourceRequest) -> String {
    call("RegisterResource+", &request.encode_to_vec())
}

fn custom(type_token: &str, inputs: Value) -> RegisterResourceRequest {
    let object = properties(inputs);
    RegisterResourceRequest {
        r#type: type_token.into(),
        name: "made".into(),
        custom: true,
        object,
        ..Default::default()
    }
}

fn echo() -> RegisterResourceRequest {
    RegisterResourceRequest { object: None, ..custom(ECHO, Value::empty_map()) }
}

fn properties(map: Value) -> Option<Struct> {
    Some(Struct::encode(map.view(), &UrnTable::default(), Dependencies::Drop).unwrap())
}

fn with_file(path: &str) -> Value {
    Value::map([("file", Value::from_nodes(vec![Node::Asset(Content::Path(path.into()))]).unwrap())])
}

fn encoded(value: Value) -> WireValue {
    WireValue::encode(value.view(), &UrnTable::default(), Dependencies::Drop).unwrap()
}

/// One length-delimited field.
fn field(number: u32, body: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    prost::encoding::bytes::encode(number, &body.to_vec(), &mut bytes);
    bytes
}

fn check_all(rows: &[(String, &str, Expect)]) {
    let texts = Vec::from_iter(rows.iter().map(|(words, settings, _)| format!("{words} | {settings}")));
    check(&Vec::from_iter(texts.iter().zip(rows).map(|(text, (.., expect))| (text.as_str(), *expect))));
}

#[test]
fn raw_requests_open_no_way_round_a_grant() {
    let outside = Denied("read", "outside/secret.txt`");
    let trigger = RegisterResourceRequest { replacement_trigger: Some(encoded(with_file(OUTSIDE))), ..echo() };
    let invoke = ResourceInvokeRequest {
        tok: "test:index:lookup".into(),
        args: properties(with_file(OUTSIDE)),
        ..Default::default()
    };
    let outputs = RegisterResourceOutputsRequest { urn: ROOT.into(), outputs: properties(with_file(OUTSIDE)) };
    let versioned = RegisterResourceRequest { version: "2.0.0".into(), ..echo() };
    let downloaded = RegisterResourceRequest { plugin_download_url: "somewhere".into(), ..echo() };
    let migration = Callback { target: "elsewhere".into(), token: "token".into(), ..Default::default() };
    let migrated = RegisterResourceRequest { state_migrations: vec![migration], ..echo() };
    let dynamic = register(custom("pulumi-nodejs:dynamic:Resource", Value::empty_map()));
    let dynamic_provider = register(custom("pulumi:providers:pulumi-python", Value::empty_map()));
    let unregistered = RegisterResourceRequest { package_ref: "guessed".into(), ..echo() };
    check_all(&[
        (register(custom(ECHO, with_file("data/a.txt"))), "", ALLOWED),
        (register(custom(ECHO, with_file(OUTSIDE))), "", outside),
        (register(custom(ECHO, with_file(OUTSIDE))), "read=../outside", ALLOWED),
        (register(custom(ECHO, with_file(".env"))), "", Denied("read", "are hidden")),
        (register(trigger), "", outside),
        (call("Invoke", &invoke.encode_to_vec()), "", outside),
        (call("RegisterResourceOutputs", &outputs.encode_to_vec()), "", outside),
        (register(versioned.clone()), "providers=test@1.*", Denied("providers", "test@2.0.0")),
        (register(versioned), "providers=test@2.*", ALLOWED),
        (register(downloaded), "providers=test", Denied("provider-urls", "somewhere")),
        (register(migrated), "providers=test", Denied("migrations", ECHO)),
        (register(unregistered), "providers=", Fails("invalid", "has not registered")),
        (dynamic.clone(), "", Denied("dynamic-providers", "`nodejs`")),
        (dynamic, "dynamic-providers=nodejs", ALLOWED),
        (dynamic_provider, "dynamic-providers=nodejs", Denied("dynamic-providers", "`python`")),
    ]);
}

#[test]
fn malformed_and_forbidden_raw_requests() {
    let echo_with = |more: Vec<u8>| call("RegisterResource+", &[echo().encode_to_vec(), more].concat());
    // The engine would merge the two maps, and a reader that takes the last would miss the file.
    let merged = [encoded(with_file(OUTSIDE)).encode_to_vec(), encoded(Value::empty_map()).encode_to_vec()].concat();
    let hidden = field(5, &field(1, &[field(1, b"value"), field(2, &merged)].concat()));
    let second_root = RegisterResourceRequest { r#type: "pulumi:pulumi:Stack".into(), custom: false, ..echo() };
    let lookup = ResourceInvokeRequest { tok: "test:index:lookup".into(), ..Default::default() }.encode_to_vec();
    check_all(&[
        (call("SignalAndWaitForShutdown", b""), "", Fails("invalid", "only the host")),
        (call("DeleteEverything", b""), "", Fails("invalid", "does not know that method")),
        (register(second_root), "", Fails("invalid", "the stack itself")),
        (call("RegisterResource", &echo().encode_to_vec()), "", Fails("invalid", "not declared")),
        (call("RegisterResource+", &[0xff; 11]), "", Fails("invalid", "not valid protobuf")),
        (echo_with(field(40, b"snippet")), "", Fails("invalid", "`RegisterResourceRequest` has field 40")),
        (echo_with(hidden), "", Fails("invalid", "given twice")),
        (call("Invoke+", &lookup), "", Fails("trap", "named entity")),
        (call("log", &[0xff]), "", Fails("trap", "not valid protobuf")),
        (register(custom(ECHO, with_file(&"x".repeat(2_000)))), "value-size=1KiB", Exceeds("value-size")),
        (call("Invoke*", &lookup), "calls=100", Exceeds("calls")),
        (call("Invoke*", &lookup), "memory=2MiB", Exceeds("memory")),
        (call("GetDeploymentInfo*", b""), "memory=2MiB", Exceeds("memory")),
        (call("log*", b""), "log-size=10KiB", Exceeds("log-size")),
    ]);
}
