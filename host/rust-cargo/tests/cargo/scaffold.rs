//! The project of a converted program.

use serde_json::json;
use wardian_project::Toolchain;
use wardian_rust_cargo::{CargoProject, Rust, Scaffold};

use crate::Folder;

fn write(scaffold: &Scaffold) -> Result<(), wardian_rust_cargo::ScaffoldError> {
    let dependency = format!("pulumi-zoo = {{ path = {:?} }}\n", scaffold.dependency_path("sdks/zoo"));
    scaffold.write(&[("src/lib.rs".into(), "// converted\n".into())].into(), &dependency)
}

#[test]
fn keeps_the_originals_settings_and_adds_its_own() {
    let folder = Folder::with(&[]);
    let settings = json!({
        "name": "1 No", "description": "yes", "runtime": {"name": "yaml", "options": {"compiler": "cue"}},
        "main": "./a\\b/", "config": {"port": {"default": "80"}}, "packages": {"zoo": "../zoo"}, "backend": null,
    });
    let mut scaffold = Scaffold::new(&folder.root, &settings.to_string(), None).unwrap();
    scaffold.grant_commands(&["touch".into()]);
    scaffold.list_package("zoo", json!("zoo@1.0.0"));
    scaffold.list_package("food", json!("food@2.0.0"));
    write(&scaffold).unwrap();

    let expected = r#"name: 1 No
description: "yes"
runtime:
  name: wasm
  options:
    grants:
      commands:
      - touch
main: ./a\b/
config:
  port:
    default: "80"
packages:
  food: food@2.0.0
  zoo: ../zoo
"#;
    assert_eq!(folder.read("Pulumi.yaml"), expected);
    assert!(folder.read(".gitignore").contains("/a/b/target/\n"));
    let project = crate::find(&folder.root);
    assert_eq!(project.program_directory(), folder.path("a/b"));
    assert_eq!(CargoProject(&project).absent_crates(), [folder.path("sdks/zoo")]);
    assert!(Rust.dependencies(&project, true).unwrap().iter().any(|it| it.name == "wardian-macros"));
}

#[test]
fn changes_no_file_that_is_there() {
    let folder = Folder::with(&[("Pulumi.yaml", "name: app\nruntime: yaml\n")]);
    let scaffold = Scaffold::new(&folder.root, r#"{"name": "app"}"#, None).unwrap();
    let refusal = folder.message(write(&scaffold).unwrap_err());
    assert_eq!(refusal, ". already holds Pulumi.yaml; choose another folder with `--out`, or move that away");
    assert_eq!(std::fs::read_dir(&folder.root).unwrap().count(), 1);

    std::fs::remove_file(folder.path("Pulumi.yaml")).unwrap();
    write(&scaffold).unwrap();
    write(&scaffold).unwrap();
}

#[test]
fn main_must_be_inside_the_project() {
    for main in ["../other", "/etc", "a/../../b", "..\\other"] {
        let refusal = Scaffold::new("app".as_ref(), &json!({"main": main}).to_string(), None).unwrap_err();
        assert!(refusal.to_string().contains("outside the project"), "{main}: {refusal}");
    }
}
