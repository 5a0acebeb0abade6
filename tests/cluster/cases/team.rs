//! What a team uses, through any API server: configuration, approval, sign-in, schedules and the stock CLI.

use std::fs;
use std::io::Write;
use std::time::Duration;

use wardian_client::ErrorKind::PermissionDenied;
use wardian_client::{Client, ConfigChanges, Submission};
use wardian_cluster_tests::Cluster;
use wardian_service_tests::{
    Cloud, Hold, IdentityProvider, MAIN_BRANCH, Site, StockCli, WebhookReceiver, assert_refused, eventually, stack,
};

use crate::Scene;

#[tokio::test(flavor = "multi_thread")]
async fn a_protected_stack_is_deployed_and_rolled_back_with_a_signed_in_reviewer() {
    let cluster = Cluster::start(Site::default());
    let provider = IdentityProvider::start();
    let audience = "https://wardian.example.com";
    let mut config = fs::File::options().append(true).open(cluster.site.root().join("cluster.yaml")).unwrap();
    writeln!(config, "public-url: {audience}\ntrusted-issuer: [{}]", provider.url).unwrap();
    let servers = ["api 1", "api 2"].map(|it| cluster.api_server(it));
    let _worker = cluster.worker("worker", 2);
    let rule = format!("{{ issuer: '{}', claims: {{ sub: '{MAIN_BRANCH}' }}, rights: [read, approve] }}", provider.url);
    let identity = "identity: { files: { TOKEN_FILE: cloud } }";
    let settings = format!("{}protected: [shop/prod]\nsign-in: [{rule}]\n{identity}", cluster.site.usual_settings());
    let here = cluster.operator(&servers[0]).await.team("red", &settings).await;
    let there = here.through(&servers[1].url).await;
    let sign_in = Client::builder(&servers[0].url, "").connect_to_sign_in().await.unwrap();
    let issued = sign_in.exchange(&provider.job_token(MAIN_BRANCH, audience), None).await.unwrap();
    let reviewer = Client::connect(&servers[1].url, &issued.secret).await.unwrap();
    let deploy = async |change: Submission| {
        assert_refused(there.submit(&change).await, PermissionDenied, "is protected");
        let preview = here.run(change.clone().preview_only()).await.assert_ok().operation.id;
        reviewer.approve(&preview).await.unwrap();
        there.run(change.same_as(preview)).await.assert_ok();
        here.outputs("prod").await
    };

    for (word, password) in [("one", "hunter2"), ("two", "swordfish")] {
        let changes = ConfigChanges::new(stack("prod")).config("word", word).secret("password", password);
        here.set_config(&changes).await.unwrap();
        assert_eq!(deploy(here.up("prod")).await["password"], password);
    }
    let outputs = deploy(Submission::rollback(stack("prod"), None)).await;
    assert_eq!([&outputs["word"], &outputs["password"]], ["one in prod", "hunter2"]);
    assert_eq!(there.list_versions(&stack("prod")).into_vec().await.unwrap().len(), 3);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_scheduled_check_runs_once_and_its_webhook_is_sent_once() {
    let Scene { cluster, operator, here, there, servers: [first, _second], worker: _worker, .. } =
        Scene::start(2).await;
    let receiver = WebhookReceiver::start();
    let cloud = Cloud::new(&cluster.site, "cloud");
    let settings = format!("{}egress: ['{}']", cluster.site.usual_settings(), receiver.address);
    operator.put_tenant("red", &settings).await.unwrap();
    let secret = here.add_webhook(&format!("http://{}/", receiver.address), &[]).await.unwrap().secret;
    here.run(cloud.with_servers(here.up("dev"), 1)).await.assert_ok();
    there.schedule_drift(&stack("dev"), Some(Duration::from_secs(3_600))).await.unwrap();
    eventually("the first check", async || !there.drift_checks().await.is_empty()).await;
    there.outcome(&there.drift_checks().await[0]).await.assert_ok();

    let _first = cluster.replace(first);
    fs::write(cloud.server(0), "by hand").unwrap();
    // An hour passes.
    cluster.postgres.sql("UPDATE wardian.stacks SET drift_due = drift_due - drift_interval");
    eventually("the second check", async || there.drift_checks().await.len() > 1).await;
    assert_eq!(receiver.message_about(&there.drift_checks().await[0], &secret).await["type"], "drift");
    eventually("the record of delivery", async || there.audited("webhook-delivered").await.len() == 1).await;
    assert_eq!((here.drift_checks().await.len(), receiver.attempts()), (2, 2));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_stock_cli_takes_its_turn_among_the_workers() {
    let Scene { cluster, operator, here, there, hold, servers, worker: _worker } = Scene::start(2).await;
    let pulumi = StockCli::log_in(&servers[1].url, &here.token);
    let running = here.queue(hold.on(here.up("dev"))).await;
    hold.reached().await;
    let queue = operator.get_queue().await.unwrap();
    assert_eq!(Vec::from_iter(queue.workers.iter().map(|it| (it.running, it.concurrency))), [(1, 2)]);
    assert_eq!(queue.entries[0].worker, queue.workers[0].name);
    let mut waiting = pulumi.start(&["destroy", "--yes", "--skip-preview", "--stack", "red/shop/dev"]);
    waiting.wait_for_text("Destroying");
    hold.release();
    here.outcome(&running).await.assert_ok();
    waiting.finish().assert_ok();
    assert_eq!(there.resources("dev").await, [""; 0]);

    pulumi.run("stack select dev").assert_ok();
    let local_hold = Hold::new(&cluster.site, "local");
    let [started, until] = local_hold.settings();
    let local = pulumi.start(&["up", "--yes", "--skip-preview", "--config", &started, "--config", &until]);
    local_hold.reached().await;
    let queued = here.queue(here.up("dev").config("word", "last").secret("password", "swordfish")).await;
    local_hold.release();
    local.finish().assert_ok();
    here.outcome(&queued).await.assert_ok();
    assert_eq!(pulumi.run("stack output password --show-secrets").assert_ok().stdout, "swordfish\n");
    pulumi.run("state delete urn:pulumi:dev::shop::test:index:Echo::vault --yes").assert_ok();
    assert_eq!(there.resources("dev").await, ["echo-0"]);

    let stalled = here.run(here.up("other").config("fault", "stall")).await.operation.id;
    assert!(there.inspect_operation(&stalled).await.unwrap().contains("stuck"));
}
