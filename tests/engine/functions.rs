//! Invokes, methods, reads and packages.

use serde_json::json;
use wardian_engine_mock::Setup;
use wardian_harness::{Flags, Operation};
use wardian_proto::{
    ExistsResourceRequest, Parameterization, ReadResourceRequest, RegisterPackageRequest, Request, ResourceCallRequest,
    ResourceInvokeRequest, ResourceMonitorFeature, Response, SupportsFeatureRequest, UNKNOWN,
};
use wardian_value::Value;

use crate::notation::{decode, encode};
use crate::script::{Program, ROOT, component, custom, echo, invoke, provider, read, reference, remote};
use crate::story::Story;

const LOOKUP: &str = "test:index:lookup";

#[test]
fn invokes_and_methods() {
    let script = |program: Program| async move {
        let lookup = || invoke(LOOKUP, json!({"name": "n"}));
        program.invoke("lookup", invoke(LOOKUP, json!({"name": "n", "key": {"$secret": "s"}}))).await;
        program.invoke("with unknowns", invoke(LOOKUP, json!({"bare": "?", "list": [1, "?"]}))).await;
        program.invoke("fail", invoke("test:index:fail", json!({}))).await;
        program.invoke("reject", invoke("test:index:reject", json!({}))).await;

        let explicit = reference(&program.register(provider("explicit", "p")).await);
        let group = component("group").with(|it| it.providers = [("test".into(), explicit.clone())].into());
        let group = program.register(group).await;
        let member = program.register(echo("member", 1).under(&group)).await;
        program.invoke("by provider", ResourceInvokeRequest { provider: explicit, ..lookup() }).await;
        program.invoke("by parent", ResourceInvokeRequest { parent: group.urn.clone(), ..lookup() }).await;
        program.invoke("after a component", ResourceInvokeRequest { depends_on: vec![group.urn], ..lookup() }).await;
        let from_member = json!({"name": {"$from": [member.urn], "$value": "n"}});
        let request = ResourceInvokeRequest { accept_output_values: true, ..invoke(LOOKUP, from_member.clone()) };
        program.invoke("with an output value", request).await;
        program.invoke("getResource", invoke("pulumi:pulumi:getResource", json!({"urn": member.urn}))).await;
        program
            .invoke(
                "getResource of nothing",
                invoke("pulumi:pulumi:getResource", json!({"urn": member.urn.clone() + "x"})),
            )
            .await;

        let generated = program.register(custom("Gen", "gen", json!({}))).await;
        let value = decode(&generated.object)["value"].take();
        let late = reference(&program.register(provider("late", value.as_str().unwrap())).await);
        program.invoke("by a late provider", ResourceInvokeRequest { provider: late, ..lookup() }).await;

        let receiver = json!({"$resource": program.register(remote("remote", json!(1))).await.urn});
        for text in [json!("quiet"), json!({"$secret": "quiet"}), value, from_member["name"].clone()] {
            let args = encode(json!({"__self__": receiver, "text": text}));
            let call = ResourceCallRequest { tok: "test:index:Remote/shout".into(), args, ..Default::default() };
            let _ = program.call("shout", Request::Call(Box::new(call))).await;
        }
        true
    };
    let mut story = Story::new();
    story.preview("a new stack", script);
    story.up("a new stack", script);
    insta::assert_snapshot!(story.agreed());
}

#[test]
fn reads_and_stack_references() {
    let mut story = Story::new();
    story.load(|program: Program| async move {
        program.outputs(&ROOT.replace("dev::", "other::"), json!({"plain": "p", "hidden": [{"$secret": "s"}]})).await;
        true
    });
    story.cli.sibling("other").up().assert_ok();
    let outputs = [("plain".to_owned(), "p".into()), ("hidden".to_owned(), Value::list([Value::from("s").secret()]))];
    story.setup.stacks.insert("organization/story/other".into(), outputs.into());

    let script = |program: Program| async move {
        const ECHO: &str = "test:index:Echo";
        for (name, stack) in [("short", "other"), ("full", "organization/story/other")] {
            program.read(read("pulumi:pulumi:StackReference", name, stack, json!({"name": stack}))).await;
        }
        program.read(read(ECHO, "found", "some-id", json!({"given": 1}))).await;
        let new = program.register(echo("new", 1)).await;
        let id = if new.id.is_empty() { "?" } else { &new.id };
        program.read(read(ECHO, "by-new-id", id, json!({}))).await;
        program
            .read(ReadResourceRequest { dependencies: vec![new.urn], ..read(ECHO, "after-new", "some-id", json!({})) })
            .await;
        for id in ["some-id", "missing", "broken", UNKNOWN] {
            let request = ExistsResourceRequest { r#type: ECHO.into(), id: id.into(), ..Default::default() };
            let _ = program.call(&format!("exists {id}"), Request::Exists(Box::new(request))).await;
        }
        true
    };
    story.preview("a new stack", script);
    story.up("a new stack", script);
    story.deploy("reads that fail", Operation::Update, Flags::continue_on_error(), |program| async move {
        program.read(read("test:index:Echo", "missing", "missing", json!({}))).await;
        program.read(read("test:index:Echo", "broken", "broken", json!({}))).await;
        program.read(read("pulumi:pulumi:StackReference", "nowhere", "nowhere", json!({"name": "nowhere"}))).await;
        true
    });
    insta::assert_snapshot!(story.agreed());
}

#[test]
fn packages_and_features() {
    let mut story = Story::new();
    story.up("a package by reference", |program| async move {
        let Ok(Response::DeploymentInfo(mut info)) = program.quietly(Request::DeploymentInfo).await else {
            return false;
        };
        info.supported_features.retain(|feature| *feature != ResourceMonitorFeature::StateMigrations as i32);
        info.supported_features.sort();
        assert_eq!(info.supported_features.len(), Setup::default().features.len());
        program.note(format!("{}/{}/{} {:?}", info.organization, info.project, info.stack, info.supported_features));
        for id in ["errorHooks", "byteString"] {
            let _ = program.call(id, Request::SupportsFeature(SupportsFeatureRequest { id: id.into() })).await;
        }

        let package = |name: &str| {
            let request = RegisterPackageRequest { name: name.into(), version: "1.0.0".into(), ..Default::default() };
            Request::Package(Box::new(request))
        };
        let _ = program.call("no name", package("")).await;
        let first = program.call("test", package("test")).await;
        program.note(format!("the same again: {}", first == program.quietly(package("test")).await));
        let Ok(Response::Package(package)) = first else { return false };
        program.register(echo("packaged", 1).with(|it| it.package_ref = package.r#ref.clone())).await;
        program.register(provider("explicit", "p").with(|it| it.package_ref = package.r#ref)).await;
        program.register(echo("unpackaged", 1).with(|it| it.package_ref = "nonsense".into())).await;
        true
    });
    insta::assert_snapshot!(story.agreed());
}

/// The mock has no Terraform providers, so this only shows that the harness describes them rightly.
#[test]
fn a_parameterized_package() {
    let story = Story::new();
    let random = story.cli.terraform_provider("random");
    let package = RegisterPackageRequest {
        name: random.base_name,
        version: random.base_version,
        parameterization: Some(Parameterization { name: random.name, version: random.version, value: random.value }),
        ..RegisterPackageRequest::default()
    };
    let script = move |program: Program| {
        let request = Request::Package(Box::new(package.clone()));
        async move {
            let Ok(Response::Package(package)) = program.quietly(request).await else { return false };
            let integer = custom("random:index/integer:Integer", "integer", json!({"min": 4, "max": 4}));
            program.register(integer.with(|it| it.package_ref = package.r#ref)).await;
            true
        }
    };
    story.on_real_alone(Operation::Update, &Flags::default(), script).0.assert_ok().assert_changes(&["create integer"]);
    assert_eq!(story.cli.resources()[0].outputs["result"], 4);
}
