//! What reaches the engine, and what comes back.

use prost::Message;
use serde_json::json;
use wardian_engine_mock::{Effect, Fault, Placement};
use wardian_proto::register_resource_request::PropertyDependencies;
use wardian_proto::*;
use wardian_report::Code;
use wardian_run::contract::Progress;

use crate::messages::*;
use crate::world::{Case, World};

#[test]
fn a_request_reaches_the_engine_as_it_was_written() {
    let mut world = World::new();
    let group = world.register(&RegisterResourceRequest { protect: Some(true), ..component("group", "group") });
    let output = json!({signature::KEY: signature::OUTPUT, "value": 1});
    let hashed = json!({signature::KEY: signature::ASSET, "text": "t", "hash": "h", "__pulumiAsset": true});
    let requests = [
        RegisterResourceRequest { parent: String::new(), ..echo("orphan", 1) },
        RegisterResourceRequest { parent: group.urn.clone(), ..echo("child", json!([output, hashed, null])) },
        RegisterResourceRequest {
            protect: Some(false),
            delete_before_replace_defined: true,
            alias_ur_ns: vec![urn(ECHO, "former")],
            dependencies: vec![group.urn.clone(), ROOT.into()],
            property_dependencies: [("value".into(), PropertyDependencies { urns: vec![group.urn] })].into(),
            replacement_trigger: Some(to_wire_value(&json!(null))),
            ..echo("options", 1)
        },
        RegisterResourceRequest { object: None, ..component("a:b", "no inputs") },
    ];
    for request in requests {
        world.register(&request);
        assert_eq!(*world.registration(&request.name), request);
    }
    assert_eq!(world.finish().assert_clean().named("orphan").unwrap().parent, "");
}

#[test]
fn the_position_is_the_entitys_site_and_not_the_guests() {
    let mut case = Case::new();
    case.settings.source_uri = Some("file:///project/".into());
    let mut world = case.with_stack();
    let position = SourcePosition { uri: "file:///sandbox/x.js".into(), line: 99, column: 9 };
    let request = RegisterResourceRequest {
        source_position: Some(position),
        parent_stack_trace_handle: "handle".into(),
        ..echo("placed", 1)
    };
    // A stack frame with a field that is newer than ours.
    let stack_trace = field(35, &field(1, &field(2, b"module")));
    let draft = world.declare(ECHO, "placed");
    world.send_bytes("RegisterResource", [request.encode_to_vec(), stack_trace].concat(), Some(draft));
    world.reply(draft).unwrap();

    let source_position = Some(SourcePosition { uri: "file:///project/index.ts".into(), line: 2, column: 1 });
    assert_eq!(*world.registration("placed"), RegisterResourceRequest { source_position, ..echo("placed", 1) });
}

#[test]
fn the_deployments_info_has_features_and_no_configuration() {
    let case = Case::new().preview().secret("project:key", "hunter22");
    let mut features = Vec::from_iter(case.setup.features.iter().map(|feature| i32::from(*feature)));
    let mut world = case.start();
    let id = world.send("GetDeploymentInfo", &());
    let mut info: DeploymentInfo = world.response(id);
    features.sort_unstable();
    info.supported_features.sort_unstable();
    assert_eq!((info.project.as_str(), info.stack.as_str(), info.dry_run), ("project", "dev", true));
    assert_eq!((info.supported_features, info.config.len(), info.config_secret_keys.len()), (features, 0, 0));
}

#[test]
fn an_sdk_is_told_only_of_features_whose_fields_the_run_knows() {
    let mut world = Case::new().start();
    world.overrides = |request| match request {
        Request::DeploymentInfo => Some(Ok(Response::DeploymentInfo(DeploymentInfo {
            supported_features: vec![0, 13, 999],
            ..Default::default()
        }))),
        _ => None,
    };
    let id = world.send("GetDeploymentInfo", &());
    assert_eq!(world.response::<DeploymentInfo>(id).supported_features, [0, 13]);
}

#[test]
fn an_engine_without_deployment_info_has_its_features_listed_all_the_same() {
    let mut case = Case::new();
    case.setup.has_deployment_info = false;
    let mut world = case.start();
    let id = world.send("GetDeploymentInfo", &());
    assert_eq!(world.response::<DeploymentInfo>(id).supported_features, Vec::from_iter(0..12));
    let id = world.send("SupportsFeature", &SupportsFeatureRequest { id: "secrets".into() });
    assert!(world.response::<SupportsFeatureResponse>(id).has_support);
    world.finish().assert_clean();
}

#[test]
fn requests_wait_for_the_root_and_keep_their_order() {
    let mut world = Case::new().start();
    world.holds = |request| matches!(request, Request::Register(_));
    world.send("Invoke", &invoke("test:index:first", json!({})));
    let stack = world.send("RegisterResource", &stack());
    world.send("Invoke", &invoke("test:index:second", json!({})));
    assert!(!world.wait(Progress::Waiting));
    assert!(matches!(world.sent[..], [Request::DeploymentInfo, Request::Register(_)]));

    world.release();
    assert_eq!(world.response::<RegisterResourceResponse>(stack).urn, ROOT);
    let [_, _, Request::Invoke(first), Request::Invoke(second)] = &world.sent[..] else { panic!("{:?}", world.sent) };
    assert_eq!([&first.tok, &second.tok], ["test:index:first", "test:index:second"]);
}

#[test]
fn a_root_that_fails_is_the_one_report() {
    let mut world = Case::new().start();
    world.overrides = |request| match request {
        Request::Register(_) => Some(Err(CallError::Refused { code: StatusCode::Unknown, message: "no root".into() })),
        _ => None,
    };
    let stack = world.send("RegisterResource", &stack());
    assert_eq!(world.reply(stack).unwrap_err().1, "no root");
    world.finish().assert_fails(Code::RegistrationFailed, "no root");
}

#[test]
fn the_stacks_outputs_are_sent_when_the_run_closes() {
    let mut world = World::new();
    world.tell("RegisterResourceOutputs", &outputs(ROOT, json!({"size": 3})));
    let group = world.register(&component(GROUP, "never sealed"));
    world.register(&RegisterResourceRequest { parent: group.urn, ..echo("late", 1) });
    assert!(!world.sent.iter().any(|request| matches!(request, Request::Outputs(_))));

    let outcome = world.finish();
    let closing = [Request::Outputs(outputs(ROOT, json!({"size": 3}))), Request::Shutdown];
    assert!(outcome.sent.ends_with(&closing));
    outcome.assert_clean();
}

#[test]
fn the_other_methods_pass_through() {
    let mut world = World::new();
    let group = world.register(&component(GROUP, "group"));
    world.tell("RegisterResourceOutputs", &outputs(&group.urn, json!({"a": 1})));
    world.tell("RequirePulumiVersion", &RequirePulumiVersionRequest { pulumi_version_range: ">=3.0.0".into() });

    let id = world.send_read(&read(ECHO, "found", "some-id", json!({})));
    assert_eq!(world.response::<ReadResourceResponse>(id).urn, urn(ECHO, "found"));
    let exists = ExistsResourceRequest { r#type: ECHO.into(), id: "some-id".into(), ..Default::default() };
    let id = world.send("ExistsResource", &exists);
    assert!(world.response::<ExistsResourceResponse>(id).exists);

    let id = world.send("RegisterPackage", &RegisterPackageRequest { name: "test".into(), ..Default::default() });
    let package_ref = world.response::<RegisterPackageResponse>(id).r#ref;
    let found = world.invoke(&ResourceInvokeRequest { package_ref, ..invoke("test:index:lookup", json!({"a": 1})) });
    assert_eq!(to_json(&found.r#return), json!({"a": 1, "found": true}));

    let args = Some(to_struct(&json!({"text": "hi"})));
    let id =
        world.send("Call", &ResourceCallRequest { tok: "test:index:Remote/shout".into(), args, ..Default::default() });
    assert!(to_json(&world.response::<CallResponse>(id).r#return).to_string().contains("HI"));
    assert_eq!(world.finish().assert_clean().named("group").unwrap().outputs.len(), 1);
}

#[test]
fn every_unknown_reaches_the_guest_as_the_one_marker() {
    for marker in UNKNOWN_MARKERS {
        for placement in Placement::ALL {
            let mut case = Case::new().preview();
            case.setup.marker = marker;
            case.setup.placement = placement;
            let mut world = case.with_stack();
            let shown = to_json(&world.register(&custom(GEN, "gen", json!({}))).object).to_string();
            assert_eq!(shown.matches(UNKNOWN).count(), 4, "{shown}");

            world.send_resource(&RegisterResourceRequest { transforms: vec![callback("t")], ..echo("e", marker) });
            let (_, given) = world.call::<TransformRequest>("t");
            assert_eq!(to_json(&given.properties), json!({"value": UNKNOWN}));
        }
    }
}

#[test]
fn an_unknown_id_is_empty_and_not_a_marker() {
    let mut world = Case::new().preview().with_stack();
    assert_eq!(world.register(&custom("pulumi:providers:test", "explicit", json!({}))).id, "");
}

#[test]
fn a_failed_step_is_passed_on_and_fails_the_run() {
    let mut case = Case::new();
    case.setup.continue_on_error = true;
    let mut world = case.with_stack();
    let failed = world.register(&custom("test:index:Fail", "failing", json!({})));
    assert_eq!(failed.result(), Result::Fail);
    world.register(&echo("independent", 1));
    world.tell("RegisterResourceOutputs", &outputs(ROOT, json!({"value": UNKNOWN})));

    let outcome = world.finish();
    assert_eq!(outcome.assert_fails(Code::RegistrationFailed, "`failing`").labels[0].site.line, 2);
    assert!(outcome.deployment.state.named("independent").is_some());
    assert!(outcome.sent.contains(&Request::Outputs(outputs(ROOT, json!({"value": UNKNOWN})))));
}

#[test]
fn a_functions_failures_are_left_to_the_sdk() {
    let mut world = World::new();
    assert_eq!(world.invoke(&invoke("test:index:reject", json!({}))).failures[0].reason, "rejected on purpose");
    world.finish().assert_clean();
}

#[test]
fn an_invokes_error_fails_the_run_unless_it_is_recovered() {
    for recovers in [false, true] {
        let mut world = World::new();
        let id = world.send("Invoke", &invoke("test:index:fail", json!({})));
        let (failure, _) = world.reply(id).unwrap_err();
        if recovers {
            world.run.recover(failure).unwrap();
            world.finish().assert_clean();
        } else {
            world.finish().assert_fails(Code::InvokeFailed, "failed on purpose");
        }
    }
}

#[test]
fn a_resources_error_cannot_be_recovered() {
    let mut case = Case::new();
    case.setup.faults.push(Fault::named("refused", Effect::Refused(StatusCode::Unknown)));
    let mut world = case.with_stack();
    let id = world.send_resource(&echo("refused", 1));
    let (failure, _) = world.reply(id).unwrap_err();
    world.run.recover(failure).unwrap();
    world.finish().assert_fails(Code::RegistrationFailed, "`refused`");
}

#[test]
fn a_draft_that_is_never_sent_keeps_the_run_from_deleting() {
    let mut world = World::new();
    world.declare(ECHO, "forgotten");
    world.finish().assert_fails(Code::Abandoned, "`forgotten`");
}

#[test]
fn the_hosts_own_hook_is_in_none_of_the_guests_messages() {
    let mut case = Case::new().preview();
    case.settings.has_real_engine = true;
    case.settings.interpreter.insert("entry".into(), ".".into());
    let mut world = case.with_stack();
    let id = world.send_resource(&RegisterResourceRequest { transforms: vec![callback("t")], ..echo("plain", 1) });
    let (call, given) = world.call::<TransformRequest>("t");
    world.answer(call, &TransformResponse { properties: None, options: given.options });
    world.reply(id).unwrap();
    assert_eq!(world.registration("plain").hooks, None);
}

#[test]
fn a_log_is_masked_and_keeps_its_other_fields() {
    let mut world = Case::new().secret("project:key", "hunter22").with_stack();
    let log = |message: &str, urn: &str| LogRequest {
        severity: LogSeverity::Warning.into(),
        message: message.into(),
        urn: urn.into(),
        stream_id: 4,
        ephemeral: true,
    };
    for sent in [log("it is hunter22", ROOT), log("a", "not a URN"), log("b", &urn(ECHO, "hunter22"))] {
        world.run.wire_log(&sent.encode_to_vec()).unwrap();
    }
    world.exchange();
    assert_eq!(world.logs, [log("it is [secret]", ROOT), log("a", ""), log("b", "")]);
}
