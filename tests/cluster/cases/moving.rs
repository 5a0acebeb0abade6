//! `wardian migrate`.

use wardian_client::StepStatus::Done;
use wardian_client::{CredentialChanges, Recovery, Verdict};
use wardian_cluster_tests::Cluster;
use wardian_harness::{Running, Tools};
use wardian_service_tests::{Hold, Operator, Served, assert_does_not_start, stack};

#[tokio::test(flavor = "multi_thread")]
async fn a_killed_services_data_moves_whole_and_its_work_goes_on() {
    let served = Served::start(&[]);
    let operator = served.operator().await;
    let token = served.operator_token();
    let settings = format!("grants: {{ providers: [test], env: [REGION], write: [{:?}] }}", served.site.scratch());
    let team = operator.team("red", &settings).await;
    let hold = Hold::new(&served.site, "hold");
    operator.put_tenant("idle", "").await.unwrap();
    operator.set_credentials("red", &CredentialChanges::default().set("REGION", "somewhere")).await.unwrap();
    let up = || team.up("dev").config("word", "one").secret("password", "hunter2");
    let finished = team.run(up()).await.assert_ok();
    let plan = team.run(team.preview("planned").config("word", "one")).await.assert_ok().operation.id;
    let running = team.queue(hold.on(team.up("cut"))).await;
    hold.reached().await;
    let queued = team.queue(hold.on(team.up("cut")).secret("password", "queued")).await;
    let audit = operator.export_audit(None, 0).into_vec().await.unwrap();

    let mut process = served.process;
    let cluster = Cluster::start(served.site);
    let migrate = || cluster.command("migrate", "data");
    assert_does_not_start(&mut migrate(), "stop the service first");
    process.kill();
    process.finish();
    assert_does_not_start(&mut cluster.command("worker", "data"), "move them with `wardian migrate`");
    assert_does_not_start(&mut cluster.command("migrate", "elsewhere"), "has no records");
    // A state that is missing stops the move, and leaves the database as it was.
    cluster.site.sql("UPDATE stacks SET version = 1, is_listed = 1 WHERE name = 'shop/planned'");
    assert_does_not_start(&mut migrate(), "`shop/planned` for `red` is missing");
    cluster.site.sql("UPDATE stacks SET version = 0, is_listed = 0 WHERE name = 'shop/planned'");

    let moved = Running::start(&mut migrate()).finish().assert_ok();
    assert!(moved.stdout.contains("2 tenants and 1 states"), "{moved}");
    assert_does_not_start(&mut migrate(), "has records already");
    cluster.postgres.psql("postgres", "CREATE DATABASE wardian2 OWNER wardian");
    assert_does_not_start(migrate().args(["--database", &(cluster.postgres.url() + "2")]), "moved to another database");
    assert_does_not_start(&mut Served::command(&cluster.site, Tools::wardian(), &[], &[]), "have moved to a cluster");

    let server = cluster.api_server("api");
    let _worker = cluster.worker("data", 2);
    let operator = Operator::connect(&server.url, &token).await;
    let moved = team.through(&server.url).await;
    assert_eq!(operator.export_audit(None, 0).into_vec().await.unwrap()[..audit.len()], audit);
    assert_eq!(operator.get_tenant("red").await.unwrap().credentials, ["REGION"]);
    assert_eq!(moved.outcome(&finished.operation.id).await.events, finished.events);
    assert_eq!(moved.outputs("dev").await["password"], "hunter2");
    assert_eq!(moved.run(up()).await.assert_ok().steps(Done), [""; 0]);
    moved.run(team.up("planned").config("word", "one").approve(plan)).await.assert_ok();

    let cut = moved.outcome(&running).await.assert_ends(Verdict::Interrupted, "its worker died").operation;
    let recovery = Recovery::new(stack("cut")).adopt(&cut.pending_steps[0].urn, "held-id");
    moved.outcome(&moved.recover(&recovery).await.unwrap().id).await.assert_ok();
    assert_eq!(moved.outcome(&queued).await.assert_ok().steps(Done), ["create after", "create vault"]);
}
