//! What the service keeps, and for how long.

use std::time::Duration;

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
