//! What passes, and what is found.

use std::fs;

use serde_json::json;
use wardian_harness::{Tools, program};

use crate::{PROGRAM, assert_says, check, findings, json, project, write};

#[test]
fn a_correct_program_passes_without_its_providers() {
    let cli = project();
    assert_eq!(
        check(&cli, &["--shuffle", "10"]).assert_ok().stdout,
        "Stack `dev` of `checked`:
    acme/network/prod (pulumi:pulumi:StackReference)
    cluster (kube:index:Cluster)
    europe (pulumi:providers:cloud)
    site (shop:index:Site)
      server (cloud:compute:Server)
    www (cloud:dns:Record)
    zone (cloud:dns:Zone)
Exports: endpoint, legacy, owner, replicas, token, url

Needs:
    providers: cloud, cloud@2.1.0, kube
    provider-config: cloud:region
    resources: cloud:compute:Server, cloud:dns:Record, cloud:dns:Zone, kube:index:Cluster, pulumi:pulumi:StackReference
    functions: cloud:index:getImage, kube:index:Cluster/login
    stacks: acme/network/prod

note: these invokes have no answer here: `cloud:index:getImage`; to save what its providers answer, set the runtime \
option `answers-dir` and run `pulumi preview`

Passed: 7 resources.
"
    );

    let document = json(&check(&cli, &["--json", "--config", "password=hunter2"]));
    let unknown = json!({"$wardian": "unknown"});
    let urn = |rest| format!("urn:pulumi:dev::checked::{rest}");
    assert_eq!((&document["version"], &document["exports"]["replicas"]), (&json!(1), &json!(2)));
    assert_eq!([&document["exports"]["url"], &document["exports"]["token"]], [&unknown; 2]);
    let server = json!({
        "urn": urn("shop:index:Site$cloud:compute:Server::server"),
        "type": "cloud:compute:Server",
        "name": "server",
        "kind": "custom",
        "parent": urn("shop:index:Site::site"),
        "provider": urn("pulumi:providers:cloud::europe"),
        "dependencies": [urn("pulumi:pulumi:StackReference::acme/network/prod")],
        "protect": true,
        "inputs": {"image": unknown, "password": {"$wardian": "secret"}, "replicas": 2, "subnet": unknown, "tags": {"stack": "dev"}},
        "change": null,
        "changed": [],
        "formerUrn": null,
    });
    assert_eq!(document["resources"][4], server);
}

#[test]
fn a_stall_is_shown_with_its_source_and_the_engines_error_alone() {
    let cli = project();
    write(&cli, "src/cases.rs", fs::read(Tools::checkout().join(PROGRAM).join("src/cases.rs")).unwrap());
    let stalled = check(&cli, &["-c", "case=stalls", "--shuffle", "3"]);
    for words in
        ["error[never-resolved]: resource `www`", "let (address, _set_address)", "no other order", "Failed: 1 error"]
    {
        assert_says(&stalled, 1, words);
    }
    let refused = json(&check(&cli, &["-c", "case=refused", "--json"]));
    assert_eq!(findings(&refused), ["error[registration-failed]"]);
    assert!(refused["reports"][0]["title"].as_str().unwrap().contains("unknown property \"inptu\""));
}

#[test]
fn what_the_mock_stores_counts_as_the_programs_memory() {
    let heavy = check(project().option("limits", json!({"memory": "32MiB"})), &["-c", "case=heavy"]);
    assert_says(
        &heavy,
        1,
        "error[limit]: the program needs more than its 32 MiB of memory for its resources to be checked",
    );
    assert_says(&heavy, 1, "Failed: 1 error, 8 resources.");
}

#[test]
fn shuffling_tells_the_order_of_replies_from_the_clock() {
    let cli = project();
    check(&cli, &["-c", "case=race"]).assert_ok();
    let race = check(&cli, &["-c", "case=race", "--shuffle", "20"]);
    assert_says(&race, 1, "error[order-dependent]");
    assert_says(&race, 1, "this differs: input `servers` of `balancer`");
    assert_eq!(race.stdout, check(&cli, &["-c", "case=race", "--shuffle", "20"]).stdout);

    let clock = json(&check(&cli, &["-c", "case=clock", "--shuffle", "3", "--json"]));
    assert_eq!((findings(&clock), &clock["passed"]), (vec!["warning[order-dependent]".to_owned()], &json!(true)));
}

#[test]
fn what_cannot_be_checked_has_a_status_of_its_own() {
    let cli = project();
    let component = program(PROGRAM);
    write(&cli, "text.wasm", "not a component");
    for (arguments, words) in [
        (&["absent.wasm"][..], "cannot read absent.wasm"),
        (&["text.wasm"], "text.wasm"),
        (&[".", "--project", "."], "`--project` goes with a component"),
        (&["--config", "replicas"], "it needs a key and a `=`"),
        (&["--stack", "a b"], "a stack's name has letters"),
        (&["--grant", "htp=a"], "the grants are read, write, env, http"),
        (&[component.to_str().unwrap(), "--config-file", "absent.yaml"], "absent.yaml: cannot read it"),
    ] {
        let refused = check(&cli, arguments);
        assert_says(&refused, 2, words);
        assert_eq!(refused.stdout, "");
    }
}
