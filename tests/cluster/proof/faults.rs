//! The faults. Each strikes while an operation is held in the middle of its work.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use wardian_client::StepStatus::Done;
use wardian_client::{CredentialChanges, ErrorKind, Phase, Secrets, Submission, Verdict};
use wardian_cluster_tests::{Cluster, HEARTBEAT, Node};
use wardian_service_tests::{Figure, Hold, Operator, Team, assert_refused, eventually, stack, tree_of};

use crate::MARK;

const CONCURRENCY: usize = 3;

pub struct Stage {
    pub workers: Vec<Node>,
    pub servers: Vec<Node>,
    pub cluster: Cluster,
    pub operator: Operator,
    /// The tenant whose operations are held. It goes through the API server that stays up.
    victim: Team,
    /// An update and a preview, which are both on the first worker.
    doomed: [(String, Hold); 2],
}

impl Stage {
    pub async fn set(cluster: Cluster) -> Self {
        let servers = vec![cluster.api_server("api 1"), cluster.api_server("api 2")];
        crate::evidence::log_writes(&cluster.postgres);
        let operator = cluster.operator(&servers[0]).await;
        let first = cluster.worker("worker 1", CONCURRENCY);
        let victim = operator.team("victim", &cluster.site.usual_settings()).await;
        let holds = ["update", "preview"].map(|name| Hold::new(&cluster.site, name));
        let update = victim.queue(holds[0].on(victim.up("killed"))).await;
        let preview = victim.queue(holds[1].in_program(victim.preview("previewed"))).await;
        for hold in &holds {
            hold.reached().await;
        }
        let workers = vec![first, cluster.worker("worker 2", CONCURRENCY), cluster.worker("worker 3", CONCURRENCY)];
        let [of_update, of_preview] = holds;
        Self { workers, servers, cluster, operator, victim, doomed: [(update, of_update), (preview, of_preview)] }
    }

    /// A new tenant, through each API server.
    pub async fn team(&self, name: &str) -> [Team; 2] {
        let team = self.operator.team(name, "grants: { providers: [test] }").await;
        let credential = CredentialChanges::default().set("CLOUD_KEY", format!("credential {MARK}"));
        self.operator.set_credentials(name, &credential).await.unwrap();
        [team.through(&self.servers[1].url).await, team]
    }

    /// The first fault waits for the traffic to be under way, and the others follow at once.
    pub async fn play(&mut self, finished: &AtomicUsize, of: usize) -> Vec<Figure> {
        eventually("a tenth of the operations", async || finished.load(Relaxed) >= of / 10).await;
        let mut figures = Vec::new();
        let mut note = |done: usize, text: String| {
            eprintln!("{text}");
            figures.push(Figure::of(format!("  after {done}: {text}")));
        };
        note(finished.load(Relaxed), self.kill_a_worker().await);
        note(finished.load(Relaxed), self.restart_the_servers().await);
        note(finished.load(Relaxed), self.freeze_a_worker().await);
        figures
    }

    async fn kill_a_worker(&mut self) -> String {
        let team = &self.victim;
        let [(update, update_hold), (preview, preview_hold)] = &self.doomed;
        let behind = team.queue(update_hold.on(team.up("killed"))).await;
        let began = Instant::now();
        self.workers[0] = {
            self.workers[0].process.kill();
            self.cluster.worker("worker 4", CONCURRENCY)
        };
        let cut = team.outcome(update).await.assert_ends(Verdict::Interrupted, "its worker died").operation;
        let noticed = began.elapsed().as_secs_f64();
        preview_hold.reached().await;
        preview_hold.release();
        team.outcome(preview).await.assert_ok();

        assert_eq!(team.get_operation(&behind).await.unwrap().phase(), Phase::Queued);
        assert_refused(team.submit(&team.up("killed")).await, ErrorKind::FailedPrecondition, "wardian recover");
        team.recover_from(&cut).await;
        assert_eq!(team.outcome(&behind).await.assert_ok().steps(Done), ["create after"]);
        assert!(!update_hold.is_reached(), "the provider was asked to create it twice");
        format!(
            "a worker was killed; its update was interrupted in {noticed:.1} s, and its preview ran again elsewhere"
        )
    }

    async fn restart_the_servers(&mut self) -> String {
        let team = &self.victim;
        let hold = Hold::new(&self.cluster.site, "outage");
        let running = team.queue(hold.on(team.up("outage"))).await;
        hold.reached().await;
        self.cluster.temporal.kill();
        let during = team.queue(team.up("during").config("word", MARK)).await;
        // Long enough for every heartbeat to be overdue.
        tokio::time::sleep(HEARTBEAT * 3 / 2).await;
        self.cluster.temporal.restart();
        let second = self.servers.remove(1);
        self.servers.push(self.cluster.replace(second));

        team.outcome(&during).await.assert_ok();
        assert!(team.through(&self.servers[1].url).await.inspect_operation(&running).await.unwrap().contains("`held`"));
        hold.release();
        team.outcome(&running).await.assert_ok();
        "Temporal and an API server were killed and restarted; an update that ran meanwhile succeeded".into()
    }

    async fn freeze_a_worker(&self) -> String {
        let team = &self.victim;
        let hold = Hold::new(&self.cluster.site, "freeze");
        let up = |word: &str| -> Submission { hold.on(team.up("frozen")).config("word", format!("{MARK} {word}")) };
        let id = team.queue(up("old")).await;
        hold.reached().await;
        let worker = self.workers.iter().find(|worker| worker.has_started(&id)).unwrap();
        worker.process.signal("STOP");
        let began = Instant::now();
        // Its engine's step ends, so the engine has an entry to write.
        hold.release();
        let cut = team.outcome(&id).await.assert_ends(Verdict::Interrupted, "stopped answering").operation;
        let noticed = began.elapsed().as_secs_f64();
        team.recover_from(&cut).await;
        team.run(up("new")).await.assert_ok();

        let export = async || team.export_state(&stack("frozen"), Secrets::Hidden).into_vec().await.unwrap();
        let before = export().await;
        let tree = tree_of(worker.process.id());
        assert!(tree.iter().any(|it| it.name == "pulumi"), "no engine outlived the freeze: {tree:?}");
        worker.process.signal("CONT");
        let has_let_go = || worker.process.stderr().lines().any(|it| it.contains("was taken over") && it.contains(&id));
        eventually("the thawed worker's letting go", async || has_let_go()).await;
        assert!(export().await == before, "the old engine wrote to the state");
        assert_eq!(team.get_operation(&id).await.unwrap(), cut);
        format!(
            "a worker was frozen, and its update interrupted in {noticed:.1} s; after the thaw its engine wrote nothing"
        )
    }
}
