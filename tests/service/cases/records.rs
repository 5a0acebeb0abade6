//! What the service keeps, for how long, and how it is backed up.

use std::fs;
use std::time::Duration;

use wardian_client::{Client, Verdict};
use wardian_service_tests::{Mocked, eventually};

#[tokio::test(flavor = "multi_thread")]
async fn old_operations_go_and_their_audit_records_stay() {
    let mocked = Mocked::start(|config| config.retention = Duration::from_secs(1)).await;
    let team = mocked.operator.team("red", &mocked.site.usual_settings()).await;
    let running = team.queue(team.up("other").config("until", "later")).await;
    mocked.engine.has_held(1).await;
    let finished = team.queue(team.up("dev")).await;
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
async fn a_backup_restores_and_runs_nothing_a_second_time() {
    let mocked = Mocked::start(|_| {}).await;
    let team = mocked.operator.team("red", &mocked.site.usual_settings()).await;
    let finished = team.run(team.up("dev").config("word", "one")).await.assert_ok();
    let running = team.queue(team.up("dev").config("until", "later")).await;
    mocked.engine.has_held(1).await;
    let queued = team.queue(team.up("dev")).await;

    let restored = mocked.site.root().join("restored");
    fs::create_dir_all(restored.join("records")).unwrap();
    fs::write(restored.join("records/wardian.db"), mocked.operator.backup().into_vec().await.unwrap().concat())
        .unwrap();
    fs::copy(mocked.site.data().join("key"), restored.join("key")).unwrap();
    let url = Mocked::serve(restored, &Default::default(), |_| {}).await;

    let client = Client::connect(&url, &team.token).await.unwrap();
    assert_eq!(client.watch_operation(&finished.operation.id, 0).into_vec().await.unwrap(), finished.events);
    assert_eq!(client.wait(&running).await.unwrap().verdict(), Verdict::Interrupted);
    assert_eq!(client.wait(&queued).await.unwrap().verdict(), Verdict::Cancelled);
    client.get_component(&team.digest).await.unwrap();
}
