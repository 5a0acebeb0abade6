use wardian_project::Language;

use super::{Folder, PROJECT_FILE, project_in};
use crate::Nodejs;

use crate::project::NodeProject;

const USES_SDK: &str = r#"{"dependencies": {"@pulumi/pulumi": "^3"}}"#;

fn with_options(options: &str) -> String {
    format!("name: app\nruntime: {{ name: nodejs, options: {options} }}\n")
}

fn setting(folder: &Folder, project: &str, name: &str) -> Option<String> {
    let settings = NodeProject::open(&project_in(folder, project)).unwrap().settings().unwrap();
    settings.get(name).map(|value| folder.message(value))
}

#[track_caller]
fn check_error(files: &[(&str, &str)], expected: &str) {
    let folder = Folder::with(&[&[("Pulumi.yaml", PROJECT_FILE)], files].concat());
    let message = folder.message(NodeProject::examine(&project_in(&folder, ".")).unwrap_err());
    assert!(message.contains(expected), "{message}");
}

#[test]
fn upstreams_options_become_settings() {
    for (options, name, expected) in [
        ("{}", "typescript", Some("true")),
        ("{ tsconfig: '', nodeargs: null, unknown: 1 }", "tsconfig", None),
        ("{ typescript: false }", "typescript", Some("false")),
        ("{ typescript: false, nodeargs: --import tsx }", "typescript", Some("true")),
        ("{ tsconfig: deploy.json }", "tsconfig", Some("deploy.json")),
        ("{ nodeargs: -r dotenv/config -r ./setup }", "preload", Some("dotenv/config\n./setup")),
    ] {
        let folder =
            Folder::with(&[("Pulumi.yaml", &with_options(options)), ("package.json", "{}"), ("deploy.json", "")]);
        assert_eq!(setting(&folder, ".", name).as_deref(), expected, "{options}");
    }
}

#[test]
fn the_entry_is_the_file_that_main_names() {
    for (main, expected) in [("''", "."), ("src", "."), ("src/stack.ts", "stack.ts"), ("./top.js", "top.js")] {
        let project_file = format!("{PROJECT_FILE}main: {main}\n");
        let folder = Folder::with(&[
            ("Pulumi.yaml", &project_file),
            ("package.json", "{}"),
            ("src/stack.ts", ""),
            ("top.js", ""),
        ]);
        assert_eq!(setting(&folder, ".", "entry").as_deref(), Some(expected), "{main}");
    }
}

#[test]
fn the_source_root_is_the_workspace_that_has_the_package() {
    for (file, expected) in [
        (("package.json", r#"{"workspaces": ["./apps/*/"]}"#), "."),
        (("package.json", r#"{"workspaces": {"packages": ["**"]}}"#), "."),
        (("pnpm-workspace.yaml", "packages:\r\n  - 'apps/**'\r\n"), "."),
        (("pnpm-workspace.yaml", "packages: [apps/*, '!apps/infra']"), "./apps/infra"),
        (("package.json", r#"{"workspaces": ["*"]}"#), "./apps/infra"),
        (("package.json", "not JSON"), "./apps/infra"),
    ] {
        let folder = Folder::with(&[("apps/infra/Pulumi.yaml", PROJECT_FILE), ("apps/infra/package.json", "{}"), file]);
        assert_eq!(setting(&folder, "apps/infra", "source-root").as_deref(), Some(expected), "{file:?}");
    }
}

#[test]
fn packages_that_are_missing_get_the_command_that_installs_them() {
    check_error(
        &[("package.json", USES_SDK)],
        "./package.json are not installed; run `pulumi install`, or `npm install`",
    );
    check_error(
        &[("package.json", USES_SDK), ("node_modules/a/package.json", "{}"), ("yarn.lock", "")],
        "`yarn install`",
    );
    check_error(&[("package.yaml", "dependencies: { '@pulumi/aws': ^7 }")], "`pnpm install`");
    check_error(&[("package.json", r#"{"packageManager": "pnpm@10.4.1"}"#)], "run `pnpm add @pulumi/pulumi`");
    check_error(&[("package.json", USES_SDK), (".pnp.cjs", "")], "put `nodeLinker: node-modules` in .yarnrc.yml");
    check_error(
        &[("package.json", "{\"a\": 1,}")],
        "./package.json: it is not a JSON object: trailing comma at line 1",
    );
}

#[test]
fn a_bad_option_is_named() {
    for (options, expected) in [
        ("{ typescript: sometimes }", "`runtime.options.typescript` in Pulumi.yaml is \"sometimes\""),
        ("{ packagemanager: deno }", "must be `auto`, `npm`, `pnpm`, `yarn` or `bun`"),
        ("{ tsconfig: gone.json }", "names ./gone.json, which is not a file"),
        ("{ nodeargs: [--no-warnings] }", "`runtime.options.nodeargs` in Pulumi.yaml is a list"),
        ("{ nodeargs: --inspect }", "`runtime.options.nodeargs` in Pulumi.yaml has `--inspect`, which"),
    ] {
        check_error(&[("Pulumi.yaml", &with_options(options)), ("package.json", "{}")], expected);
    }
}

#[test]
fn the_command_that_checks_types_fits_the_project() {
    for (options, files, expected) in [
        ("{}", &["index.js"][..], None),
        ("{}", &["index.ts"], Some("npx tsc --noEmit index.ts")),
        ("{}", &["tsconfig.json", "pnpm-lock.yaml"], Some("pnpm exec tsc --noEmit")),
        (
            "{ packagemanager: yarn, tsconfig: my config.json }",
            &[],
            Some("yarn tsc --noEmit --project 'my config.json'"),
        ),
    ] {
        let project_file = with_options(options);
        let mut all = vec![("Pulumi.yaml", project_file.as_str()), ("package.json", "{}")];
        all.extend(files.iter().map(|name| (*name, "")));
        let folder = Folder::with(&all);
        assert_eq!(Nodejs.type_check_command(&project_in(&folder, ".")).as_deref(), expected);
    }
}
