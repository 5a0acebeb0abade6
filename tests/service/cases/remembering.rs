//! What a stack remembers: its configuration, and the versions that it can roll back to.

use std::fs;
use std::process::Command;

use serde_json::json;
use wardian_client::ErrorKind::{FailedPrecondition, InvalidArgument, NotFound, PermissionDenied};
use wardian_client::Right::{Preview, Read};
use wardian_client::{ConfigChanges, ConfigQuery, NewToken, Secrets, Submission, Verdict};
use wardian_harness::{Cli, Running, Tools, program};
use wardian_service_tests::{PROGRAM, Served, assert_refused, eventually, stack};

use crate::commands::{assert_prints, json_lines, run, start};

#[test]
fn configuration_is_kept_from_before_the_first_up_and_an_operations_own_goes_over_it() {
    let (served, token) = start();
    let wardian = |command: &str| run(&served, &token, command);
    wardian("config set shop/dev word kept").assert_ok();
    wardian("config set shop/dev password hunter2 --secret").assert_ok();
    wardian("config set shop/dev shop:password swordfish").assert_ok();
    assert_prints(wardian("stack list"), 0, &["shop/dev"]);
    assert_eq!(wardian("config get shop/dev word").stdout, "kept\n");
    assert_eq!(wardian("config get shop/dev password").stdout, "[secret]\n");
    assert_eq!(wardian("config get shop/dev password --show-secrets").stdout, "swordfish\n");

    let outputs = || json_lines(wardian("stack outputs shop/dev --show-secrets --json")).remove(0);
    wardian("up shop/dev --component shop.wasm --config word=once -m first --commit abc123").assert_ok();
    assert_eq!(outputs(), json!({"word": "once in dev", "password": "swordfish"}));
    wardian("up shop/dev --component shop.wasm").assert_ok();
    assert_eq!(outputs()["word"], "kept in dev");
    assert_eq!(wardian("config get shop/dev word --version 1").stdout, "once\n");

    let history = json_lines(wardian("stack history shop/dev --json"));
    let [second, first] = &history[..] else { panic!("{history:?}") };
    assert_eq!([&first["version"], &first["author"], &first["note"], &first["commit"]], ["1", "ci", "first", "abc123"]);
    assert!(second["component"].as_str().unwrap().starts_with("sha256:"));
    for command in ["stack history shop/dev --json", "config list shop/dev --version 1", "audit"] {
        assert!(!wardian(command).assert_ok().text().contains("swordfish"), "{command}");
    }
    assert_prints(wardian("audit"), 0, &["config-set", "secrets-shown"]);

    assert_prints(wardian("config rm shop/dev word absent"), 2, &["shop:absent"]);
    assert_prints(wardian("config set shop/dev password=hunter2"), 2, &["two arguments"]);
    wardian("config rm shop/dev word").assert_ok();
    let left = json_lines(wardian("config list shop/dev --json"));
    assert_eq!(left, [json!({"key": "shop:password", "value": "[secret]", "secret": true})]);
}

#[test]
fn a_stacks_file_is_taken_with_its_encrypted_values_and_a_project_names_its_commit() {
    let (served, token) = start();
    let cli = Cli::for_component("shop", &program(PROGRAM));
    cli.run(["config", "set", "--secret", "password", "hunter2"]).assert_ok();
    cli.run(["config", "set", "--path", "--secret", "db.key", "0012"]).assert_ok();
    cli.run(["config", "set", "word", "filed"]).assert_ok();
    let wardian = |arguments: &str| {
        let mut command = cli.command(Tools::wardian());
        command.env("WARDIAN_SERVER", &served.url).env("WARDIAN_TOKEN", &token);
        Running::start(command.args(arguments.split(' '))).finish()
    };
    wardian("config set shop/dev --from-file Pulumi.dev.yaml").assert_ok();
    let values = json_lines(wardian("config list shop/dev --show-secrets --json"));
    let values = Vec::from_iter(values.iter().map(|it| (it["value"].as_str().unwrap(), it["secret"] == true)));
    assert_eq!(values, [(r#"{"key":"0012"}"#, true), ("hunter2", true), ("filed", false)]);

    fs::remove_file(cli.folder().join("Pulumi.dev.yaml")).unwrap();
    let git = |arguments: &str| {
        Running::start(Command::new("git").args(arguments.split('|')).current_dir(cli.folder())).finish().assert_ok()
    };
    git("init|--quiet");
    git("-c|user.name=test|-c|user.email=test@example.com|commit|--allow-empty|--message|Open the shop");
    wardian("up shop/dev").assert_ok();
    assert_prints(wardian("stack history shop/dev"), 0, &["Open the shop", &git("rev-parse|HEAD").stdout[..10]]);
    assert_prints(wardian("stack outputs shop/dev --show-secrets"), 0, &["filed in dev", "hunter2"]);
}

#[tokio::test]
async fn a_token_that_may_not_see_secrets_previews_without_the_remembered_ones() {
    let (served, team) = Served::with_team().await;
    team.set_config(&ConfigChanges::new(stack("dev")).secret("password", "hunter2").secret("word", "x")).await.unwrap();
    let limited = served.operator().await.team_under(&team, &NewToken::for_tenant("red", [Read, Preview])).await;
    assert_refused(
        limited.get_config(&ConfigQuery::new(stack("dev"), Secrets::Shown)).await,
        PermissionDenied,
        "`update`",
    );

    // The program would give away a secret that it reads as plain text, however short.
    let prying = limited.run(limited.preview("dev")).await.assert_ends(Verdict::ProgramError, "");
    assert!(!format!("{:?}", prying.events).contains("x in dev"), "{prying}");
    team.set_config(&ConfigChanges::new(stack("dev")).remove("word")).await.unwrap();
    let preview = limited.run(limited.preview("dev")).await.assert_ok();
    assert!(!preview.logs().concat().contains("the password is"), "{preview}");
    let own = limited.run(limited.preview("dev").secret("password", "their own")).await.assert_ok();
    assert!(own.logs().concat().contains("the password is"), "{own}");

    team.run(Submission::up(stack("dev"), "").same_as(preview.operation.id)).await.assert_ok();
    assert_eq!(team.outputs("dev").await["password"], "hunter2");
    let large = ConfigChanges::new(stack("dev")).config("a", "a".repeat(3 << 20));
    team.set_config(&large).await.unwrap();
    assert_refused(
        team.set_config(&ConfigChanges::new(stack("dev")).config("b", "b".repeat(2 << 20))).await,
        InvalidArgument,
        "4 MiB",
    );
}

#[tokio::test]
async fn a_rollback_is_an_up_of_an_earlier_program_and_configuration() {
    let (served, team) = Served::with_team().await;
    let wardian = |command: &str| run(&served, &team.token, command);
    let word = async || team.outputs("dev").await["word"].clone();
    team.run(team.up("dev").config("word", "one").secret("password", "hunter2")).await.assert_ok();
    assert_refused(team.submit(&Submission::rollback(stack("dev"), None)).await, FailedPrecondition, "no earlier up");
    for _ in 0..2 {
        team.run(team.up("dev").config("word", "two").config("count", "2")).await.assert_ok();
    }
    team.run(Submission::refresh(stack("dev"))).await.assert_ok();
    team.set_config(&ConfigChanges::new(stack("dev")).config("count", "5")).await.unwrap();

    assert_prints(wardian("rollback shop/dev --preview"), 0, &["to version 1", r#"value: "two" => "one""#]);
    assert_prints(wardian("rollback shop/dev"), 1, &["echo-1", "add `--yes`"]);
    assert_prints(wardian("rollback shop/dev --yes"), 0, &["The rollback of shop/dev to version 1 succeeded"]);
    assert_eq!(team.outputs("dev").await, json!({"word": "one in dev", "password": "hunter2"}));
    assert_eq!(team.resources("dev").await, ["echo-0", "vault"]);
    assert_prints(wardian("rollback shop/dev 4"), 2, &["not left by an up"]);
    assert_prints(wardian("rollback shop/dev 40"), 2, &["40 of shop/dev"]);
    wardian("rollback shop/dev 2 --yes").assert_ok();
    assert_eq!(word().await, "two in dev");

    // After an up that has failed, the previous one is the last that succeeded.
    let failing = team.up("dev").config("word", "three").config("count", "2").config("type", "test:index:Fail");
    team.run(failing).await.assert_ends(Verdict::EngineError, "");
    assert_eq!(team.run(Submission::rollback(stack("dev"), None)).await.assert_ok().operation.rollback_to, 6);

    team.delete_component(&team.digest).await.unwrap();
    assert_refused(
        team.submit(&Submission::rollback(stack("dev"), Some(1))).await,
        FailedPrecondition,
        "upload that again",
    );
    team.run(Submission::destroy(stack("dev"))).await.assert_ok();
    team.remove_stack(&stack("dev")).await.unwrap();
    assert_refused(team.list_versions(&stack("dev")).into_vec().await, NotFound, "shop/dev");
    team.set_config(&ConfigChanges::new(stack("dev"))).await.unwrap();
    assert_eq!(team.list_versions(&stack("dev")).into_vec().await.unwrap(), []);
    assert_eq!(team.get_config(&ConfigQuery::new(stack("dev"), Secrets::Hidden)).await.unwrap(), []);
}

#[tokio::test]
async fn the_ups_to_roll_back_to_outlive_the_retention() {
    let served = Served::start(&["--retention", "2s"]);
    let team = served.operator().await.team("red", &served.site.usual_settings()).await;
    let other = team.upload("examples/hello").await;
    team.run(team.up("dev").config("word", "one")).await.assert_ok();
    let repeated = team.run(team.up("dev").config("word", "two")).await.assert_ok().operation.id;
    team.run(team.up("dev").config("word", "two")).await.assert_ok();
    served.site.sql("UPDATE components SET used = 1");
    eventually("the expiry", async || {
        team.get_operation(&repeated).await.is_err() && team.get_component(&other).await.is_err()
    })
    .await;

    let versions = team.list_versions(&stack("dev")).into_vec().await.unwrap();
    assert_eq!(Vec::from_iter(versions.iter().map(|it| it.version)), [3, 1]);
    team.run(Submission::rollback(stack("dev"), None)).await.assert_ok();
    assert_eq!(team.outputs("dev").await["word"], "one in dev");
}
