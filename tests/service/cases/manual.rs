//! Runs the commands of `docs/service.md` and `docs/team.md`, and the sample in `docs/client.md`.

use std::fs;

use wardian_client::{Client, StackName, Submission, Verdict};
use wardian_harness::{Tools, program};
use wardian_service_tests::{IdentityProvider, MAIN_BRANCH, Manual, Mocked, PROGRAM, PULL_REQUEST, free_port};

use crate::commands::assert_prints;

#[test]
fn the_manual_takes_an_operator_to_a_first_deployment() {
    let manual = Manual::read("service.md", "A first deployment", &[("7780", free_port().to_string())]);
    let service = manual.serve(0, "Listening on");
    manual.assert_shows(&(service.stdout() + &manual.run(&[1, 2]).finish().assert_ok().stdout));
}

async fn deploy(server: &str, token: &str, component: Vec<u8>) -> wardian_client::Result<Verdict> {
    let client = Client::connect(server, token).await?;
    let program = client.upload_component(component).await?;
    let up = Submission::up(StackName::new("shop", "dev"), program.digest).config("replicas", "3");
    let queued = client.submit(&up).await?;
    Ok(client.wait(&queued.id).await?.verdict())
}

#[tokio::test(flavor = "multi_thread")]
async fn the_librarys_sample_deploys() {
    let mocked = Mocked::start(|_| {}).await;
    let team = mocked.operator.team("red", "").await;
    let component = fs::read(program(PROGRAM)).unwrap();
    assert_eq!(deploy(&mocked.operator.url, &team.token, component).await.unwrap(), Verdict::Succeeded);
}

#[test]
fn a_pull_request_becomes_an_approved_deployment() {
    let people = IdentityProvider::start();
    let github = IdentityProvider::start();
    let port = free_port();
    let server = format!("http://127.0.0.1:{port}");
    let changes = [
        ("7780", port.to_string()),
        ("https://wardian.example.com", server.clone()),
        ("https://id.example.com", people.url.clone()),
        ("https://token.actions.githubusercontent.com", github.url.clone()),
        // The comment goes to the job's output.
        (r#"gh pr comment "$PULL_REQUEST" --body-file"#, "cat".into()),
    ];
    let mut manual = Manual::read("team.md", "From a pull request to a deployment", &changes);
    let _service = manual.serve(0, "Listening on");
    manual.run(&[1]).finish().assert_ok();
    manual.terminal("wardian new shop && echo hunter2 > password.txt").finish().assert_ok();

    let homes = tempfile::tempdir().unwrap();
    let machine = |name: &str| {
        vec![("WARDIAN_SERVER", server.clone()), ("XDG_CONFIG_HOME", homes.path().join(name).display().to_string())]
    };
    manual.variables = machine("laptop");
    let mut configuring = manual.run(&[2]);
    people.confirm(&mut configuring, "carol");
    configuring.finish().assert_ok();

    // In the shared target directory, a job might get the SDK as another test has built it, at another path.
    let own_target = vec![("CARGO_TARGET_DIR", Tools::cache().join("approved").display().to_string())];
    // Each job has a fresh checkout, at one path.
    let job = |manual: &mut Manual, name: &str, subject: &str| {
        manual.variables = [machine(name), github.job_environment(subject).into(), own_target.clone()].concat();
        manual.terminal("rm -rf checkout && cp -r shop checkout").finish().assert_ok();
        manual.run_job(name, "checkout").finish()
    };
    let previewed = job(&mut manual, "preview", PULL_REQUEST).assert_ok();
    assert!(previewed.stdout.contains("```diff") && !previewed.text().contains("hunter2"), "{previewed}");
    assert_prints(job(&mut manual, "deploy", MAIN_BRANCH), 2, &["has been approved"]);

    let id = previewed.stdout.lines().find(|line| line.starts_with("op-")).unwrap();
    manual.variables = [machine("laptop"), vec![("PREVIEW_ID", id.into())]].concat();
    let reviewed = manual.run(&[3]).finish().assert_ok();
    assert_prints(job(&mut manual, "deploy", PULL_REQUEST), 2, &["right"]);
    manual.terminal("touch shop/merged-since").finish().assert_ok();
    assert_prints(job(&mut manual, "deploy", MAIN_BRANCH), 2, &["had other files"]);
    manual.terminal("rm shop/merged-since").finish().assert_ok();
    job(&mut manual, "deploy", MAIN_BRANCH).assert_ok();
    manual.variables = machine("laptop");
    manual.assert_shows(&(reviewed.stdout + &manual.run(&[4]).finish().assert_ok().stdout));
}
