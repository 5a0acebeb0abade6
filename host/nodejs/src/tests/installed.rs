use wardian_project::{Language, Parameterization, Plugin, Toolchain};

use super::{Folder, PROJECT_FILE, project_in};
use crate::Nodejs;

fn workspace() -> Folder {
    let bridged = r#"{"name": "@pulumi/tls", "version": "4.0.0", "pulumi": {
        "resource": true, "name": "terraform-provider", "version": "0.9.0",
        "parameterization": {"name": "tls", "version": "4.0.0", "value": "aGk="}}}"#;
    Folder::with(&[
        ("infra/Pulumi.yaml", PROJECT_FILE),
        (
            "infra/package.json",
            r#"{"dependencies": {"@pulumi/aws": "^7", "@pulumi/tls": "file:sdks/tls", "network": "*", "absent": "^2"},
                "devDependencies": {"draft": "*", "damaged": "*"}}"#,
        ),
        ("infra/node_modules/@pulumi/tls", "-> ../../sdks/tls"),
        ("infra/sdks/tls/package.json", bridged),
        (
            "node_modules/@pulumi/aws/package.json",
            r#"{"name": "@pulumi/aws", "version": "7.1.0", "pulumi": {"resource": true}}"#,
        ),
        (
            "node_modules/network/package.json",
            r#"{"name": "network", "version": "1.0.0", "pulumi": {"resource": false}, "peerDependencies": {"cloud": "*"}}"#,
        ),
        (
            "node_modules/network/node_modules/cloud/package.json",
            r#"{"name": "cloud", "version": "9.0.0", "dependencies": {"network": "*"}, "optionalDependencies": [],
                "pulumi": {"resource": true, "name": "nimbus", "version": "v2.0.0", "server": "github://example/nimbus"}}"#,
        ),
        (
            "node_modules/draft/package.json",
            r#"{"version": "${VERSION}", "pulumi": {"resource": true, "name": "draft"}}"#,
        ),
        ("node_modules/damaged/package.json", "{"),
        (
            "node_modules/@pulumi/gcp/package.json",
            r#"{"name": "@pulumi/gcp", "version": "1.0.0", "pulumi": {"resource": true}}"#,
        ),
    ])
}

#[test]
fn the_plugins_are_those_of_the_packages_that_the_program_depends_on() {
    let folder = workspace();
    let plugin = |name: &str, version: Option<&str>| Plugin {
        name: name.into(),
        version: version.map(Into::into),
        server: None,
        parameterization: None,
        extension: None,
    };
    let tls = Parameterization { name: "tls".into(), version: "4.0.0".into(), value: b"hi".into() };
    let expected = [
        plugin("aws", Some("7.1.0")),
        plugin("draft", None),
        Plugin { server: Some("github://example/nimbus".into()), ..plugin("nimbus", Some("2.0.0")) },
        Plugin { parameterization: Some(tls), ..plugin("terraform-provider", Some("0.9.0")) },
    ];
    assert_eq!(Nodejs.plugins(&project_in(&folder, "infra")).unwrap(), expected);
}

#[test]
fn a_project_that_cannot_be_read_has_no_plugins() {
    let folder = Folder::with(&[("Pulumi.yaml", PROJECT_FILE), ("package.json", "{")]);
    assert_eq!(Nodejs.plugins(&project_in(&folder, ".")).unwrap(), []);
}

#[test]
fn dependencies_have_the_installed_version_or_else_the_one_asked_for() {
    let folder = workspace();
    let list = |transitive| {
        let found = Nodejs.dependencies(&project_in(&folder, "infra"), transitive).unwrap();
        Vec::from_iter(found.into_iter().map(|dependency| format!("{} {}", dependency.name, dependency.version)))
    };
    let mut expected =
        vec!["@pulumi/aws 7.1.0", "@pulumi/tls 4.0.0", "absent ^2", "damaged *", "draft ${VERSION}", "network 1.0.0"];
    assert_eq!(list(false), expected);
    expected.insert(3, "cloud 9.0.0");
    assert_eq!(list(true), expected);
}
