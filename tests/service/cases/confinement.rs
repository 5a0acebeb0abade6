//! What a tenant's program, engine and providers can reach.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value as Json, json};
use wardian_client::ErrorKind::{InvalidArgument, PermissionDenied};
use wardian_client::{StepStatus, Submission, Verdict};
use wardian_harness::Tools;
use wardian_service_tests::{Hold, Process, Served, assert_refused, tree_of};

#[tokio::test]
async fn a_type_that_is_not_granted_never_reaches_the_engine() {
    let served = Served::start(&[]);
    let operator = served.operator().await;
    let team = operator.team("red", "grants: { providers: [test], resources: [test:index:Echo] }").await;
    team.run(team.up("dev").config("word", "one")).await.assert_ok();

    let denied = team.run(team.up("dev").config("type", "test:index:Gen")).await.assert_ends(Verdict::Denied, "Gen");
    let denial = &denied.operation.denials[0];
    assert_eq!((&*denial.grant, &*denial.entry), ("resources", "test:index:Gen"));
    assert_eq!(denied.steps(StepStatus::Started), [""; 0]);
    assert_eq!(team.resources("dev").await, ["echo-0"]);
    assert_eq!(team.audited("denial").await[0]["entry"], "test:index:Gen");
    assert!(served.metrics().contains(r#"wardian_denials_total{tenant="red",grant="resources"} 1"#));

    for key in ["aws:region", "test:pluginDownloadURL"] {
        assert_refused(team.submit(&team.up("dev").config(key, "x")).await, PermissionDenied, key);
    }
    let bare = operator.team("bare", "").await;
    bare.run(bare.up("dev").config("word", "one")).await.assert_ends(Verdict::Denied, "test");
    let inside = format!("grants: {{ read: [{:?}] }}", served.site.root());
    assert_refused(operator.put_tenant("bare", &inside).await, InvalidArgument, "the service's own");
}

#[tokio::test]
async fn a_stack_reference_stays_inside_its_tenant() {
    let served = Served::start(&[]);
    let operator = served.operator().await;
    let settings = "grants: { providers: [test], stacks: ['*'] }";
    let red = operator.team("red", settings).await;
    let blue = operator.team("blue", settings).await;
    red.run(red.up("base").secret("password", "open sesame")).await.assert_ok();

    red.run(red.up("app").config("other", "organization/shop/base")).await.assert_ok();
    assert_eq!(red.outputs("app").await["theirs"], "open sesame");
    for other in ["organization/shop/base", "red/shop/base", "organization/../../../red/.pulumi/stacks/shop/base"] {
        let outcome = blue.run(blue.up("app").config("other", other)).await;
        assert_ne!(outcome.operation.verdict(), Verdict::Succeeded, "{outcome}");
        assert_eq!(blue.outputs("app").await["theirs"], Json::Null);
    }
}

#[tokio::test]
async fn each_engine_has_its_own_home_network_and_providers_from_one_read_only_cache() {
    let served = Served::start(&["--confinement", "bubblewrap"]);
    let operator = served.operator().await;
    let mut running = Vec::new();
    for name in ["red", "blue"] {
        let settings = format!("{}environment: {{ TEAM: {name} }}", served.site.usual_settings());
        let team = operator.team(name, &settings).await;
        let hold = Hold::new(&served.site, name);
        let id = team.queue(hold.on(team.up("dev"))).await;
        hold.reached().await;
        running.push((team, hold, id));
    }

    let tree = tree_of(served.process.id());
    let providers = Vec::from_iter(tree.iter().filter(|it| it.name.starts_with("pulumi-resource")));
    let file = |process: &Process, name: &str| format!("/proc/{}/{name}", process.id);
    let variables = |name: &str| {
        let read = |it: &&Process| fs::read_to_string(file(it, "environ")).unwrap();
        let all = providers.iter().map(read).collect::<String>();
        BTreeSet::from_iter(all.split('\0').filter_map(|it| Some(it.strip_prefix(name)?.strip_prefix('=')?.to_owned())))
    };
    assert_eq!(Vec::from_iter(variables("TEAM")), ["blue", "red"]);
    assert_eq!([variables("PULUMI_HOME").len(), variables("PULUMI_ACCESS_TOKEN").len()], [2, 2]);
    for private in ["THE_SERVICES_OWN", "PULUMI_CONFIG_PASSPHRASE"] {
        assert!(variables(private).is_empty(), "{private}");
    }
    let network = |process| fs::read_link(file(process, "ns/net")).unwrap();
    assert_eq!(BTreeSet::from_iter(providers.iter().copied().chain([&tree[0]]).map(network)).len(), 3);

    for provider in providers {
        let cache = file(provider, "root") + served.site.plugins().to_str().unwrap();
        let folders = fs::read_dir(&cache).unwrap().flatten().filter(|entry| entry.path().is_dir());
        assert_eq!(Vec::from_iter(folders.map(|entry| entry.file_name())), ["resource-test-v1.0.0"]);
        let written = fs::write(format!("{cache}/resource-test-v1.0.0/new"), "");
        assert_eq!(written.unwrap_err().kind(), std::io::ErrorKind::ReadOnlyFilesystem);
    }
    for (team, hold, id) in running {
        hold.release();
        team.outcome(&id).await.assert_ok();
    }
}

/// Which of the service's files Terraform's `local` provider can read for a tenant, and whether it can write another's.
async fn reach_of_the_local_provider(confinement: &str) -> (Json, bool) {
    let served = Served::start(&["--confinement", confinement]);
    assert_eq!(served.confinement(), confinement);
    let operator = served.operator().await;
    let site = &served.site;
    fs::write(site.old_state("red", "dev"), "{}").unwrap();

    let grants = json!({
        "providers": ["terraform-provider", "local"],
        "provider-parameters": ["*"],
        "resources": ["local:*"],
        "functions": ["local:*"],
        "write": [site.scratch()],
    });
    let blue = operator.team("blue", &json!({"grants": grants}).to_string()).await;
    fs::write(site.scratch().join("granted"), "").unwrap();
    let files = json!({
        "granted": site.scratch().join("granted"),
        "state": site.old_state("red", "dev"),
        "database": site.data().join("records/wardian.db"),
        "key": site.data().join("key"),
        "token": site.data().join("operator-token"),
    });
    let local = Tools::pinned("terraform-provider-local");
    let with_local = |it: Submission| it.config("local", local.to_str().unwrap());
    blue.run(with_local(blue.up("dev")).config("read", files.to_string())).await.assert_ok();
    let read = blue.outputs("dev").await;

    let planted = site.old_state("red", "planted");
    blue.run(with_local(blue.up("dev")).config("write", planted.to_str().unwrap())).await;
    (read, planted.exists())
}

fn only_what_is_granted() -> (Json, bool) {
    (json!({"granted": true, "state": false, "database": false, "key": false, "token": false}), false)
}

#[tokio::test]
async fn under_bubblewrap_the_local_provider_reaches_no_other_state_and_not_the_database() {
    assert_eq!(reach_of_the_local_provider("bubblewrap").await, only_what_is_granted());
}

#[tokio::test]
async fn under_landlock_the_local_provider_reaches_no_other_state_and_not_the_database() {
    assert_eq!(reach_of_the_local_provider("landlock").await, only_what_is_granted());
}

/// This shows that the two tests above can fail.
#[tokio::test]
async fn unconfined_the_local_provider_reaches_everything() {
    let everything = json!({"granted": true, "state": true, "database": true, "key": true, "token": true});
    assert_eq!(reach_of_the_local_provider("none").await, (everything, true));
}
