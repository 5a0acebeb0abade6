//! What one engine or one upload may take of the machine, and what its providers are given.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use wardian_client::ErrorKind::QuotaExceeded;
use wardian_client::{CredentialChanges, Verdict};
use wardian_harness::{Tools, program};
use wardian_service_tests::{Hold, PROGRAM, Served, Site, assert_refused, tree_of};

/// In a mount namespace of its own, the service finds no cgroups.
fn without_cgroups() -> Served {
    let site = Site::default();
    let words = ["--map-root-user", "--mount", "sh", "-c", r#"mount -t tmpfs tmpfs /sys/fs/cgroup && exec "$@""#, "sh"];
    let before = Vec::from_iter(words.map(OsString::from).into_iter().chain([Tools::wardian().into()]));
    let served = Served::adopt(Served::command(&site, "unshare", &before, &[]), site, &[]);
    assert!(served.process.stdout().contains("capped by watching"));
    served
}

async fn assert_caps_hold(served: Served) {
    let operator = served.operator().await;
    let team = operator.team("red", &served.site.usual_settings()).await;
    let hold = Hold::new(&served.site, "hold");
    for (name, cap, words) in [
        ("large", "memory: 150MiB", "150 MiB of memory"),
        ("busy", "cpu: 50ms", "`engine.cpu`"),
        ("crowded", "processes: 14", "14 processes"),
    ] {
        let settings = format!("{}engine: {{ {cap} }}", served.site.usual_settings());
        operator.put_tenant("red", &settings).await.unwrap();
        let up = hold.on(team.up(name)).config("large", if name == "large" { "3" } else { "0" });
        team.run(up).await.assert_ends(Verdict::OverLimit, words);
        assert_eq!(tree_of(served.process.id()).len(), 1);
    }
    operator.put_tenant("red", &served.site.usual_settings()).await.unwrap();
    team.run(team.up("dev").config("word", "one")).await.assert_ok();
}

/// It has cgroups if the tests' user does.
#[tokio::test]
async fn an_engine_is_ended_at_its_caps() {
    assert_caps_hold(Served::start(&[])).await;
}

#[tokio::test]
async fn an_engine_is_ended_at_its_caps_without_cgroups() {
    assert_caps_hold(without_cgroups()).await;
}

#[tokio::test]
async fn an_upload_is_compiled_under_its_tenants_caps() {
    let (served, team) = Served::with_team().await;
    let operator = served.operator().await;
    // A custom section makes it a component that no cache has.
    let section =
        [b"\0\x21\x20", format!("{:032x}", std::time::UNIX_EPOCH.elapsed().unwrap().as_nanos()).as_bytes()].concat();
    let unseen = [fs::read(program(PROGRAM)).unwrap(), section].concat();
    // The compiler meets each of these caps at another point of its work.
    for cap in [6, 7, 8, 9, 12, 16, 20] {
        operator.put_tenant("red", &format!("engine: {{ memory: {cap}MiB }}")).await.unwrap();
        let words = format!("compiling it takes more than {cap} MiB");
        assert_refused(team.upload_component(unseen.clone()).await, QuotaExceeded, &words);
        assert_eq!(tree_of(served.process.id()).len(), 1);
    }
}

#[tokio::test]
async fn sigterm_to_every_process_lets_an_up_finish() {
    let (mut served, team) = Served::with_team().await;
    let hold = Hold::new(&served.site, "hold");
    let id = team.queue(hold.on(team.up("dev"))).await;
    hold.reached().await;
    for process in tree_of(served.process.id()) {
        assert!(wardian_harness::signal(process.id, "TERM"));
    }
    served.process.wait_for_text("draining");
    hold.release();
    team.outcome(&id).await.assert_ok();
    served.process.finish().assert_ok();
}

#[tokio::test]
async fn every_line_that_a_program_logs_is_kept() {
    let (_served, team) = Served::with_team().await;
    let outcome = team.run(team.up("dev").config("lines", "20000")).await.assert_ok();
    let lines = outcome.logs().into_iter().flat_map(str::lines).map(|line| line.trim().parse::<u32>().unwrap());
    assert!(lines.eq(0..20_000));
}

#[tokio::test]
async fn a_provider_gets_its_variables_its_files_and_enough_descriptors() {
    let site = Site::default();
    let before = ["-c".into(), r#"ulimit -Sn 256 && exec "$@""#.into(), "sh".into(), Tools::wardian().into()];
    let served = Served::adopt(Served::command(&site, "sh", &before, &[]), site, &[]);
    let operator = served.operator().await;
    let settings = format!(
        "grants: {{ providers: [test], env: ['*'], write: [{:?}] }}\n\
         environment: {{ PULUMI_K8S_DELETE_UNREACHABLE: true, PULUMI_PARALLEL: '3' }}",
        served.site.scratch()
    );
    let team = operator.team("red", &settings).await;
    operator
        .set_credentials("red", &CredentialChanges::default().set_file("KUBECONFIG", "the cluster's key"))
        .await
        .unwrap();
    let hold = Hold::new(&served.site, "hold");
    let id = team.queue(hold.on(team.up("dev")).config("variable", "KUBECONFIG")).await;
    hold.reached().await;

    let provider = tree_of(served.process.id()).into_iter().find(|it| it.name.starts_with("pulumi-resource")).unwrap();
    let read = |file: &str| fs::read_to_string(format!("/proc/{}/{file}", provider.id)).unwrap();
    let variables = read("environ");
    let variable = |name: &str| variables.split('\0').find_map(|it| it.strip_prefix(name)?.strip_prefix('=')).unwrap();
    assert_eq!(variable("PULUMI_K8S_DELETE_UNREACHABLE"), "true");
    assert_eq!(read(&format!("root{}", variable("KUBECONFIG"))), "the cluster's key");
    let most = String::from_utf8(Command::new("sh").args(["-c", "ulimit -Hn"]).output().unwrap().stdout).unwrap();
    let most = most.trim().parse::<u64>().unwrap().min(1 << 20);
    let limits = read("limits");
    let open_files = limits.lines().find_map(|line| line.strip_prefix("Max open files")).unwrap();
    assert_eq!(open_files.split_whitespace().next(), Some(&*most.to_string()));
    hold.release();
    assert_eq!(team.outcome(&id).await.assert_ok().logs(), ["KUBECONFIG is None"]);
}

#[tokio::test]
async fn a_terraform_provider_of_a_registry_is_found_in_the_operators_cache() {
    let served = Served::start(&[]);
    let architecture = if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" };
    let folder =
        served.site.root().join(format!("dynamic_tf_plugins/registry.invalid/acme/local/2.9.0/linux_{architecture}"));
    fs::create_dir_all(&folder).unwrap();
    let launcher = format!("#!/bin/sh\nexec {:?}\n", Tools::pinned("terraform-provider-local"));
    fs::write(folder.join("terraform-provider-local"), launcher).unwrap();
    fs::set_permissions(folder.join("terraform-provider-local"), fs::Permissions::from_mode(0o755)).unwrap();
    let file = served.site.scratch().join("written");
    let settings = format!(
        "grants: {{ providers: [terraform-provider, local], provider-parameters: ['*'], write: [{:?}] }}",
        served.site.scratch()
    );
    let team = served.operator().await.team("red", &settings).await;
    let up =
        team.up("dev").config("local", "registry.invalid/acme/local@2.9.0").config("write", file.to_str().unwrap());
    assert_eq!(team.run(up).await.assert_ok().operation.denials, []);
    assert_eq!(fs::read_to_string(file).unwrap(), "mine");
}
