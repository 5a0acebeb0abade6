//! `examples/kubernetes` with the real schema, and with no cluster. `tests/clouds` deploys it.

use serde_json::{Value as Json, json};
use wardian_harness::Tools;

use crate::project::Project;

#[test]
fn the_example_compiles_and_declares_what_its_twins_do() {
    let schema = Tools::cache().join("schemas/kubernetes.json");
    let schema = std::fs::read(&schema).unwrap_or_else(|_| panic!("{} is missing: run `make setup`", schema.display()));
    // A provider gives its schema a version when it serves it.
    let mut schema: Json = serde_json::from_slice(&schema).unwrap();
    schema["version"] = "4.24.1".into();

    let project = Project::example("kubernetes");
    project.write("schemas/kubernetes.json", schema.to_string());
    let manifest = project.read("Cargo.toml");
    project.run(["package", "add", "schemas/kubernetes.json"]).assert_ok();
    assert_eq!(project.read("Cargo.toml"), manifest);
    project.build();
    project.lint();

    let checked = project.wardian(&["check", "--json", "-c", "replicas=3"]);
    let document: Json = serde_json::from_str(&checked.assert_ok().stdout).unwrap();
    let inputs = |kind: &str| {
        let resources = document["resources"].as_array().unwrap();
        resources.iter().find(|resource| resource["type"].as_str().unwrap().ends_with(kind)).unwrap()["inputs"].clone()
    };
    let labels = json!({"app": "web"});
    let container = json!({"name": "web", "image": "nginx:1.29", "ports": [{"name": "http", "containerPort": 80}]});
    let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [container]}});
    assert_eq!(
        inputs(":Deployment")["spec"],
        json!({"replicas": 3, "selector": {"matchLabels": labels}, "template": template})
    );
    assert_eq!(inputs(":Service")["spec"]["ports"], json!([{"port": 80, "targetPort": "http"}]));
    // A claim that gains `apiVersion` and `kind` would have its StatefulSet replaced.
    let spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    assert_eq!(
        inputs(":StatefulSet")["spec"]["volumeClaimTemplates"],
        json!([{"metadata": {"name": "data"}, "spec": spec}])
    );
}
