//! The service on the mock engine, in a process of its own, so that its memory is not mixed with its clients'.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::{env, fs};

use futures::future::join_all;
use tokio::signal::unix::{SignalKind, signal};
use wardian_harness::Running;
use wardian_service_tests::{MockEngine, Mocked, Operator, Site, Team, memory_of};

pub const SERVE: &str = "serve";
pub const LIVE: usize = 1_000;
pub const TENANTS: usize = 10;

const ALL_HELD: &str = "all are held";

/// Serves until it is killed. SIGUSR1 opens the gate.
pub async fn serve(data: PathBuf) {
    let (engine, mut opening) = (Arc::<MockEngine>::default(), signal(SignalKind::user_defined1()).unwrap());
    println!("{}", Mocked::serve(data, &engine, |config| config.concurrency = LIVE).await);
    engine.has_held(LIVE).await;
    println!("{ALL_HELD}");
    opening.recv().await;
    engine.open_gate();
    std::future::pending().await
}

pub struct Host {
    process: Running,
    pub teams: Vec<Team>,
    _site: Site,
}

impl Host {
    pub async fn start() -> Self {
        let site = Site::default();
        let mut process = Running::start(Command::new(env::current_exe().unwrap()).arg(SERVE).arg(site.data()));
        process.wait_for_text("\n");
        let token = fs::read_to_string(site.data().join("operator-token")).unwrap();
        let operator = Operator::connect(&process.stdout(), &token).await;
        let settings = "grants: { providers: [test] }\nquotas: { concurrency: 1000, requests-per-second: 100000 }";
        let teams =
            join_all((0..TENANTS).map(async |index| operator.team(&format!("team-{index}"), settings).await)).await;
        Self { process, teams, _site: site }
    }

    pub fn memory(&self) -> u64 {
        memory_of(self.process.id())
    }

    pub fn wait_until_all_are_held(&mut self) {
        self.process.wait_for_text(ALL_HELD);
    }

    pub fn open_gate(&self) {
        self.process.signal("USR1");
    }
}
