//! Secrets in the guest's messages and in the engine's.

use prost::Message;
use serde_json::{Value as Json, json};
use wardian_proto::register_resource_request::ResourceHooksBinding;
use wardian_proto::*;
use wardian_report::Code;

use crate::messages::*;
use crate::world::{Case, World};

const KEY: &str = "project:password";
const PASSWORD: &str = "hunter22";

fn with_password() -> World {
    Case::new().secret(KEY, PASSWORD).with_stack()
}

/// Registers an Echo, and returns its input as the engine got it.
fn as_sent(world: &mut World, name: &str, value: impl Into<Json>) -> Json {
    world.register(&echo(name, value));
    to_json(&world.registration(name).object)["value"].take()
}

#[test]
fn the_smallest_part_that_holds_a_secrets_text_is_marked() {
    let url = format!("db://me:{PASSWORD}@host");
    let file = asset("text", &url);
    let zipped = archive(json!({"a": file, "b": archive(json!({"c": file})), "d": asset("text", "plain")}));
    let output = |value: Json| json!({signature::KEY: signature::OUTPUT, "value": value, "dependencies": [ROOT]});
    let cases = [
        (json!(url), secret(&*url)),
        (json!(["plain", {"url": url, "port": 1}]), json!(["plain", {"url": secret(&*url), "port": 1}])),
        (json!([{PASSWORD: 1}]), json!([secret(json!({PASSWORD: 1}))])),
        (secret(&*url), secret(&*url)),
        (file.clone(), secret(file)),
        (json!([zipped, url]), json!([secret(zipped), secret(&*url)])),
        (output(json!(url)), output(secret(&*url))),
    ];
    let mut world = with_password();
    for (index, (written, sent)) in cases.into_iter().enumerate() {
        assert_eq!(as_sent(&mut world, &format!("case-{index}"), written), sent);
    }
}

#[test]
fn outputs_triggers_and_a_methods_arguments_are_marked_too() {
    let mut world = with_password();
    let replacement_trigger = Some(to_wire_value(&json!(PASSWORD)));
    world.register(&RegisterResourceRequest { replacement_trigger, ..echo("triggered", 1) });
    assert_eq!(world.registration("triggered").replacement_trigger, Some(to_wire_value(&secret(PASSWORD))));

    let args = Some(to_struct(&json!({"text": PASSWORD})));
    world.send("Call", &ResourceCallRequest { tok: "test:index:Remote/echo".into(), args, ..Default::default() });
    world.tell("RegisterResourceOutputs", &outputs(ROOT, json!({"text": PASSWORD})));
    let [.., Request::Call(call), Request::Outputs(outputs), _] = &world.finish().sent[..] else { panic!() };
    assert_eq!(to_json(&call.args), json!({"text": secret(PASSWORD)}));
    assert_eq!(to_json(&outputs.outputs), json!({"text": secret(PASSWORD)}));
}

#[test]
fn secrets_are_learned_from_requests_and_replies() {
    let mut world = World::new();
    world.register(&custom(GEN, "generated", json!({})));
    world.register(&echo("first", secret("made by the program")));
    for text in ["generated-password", "made by the program"] {
        assert_eq!(as_sent(&mut world, &text[..4], format!("x {text}")), secret(format!("x {text}")));
        assert_eq!(world.run.mask(text), "[secret]");
    }
}

#[test]
fn a_revealed_secret_stays_plain() {
    let mut world = with_password();
    world.run.config(KEY).unwrap();
    world.run.wire_reveal(vec![PASSWORD.into(), "not yet a secret".into()]).unwrap();
    assert_eq!(as_sent(&mut world, PASSWORD, format!("x {PASSWORD}")), json!(format!("x {PASSWORD}")));
    assert_eq!(as_sent(&mut world, "marked", secret("not yet a secret")), secret("not yet a secret"));
    assert_eq!(as_sent(&mut world, "plain", "not yet a secret"), json!("not yet a secret"));
}

#[test]
fn an_invokes_arguments_go_as_they_are_and_its_result_is_watched() {
    for was_given in [false, true] {
        let mut world = with_password();
        world.overrides = |request| match request {
            Request::Invoke(_) => {
                let result = Some(to_struct(&json!({"hash": "computed from it"})));
                Some(Ok(Response::Invoke(ResourceInvokeResponse { r#return: result, ..Default::default() })))
            }
            _ => None,
        };
        if was_given {
            world.run.config(KEY).unwrap();
        }
        let request = invoke("test:index:hash", json!({"text": PASSWORD}));
        assert_eq!(to_json(&world.invoke(&request).r#return), json!({"hash": "computed from it"}));
        assert_eq!(world.sent.last(), Some(&Request::Invoke(Box::new(request))));
        let expected = if was_given { secret("computed from it") } else { json!("computed from it") };
        assert_eq!(as_sent(&mut world, "stored", "computed from it"), expected);
    }
}

#[test]
fn a_name_may_match_a_secret_that_the_guest_did_not_have() {
    let mut world = with_password();
    let request = echo(&format!("{PASSWORD}-db"), 1);
    let draft = world.declare(ECHO, &request.name);
    world.run.config(KEY).unwrap();
    world.send_bytes("RegisterResource", request.encode_to_vec(), Some(draft));
    // The text is in a URN now, so another name gives nothing away.
    world.register(&echo(&format!("{PASSWORD}-db-backup"), 1));
    world.finish().assert_clean();
}

#[test]
fn a_name_may_match_the_guests_own_text_that_came_back_as_a_secret() {
    let mut world = World::new();
    let additional_secret_outputs = vec!["value".into()];
    let reply = world.register(&RegisterResourceRequest { additional_secret_outputs, ..echo("user", "postgres") });
    assert_eq!(to_json(&reply.object), json!({"value": secret("postgres")}));
    world.register(&echo("postgres-backup", 1));
    world.finish().assert_clean();
}

#[test]
fn what_pulumi_stores_in_the_clear_may_not_hold_a_secret_that_the_guest_had() {
    let uses: [fn(&mut World, &str); 4] = [
        |world, text| _ = world.send_resource(&echo(&format!("db-{text}"), 1)),
        |world, text| _ = world.send_resource(&RegisterResourceRequest { import_id: text.into(), ..echo("made", 1) }),
        |world, text| _ = world.send_read(&read(ECHO, "made", text, json!({}))),
        |world, text| _ = world.send("RegisterResourceHook", &hook(text)),
    ];
    for put in uses {
        for text in [PASSWORD, "generated-password"] {
            let mut world = with_password();
            world.run.config(KEY).unwrap();
            world.register(&custom(GEN, "generated", json!({})));
            put(&mut world, text);
            let outcome = world.finish();
            outcome.assert_fails(Code::Invalid, "holds the text of a secret");
            assert_eq!(outcome.passed_on(), 1);
        }
    }
}

#[test]
fn a_transform_that_drops_a_mark_has_it_put_back() {
    let mut world = with_password();
    let id = world
        .send_resource(&RegisterResourceRequest { transforms: vec![callback("t")], ..echo("made", secret(PASSWORD)) });
    let (call, _) = world.call::<TransformRequest>("t");
    world.answer(call, &TransformResponse { properties: Some(to_struct(&json!({"value": PASSWORD}))), options: None });
    assert_eq!(to_json(&world.response::<RegisterResourceResponse>(id).object), json!({"value": secret(PASSWORD)}));
}

#[test]
fn a_withholding_preview_shows_no_stored_secret_in_a_reply_or_a_call() {
    let mut world = World::new();
    world.register(&custom(GEN, "generated", json!({})));
    let state = world.finish().assert_clean();

    let mut case = Case::new().preview().over(&state);
    case.settings.withheld_secrets = Some(vec![json!("generated-password").to_string()]);
    let mut world = case.with_stack();
    let outputs = to_json(&world.register(&custom(GEN, "generated", json!({}))).object);
    assert_eq!((&outputs["value"], &outputs["password"]), (&json!("generated-value"), &secret(UNKNOWN)));
    assert_eq!(to_json(&world.register(&echo("own", secret("mine"))).object), json!({"value": secret("mine")}));

    world.tell("RegisterResourceHook", &RegisterResourceHookRequest { on_dry_run: true, ..hook("h") });
    let hooks = Some(ResourceHooksBinding { before_update: vec!["h".into()], ..Default::default() });
    world.send_resource(&RegisterResourceRequest { hooks, transforms: vec![callback("t")], ..echo("other", 1) });
    let (call, _) = world.call::<TransformRequest>("t");
    world.answer(call, &TransformResponse::default());
    world.exchange();
    let unmarked = json!({"marked": secret("theirs"), "unmarked": ["x generated-password"], "plain": 1});
    world.call_in_the_engines_place(
        "other",
        &TransformRequest { properties: Some(to_struct(&unmarked)), ..Default::default() },
    );
    let (_, given) = world.call::<TransformRequest>("t");
    assert_eq!(
        to_json(&given.properties),
        json!({"marked": secret(UNKNOWN), "unmarked": [secret(UNKNOWN)], "plain": 1})
    );
}

#[test]
fn a_withholding_preview_hides_old_outputs_from_a_hook() {
    let hooked = |input: u32| {
        let hooks = Some(ResourceHooksBinding { before_update: vec!["h".into()], ..Default::default() });
        RegisterResourceRequest { hooks, ..custom(ECHO, "made", json!({"input": input})) }
    };
    let mut world = World::new();
    world.register(&custom(ECHO, "made", json!({"input": secret("stored text")})));
    let state = world.finish().assert_clean();

    let mut case = Case::new().preview().over(&state);
    case.settings.withheld_secrets = Some(vec![json!("stored text").to_string()]);
    let mut world = case.with_stack();
    world.tell("RegisterResourceHook", &RegisterResourceHookRequest { on_dry_run: true, ..hook("h") });
    world.send_resource(&hooked(2));
    let (_, given) = world.call::<ResourceHookRequest>("h");
    assert_eq!(to_json(&given.old_inputs), json!({"input": secret(UNKNOWN)}));
    assert_eq!(to_json(&given.old_outputs), json!({"input": secret(UNKNOWN)}));
}
