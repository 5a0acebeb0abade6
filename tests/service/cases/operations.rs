//! Submitting operations, and looking at them.

use wardian_client::ErrorKind::{AlreadyExists, FailedPrecondition, InvalidArgument, NotFound, QuotaExceeded};
use wardian_client::{OperationFilter, Phase, StackName, Submission, Verdict};
use wardian_harness::program;
use wardian_service_tests::{Mocked, PROGRAM, assert_refused, stack};

#[tokio::test(flavor = "multi_thread")]
async fn each_way_to_fail_has_its_verdict_and_harms_no_other_run() {
    let mocked = Mocked::start(|_| {}).await;
    let limits = "limits: { cpu: 2s, memory: 64MiB, log-size: 64KiB, resources: 50 }";
    let team = mocked.operator.team("red", &(mocked.site.usual_settings() + limits)).await;
    let bystander = team.queue(team.up("bystander").config("until", "later")).await;
    for (fault, verdict, words) in [
        ("error", Verdict::ProgramError, "failing on purpose"),
        ("panic", Verdict::ProgramError, "panicking on purpose"),
        ("stall", Verdict::Stalled, "never registered"),
        ("snoop", Verdict::Denied, "/etc/passwd"),
        ("spin", Verdict::OverLimit, "2 s"),
        ("hog", Verdict::OverLimit, "64 MiB"),
        ("shout", Verdict::OverLimit, "64 KiB"),
        ("breed", Verdict::OverLimit, "50"),
    ] {
        let outcome = team.run(team.up("dev").config("fault", fault)).await.assert_ends(verdict, words);
        // A tenant has no `Pulumi.yaml` to repair.
        assert!(!format!("{:?}", outcome.operation).contains("Pulumi.yaml"), "{outcome}");
    }
    mocked.engine.open_gate();
    team.outcome(&bystander).await.assert_ok();

    let hasty = mocked.operator.team("blue", "limits: { wall-time: 1s }").await;
    let outcome = hasty.run(hasty.up("dev").config("fault", "spin")).await;
    outcome.assert_ends(Verdict::OverLimit, "1 s");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_key_gives_one_operation_however_often_it_is_sent() {
    let mocked = Mocked::start(|_| {}).await;
    let red = mocked.operator.team("red", "").await;
    let blue = mocked.operator.team("blue", "").await;
    let up = red.up("dev").secret("unused", "one").idempotency_key("build 7");
    let ids = futures::future::join_all((0..10).map(|_| red.queue(up.clone()))).await;
    red.outcome(&ids[0]).await.assert_ok();
    assert_eq!(ids, vec![red.queue(up.clone()).await; 10]);
    assert_eq!(red.audited("operation-started").await.len(), 1);

    assert_refused(red.submit(&up.clone().secret("unused", "two")).await, AlreadyExists, &ids[0]);
    assert_ne!(blue.queue(up).await, ids[0]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_live_run_shows_its_wait_graph_and_a_watch_goes_on_from_any_cursor() {
    let mocked = Mocked::start(|_| {}).await;
    let team = mocked.operator.team("red", &mocked.site.usual_settings()).await;
    let id = team.queue(team.up("dev").config("until", "later").config("word", "one")).await;
    mocked.engine.has_held(1).await;
    let graph = team.inspect_operation(&id).await.unwrap();
    assert!(graph.contains("`after`") && graph.contains("`held`") && graph.contains("lib.rs"), "{graph}");

    let live = tokio::spawn(team.watch_operation(&id, 0).into_vec());
    mocked.engine.open_gate();
    let events = team.outcome(&id).await.assert_ok().events;
    assert!(events.len() >= 3 && events.iter().map(|event| event.cursor).eq(1..=events.len() as u64));
    assert_eq!(live.await.unwrap().unwrap(), events);
    for after in 0..=events.len() {
        assert_eq!(team.watch_operation(&id, after as u64).into_vec().await.unwrap(), events[after..]);
    }
    assert_refused(team.inspect_operation(&id).await, FailedPrecondition, "finished");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_list_spans_pages_and_can_be_filtered() {
    let mocked = Mocked::start(|config| config.concurrency = 1).await;
    let settings = mocked.site.usual_settings() + "quotas: { queue: 1000, requests-per-second: 10000 }";
    let team = mocked.operator.team("red", &settings).await;
    let mut ids = vec![team.queue(team.up("first").config("until", "later")).await];
    mocked.engine.has_held(1).await;
    // The client asks for 250 at a time.
    for index in 0..260 {
        ids.insert(0, team.queue(team.up(&format!("stack-{index:03}"))).await);
    }
    let list = async |filter| {
        Vec::from_iter(team.list_operations(filter).into_vec().await.unwrap().into_iter().map(|it| it.id))
    };
    assert_eq!(list(OperationFilter::default()).await, ids);
    assert_eq!(list(OperationFilter::default().phase(Phase::Running)).await, ids[260..]);
    assert_eq!(list(OperationFilter::default().stack(stack("stack-259"))).await, ids[..1]);
    let stacks = team.list_stacks().into_vec().await.unwrap();
    assert!(stacks.len() == 261 && stacks.is_sorted_by_key(|it| it.name.clone().unwrap().name));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bad_request_is_refused_with_its_cause_and_leaves_nothing() {
    let mocked = Mocked::start(|_| {}).await;
    let operator = &mocked.operator;
    let team = mocked.operator.team("red", "").await;
    let crowded = (0..2001).fold(team.up("dev"), |up, key| up.config(key.to_string(), ""));
    for (submission, kind, words) in [
        (team.up("../dev"), InvalidArgument, "cannot be named"),
        (Submission::up(StackName::new(".pulumi", "dev"), &team.digest), InvalidArgument, "cannot be named"),
        (team.up("dev").component(""), InvalidArgument, "needs a component"),
        (team.up("dev").component("shop.wasm"), InvalidArgument, "`sha256:`"),
        (team.up("dev").component(format!("sha256:{}", "0".repeat(64))), NotFound, "no component"),
        (team.up("dev").config("a:b:c", ""), InvalidArgument, "is no key"),
        (team.up("dev").config("a", "").secret("shop:a", ""), InvalidArgument, "twice"),
        (team.preview("dev").approve("op-1"), InvalidArgument, "only an operation that changes"),
        (crowded, InvalidArgument, "at most 2000"),
        (Submission::destroy(stack("dev")), NotFound, "no stack"),
    ] {
        assert_refused(team.submit(&submission).await, kind, words);
    }
    assert_eq!(team.list_stacks().into_vec().await.unwrap(), []);

    let whole = std::fs::read(program(PROGRAM)).unwrap();
    for bytes in [&b""[..], b"fn main() {}", b"\0asm\x01\0\0\0", &whole[..whole.len() / 2]] {
        assert_refused(team.upload_component(bytes).await, InvalidArgument, "the component");
    }
    operator.put_tenant("red", "limits: { component-size: 1KiB }").await.unwrap();
    assert_refused(team.upload_component(&whole[1..]).await, QuotaExceeded, "component-size");
    assert_eq!(team.list_components().into_vec().await.unwrap().len(), 1);

    for (settings, words) in [
        ("providers: [aws]", "grants.providers"),
        ("quotas: { queue: 0 }", "from 1"),
        ("grants: { read: [data] }", "absolute"),
        ("grants: { commands: [sh] }", "unconfined"),
        ("grants: { dynamic-providers: [nodejs] }", "leave the sandbox"),
        ("environment: { PULUMI_BACKEND_URL: x }", "the service itself sets"),
        ("grants: [", "cannot read"),
    ] {
        assert_refused(operator.put_tenant("red", settings).await, InvalidArgument, words);
    }
    assert_refused(operator.put_tenant("../red", "").await, InvalidArgument, "a tenant's name");
    assert_eq!(operator.get_tenant("red").await.unwrap().settings_yaml, "limits: { component-size: 1KiB }");
}
