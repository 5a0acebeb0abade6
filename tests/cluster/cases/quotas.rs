//! A tenant's quotas and its share, over all API servers and workers together.

use std::time::{Duration, Instant};

use futures::future::join_all;
use wardian_client::ErrorKind::{QuotaExceeded, RateLimited};
use wardian_client::{Client, Phase};
use wardian_service_tests::{Hold, assert_refused, eventually};

use crate::Scene;

#[tokio::test(flavor = "multi_thread")]
async fn quotas_count_what_every_process_has() {
    let Scene { cluster, operator, here, there, hold, servers, worker: _worker } = Scene::start(2).await;
    let _second = cluster.worker("second", 2);
    let usual = cluster.site.usual_settings();
    let set = async |quotas: &str| operator.put_tenant("red", &format!("{usual}quotas: {{ {quotas} }}")).await.unwrap();

    set("concurrency: 1, queue: 1, streams: 1").await;
    let running = here.queue(hold.on(here.up("a"))).await;
    hold.reached().await;
    let waiting = there.queue(there.up("b")).await;
    assert_refused(here.submit(&here.up("c")).await, QuotaExceeded, "quotas.queue");
    let blue = operator.team("blue", "").await;
    blue.run(blue.up("a")).await.assert_ok();
    assert_eq!(here.get_operation(&waiting).await.unwrap().phase(), Phase::Queued);

    let mut watch = here.watch_operation(&running, 0);
    watch.try_next().await.unwrap();
    assert_refused(there.watch_operation(&running, 0).try_next().await, QuotaExceeded, "quotas.streams");
    drop(watch);
    eventually("the stream's end", async || there.watch_operation(&running, 0).try_next().await.is_ok()).await;

    // Each server alone would let ten through at once.
    set("requests-per-second: 5").await;
    let connect = |url| Client::builder(url, &here.token).patience(Duration::ZERO).connect();
    let clients = join_all(servers.iter().map(|it| connect(&it.url))).await;
    let began = Instant::now();
    let answers =
        join_all(clients.iter().cycle().take(40).map(|it| it.as_ref().unwrap().get_operation(&running))).await;
    let passed = answers.iter().flatten().count();
    let most = 10.0 + 5.0 * began.elapsed().as_secs_f64();
    assert!((1.0..=most).contains(&(passed as f64)), "{passed} passed");
    assert!(answers.iter().all(|it| it.as_ref().err().is_none_or(|error| error.kind() == RateLimited)));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_flood_delays_another_tenant_by_no_more_than_the_open_offers() {
    let Scene { cluster, operator, here, there, hold, servers: _servers, worker: _worker } = Scene::start(1).await;
    let usual = cluster.site.usual_settings();
    operator.put_tenant("red", &format!("{usual}quotas: {{ concurrency: 100 }}")).await.unwrap();
    let blue = operator.team("blue", &usual).await;
    let late = Hold::new(&cluster.site, "late");
    here.queue(hold.on(here.up("first"))).await;
    hold.reached().await;
    let mut flood = Vec::new();
    for index in 0..20 {
        flood.push(there.queue(there.preview(&format!("stack-{index}"))).await);
    }
    blue.queue(late.on(blue.up("dev"))).await;
    hold.release();
    late.reached().await;

    let phases = join_all(flood.iter().map(async |id| here.get_operation(id).await.unwrap().phase())).await;
    // Four were offered before it. Temporal's queue is not strictly in order, so one at a time may still overtake.
    assert!(phases.iter().filter(|phase| **phase == Phase::Queued).count() >= 10, "{phases:?}");
}
