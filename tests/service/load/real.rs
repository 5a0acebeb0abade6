//! Twenty tenants on the real CLI. One of them is hostile, and the service is killed once.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use futures::future::join_all;
use wardian_client::{Client, ErrorKind, Operation, Submission, Verdict};
use wardian_service_tests::{Served, Team, eventually, memory_of, tree_of};

use crate::{Figure, mebibytes};

const TENANTS: usize = 20;
const STACKS: usize = 2;
const ROUNDS: usize = 5;
const OPERATIONS: usize = TENANTS * STACKS * ROUNDS;

const SETTINGS: &str = "
grants: { providers: [test], resources: [test:index:Echo] }
limits: { cpu: 2s, memory: 64MiB, log-size: 1MiB, resources: 50 }";

/// What the hostile tenant configures, and how that has to end.
const ATTEMPTS: [(&str, &str, Verdict); STACKS * ROUNDS] = [
    ("fault", "spin", Verdict::OverLimit),
    ("fault", "hog", Verdict::OverLimit),
    ("fault", "shout", Verdict::OverLimit),
    ("fault", "breed", Verdict::OverLimit),
    ("fault", "snoop", Verdict::Denied),
    ("fault", "stall", Verdict::Stalled),
    ("fault", "panic", Verdict::ProgramError),
    ("type", "command:local:Command", Verdict::Denied),
    ("other", "organization/shop/stack-0", Verdict::Denied),
    ("variable", "PULUMI_ACCESS_TOKEN", Verdict::Denied),
];

/// The operations of one stack, which are all queued before the service is killed.
struct Series<'a> {
    team: &'a Team,
    tenant: usize,
    stack: usize,
    ids: Vec<String>,
}

/// The most memory that the service's whole tree had, and what that was made of.
#[derive(Default)]
struct Peak {
    tree: u64,
    service: u64,
    engines: usize,
}

pub async fn through_the_cli() -> Vec<Figure> {
    eprintln!("Running {OPERATIONS} operations on the real CLI");
    let served = Served::start(&[]);
    let operator = served.operator().await;
    let url = served.url.clone();
    let confinement = served.confinement();
    let teams = join_all((0..TENANTS).map(async |it| operator.team(&format!("team-{it}"), SETTINGS).await)).await;
    let began = Instant::now();
    let process = AtomicU32::new(served.process.id());
    let finished = AtomicUsize::new(0);
    let series = join_all((0..TENANTS * STACKS).map(|it| Series::queue(&teams, it / STACKS, it % STACKS))).await;

    let mut peak = Peak::default();
    let mut throttled = 0;
    let work = async {
        let follow = join_all(series.iter().map(|series| series.follow(&finished)));
        tokio::join!(follow, kill_and_restart(served, &finished, &process))
    };
    let (ends, _served) = tokio::select! {
        done = work => done,
        () = sample(&process, &mut peak) => unreachable!(),
        () = flood(&url, &teams[0].token, &mut throttled) => unreachable!(),
    };
    let seconds = began.elapsed().as_secs();
    join_all(teams.iter().map(check_audit)).await;

    let interrupted = ends.iter().flatten().filter(|it| it.verdict() == Verdict::Interrupted).count();
    let Peak { tree, service, engines } = peak;
    let each = mebibytes((tree - service) / engines.max(1) as u64);
    let tree = mebibytes(tree);
    let service = mebibytes(service);
    vec![
        Figure::of(format!(
            "{OPERATIONS} operations by {TENANTS} tenants under {confinement}, in {seconds} s: none lost, none run twice"
        )),
        Figure::within(interrupted > 0, format!("  {interrupted} were interrupted by kill -9, and recovered")),
        Figure::within(
            throttled > 0,
            format!("  the hostile tenant was stopped each time, and throttled {throttled} times"),
        ),
        Figure::of(format!(
            "  the whole tree peaked at {tree}: {service} for the service, and {each} for each of {engines} engines"
        )),
    ]
}

impl<'a> Series<'a> {
    async fn queue(teams: &'a [Team], tenant: usize, stack: usize) -> Self {
        let mut series = Self { team: &teams[tenant], tenant, stack, ids: Vec::new() };
        for round in 0..ROUNDS {
            series.ids.push(series.team.queue(series.plan(round).0).await);
        }
        series
    }

    fn name(&self) -> String {
        format!("stack-{}", self.stack)
    }

    fn word(&self, round: usize) -> String {
        format!("round {round} of team {}", self.tenant)
    }

    /// Each round of an honest tenant updates what is there, and adds one resource.
    fn plan(&self, round: usize) -> (Submission, Verdict) {
        let up = self.team.up(&self.name());
        if self.tenant == 0 {
            let (key, value, verdict) = ATTEMPTS[self.stack * ROUNDS + round];
            return (up.config(key, value), verdict);
        }
        (up.config("word", self.word(round)).config("count", (round + 1).to_string()), Verdict::Succeeded)
    }

    async fn follow(&self, finished: &AtomicUsize) -> Vec<Operation> {
        let mut ends = Vec::new();
        for (round, id) in self.ids.iter().enumerate() {
            let outcome = self.team.outcome(id).await;
            match outcome.operation.verdict() {
                Verdict::Interrupted => self.team.recover_from(&outcome.operation).await,
                verdict => assert_eq!(verdict, self.plan(round).1, "{outcome}"),
            }
            ends.push(outcome.operation);
            finished.fetch_add(1, Relaxed);
        }
        let time = |time: Option<wardian_client::Timestamp>| time.map(|it| (it.seconds, it.nanos));
        assert!(ends.windows(2).all(|pair| time(pair[0].finished) <= time(pair[1].started)), "two overlap: {ends:#?}");
        if ends[ROUNDS - 1].verdict() == Verdict::Succeeded {
            let word = format!("{} in {}", self.word(ROUNDS - 1), self.name());
            assert_eq!(self.team.outputs(&self.name()).await["word"], word);
            assert_eq!(self.team.resources(&self.name()).await.len(), ROUNDS);
        }
        ends
    }
}

async fn kill_and_restart(mut served: Served, finished: &AtomicUsize, process: &AtomicU32) -> Served {
    eventually("a third of the operations", async || finished.load(Relaxed) >= OPERATIONS / 3).await;
    let is_midway = || tree_of(served.process.id()).iter().any(|it| it.name.starts_with("pulumi-resource"));
    eventually("a provider", async || is_midway()).await;
    let tree = tree_of(served.process.id());
    served.process.kill();
    eventually("the end of every engine", async || !tree.iter().any(|it| it.is_alive())).await;
    let served = tokio::task::spawn_blocking(|| served.restart().0).await.unwrap();
    process.store(served.process.id(), Relaxed);
    served
}

/// Each operation was submitted, started and finished once, and no resource was made twice.
async fn check_audit(team: &Team) {
    let mut seen = BTreeSet::new();
    for record in team.read_audit(0).into_vec().await.unwrap() {
        let is_create = record.action == "step" && record.detail_json.contains(r#""op":"create""#);
        let key = match record.action.starts_with("operation-") {
            true => format!("{} {}", record.action, record.operation),
            false if is_create => record.detail_json,
            false => continue,
        };
        assert!(!seen.contains(&key), "this is there twice: {key}");
        seen.insert(key);
    }
    let count = |action| seen.iter().filter(|key| key.starts_with(action)).count();
    assert!(
        count("operation-submitted") >= STACKS * ROUNDS && count("operation-submitted") == count("operation-finished")
    );
}

async fn sample(process: &AtomicU32, peak: &mut Peak) {
    loop {
        let id = process.load(Relaxed);
        let measure = move || {
            let tree = tree_of(id);
            let service = memory_of(id);
            let engines = tree.iter().filter(|it| it.name == "pulumi").count();
            Peak { tree: service + tree.iter().skip(1).map(|it| memory_of(it.id)).sum::<u64>(), service, engines }
        };
        let now = tokio::task::spawn_blocking(measure).await.unwrap();
        if now.tree > peak.tree {
            *peak = now;
        }
        tokio::time::sleep(Duration::from_millis(250)).await;
    }
}

/// Makes bursts of requests, and leaves gaps in which the same tenant's watches get through.
async fn flood(url: &str, token: &str, throttled: &mut usize) {
    let client = Client::builder(url, token).patience(Duration::ZERO).connect().await.unwrap();
    loop {
        let answers = join_all((0..500).map(|_| client.list_stacks().into_vec())).await;
        *throttled +=
            answers.iter().filter(|it| it.as_ref().is_err_and(|it| it.kind() == ErrorKind::RateLimited)).count();
        tokio::time::sleep(Duration::from_secs(5)).await;
    }
}
