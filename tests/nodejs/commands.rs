//! `wardian check`, `adopt` and `new` on Node.js projects, and the example.

use std::fs;

use serde_json::json;
use wardian_control::{Case, Project};
use wardian_harness::{Cli, Running, Tools};

const PROJECT_FILE: &str = "# Ours.\nname: shop\nruntime: nodejs # For now.\n";

/// It asks for something of each kind, and would stop at the first refusal.
const NEEDY: &str = r#"
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { exec } from "node:child_process";

new aws.Provider("elsewhere", {});
new pulumi.Stash("team", { input: process.env.TEAM ?? "none" });
new pulumi.Stash("site", { input: new pulumi.asset.FileArchive("../site") });
fetch("https://api.example.com/version");
exec("git describe", () => {});
if (pulumi.getStack() === "prod") {
  new pulumi.Stash("pager", { input: process.env.PAGER_KEY ?? "none" });
}
"#;

/// A project beneath the current packages, and a stack for it that has neither Node.js nor Rust on its `PATH`.
fn project(files: &[(&str, &str)]) -> (Project, Cli) {
    let project = Project::new(Case::default(), &[&[("Pulumi.yaml", PROJECT_FILE)], files].concat());
    let mut cli = Cli::for_project(project.folder());
    cli.without_rust();
    (project, cli)
}

fn project_file(cli: &Cli) -> String {
    fs::read_to_string(cli.folder().join("Pulumi.yaml")).unwrap()
}

#[test]
fn a_check_needs_no_edit_and_no_tool_and_says_that_types_are_not_checked() {
    let program =
        r#"import { Stash } from "@pulumi/pulumi"; export const size: string = 1; new Stash("a", { input: 1 });"#;
    let (_project, cli) = project(&[("index.ts", program), ("tsconfig.json", "{}")]);
    let checked = cli.wardian(&["check"]).assert_ok();
    assert!(checked.stdout.contains("note: Wardian does not check types; `npx tsc --noEmit` does\n"), "{checked}");
    assert!(checked.stdout.ends_with("Passed: 1 resource.\n"), "{checked}");
    assert_eq!(project_file(&cli), PROJECT_FILE);

    let built = cli.wardian(&["build"]).assert_ok();
    assert!(built.stdout.is_empty() && built.stderr.contains("no component of its own"), "{built}");
}

#[test]
fn the_variables_of_npm_and_of_the_cli_trip_nothing_and_the_sdks_switches_work() {
    let program = r#"
        import * as pulumi from "@pulumi/pulumi";
        console.log(`mode ${process.env.NODE_ENV}`);
        try { `${pulumi.output(1)}`; } catch { console.log("the switch is on"); }"#;
    let (_project, mut cli) = project(&[("index.ts", program)]);
    let ambient = "CI DEBUG GRPC_TRACE NODE_DEBUG NODE_PATH OTEL_SERVICE_NAME PULUMI_CONFIG PULUMI_DEBUG_PROMISE_LEAKS \
                   PULUMI_NODEJS_PARALLEL PULUMI_NODEJS_TRANSPILE_ONLY TRACEPARENT npm_config_cache npm_package_name";
    for name in ambient.split(' ') {
        cli.env(name, "1");
    }
    cli.env("NODE_ENV", "production").env("PULUMI_ERROR_OUTPUT_STRING", "true").env("NODE_OPTIONS", "--require=x");
    let checked = cli.wardian(&["check"]).assert_ok();
    assert!(checked.stdout.contains("| mode production\n    | the switch is on\n"), "{checked}");
    assert!(!checked.stdout.contains("env:"), "{checked}");
    assert!(checked.stderr.contains("NODE_OPTIONS is not applied"), "{checked}");
}

#[test]
fn serializing_a_function_needs_no_file() {
    let program = "exports.text = require('@pulumi/pulumi').runtime.serializeFunction(() => 1).then((it) => it.text);";
    let (_project, cli) = project(&[("index.js", program)]);
    let checked = cli.wardian(&["check"]).assert_ok();
    assert!(!checked.stdout.contains("Needs:"), "{checked}");
}

#[test]
fn adopt_proposes_in_one_run_the_grants_that_then_pass() {
    let (project, mut cli) = project(&[("index.ts", NEEDY), ("Pulumi.prod.yaml", ""), ("../site/index.html", "")]);
    cli.env("TEAM", "the-teams-own-value");
    let adopted = cli.wardian(&["adopt"]).assert_ok();
    let proposed = "\
runtime:
  name: wasm
  options:
    grants:
      read: [../site]
      env: [AWS_DEFAULT_REGION, AWS_REGION, TEAM, PAGER_KEY]
      http: [api.example.com]
      commands: [git]
";
    assert!(adopted.stdout.contains(proposed), "{adopted}");
    assert!(adopted.stdout.contains("only where they are: AWS_DEFAULT_REGION, AWS_REGION, PAGER_KEY\n"), "{adopted}");
    assert_eq!(project_file(&cli), PROJECT_FILE.replace("nodejs", "wasm"));

    let pasted = format!("name: shop\n{proposed}");
    project.write("Pulumi.yaml", &pasted);
    cli.wardian(&["check", "--allow-grants", "--stack", "prod"]).assert_ok();
    let again = cli.wardian(&["adopt"]).assert_ok();
    assert!(again.stdout.contains("is `wasm` already") && again.stdout.contains("no grant to add"), "{again}");
    assert_eq!(project_file(&cli), pasted);
}

#[test]
fn adopt_gives_the_program_nothing_and_shows_what_else_is_wrong() {
    let program = r#"
        const fs = require("node:fs");
        try { fs.writeFileSync("out/written", ""); } catch {}
        let text;
        try { text = fs.readFileSync("../private", "utf8"); } catch {}
        setTimeout(() => { throw new Error(`it has ${text}`); });
        if (require("@pulumi/pulumi").getStack() === "prod") fetch(`https://${process.env.TOKEN}.example.com`);"#;
    let (project, mut cli) = project(&[("index.js", program), ("out/kept", ""), ("../private", "a private text")]);
    project.write("Pulumi.dev.yaml", "");
    project.write("Pulumi.prod.yaml", "");
    let adopted = cli.env("TOKEN", "a-private-value").wardian(&["adopt"]);
    assert_eq!(adopted.status.code(), Some(1), "{adopted}");
    assert!(adopted.stdout.contains("it has undefined"), "{adopted}");
    assert!(adopted.stdout.contains("http: [undefined.example.com]"), "{adopted}");
    assert!(adopted.stdout.contains("read: [../private]\n      write: [out]\n      env: [TOKEN]\n"), "{adopted}");
    assert!(!project.folder().join("out/written").exists());
}

#[test]
fn adopt_names_the_language_of_a_project_that_has_two_programs() {
    let cargo = "[package]\nname = \"next\"\n[lib]\ncrate-type = [\"cdylib\"]\n";
    let (_project, cli) = project(&[("index.js", "exports.size = 3;"), ("Cargo.toml", cargo)]);
    cli.wardian(&["adopt"]).assert_ok();
    assert!(project_file(&cli).contains("runtime: { name: wasm, options: { language: nodejs } } # For now.\n"));
    cli.up().assert_ok();
    assert_eq!(cli.outputs(), json!({"size": 3}));
}

#[test]
fn a_new_project_has_the_right_types_and_deploys() {
    let (project, cli) = project(&[]);
    cli.wardian(&["new", "made", "--language", "typescript"]).assert_ok();
    let mut cli = Cli::for_project(project.folder().join("made"));
    cli.config("name", "Ada").up().assert_ok().assert_changes(&["create audience", "create greeting", "create token"]);
    assert_eq!(cli.outputs()["greeting"], "Hello, Ada!");
    check_types(&cli);
}

#[test]
fn the_example_has_the_right_types_and_deploys() {
    let example = Tools::checkout().join("examples/typescript");
    let project = Project::new(Case::default(), &[]);
    for file in ["Pulumi.yaml", "package.json", "tsconfig.json", "index.ts", "site.ts"] {
        project.write(file, &fs::read_to_string(example.join(file)).unwrap());
    }
    let mut cli = Cli::for_project(project.folder());
    cli.without_rust().config("sites", json!(["docs"])).secret("token", "tk-5d1e90c3");
    cli.up().assert_ok().assert_never_says("warning: [");
    let (resources, outputs) = cli.stored();
    assert_eq!(resources.len(), 4);
    let authorization = wardian_harness::secret("Bearer tk-5d1e90c3");
    assert_eq!(outputs, json!({"urls": ["https://docs.example.com/"], "authorization": authorization}));
    assert!(!cli.checkpoint().contains("tk-5d1e90c3"));
    cli.run(["up", "--yes", "--expect-no-changes"]).assert_ok();
    check_types(&cli);
}

fn check_types(cli: &Cli) {
    let compiler = wardian_control::Packages::Current
        .folder(wardian_control::Language::Nodejs)
        .join("node_modules/typescript/bin/tsc");
    let mut command = cli.command(wardian_control::node_executable());
    Running::start(command.arg(compiler).args(["--noEmit", "--types", "node"])).finish().assert_ok();
}
