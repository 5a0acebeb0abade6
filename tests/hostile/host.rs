//! Runs a table in one process of the language plugin, against mock engines.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value as Json, json};
use tonic::transport::Channel;
use wardian_engine_grpc::grpc;
use wardian_engine_mock::{Deployment, MockLink, Properties, Setup, State};
use wardian_harness::{Cli, DEADLINE, Running, Tools};
use wardian_proto::ResourceMonitorFeature;

use crate::guest::WITHOUT_LINES;
use crate::row::{Case, Row};
use crate::scene::{self, PRIVATE};
use crate::server::Server;

/// The most that the plugin's process may allocate, in KiB. The system enforces it, and the process would abort.
const MEMORY_CAP: u32 = 768 << 10;

struct Host {
    cli: Cli,
    root: PathBuf,
    channel: Channel,
    web: Server,
    other: Server,
}

/// Runs each row over a state that holds `kept`. A healthy stack is under way from before the first until after the last.
#[tokio::main(flavor = "current_thread")]
pub async fn check(rows: &[Row<'_>]) {
    let cli = Cli::for_component("project", &WITHOUT_LINES);
    let root = cli.folder().parent().unwrap().to_owned();
    scene::build(&root);
    let logs = MockLink::new(Setup::default(), State::default());
    let mut command = cli.command("/bin/sh");
    command.args(["-c", &format!("ulimit -d {MEMORY_CAP} && exec \"$0\" \"$1\"")]);
    command.arg(Tools::language_plugin()).arg(logs.serve().await.unwrap());
    // Each thread's stack counts towards the cap, so their number must not depend on the machine.
    command.envs([("TOKIO_WORKER_THREADS", "1"), ("RAYON_NUM_THREADS", "2"), ("TOKEN", PRIVATE), ("REGION", "north")]);
    let mut plugin = Running::start(&mut command);
    plugin.wait_for_text("\n");
    let channel = grpc::channel(&format!("127.0.0.1:{}", plugin.stdout().trim())).unwrap();
    let host = Host { cli, root, channel, web: Server::start(), other: Server::start() };

    let healthy = Case { config: json!({}), options: json!({}) };
    let (first, reports) = host.run("first", &healthy, &State::default(), |_| ()).await;
    assert!(!first.failed, "a healthy stack failed: {}", json!(reports));
    let (held, hold) = tokio::sync::oneshot::channel();
    let table = async {
        let hold: wardian_engine_mock::Hold = hold.await.unwrap();
        hold.reached().await;
        let mut problems = Vec::new();
        for row in rows {
            problems.extend(host.try_row(row, &first.state).await);
        }
        problems
    };
    let fresh = State::default();
    let bystander = host.run("bystander", &healthy, &fresh, |link| drop(held.send(link.hold("kept"))));
    let (problems, (bystander, _)) = tokio::join!(table, bystander);

    assert!(problems.is_empty(), "{} of {} rows:\n\n{}", problems.len(), rows.len(), problems.join("\n\n"));
    assert!(!bystander.failed && bystander.signalled, "the healthy stack did not finish");
    assert_eq!(host.other.visits(), 0, "a server that was never granted had a visit");
    scene::assert_intact(&host.root);
}

impl Host {
    fn fill(&self, text: &str) -> String {
        let text = text.replace("$WEB", &self.web.address.to_string());
        text.replace("$OTHER", &self.other.address.to_string()).replace("$ROOT", self.root.to_str().unwrap())
    }

    async fn try_row(&self, (text, expect): &Row<'_>, state: &State) -> Option<String> {
        // This shows which row it was, if the plugin dies of one.
        println!("{text}");
        let case = Case::parse(text, |word| self.fill(word));
        let run = tokio::time::timeout(DEADLINE, self.run("dev", &case, state, |_| ()));
        let (deployment, reports) = run.await.unwrap_or_else(|_| panic!("`{text}` was not stopped"));
        let problem = expect.judge(text, &deployment, &reports, |words| self.fill(words))?;
        Some(format!("{text}\n  expected {expect:?}, but {problem}\n  {:.900}", json!(reports).to_string()))
    }

    /// Gives the engine's record and the run's reports.
    async fn run(
        &self,
        stack: &str,
        case: &Case,
        state: &State,
        prepare: impl FnOnce(&MockLink),
    ) -> (Deployment, Vec<Json>) {
        let config =
            case.config.as_object().unwrap().iter().map(|(key, it)| (format!("project:{key}"), it.to_string()));
        let stacks = [("organization/project/other".to_owned(), Properties::new())].into();
        let mut setup = Setup { config: config.collect(), stacks, ..Setup::default() };
        setup.features.push(ResourceMonitorFeature::StateMigrations);
        let link = MockLink::new(setup.clone(), state.clone());
        prepare(&link);

        let (mut options, report_dir) = (case.options.clone(), self.cli.scratch(stack));
        (options["binary"], options["report-dir"]) = (json!(*WITHOUT_LINES), json!(report_dir));
        let request = self.cli.run_request(&setup, options, link.serve().await.unwrap());
        let response = grpc::connect_language_runtime(self.channel.clone()).run(request).await;
        let response = response.expect("the plugin lives").into_inner();
        let deployment = link.finish(response.error.is_empty() && !response.bail).unwrap();

        let written = fs::read(report_dir.join("dev.json")).expect("the options are valid, and the run starts");
        fs::remove_dir_all(report_dir).unwrap();
        (deployment, serde_json::from_slice::<Json>(&written).unwrap()["reports"].as_array().unwrap().clone())
    }
}
