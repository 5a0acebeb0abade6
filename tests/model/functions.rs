//! Reads, invokes, remote components, their methods, and references.

use serde_json::json;
use wardian_harness::{Engine, Flags, Op, on_engines, secret};

use crate::case::{lines, names, open};
use crate::report;

on_engines! {
    fn reads_and_existence_checks_wait_for_their_ids(engine) {
        let mut stack = open(engine, "functions::reads");
        let preview = stack.preview();
        assert_eq!(preview.assert_ok().assert_never_says("made:").step("fixed"), Some(Op::Read));

        stack.up().assert_ok().assert_says("made: true").assert_never_says("a-private-hint");
        let outputs = stack.outputs();
        assert_eq!(outputs["fixed"], json!(["fixed-id", "fixed-id", "east", secret("a-private-hint")]));
        assert_eq!([&outputs["there"], &outputs["gone"]], [true, false]);
        let late = stack.resource("late");
        assert_eq!((late.external, late.id.as_str(), names(&late.dependencies)), (true, "source-id", vec!["source"]));
        assert_eq!(stack.resource("user").inputs["value"], "source-id");
        stack.destroy().assert_ok();
    }

    fn a_read_of_nothing_names_its_line(engine) {
        let mut stack = open(engine, "functions::missing");
        let outcome = stack.up_with(Flags::continue_on_error());
        report::sole(&stack, &outcome, "registration-failed").on("absent").at("\"missing\"").says("`user`");
        assert_eq!(stack.resources(), []);
    }

    fn invokes_heed_their_options(engine) {
        let mut stack = open(engine, "functions::invokes");
        let preview = stack.preview();
        let mut known: Vec<_> =
            lines(preview.assert_ok(), "").into_iter().filter_map(|it| it.strip_suffix(" is known")).collect();
        known.sort();
        assert_eq!(known, ["parent", "plain", "provider", "secret", "version"]);

        stack.up().assert_ok().assert_never_says("a-private-argument");
        let resources = stack.resources();
        let user = |name: &str| resources.iter().find(|it| it.name == name && it.kind == "test:index:Echo").unwrap();
        assert_eq!(user("plain").inputs["value"], json!({"value": "a"}));
        assert_eq!(user("provider").inputs["value"], json!({"value": "b", "prefix": "east"}));
        assert_eq!(user("parent").inputs["value"], json!({"value": "c", "prefix": "east"}));
        assert_eq!(user("secret").inputs["value"], secret(json!({"value": "a-private-argument"})));
        assert_eq!(user("unconfigured").inputs["value"], json!({"value": "f", "prefix": "source-value"}));
        assert!(names(&user("after").dependencies).contains(&"member"), "{:#?}", user("after"));
    }

    fn remote_components_give_outputs_methods_and_references(engine) {
        let mut stack = open(engine, "functions::remotes");
        let preview = stack.preview();
        let update = stack.up();
        assert_eq!(preview.assert_ok().changes(), update.assert_ok().assert_never_says("source-password").changes());

        let (outputs, resources) = (stack.outputs(), stack.resources());
        let resource = |name: &str| resources.iter().find(|it| it.name == name).unwrap();
        assert_eq!(outputs["child"], json!(["built-child-id", "source-value"]));
        assert_eq!(outputs["held"], 7);
        assert_eq!(outputs["whispered"], secret("SOURCE-PASSWORD"));
        assert_eq!(resource("hidden-child").inputs["value"], secret("source-password"));
        assert!(resource("built-child").retain_on_delete);
        assert_eq!(names(&resource("built-child").dependencies), ["source"]);
        assert!(names(&resource("user").dependencies).contains(&"built-child"), "{:#?}", resource("user"));
        assert!(names(&resource("after").dependencies).contains(&"built"), "{:#?}", resource("after"));
        assert_eq!(resource("shouted").inputs["value"], "SOURCE-VALUE");
        assert!(names(&resource("shouted").dependencies).contains(&"source"), "{:#?}", resource("shouted"));
        assert_eq!(resource("holder").inputs["value"]["id"], "source-id");

        stack.preview().assert_ok().assert_changes(&[]);
        if engine == Engine::Real {
            stack.cli().run(["refresh", "--yes", "--skip-preview", "--run-program"]).assert_ok();
        }
        stack.destroy().assert_ok();
        assert_eq!(stack.resources(), []);
    }

    fn a_rejected_method_names_its_line(engine) {
        report::failure(&mut open(engine, "functions::methodless"), "invoke-failed")
            .at("/shout")
            .says("text is required");
    }

    fn a_component_that_its_provider_cannot_build_fails_the_run(engine) on [real] {
        let mut stack = open(engine, "functions::unbuildable");
        let outcome = stack.up();
        outcome.assert_failed().assert_says("there is no component");
        // As after a failed step, one report may follow the engine's error, to point at what was under way.
        assert!(outcome.text.matches("error: [").count() <= 1, "{outcome}");
        assert_eq!(stack.resources(), []);
    }
}
