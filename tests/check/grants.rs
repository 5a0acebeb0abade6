//! What a check allows, and what it says that a program needs.

use std::io::ErrorKind;
use std::net::TcpListener;
use std::{fs, os};

use serde_json::{Value as Json, json};
use wardian_harness::program;

use crate::{PROGRAM, assert_says, check, findings, json, project, write};

/// Each need as `grant entry`, with whether it was allowed.
fn needs(document: &Json) -> Vec<(String, bool)> {
    let need = |it: &Json| (format!("{} {}", it["grant"], it["entry"]).replace('"', ""), it["allowed"] == true);
    document["needs"].as_array().unwrap().iter().map(need).collect()
}

#[test]
fn a_projects_grants_count_only_when_allowed_and_nothing_is_performed() {
    let mut cli = project();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let (host, shared) = (server.local_addr().unwrap().to_string(), cli.scratch("shared"));
    fs::create_dir(&shared).unwrap();
    fs::write(shared.join("motd"), "hello").unwrap();
    cli.config("case", "needs").config("url", format!("http://{host}/")).config("file", "../shared/motd");
    cli.option("grants", json!({"http": [host], "commands": ["touch"], "env": ["SHOP_MODE"], "read": ["../shared"]}));
    cli.option("report-dir", "reports").env("SHOP_MODE", "fast");

    let ignored = json(&check(&cli, &["--json"]));
    let all = [
        format!("read {}", shared.join("motd").display()),
        "env SHOP_MODE".into(),
        format!("http {host}"),
        "commands touch".into(),
    ];
    assert_eq!(needs(&ignored), all.clone().map(|need| (need, false)));
    assert_eq!(findings(&ignored), ["error[denied]"; 4]);
    assert!(ignored["notes"][0].as_str().unwrap().contains("--allow-grants"));

    let chosen = json(&check(&cli, &["--json", "--grant", "env=SHOP_MODE", "--grant", "read=../shared"]));
    assert_eq!(findings(&chosen), ["error[denied]"; 2]);

    // With a path, a command that was run would be found.
    let mut command = cli.command(wardian_harness::Tools::wardian());
    let allowed = json(&wardian_harness::Running::start(command.args(["check", "--json", "--allow-grants"])).finish());
    let unknown = json!({"$wardian": "unknown"});
    assert_eq!(allowed["exports"], json!({"file": "hello", "variable": "fast", "page": unknown, "touched": unknown}));
    let used = [format!("read {}", shared.display())].into_iter().chain(all[1..].iter().cloned());
    assert_eq!(needs(&allowed), Vec::from_iter(used.map(|need| (need, true))));
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert!(!cli.folder().join("touched").exists() && !cli.folder().join("reports").exists());
}

#[test]
fn the_operators_policy_caps_the_project_and_the_caller() {
    let mut cli = project();
    let policy = cli.scratch("policy.yaml");
    fs::write(&policy, "grants: {providers: [cloud]}\nlimits: {resources: 20}\n").unwrap();
    cli.env("WARDIAN_POLICY", policy)
        .option("grants", json!({"env": ["HOME"]}))
        .option("limits", json!({"resources": 50}));

    assert_says(&check(&cli, &[]), 1, "providers: cloud, cloud@2.1.0, kube (denied)");
    assert_says(&check(&cli, &["--allow-grants"]), 2, "Pulumi.yaml asks for `HOME` under `grants.env`");
    assert_says(&check(&cli, &["--grant", "env=USER"]), 2, "`--grant` asks for `USER` under `grants.env`");
    cli.option("limits", json!({"resources": 3}));
    assert_says(&check(&cli, &[]), 1, "the program declares more than 3 resources");
}

#[test]
fn a_limit_that_the_policy_leaves_empty_is_an_error() {
    let mut cli = project();
    let policy = cli.scratch("policy.yaml");
    fs::write(&policy, "limits:\n  resources:\n").unwrap();
    cli.env("WARDIAN_POLICY", policy);
    assert_says(&check(&cli, &[]), 2, "policy.yaml is empty, but must be a whole number");
    cli.up().assert_failed().assert_says("`limits.resources` in").assert_changes(&[]);
}

#[test]
fn a_component_has_only_the_project_that_it_is_given() {
    let (mut cli, component) = (project(), program(PROGRAM));
    cli.config("case", "needs").config("url", "http://127.0.0.1:1/").config("file", "notes.txt");
    write(&cli, "notes.txt", "ours");
    let allowed = [
        component.to_str().unwrap(),
        "--json",
        "--grant",
        "http=*",
        "--grant",
        "commands=*",
        "--grant",
        "env=SHOP_MODE",
    ];

    let alone = json(&check(&cli, &[&allowed[..], &["--config-file", "Pulumi.dev.yaml"]].concat()));
    assert_eq!((&alone["project"], &alone["exports"]["file"]), (&json!("checked"), &Json::Null));
    let within = [&allowed[..], &["--project", "."]].concat();
    assert_eq!(json(&check(&cli, &within))["exports"]["file"], "ours");

    let (file, elsewhere) = (cli.folder().join("Pulumi.dev.yaml"), cli.scratch("elsewhere.yaml"));
    fs::rename(&file, &elsewhere).unwrap();
    os::unix::fs::symlink(elsewhere, file).unwrap();
    assert_says(&check(&cli, &within), 2, "the stack's configuration is outside the project");
}
