//! The projects in Rust and in Go. Each has an SDK that is generated from the same part of AWS's schema.

use std::fs;

use anyhow::{Context, Result};
use serde_json::{Map, Value as Json, json};

use super::{Project, Twins};
use crate::lab::Lab;
use crate::meter;

const RESOURCES: [&str; 9] = [
    "DynamodbTable",
    "IamRole",
    "IamRolePolicy",
    "LambdaFunction",
    "S3Bucket",
    "SecurityGroup",
    "SqsQueue",
    "Subnet",
    "Vpc",
];

pub fn rust(lab: &Lab) -> Result<Twins<'_>> {
    let schema = schema(lab)?.to_string();

    meter::run(lab.command("wardian", &lab.scratch(""))?.args(["new", "rust"]))?;
    fs::copy(lab.twin("rust/lib.rs"), lab.scratch("rust/src/lib.rs"))?;
    fs::create_dir(lab.scratch("rust/schemas"))?;
    fs::write(lab.scratch("rust/schemas/aws.json"), &schema)?;
    let wardian = Project::open(lab, "rust", "src/lib.rs")?;
    wardian.pulumi(["package", "add", "schemas/aws.json"])?;
    wardian.install_providers()?;

    let folder = lab.scratch("go");
    fs::create_dir(&folder)?;
    let options = json!({"build": ["go", "build", "-o", "main"], "run": ["./main"]});
    let manifest = json!({"name": "go", "runtime": {"name": "shim", "options": options}});
    fs::write(folder.join("Pulumi.yaml"), manifest.to_string())?;
    fs::copy(lab.twin("go/main.go"), folder.join("main.go"))?;
    // The tools' module has every dependency, at versions that are downloaded already.
    for name in ["go.mod", "go.sum"] {
        fs::copy(lab.checkout.join("tests/tools/pulumi").join(name), folder.join(name))?;
    }
    fs::write(folder.join("aws.json"), &schema)?;
    let mut generator = lab.command(lab.tool("pulumi-go-sdk"), &folder)?;
    meter::run(generator.args(["aws.json", "wardian.test/tools/pulumi/sdks", "sdks"]))?;
    // `make lint` cannot, since it has no generated SDK.
    meter::run(lab.command("go", &folder)?.arg("vet"))?;

    Ok(Twins { wardian, native: Project::open(lab, "go", "main.go")? })
}

/// The resources that the programs use, with the types that those reach, as a package of its own.
fn schema(lab: &Lab) -> Result<Json> {
    let whole: Json = serde_json::from_slice(&fs::read(lab.cache.join("clouds/aws-schema/aws.json"))?)?;
    let mut resources = whole["resources"].as_object().context("the schema has no resources")?.clone();
    resources.retain(|token, _| RESOURCES.iter().any(|name| token.ends_with(&format!(":{name}"))));

    let mut types = Map::new();
    let mut pending = Vec::from_iter(resources.values());
    while let Some(value) = pending.pop() {
        match value {
            Json::Object(entries) => pending.extend(entries.values()),
            Json::String(text) => {
                let Some(token) = text.strip_prefix("#/types/") else { continue };
                let definition = &whole["types"][token];
                if types.insert(token.into(), definition.clone()).is_none() {
                    pending.push(definition);
                }
            }
            _ => {}
        }
    }
    Ok(
        json!({"name": "aws", "version": whole["version"], "meta": whole["meta"], "resources": resources, "types": types}),
    )
}
