//! Transforms of resources, of stacks and of invokes.

use serde_json::json;
use wardian_harness::{Engine, name_of, on_engines, secret};

use crate::case::{names, open};
use crate::report::{self, Report};

fn misbehaving(engine: Engine, variant: &str, code: &str) -> Report {
    let mut stack = open(engine, "transforms::misbehaving");
    let report = report::failure(stack.config("variant", variant), code);
    assert!(!stack.names().iter().any(|name| name == "victim" || name == "extra"), "{:?}", stack.names());
    report
}

on_engines! {
    fn transforms_run_outwards_and_spare_what_was_declared_before(engine) {
        let mut stack = open(engine, "transforms::layers");
        stack.up().assert_ok();
        let trails =
            ["earlier", "between", "remote-child", "leaf"].map(|name| stack.resource(name).inputs["trail"].take());
        assert_eq!(json!(trails), json!([null, "s", "rst", "abpgst"]));
    }

    fn a_transform_can_invoke_with_what_its_resources_parent_gave(engine) {
        let mut stack = open(engine, "transforms::invoking_on_a_parent");
        stack.up().assert_ok();
        for resource in ["adopted", "member"].map(|name| stack.resource(name)) {
            assert_eq!(resource.inputs["asked"]["value"], resource.inputs["value"]);
        }
    }

    fn a_transform_invokes_and_uses_what_it_needs(engine) {
        let mut stack = open(engine, "transforms::capable");
        stack.preview().assert_ok();
        stack.up().assert_ok().assert_says("hook created on hooked").assert_never_says("anchor-password");
        let resources = stack.resources();
        let resource = |name: &str| resources.iter().find(|it| it.name == name).unwrap();
        assert_eq!(resource("looked-up").inputs["value"], "found");
        assert_eq!(resource("rested").inputs["value"], "awake");
        assert_eq!(resource("derived").inputs["value"], secret("ANCHOR-PASSWORD"));
        for name in ["owned", "untouched"] {
            let [value, password] = ["value", "password"].map(|key| &resource(name).inputs[key]);
            assert_eq!((value, password), (&json!("anchor-value"), &secret("anchor-password")));
            assert_eq!(names(&resource(name).property_dependencies["value"]), ["anchor"], "of {name}");
        }
        assert_eq!(resource("untouched").inputs["reference"]["id"], "anchor-id");
        for name in ["owned", "derived", "untouched", "anchored"] {
            assert_eq!(names(&resource(name).dependencies), ["anchor"], "of {name}");
        }
        assert_eq!((resource("freed").protect, resource("freed").dependencies.len()), (false, 0));
        for name in ["moved", "child-of-moved", "member", "moved-remote-child"] {
            assert_eq!(name_of(&resource(name).provider), "east", "of {name}");
        }
        stack.preview().assert_ok().assert_changes(&[]);
    }

    fn an_invoke_transform_changes_later_invokes(engine) {
        let mut stack = open(engine, "transforms::invoking");
        stack.up().assert_ok();
        let outputs = stack.outputs();
        assert_eq!(outputs["later"], json!({"value": "later!", "prefix": "east"}));
        assert_eq!(outputs["secret"], secret(json!({"value": "a-private-argument!", "prefix": "east"})));
        assert_eq!(stack.resource("asking").inputs["value"], json!({"value": "nested!", "prefix": "east"}));
        assert_eq!(outputs["earlier"], json!({"value": "delay"}));
    }

    fn a_go_tagger_that_chokes_on_an_alias_is_named_and_deletes_nothing(engine) on [real] {
        let mut stack = open(engine, "transforms::tagged");
        stack.config("variant", "go-without-alias").up().assert_ok();
        assert_eq!(stack.resource("record").inputs["tags"], json!({"owner": "platform"}));

        report::failure(stack.config("variant", "go"), "registration-failed")
            .on("record")
            .at("echo(\"record\"")
            .says("transforms were in force")
            .says("`tagger`")
            .says("CANCELLED")
            .says("context canceled");
        assert_eq!(stack.names(), ["record", "tagger"]);
    }

    fn a_local_tagger_works_with_the_alias(engine) {
        let mut stack = open(engine, "transforms::tagged");
        stack.config("variant", "local").up().assert_ok();
        assert_eq!(stack.resource("record").inputs["tags"], json!({"owner": "platform"}));
    }

    fn a_failed_transform_names_itself_and_its_resource(engine) {
        report::failure(&mut open(engine, "transforms::failing_on_a_member"), "transform-failed")
            .on("a")
            .at("no tags are allowed")
            .marks("stack.transform(", "callback")
            .says("resource `a`")
            .says("`b`");
    }

    fn declaring_inside_a_transform_is_an_error(engine) {
        misbehaving(engine, "declare", "transform-failed").on("victim").at("echo(\"extra\"").says("needs");
    }

    fn using_what_is_not_listed_is_an_error_even_if_it_has_settled(engine) {
        misbehaving(engine, "await-settled", "transform-failed").on("victim").at("\"await-settled\"").says("needs");
        misbehaving(engine, "use-output", "transform-failed").on("victim").says("needs");
        misbehaving(engine, "use-provider", "transform-failed").on("victim").says("`east`").says("needs");
    }

    fn a_transform_that_would_deadlock_is_an_error(engine) {
        misbehaving(engine, "await-own", "transform-failed").on("victim").at("\"await-own\"").says("needs");
        misbehaving(engine, "wait-for-ever", "transform-failed").on("victim").at("Transform::new");
        misbehaving(engine, "invoke-in-invoke", "transform-failed").at("lookup(\"inner\")");
    }

    fn a_transform_cannot_change_the_parent(engine) on [mock] {
        misbehaving(engine, "reparent", "transform-failed").on("victim").says("`parent`");
    }

    fn a_panic_in_a_transform_names_its_resource(engine) {
        misbehaving(engine, "panic", "panic").on("victim").at("the transform gives up");
    }

    fn a_stack_transform_that_needs_a_later_resource_is_a_cycle(engine) {
        report::failure(&mut open(engine, "transforms::needing_a_later_resource"), "cycle")
            .on("owner")
            .marks("echo(\"owner\"", "stack transform")
            .marks("signing('s').needs", "`needs`");
    }

    fn a_transform_that_meets_an_unknown_does_not_fail_the_preview(engine) {
        for variant in ["await", "option"] {
            let mut stack = open(engine, "transforms::needing_an_unknown");
            let preview = stack.config("variant", variant).preview();
            preview.assert_ok().assert_says("warning: ").assert_changes(&["create source", "create record"]);
        }
    }

    fn callbacks_do_not_deadlock_an_engine_that_takes_one_step_at_a_time(engine) on [real] {
        for case in ["transforms::capable", "transforms::layers", "hooks::lifecycle"] {
            open(engine, case).cli().run(["up", "--yes", "--skip-preview", "--parallel", "1"]).assert_ok();
        }
    }
}
