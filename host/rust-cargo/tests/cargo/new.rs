use std::fs;

use wardian_project::Toolchain;
use wardian_rust_cargo::{Rust, new_project};

use crate::Folder;

#[test]
fn makes_a_project_that_opens() {
    let folder = Folder::with(&[]);
    new_project(folder.path("deep/app")).unwrap();
    assert!(folder.read("deep/app/Pulumi.yaml").starts_with("name: app\n"));
    assert_eq!(folder.read("deep/app/.gitignore"), "/target/\n/sdks/wardian/\n");

    let dependencies = Rust.dependencies(&crate::find(folder.path("deep/app/src")), false).unwrap();
    let found: Vec<_> = dependencies.iter().map(|dependency| (&*dependency.name, &*dependency.version)).collect();
    assert_eq!(found, [("wardian", env!("CARGO_PKG_VERSION"))]);
}

#[test]
fn the_name_suits_pulumi_cargo_and_yaml() {
    let folder = Folder::with(&[]);
    for (typed, name) in [
        ("my_app-2", "my_app-2"),
        ("My  Cloud (v1.2)", "my-cloud-v1-2"),
        ("_a__b_", "a-b"),
        ("123", "project-123"),
        ("3d printers", "project-3d-printers"),
        ("True", "true-project"),
        ("async", "async-project"),
        ("proc_macro", "proc_macro-project"),
        ("wardian", "wardian-project"),
        ("pulumi", "pulumi-project"),
        ("基盤 2 east", "project-2-east"),
        ("基盤", "infrastructure"),
        ("up/down/..", "up"),
        (&"a".repeat(200), &"a".repeat(64)),
    ] {
        assert_eq!(new_project(folder.path(typed)).unwrap().name, name);
    }
}

#[test]
fn joins_an_existing_repository() {
    let folder = Folder::with(&[(".git/HEAD", ""), ("README.md", "mine"), (".gitignore", "target\r\n.env")]);
    new_project(&folder.root).unwrap();
    assert_eq!(folder.read("README.md"), "mine");
    assert_eq!(folder.read(".gitignore"), "target\r\n.env\r\n/sdks/wardian/\r\n");
}

#[test]
fn a_clash_is_refused_before_anything_is_written() {
    for (file, expected) in [
        ("src/lib.rs", ". already holds src/lib.rs; choose another folder, or move that away"),
        ("Pulumi.yml", ". already holds Pulumi.yml; choose another folder, or move that away"),
        ("sdks/wardian/notes", ". already holds sdks/wardian; choose another folder, or move that away"),
        ("sdks", "./sdks is not a folder; choose another name, or move it away"),
    ] {
        let folder = Folder::with(&[(file, "mine")]);
        assert_eq!(folder.message(new_project(&folder.root).unwrap_err()), expected);
        assert_eq!((folder.read(file).as_str(), fs::read_dir(&folder.root).unwrap().count()), ("mine", 1));
    }
}
