use wardian_languages::{find_project, language_of};

use crate::Folder;

const CARGO: (&str, &str) = ("app/Cargo.toml", "[package]\nname = \"app\"\n[lib]\ncrate-type = [\"cdylib\"]\n");
const USES_SDK: &str = r#"{"main": "index.js", "dependencies": {"@pulumi/pulumi": "^3"}}"#;
const PACKAGE: (&str, &str) = ("app/package.json", USES_SDK);
const INDEX: (&str, &str) = ("app/index.ts", "");

fn project(runtime: &str, files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(files);
    folder.write("app/Pulumi.yaml", format!("name: app\nruntime: {runtime}\n"));
    folder
}

/// `expected` is the language's name, or else a part of the error.
#[track_caller]
fn check(runtime: &str, files: &[(&str, &str)], expected: &str) {
    let folder = project(runtime, files);
    match find_project(folder.path("app")).map(|project| language_of(&project)) {
        Ok(Ok(language)) => assert_eq!(language.name().key(), expected),
        Ok(Err(error)) => assert!(expected.contains(' ') && error.to_string().contains(expected), "{error}"),
        Err(error) => assert!(expected.contains(' ') && error.to_string().contains(expected), "{error}"),
    }
}

#[test]
fn the_files_show_the_language() {
    check("wasm", &[CARGO], "rust");
    check("wasm", &[PACKAGE], "nodejs");
    check("wasm", &[("app/package.yaml", "name: app")], "nodejs");
    check("wasm", &[("package.json", USES_SDK), INDEX], "nodejs");
    check("wasm", &[("package.json", "{}"), ("app/__main__.py", "")], "python");
    check("wasm", &[PACKAGE, INDEX, ("app/Cargo.toml", "[package]\nname = \"lambda\"\n")], "nodejs");
}

#[test]
fn a_rust_project_stays_one_beside_files_that_are_no_pulumi_program() {
    check(
        "wasm",
        &[CARGO, ("app/package.json", r#"{"main": "index.js", "dependencies": {"vite": "7"}}"#), INDEX],
        "rust",
    );
    check("wasm", &[CARGO, ("app/package.json", r#"{"devDependencies": {"@pulumi/policy": "1"}}"#)], "rust");
    check("wasm", &[CARGO, ("app/package.json", "{"), ("app/__main__.py", "")], "rust");
    check("wasm", &[CARGO, ("package.json", USES_SDK), ("index.js", "")], "rust");
    check("{ name: wasm, options: { binary: app.wasm } }", &[PACKAGE, INDEX], "rust");
}

#[test]
fn two_programs_are_a_doubt_that_the_option_settles() {
    let both = [CARGO, PACKAGE, INDEX];
    check("wasm", &both, "a program in `rust` and one in `nodejs`; say which to run, with `runtime.options.language`");
    check("wasm", &[CARGO, ("app/__main__.py", "import pulumi")], "a program in `rust` and one in `python`");
    check("{ name: wasm, options: { language: rust } }", &both, "rust");
    check("{ name: wasm, options: { language: nodejs } }", &both, "nodejs");
    check("{ name: nodejs, options: { binary: app.wasm, unknown: 1 } }", &both, "nodejs");
    check("{ name: wasm, options: { language: typescript } }", &both, "`nodejs` (for TypeScript and JavaScript)");
}

#[test]
fn nodes_options_are_only_for_node() {
    let runtime = "{ name: wasm, options: { packagemanager: pnpm } }";
    check(runtime, &[PACKAGE], "nodejs");
    check(runtime, &[CARGO], "`runtime.options.packagemanager` in Pulumi.yaml is for `nodejs`");
}
