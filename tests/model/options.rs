//! Every resource option takes effect, survives a transform that changes nothing, or is refused.

use std::fs;

use serde_json::json;
use wardian_harness::{Engine, Op, Stack, name_of, on_engines};

use crate::case::{checkpointed, lines, names, open};
use crate::report;

/// Runs a check on a new stack with no transform, with one on each resource, and with one on the stack.
fn under_each_transform(engine: Engine, case: &str, check: impl Fn(&mut Stack)) {
    for variant in ["none", "own", "stack"] {
        println!("with the transform `{variant}`");
        check(open(engine, case).config("variant", variant));
    }
}

on_engines! {
    fn options_are_stored(engine) on [real] {
        under_each_transform(engine, "options::stored", |stack| {
            let downloads = url::Url::from_file_path(stack.scratch("downloads")).unwrap().to_string();
            stack.config("downloads", downloads.as_str()).up().assert_ok().assert_never_says("plain-at-first");
            let mut stored = |name: &str| checkpointed(stack, |urn| name_of(urn) == name);
            let urn = |name| format!("urn:pulumi:dev::model::test:index:Echo::{name}");

            let everything = stored("everything");
            let expected = json!({
                "protect": true,
                "retainOnDelete": true,
                "dependencies": [urn("first"), urn("source")],
                "deletedWith": urn("second"),
                "replaceWith": [urn("third")],
                "replacementTrigger": {"at": 1},
                "ignoreChanges": ["a", "b.c"],
                "replaceOnChanges": ["d"],
                "hideDiff": ["e"],
                "additionalSecretOutputs": ["token"],
                "customTimeouts": {"create": 61.5, "update": 62, "delete": 63, "read": 64},
                "resourceHooks": {
                    "BeforeCreate": ["bc"], "AfterCreate": ["ac"], "BeforeUpdate": ["bu"], "AfterUpdate": ["au"],
                    "BeforeDelete": ["bd"], "AfterDelete": ["ad"], "OnError": ["oe"],
                },
            });
            for (key, expected) in expected.as_object().unwrap() {
                let mut found = everything[key].clone();
                found.as_array_mut().into_iter().for_each(|list| list.sort_by_key(ToString::to_string));
                assert_eq!(&found, expected, "`{key}` in {everything:#}");
            }
            assert_eq!(everything["propertyDependencies"]["value"], json!([urn("source")]));
            assert!(everything["outputs"]["token"]["ciphertext"].is_string(), "{everything:#}");
            assert!(everything["provider"].as_str().unwrap().contains("::explicit::"));
            assert!(everything["sourcePosition"].as_str().unwrap().contains("src/options.rs#"), "{everything:#}");
            assert_eq!(
                stored("explicit")["inputs"]["__internal"]["envVarMappings"],
                json!({"OUTER_TOKEN": "INNER_TOKEN"})
            );

            let (heir, rebel) = (stored("heir"), stored("rebel"));
            assert_eq!([&heir["protect"], &heir["retainOnDelete"]], [true, true]);
            assert_eq!(heir["deletedWith"], urn("second"));
            assert!(rebel["protect"] != true && rebel["retainOnDelete"] != true, "{rebel:#}");

            let providers =
                ["versioned", "downloaded"].map(|name| stored(name)["provider"].as_str().unwrap().to_owned());
            let [versioned, downloaded] = providers
                .map(|provider| checkpointed(stack, |urn| provider.starts_with(&format!("{urn}::")))["inputs"].take());
            assert_eq!(versioned["version"], "1.0.0");
            assert_eq!(downloaded["__internal"]["pluginDownloadURL"], downloads);
            assert_eq!(downloaded["__internal"]["pluginChecksums"], json!({"plan9-arm": "ab".repeat(32)}));
        });
    }

    fn options_decide_the_steps(engine) {
        under_each_transform(engine, "options::effects", |stack| {
            assert_eq!(stack.up().assert_ok().step("imported"), Some(Op::Import));
            assert_eq!(stack.resource("imported").id, "existing");

            let second = stack.config("stage", 2).up();
            let replaced = ["replace replaced", "replace vacating", "replace follower", "replace triggered"];
            second.assert_ok().assert_changes(&[&["update plain"], &replaced[..]].concat());
            assert_eq!(stack.resource("ignoring").inputs["value"], 1);
            let order = |name| lines(&second, "hook").into_iter().filter(|it| it.ends_with(name)).collect::<Vec<_>>();
            assert_eq!(order("replaced"), ["hook created on replaced", "hook deleted on replaced"]);
            assert_eq!(order("vacating"), ["hook deleted on vacating", "hook created on vacating"]);
        });
    }

    fn aliases_of_each_form_keep_their_resources(engine) {
        under_each_transform(engine, "options::aliases", |stack| {
            stack.up().assert_ok();
            stack.config("stage", 2).up().assert_ok().assert_changes(&[]);
            assert_eq!(stack.resource("new-name").id, "old-name-id");
            assert_eq!(stack.resource("new-urn").id, "old-urn-id");
            assert_eq!(stack.resource("retyped").kind, "test:index:Echo");
            assert_eq!(name_of(&stack.resource("adopted").parent), "home");
            assert_eq!(name_of(&stack.resource("evicted").parent), "model-dev");
            assert!(stack.resource("member").urn.contains("model:index:Group$"));
        });
    }

    fn an_alias_finds_a_resource_from_another_stack_and_project(engine) on [real] {
        let mut stack = open(engine, "options::moved");
        stack.up().assert_ok();
        let state = stack.cli().run(["stack", "export"]).assert_ok().stdout;
        let file = stack.scratch("state.json");
        fs::write(&file, state.replace("dev::model::test:index:Echo", "former::elsewhere::test:index:Echo")).unwrap();
        stack.cli().run(["stack", "import", "--force", "--file", file.to_str().unwrap()]).assert_ok();
        assert!(stack.resource("moved").urn.contains("elsewhere"));

        stack.config("variant", "own").up().assert_ok().assert_changes(&[]);
        assert_eq!(stack.resource("moved").urn, "urn:pulumi:dev::model::test:index:Echo::moved");
    }

    fn the_nearest_provider_serves(engine) {
        under_each_transform(engine, "options::providers", |stack| {
            stack.up().assert_ok();
            let resources = stack.resources();
            let served = |by: &str| {
                let echoes = resources.iter().filter(|it| it.kind == "test:index:Echo");
                let urns: Vec<_> = echoes.filter(|it| name_of(&it.provider) == by).map(|it| it.urn.clone()).collect();
                let mut names = names(&urns);
                names.sort();
                names.join(" ")
            };
            assert_eq!(served(""), "by-default");
            assert_eq!(served("east"), "child-of-custom explicit grandchild inherited read remote-child");
            assert_eq!(served("west"), "from-list nearest overridden remote-explicit-child");
            assert_eq!(stack.outputs()["invoked"], "east");
        });
    }

    fn a_protected_resource_stays(engine) {
        let mut stack = open(engine, "options::protected");
        stack.up().assert_ok();
        stack.config("stage", 2).up().assert_failed().assert_says("protect").assert_never_says("error: [");
        assert_eq!(stack.names(), ["protected"]);
    }

    fn an_option_that_does_not_apply_is_refused(engine) {
        let mut stack = open(engine, "options::misplaced");
        stack.up().assert_failed();
        assert_eq!(stack.names(), ["other"]);
        assert_refused(
            &stack,
            &[
                ("retained-read", "`retainOnDelete`"),
                ("imported-group", "`import`"),
                ("plain-dependency", "`dependsOn`"),
                ("no-provider", "`provider`"),
                ("wordy-flag", "`protect`"),
                ("mapped", "envVarMappings"),
                ("mixed-alias", "alias"),
            ],
        );
    }

    fn an_option_that_the_engine_would_ignore_is_refused(engine) {
        let mut stack = open(engine, "options::misplaced");
        stack.config("variant", "ignored-by-the-engine").up().assert_failed();
        assert_eq!(stack.names(), ["east", "other", "west"]);
        assert_refused(
            &stack,
            &[
                ("timeout", "`customTimeouts`"),
                ("secret-outputs", "`additionalSecretOutputs`"),
                ("version", "`version`"),
                ("two-providers", "`providers`"),
                ("provided", "`provider`"),
                ("foreign-provider", "`provider`"),
            ],
        );
    }
}

/// There is one report for each of these resources, at its line, and it names the option.
#[track_caller]
fn assert_refused(stack: &Stack, expected: &[(&str, &str)]) {
    let reports = report::all(stack);
    assert_eq!(reports.len(), expected.len(), "{reports:#?}");
    for (report, (name, option)) in reports.iter().zip(expected) {
        report.at(&format!("\"{name}\"")).says(option);
    }
}
