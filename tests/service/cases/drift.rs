//! Checks for drift, their schedules, and the webhooks that tell of them.

use std::fs;

use serde_json::json;
use wardian_client::ErrorKind::PermissionDenied;
use wardian_client::{Submission, Verdict, WebhookEvent};
use wardian_service_tests::{Cloud, Served, WebhookReceiver, assert_refused, eventually, stack};

use crate::commands::{assert_prints, json_lines, run};

#[tokio::test]
async fn a_check_shows_the_differences_and_changes_nothing() {
    let (served, team) = Served::with_team().await;
    let wardian = |command: &str| run(&served, &team.token, command);
    let cloud = Cloud::new(&served.site, "cloud");
    let up = cloud.with_servers(team.up("dev"), 3).config("label", "declared").secret("password", "hunter2");
    team.run(up.clone()).await.assert_ok();
    assert_prints(wardian("drift shop/dev"), 0, &["found no drift"]);
    let preview = team.run(up.clone().preview_only()).await.assert_ok().operation.id;
    let before = team.state("dev").await;

    fs::write(cloud.server(0), "by hand, with hunter2").unwrap();
    fs::remove_file(cloud.server(2)).unwrap();
    let differences = [
        r#"label: "declared" => "by hand, with [secret]""#,
        "server-2 (test:index:Server)  [gone]",
        "1 drifted, 1 gone",
    ];
    assert_prints(wardian("drift shop/dev"), 1, &differences);
    assert_prints(wardian("drift shop/dev --target server-1"), 0, &["found no drift"]);
    assert_prints(wardian("stack list"), 0, &["2 drifted"]);
    assert_prints(wardian("drift shop/dev --target absent"), 2, &["no resource named"]);
    assert_prints(wardian("drift shop/absent"), 2, &["no stack"]);
    assert_eq!(team.state("dev").await, before);
    team.run(up.approve(preview)).await.assert_ok();
    assert_eq!(team.list_stacks().into_vec().await.unwrap()[0].drift, None);
}

#[tokio::test]
async fn a_schedule_survives_a_restart_and_webhooks_are_signed_and_retried() {
    let served = Served::start(&[]);
    let receiver = WebhookReceiver::start();
    let settings = format!("{}egress: ['{}']\nprotected: [shop/prod]", served.site.usual_settings(), receiver.address);
    let team = served.operator().await.team("red", &settings).await;
    let wardian = |served: &Served, command: &str| run(served, &team.token, command);
    let added = wardian(&served, &format!("webhook add http://{}/hooks/private-path", receiver.address)).assert_ok();
    let secret = added.stdout.trim();
    let cloud = Cloud::new(&served.site, "cloud");
    team.run(cloud.with_servers(team.up("dev"), 1)).await.assert_ok();

    assert_prints(wardian(&served, "drift shop/dev --every 1s"), 2, &["five minutes"]);
    wardian(&served, "drift shop/dev --every 6h").assert_ok();
    eventually("the first check", async || team.drift_checks().await.len() == 1).await;
    team.outcome(&team.drift_checks().await[0]).await.assert_ok();
    served.process.signal("TERM");
    fs::write(cloud.server(0), "by hand").unwrap();
    let (served, _) = served.restart();
    assert_eq!((team.drift_checks().await.len(), receiver.attempts()), (1, 0));
    // Six hours pass.
    served.site.sql("UPDATE stacks SET drift_due = drift_due - drift_interval");
    eventually("the second check", async || team.drift_checks().await.len() == 2).await;
    let message = receiver.message_about(&team.drift_checks().await[0], secret).await;
    assert_eq!(
        [&message["type"], &message["stack"], &message["changes"]["drift"]],
        [&json!("drift"), &json!("shop/dev"), &json!(1)]
    );

    let failing = team.up("other").config("type", "test:index:Fail").secret("password", "hunter2");
    let failed = team.run(failing).await.assert_ends(Verdict::EngineError, "").operation.id;
    let awaiting = team.run(team.preview("prod")).await.assert_ok().operation.id;
    let failure = receiver.message_about(&failed, secret).await;
    assert!(failure["type"] == "failure" && !failure.to_string().contains("hunter2"), "{failure}");
    assert_eq!(receiver.message_about(&awaiting, secret).await["type"], "approval");
    eventually("the records of delivery", async || team.audited("webhook-delivered").await.len() == 3).await;
    assert_eq!((receiver.attempts(), team.drift_checks().await.len()), (6, 2));

    for command in ["webhook list", "audit"] {
        let printed = assert_prints(wardian(&served, command), 0, &[&receiver.address]);
        assert!(!printed.stdout.contains("private-path") && !printed.stdout.contains(secret), "{printed}");
    }
    let id = json_lines(wardian(&served, "webhook list --json")).remove(0)["id"].take();
    wardian(&served, &format!("webhook rm {}", id.as_str().unwrap())).assert_ok();
    assert_eq!(json_lines(wardian(&served, "drift shop/dev --every never --json"))[0]["driftIntervalSeconds"], "0");
}

#[tokio::test]
async fn a_webhook_is_held_to_the_tenants_egress() {
    let (served, team) = Served::with_team().await;
    let receiver = WebhookReceiver::start();
    let url = format!("http://{}/", receiver.address);
    assert_refused(team.add_webhook(&url, &[]).await, PermissionDenied, "`egress`");

    served.operator().await.put_tenant("red", "egress: ['*']").await.unwrap();
    for url in [url.clone(), url.replace("127.0.0.1", "localhost")] {
        team.add_webhook(&url, &[WebhookEvent::Failure]).await.unwrap();
    }
    team.run(Submission::up(stack("dev"), &team.digest).config("word", "denied"))
        .await
        .assert_ends(Verdict::Denied, "");
    let are_refused =
        async || team.list_webhooks().await.unwrap().iter().all(|it| it.last_error.contains("private network"));
    eventually("the guard's refusals", are_refused).await;
    assert_eq!(receiver.attempts(), 0);

    served.site.sql("UPDATE deliveries SET attempts = 8, due = 0");
    eventually("the last attempts", async || team.audited("webhook-failed").await.len() == 2).await;
}
