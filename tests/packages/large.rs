//! A large package, whose crate has the code of only what the program asks for.

use std::fs;

use serde_json::{Map, Value as Json, json};
use wardian_harness::{Finished, Running};

use crate::project::{Project, files_in};

const PROGRAM: &str = r#"
use pulumi_zoo as zoo;
use wardian::prelude::*;

#[wardian::main]
async fn main(_: Stack) -> Result<()> {
    zoo::north::Pen7::new("lions").fence(zoo::north::Fence7::new().height(3)).create();
    // MORE
    Ok(())
}
"#;

/// Two modules with the same 100 names, each resource with a type of its own. `Maze` holds a chain of 400 types.
fn schema() -> Json {
    let reference = |token: &str| json!({"$ref": format!("#/types/{token}")});
    let mut resources = Map::new();
    let mut types = Map::new();
    for module in ["north", "south"] {
        for number in 0..100 {
            let fence = format!("zoo:{module}:Fence{number}");
            let pen = json!({"description": "Holds animals.", "inputProperties": {"fence": reference(&fence)}});
            resources.insert(format!("zoo:{module}:Pen{number}"), pen);
            types.insert(fence, json!({"type": "object", "properties": {"height": {"type": "integer"}}}));
        }
    }
    for number in 0..400 {
        let next = reference(&format!("zoo:index:Turn{}", 399.min(number + 1)));
        types.insert(format!("zoo:index:Turn{number}"), json!({"type": "object", "properties": {"next": next}}));
    }
    resources.insert("zoo:index:Maze".into(), json!({"inputProperties": {"start": reference("zoo:index:Turn0")}}));
    json!({"name": "zoo", "version": "1.0.0", "resources": resources, "types": types})
}

fn project(name: &str) -> Project {
    let project = Project::new(name);
    project.write("zoo.json", schema().to_string());
    project.run(["package", "add", "zoo.json"]).assert_ok().assert_says("only those items that the program names");
    fs::remove_file(project.folder().join("zoo.json")).unwrap();
    project
}

/// The items that have code.
fn written(project: &Project) -> Vec<String> {
    let files = files_in(&project.folder().join("sdks/zoo/src")).into_keys();
    let modules = files.filter_map(|path| Some(path.to_str()?.strip_suffix(".rs")?.to_owned()));
    modules.filter(|name| !["lib", "plugin"].contains(&name.as_str())).collect()
}

fn with_more(project: &Project, code: &str) {
    project.write("src/lib.rs", PROGRAM.replace("// MORE", code));
}

fn cargo_check(project: &Project) -> Finished {
    Running::start(project.command("cargo").arg("check")).finish()
}

#[test]
fn each_build_writes_what_the_program_names_or_enables_and_no_more() {
    let project = project("naming-items");
    assert_eq!(written(&project), [""; 0]);
    assert!(project.read("sdks/zoo/src/lib.rs").contains("/// Holds animals.\n    pub struct Pen7;"));

    with_more(&project, "");
    project.build();
    assert_eq!(written(&project), ["north/fence7", "north/pen7"]);

    // A type that reaches hundreds of others comes only when it is named.
    with_more(&project, r#"zoo::Maze::new("hedges").create();"#);
    project.build();
    assert_eq!(written(&project), ["maze", "north/fence7", "north/pen7"]);
    with_more(&project, r#"zoo::Maze::new("hedges").start(zoo::Turn0::new()).create();"#);
    project.build();
    assert_eq!(written(&project), ["maze", "north/fence7", "north/pen7", "turn0"]);
    project.lint();

    with_more(&project, "");
    let features = r#""sdks/zoo", features = ["south-pen1"] }"#;
    project.write("Cargo.toml", project.read("Cargo.toml").replace(r#""sdks/zoo" }"#, features));
    project.build();
    assert_eq!(written(&project), ["north/fence7", "north/pen7", "south/fence1", "south/pen1"]);
    project.write("Cargo.toml", project.read("Cargo.toml").replace("south-pen1", "south"));
    project.build();
    assert_eq!(written(&project).len(), 202);
}

#[test]
fn a_fresh_clone_builds_with_plain_cargo_which_writes_more_as_it_is_named() {
    let project = project("plain-cargo");
    assert!(project.read("sdks/zoo/.gitignore").contains("/src/"));
    let sources = project.folder().join("sdks/zoo/src");
    fs::remove_dir_all(&sources).unwrap();
    with_more(&project, "");
    let without_wardian =
        Running::start(project.command("cargo").arg("check").env("WARDIAN_EXECUTABLE", "absent")).finish();
    assert!(!without_wardian.succeeded());
    without_wardian.assert_says("cannot run `wardian`, which writes this crate's code");

    cargo_check(&project).assert_ok();
    with_more(&project, r#"zoo::south::Pen2::new("owls").create();"#);
    let checked = cargo_check(&project).assert_ok();
    assert!(!checked.stderr.contains("warning"), "{checked}");
    assert!(written(&project).contains(&"south/pen2".to_owned()));

    fs::remove_dir_all(&sources).unwrap();
    project.write("sdks/zoo/schema.json.gz", "not gzip");
    let refused = project.wardian(&["build"]);
    refused.assert_says("schema.json.gz: it is damaged");
}

#[test]
fn the_members_of_a_workspace_share_the_crate_and_keep_each_others_items() {
    let project = project("sharing-items");
    with_more(&project, "");
    let dependencies = "[dependencies]\npulumi-zoo = { path = \"../sdks/zoo\" }\n";
    project.write("birds/Cargo.toml", format!("[package]\nname = \"birds\"\nedition = \"2024\"\n{dependencies}"));
    project.write("birds/src/lib.rs", "pub use pulumi_zoo::south::Pen9 as Aviary;\n");
    project.write(
        "Cargo.toml",
        project.read("Cargo.toml").replace("[workspace]\n", "[workspace]\nmembers = [\"birds\"]\n"),
    );
    project.build();
    assert!(["north/pen7", "south/pen9"].iter().all(|item| written(&project).contains(&(*item).to_owned())));
}
