//! Components that another program uses through their provider.

use std::fs;

use serde_json::{Value as Json, json};
use wardian_harness::{Cli, Engine, Flags, Resource, Running, Stack, Tools, name_of, secret};

use crate::{add_package, customer};

const WORKSHOP: &str = "tests/programs/workshop";

#[track_caller]
fn named<'a>(resources: &'a [Resource], name: &str) -> &'a Resource {
    resources.iter().find(|resource| resource.name == name).unwrap_or_else(|| panic!("no `{name}` in {resources:#?}"))
}

#[test]
fn the_tagger_tags_a_go_programs_resource_that_has_an_alias() {
    let mut go = Running::start(&mut std::process::Command::new(Tools::pinned("pulumi-go-tagged")));
    go.wait_for_text("\n");
    let mut cli = Cli::for_runtime("tagged", json!({"name": "client", "options": {"address": go.stdout().trim()}}));
    add_package(&cli, "tagger", "examples/tagger");
    cli.up().assert_ok().assert_changes(&["create record", "create tags"]);

    // The record changes its type and has an alias. Had it lost its tags or its alias, there would be a change.
    cli.config("type", "test:index:Echo").up().assert_ok().assert_changes(&[]).assert_never_says("classified");
    let (resources, outputs) = cli.stored();
    let record = named(&resources, "record");
    let tags = json!({"tier": "cold", "owner": "storage", "stack": "dev", "budget": secret("classified")});
    assert_eq!((record.kind.as_str(), &record.inputs["tags"]), ("test:index:Echo", &tags));
    assert_eq!(outputs["tags"], secret(json!({"owner": "storage", "stack": "dev", "budget": "classified"})));
}

#[test]
fn a_rust_program_uses_the_tagger_without_its_provider() {
    let cli = customer("local");
    cli.up().assert_ok().assert_changes(&["create record", "create tags", "create team"]);
    let (resources, outputs) = cli.stored();
    let (tagger, tags) = (named(&resources, "tags"), json!({"owner": "storage", "stack": "dev"}));
    assert_eq!((&tagger.inputs, &tagger.outputs), (&json!({"owner": "storage"}), &json!({"tags": tags})));
    assert!(tagger.protect);
    assert_eq!(named(&resources, "record").inputs["tags"], tags);
    assert_eq!(outputs, json!({"owner": "storage"}));
}

#[test]
fn the_schema_follows_the_types_and_makes_an_sdk() {
    let cli = Cli::for_runtime("shop", json!("wasm"));
    let folder = Tools::checkout().join(WORKSHOP);
    let schema = cli.run(["package", "get-schema", folder.to_str().unwrap()]).assert_ok().stdout;
    let schema: Json = serde_json::from_str(&schema).expect(&schema);
    insta::assert_snapshot!("schema", serde_json::to_string_pretty(&schema).unwrap());

    fs::create_dir(cli.folder().join("src")).unwrap();
    fs::write(cli.folder().join("src/lib.rs"), "").unwrap();
    fs::write(cli.folder().join("Cargo.toml"), "[package]\nname = \"shop\"\nedition = \"2024\"\n").unwrap();
    cli.run(["package", "add", folder.to_str().unwrap()]).assert_ok();
    let read = |file| fs::read_to_string(cli.folder().join(file)).unwrap();
    assert!(read("Cargo.toml").contains("sdks/workshop") && read("Pulumi.yaml").contains(WORKSHOP));
}

#[test]
fn inputs_keep_their_marks_and_hooks_outlive_the_construct() {
    let cli = customer("site");
    add_package(&cli, "workshop", WORKSHOP);
    fs::write(cli.folder().join("logo.svg"), "<svg/>").unwrap();
    let everything = ["create gen", "create www", "create www-admin", "create www-home", "create www-server"];
    cli.preview().assert_ok().assert_changes(&everything).assert_never_says("warning: [");
    cli.up().assert_ok().assert_changes(&everything).assert_never_says("given-in-the-clear");

    let (resources, outputs) = cli.stored();
    assert_eq!(outputs, json!({"link": {"href": "https://gen-value:443/home"}, "token": secret("www-token")}));
    let [site, home, admin, server] = ["www", "www-home", "www-admin", "www-server"].map(|it| named(&resources, it));
    assert_eq!(
        site.outputs,
        json!({"url": "https://gen-value:443", "adminToken": secret("www-token"), "tier": "payAsYouGo"})
    );
    assert_eq!(site.inputs["key"], secret("given-in-the-clear"));
    assert!([home, admin, server].iter().all(|child| child.parent == site.urn));
    assert_eq!(home.inputs, json!({"path": "home", "body": "Hello"}));
    assert_eq!(admin.inputs, json!({"path": "admin", "body": secret("gen-password")}));
    assert_eq!(Vec::from_iter(server.property_dependencies["host"].iter().map(|urn| name_of(urn))), ["gen"]);
    let settings = &server.inputs["settings"];
    assert_eq!(settings["key"], secret("given-in-the-clear"));
    assert_eq!(settings["limits"], json!({"ratio": 0.5, "byPath": {"home": 3}}));
    assert_eq!(settings["logo"]["path"], "logo.svg");

    cli.destroy().assert_ok().assert_says("taking down www-home");
}

#[test]
fn a_construct_that_goes_wrong_gets_its_report_and_deletes_nothing() {
    let mut cli = customer("faulty");
    add_package(&cli, "workshop", WORKSHOP);
    let callers_file = cli.folder().join("Pulumi.yaml");
    cli.config("file", callers_file.to_str()).config("fault", "none").up().assert_ok();
    let urns = |cli: &Cli| Vec::from_iter(cli.resources().into_iter().map(|resource| resource.urn));
    let deployed = urns(&cli);
    assert_eq!(deployed.len(), 3);

    for (fault, code, line, words) in [
        ("stall", "[never-resolved]", "Output::<String>::deferred()", "resource `machine-part`"),
        ("panic", "[panic]", "\"panic\" => panic!", "the lathe is on fire"),
        ("snoop", "[denied]", "std::fs::read_to_string", "Pulumi.yaml"),
    ] {
        let outcome = cli.config("fault", fault).up_with(&Flags::continue_on_error());
        outcome.assert_failed().assert_says(code).assert_says(line).assert_says(words);
        outcome.assert_never_says("exited prematurely");
        assert_eq!(urns(&cli), deployed, "{outcome}");
    }
}

/// It declares nothing, so to succeed would be to empty the stack.
#[test]
fn a_plugin_that_is_run_as_a_program_fails() {
    for (folder, words) in
        [(WORKSHOP, "`workshop` is a provider"), ("examples/policy", "`house-rules` is a policy pack")]
    {
        Stack::of(Engine::Mock, folder).up().assert_failed().assert_says(words);
    }
}
