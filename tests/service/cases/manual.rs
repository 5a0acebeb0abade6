//! Runs the commands of `docs/service.md`, from nothing to a first deployment, and the sample in `docs/client.md`.

use std::fs;
use std::net::TcpListener;

use wardian_client::{Client, StackName, Submission, Verdict};
use wardian_harness::program;
use wardian_service_tests::{Manual, Mocked, PROGRAM};

#[test]
fn the_manual_takes_an_operator_to_a_first_deployment() {
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let manual = Manual::read("service.md", "A first deployment", &[("7780", port.to_string())]);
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
