//! What a single machine does, through any API server and on any worker.

use std::fs;

use wardian_client::StepStatus::Done;
use wardian_client::{Import, Phase, Recovery, Secrets, Submission, Verdict};
use wardian_service_tests::{Served, Site, stack};

use crate::Scene;

#[tokio::test(flavor = "multi_thread")]
async fn stacks_are_deployed_referred_to_and_kept_apart() {
    let Scene { cluster, operator, here, there, servers: _servers, worker: _worker, .. } = Scene::start(2).await;
    operator.put_tenant("red", "grants: { providers: [test], stacks: ['*'] }").await.unwrap();
    let preview = here.run(here.preview("dev").secret("password", "hunter2")).await.assert_ok().operation;
    let up = here.queue(here.up("dev").secret("password", "hunter2").approve(preview.id)).await;
    assert_eq!(there.outcome(&up).await.assert_ok().steps(Done), ["create vault"]);
    there.run(there.up("other").config("other", "organization/shop/dev")).await.assert_ok();
    assert_eq!(here.outputs("other").await["theirs"], "hunter2");

    let blue = operator.team("blue", "grants: { stacks: ['*'] }").await;
    let refused = blue.run(blue.up("other").config("other", "organization/shop/dev")).await;
    assert!(refused.logs().concat().contains("unknown stack"), "{refused}");

    let export = here.export_state(&stack("dev"), Secrets::Shown).into_vec().await.unwrap().concat();
    here.run(Submission::destroy(stack("dev"))).await.assert_ok();
    assert_eq!(there.resources("dev").await, [""; 0]);
    here.outcome(&there.import_state(&Import::new(stack("dev"), export)).await.unwrap().id).await.assert_ok();
    here.run(Submission::refresh(stack("dev"))).await.assert_ok();
    assert_eq!(there.outputs("dev").await["password"], "hunter2");

    let backup = cluster.site.root().join("backup");
    fs::write(&backup, operator.backup().into_vec().await.unwrap().concat()).unwrap();
    let elsewhere = Site::default();
    elsewhere.restore(&backup, &cluster.site.data().join("key"), &["--keep-tokens"]).assert_ok();
    let alone = Served::start_at(elsewhere, &["--key-file", cluster.site.data().join("key").to_str().unwrap()]);
    let alone = here.through(&alone.url).await;
    assert_eq!(alone.get_operation(&up).await.unwrap(), here.get_operation(&up).await.unwrap());
    assert_eq!(alone.outputs("dev").await["password"], "hunter2");
}

#[tokio::test(flavor = "multi_thread")]
async fn many_references_are_read_at_once_and_stacks_with_like_names_stay_apart() {
    let Scene { operator, here, cluster: _cluster, servers: _servers, worker: _worker, .. } = Scene::start(2).await;
    operator.put_tenant("red", "grants: { providers: [test], stacks: ['*'] }").await.unwrap();
    let names = ["prod_eu", "prod-eu", "prod.eu", "prodXeu", "PROD-EU"];
    for name in names {
        here.run(here.up(name).secret("password", format!("of {name}"))).await.assert_ok();
    }
    let others = names.map(|name| format!("organization/shop/{name}"));
    here.run(here.up("app").config("others", serde_json::json!(others).to_string())).await.assert_ok();
    let outputs = here.outputs("app").await;
    assert_eq!(others.map(|it| outputs[it].clone()), names.map(|name| format!("of {name}")));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_operation_is_inspected_and_cancelled_through_another_server() {
    let Scene { cluster, here, there, hold, servers: _servers, worker: _worker, .. } = Scene::start(1).await;
    let id = here.queue(hold.on(here.up("dev"))).await;
    hold.reached().await;
    let graph = there.inspect_operation(&id).await.unwrap();
    assert!(graph.contains("`held`") && graph.contains("`after`"), "{graph}");

    // This one has its turn, and waits in Temporal for the worker's only place.
    let waiting = here.queue(here.up("other").config("word", "one")).await;
    assert_eq!(there.cancel_operation(&waiting).await.unwrap().verdict(), Verdict::Cancelled);

    there.cancel_operation(&id).await.unwrap();
    there.has_heard_cancel(&id).await;
    there.kill_operation(&id).await.unwrap();
    here.outcome(&id).await.assert_ends(Verdict::Interrupted, "killed");
    let workflows: serde_json::Value = serde_json::from_str(&cluster.temporal.ask(&["workflow", "list"])).unwrap();
    let mut ids = workflows.as_array().unwrap().iter().map(|it| it["execution"]["workflowId"].as_str().unwrap());
    let history =
        cluster.temporal.ask(&["workflow", "show", "-w", ids.find(|it| it.ends_with("/red/shop/dev")).unwrap()]);
    assert!(history.contains("ACTIVITY_TASK_CANCEL_REQUESTED"), "{history}");

    here.outcome(&there.recover(&Recovery::new(stack("dev"))).await.unwrap().id).await.assert_ok();
    assert_eq!(here.run(here.up("other").config("word", "two")).await.assert_ok().steps(Done), ["create echo-0"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_worker_that_leaves_finishes_what_it_has_and_takes_no_more() {
    let Scene { cluster, here, hold, servers: _servers, mut worker, .. } = Scene::start(2).await;
    let running = here.queue(hold.on(here.up("dev"))).await;
    hold.reached().await;
    worker.process.signal("TERM");
    worker.process.wait_for_text("draining");
    let later = here.queue(here.up("other").config("word", "one")).await;
    hold.release();
    here.outcome(&running).await.assert_ok();
    worker.process.finish().assert_ok();

    assert_eq!(here.get_operation(&later).await.unwrap().phase(), Phase::Queued);
    let _next = cluster.worker("next", 1);
    here.outcome(&later).await.assert_ok();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_preview_that_loses_three_workers_is_given_up() {
    let Scene { cluster, here, hold, servers: _servers, mut worker, .. } = Scene::start(1).await;
    let id = here.queue(hold.in_program(here.preview("dev"))).await;
    for next in ["second", "third", "fourth"] {
        hold.reached().await;
        worker.process.kill();
        worker = cluster.worker(next, 1);
    }
    here.outcome(&id).await.assert_ends(Verdict::Interrupted, "3 workers were lost");
    assert_eq!(here.audited("operation-retried").await.len(), 2);
    // It changed nothing, so the stack needs no recovery.
    here.run(here.up("dev")).await.assert_ok();
}
