//! Creating, keeping, updating, replacing and deleting.

use serde_json::json;
use wardian_harness::{Flags, Operation};
use wardian_proto::{Alias, alias};

use crate::notation::decode;
use crate::script::{Program, ROOT, component, custom, echo, provider, reference, remote, stash};
use crate::story::Story;

async fn resources(program: Program, version: u32) -> bool {
    program.register(echo("same", 1)).await;
    program.register(echo("changed", version)).await;
    program.register(stash("stash-same", json!({"a": [1]}))).await;
    program.register(stash("stash-changed", version)).await;
    let generated = program.register(custom("Gen", "gen", json!({"seed": version}))).await;
    let value = decode(&generated.object)["value"].take();
    program.register(echo("user", json!([value, "known"])).after(&generated)).await;
    program.register(stash("stash-user", value).after(&generated)).await;
    program.register(echo(&format!("only-in-{version}"), 1)).await;

    let group = program.register(component("group")).await;
    program.register(echo("member", 1).under(&group)).await;
    program.outputs(&group.urn, json!({"version": version})).await;
    program.outputs(ROOT, json!({format!("output-{version}"): true})).await;
    program.signal().await;
    true
}

#[test]
fn steps() {
    let mut story = Story::new();
    story.preview("a new stack", |program| resources(program, 1));
    story.up("a new stack", |program| resources(program, 1));
    story.preview("changes", |program| resources(program, 2));
    story.up("changes", |program| resources(program, 2));
    story.deploy("some do not exist", Operation::Destroy, Flags::default(), |program| async move {
        program.register(echo("same", "not the stored input")).await;
        let absent = program.register(echo("absent", 1)).await;
        program.register(stash("absent-stash", 1)).await;
        program.register(echo("changed", 2).after(&absent)).await;
        let group = program.register(component("group")).await;
        program.register(echo("member", 1).under(&group)).await;
        let new_group = program.register(component("new-group")).await;
        program.outputs(&new_group.urn, json!({})).await;
        program.register(provider("new-provider", "p")).await;
        program.signal().await;
        true
    });
    insta::assert_snapshot!(story.agreed());
}

#[test]
fn the_delete_phase_needs_a_signal_or_a_success() {
    async fn register(program: &Program, names: &[&str]) {
        for name in names {
            program.register(stash(name, 1)).await;
        }
        program.outputs(ROOT, json!({names[names.len() - 1]: true})).await;
    }
    let mut story = Story::new();
    story.up("three resources", |program| async move {
        register(&program, &["a", "b", "c"]).await;
        true
    });
    story.up("a failure deletes nothing, and its outputs are merged", |program| async move {
        register(&program, &["a"]).await;
        false
    });
    story.up("a signal deletes, though a failure follows", |program| async move {
        register(&program, &["a", "b"]).await;
        program.signal().await;
        false
    });
    story.up("a success deletes without a signal, and keeps outputs that it does not replace", |program| async move {
        program.register(stash("a", 1)).await;
        true
    });
    insta::assert_snapshot!(story.agreed());
}

#[test]
fn values() {
    let script = |program: Program| async move {
        let first = program.register(echo("first", 1)).await;
        let kinds = json!({
            "secret": {"$secret": "s"},
            "inner": {"list": [{"$secret": 1}, null]},
            "bytes": {"$bytes": [255, 0]},
            "asset": {"$asset": "text"},
            "resource": {"$resource": first.urn, "$id": first.id},
            "output": {"$from": [first.urn], "$value": 2},
        });
        program.register(custom("Echo", "kinds", kinds.clone())).await;
        let inline = custom("Echo", "inline", json!({"output": kinds["output"]}));
        program.register(inline.with(|it| (it.uses_output_values, it.property_dependencies) = (true, [].into()))).await;
        let unknowns = json!({"bare": "?", "list": [1, "?"], "map": {"key": "?"}, "secret": {"$secret": "?"}});
        program.register(custom("Echo", "unknowns", unknowns.clone())).await;
        program.register(stash("stashed-unknowns", unknowns.clone())).await;
        program.register(stash("stashed-secret", kinds["secret"].clone())).await;
        program.register(echo("concealed", 1).with(|it| it.additional_secret_outputs = vec!["value".into()])).await;

        let modest = json!({"secret": kinds["secret"], "resource": kinds["resource"], "partial": [1, "?"]});
        let modest = custom("Echo", "modest", modest).after(&first).with(|it| {
            (it.accept_secrets, it.accept_resources, it.supports_partial_values) = (false, false, false);
            it.property_dependencies.clear();
        });
        program.register(modest).await;
        program.register(echo("no-bytes", kinds["bytes"].clone()).with(|it| it.accepts_byte_string = false)).await;
        program.register(echo("bad-parent", 1).with(|it| it.parent = "nonsense".into())).await;
        program.register(custom("no:type", "bad-type", json!({}))).await;
        program.outputs(ROOT, json!({"unknown": "?", "secret": kinds["secret"], "output": kinds["output"]})).await;
        true
    };
    let mut story = Story::new();
    story.preview("every kind of value", script);
    story.up("every kind of value", script);
    insta::assert_snapshot!(story.agreed());
}

async fn options(program: Program, version: u32) -> bool {
    let named = |name: &str| {
        let spec = alias::Spec { name: name.to_owned(), ..alias::Spec::default() };
        vec![Alias { alias: Some(alias::Alias::Spec(spec)) }]
    };
    let group = program.register(component(&format!("v{version}")).with(|it| it.aliases = named("v1"))).await;
    program.register(echo(&format!("v{version}-member"), 1).under(&group)).await;
    program.register(echo("ignoring", version).with(|it| it.ignore_changes = vec!["value".into()])).await;
    let touchy =
        program.register(echo("touchy", version).with(|it| it.replace_on_changes = vec!["value".into()])).await;
    program.register(echo("follower", 1).with(|it| it.replace_with = vec![touchy.urn])).await;
    program
        .register(custom("Gen", "deleted-first", json!({"v": version})).with(|it| it.delete_before_replace = true))
        .await;
    program.register(echo("imported", "old-id").with(|it| it.import_id = "old-id".into())).await;
    if version == 1 {
        let guarded = program.register(component("guarded").with(|it| it.protect = Some(true))).await;
        program.register(echo("inherits", 1).under(&guarded)).await;
        program.register(echo("opts-out", 1).under(&guarded).with(|it| it.protect = Some(false))).await;
        program.register(echo("retained", 1).with(|it| it.retain_on_delete = Some(true))).await;
    }
    program.signal().await;
    true
}

#[test]
fn resource_options() {
    let mut story = Story::new();
    story.up("a new stack", |program| options(program, 1));
    story.up("aliases, changes, and a protected resource left out", |program| options(program, 2));
    insta::assert_snapshot!(story.agreed());
}

#[test]
fn providers_and_remote_components() {
    let script = |program: Program| async move {
        program.register(echo("default", 1)).await;
        let explicit = reference(&program.register(provider("explicit", "p")).await);
        let served = program.register(echo("served", 1).with(|it| it.provider = explicit.clone())).await;
        program.register(echo("child-of-served", 1).under(&served)).await;
        let outer =
            program.register(component("outer").with(|it| it.providers = [("test".into(), explicit)].into())).await;
        let inner = program.register(component("inner").under(&outer)).await;
        program.register(echo("deep", 1).under(&inner)).await;
        program.register(stash("other-package", 1).under(&inner)).await;

        let generated = program.register(custom("Gen", "gen", json!({}))).await;
        let value = decode(&generated.object)["value"].take();
        let late = reference(&program.register(provider("late", value.as_str().unwrap()).after(&generated)).await);
        program.register(echo("served-late", 1).with(|it| it.provider = late)).await;
        program.register(remote("remote", json!({"$from": [generated.urn], "$value": value})).after(&generated)).await;
        program.register(remote("nested-remote", json!({"$secret": "s"})).under(&inner)).await;
        true
    };
    let mut story = Story::new();
    story.cli.config("test:prefix", "configured");
    story.setup.config.insert("test:prefix".into(), "configured".into());
    story.preview("a new stack", script);
    story.up("a new stack", script);
    story.preview("no changes", script);
    insta::assert_snapshot!(story.agreed());
}
