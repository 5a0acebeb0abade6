//! Steps that fail, requests that end a deployment, and Ctrl-C.

use std::fs;

use serde_json::json;
use wardian_harness::{Flags, Operation};
use wardian_proto::{ReadResourceRequest, RegisterResourceOutputsRequest, Request};

use crate::script::{Program, ROOT, component, custom, echo, read, stash};
use crate::story::Story;

#[test]
fn with_continue_on_error() {
    let mut story = Story::new();
    story.up("before", |program| async move {
        let needed = program.register(echo("needed", 1)).await;
        let flaky = program.register(custom("Fail", "old-failure", json!({"failures": 0})).after(&needed)).await;
        program.register(echo("old-user", 1).after(&flaky)).await;
        program.register(stash("old-stash-user", 1).after(&flaky)).await;
        program.register(echo("left-out", 1)).await;
        program.outputs(ROOT, json!({"old": 1, "both": 1})).await;
        true
    });
    story.deploy(
        "failures and their dependants",
        Operation::Update,
        Flags::continue_on_error(),
        |program| async move {
            let failed = program.register(custom("Fail", "new-failure", json!({"message": "no"}))).await;
            let user = program.register(echo("user", "?").after(&failed)).await;
            program.register(custom("Gen", "user-of-user", json!({})).after(&user)).await;
            program.register(stash("stash-user", 1).after(&failed)).await;
            program.register(echo("child", 1).under(&failed)).await;
            let group = program.register(component("group").after(&failed)).await;
            program.outputs(&group.urn, json!({"ignored": true})).await;
            let after = vec![failed.urn];
            program
                .read(ReadResourceRequest { dependencies: after, ..read("test:index:Echo", "read", "id", json!({})) })
                .await;

            let flaky = program.register(custom("Fail", "old-failure", json!({}))).await;
            program.register(echo("old-user", 2).after(&flaky)).await;
            program.register(stash("old-stash-user", 2).after(&flaky)).await;
            program.register(custom("Fail", "partial", json!({"failures": 1}))).await;
            program
                .register(custom("Fail", "unreported", json!({})).with(|it| it.supports_result_reporting = false))
                .await;
            program.register(echo("independent", 1)).await;
            program.outputs(ROOT, json!({"new": 2, "both": "?"})).await;
            program.signal().await;
            true
        },
    );
    insta::assert_snapshot!(story.agreed());
}

#[test]
fn without_continue_on_error() {
    async fn ending_with(program: Program, request: impl Into<Request>) -> bool {
        program.register(stash("a", 1)).await;
        program.last(request).await;
        true
    }
    let mut story = Story::new();
    story.up("before", |program| async move {
        program.register(stash("a", 1)).await;
        program.register(custom("Gen", "guarded", json!({})).with(|it| it.protect = Some(true))).await;
        true
    });
    story.up("a failed step", |program| ending_with(program, custom("Fail", "failure", json!({}))));
    story.up("a duplicate URN", |program| ending_with(program, stash("a", 2)));
    story.up("an unknown parent", |program| ending_with(program, stash("b", 1).with(|it| it.parent += "x")));
    story.up("an invalid input", |program| ending_with(program, custom("pulumi:index:Stash", "b", json!({}))));
    story.up("a protected replacement", |program| {
        ending_with(program, custom("Gen", "guarded", json!({"new": 1})).with(|it| it.protect = Some(true)))
    });
    story.up("outputs for the second time", |program| async move {
        let urn = program.register(component("group")).await.urn;
        program.outputs(&urn, json!({})).await;
        ending_with(program, Request::Outputs(RegisterResourceOutputsRequest { urn, outputs: None })).await
    });
    insta::assert_snapshot!(story.agreed());
}

/// The mock has no signals, so this only records what the real engine does.
#[test]
fn an_interrupt_lets_a_step_finish_and_deletes_nothing() {
    let story = Story::new();
    let before = |program: Program| async move { !program.register(stash("old", 1)).await.urn.is_empty() };
    story.on_real_alone(Operation::Update, &Flags::default(), before).0.assert_ok();

    let (started, until) = (story.cli.scratch("started"), story.cli.scratch("until"));
    let inputs = json!({"started": started, "until": until});
    let calls = story.load(move |program: Program| {
        let slow = custom("Slow", "slow", inputs.clone());
        async move {
            program.register(slow).await;
            program.last(stash("next", 1)).await;
            true
        }
    });
    let mut update = story.cli.start(Operation::Update, &Flags::default());
    update.process.wait_for_file(&started);
    update.process.interrupt();
    update.process.wait_for_text("^C received");
    fs::write(until, "").unwrap();
    update.finish().assert_failed().assert_says("update canceled");
    assert!(!calls.lock().unwrap().contains("answered after all"));

    let names: Vec<_> = story.cli.resources().into_iter().map(|resource| resource.name).collect();
    assert_eq!(names, ["old", "slow"]);
    assert!(!story.cli.is_locked());
}
