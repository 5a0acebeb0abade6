//! Comparing with a stack that the real CLI deployed and exported.

use std::fs;

use serde_json::{Value as Json, json};
use wardian_harness::Cli;

use crate::{assert_says, check, findings, json, project, utf16, write};

/// What would happen, as `update NAME`, to each resource that would not stay as it is.
fn changes(document: &Json) -> Vec<String> {
    let resources = document["resources"].as_array().unwrap().iter().filter(|it| it["change"] != "same");
    let mut changes = Vec::from_iter(resources.map(|it| format!("{} {}", it["change"], it["name"]).replace('"', "")));
    changes.sort();
    changes
}

fn compared(cli: &Cli, edit: &str) -> Json {
    json(&check(cli, &["--against", "stack.json", "--json", "-c", &format!("edit={edit}")]))
}

#[test]
fn the_changes_are_those_of_the_real_preview() {
    let mut cli = project();
    cli.config("case", "deployed").up().assert_ok();
    let exported = cli.run(["stack", "export"]).assert_ok().stdout;
    write(&cli, "stack.json", utf16(&exported));

    let real = cli.config("edit", "all").preview();
    let mut expected = real.assert_ok().changes();
    assert_eq!(expected, ["create added", "delete removed", "replace replaced", "update changed", "update follows"]);
    // Only the provider knows that `changed` keeps its ID.
    expected.extend(
        ["maybe-update downstream", "maybe-update further", "maybe-update remote", "unchecked remote-child"]
            .map(String::from),
    );
    expected.sort();
    assert_eq!(changes(&compared(&cli, "all")), expected);

    // From here on the secrets stay encrypted, which saves deriving their key.
    write(&cli, "stack.json", exported.replace("\"salt\"", "\"other\""));
    let text = check(&cli, &["--against", "stack.json"]);
    for line in [
        "+   added (test:index:Echo)\n",
        "~   changed (test:index:Echo)  [to update: value]\n",
        "-   removed (test:index:Echo)  [to delete]\n",
        "?   secret (test:index:Echo)  [perhaps to update: value]\n",
        "    team (shop:index:Group)  [was group]\n      team-member (test:index:Echo)  [was group-member]\n",
        "note: the secrets in the exported stack are unknown",
    ] {
        assert_says(&text, 0, line);
    }
    assert_eq!(changes(&compared(&cli, "")), ["maybe-update remote", "maybe-update secret", "unchecked remote-child"]);

    let unprotected = compared(&cli, "unprotected");
    assert_eq!(findings(&unprotected), ["error[registration-failed]"]);
    assert!(changes(&unprotected).contains(&"delete guarded".to_owned()));
    let skipped = compared(&cli, "skipped");
    assert_eq!(findings(&skipped), ["warning[partial-preview]"]);
    assert!(changes(&skipped).contains(&"maybe-delete guarded".to_owned()));
    assert_says(&check(&cli, &["--against", "stack.json", "-s", "prod"]), 2, "`--against` has the stack `dev`");
}

#[test]
fn what_a_provider_added_is_no_change() {
    let cli = project();
    let change_with = |inputs: Json| {
        let server = json!({
            "urn": "urn:pulumi:live::checked::test:index:Echo::changed",
            "type": "test:index:Echo",
            "custom": true,
            "id": "1",
            "inputs": inputs,
            "outputs": inputs,
            "provider": "urn:pulumi:live::checked::pulumi:providers:test::default_1_0_0::id",
        });
        write(&cli, "stack.json", json!({"version": 3, "deployment": {"resources": [server]}}).to_string());
        let document = json(&check(&cli, &["--against", "stack.json", "--json", "-c", "case=deployed"]));
        assert_eq!(document["stack"], "live");
        let resource = document["resources"].as_array().unwrap().iter().find(|it| it["name"] == "changed").unwrap();
        json!([resource["change"], resource["changed"]])
    };
    let named = |defaults: Json| json!({"value": 1, "other": [1, 2], "name": "changed-4f2a", "__defaults": defaults});
    assert_eq!(change_with(named(json!(["name"]))), json!(["same", []]));
    assert_eq!(change_with(named(json!([]))), json!(["update", ["name"]]));
    assert_eq!(
        change_with(json!({"value": 1, "other": [1, 2], "name": "changed-4f2a"})),
        json!(["maybe-update", ["name"]])
    );
    assert_eq!(change_with(json!({"value": "1", "other": "[1,2]"})), json!(["same", []]));
    assert_eq!(change_with(json!({"value": 1, "other": [2, 1]})), json!(["update", ["other"]]));
}

#[test]
fn a_file_that_is_no_export_is_refused() {
    let cli = project();
    let deep = format!(r#"{{"version":3,"deployment":{{"resources":[{{"inputs":{}"#, "[".repeat(100_000));
    for (text, words) in [
        ("", "write one with `pulumi stack export --file FILE`"),
        (&cli.checkpoint(), "missing field `deployment`"),
        (r#"{"version": 9, "deployment": {}}"#, "its version is 9"),
        (r#"{"version": 3, "deployment": {"resources": [{"urn": "a", "type": "b"}]}}"#, "\"a\" is not a URN"),
        (&deep, "recursion limit"),
    ] {
        fs::write(cli.folder().join("stack.json"), text).unwrap();
        assert_says(&check(&cli, &["--against", "stack.json"]), 2, words);
    }
    write(&cli, "stack.json", r#"{"version": 3, "deployment": {}}"#);
    assert_says(&check(&cli, &["--against", "stack.json"]), 0, "Passed: 5 to create, 2 to read.");
}
