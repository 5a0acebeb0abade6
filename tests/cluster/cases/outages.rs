//! PostgreSQL and Temporal themselves fail.

use std::time::Duration;

use tokio::net::TcpStream;
use tokio_postgres::{Config, NoTls};
use wardian_client::ErrorKind::Unavailable;
use wardian_client::StepStatus::Done;
use wardian_client::{Client, Verdict};
use wardian_service_tests::{assert_refused, eventually};

use crate::Scene;

#[tokio::test(flavor = "multi_thread")]
async fn temporal_may_lose_every_workflow_and_no_operation_is_lost() {
    let Scene { mut cluster, here, there, hold, servers: _servers, worker: _worker, .. } = Scene::start(1).await;
    let running = here.queue(hold.on(here.up("dev"))).await;
    hold.reached().await;
    let before = here.queue(here.up("before").config("word", "one")).await;
    cluster.temporal.wipe();
    let during = there.queue(there.up("during").config("word", "one")).await;

    there.cancel_operation(&running).await.unwrap();
    there.has_heard_cancel(&running).await;
    hold.release();
    here.outcome(&running).await.assert_ends(Verdict::Cancelled, "");
    cluster.temporal.restart();
    for id in [before, during] {
        assert_eq!(here.outcome(&id).await.assert_ok().steps(Done), ["create echo-0"]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn an_update_outlasts_a_crash_of_the_database() {
    let Scene { mut cluster, here, there, hold, servers, worker: _worker, .. } = Scene::start(1).await;
    let running = here.queue(hold.on(here.up("dev"))).await;
    hold.reached().await;
    cluster.postgres.stop();
    let impatient = Client::builder(&servers[1].url, &here.token).patience(Duration::ZERO).connect().await.unwrap();
    assert_refused(impatient.submit(&here.up("other")).await, Unavailable, "cannot reach its database");
    cluster.postgres.restart();

    hold.release();
    assert_eq!(there.outcome(&running).await.assert_ok().steps(Done), ["create after", "create held"]);
    assert_eq!(here.resources("dev").await, ["after", "held"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn an_update_that_has_no_engine_yet_waits_for_the_database() {
    let Scene { mut cluster, here, servers: _servers, worker: _worker, .. } = Scene::start(1).await;
    // This lock holds the worker just as it reads the state.
    let stream = TcpStream::connect(("127.0.0.1", cluster.postgres.port)).await.unwrap();
    let (superuser, wire) = Config::new().user("postgres").dbname("wardian").connect_raw(stream, NoTls).await.unwrap();
    tokio::spawn(wire);
    superuser.batch_execute("BEGIN; LOCK wardian.journals").await.unwrap();
    let id = here.queue(here.up("dev").config("word", "one")).await;
    let waiting = "SELECT count(*) FROM pg_locks WHERE relation = 'wardian.journals'::regclass AND NOT granted";
    eventually("the worker waits for the lock", async || cluster.postgres.sql(waiting) != "0").await;
    cluster.postgres.restart();

    assert_eq!(here.outcome(&id).await.assert_ok().steps(Done), ["create echo-0"]);
    assert_eq!(here.audited("operation-started").await.len(), 1);
}
