//! Operations that are stopped, and a service that is.

use std::fs;
use std::path::Path;

use wardian_client::ErrorKind::{FailedPrecondition, QuotaExceeded, Unavailable};
use wardian_client::StepStatus::Done;
use wardian_client::{Client, Phase, Recovery, Verdict};
use wardian_harness::{Tools, name_of};
use wardian_service_tests::{Hold, Served, Site, Team, assert_refused, eventually, stack, tree_of};

async fn start(flags: &[&str]) -> (Served, Team, Hold) {
    let served = Served::start(flags);
    let team = served.operator().await.team("red", &served.site.usual_settings()).await;
    let hold = Hold::new(&served.site, "hold");
    (served, team, hold)
}

#[tokio::test]
async fn cancelling_lets_the_step_in_flight_finish() {
    let (_served, team, hold) = start(&[]).await;
    let id = team.queue(hold.on(team.up("dev"))).await;
    hold.reached().await;
    assert!(team.cancel_operation(&id).await.unwrap().cancel_requested);
    team.has_heard_cancel(&id).await;
    hold.release();

    let cancelled = team.outcome(&id).await.assert_ends(Verdict::Cancelled, "");
    assert_eq!((cancelled.steps(Done), cancelled.operation.pending_steps), (vec!["create held".into()], vec![]));
    assert_eq!(team.run(hold.on(team.up("dev"))).await.assert_ok().steps(Done), ["create after"]);
}

#[tokio::test]
async fn a_cancel_by_force_leaves_a_pending_step_that_a_recovery_can_forget() {
    let (served, team, hold) = start(&[]).await;
    let id = team.queue(hold.on(team.up("dev")).config("word", "one")).await;
    hold.reached().await;
    team.kill_operation(&id).await.unwrap();
    let killed = team.outcome(&id).await.assert_ends(Verdict::Interrupted, "killed");
    assert!(killed.operation.pending_steps.iter().any(|step| name_of(&step.urn) == "held"), "{killed}");
    assert_eq!(tree_of(served.process.id()).len(), 1);

    let wrong = team.recover(&Recovery::new(stack("dev")).adopt("urn:pulumi:dev::shop::a::b", "id")).await.unwrap();
    team.outcome(&wrong.id).await.assert_ends(Verdict::EngineError, "no pending create");
    team.outcome(&team.recover(&Recovery::new(stack("dev"))).await.unwrap().id).await.assert_ok();
    hold.release();
    let again = team.run(hold.on(team.up("dev")).config("word", "one")).await.assert_ok();
    assert!(again.steps(Done).contains(&"create held".into()), "{again}");
}

#[tokio::test]
async fn sigterm_finishes_what_runs_and_keeps_what_is_queued() {
    let (mut served, team, hold) = start(&[]).await;
    let running = team.queue(hold.on(team.up("dev"))).await;
    let queued = team.queue(hold.on(team.up("dev")).config("word", "one")).await;
    hold.reached().await;
    served.process.signal("TERM");
    served.process.wait_for_text("draining");
    let impatient = Client::builder(&served.url, &team.token).patience(Default::default()).connect().await.unwrap();
    assert_refused(impatient.submit(&team.up("other")).await, Unavailable, "stopping");
    hold.release();
    team.outcome(&running).await.assert_ok();

    let (_served, ended) = served.restart();
    assert!(!ended.assert_ok().stderr.contains(&queued));
    assert_eq!(team.outcome(&queued).await.assert_ok().steps(Done), ["create echo-0"]);
}

async fn kill_in_mid_update(confinement: &str) {
    let (mut served, team, hold) = start(&["--confinement", confinement, "--concurrency", "1"]).await;
    let running = team.queue(hold.on(team.up("dev"))).await;
    hold.reached().await;
    let behind = team.queue(hold.on(team.up("dev"))).await;
    let elsewhere = team.queue(team.up("other").config("word", "one")).await;
    let tree = tree_of(served.process.id());
    assert!(tree.iter().any(|it| it.name.starts_with("pulumi-resource")), "{tree:?}");
    served.process.kill();
    eventually("the end of every engine", async || !tree.iter().any(|it| it.is_alive())).await;

    let (_served, _) = served.restart();
    let cut = team.outcome(&running).await.assert_ends(Verdict::Interrupted, "the service died").operation;
    let [pending] = &cut.pending_steps[..] else { panic!("{cut:?}") };
    assert_eq!((&*pending.op, name_of(&pending.urn)), ("create", "held"));
    team.outcome(&elsewhere).await.assert_ok();

    // Nothing touches the stack until someone has said what became of that step.
    let waiting = team.get_operation(&behind).await.unwrap();
    assert!(waiting.phase() == Phase::Queued && waiting.message.contains("wardian recover shop/dev"), "{waiting:?}");
    assert_refused(team.submit(&team.up("dev")).await, FailedPrecondition, &running);
    let recovery = team.recover(&Recovery::new(stack("dev")).adopt(&pending.urn, "held-id")).await.unwrap();
    team.outcome(&recovery.id).await.assert_ok();
    assert_eq!(team.audited("step-settled").await[0]["urn"], pending.urn);
    assert_eq!(team.outcome(&behind).await.assert_ok().steps(Done), ["create after"]);
    assert!(!hold.is_reached(), "the provider was asked to create it twice");
}

#[tokio::test]
async fn kill_9_under_bubblewrap_loses_nothing_and_repeats_nothing() {
    kill_in_mid_update("bubblewrap").await;
}

#[tokio::test]
async fn kill_9_under_landlock_loses_nothing_and_repeats_nothing() {
    kill_in_mid_update("landlock").await;
}

#[tokio::test]
async fn a_full_disk_gives_an_error_and_damages_nothing() {
    // The service gets a small disk of its own, which this test reaches through /proc.
    let site = Site::default();
    let script = r#"mount -t tmpfs -o size=64m tmpfs "$0" && ln -s "$1" "$0/cache" && shift && exec "$@""#;
    let words = ["--map-root-user", "--mount", "sh", "-c", script].map(Into::into);
    let before = [&words[..], &[site.data().into(), Tools::compile_cache().into(), Tools::wardian().into()]].concat();
    let flags = ["--min-free-disk", "0"];
    let mut served = Served::adopt(Served::command(&site, "unshare", &before, &flags), site, &flags);
    let data = format!("/proc/{}/root{}", served.process.id(), served.site.data().display());
    let token = fs::read_to_string(Path::new(&data).join("operator-token")).unwrap();
    let operator = wardian_service_tests::Operator::connect(&served.url, &token).await;
    let team = operator.team("red", &served.site.usual_settings()).await;
    let hold = Hold::new(&served.site, "hold");
    team.run(team.up("dev").config("word", "one")).await.assert_ok();
    let id = team.queue(hold.on(team.up("dev")).config("word", "one")).await;
    hold.reached().await;

    let ballast = Path::new(&data).join("ballast");
    fs::write(&ballast, vec![1; 64 << 20]).unwrap_err();
    // The database and its log may have some room left in them.
    for bytes in [3 << 20, 100_000, 3_000, 1] {
        let submission = team.up("dev").config("word", "a".repeat(bytes));
        let refused = loop {
            match team.submit(&submission).await {
                Ok(queued) => _ = team.cancel_operation(&queued.id).await,
                refused => break refused,
            }
        };
        assert_refused(refused, QuotaExceeded, "disk is full");
    }

    // The engine waits until the end of its step can be written, and the state can be read meanwhile.
    hold.release();
    served.process.wait_for_text("an engine waits for the database");
    assert_eq!(team.resources("dev").await, ["echo-0"]);
    assert_eq!(team.get_operation(&id).await.unwrap().phase(), Phase::Running);

    fs::remove_file(ballast).unwrap();
    assert_eq!(team.outcome(&id).await.assert_ok().steps(Done), ["create after", "create held"]);
    assert_eq!(team.resources("dev").await, ["after", "echo-0", "held"]);
}
