//! `pulumi install` and `pulumi package add`, with the real CLI and real package managers.
//!
//! Only local packages are installed, so no registry is asked. The SDK comes from the package set above the project.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;
use wardian_control::{Case, Project, node_executable};
use wardian_harness::{Cli, Tools};

const OFFLINE: [(&str, &str); 3] =
    [("npm_config_offline", "true"), ("npm_config_update_notifier", "false"), ("npm_config_store_dir", "../store")];

const YARN_CLASSIC: &str = "yarn/bin/yarn.js";
const YARN_MODERN: &str = "@yarnpkg/cli-dist/bin/yarn.js";
const YARN_SETTINGS: &str = "enableNetwork: false\nenableTelemetry: false\nenableImmutableInstalls: false\n";

/// A workspace in which the program uses a sibling, which uses another. `link` is how a member names a member.
fn workspace(link: &str, files: &[(&str, &str)]) -> Project {
    let package = |name: &str, dependencies| {
        let scripts = json!({"postinstall": "echo >../../script-ran"});
        json!({"name": name, "version": "1.0.0", "main": "index.ts", "scripts": scripts, "dependencies": dependencies})
            .to_string()
    };
    let root = json!({"name": "root", "private": true, "workspaces": ["apps/*", "libraries/*"]}).to_string();
    let own = [
        ("package.json", root.as_str()),
        ("tsconfig.base.json", "{\n  // Shared.\n  \"compilerOptions\": { \"target\": \"es2022\" },\n}"),
        ("private.txt", "not code"),
        ("apps/infra/Pulumi.yaml", "name: infra\nruntime: wasm\n"),
        ("apps/infra/package.json", &package("infra", json!({"@shop/tags": link}))),
        ("apps/infra/tsconfig.json", r#"{"extends": "../../tsconfig.base.json"}"#),
        ("apps/infra/index.ts", r#"import { tag } from "@shop/tags"; export const label: string = tag("web");"#),
        ("libraries/tags/package.json", &package("@shop/tags", json!({"@shop/names": link}))),
        (
            "libraries/tags/index.ts",
            r#"import { team } from "@shop/names"; export const tag = (to: string) => team + to;"#,
        ),
        ("libraries/names/package.json", &package("@shop/names", json!({}))),
        ("libraries/names/index.ts", r#"export const team: string = "shop-";"#),
    ];
    Project::new(Case::default(), &[&own, files].concat())
}

/// A stack whose `PATH` has Node.js, and as `name` this script of the pinned package managers.
fn stack_with(project: &Project, name: &str, script: &str) -> Cli {
    let mut cli = Cli::for_project(project.folder().join("apps/infra"));
    let script = match name {
        "npm" => node_executable().with_file_name("npm"),
        _ => Tools::cache().join("node-packages/managers/node_modules").join(script),
    };
    assert!(script.is_file(), "{} is missing: run `make setup`", script.display());
    symlink(script, cli.scratch("bin").join(name)).unwrap();
    symlink(node_executable(), cli.scratch("bin/node")).unwrap();
    let home = cli.scratch("user");
    fs::create_dir(&home).unwrap();
    cli.env("HOME", home);
    for (name, value) in OFFLINE {
        cli.env(name, value);
    }
    cli
}

fn installs_and_deploys(project: &Project, cli: &Cli) {
    cli.run(["install"]).assert_ok();
    assert!(!project.folder().join("script-ran").exists());
    cli.up().assert_ok();
    assert_eq!(cli.outputs(), json!({"label": "shop-web"}));

    // A report quotes a sibling's source, and the rest of the workspace stays closed.
    let nosy = "import { readFileSync } from 'fs';\nexport const team = readFileSync('../../private.txt', 'utf8');\n";
    project.write("libraries/names/index.ts", nosy);
    let checked = cli.wardian(&["check"]);
    for expected in ["may not read", "--> libraries/names/index.ts:2:", "export const team = readFileSync("] {
        assert!(!checked.succeeded() && checked.stdout.contains(expected), "{checked}");
    }
}

#[test]
fn an_npm_workspace() {
    let project = workspace("*", &[]);
    let cli = stack_with(&project, "npm", "");
    installs_and_deploys(&project, &cli);

    let about = cli.run(["about", "--json"]).assert_ok();
    let about: serde_json::Value = serde_json::from_str(&about.stdout).unwrap();
    assert_eq!(about["dependencies"], json!([{"name": "@shop/tags", "version": "1.0.0"}]));
    assert!(about["runtime"]["npm"].is_string(), "{about}");
}

#[test]
fn a_pnpm_workspace() {
    let project = workspace("workspace:*", &[("pnpm-workspace.yaml", "packages: [apps/*, libraries/*]\n")]);
    installs_and_deploys(&project, &stack_with(&project, "pnpm", "pnpm/bin/pnpm.cjs"));
}

#[test]
fn a_yarn_classic_workspace() {
    let settings = "disable-self-update-check true\n--install.offline true\n";
    let project = workspace("1.0.0", &[("yarn.lock", ""), (".yarnrc", settings)]);
    installs_and_deploys(&project, &stack_with(&project, "yarn", YARN_CLASSIC));
}

#[test]
fn a_modern_yarn_workspace_works_once_it_has_node_modules() {
    let project = workspace("workspace:*", &[("yarn.lock", ""), (".yarnrc.yml", YARN_SETTINGS)]);
    let cli = stack_with(&project, "yarn", YARN_MODERN);
    let refused = cli.run(["install"]);
    assert!(!refused.succeeded() && refused.text().contains("put `nodeLinker: node-modules`"), "{refused}");

    project.write(".yarnrc.yml", &format!("{YARN_SETTINGS}nodeLinker: node-modules\n"));
    installs_and_deploys(&project, &cli);
}

#[test]
fn a_package_manager_that_is_missing_or_fails_is_named() {
    let project = workspace("*", &[("pnpm-lock.yaml", "")]);
    let mut cli = Cli::for_project(project.folder().join("apps/infra"));
    let missing = cli.without_rust().run(["install"]);
    assert!(!missing.succeeded() && missing.text().contains("`pnpm` does not run"), "{missing}");

    write_script(&cli, "pnpm", "echo 'no such version' >&2; exit 3");
    let failed = cli.run(["install"]);
    assert!(failed.text().contains("no such version") && failed.text().contains("(exit status: 3)"), "{failed}");
}

#[test]
fn adding_a_package_is_handed_to_pulumis_own_host_and_needs_no_install_script() {
    let program = r#"import * as farm from "@pulumi/farm"; export const kind = farm.Breed.Jersey;"#;
    let breed = json!({"type": "string", "enum": [{"name": "Jersey", "value": "jersey"}]});
    let schema = json!({"name": "farm", "version": "1.2.0", "types": {"farm:index:Breed": breed}}).to_string();
    let files = [("Pulumi.yaml", "name: shop\nruntime: wasm\n"), ("index.ts", program), ("farm.json", &schema)];
    let project = Project::new(Case::default(), &files);
    let cli = Cli::for_project(project.folder());
    let add = || cli.run(["package", "add", "./farm.json"]);
    let refused = add();
    assert!(!refused.succeeded() && refused.text().contains("`pulumi-language-nodejs`, which is neither"), "{refused}");

    let host = Tools::cache().join("stand-ins/pulumi-language-nodejs");
    symlink(host, cli.scratch("bin/pulumi-language-nodejs")).unwrap();
    // The real npm would fetch the generated SDK's dependencies.
    write_script(&cli, "npm", "mkdir -p node_modules/@pulumi && ln -s ../../sdks/farm node_modules/@pulumi/farm");
    let added = add().assert_ok();
    assert!(added.text().contains("Import the SDK from \"@pulumi/farm\""), "{added}");
    assert!(project.folder().join("sdks/farm/index.ts").is_file() && !project.folder().join("sdks/farm/bin").exists());
    let checked = cli.wardian(&["check", "--json"]).assert_ok();
    let checked: serde_json::Value = serde_json::from_str(&checked.stdout).unwrap();
    assert_eq!(checked["exports"], json!({"kind": "jersey"}));
}

fn write_script(cli: &Cli, name: &str, commands: &str) {
    let path = cli.scratch("bin").join(name);
    fs::write(&path, format!("#!/bin/sh\n{commands}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}
