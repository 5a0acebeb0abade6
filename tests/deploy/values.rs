//! Every kind of value crosses both ways. The program itself fails if one comes back changed.

use std::fs;

use serde_json::{Value as Json, json};
use wardian_harness::{Engine, on_engines, secret};
use wardian_proto::{Request, UrnTable};
use wardian_value::Node;

use crate::{assert_one_error, case, names};

const SIGNATURE: &str = "4dabf18193072939515e22adb298388d";

fn asset(key: &str, content: &str) -> Json {
    json!({SIGNATURE: "c44067f5952c0a294b673a41bacd8c17", key: content})
}

fn archive(key: &str, content: Json) -> Json {
    json!({SIGNATURE: "0def7320c3a5731c473e5ecbe6d01bc7", key: content})
}

on_engines! {
    fn plain_values_and_byte_strings_come_back_as_they_went(engine) on [mock, grpc, real] {
        let mut stack = case(engine, "values/plain");
        stack.up().assert_ok();
        let expected = json!({
            "plain": {
                "null": null,
                "flags": [true, false, null],
                "numbers": [0, -1, 0.1, 1_u64 << 53, f64::MAX, 5e-324],
                "texts": ["", "a\0b\r\n", "<{%reset%}>"],
                "keys": {"": "", "ключ 🔑": "ключ 🔑", "a.b[0]": "a.b[0]", "__inner": "__inner"},
                "empty": [[], {}],
            },
            "bytes": {SIGNATURE: "803fd3297a5875dc03ca845dda5d2a98", "value": "/wD+"},
            "utf8": [0xc3, 0xa9],
            "integers": [-(1_i64 << 53), 1_u64 << 53, 0.1, "é"],
            "ключ": 1,
        });
        assert_eq!(stack.outputs(), expected);
        stack.up().assert_ok().assert_changes(&[]);
    }

    fn secrets_stay_secret_at_any_depth_and_in_what_is_made_from_them(engine) {
        let mut stack = case(engine, "values/secrets");
        stack.up().assert_ok().assert_never_says("inner-secret").assert_never_says("gen-password");
        let inputs = stack.resource("holder").inputs;
        assert_eq!(inputs["nested"], json!({"open": "visible", "list": [secret("inner-secret")]}));
        assert_eq!(inputs["twice"], secret(json!({"inner": secret("inner-secret")})));
        let expected = json!({
            "nested": secret(json!({"open": "visible", "list": ["inner-secret"]})),
            "open": "visible",
            "mapped": secret(12),
            "joined": secret("visible:gen-password"),
            "hidden": secret(42),
            "revealed": 12,
            "null": secret(Json::Null),
        });
        assert_eq!(stack.outputs(), expected);
        if engine == Engine::Real {
            let state = stack.cli().checkpoint();
            assert!(state.contains("visible") && !state.contains("inner-secret") && !state.contains("gen-password"));
        }
    }

    fn assets_and_nested_archives_come_back_as_they_went(engine) {
        let mut stack = case(engine, "values/files");
        let note = stack.folder().join("site/note.txt");
        fs::create_dir(note.parent().unwrap()).unwrap();
        fs::write(&note, "first").unwrap();
        stack.up().assert_ok();
        let outputs = stack.outputs();
        let members = &outputs["archive"]["assets"];
        assert_eq!(members["text"], asset("text", "héllo"));
        assert_eq!(members["folder"], archive("path", json!("site")));
        assert_eq!(members["inner"], archive("assets", json!({"note.txt": asset("path", "site/note.txt")})));
        assert_eq!(outputs["asset"], asset("text", "typed"));
        assert_eq!(outputs["secret"], secret(asset("text", "secret-asset")));
        stack.up().assert_ok().assert_changes(&[]);
        if engine == Engine::Real {
            fs::write(&note, "second").unwrap();
            stack.up().assert_ok().assert_changes(&["update archive"]);
        }
    }

    fn a_reference_that_comes_back_leads_to_its_resource(engine) {
        let mut stack = case(engine, "values/references");
        stack.preview().assert_ok().assert_changes(&["create target", "create holder"]);
        stack.up().assert_ok();
        let (outputs, urn) = (stack.outputs(), stack.resource("target").urn);
        let reference = json!({SIGNATURE: "5cf8f73096256a8f31e491e813e4eb8e", "urn": urn, "id": "target-id"});
        assert_eq!(outputs, json!({"reference": reference, "urn": urn, "id": "target-id", "state": "aimed at"}));
        assert_eq!(names(&stack.resource("holder").dependencies), ["target"]);
    }

    fn a_remote_component_gets_and_gives_output_values(engine) {
        let mut stack = case(engine, "values/remote");
        stack.preview().assert_ok();
        stack.up().assert_ok();
        if engine == Engine::Mock {
            let sent = stack.deployment().requests.iter().find_map(|request| match request {
                Request::Register(request) if request.remote => request.object.as_ref(),
                _ => None,
            });
            let sent = sent.unwrap().decode(&mut UrnTable::default()).unwrap();
            assert_eq!(sent.view().nodes().iter().filter(|node| matches!(node, Node::Depends(_))).count(), 2);
        }
        let (child, user) = (stack.resource("remote-child"), stack.resource("user"));
        assert_eq!(child.inputs["value"], json!({"open": "gen-value", "hidden": secret("gen-password")}));
        assert_eq!(names(&child.dependencies), ["gen"]);
        assert_eq!(user.inputs["value"], secret(json!({"open": "gen-value", "hidden": "gen-password"})));
        assert!(names(&user.dependencies).contains(&"remote-child"), "{user:?}");
        assert_eq!(stack.outputs(), json!({"child": "remote-child-id", "shout": {"result": "HEY"}}));
    }

    fn structs_and_enums_hold_outputs_and_are_read_back(engine) {
        let mut stack = case(engine, "shapes/service");
        stack.preview().assert_ok();
        stack.up().assert_ok();
        let value = "gen-value";
        let expected = json!({
            "hostName": value,
            "routes": ["Closed", {"Direct": value}, {"Weighted": [value, 3]}, {"Named": {"target": value}}],
            "check": {"kind": "Http", "path": value},
            "page": asset("text", "hi"),
            "team": value,
        });
        let service = stack.resource("service");
        assert_eq!(service.inputs, expected);
        assert_eq!(Vec::from_iter(service.property_dependencies.keys()), ["check", "hostName", "routes", "team"]);
        assert_eq!(stack.outputs(), json!({"sent": expected, "read": expected}));
    }

    fn a_map_is_read_with_the_keys_that_it_was_sent_with(engine) on [mock] {
        let mut stack = case(engine, "shapes/keys");
        stack.up().assert_ok();
        assert_eq!(stack.outputs(), json!({"numbers": {"80": true}, "newtypes": {"north": 1}}));
    }

    fn a_string_of_100_mib_comes_back_whole(engine) on [grpc, real] {
        let mut stack = case(engine, "values/large");
        if engine == Engine::Real {
            // An update would write the string to the state file, twice over, at every step.
            let preview = stack.cli().run(["preview"]).assert_ok();
            assert!(preview.stdout.contains("length: 104857600"), "{preview}");
        } else {
            stack.up().assert_ok();
            assert_eq!(stack.outputs(), json!({"length": 100 << 20}));
        }
    }

    fn a_map_nested_300_deep_comes_back_whole(engine) on [mock, grpc, real] {
        let mut stack = case(engine, "values/deep");
        stack.up().assert_ok();
        assert_eq!(stack.outputs()["deep"].pointer(&"/in".repeat(300)), Some(&json!("bottom")));
    }

    fn a_value_that_the_engine_would_misread_is_refused_by_its_place(engine) {
        let mut stack = case(engine, "endings/complete");
        stack.up().assert_ok();
        let outcome = stack.config("case", "values/unsendable").up();
        outcome.assert_failed().assert_changes(&[]);
        for words in [
            "nests more than 1024 levels deep",
            "`value.ratios[1]` is not a finite number",
            "`value` is not a finite number",
            "input `size` cannot be sent: 9007199254740993 is too large for a Pulumi number; pass it as a string",
            "`value[0]` is a string that Pulumi reserves to mean an unknown value",
            "rename that key",
            "it has an output that was formatted with `{:?}`; use `interpolate!`",
            "a member of an archive must be an asset or an archive",
            "output `ratio` of the stack is invalid",
        ] {
            outcome.assert_says(words);
        }
        assert_eq!(stack.names(), ["a", "b", "c"]);
    }

    fn a_value_too_deep_for_the_programs_stack_is_refused_too(engine) on [mock] {
        assert_one_error(&case(engine, "values/far-too-deep").up(), &["levels deep", "src/values.rs"]);
    }

    fn an_output_of_another_type_or_name_is_an_error_that_shows_no_secret(engine) on [mock] {
        case(engine, "values/mistyped")
            .up()
            .assert_failed()
            .assert_says("output `items` of resource `gen` does not have the type that is asked for at `[0]`")
            .assert_says("output `password` of resource `gen` does not have the type")
            .assert_says("there is no output `valeu` of resource `gen`")
            .assert_says("it has `items`")
            .assert_never_says("gen-password");
    }
}
