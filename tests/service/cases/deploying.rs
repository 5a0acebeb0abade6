//! A stack's life on the real CLI.

use futures::future::join_all;
use serde_json::{Value as Json, json};
use wardian_client::ErrorKind::{FailedPrecondition, InvalidArgument, NotFound, PermissionDenied};
use wardian_client::StepStatus::{Done, Planned};
use wardian_client::{Import, Secrets, Submission, Verdict};
use wardian_harness::program;
use wardian_service_tests::{Served, assert_refused, stack};

#[tokio::test]
async fn a_stack_is_previewed_deployed_changed_refreshed_and_destroyed() {
    let (served, team) = Served::with_team().await;

    let preview = team.run(team.preview("dev").config("word", "one").config("count", "2")).await.assert_ok();
    assert_eq!(preview.steps(Planned), ["create echo-0", "create echo-1"]);
    assert_eq!(team.list_stacks().into_vec().await.unwrap(), []);

    let up = team.run(team.up("dev").config("word", "one").config("count", "2")).await.assert_ok();
    assert_eq!((up.steps(Done), up.operation.changes["create"]), (preview.steps(Planned), 3));
    let changed = team.run(team.up("dev").config("word", "two")).await.assert_ok();
    assert_eq!(changed.steps(Done), ["delete echo-1", "update echo-0"]);
    assert_eq!(team.outputs("dev").await, json!({"word": "two in dev"}));

    // A program that is stuck has declared nothing, and loses nothing by it.
    let stalled = team.run(team.up("dev").config("fault", "stall")).await.assert_ends(Verdict::Stalled, "`stuck`");
    assert!(stalled.operation.reports[0].text.contains("faults.rs:"), "{stalled}");
    let failing = team.up("dev").config("type", "test:index:Fail");
    team.run(failing).await.assert_ends(Verdict::EngineError, "failed on purpose");

    team.run(Submission::refresh(stack("dev"))).await.assert_ok();
    assert_eq!(team.resources("dev").await, ["echo-0"]);
    assert_eq!(team.run(Submission::destroy(stack("dev"))).await.assert_ok().steps(Done), ["delete echo-0"]);
    assert_eq!(team.resources("dev").await, [""; 0]);

    let steps = team.audited("step").await;
    assert_eq!(steps.iter().filter(|it| it["urn"].as_str().unwrap().ends_with("::echo-1")).count(), 2);
    assert_eq!(team.audited("operation-started").await[0]["components"]["program"], team.digest);
    assert_eq!(std::fs::read_dir(served.site.data().join("work")).unwrap().count(), 0);
}

#[tokio::test]
async fn an_approved_up_does_only_what_its_preview_planned() {
    let (_served, team) = Served::with_team().await;
    let given = |it: Submission| it.config("word", "one").secret("password", "open sesame");
    let preview = team.run(given(team.preview("dev"))).await.assert_ok().operation.id;

    let other = team.upload("examples/hello").await;
    for (up, difference) in [
        (given(team.up("dev")).component(other), "ran another component"),
        (given(team.up("dev")).config("word", "two"), "another configuration"),
        (given(team.up("dev")).secret("password", "open barley"), "other secrets"),
        (given(team.up("dev")).policy_pack(&team.digest), "other providers or policy packs"),
        (given(team.up("prod")), "another stack"),
    ] {
        assert_refused(team.submit(&up.approve(&preview)).await, FailedPrecondition, difference);
    }
    let up = given(team.up("dev")).approve(&preview);
    assert_eq!(team.run(up.clone()).await.assert_ok().steps(Done), ["create echo-0", "create vault"]);
    assert_refused(team.submit(&up).await, FailedPrecondition, "out of date");

    // This program puts the time in an input, so no two runs agree.
    let drifting = |it: Submission| given(it).config("count", "2").config("fault", "drift");
    let preview = team.run(drifting(team.preview("dev"))).await.assert_ok().operation.id;
    team.run(drifting(team.up("dev")).approve(preview)).await.assert_ends(Verdict::Denied, "approved plan");
    assert_eq!(team.resources("dev").await, ["echo-0", "vault"]);
}

#[tokio::test]
async fn twenty_stacks_of_one_project_are_created_and_updated_at_once() {
    let served = Served::start(&["--concurrency", "20"]);
    let settings = served.site.usual_settings() + "quotas: { concurrency: 20 }";
    let team = served.operator().await.team("red", &settings).await;
    let names = Vec::from_iter((0..20).map(|index| format!("stack-{index}")));
    for (round, step) in [("first", "create echo-0"), ("second", "update echo-0")] {
        let deploy = async |name: &String| {
            let word = format!("{round} of {name}");
            assert_eq!(team.run(team.up(name).config("word", &word)).await.assert_ok().steps(Done), [step]);
            assert_eq!(team.outputs(name).await["word"], format!("{word} in {name}"));
        };
        join_all(names.iter().map(deploy)).await;
    }
}

#[tokio::test]
async fn a_state_moves_to_another_tenant_by_export_and_import() {
    let served = Served::start(&[]);
    let operator = served.operator().await;
    let settings = served.site.usual_settings();
    let red = operator.team("red", &settings).await;
    let blue = operator.team("blue", &settings).await;
    let given = |it: Submission| it.config("word", "one").secret("password", "open sesame");
    red.run(given(red.up("dev"))).await.assert_ok();
    let export = async |secrets| red.export_state(&stack("dev"), secrets).into_vec().await.unwrap().concat();
    let hidden = export(Secrets::Hidden).await;
    let shown = export(Secrets::Shown).await;
    assert!(!String::from_utf8_lossy(&hidden).contains("sesame"));

    let import = async |name, state: &[u8]| blue.import_state(&Import::new(stack(name), state)).await;
    assert_refused(import("dev", &hidden).await, InvalidArgument, "--show-secrets");
    assert_refused(import("prod", &shown).await, InvalidArgument, "not of `shop/prod`");
    assert_refused(import("dev", &shown[..100]).await, InvalidArgument, "breaks off");
    let foreign = String::from_utf8_lossy(&shown).replace("pulumi:providers:test", "pulumi:providers:command");
    assert_refused(import("dev", foreign.as_bytes()).await, PermissionDenied, "command");
    assert_refused(blue.get_outputs(&stack("dev"), Secrets::Hidden).await, NotFound, "shop/dev");

    // As Windows saves it.
    let text = String::from_utf8(shown).unwrap().replace('\n', "\r\n");
    let saved = Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    blue.outcome(&import("dev", &saved).await.unwrap().id).await.assert_ok();
    assert_eq!(blue.outputs("dev").await, json!({"word": "one in dev", "password": "open sesame"}));
    assert_eq!(blue.run(given(blue.up("dev"))).await.assert_ok().steps(Done), [""; 0]);
    let own = red.import_state(&Import::new(stack("dev"), hidden)).await.unwrap();
    red.outcome(&own.id).await.assert_ok();
}

#[tokio::test]
async fn providers_and_policy_packs_that_are_components_run_under_the_tenants_grants_and_limits() {
    let served = Served::start(&[]);
    let operator = served.operator().await;
    let team = operator.team("red", "grants: { providers: [test, tagger] }").await;
    let tagger = team.upload("examples/tagger").await;
    let policy = team.upload("examples/policy").await;

    let up = team.up("dev").config("owner", "storage").provider("tagger", &tagger);
    team.run(up.clone().policy_pack(&policy)).await.assert_ok();
    assert_eq!(team.outputs("dev").await["tags"]["owner"], Json::from("storage"));
    assert_refused(team.delete_component(&tagger).await, FailedPrecondition, "the stack `shop/dev`");

    let weak = team.preview("dev").config("plain-password", "short");
    team.run(weak.clone().policy_pack(&policy)).await.assert_ends(Verdict::Denied, "strong-passwords");
    let settings = format!("grants: {{ providers: [test, tagger] }}\npolicy-packs: [{:?}]", program("examples/policy"));
    operator.put_tenant("red", &settings).await.unwrap();
    team.run(weak).await.assert_ends(Verdict::Denied, "strong-passwords");

    // This is room for the program, and not for a provider too.
    operator.put_tenant("red", "grants: { providers: [test, tagger] }\nlimits: { memory: 2MiB }").await.unwrap();
    team.run(team.preview("dev")).await.assert_ok();
    team.run(up).await.assert_ends(Verdict::OverLimit, "memory");
    team.run(Submission::destroy(stack("dev"))).await.assert_ok();
    team.delete_component(&tagger).await.unwrap();
}
