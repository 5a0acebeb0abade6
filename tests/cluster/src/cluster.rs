//! API servers and workers, which share one file of configuration and each have a data directory.

use std::os::unix::fs::symlink;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use wardian_harness::{Running, Tools};
use wardian_service_tests::{Operator, Site};

use crate::{PostgresServer, TemporalServer, lasting_port};

pub const HEARTBEAT: Duration = Duration::from_secs(5);

pub struct Cluster {
    pub postgres: PostgresServer,
    pub temporal: TemporalServer,
    pub site: Site,
    /// Whether a process has to fetch and compile each component itself, rather than find it in the tests' cache.
    pub is_cold: bool,
}

/// An API server or a worker. Dropping it kills it.
pub struct Node {
    pub process: Running,
    name: String,
    /// Empty for a worker.
    pub url: String,
}

impl Cluster {
    /// Starts PostgreSQL and Temporal. The key is where a single machine's service on this site has it.
    pub fn start(site: Site) -> Self {
        let (postgres, temporal) = std::thread::scope(|scope| {
            let temporal = scope.spawn(TemporalServer::start);
            (PostgresServer::start(), temporal.join().unwrap())
        });
        let keys = [
            format!("database: {}", postgres.url()),
            format!("temporal: {}", temporal.address()),
            format!("heartbeat-time: {}s", HEARTBEAT.as_secs()),
            format!("pulumi: {:?}\r\nshare: [{:?}]", Tools::pinned("pulumi"), Site::tools()),
            "memory: 1024GiB".into(),
            "key-file: data/key\r\nplugins: plugins".into(),
        ];
        // As Windows would save it.
        fs::write(site.root().join("cluster.yaml"), format!("\u{feff}{}\r\n", keys.join("\r\n"))).unwrap();
        Self { postgres, temporal, site, is_cold: false }
    }

    /// `wardian VERB`, with the data directory of this name.
    pub fn command(&self, verb: &str, name: &str) -> Command {
        let data = self.site.root().join(name);
        if fs::create_dir(&data).is_ok() && !self.is_cold {
            symlink(Tools::compile_cache(), data.join("cache")).unwrap();
        }
        let mut command = Command::new(Tools::wardian());
        command.env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path))).current_dir(self.site.root());
        command.env("WARDIAN_RUNTIMES", Tools::runtimes());
        command.args([verb, "--config", "cluster.yaml", "--data-dir", name]);
        command
    }

    pub fn api_server(&self, name: &str) -> Node {
        self.serve(name.into(), format!("http://127.0.0.1:{}", lasting_port()))
    }

    /// Kills an API server, and starts one at its address that has none of its files.
    pub fn replace(&self, Node { process, name, url }: Node) -> Node {
        drop(process);
        self.serve(name + " again", url)
    }

    pub fn worker(&self, name: &str, concurrency: usize) -> Node {
        let mut process =
            Running::start(self.command("worker", name).args(["--concurrency", &concurrency.to_string()]));
        process.wait_for_text("Taking operations");
        Node { process, name: name.into(), url: String::new() }
    }

    /// The first API server is the one that has the token.
    pub async fn operator(&self, first: &Node) -> Operator {
        let token = fs::read_to_string(self.site.root().join(&first.name).join("operator-token")).unwrap();
        Operator::connect(&first.url, &token).await
    }

    fn serve(&self, name: String, url: String) -> Node {
        let mut process = Running::start(self.command("serve", &name).args(["--listen", &url["http://".len()..]]));
        process.wait_for_text("Listening on");
        Node { process, name, url }
    }
}

impl Node {
    /// Whether this worker's log says that it started the operation.
    pub fn has_started(&self, id: &str) -> bool {
        self.process.stderr().lines().any(|line| line.contains("an operation started") && line.contains(id))
    }
}
