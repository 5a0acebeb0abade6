//! `examples/kubernetes`, with Pulumi's own provider, against a real API server.

use std::fs;
use std::os::unix::fs::symlink;
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};
use wardian_harness::DEADLINE;
use wardian_service_tests::{Served, Site, mebibytes};

use crate::cluster::Cluster;
use crate::deployer::{Deployer, Tenant, WithCli};
use crate::example::{Example, install_plugin};
use crate::figures::{record, timed};
use crate::installed;

const VERSION: &str = "4.24.1";
const PROVIDER: &str = "kubernetes-provider/pulumi-resource-kubernetes";

/// Each object that the example makes, by its group and its name.
const OBJECTS: [(&str, &str); 6] = [
    ("apps/v1", "deployments/web"),
    ("apps/v1", "statefulsets/database"),
    ("example.com/v1", "backups/nightly"),
    ("v1", "configmaps/banner"),
    ("v1", "serviceaccounts/backups"),
    ("v1", "services/web"),
];

fn example(cluster: &Cluster) -> Example {
    let mut example = Example::copy("kubernetes");
    install_plugin(&example.cli.scratch("home"), "kubernetes", VERSION, &installed(PROVIDER));
    example.cli.env("KUBECONFIG", cluster.kubeconfig_path()).config("skipAwait", true);
    example.add_package(&[&format!("kubernetes@{VERSION}")]);
    example
}

/// Each object's ID, and how often its spec has changed.
fn identities(cluster: &Cluster) -> Vec<Json> {
    let identity = |(group, name)| {
        let metadata = &cluster.get(group, name)["metadata"];
        assert!(metadata["uid"].is_string(), "{name} is absent");
        json!([name, metadata["uid"], metadata["generation"]])
    };
    OBJECTS.map(identity).into()
}

/// The controllers work after the API server has answered.
fn eventually(what: &str, has_happened: impl Fn() -> bool) {
    let began = Instant::now();
    while !has_happened() {
        assert!(began.elapsed() < DEADLINE, "it hangs before {what}");
        std::thread::sleep(Duration::from_millis(200));
    }
}

fn assert_created(cluster: &Cluster) {
    assert_eq!(cluster.get("v1", "configmaps/banner")["data"], json!({"text": "Welcome to dev"}));
    assert_eq!(cluster.get("v1", "services/web")["spec"]["selector"], json!({"app": "web"}));
    assert_eq!(cluster.get("example.com/v1", "backups/nightly")["spec"]["target"], "database");
    eventually("the volume is claimed", || !cluster.get("v1", "persistentvolumeclaims/data-database-0").is_null());
}

fn assert_destroyed(cluster: &Cluster) {
    eventually("all is deleted", || OBJECTS.iter().all(|(group, name)| cluster.get(group, name).is_null()));
}

#[test]
#[ignore = "it takes minutes, and `make cloud-test` runs it"]
fn a_stack_moves_between_the_three_languages_with_no_changes() {
    let cluster = Cluster::start();
    let mut example = example(&cluster);
    let (files, bytes) = example.size_of("sdks/kubernetes");
    record(format!("Kubernetes: `sdks/kubernetes` before anything is used: {files} files, {}", mebibytes(bytes)));
    assert!(files <= 100, "{files}");
    example.cli.wardian(&["build"]).assert_ok();
    example.lint();
    symlink(installed("nodejs/node_modules"), example.path("node_modules")).unwrap();
    example.edit("Pulumi.yaml", "language: rust", "language: rust\n    # OPTIONS");
    let manifest = fs::read_to_string(example.path("Pulumi.yaml")).unwrap();

    let created = timed("Kubernetes: the first up", || WithCli.up(&example).changes());
    assert!(created.len() == 9 && created.iter().all(|step| step.starts_with("create ")), "{created:?}");
    assert_created(&cluster);
    let first = identities(&cluster);

    // This order has each of the six moves between two languages.
    for language in ["nodejs", "python", "rust", "python", "nodejs", "rust"] {
        let environment = format!("virtualenv: {:?}", installed("python"));
        let manifest = manifest.replace("language: rust", &format!("language: {language}"));
        let manifest = manifest.replace("# OPTIONS", if language == "python" { &environment } else { "" });
        fs::write(example.path("Pulumi.yaml"), manifest).unwrap();
        WithCli.preview(&example).assert_changes(&[]);
        WithCli.up(&example).assert_changes(&[]);
        assert_eq!(identities(&cluster), first, "{language}");
        assert_eq!(example.cli.outputs(), json!({"url": "http://web"}), "{language}");
        example.cli.wardian(&["check"]).assert_ok().assert_says("Passed: 6 resources.");
    }

    example.cli.config("replicas", 3);
    WithCli.up(&example).assert_changes(&["update web"]);
    assert_eq!(cluster.get("apps/v1", "deployments/web")["spec"]["replicas"], 3);
    WithCli.destroy(&example);
    assert_destroyed(&cluster);
}

#[test]
#[ignore = "it takes minutes, and `make cloud-test` runs it"]
fn a_tenant_deploys_it_through_the_services_proxy() {
    let cluster = Cluster::start();
    let example = example(&cluster);
    let site = Site::default();
    install_plugin(site.root(), "kubernetes", VERSION, &installed(PROVIDER));
    let tenant = Tenant::new(Served::start_at(site, &[]), "web-on-kubernetes/dev");
    let kubeconfig = tenant.served.site.scratch().join("kubeconfig");
    fs::write(&kubeconfig, cluster.kubeconfig(&cluster.address_for_proxy())).unwrap();
    let printed = example.cli.wardian(&["check", "--format", "tenant"]).assert_ok().stdout;
    let settings = printed.replace("egress: []", &format!("egress: [{:?}]", cluster.address_for_proxy()));
    let environment = format!("environment: {}\n", json!({"KUBECONFIG": kubeconfig}));

    tenant.put_settings(&format!("{settings}{environment}"));
    tenant.run(&example, &["preview"], &[]).assert_says("the service needs `--share` for it");

    let readable = json!([installed("kubernetes-provider"), kubeconfig, cluster.certificate()]);
    tenant.put_settings(&format!("{settings}{environment}engine: {{ read: {readable} }}\n"));
    assert_eq!(tenant.up(&example).changes().len(), 9);
    assert_created(&cluster);
    tenant.up(&example).assert_changes(&[]);
    tenant.destroy(&example);
    assert_destroyed(&cluster);
    record(format!("Kubernetes: an engine with its provider, at its peak: {}", mebibytes(tenant.peak.into_inner())));
}
