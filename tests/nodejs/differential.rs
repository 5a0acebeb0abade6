//! Each program in `programs` sends the same requests in the sandbox as under Node.js, and gets no report.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value as Json, json};
use wardian_control::{
    Operation, Order, Packages, Project, differences, differences_but_for_lost_secrets, programs, programs_in,
};
use wardian_proto::signature;

use crate::in_suite;

programs! {
    archives: current oldest,
    aws_access: current,
    aws_network: current previous,
    aws_static_site: current,
    aws_uploads: current,
    aws_workers: current previous oldest,
    awsx_classic_api: current,
    awsx_service: current,
    azure_cluster: current,
    azure_web_app: current,
    build_steps: current,
    closures: current previous oldest,
    closures_javascript: current,
    const_enums: current,
    deferred_outputs: current oldest,
    dynamic_provider: current previous oldest,
    es_modules: current,
    gcp_functions: current,
    gcp_service: current,
    hooks: current previous,
    kubernetes_app: current oldest,
    kubernetes_manifests: current previous,
    mixed_modules: current,
    nested_program: current,
    outputs: current previous oldest,
    parameterized_package: current,
    path_aliases: current,
    remote_components: current previous oldest,
    renames: current oldest,
    resource_options: current previous oldest,
    secrets: current previous oldest,
    stack_references: current oldest,
    templates: current,
    transformations: current oldest,
    transforms: current previous oldest,
}

/// The one program whose requests may differ, which has a test of its own.
const LEAKED_SECRET: &str = "leaked_secret";

fn open(program: &str, packages: Packages) -> Project {
    Project::from_folder(&in_suite("programs").join(program.replace('_', "-")), |case| case.packages = packages)
}

#[test]
fn every_program_has_a_test() {
    let listed: BTreeSet<_> = PROGRAMS.iter().chain([&LEAKED_SECRET]).map(ToString::to_string).collect();
    assert_eq!(programs_in(&in_suite("programs")), listed);
}

/// Node.js needs the package `tsconfig-paths` for this, and the sandbox does not.
#[test]
fn tsconfigs_paths_need_no_package() {
    let project = open("path_aliases", Packages::Current);
    let node = project.natively_cached(Operation::Update);
    let source = fs::read_to_string(project.folder().join("index.ts")).unwrap();
    let (before, after) = source.split_once("import \"tsconfig-paths/register\";").unwrap();
    project.write("index.ts", &format!("{before}{after}"));
    let sandbox = project.in_sandbox(Operation::Update);
    assert_eq!(differences(node.assert_ok(), sandbox.assert_clean(), Order::Any), None);
}

#[test]
fn a_secret_that_node_loses_is_kept() {
    let project = open(LEAKED_SECRET, Packages::Current);
    let (node, sandbox) = project.on_both_sides(Operation::Update, Project::natively_cached);
    node.assert_ok();
    assert!(sandbox.succeeded, "{}", sandbox.outcome.text);

    let secret = |value: &Json| json!({signature::KEY: signature::SECRET, "value": value});
    let inputs = [
        ("read-as-plain", "/object/input/url"),
        ("carried-out-of-apply", "/object/input"),
        ("serialized", "/object/input"),
    ];
    for (name, path) in inputs {
        let plain = node.registration(name).unwrap().pointer(path).unwrap();
        assert!(plain.as_str().unwrap().contains("pw-e83b5a61f7"), "{name} is secret under Node.js too");
        assert_eq!(sandbox.registration(name).unwrap().pointer(path), Some(&secret(plain)));
    }
    assert_eq!(differences_but_for_lost_secrets(&node, &sandbox, Order::Any), None);

    // The allowance goes one way only.
    assert!(differences_but_for_lost_secrets(&sandbox, &node, Order::Any).is_some());
}

/// The comparison would prove nothing if it hid a real difference.
#[test]
fn the_comparison_sees_each_kind_of_difference() {
    let node = open("transforms", Packages::Current).natively_cached(Operation::Update);
    let changes = [
        ("RegisterResource", "/object/length", json!(13)),
        ("RegisterResource", "/dependencies", json!([])),
        ("RegisterResource", "/propertyDependencies/keepers/urns", json!([])),
        ("RegisterResource", "/transforms", json!([])),
        ("RegisterResource", "/version", json!("0.0.1")),
        ("RegisterResourceOutputs", "/outputs/length", json!("3")),
        ("Invoke", "/args/key", json!("other")),
        ("Transform", "/response/options/ignoreChanges", json!([])),
        ("TransformInvoke", "/response/args/region", json!("south")),
    ];
    for (method, path, value) in changes {
        let mut changed = node.clone();
        let calls = changed.calls.iter_mut().filter(|call| call.method == method);
        let mut fields = calls.filter_map(|call| call.message.pointer_mut(path));
        *fields.next().unwrap_or_else(|| panic!("no {method} has {path}")) = value;
        assert!(differences(&node, &changed, Order::Any).is_some(), "a change to {path} in {method} is hidden");
    }

    let mut reordered = node.clone();
    reordered.calls.reverse();
    assert_eq!(differences(&node, &reordered, Order::Any), None);
    reordered.calls.retain(|call| call.method != "SignalAndWaitForShutdown");
    assert!(differences(&node, &reordered, Order::Any).is_some());
}
