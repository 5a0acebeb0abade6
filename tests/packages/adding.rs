//! `pulumi package add`, `pulumi package gen-sdk` and `pulumi install`.

use std::fs;
use std::os::unix::fs::symlink;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value as Json, json};
use wardian_harness::{Cli, Tools, secret};

use crate::project::{Project, assert_same_files, files_in};

const PROGRAM: &str = r#"
use pulumi_random::{Integer, Password};
use pulumi_test::Echo;
use wardian::prelude::*;

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    let port = Integer::new("port").min(8080).max(8080).create();
    let password = Password::new("admin").length(24).create();
    let site = Echo::new("site").text(interpolate!("localhost:{}", port.result())).create();
    stack.export("address", site.text());
    stack.export("length", password.result().map(|password| password.len()));
    Ok(())
}
"#;

/// A schema for the test provider's Echo, with one input of this type.
fn schema(text: Json) -> Json {
    let properties = json!({"text": text});
    let echo = json!({"inputProperties": properties, "properties": properties, "required": ["text"]});
    json!({"name": "test", "version": "1.0.0", "resources": {"test:index:Echo": echo}})
}

/// `pulumi install` would download a plugin that is only on the search path.
fn install_test_provider(cli: &Cli) {
    let folder = cli.scratch("home/plugins/resource-test-v1.0.0");
    fs::create_dir_all(&folder).unwrap();
    symlink(Tools::pinned("pulumi-resource-test"), folder.join("pulumi-resource-test")).unwrap();
}

#[test]
fn a_typed_program_is_deployed_from_source_from_a_fresh_clone_and_as_a_component() {
    let project = Project::new("typed-shop");
    install_test_provider(&project);
    let manifest = project.read("Cargo.toml");
    // The program comes first, so it does not compile until both packages are there.
    project.write("src/lib.rs", PROGRAM);
    project.write("schemas/test.json", schema(json!({"type": "string"})).to_string());

    project
        .add_bridged("random")
        .assert_says("Added `pulumi-random` to Cargo.toml. Its items are in `pulumi_random::`");
    project.run(["package", "add", "schemas/test.json"]).assert_ok();
    let sdk = "wardian = { path = \"sdks/wardian\" }\n";
    let added = "pulumi-random = { path = \"sdks/random\" }\npulumi-test = { path = \"sdks/test\" }\n";
    let manifest = manifest.replace(sdk, &[sdk, added].concat());
    assert_eq!(project.read("Cargo.toml"), manifest);

    project.up().assert_ok().assert_changes(&["create admin", "create port", "create site"]);
    assert_eq!(project.outputs(), json!({"address": "localhost:8080", "length": secret(24)}));

    let sdks = project.folder().join("sdks");
    let files = files_in(&sdks);
    fs::remove_dir_all(&sdks).unwrap();
    project.preview().assert_failed().assert_says("sdks/random is absent").assert_says("run `pulumi install`");
    project.run(["install"]).assert_ok();
    assert_same_files(&sdks, &files);
    assert_eq!(project.read("Cargo.toml"), manifest);
    project.preview().assert_ok().assert_changes(&[]);

    let mut built = Cli::for_component("built", &project.build());
    let about = built.without_rust().run(["about", "--json"]).assert_ok();
    let about: Json = serde_json::from_str(&about.stdout).unwrap();
    for (name, version) in [("terraform-provider", "0.0.0-dev"), ("test", "1.0.0")] {
        let plugin = json!({"name": name, "kind": "resource", "version": version});
        assert!(about["plugins"].as_array().unwrap().contains(&plugin), "{about:#}");
    }
    built.terraform_provider("random");
    built.up().assert_ok().assert_changes(&["create admin", "create port", "create site"]);
}

#[test]
fn a_package_brings_those_that_it_refers_to_into_a_workspace() {
    let project = Project::new("referring");
    // The program moves into a member, with its SDK, while the CLI still writes crates beside Pulumi.yaml.
    let manifest = project.read("Cargo.toml");
    let (member, workspace) = manifest.split_at(manifest.find("[profile.release]").unwrap());
    project.write("Cargo.toml", format!("{workspace}resolver = \"3\"\nmembers = [\"infra\"]\n"));
    project.write("infra/Cargo.toml", member);
    for folder in ["src", "sdks"] {
        fs::rename(project.folder().join(folder), project.folder().join("infra").join(folder)).unwrap();
    }
    project.write("Pulumi.yaml", project.read("Pulumi.yaml") + "main: infra\n");

    let tls = project.terraform_provider("tls");
    let mut schema = schema(json!({"$ref": "/tls/v0.0.0/schema.json#/resources/tls:index%2FprivateKey:PrivateKey"}));
    let parameterization =
        json!({"name": tls.name, "version": tls.version, "value": BASE64_STANDARD.encode(tls.value)});
    schema["dependencies"] =
        json!([{"name": tls.base_name, "version": tls.base_version, "parameterization": parameterization}]);
    project.write("schemas/test.json", schema.to_string());

    let added = project.run(["package", "add", "schemas/test.json"]).assert_ok();
    assert!(!added.text().contains("`tls`") && project.folder().join("sdks/tls/Cargo.toml").is_file(), "{added}");
    // Once the program has that package too, both mean the same type.
    project.add_bridged("tls");
    let check = "pub fn key(echo: pulumi_test::Echo) -> Output<pulumi_tls::PrivateKey> { echo.text().into() }\n";
    project.write("infra/src/lib.rs", project.read("infra/src/lib.rs") + check);
    project.build();
}

#[test]
fn gen_sdk_writes_a_crate_and_shows_the_generators_warnings() {
    let cli = Cli::for_runtime("generating", "wasm".into());
    let mut schema = schema(json!({"type": "string"}));
    schema["resources"]["test:index:ByHand"] = json!({"isOverlay": true});
    fs::write(cli.folder().join("test.json"), schema.to_string()).unwrap();
    let generated = cli.run(["package", "gen-sdk", "test.json", "--language", "wasm", "--out", "out"]).assert_ok();
    assert_eq!(generated.text().matches("test:index:ByHand").count(), 1, "{generated}");

    let record = fs::read(cli.folder().join("out/wasm/wardian-package.json")).unwrap();
    assert_eq!(
        serde_json::from_slice::<Json>(&record).unwrap(),
        json!({"format": 1, "name": "test", "version": "1.0.0"})
    );
    let packed = cli.run(["package", "pack-sdk", "wasm", "out/wasm"]).assert_ok();
    assert_same_files(packed.stdout.trim().as_ref(), &files_in(&cli.folder().join("out/wasm")));
}

#[test]
fn a_malformed_schema_is_pointed_into_and_leaves_the_project_as_it_was() {
    let project = Project::new("malformed");
    project.write("good.json", schema(json!({"type": "string"})).to_string());
    project.run(["package", "add", "good.json"]).assert_ok();
    project.write("typo.json", schema(json!({"type": "strng"})).to_string());
    project.write("sdk.json", json!({"name": "wardian", "version": "1.0.0"}).to_string());
    let files = files_in(project.folder());

    for (file, words) in [("typo.json", "roperties/text/type"), ("sdk.json", "would replace the SDK")] {
        let refused = project.run(["package", "add", file]);
        assert!(!refused.succeeded(), "{refused}");
        refused.assert_says(words);
        assert_same_files(project.folder(), &files);
    }

    // Here the plugin reads the file itself.
    fs::remove_dir_all(project.folder().join("sdks/test")).unwrap();
    project.write("schemas/test.json", project.read("typo.json"));
    let files = files_in(project.folder());
    let refused = project.run(["install"]);
    assert!(!refused.succeeded(), "{refused}");
    refused.assert_says("schemas/test.json: ");
    refused.assert_says("roperties/text");
    assert_same_files(project.folder(), &files);
}
