//! Transforms, hooks and state migrations.

use prost::Message;
use serde_json::json;
use wardian_proto::register_resource_request::ResourceHooksBinding;
use wardian_proto::*;
use wardian_report::Code;
use wardian_run::contract::{Node, Origin, Progress, QueryKind};

use crate::messages::*;
use crate::world::{Case, PREFIX, TARGET, World};

pub fn transformed(name: &str) -> RegisterResourceRequest {
    RegisterResourceRequest { transforms: vec![callback("t")], ..echo(name, 1) }
}

pub fn before_create(request: RegisterResourceRequest) -> RegisterResourceRequest {
    let hooks = Some(ResourceHooksBinding { before_create: vec!["h".into()], ..Default::default() });
    RegisterResourceRequest { hooks, ..request }
}

#[test]
fn every_callback_gets_the_runs_address_and_one_token_for_each_of_the_guests() {
    let mut world = World::new();
    world.overrides = |_| Some(Ok(Response::Done));
    world.tell("RegisterStackTransform", &callback("a"));
    world.tell("RegisterStackInvokeTransform", &callback("b"));
    world.tell("RegisterResourceHook", &hook("c"));
    world.tell("RegisterErrorHook", &RegisterErrorHookRequest { name: "d".into(), callback: Some(callback("d")) });
    let transforms = vec![callback("e"), callback("e")];
    world.send_resource(&RegisterResourceRequest {
        transforms,
        state_migrations: vec![callback("f")],
        ..echo("made", 1)
    });
    world.exchange();

    let mut addresses = Vec::from_iter(world.sent.into_iter().flat_map(|request| match request {
        Request::StackTransform(address) | Request::InvokeTransform(address) => vec![address],
        Request::Hook(hook) => Vec::from_iter(hook.callback),
        Request::ErrorHook(hook) => Vec::from_iter(hook.callback),
        Request::Register(register) => [register.transforms, register.state_migrations].concat(),
        _ => Vec::new(),
    }));
    assert_eq!(addresses.len(), 7);
    assert!(addresses.iter().all(|it| it.target == TARGET && it.token.starts_with(PREFIX) && !it.accepts_byte_string));
    addresses.dedup();
    assert_eq!(addresses.len(), 6);
}

#[test]
fn one_token_cannot_be_two_kinds_of_callback() {
    let mut world = World::new();
    world.tell("RegisterResourceHook", &hook("t"));
    world.send_resource(&transformed("made"));
    world.finish().assert_fails(Code::Invalid, "another kind of callback");
}

#[test]
fn a_stack_transform_applies_to_whatever_the_engine_calls_it_on() {
    let mut world = World::new();
    let draft = world.declare(ECHO, "earlier");
    world.tell("RegisterStackTransform", &callback("t"));
    world.send_bytes("RegisterResource", echo("earlier", 1).encode_to_vec(), Some(draft));
    let (call, given) = world.call::<TransformRequest>("t");
    assert_eq!((given.name.as_str(), to_json(&given.properties)), ("earlier", json!({"value": 1})));
    let options = Some(TransformResourceOptions { protect: Some(true), ..Default::default() });
    world.answer(call, &TransformResponse { properties: Some(to_struct(&json!({"value": 2}))), options });

    assert_eq!(to_json(&world.response::<RegisterResourceResponse>(draft).object), json!({"value": 2}));
    assert!(world.registration("earlier").transforms.is_empty());
    assert!(world.finish().assert_clean().named("earlier").unwrap().protect);
}

#[test]
fn an_invoke_transform_changes_the_arguments() {
    let mut world = World::new();
    world.tell("RegisterStackInvokeTransform", &callback("t"));
    let id = world.send("Invoke", &invoke("test:index:lookup", json!({"a": 1})));
    let (call, _) = world.call::<TransformInvokeRequest>("t");
    world.answer(call, &TransformInvokeResponse { args: Some(to_struct(&json!({"a": 2}))), options: None });
    assert_eq!(to_json(&world.response::<ResourceInvokeResponse>(id).r#return), json!({"a": 2, "found": true}));
}

#[test]
fn a_callback_may_send_what_a_program_may() {
    let mut world = World::new();
    world.send_resource(&transformed("made"));
    let (call, _) = world.call::<TransformRequest>("t");
    let origin = Origin { call: Some(call), ..world.origin() };
    let draft = world.run.wire_declare(ECHO.into(), "inner".into(), origin.clone()).unwrap();
    world.run.wire_send("RegisterResource", echo("inner", 1).encode_to_vec(), Some(draft), origin.clone()).unwrap();
    world.reply(draft).unwrap();
    world.tell("RegisterResourceHook", &hook("made by a transform"));
    world.answer(call, &TransformResponse::default());

    // Work that the callback started goes on after it has returned.
    let query = world.run.declare_query(QueryKind::Host, "require-version".into(), origin).unwrap();
    let range = vec![Node::Map(vec!["range".into()]), Node::Text(">=3.0.0".into())];
    world.run.submit(query, range, vec![Node::Map(Vec::new())]).unwrap();
    assert_eq!(world.finish().assert_clean().resources.len(), 3);
}

#[test]
fn a_transform_that_throws_is_one_report() {
    let mut world = World::new();
    let id = world.send_resource(&transformed("made"));
    let (call, _) = world.call::<TransformRequest>("t");
    let failure = world.throw("no tags");
    world.run.answer(call, Err(failure)).unwrap();
    assert_eq!(world.reply(id).unwrap_err().0, failure);
    world
        .finish()
        .assert_fails(Code::TransformFailed, "a transform failed on resource `made` (test:index:Echo): no tags");
}

#[test]
fn an_answer_that_is_not_the_right_message() {
    let wrapped = |response| vec![Node::Bytes(CallbackInvokeResponse { response }.encode_to_vec())];
    let cases = [
        (vec![Node::Map(Vec::new())], "not an encoded message"),
        (vec![Node::Bytes(vec![0xff])], "`CallbackInvokeResponse` is not valid protobuf"),
        (wrapped(vec![0xff]), "`TransformResponse` is not valid protobuf"),
        (wrapped(field(2, &field(77, b""))), "`TransformResourceOptions` has field 77"),
        (wrapped(field(1, &field(1, &field(1, b"no value")))), "not valid protobuf"),
    ];
    for (answer, words) in cases {
        let mut world = World::new();
        world.send_resource(&transformed("made"));
        let (call, _) = world.call::<TransformRequest>("t");
        world.run.answer(call, Ok(answer)).unwrap();
        let outcome = world.finish();
        outcome.assert_fails(Code::TransformFailed, words);
        assert!(outcome.deployment.state.named("made").is_none());
    }
}

#[test]
fn a_hook_fails_by_its_response_or_by_a_failure() {
    for (ignore_errors, is_thrown) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut case = Case::new();
        case.setup.continue_on_error = true;
        let mut world = case.with_stack();
        world.tell("RegisterResourceHook", &RegisterResourceHookRequest { ignore_errors, ..hook("h") });
        world.send_resource(&before_create(echo("made", 1)));
        let (call, given) = world.call::<ResourceHookRequest>("h");
        assert_eq!(to_json(&given.new_inputs), json!({"value": 1}));
        if is_thrown {
            let failure = world.throw("not now");
            world.run.answer(call, Err(failure)).unwrap();
        } else {
            world.answer(call, &ResourceHookResponse { error: "not now".into() });
        }
        if ignore_errors {
            assert!(world.finish().assert_clean().named("made").is_some());
        } else {
            world
                .finish()
                .assert_fails(Code::HookFailed, "hook `h` failed on resource `made` (test:index:Echo): not now");
        }
    }
}

#[test]
fn an_error_hook_has_a_step_tried_again() {
    let mut world = World::new();
    world.tell("RegisterErrorHook", &RegisterErrorHookRequest { name: "e".into(), callback: Some(callback("e")) });
    let hooks = Some(ResourceHooksBinding { on_error: vec!["e".into()], ..Default::default() });
    world.send_resource(&RegisterResourceRequest {
        hooks,
        ..custom("test:index:Fail", "flaky", json!({"failures": 1}))
    });
    let (call, given) = world.call::<ErrorHookRequest>("e");
    assert_eq!((given.failed_operation.as_str(), given.errors.len()), ("create", 1));
    world.answer(call, &ErrorHookResponse { error: String::new(), retry: true });
    assert!(world.finish().assert_clean().named("flaky").is_some());
}

#[test]
fn two_hooks_cannot_have_one_name() {
    let mut world = World::new();
    world.tell("RegisterResourceHook", &hook("h"));
    world.send("RegisterResourceHook", &RegisterResourceHookRequest { callback: Some(callback("other")), ..hook("h") });
    world.finish().assert_fails(Code::Invalid, "hook `h` is declared twice");
}

#[test]
fn a_delete_hook_is_served_after_the_signal_and_may_call_a_function() {
    let mut world = World::new();
    world.tell("RegisterResourceHook", &hook("h"));
    let hooks = Some(ResourceHooksBinding { before_delete: vec!["h".into()], ..Default::default() });
    world.register(&RegisterResourceRequest { hooks, ..echo("old", 1) });
    let state = world.finish().assert_clean();

    let mut world = Case::new().over(&state).with_stack();
    world.tell("RegisterResourceHook", &hook("h"));
    world.register(&echo("new", 1));
    let (call, given) = world.call_while::<ResourceHookRequest>(Progress::Complete, "h");
    assert_eq!(given.name, "old");
    world.invoke(&invoke("test:index:lookup", json!({})));
    world.answer(call, &ResourceHookResponse::default());
    assert!(world.finish().assert_clean().named("old").is_none());
}

#[test]
fn a_migration_gets_the_stored_state_whose_secrets_are_then_masked() {
    let mut world = World::new();
    world.register(&RegisterResourceRequest { state_migrations: vec![callback("m")], ..component(GROUP, "made") });
    let stored = json!([{"outputs": {"key": {signature::KEY: signature::SECRET, "plaintext": "\"stored text\""}}}]);
    let request = StateMigrationRequest { urn: urn(GROUP, "made"), old_state: stored.to_string().into() };
    world.call_in_the_engines_place("made", &request);
    let (call, given) = world.call::<StateMigrationRequest>("m");
    assert_eq!(given, request);
    assert_eq!(world.run.mask("stored text"), "[secret]");
    world.answer(call, &StateMigrationResponse { new_state: given.old_state, ..Default::default() });
    world.finish().assert_clean();
}
