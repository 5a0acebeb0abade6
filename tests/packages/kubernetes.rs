//! `examples/kubernetes`, on the mock engine, since there is no cluster.

use serde_json::json;
use wardian_harness::{Engine, Stack, Tools};

use crate::project::{Project, assert_says};

#[test]
fn declares_a_deployment_and_a_service_that_selects_it() {
    let schema = Tools::cache().join("schemas/kubernetes.json");
    let schema = std::fs::read(&schema).unwrap_or_else(|_| panic!("{} is missing: run `make setup`", schema.display()));
    // A provider gives its schema a version when it serves it.
    let mut schema: serde_json::Value = serde_json::from_slice(&schema).unwrap();
    schema["version"] = "4.24.1".into();

    let project = Project::example("kubernetes");
    project.write("schemas/kubernetes.json", schema.to_string());
    let manifest = project.read("Cargo.toml");
    let added = project.run(["package", "add", "schemas/kubernetes.json"]).assert_ok();
    assert_says(&added, "only the parts that you enable are compiled");
    assert_eq!(project.read("Cargo.toml"), manifest);

    let mut stack = Stack::new(Engine::Mock, project.build());
    project.lint();
    stack.preview().assert_ok().assert_changes(&["create web", "create web"]);
    stack.config("replicas", 3).up().assert_ok();

    let [deployment, service] = &stack.resources()[..] else { panic!("{:?}", stack.names()) };
    assert_eq!((&*deployment.kind, &*service.kind), ("kubernetes:apps/v1:Deployment", "kubernetes:core/v1:Service"));
    let labels = json!({"app": "web"});
    let container = json!({"name": "web", "image": "nginx:1.29", "ports": [{"name": "http", "containerPort": 80}]});
    let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [container]}});
    let spec = json!({"replicas": 3, "selector": {"matchLabels": labels}, "template": template});
    assert_eq!(deployment.inputs, json!({"apiVersion": "apps/v1", "kind": "Deployment", "spec": spec}));
    let spec = json!({"type": "ClusterIP", "selector": labels, "ports": [{"port": 80, "targetPort": "http"}]});
    assert_eq!(
        service.inputs,
        json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": spec})
    );
    assert_eq!(service.dependencies, [&*deployment.urn]);
    assert_eq!(stack.outputs(), json!({"url": "http://web"}));

    stack.config("image", "nginx:1.30").up().assert_ok().assert_changes(&["update web"]);
}
