//! What an operation costs each part of the cluster when nothing fails. The machine must be doing nothing else.

use std::fs;
use std::time::Instant;

use futures::future::join_all;
use wardian_cluster_tests::{Node, PostgresServer};
use wardian_service_tests::{Figure, mebibytes, memory_of, tree_of};

use crate::MARK;
use crate::faults::Stage;

const RESOURCES: usize = 20;

/// The updates a second that the records must allow. The short form is a test, and has no goal of speed.
const GOAL: f64 = 50.0;

/// `USER_HZ`, the unit of the times in `/proc`.
const TICKS_IN_A_SECOND: f64 = 100.0;

/// Counts how often the locks that all tenants share are held, and a tenant's own, in looks that are 1 ms apart, until
/// this tenant's operations have ended. A lock's class is 1 for a tenant, 2 for the queue and 3 for the audit log.
const WATCH_THE_LOCKS: &str = "CREATE TEMPORARY TABLE looks (shared BOOL, own BOOL); DO $$ BEGIN
    WHILE EXISTS (SELECT FROM wardian.operations WHERE tenant = 'calm' AND phase <> 'finished') LOOP
        INSERT INTO looks SELECT count(*) FILTER (WHERE classid <> 1) > 0, count(*) FILTER (WHERE classid = 1) > 0
            FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ExclusiveLock' AND granted;
        PERFORM pg_sleep(0.001);
    END LOOP; END $$; SELECT avg(shared::INT), avg(own::INT) FROM looks";

const RECORDS_BYTES: &str = "SELECT sum(pg_total_relation_size(oid)) FROM pg_class
    WHERE relnamespace = 'wardian'::REGNAMESPACE AND relkind = 'r'";

const LOG_BYTES: &str = "SELECT pg_current_wal_lsn() - '0/0'";

/// Updates every resource of so many stacks, two stacks at a time.
pub async fn measure(stage: &Stage, stacks: usize, has_goal: bool) -> Vec<Figure> {
    eprintln!("Measuring {stacks} updates with no faults");
    let [team, _] = stage.team("calm").await;
    let postgres = &stage.cluster.postgres;
    postgres.sql("DROP FUNCTION public.note_write CASCADE");
    let queue = async |word: &str| {
        let up = |it| team.up(&format!("stack-{it}")).config("word", format!("{MARK} {word}"));
        join_all((0..stacks).map(|it| team.queue(up(it).config("count", RESOURCES.to_string())))).await
    };
    let follow = async |ids: Vec<String>| {
        for id in ids {
            team.outcome(&id).await.assert_ok();
        }
    };
    // Looking at the locks costs PostgreSQL time, so that is done while the stacks are created.
    let ids = queue("one").await;
    let began = Instant::now();
    let shares = postgres.sql(WATCH_THE_LOCKS);
    let milliseconds =
        |share: &str| share.parse::<f64>().unwrap() * began.elapsed().as_secs_f64() * 1e3 / stacks as f64;
    let [shared, own] = <[_; 2]>::from(shares.split_once('|').unwrap()).map(milliseconds);
    follow(ids).await;

    let read = || {
        let [api, database, temporal] = [&ids_of(&stage.servers)[..], &[postgres.id()], &[stage.cluster.temporal.id()]];
        let [api, database, temporal] = [api, database, temporal].map(cpu_seconds);
        let rest = machine_seconds() - api - database - temporal - own_seconds(std::process::id(), 2);
        [rest, database, temporal, api, number(postgres, RECORDS_BYTES), number(postgres, LOG_BYTES)]
    };
    let before = read();
    follow(queue("two").await).await;
    let after = read();
    let [workers, database, temporal, api, records, log] =
        std::array::from_fn(|at| (after[at] - before[at]) / stacks as f64);

    let each = |sql| number(postgres, sql) / stacks as f64;
    let seconds = each("SELECT sum(finished - started) / 2000.0 FROM wardian.operations WHERE tenant = 'calm'");
    let state = each("SELECT sum(size) FROM wardian.stacks WHERE tenant = 'calm'");
    let memory = |nodes: &[Node]| mebibytes(ids_of(nodes).into_iter().map(memory_of).max().unwrap());
    let lines = [
        format!("An update of {RESOURCES} resources, with no faults (the mean of {stacks}): {seconds:.1} s"),
        format!(
            "  CPU: {workers:.2} s on its worker, {database:.2} s in PostgreSQL, {temporal:.2} s in Temporal and {api:.2} s \
             in API servers"
        ),
        format!("  locks: {shared:.1} ms of those that all tenants share, and {own:.1} ms of its tenant's own"),
        format!(
            "  PostgreSQL: a state of {:.0} KiB, {:.0} KiB of records, and {:.0} KiB of write-ahead log",
            state / 1024.0,
            records / 1024.0,
            log / 1024.0
        ),
        format!(
            "Memory at rest: {} for a worker, and {} for an API server",
            memory(&stage.workers),
            memory(&stage.servers)
        ),
    ];
    let of_all = 1e3 / shared;
    let of_one = 1e3 / own;
    let rate = format!("Those locks allow {of_all:.0} updates a second, of which one tenant may have {of_one:.0}");
    lines.map(Figure::of).into_iter().chain([Figure::within(of_all >= GOAL || !has_goal, rate)]).collect()
}

fn ids_of(nodes: &[Node]) -> Vec<u32> {
    nodes.iter().map(|node| node.process.id()).collect()
}

fn number(postgres: &PostgresServer, sql: &str) -> f64 {
    postgres.sql(sql).parse().unwrap()
}

/// The CPU time of these processes and of all their children, dead or alive.
fn cpu_seconds(roots: &[u32]) -> f64 {
    roots.iter().flat_map(|root| tree_of(*root)).map(|process| own_seconds(process.id, 4)).sum()
}

/// The first two of a process's times are its own, and the next two those of the children that it has waited for.
fn own_seconds(id: u32, times: usize) -> f64 {
    let status = fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
    ticks(status.rsplit(')').next().unwrap().split_whitespace().skip(11).take(times))
}

/// The whole machine's CPU time. An engine's time does not reach its worker's count from within a namespace, so it is
/// found by subtracting the other processes' from this.
fn machine_seconds() -> f64 {
    ticks(fs::read_to_string("/proc/stat").unwrap().split_whitespace().skip(1).take(3))
}

fn ticks<'a>(numbers: impl Iterator<Item = &'a str>) -> f64 {
    numbers.map(|it| it.parse::<f64>().unwrap()).sum::<f64>() / TICKS_IN_A_SECOND
}
