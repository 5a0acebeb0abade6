use serde_json::json;
use wardian_project::Project;

use crate::{Folder, build, install};

const PACKAGE: &str = "[package]\nname = \"app\"\n";

fn open(folder: &Folder, program: &str, options: serde_json::Value) -> Project {
    Project::open(&folder.root, program, options.as_object().unwrap()).unwrap()
}

fn dependencies(folder: &Folder, program: &str) -> Vec<String> {
    let found = crate::dependencies(&open(folder, program, json!({})), false).unwrap();
    found.into_iter().map(|dependency| format!("{} {}", dependency.name, dependency.version)).collect()
}

async fn check_error(files: &[(&str, &str)], expected: &str) {
    let folder = Folder::with(files);
    let message = folder.message(build(&open(&folder, ".", json!({}))).await.unwrap_err());
    assert!(message.contains(expected), "{message}");
}

#[tokio::test]
async fn a_manifest_that_cannot_give_a_component_is_refused_with_help() {
    check_error(&[], "./Cargo.toml does not exist; set `main` in Pulumi.yaml").await;
    check_error(&[("Cargo.toml", "")], "./Cargo.toml names no package").await;
    check_error(&[("Cargo.toml", "[package\n")], "./Cargo.toml: TOML parse error at line 1").await;
    check_error(&[("Cargo.toml", "[workspace]\n")], "a workspace with no package of its own; set `main`").await;
    check_error(&[("Cargo.toml", PACKAGE)], "add to it:\n\n[lib]\ncrate-type = [\"cdylib\"]").await;
}

#[tokio::test]
async fn a_binary_only_has_to_exist() {
    let folder = Folder::with(&[]);
    let project = open(&folder, ".", json!({"binary": "app.wasm"}));
    let message = folder.message(build(&project).await.unwrap_err());
    assert!(message.starts_with("cannot read ./app.wasm, which `runtime.options.binary`"), "{message}");

    folder.write("app.wasm", "");
    let built = build(&project).await.unwrap();
    assert_eq!((built.component, built.files.root), (folder.path("app.wasm"), folder.root.clone()));
    assert!(wardian_languages::language_of(&project).unwrap().toolchain().is_none());

    let message = build(&open(&folder, ".", json!({"binary": "."}))).await.unwrap_err().to_string();
    assert!(message.contains("is a directory"), "{message}");
    let message = build(&open(&folder, ".", json!({"binary": "/dev/null"}))).await.unwrap_err().to_string();
    assert!(message.contains("it is not a regular file"), "{message}");
}

#[tokio::test]
async fn the_source_root_is_the_workspace_that_cargo_would_choose() {
    for (outer, inner, expected) in [
        ("members = [\"crates/*\"]", "", ""),
        ("exclude = [\"crates\"]", "", "crates/app"),
        ("exclude = [\"crates\"]\nmembers = [\"crates/app\"]", "", ""),
        ("", "[workspace]", "crates/app"),
        ("", "workspace = \"../../other\"", "other"),
    ] {
        let folder = Folder::with(&[
            ("Cargo.toml", &format!("[workspace]\n{outer}")),
            ("other/Cargo.toml", "[workspace]"),
            ("crates/app/Cargo.toml", &format!("{PACKAGE}{inner}")),
            ("crates/app/src/lib.rs", ""),
            ("app.wasm", ""),
        ]);
        let built = build(&open(&folder, "crates/app/src", json!({"binary": "app.wasm"}))).await.unwrap();
        assert_eq!(built.files.root, folder.path(expected), "{outer} {inner}");
    }
}

#[test]
fn dependencies_have_the_locked_version_or_else_the_one_asked_for() {
    let folder = Folder::with(&[
        (
            "Cargo.toml",
            r#"
            [workspace]
            package.version = "0.3.0"
            dependencies = { rand = "0.9", tags = { path = "tags" } }
            "#,
        ),
        ("tags/Cargo.toml", "[package]\nname = \"tags\"\nversion.workspace = true\n"),
        (
            "app/Cargo.toml",
            r#"
            [package]
            name = "app"
            [dependencies]
            rand.workspace = true
            tags = { workspace = true }
            [target.'cfg(target_family = "wasm")'.dependencies]
            json = { package = "serde_json", version = "1" }
            [dev-dependencies]
            insta = "1"
            "#,
        ),
    ]);
    assert_eq!(dependencies(&folder, "app"), ["rand 0.9", "serde_json 1", "tags 0.3.0"]);

    folder.write(
        "Cargo.lock",
        r#"
        [[package]]
        name = "app"
        dependencies = ["insta", "rand 0.9.2", "serde_json", "tags"]
        [[package]]
        name = "rand"
        version = "0.8.5"
        [[package]]
        name = "serde_json"
        version = "1.0.140"
        "#,
    );
    assert_eq!(dependencies(&folder, "app"), ["rand 0.9.2", "serde_json 1.0.140", "tags 0.3.0"]);
}

/// The packages here have no `cdylib`, so each build stops after the SDK is written and before cargo starts.
mod sdk {
    use std::fs::File;
    use std::time::UNIX_EPOCH;

    use super::*;

    const USES_SDK: &str = "[package]\nname = \"app\"\n[dependencies]\nwardian = { path = \"./sdks/wardian/\" }\n";

    #[tokio::test]
    async fn is_written_only_where_a_manifest_looks_for_it() {
        let folder = Folder::with(&[("Cargo.toml", "[workspace]\n"), ("app/Cargo.toml", PACKAGE)]);
        install(&open(&folder, "app", json!({}))).await.unwrap_err();
        assert!(!folder.path("sdks").exists() && !folder.path("app/sdks").exists());

        folder.write("Cargo.toml", "[workspace.dependencies]\nwardian.path = \"sdks/wardian\"\n");
        build(&open(&folder, "app", json!({}))).await.unwrap_err();
        assert!(folder.path("sdks/wardian/macros/src/lib.rs").is_file() && !folder.path("app/sdks").exists());
    }

    #[tokio::test]
    async fn install_repairs_what_differs_and_build_leaves_it() {
        let folder = Folder::with(&[("Cargo.toml", USES_SDK)]);
        let project = open(&folder, ".", json!({}));
        build(&project).await.unwrap_err();
        let original = folder.read("sdks/wardian/src/lib.rs");
        let untouched = folder.path("sdks/wardian/Cargo.toml");
        File::options().write(true).open(&untouched).unwrap().set_modified(UNIX_EPOCH).unwrap();
        folder.write("sdks/wardian/src/lib.rs", "// edited");

        build(&project).await.unwrap_err();
        assert_eq!(folder.read("sdks/wardian/src/lib.rs"), "// edited");
        install(&project).await.unwrap_err();
        assert_eq!(folder.read("sdks/wardian/src/lib.rs"), original);
        assert_eq!(untouched.metadata().unwrap().modified().unwrap(), UNIX_EPOCH);
    }

    #[cfg(unix)]
    #[tokio::test]
    async fn a_linked_copy_is_never_written_to() {
        let folder = Folder::with(&[("Cargo.toml", USES_SDK), ("sdks/mine/src/lib.rs", "// mine")]);
        std::os::unix::fs::symlink("mine", folder.path("sdks/wardian")).unwrap();
        let project = open(&folder, ".", json!({}));
        install(&project).await.unwrap_err();
        build(&project).await.unwrap_err();
        assert_eq!(folder.read("sdks/mine/src/lib.rs"), "// mine");
    }
}
