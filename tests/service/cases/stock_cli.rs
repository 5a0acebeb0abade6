//! The stock Pulumi CLI, logged in to the service.

use std::fs;

use serde_json::Value as Json;
use wardian_client::Right::{Destroy, Direct, Preview, Read, Update};
use wardian_client::{Kind, NewToken, OperationFilter, Phase, Submission, Verdict};
use wardian_harness::{Finished, Running, Tools};
use wardian_service_tests::{Hold, Served, StockCli, Team, eventually, stack};

use crate::commands::assert_prints;

const ECHO: &str = "urn:pulumi:dev::shop::test:index:Echo::echo-";

#[track_caller]
fn assert_fails(finished: Finished, words: &str) {
    assert!(!finished.succeeded() && finished.text().contains(words), "{finished}");
}

async fn newest(team: &Team) -> wardian_client::Operation {
    team.list_operations(OperationFilter::default()).try_next().await.unwrap().unwrap()
}

/// Starts a local up, and waits until its provider is in the middle of a step.
async fn held_up(pulumi: &StockCli, hold: &Hold) -> Running {
    let [started, until] = hold.settings();
    let up = pulumi.start(&["up", "--yes", "--skip-preview", "--config", &started, "--config", &until]);
    hold.reached().await;
    up
}

#[tokio::test]
async fn its_commands_work_on_the_services_stacks() {
    let (served, team) = Served::with_team().await;
    team.run(team.up("dev").config("word", "one").config("count", "3").secret("password", "hunter2").note("first"))
        .await
        .assert_ok();
    let pulumi = StockCli::log_in(&served.url, &team.token);
    let run = |command: &str| pulumi.run(command).assert_ok().stdout;
    assert!(run("stack ls --all --fully-qualify-stack-names").contains("red/shop/dev"));
    run("stack select red/shop/dev");
    assert_prints(pulumi.run("stack output"), 0, &["one in dev", "[secret]"]);
    assert_eq!(run("stack output password --show-secrets"), "hunter2\n");

    run(&format!("state protect {ECHO}0 --yes"));
    assert_fails(pulumi.run(&format!("state delete {ECHO}0 --yes")), "protected");
    run(&format!("state unprotect {ECHO}0 --yes"));
    run("stack export --file before.json");
    run(&format!("state delete {ECHO}0 --yes"));
    run("stack init other --no-select");
    run("state move --dest red/shop/other --yes urn:pulumi:dev::shop::test:index:Echo::vault");
    assert_eq!([team.resources("dev").await, team.resources("other").await].concat(), ["echo-1", "echo-2", "vault"]);
    assert!(run("stack export --show-secrets --stack other").contains("hunter2"));
    run("import test:index:Echo adopted adopted-id --yes --generate-code=false --protect=false --stack other");
    assert_eq!(team.resources("other").await, ["adopted", "vault"]);
    team.run(Submission::destroy(stack("other"))).await.assert_ok();
    run("stack rm other --yes");
    run("stack select dev");
    run("stack import --file before.json");
    assert_eq!(team.resources("dev").await.len(), 4);

    run("config set word local");
    run("config set --secret password swordfish");
    run("up --yes --message second");
    assert_eq!(team.outputs("dev").await["password"], "swordfish");
    let up = newest(&team).await;
    assert_eq!((up.kind(), up.changes["update"], up.changes["delete"]), (Kind::Direct, 2, 2));
    assert!(team.audited("step").await.iter().any(|it| it["op"] == "delete" && it["urn"] == format!("{ECHO}2")));
    let history = run("stack history --json --show-secrets");
    let versions: Vec<Json> = serde_json::from_str(&history).unwrap();
    assert_eq!([&versions[0]["message"], &versions.last().unwrap()["message"]], ["second", "first"]);
    assert!(!history.contains("swordfish") && !history.contains("hunter2"), "{history}");

    // The stack's file now has a secret that only the service can decrypt.
    let mut wardian = pulumi.project.command(Tools::wardian());
    wardian.env("WARDIAN_SERVER", &served.url).env("WARDIAN_TOKEN", &team.token);
    assert_prints(Running::start(wardian.args(["up", "shop/dev"])).finish(), 0, &["Changes: 3 unchanged"]);
    run("refresh --yes");
    run("destroy --yes");
    assert_eq!(team.resources("dev").await, [""; 0]);
}

#[tokio::test]
async fn writing_takes_a_right_of_its_own_and_a_token_opens_only_its_stacks() {
    let (served, team) = Served::with_team().await;
    let operator = served.operator().await;
    team.run(team.up("dev").config("word", "one").secret("password", "hunter2")).await.assert_ok();
    let with =
        async |token: NewToken| StockCli::log_in(&served.url, &operator.create_token(&token).await.unwrap().secret);
    let before = team.state("dev").await;

    let usual = with(NewToken::for_tenant("red", [Read, Preview, Update, Destroy])).await;
    usual.run("preview --stack dev").assert_ok();
    for command in [
        "up --yes --stack dev",
        "destroy --yes --stack dev",
        "stack init new",
        &format!("state delete {ECHO}0 --yes --stack dev"),
    ] {
        assert_fails(usual.run(command), "`direct`");
    }
    let reader = with(NewToken::for_tenant("red", [Read])).await;
    reader.run("stack output --stack dev").assert_ok();
    assert_fails(reader.run("stack export --show-secrets --stack dev"), "`update`");

    usual.run("config set --secret password of-dev --stack dev").assert_ok();
    let limited = with(NewToken::for_tenant("red", [Read, Direct]).stacks("shop/mine")).await;
    limited.run("stack init mine").assert_ok();
    fs::copy(usual.project.folder().join("Pulumi.dev.yaml"), limited.project.folder().join("Pulumi.mine.yaml"))
        .unwrap();
    assert_fails(limited.run("config get password"), "another key");
    operator.put_tenant("blue", "").await.unwrap();
    let blue = with(NewToken::for_tenant("blue", [Read, Direct])).await;
    for outsider in [&limited, &blue] {
        assert!(!outsider.run("stack ls --all").assert_ok().stdout.contains("dev"));
        for command in
            ["stack export", "stack history", "stack output", "up --yes", "cancel --yes", "stack rm --force --yes"]
        {
            let refused = outsider.run(&format!("{command} --stack red/shop/dev"));
            assert!(!refused.succeeded() && !refused.text().contains("one in dev"), "{refused}");
        }
    }

    let direct = StockCli::log_in(&served.url, &team.token);
    direct.run("stack select dev").assert_ok();
    assert_fails(direct.run("stack change-secrets-provider passphrase"), "key");
    assert_eq!(team.state("dev").await, before);
}

#[tokio::test]
async fn it_takes_its_turn_and_undoes_nothing() {
    let (served, team) = Served::with_team().await;
    let pulumi = StockCli::log_in(&served.url, &team.token);
    pulumi.run("stack init dev").assert_ok();
    let hold = Hold::new(&served.site, "local");
    let local = held_up(&pulumi, &hold).await;
    let local_id = newest(&team).await.id;
    let service_hold = Hold::new(&served.site, "service");
    let queued = team.queue(service_hold.in_program(team.up("dev").config("word", "one"))).await;

    // The update outlives the service.
    served.process.signal("KILL");
    let (served, _) = served.restart();
    assert_eq!(team.get_operation(&queued).await.unwrap().phase(), Phase::Queued);
    hold.release();
    local.finish().assert_ok();
    team.outcome(&local_id).await.assert_ok();

    service_hold.reached().await;
    let edit = pulumi.start(&["state", "delete", "urn:pulumi:dev::shop::test:index:Echo::after", "--yes"]);
    let revisions = || served.site.sql("SELECT revision FROM direct_reads").concat();
    eventually("the edit has read the state", async || revisions() == [wardian_service_store::SqlValue::Integer(1)])
        .await;
    service_hold.release();
    team.outcome(&queued).await.assert_ok();
    assert_fails(edit.finish(), "has changed since");
    assert_eq!(team.resources("dev").await, ["after", "echo-0", "held"]);
}

#[tokio::test]
async fn an_update_that_is_cancelled_or_dies_loses_no_step() {
    let (served, team) = Served::with_team().await;
    let pulumi = StockCli::log_in(&served.url, &team.token);
    let start = async |name: &str| {
        pulumi.run(&format!("stack init {name}")).assert_ok();
        let hold = Hold::new(&served.site, name);
        (held_up(&pulumi, &hold).await, hold, newest(&team).await.id)
    };

    let (up, hold, id) = start("gently").await;
    team.cancel_operation(&id).await.unwrap();
    hold.release();
    assert_fails(up.finish(), "starts no more steps");
    team.outcome(&id).await.assert_ends(Verdict::Cancelled, "");
    assert_eq!(team.resources("gently").await, ["held"]);

    let (up, hold, id) = start("fenced").await;
    pulumi.run("cancel --yes").assert_ok();
    hold.release();
    assert_fails(up.finish(), "no longer has its stack");
    assert_eq!(team.outcome(&id).await.assert_ends(Verdict::Interrupted, "").operation.pending_steps.len(), 1);
    assert_fails(pulumi.run("up --yes --skip-preview"), "wardian recover");

    let (mut up, hold, id) = start("dead").await;
    up.kill();
    hold.release();
    served.site.sql("UPDATE direct_updates SET expires = 1");
    let cut = team.outcome(&id).await.assert_ends(Verdict::Interrupted, "its CLI died").operation;
    team.recover_from(&cut).await;
    assert_eq!(team.resources("dead").await, ["held"]);
}
