//! Whose turn it is, and how much each tenant gets.

use std::time::Duration;

use futures::future::join_all;
use wardian_client::ErrorKind::{QuotaExceeded, RateLimited};
use wardian_client::{Client, Phase, Verdict};
use wardian_service_tests::{Mocked, Team, assert_refused, eventually};

async fn held(team: &Team, name: &str) -> String {
    team.queue(team.up(name).config("until", "later")).await
}

#[tokio::test(flavor = "multi_thread")]
async fn a_flood_does_not_starve_another_tenant() {
    let mocked = Mocked::start(|config| config.concurrency = 1).await;
    let settings = mocked.site.usual_settings();
    let red = mocked.operator.team("red", &settings).await;
    let blue = mocked.operator.team("blue", &settings).await;
    let mut last = held(&red, "red-0").await;
    mocked.engine.has_held(1).await;
    for index in 1..20 {
        last = held(&red, &format!("red-{index}")).await;
    }
    held(&blue, "blue-0").await;
    held(&blue, "blue-1").await;
    mocked.engine.open_gate();
    red.outcome(&last).await.assert_ok();
    assert_eq!(mocked.engine.started()[..6], ["red-0", "blue-0", "red-1", "blue-1", "red-2", "red-3"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_stack_has_one_operation_at_a_time_and_a_tenant_its_quotas() {
    let mocked = Mocked::start(|_| {}).await;
    let settings = mocked.site.usual_settings() + "quotas: { concurrency: 2, queue: 2 }";
    let team = mocked.operator.team("red", &settings).await;
    held(&team, "a").await;
    mocked.engine.has_held(1).await;
    let same_stack = held(&team, "a").await;
    held(&team, "b").await;
    mocked.engine.has_held(2).await;
    let third = held(&team, "c").await;
    assert_refused(team.submit(&team.up("d")).await, QuotaExceeded, "quotas.queue");

    // Another tenant's operation comes and goes, and these two still wait.
    let blue = mocked.operator.team("blue", "").await;
    blue.run(blue.up("a")).await.assert_ok();
    for id in [&same_stack, &third] {
        assert_eq!(team.get_operation(id).await.unwrap().phase(), Phase::Queued);
    }
    assert_eq!(team.cancel_operation(&third).await.unwrap().verdict(), Verdict::Cancelled);
    mocked.engine.open_gate();
    team.outcome(&same_stack).await.assert_ok();
    assert_eq!(mocked.engine.started(), ["a", "b", "a"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_place_is_kept_for_a_tenant_that_has_nothing_running() {
    let mocked = Mocked::start(|config| config.concurrency = 4).await;
    let settings = mocked.site.usual_settings();
    let [red, blue, late] =
        join_all(["red", "blue", "late"].map(|it| mocked.operator.team(it, &settings))).await.try_into().ok().unwrap();
    for name in ["a", "b"] {
        held(&red, name).await;
        held(&blue, name).await;
    }
    mocked.engine.has_held(3).await;
    late.run(late.up("dev")).await.assert_ok();
    assert_eq!(mocked.engine.started().len(), 3);
}

#[tokio::test(flavor = "multi_thread")]
async fn work_is_admitted_by_its_memory() {
    let mocked = Mocked::start(|config| config.memory = Some(5 << 30)).await;
    let settings = mocked.site.usual_settings() + "quotas: { concurrency: 8 }\nengine: { memory: 1GiB }";
    let team = mocked.operator.team("red", &settings).await;
    let mut last = String::new();
    for index in 0..5 {
        last = held(&team, &index.to_string()).await;
    }
    // Each may take its engine's 1 GiB and its program's 256 MiB.
    mocked.engine.has_held(4).await;
    assert_eq!(team.get_operation(&last).await.unwrap().phase(), Phase::Queued);
    mocked.engine.open_gate();
    team.outcome(&last).await.assert_ok();
}

#[tokio::test(flavor = "multi_thread")]
async fn storage_streams_and_the_request_rate_are_capped() {
    let mocked = Mocked::start(|_| {}).await;
    let operator = &mocked.operator;
    let usual = mocked.site.usual_settings();
    let team = operator.team("red", &usual).await;
    let set = async |quotas: &str| operator.put_tenant("red", &format!("{usual}quotas: {{ {quotas} }}")).await.unwrap();

    let id = held(&team, "dev").await;
    let used = set("streams: 1").await.storage;
    let mut watch = team.watch_operation(&id, 0);
    watch.try_next().await.unwrap();
    assert_refused(team.watch_operation(&id, 0).try_next().await, QuotaExceeded, "quotas.streams");
    drop(watch);
    eventually("the stream's end", async || team.watch_operation(&id, 0).try_next().await.is_ok()).await;

    set(&format!("storage: {}", used + 10_000)).await;
    assert_refused(
        team.submit(&team.up("dev").config("word", "a".repeat(10_000))).await,
        QuotaExceeded,
        "quotas.storage",
    );
    assert_refused(team.upload_component(vec![0; 20_000]).await, QuotaExceeded, "quotas.storage");
    team.queue(team.up("dev")).await;

    set("requests-per-second: 1").await;
    let impatient = Client::builder(&operator.url, &team.token).patience(Duration::ZERO).connect().await.unwrap();
    eventually("the rate limit", async || impatient.get_operation(&id).await.is_err_and(|it| it.kind() == RateLimited))
        .await;
    team.get_operation(&id).await.expect("a patient client waits for its turn");
}

#[tokio::test(flavor = "multi_thread")]
async fn no_work_is_taken_when_the_disk_is_nearly_full() {
    let mocked = Mocked::start(|config| config.min_free_disk = u64::MAX).await;
    mocked.operator.put_tenant("red", "").await.unwrap();
    let client =
        mocked.operator.client(&wardian_client::NewToken::for_tenant("red", [wardian_client::Right::Update])).await;
    assert_refused(client.upload_component(b"any").await, QuotaExceeded, "min-free-disk");
}
