//! What the commands do in a Node.js project before any program runs. `tests/nodejs` has the rest.

use std::fs;
use std::os::unix::fs::symlink;

use wardian_project::doctor::on_path;

use crate::Folder;

const PROJECT_FILE: &str = "name: app\nruntime: nodejs\n";
const PACKAGE: (&str, &str) = ("package.json", r#"{"dependencies": {"@pulumi/pulumi": "^3"}}"#);
const SDK: (&str, &str) = ("node_modules/@pulumi/pulumi/package.json", "{}");

#[test]
fn new_makes_a_typescript_project_and_overwrites_nothing() {
    let folder = Folder::with(&[("2026 Shop/.gitignore", "*.log")]);
    let printed = folder.wardian(&["new", "2026 Shop", "--language", "typescript"]).ok().stdout;
    assert!(printed.starts_with("Made the project `project-2026-shop`, whose program is index.ts."), "{printed}");
    assert!(printed.contains("  cd '2026 Shop'\n  pulumi install "), "{printed}");
    assert_eq!(fs::read_to_string(folder.root.join("2026 Shop/.gitignore")).unwrap(), "*.log\n/node_modules/\n");

    let again = folder.wardian(&["new", "2026 Shop", "--language", "typescript"]);
    assert!(again.error().contains("already holds Pulumi.yaml, package.json, tsconfig.json, index.ts;"), "{again:?}");
    assert!(folder.wardian(&["check", "2026 Shop"]).error().ends_with("run `pulumi install`, or `npm install`"));
}

#[test]
fn adopt_leaves_a_project_that_cannot_start_as_it_was() {
    for (project_file, files, expected) in [
        (PROJECT_FILE, &[PACKAGE][..], "are not installed"),
        ("name: app\nruntime: { name: nodejs, options: { nodeargs: --inspect } }\n", &[PACKAGE, SDK], "`--inspect`"),
        ("name: app\nruntime: python\n", &[], "found no Python environment"),
        ("name: app\nruntime: go\n", &[], "the runtime is \"go\""),
    ] {
        let folder = Folder::with(&[files, &[("Pulumi.yaml", project_file)]].concat());
        let printed = folder.wardian(&["adopt"]);
        assert!(printed.error().contains(expected), "{printed:?}");
        assert_eq!(fs::read_to_string(folder.root.join("Pulumi.yaml")).unwrap(), project_file);
    }
}

#[test]
fn a_runtime_that_is_not_where_the_variable_says_is_an_error() {
    let folder = Folder::with(&[("Pulumi.yaml", PROJECT_FILE), PACKAGE, SDK]);
    let printed = folder.wardian_with(&["build"], &[("WARDIAN_RUNTIMES", "elsewhere")]);
    assert!(printed.error().starts_with("WARDIAN_RUNTIMES is set, but ./elsewhere/nodejs/engine.wasm does not exist"));
}

#[test]
fn the_first_use_names_the_tool_that_the_runtimes_build_lacks() {
    let folder = Folder::with(&[("Pulumi.yaml", PROJECT_FILE), PACKAGE, SDK]);
    let bin = folder.root.join("bin");
    fs::create_dir(&bin).unwrap();
    for tool in ["bash", "dirname", "mkdir"] {
        symlink(on_path(tool).unwrap(), bin.join(tool)).unwrap();
    }
    let environment = [("WARDIAN_RUNTIMES", ""), ("WARDIAN_CACHE_DIR", "cache"), ("PATH", bin.to_str().unwrap())];

    let printed = folder.wardian_with(&["check"], &environment);
    assert!(printed.stderr.contains("Building the Node.js runtime"), "{printed:?}");
    assert!(printed.error().contains("building the Node.js runtime needs `cargo`"), "{printed:?}");
    let examined = folder.wardian_with(&["doctor"], &environment).stdout;
    assert!(examined.contains("error    the Node.js runtime is not built, and `cargo`"), "{examined}");
    assert!(examined.contains("warning  `npm` does not run") && !examined.contains("Rust"), "{examined}");
}
