//! What a new user is told of the usual mistakes, and the SDK's helpers for what every cloud program needs.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Map, Value as Json, json};
use wardian_harness::{Running, Tools, secret};

use crate::project::Project;

const PROGRAM: &str = r#"
use pulumi_test::{Echo, Gen};
use wardian::prelude::*;
use wardian::{Asset, Transform, Zip, to_json};

#[wardian::main]
async fn main(stack: Stack) -> Result<()> {
    match stack.config().require::<String>("case")?.as_str() {
        "json" => {
            let key = Output::secret("a-\"secret\"\n\u{1}é");
            stack.export("plain", to_json(object! { "b" => (1, 2.5, -0.25, true, ()), "a" => Echo::new("echo").create().id() }));
            stack.export("secret", to_json([key]));
        }
        "json of a resource" => stack.export("text", to_json(Echo::new("echo").create())),
        "folder" => {
            let files = Asset::in_folder("site/")?;
            stack.export("paths", Vec::from_iter(files.iter().map(|(key, file)| (key, file.path()))));
            stack.export("fingerprint", Asset::Text("a".into()).fingerprint()?);
        }
        "zip" => {
            let zip = Zip::of_folder("site");
            stack.export("path", zip.path());
            stack.export("sha256", zip.sha256());
        }
        "zip outside" => _ = Zip::of_folder(".."),
        "absent folder" => _ = std::fs::read_dir("pages")?,
        "region" => _ = stack.config().require::<String>("region")?,
        "tags" => {
            stack.transform(Transform::new(async |resource| {
                if resource.has_input("tags") && let Some(tags) = resource.inputs.map_mut("tags") {
                    tags.set("team", "shop");
                }
                Ok(())
            }));
            let stash = Stash::new("stash").input(1).create();
            let echo = Echo::new("echo").create();
            Resource::custom("test:index:Gen", "gen").options(|o| o.version("1.0.0").depends_on((&stash, &echo))).create();
        }
        _ => {
            let odd = Echo::new("odd").shape(Input::untyped(object! { "sides" => "many" })).create();
            let sides = odd.shape().await.known()?.value().sides();
            Stash::new("wrong").input(sides).create();
        }
    }
    _ = Gen::TYPE;
    Ok(())
}
"#;

fn schema() -> Json {
    let text = json!({"type": "string"});
    let properties = json!({"tags": {"type": "object"}, "shape": {"$ref": "#/types/test:index:Shape"}, "text": text});
    let required = Vec::from_iter((1..=9).map(|number| format!("part{number}")));
    let parts = Map::from_iter(required.iter().map(|name| (name.clone(), text.clone())));
    let mut outputs = properties.clone();
    outputs["arn"] = text;
    json!({
        "name": "test",
        "version": "1.0.0",
        "resources": {
            "test:index:Echo": {"inputProperties": properties, "properties": outputs, "required": ["shape"]},
            "test:index:Gen": {"inputProperties": parts, "requiredInputs": required},
        },
        "types": {"test:index:Shape": {"type": "object", "properties": {"sides": {"type": "integer"}}, "required": ["sides"]}},
    })
}

fn project(name: &str) -> Project {
    let project = Project::new(name);
    project.write("test.json", schema().to_string());
    project.run(["package", "add", "test.json"]).assert_ok();
    project
}

#[test]
fn a_mistake_that_does_not_compile_is_one_short_error_with_help() {
    let project = project("mistakes");
    let build = |attribute: &str, body: &str| {
        let main =
            format!("#[{attribute}]\nasync fn main(_stack: Stack) -> Result<()> {{\n    {body}\n    Ok(())\n}}\n");
        project
            .write("src/lib.rs", format!("#![allow(unused)]\nuse pulumi_test::*;\nuse wardian::prelude::*;\n{main}"));
        project.wardian(&["build"])
    };
    let echo = r#"Echo::new("a")"#;
    for (body, words) in [
        (r#"Gen::new("a").create();"#.into(), "9 required inputs of `Gen` are missing: `part1`, `part2`,"),
        (format!("Echo::new({echo}.create().id()).create();"), "an output cannot be a name"),
        (format!("{echo}.create().id().await?;"), "help: an awaited output may be unknown, so write `.await.known()?`"),
        (format!("{echo}.arn();"), "help: this is still a builder"),
        (format!("{echo}.text();"), "help: this is still a builder"),
        (format!("{echo}.options(|o| o.depends_on(&{echo})).create();"), "help: this is still a builder"),
        (
            format!("{echo}.options(|o| o.depends_on([&{echo}.create(), &Stash::new(\"b\").input(1).create()]));"),
            "as a tuple: `depends_on((&a, &b))`",
        ),
    ] {
        let refused = build("wardian::main", &body);
        refused.assert_says(words);
        assert_eq!(refused.stderr.matches("error[").count(), 1, "{refused}");
    }
    let missing = build("wardian::main", r#"Gen::new("a").create();"#);
    assert!(missing.stderr.split("error[").nth(1).unwrap().lines().count() < 10, "{missing}");
    build("tokio::main", "").assert_says("help: a program has no tokio");
}

#[test]
fn the_helpers_give_the_right_values_and_a_mistake_at_run_time_is_explained() {
    let mut project = project("helpers");
    project.write("src/lib.rs", PROGRAM);
    for (name, text) in [("site/index.html", "one"), ("site/css/main.css", "two"), ("site/run", "three")] {
        project.write(name, text);
    }
    fs::set_permissions(project.folder().join("site/run"), Permissions::from_mode(0o700)).unwrap();
    symlink("index.html", project.folder().join("site/home.html")).unwrap();
    let check = |project: &Project, case: &str| {
        project.wardian(&["check", "--config", &format!("case={case}"), "--config", "aws:region=north"])
    };

    project.config("case", "json").up().assert_ok();
    let plain = r#"{"a":"echo-id","b":[1,2.5,-0.25,true,null]}"#;
    assert_eq!(
        project.outputs(),
        json!({"plain": plain, "secret": secret(json!(["a-\"secret\"\n\u{1}é"]).to_string())})
    );
    check(&project, "json of a resource").assert_says("JSON cannot hold a resource");

    project.config("case", "folder").up().assert_ok();
    let paths = ["css/main.css", "home.html", "index.html", "run"].map(|key| json!([key, format!("site/{key}")]));
    // This is the published FNV-1a of "a".
    assert_eq!(project.outputs(), json!({"paths": paths, "fingerprint": "d228cb696f1a8caf78912b704e4a8964"}));

    project.config("case", "tags").up().assert_ok();
    let inputs = Vec::from_iter(project.resources().into_iter().map(|it| (it.name, it.inputs, it.dependencies.len())));
    let expected =
        [("stash", json!({"input": 1}), 0), ("echo", json!({"tags": {"team": "shop"}}), 0), ("gen", json!({}), 2)];
    assert_eq!(inputs, expected.map(|(name, inputs, count)| (name.to_owned(), inputs, count)));

    let broken = project.config("case", "broken schema").up();
    broken
        .assert_failed()
        .assert_says("the provider's value for `sides` does not fit its schema")
        .assert_never_says("panic");
    assert_eq!(broken.changes(), ["create odd"]);

    check(&project, "absent folder").assert_says("helpers/pages`");
    check(&project, "region").assert_says("`aws:region` is set; to read that one");
    check(&project, "zip outside").assert_says("error[denied]");
    zips_the_same_files_to_the_same_bytes(&mut project);
    project.write("site/.env", "KEY=1");
    check(&project, "zip").assert_says("`.env` files and stack state are hidden");
}

fn zips_the_same_files_to_the_same_bytes(project: &mut Project) {
    let checked = project.wardian(&["check", "--json", "--config", "case=zip"]).assert_ok();
    let predicted = serde_json::from_str::<Json>(&checked.stdout).unwrap()["exports"].take();
    assert!(!project.folder().join(".wardian").exists());
    project.config("case", "zip").up().assert_ok();
    assert_eq!(project.outputs(), predicted);
    // Stacks store this, so other bytes for the same files would update their resources.
    assert_eq!(predicted["sha256"], "b6cc97d5d08708b1a08203cb170b9bd84d14423957c3ecadc60afd5fff1779fe");

    let path = predicted["path"].as_str().unwrap();
    let list = "import hashlib, sys, zipfile; path = sys.argv[1]; print(hashlib.sha256(open(path, 'rb').read()).hexdigest()); \
                it = zipfile.ZipFile(path); print([(i.filename, oct(i.external_attr >> 16)[-3:], it.read(i)) for i in it.filelist])";
    let python = Tools::cache().join("python-packages/current/venv/bin/python");
    let listed = Running::start(project.command(python).args(["-c", list, path])).finish().assert_ok();
    let files = "('css/main.css', '644', b'two'), ('home.html', '644', b'one'), ('index.html', '644', b'one'), ('run', '755', b'three')";
    assert_eq!(listed.stdout, format!("{}\n[{files}]\n", predicted["sha256"].as_str().unwrap()));

    project.write("site/index.html", "four");
    project.up().assert_ok();
    assert_ne!(project.outputs()["path"], path);
    assert!(!project.folder().join(path).exists());
}
