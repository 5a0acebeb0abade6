//! A program shares nothing with another run.

use futures::future::join_all;
use serde_json::json;
use wardian_engine_grpc::grpc;
use wardian_engine_mock::{MockLink, Setup, State};
use wardian_harness::{Cli, DEADLINE, Outcome, Running, Tools, program, to_json};

#[tokio::test]
async fn one_plugin_process_serves_concurrent_runs_without_mixing_them() {
    let component = program("tests/programs/cases");
    let cli = Cli::for_component("project", &component);
    // A plugin has one engine for its logs, and each run brings its own monitor.
    let engine = MockLink::new(Setup::default(), State::default());
    let mut plugin = Running::start(cli.command(Tools::language_plugin()).arg(engine.serve().await.unwrap()));
    plugin.wait_for_text("\n");
    let channel = grpc::channel(&format!("127.0.0.1:{}", plugin.stdout().trim())).unwrap();

    let words = ["alpha", "beta", "fail", "gamma", "delta", "epsilon"];
    let setups = words.map(|word| {
        let config = [("project:case", "sandbox/own"), ("project:word", word)];
        let config = config.into_iter().map(|(key, value)| (key.to_owned(), value.to_owned())).collect();
        Setup { stack: format!("{word}-stack"), config, ..Setup::default() }
    });
    let links = setups.each_ref().map(|setup| MockLink::new(setup.clone(), State::default()));
    let holds = links.each_ref().map(|link| link.hold("held"));
    let runs = join_all(setups.iter().zip(&links).map(async |(setup, link)| {
        let request = cli.run_request(setup, json!({"binary": component}), link.serve().await.unwrap());
        let response = grpc::connect_language_runtime(channel.clone()).run(request).await.unwrap().into_inner();
        link.finish(response.error.is_empty() && !response.bail).unwrap()
    }));
    // No run gets its reply until all of them are waiting for one.
    let release = async move {
        join_all(holds.iter().map(|hold| hold.reached())).await;
        drop(holds);
    };
    let (deployments, ()) = tokio::time::timeout(DEADLINE, async { tokio::join!(runs, release) }).await.unwrap();

    for (word, deployment) in words.into_iter().zip(deployments) {
        assert_eq!((deployment.failed, deployment.signalled), (word == "fail", word != "fail"), "{word}");
        if word != "fail" {
            let expected = json!({"runs": 1, "word": format!("{word} in {word}-stack")});
            assert_eq!(to_json(deployment.state.outputs()), expected);
        }
    }
    let logs = Outcome::from_mock(&engine.finish(false).unwrap()).text;
    for word in words {
        assert_eq!(logs.matches(&format!("the word is {word}\n")).count(), 1, "{logs}");
    }
}
