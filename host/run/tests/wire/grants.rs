//! No message opens a way round a grant.

use serde_json::{Value as Json, json};
use wardian_grants::Grant;
use wardian_proto::*;
use wardian_report::Code;

use crate::messages::*;
use crate::world::{Case, World};

/// Does something that needs this entry. Without the entry it must be the one denial, and with it there must be none.
#[track_caller]
fn check(grant: Grant, entry: &str, act: impl Fn(&mut World)) {
    let mut world = Case::new().grant(grant, &[]).with_stack();
    act(&mut world);
    let outcome = world.finish();
    assert!(outcome.assert_fails(Code::Denied, entry).help.contains(grant.key()));

    let mut world = Case::new().grant(grant, &[entry]).with_stack();
    act(&mut world);
    assert_eq!(Vec::from_iter(world.finish().verdict.denials), []);
}

/// Registers a resource whose transform gives this answer.
fn transform(world: &mut World, request: RegisterResourceRequest, answer: TransformResponse) {
    world.send_resource(&RegisterResourceRequest { transforms: vec![callback("t")], ..request });
    let (call, _) = world.call::<TransformRequest>("t");
    world.answer(call, &answer);
}

fn transform_invoke(world: &mut World, answer: TransformInvokeResponse) {
    world.tell("RegisterStackInvokeTransform", &callback("t"));
    world.send("Invoke", &invoke("test:index:lookup", json!({})));
    let (call, _) = world.call::<TransformInvokeRequest>("t");
    world.answer(call, &answer);
}

fn with_options(options: TransformResourceOptions) -> TransformResponse {
    TransformResponse { properties: None, options: Some(options) }
}

fn provider(package: &str, inputs: Json) -> RegisterResourceRequest {
    custom(&format!("pulumi:providers:{package}"), "provider", inputs)
}

/// Every way in which a value reaches the engine.
const WAYS: [fn(&mut World, Json); 12] = [
    |world, value| _ = world.send_resource(&echo("made", value)),
    |world, value| _ = world.send_resource(&RegisterResourceRequest { custom: false, ..echo("made", value) }),
    |world, value| {
        let replacement_trigger = Some(to_wire_value(&value));
        world.send_resource(&RegisterResourceRequest { replacement_trigger, ..echo("made", 1) });
    },
    |world, value| _ = world.send_read(&read(ECHO, "made", "id", json!({"value": value}))),
    |world, value| {
        let properties = Some(to_struct(&json!({"value": value})));
        let request = ExistsResourceRequest { r#type: ECHO.into(), id: "id".into(), properties, ..Default::default() };
        world.send("ExistsResource", &request);
    },
    |world, value| _ = world.send("Invoke", &invoke("test:index:lookup", json!({"value": value}))),
    |world, value| {
        let args = Some(to_struct(&json!({"value": value})));
        world.send("Call", &ResourceCallRequest { tok: "test:index:Remote/echo".into(), args, ..Default::default() });
    },
    |world, value| _ = world.send("RegisterResourceOutputs", &outputs(ROOT, json!({"value": value}))),
    |world, value| {
        let group = world.register(&component(GROUP, "group"));
        world.send("RegisterResourceOutputs", &outputs(&group.urn, json!({"value": value})));
    },
    |world, value| {
        let properties = Some(to_struct(&json!({"value": value})));
        transform(world, echo("made", 1), TransformResponse { properties, options: None });
    },
    |world, value| {
        let replacement_trigger = Some(to_wire_value(&value));
        let options = TransformResourceOptions { replacement_trigger, ..Default::default() };
        transform(world, echo("made", 1), with_options(options));
    },
    |world, value| {
        let args = Some(to_struct(&json!({"value": value})));
        transform_invoke(world, TransformInvokeResponse { args, options: None });
    },
];

#[test]
fn an_asset_is_checked_wherever_it_is() {
    let remote_asset = asset("uri", "https://assets.invalid/a");
    let wrapped = [
        remote_asset.clone(),
        secret(json!([{"deep": remote_asset}])),
        json!({signature::KEY: signature::OUTPUT, "value": remote_asset}),
        archive(json!({"inner": archive(json!({"member": remote_asset})), "unknown": UNKNOWN})),
    ];
    for way in WAYS {
        for value in &wrapped {
            check(Grant::AssetHosts, "assets.invalid", |world| way(world, value.clone()));
        }
        let mut world = World::new();
        way(&mut world, asset("path", "Cargo.toml"));
        assert!(world.finish().assert_fails(Code::Denied, "Cargo.toml").help.contains("grants.read"));
    }
}

#[test]
fn a_plugin_is_checked_however_it_is_chosen() {
    let version = || "1.2.3".to_owned();
    let url = || "https://plugins.invalid".to_owned();
    check(Grant::Providers, "test@1.2.3", |world| {
        world.send_resource(&RegisterResourceRequest { version: version(), ..echo("made", 1) });
    });
    check(Grant::Providers, "test@1.2.3", |world| {
        world.send("Invoke", &ResourceInvokeRequest { version: version(), ..invoke("test:index:lookup", json!({})) });
    });
    check(Grant::Providers, "test@1.2.3", |world| {
        world.send(
            "RegisterPackage",
            &RegisterPackageRequest { name: "test".into(), version: version(), ..Default::default() },
        );
    });
    check(Grant::Providers, "test", |world| {
        world.send_resource(&component("a$pulumi:providers:test", "made"));
    });
    check(Grant::ProviderUrls, &url(), |world| {
        world.send_read(&ReadResourceRequest { plugin_download_url: url(), ..read(ECHO, "made", "id", json!({})) });
    });
    check(Grant::ProviderUrls, &url(), |world| {
        world.send_resource(&provider("test", json!({"__internal": secret(json!({"pluginDownloadURL": url()}))})));
    });
    check(Grant::ProviderUrls, &url(), |world| {
        let options = TransformResourceOptions { plugin_download_url: url(), ..Default::default() };
        transform(world, echo("made", 1), with_options(options));
    });
    check(Grant::ProviderUrls, &url(), |world| {
        let options = Some(TransformInvokeOptions { plugin_download_url: url(), ..Default::default() });
        transform_invoke(world, TransformInvokeResponse { args: None, options });
    });
}

#[test]
fn the_other_grants_of_the_engine() {
    let parameters = Parameterization { name: "made".into(), version: "1.0.0".into(), value: b"run me".into() };
    let wardian_grants::Permission::Named(_, digest) = wardian_grants::Permission::parameters("made", b"run me") else {
        unreachable!()
    };
    check(Grant::ProviderParameters, &digest, |world| {
        let extension = Some(parameters.clone());
        world.send("RegisterPackage", &RegisterPackageRequest { name: "test".into(), extension, ..Default::default() });
    });
    check(Grant::ProviderEnv, "TOKEN", |world| {
        let env_var_mappings = [("TOKEN".into(), "PREFIX".into())].into();
        world.send_resource(&RegisterResourceRequest { env_var_mappings, ..provider("test", json!({})) });
    });
    check(Grant::ProviderConfig, "test:prefix", |world| {
        _ = world.send_resource(&provider("test", json!({"prefix": "p"})))
    });
    check(Grant::Resources, REMOTE, |world| _ = world.send_resource(&remote("made")));
    check(Grant::Functions, "test:index:lookup", |world| {
        _ = world.send("Invoke", &invoke("test:index:lookup", json!({})))
    });
    check(Grant::Migrations, GROUP, |world| {
        world.send_resource(&RegisterResourceRequest {
            state_migrations: vec![callback("m")],
            ..component(GROUP, "made")
        });
    });
    check(Grant::Stacks, "other", |world| {
        world.send_read(&read("pulumi:pulumi:StackReference", "made", "other", json!({"name": secret("other")})));
    });
    check(Grant::Stacks, "organization/project/dev", |world| {
        let arguments = json!({"stackName": "organization/project/dev"});
        world.send("Invoke", &invoke("pulumi:pulumi:readStackResourceOutputs", arguments));
    });
}

#[test]
fn a_package_reference_must_be_one_that_was_authorized() {
    let mut world = Case::new().grant(Grant::Providers, &[]).with_stack();
    world.send_resource(&RegisterResourceRequest { package_ref: "another program's".into(), ..echo("made", 1) });
    let outcome = world.finish();
    outcome.assert_fails(Code::Invalid, "a package that this program has not registered");
    assert_eq!(outcome.passed_on(), 0);
}

#[test]
fn a_dynamic_provider_needs_its_grant_in_any_spelling() {
    const DYNAMIC: &str = "pulumi-nodejs:dynamic:Resource";
    fn stored_provider() -> String {
        format!("{}::id", urn("pulumi:providers:pulumi-nodejs", "default"))
    }
    let spellings: [fn(&mut World); 11] = [
        |world| _ = world.send_resource(&custom(DYNAMIC, "made", json!({}))),
        |world| _ = world.send_resource(&custom("Pulumi-NodeJS:dynamic:Resource", "made", json!({}))),
        |world| _ = world.send_read(&read(DYNAMIC, "made", "id", json!({}))),
        |world| _ = world.send("Invoke", &invoke("pulumi-nodejs:index:any", json!({}))),
        |world| _ = world.send_resource(&provider("pulumi-nodejs", json!({}))),
        |world| _ = world.send_resource(&provider("test", json!({"name": "pulumi-nodejs"}))),
        |world| _ = world.send_resource(&provider("test", json!({"__internal": {"name": "pulumi-nodejs"}}))),
        |world| {
            let package = RegisterPackageRequest { name: "pulumi-nodejs".into(), ..Default::default() };
            world.send("RegisterPackage", &package);
        },
        |world| _ = world.send_resource(&RegisterResourceRequest { provider: stored_provider(), ..echo("made", 1) }),
        |world| {
            let options = TransformResourceOptions { provider: stored_provider(), ..Default::default() };
            transform(world, echo("made", 1), with_options(options));
        },
        |world| {
            world.register(&RegisterResourceRequest {
                state_migrations: vec![callback("m")],
                ..component(GROUP, "made")
            });
            let request = StateMigrationRequest { urn: urn(GROUP, "made"), old_state: b"[]".into() };
            world.call_in_the_engines_place("made", &request);
            let (call, _) = world.call::<StateMigrationRequest>("m");
            let new_state = br#"[{"TYPE": "pulumi:providers:pulumi-nodej\u0073"}]"#.into();
            world.answer(call, &StateMigrationResponse { new_state, ..Default::default() });
        },
    ];
    for spelling in spellings {
        check(Grant::DynamicProviders, "nodejs", spelling);
        let mut world = World::new();
        spelling(&mut world);
        world.finish().assert_fails(Code::Denied, "outside the sandbox");
    }

    let mut world = Case::new().grant(Grant::DynamicProviders, &["nodejs"]).with_stack();
    world.send_resource(&custom("pulumi-python:dynamic:Resource", "made", json!({})));
    world.finish().assert_fails(Code::Denied, "`python`");
}

#[test]
fn a_transform_may_hand_back_a_remote_components_dynamic_resource_but_not_change_its_code() {
    for (code, is_allowed) in [("theirs", true), ("mine", false)] {
        let mut world = World::new();
        transform(&mut world, component(GROUP, "made"), TransformResponse::default());
        let request = TransformRequest {
            r#type: "pulumi-nodejs:dynamic:Resource".into(),
            name: "child".into(),
            properties: Some(to_struct(&json!({"__provider": "theirs", "file": asset("path", "Cargo.toml")}))),
            ..Default::default()
        };
        world.call_in_the_engines_place("made", &request);
        let (call, _) = world.call::<TransformRequest>("t");
        let inputs = json!({"__provider": code, "file": asset("path", "Cargo.toml"), "tag": "new"});
        world.answer(call, &TransformResponse { properties: Some(to_struct(&inputs)), options: None });
        assert_eq!(world.finish().verdict.denials.is_empty(), is_allowed);
    }
}
