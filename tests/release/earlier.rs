//! What was written for each release, or stored with it, still works. A failure here is a broken promise: repair the
//! product, and never the fixture.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use wardian_client::{Client, OperationFilter, Secrets, Submission, Verdict};
use wardian_cluster_tests::{Cluster, server_program};
use wardian_harness::{Cli, Tools, secret};
use wardian_service_tests::{Served, Site, stack};

use crate::{INTERPRETED, PASSWORD, RETENTION, copy, here, interpreted_stack, remotely, succeed};

fn releases() -> Vec<PathBuf> {
    let releases = Vec::from_iter(fs::read_dir(here().join("fixtures")).unwrap().map(|entry| entry.unwrap().path()));
    assert!(releases.iter().any(|release| is_first(release)));
    releases
}

/// Release 0.1.0 had no interpreted languages, and its service took no projects.
fn is_first(release: &Path) -> bool {
    release.ends_with("0.1.0")
}

/// Every URN and every input is as it was.
fn assert_changes_nothing(cli: &mut Cli, export: &Path) {
    cli.secret("password", PASSWORD).run(["stack", "import", "--file", export.to_str().unwrap()]).assert_ok();
    cli.up().assert_ok().assert_changes(&[]);
    let (resources, outputs) = cli.stored();
    assert_eq!((resources.len(), &outputs["password"]), (4, &secret(PASSWORD)));
}

#[test]
fn a_programs_source_builds_passes_its_test_and_finds_its_stack_unchanged() {
    for release in releases() {
        let outside = Cli::for_runtime("outside", "wasm".into());
        copy(&release.join("program"), &outside.scratch("program"));
        let mut cli = Cli::for_project(outside.scratch("program"));
        assert_changes_nothing(&mut cli, &release.join("stack.json"));
        assert!(succeed(cli.command("cargo").args(["test", "--lib"])).stdout.contains("1 passed"));
    }
}

#[test]
fn an_interpreted_program_finds_its_stack_unchanged() {
    let releases = Vec::from_iter(releases().into_iter().filter(|release| !is_first(release)));
    assert!(!releases.is_empty());
    for release in releases {
        for language in INTERPRETED {
            let outside = Cli::for_runtime("outside", "wasm".into());
            let mut cli = interpreted_stack(&release, language, &outside);
            assert_changes_nothing(&mut cli, &release.join(format!("{language}-stack.json")));
        }
    }
}

#[test]
fn a_built_component_runs_and_is_diagnosed() {
    for release in releases() {
        let mut cli = Cli::for_component("shop", &release.join("component.wasm"));
        assert_changes_nothing(cli.without_rust(), &release.join("stack.json"));
        cli.config("forgets", true).up().assert_failed().assert_says("[never-resolved]").assert_says("src/lib.rs:");
    }
}

#[test]
fn a_recording_replays() {
    for release in releases() {
        let mut replay = Command::new(Tools::wardian());
        replay.env_clear().env("WARDIAN_CACHE_DIR", Tools::compile_cache()).current_dir(release);
        let replayed =
            succeed(replay.args(["replay", "recording.age", "component.wasm", "--identity", "recording.key"]));
        assert!(replayed.text().contains("2 names, and 7 bytes written: true"), "{replayed}");
    }
}

#[test]
fn a_unit_test_that_keeps_its_old_sdk_is_hosted() {
    for release in releases() {
        let mut host = Command::new(Tools::wardian());
        host.arg("test-host").env_clear().current_dir(release.join("program"));
        let output = host.stdin(File::open(release.join("unit-test.bin")).unwrap()).output().unwrap();
        let said = String::from_utf8_lossy(&output.stdout);
        assert!(
            output.status.success() && said.contains(", protocol ") && said.contains("HTTPS://SHOP.EXAMPLE"),
            "{said}"
        );
    }
}

async fn assert_serves(url: &str, release: &Path) {
    let token = fs::read_to_string(release.join("tenant.token")).unwrap();
    let client = Client::connect(url, &token).await.unwrap();
    let operations = client.list_operations(OperationFilter::default()).into_vec().await.unwrap();
    assert_eq!(operations.len(), if is_first(release) { 1 } else { 2 });
    let old = operations.last().unwrap();
    assert_eq!(old.verdict(), Verdict::Succeeded);
    assert!(format!("{:?}", client.watch_operation(&old.id, 0).into_vec().await.unwrap()).contains("made server"));
    assert!(client.read_audit(0).into_vec().await.unwrap().iter().any(|it| it.action == "operation-finished"));
    assert!(client.get_outputs(&stack("dev"), Secrets::Shown).await.unwrap().contains(PASSWORD));

    let again =
        client.submit(&Submission::up(stack("dev"), &old.component).secret("password", PASSWORD)).await.unwrap();
    let again = client.wait(&again.id).await.unwrap();
    assert!(again.verdict() == Verdict::Succeeded && again.changes.keys().all(|it| it == "same"), "{again:?}");

    if !is_first(release) {
        let run = |arguments: &[&str]| remotely(url, &token, arguments);
        run(&["config", "get", "shop/uploaded", "password", "--show-secrets"]).assert_says(PASSWORD);
        run(&["stack", "history", "shop/uploaded"]).assert_says("Open the shop");
        run(&["rollback", "shop/uploaded", "1"]).assert_says("Changes: 5 unchanged.");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_services_data_opens() {
    for release in releases() {
        let site = Site::default();
        copy(&release.join("data"), &site.data());
        assert_serves(
            &Served::start_at(site, &["--retention", RETENTION, "--audit-retention", RETENTION]).url,
            &release,
        )
        .await;
    }
}

/// A backup of 0.1.0 is its records, and its states were copied apart.
#[tokio::test(flavor = "multi_thread")]
async fn a_backup_is_restored() {
    for release in releases() {
        let site = Site::default();
        copy(&release.join("data"), &site.scratch());
        let (mut backup, key) = (release.join("backup.db"), site.scratch().join("key"));
        if !backup.exists() {
            backup = site.scratch().join("records/wardian.db");
            assert!(site.restore(&backup, &key, &[]).stderr.contains("first put the service's folder `state`"));
            copy(&release.join("data/state"), &site.data().join("state"));
        }
        site.restore(&backup, &key, &["--keep-tokens"]).assert_ok();
        let flags = ["--retention", RETENTION, "--audit-retention", RETENTION, "--key-file", key.to_str().unwrap()];
        assert_serves(&Served::start_at(site, &flags).url, &release).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_clusters_database_opens() {
    for release in releases() {
        let cluster = Cluster::start(Site::default());
        fs::copy(release.join("data/key"), cluster.site.data().join("key")).unwrap();
        let options = File::options().append(true).open(cluster.site.root().join("cluster.yaml"));
        writeln!(options.unwrap(), "retention: {RETENTION}\naudit-retention: {RETENTION}").unwrap();
        let mut restore = Command::new(server_program("pg_restore"));
        succeed(restore.args(["--dbname", &cluster.postgres.url()]).arg(release.join("cluster.dump")));

        let (server, _worker) = (cluster.api_server("api"), cluster.worker("worker", 1));
        assert_serves(&server.url, &release).await;
    }
}
