//! What the service keeps, and for how long.

use std::time::Duration;

use wardian_service_tests::{Mocked, Team, eventually};

#[tokio::test(flavor = "multi_thread")]
async fn old_operations_go_and_their_audit_records_stay() {
    let mocked = Mocked::start(|config| config.retention = Duration::from_secs(1)).await;
    let team = mocked.operator.team("red", &mocked.site.usual_settings()).await;
    let running = team.queue(team.up("other").config("until", "later")).await;
    mocked.engine.has_held(1).await;
    let finished = team.queue(team.preview("dev")).await;
    eventually("its removal", async || team.get_operation(&finished).await.is_err()).await;
    team.get_operation(&running).await.unwrap();

    let records = mocked.operator.export_audit(None, 0).into_vec().await.unwrap();
    assert!(records.iter().map(|record| record.sequence).eq(1..=records.len() as u64));
    let own = Vec::from_iter(records.iter().filter(|it| it.operation == finished));
    let actions = Vec::from_iter(own.iter().map(|record| &*record.action));
    assert_eq!(actions, ["operation-submitted", "operation-started", "operation-finished"]);
    let token = &mocked.operator.list_tokens(Some("red")).into_vec().await.unwrap()[0];
    assert!(own.iter().all(|record| record.token == token.id));
    assert!(own[1].detail_json.contains(r#""providers":["test"]"#) && own[1].detail_json.contains(&team.digest));
    assert!(own[2].detail_json.contains(r#""verdict":"succeeded""#));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_audit_log_counts_as_storage_until_it_expires() {
    let with_long_keys =
        |team: &Team| (0..2000).fold(team.preview("dev"), |it, key| it.config(format!("{key:0200}"), ""));
    let mocked = Mocked::start(|_| {}).await;
    let team = mocked.operator.team("red", "").await;
    let storage = async |mocked: &Mocked| mocked.operator.get_tenant("red").await.unwrap().storage;
    let before = storage(&mocked).await;
    team.run(with_long_keys(&team)).await.assert_ok();
    // The keys are in the operation's request, and once more in the log.
    assert!(storage(&mocked).await > before + 800_000);

    let second = Duration::from_secs(1);
    let forgetful = Mocked::start(|config| (config.retention, config.audit_retention) = (second, second)).await;
    let team = forgetful.operator.team("red", "").await;
    team.run(with_long_keys(&team)).await.assert_ok();
    eventually("the log's expiry", async || storage(&forgetful).await < before + 10_000).await;
    let records = forgetful.operator.export_audit(None, 0).into_vec().await.unwrap();
    assert!(records[0].sequence > 1 && records.iter().any(|it| it.action == "audit-expired"), "{records:?}");
}

#[tokio::test(flavor = "multi_thread")]
async fn old_previews_make_way() {
    let mocked = Mocked::start(|_| {}).await;
    let team = mocked.operator.team("red", "").await;
    let up = team.run(team.up("dev").config("lines", "1000")).await.assert_ok().operation.id;
    let used = mocked.operator.get_tenant("red").await.unwrap().storage;
    mocked.operator.put_tenant("red", &format!("quotas: {{ storage: {} }}", used + 200_000)).await.unwrap();
    let mut previews = Vec::new();
    for _ in 0..10 {
        previews.push(team.run(team.preview("dev").config("lines", "1000")).await.assert_ok().operation.id);
    }
    let is_kept = async |id| team.get_operation(id).await.is_ok();
    assert_eq!([is_kept(&up).await, is_kept(&previews[0]).await, is_kept(&previews[8]).await], [true, false, true]);
}
