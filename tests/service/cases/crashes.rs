//! `kill -9` of the service and of its engine, at random moments. `WARDIAN_CRASHES` sets how many of each kind.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use serde_json::Value as Json;
use wardian_client::{Phase, Recovery, Submission, Verdict};
use wardian_harness::name_of;
use wardian_service_tests::{Cloud, Served, Team, eventually, stack, tree_of};

const SERVERS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq)]
enum Victim {
    Service,
    Engine,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Work {
    Create,
    Replace,
    Refresh,
    Delete,
}

/// The IDs of the servers in a state, in order.
fn stored_ids(state: &Json) -> Vec<String> {
    let resources = state["deployment"]["resources"].as_array().into_iter().flatten();
    let live = resources.filter(|it| it["type"] == "test:index:Server" && it["pendingReplacement"] != true);
    let mut ids = Vec::from_iter(live.map(|it| it["id"].as_str().unwrap().to_owned()));
    ids.sort();
    ids
}

/// Checks that the state accounts for every server, and gives the recovery that an operator would find by looking.
fn account_for(state: &Json, cloud: &Cloud, context: &str) -> Recovery {
    let pending = |activity: &'static str| {
        let steps = state["deployment"]["pending_operations"].as_array().into_iter().flatten();
        steps.filter(move |step| step["type"] == activity).map(|step| &step["resource"])
    };
    let stored = stored_ids(state);
    let existing = cloud.ids();
    for id in stored.iter().filter(|id| !existing.contains(id)) {
        assert!(pending("deleting").any(|it| it["id"] == **id), "{context}: {id} is gone unnoted");
    }
    let mut recovery = Recovery::new(stack("dev"));
    for id in existing.iter().filter(|id| !stored.contains(id)) {
        let mut urns = pending("creating").map(|it| it["urn"].as_str().unwrap());
        let urn = urns.find(|urn| id.starts_with(&format!("{}.", name_of(urn))));
        recovery = recovery.adopt(urn.unwrap_or_else(|| panic!("{context}: {id} is lost")), id);
    }
    recovery
}

/// Kills once the operation has had this many events. Its steps take a while, so some are in flight then.
async fn kill(mut served: Served, victim: Victim, team: &Team, id: &str, random: &mut SmallRng, events: u64) -> Served {
    let engine =
        |served: &Served| tree_of(served.process.id()).into_iter().find(|it| it.name.starts_with("pulumi-resource"));
    let has_ended = async || team.get_operation(id).await.unwrap().phase() == Phase::Finished;
    eventually("a provider", async || engine(&served).is_some() || has_ended().await).await;
    team.watch_operation(id, random.random_range(0..events)).try_next().await.unwrap();
    tokio::time::sleep(std::time::Duration::from_millis(random.random_range(0..120))).await;

    let tree = tree_of(served.process.id());
    match victim {
        Victim::Service => served.process.kill(),
        Victim::Engine => tree.iter().filter(|it| it.name == "pulumi").for_each(|it| it.kill_if_alive()),
    }
    eventually("the end of the engine's tree", async || !tree[1..].iter().any(|it| it.is_alive())).await;
    if victim == Victim::Service { served.restart().0 } else { served }
}

async fn crash(victim: Victim) {
    let rounds = std::env::var("WARDIAN_CRASHES").map_or(2, |it| it.parse().unwrap());
    let mut random = SmallRng::seed_from_u64(victim as u64);
    let (mut served, team) = Served::with_team().await;
    let cloud = Cloud::new(&served.site, "cloud");
    let mut interrupted = 0;
    for round in 0..rounds {
        for work in [Work::Create, Work::Replace, Work::Refresh, Work::Delete] {
            let up = cloud.with_servers(team.up("dev"), SERVERS).config("millis", "100");
            let (submission, events, servers) = match work {
                Work::Create => (up, 2 * SERVERS, SERVERS),
                Work::Replace => (up.config("generation", "1"), 5 * SERVERS, SERVERS),
                Work::Refresh => (Submission::refresh(stack("dev")), 1, SERVERS),
                Work::Delete => (Submission::destroy(stack("dev")), 2 * SERVERS, 0),
            };
            let id = team.queue(submission.clone()).await;
            served = kill(served, victim, &team, &id, &mut random, events as u64).await;

            let context = format!("{work:?} in round {round}");
            let outcome = team.outcome(&id).await;
            let recovery = account_for(&team.state("dev").await, &cloud, &context);
            if outcome.operation.verdict() != Verdict::Succeeded {
                outcome.assert_ends(Verdict::Interrupted, "");
                interrupted += 1;
                team.outcome(&team.recover(&recovery).await.unwrap().id).await.assert_ok();
                team.run(submission).await.assert_ok();
            }
            assert_eq!((stored_ids(&team.state("dev").await), cloud.ids().len()), (cloud.ids(), servers), "{context}");
        }
    }
    println!("{interrupted} of {} operations were interrupted", 4 * rounds);
    assert!(interrupted > 0);
}

#[tokio::test]
async fn no_resource_is_lost_or_made_twice_when_the_service_is_killed() {
    crash(Victim::Service).await;
}

#[tokio::test]
async fn no_resource_is_lost_or_made_twice_when_the_engine_is_killed() {
    crash(Victim::Engine).await;
}
