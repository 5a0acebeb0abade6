//! `wardian check`, `adopt` and `new` on Python projects, and the example.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;
use wardian_control::{Case, Project, assert_says};
use wardian_harness::{Cli, Tools};

const PROJECT_FILE: &str =
    "# Ours.\nname: shop\nruntime:\n  name: python # For now.\n  options:\n    virtualenv: venv\n";

/// It asks for something of each kind, and would stop at the first refusal.
const NEEDY: &str = r#"
import os, subprocess, pulumi, pulumi_aws as aws, requests

aws.Provider("elsewhere")
pulumi.Stash("team", input=os.getenv("TEAM", "none"))
site = pulumi.Stash("site", input=pulumi.FileArchive("../site"))
if pulumi.get_stack() == "prod":
    pulumi.Stash("pager", input=os.getenv("PAGER_KEY", "none"))
    subprocess.run(["git", "describe"])
else:
    requests.get("https://api.example.com/version")
"#;

/// A project whose `venv` is the current packages, and a stack for it that has no Rust on its `PATH`.
fn project(files: &[(&str, &str)]) -> (Project, Cli) {
    let project = Project::new(Case::python(), &[&[("Pulumi.yaml", PROJECT_FILE)], files].concat());
    symlink(project.case.package_set().join("venv"), project.folder().join("venv")).unwrap();
    let mut cli = Cli::for_project(project.folder());
    cli.without_rust();
    (project, cli)
}

fn project_file(cli: &Cli) -> String {
    fs::read_to_string(cli.folder().join("Pulumi.yaml")).unwrap()
}

#[test]
fn a_check_needs_no_edit_and_the_usual_variables_trip_nothing() {
    let program = "import httpx, jinja2, pulumi, pydantic, requests, yaml\npulumi.Stash('a', input=1)";
    let (_project, mut cli) = project(&[("__main__.py", program)]);
    let ambient = "CI CONDA_PREFIX GRPC_TRACE HTTPS_PROXY OTEL_SERVICE_NAME PULUMI_CONFIG PYTHONUNBUFFERED TERM \
                   TRACEPARENT USER VIRTUAL_ENV";
    for name in ambient.split(' ') {
        cli.env(name, "1");
    }
    let checked = cli.wardian(&["check"]).assert_ok();
    assert!(checked.stdout.ends_with("Passed: 1 resource.\n") && !checked.stdout.contains("env:"), "{checked}");
    assert_eq!(project_file(&cli), PROJECT_FILE);
}

#[test]
fn a_check_finds_a_native_extension_and_a_thread() {
    for (line, words) in [
        ("from cryptography import x509", "the package `cryptography` has native code"),
        ("import threading; threading.Timer(1, print).start()", "a thread, which `threading` starts"),
    ] {
        let (_project, cli) = project(&[("__main__.py", "import helpers"), ("helpers.py", &format!("\n{line}\n"))]);
        let checked = cli.wardian(&["check"]);
        assert_eq!(checked.status.code(), Some(1), "{checked}");
        assert_says(&checked.stdout, &[words, "--> helpers.py:2:", "File \"__main__.py\", line 1"]);
    }
}

#[test]
fn adopt_proposes_in_one_run_the_grants_that_then_pass() {
    let stacks = [("Pulumi.dev.yaml", ""), ("Pulumi.prod.yaml", "")];
    let (project, mut cli) = project(&[("__main__.py", NEEDY), ("../site/index.html", ""), stacks[0], stacks[1]]);
    let adopted = cli.env("TEAM", "the-teams-own-value").wardian(&["adopt"]).assert_ok();
    let grants = "    grants:
      read: [../site]
      env: [AWS_DEFAULT_REGION, AWS_REGION, NETRC, TEAM, PAGER_KEY]
      http: [api.example.com]
      commands: [git]
";
    assert_says(&adopted.stdout, &[grants]);
    let moved = PROJECT_FILE.replace("python", "wasm");
    assert_eq!(project_file(&cli), moved);

    project.write("Pulumi.yaml", &(moved + grants));
    cli.wardian(&["check", "--allow-grants", "--stack", "prod"]).assert_ok();
}

#[test]
fn a_command_inherits_a_variable_that_the_program_may_not_read() {
    let program = r#"
import os, subprocess, pulumi
from unittest import mock

def export(name, **options):
    printed = subprocess.run(["/usr/bin/printenv", "TOKEN", "ZONE", "GONE"], capture_output=True, text=True, **options)
    pulumi.export(name, printed.stdout.split())

del os.environ["GONE"]
export("inherited")
export("copied", env=os.environ.copy() | {"ZONE": "a"})
with mock.patch.dict(os.environ, ZONE="b"):
    export("patched")
export("restored")
"#;
    let manifest = PROJECT_FILE.replace("python", "wasm") + "    grants: { commands: [/usr/bin/printenv] }\n";
    let (_project, mut cli) = project(&[("__main__.py", program), ("Pulumi.yaml", &manifest)]);
    cli.env("TOKEN", "tk").env("GONE", "1").up().assert_ok();
    let expected = json!({"inherited": ["tk"], "copied": ["tk", "a"], "patched": ["tk", "b"], "restored": ["tk"]});
    assert_eq!(cli.outputs(), expected);
}

#[test]
fn a_new_project_deploys() {
    let (project, cli) = project(&[]);
    cli.wardian(&["new", "made", "--language", "python"]).assert_ok();
    symlink("../venv", project.folder().join("made/venv")).unwrap();
    let mut cli = Cli::for_project(project.folder().join("made"));
    cli.config("name", "Åda").up().assert_ok().assert_changes(&["create audience", "create greeting", "create token"]);
    assert_eq!(cli.outputs()["greeting"], "Hello, Åda!");
}

#[test]
fn the_example_deploys() {
    let (project, _) = project(&[]);
    for file in ["Pulumi.yaml", "__main__.py", "website.py"] {
        project.write(file, &fs::read_to_string(Tools::checkout().join("examples/python").join(file)).unwrap());
    }
    let mut cli = Cli::for_project(project.folder());
    cli.config("sites", json!(["docs"])).secret("token", "tk-5d1e90c3");
    cli.up().assert_ok().assert_never_says("warning: [");
    let authorization = wardian_harness::secret("Bearer tk-5d1e90c3");
    assert_eq!(cli.stored().1, json!({"urls": ["https://docs.example.com/"], "authorization": authorization}));
    assert!(!cli.checkpoint().contains("tk-5d1e90c3"));
    cli.run(["up", "--yes", "--expect-no-changes"]).assert_ok();
}

#[test]
fn adopt_finds_a_variable_that_the_program_reaches_by_listing() {
    let program =
        "import os, pulumi\nfor name, value in os.environ.items():\n    if name.startswith('APP_'): print(value)";
    let (_project, mut cli) = project(&[("__main__.py", program)]);
    cli.env("APP_SIZE", "3").wardian(&["adopt"]).assert_ok().assert_says("env: [APP_SIZE]");
}

#[test]
fn a_library_may_search_the_variables_and_the_distributions_with_no_grant() {
    // pydantic-settings does both. A traceback has the runtime's own frames.
    let program = "\
import importlib.metadata, os, pulumi, traceback
traceback.format_stack()
found = {name.lower(): value for name, value in os.environ.items() if not value == None}
print('app_size' in found, any(it.name == 'pulumi' for it in importlib.metadata.distributions()))
pulumi.Stash('a', input=1)";
    let (_project, mut cli) = project(&[("__main__.py", program)]);
    let checked = cli.env("APP_SIZE", "3").wardian(&["check"]).assert_ok();
    assert!(checked.stdout.contains("| True True\n") && !checked.stdout.contains("read:"), "{checked}");
}
