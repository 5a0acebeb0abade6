//! The `wardian` commands that talk to a service.

use std::fs;

use serde_json::{Value as Json, json};
use wardian_harness::{Cli, Finished, program};
use wardian_service_tests::{Hold, PROGRAM, Served};

pub fn run(served: &Served, token: &str, command: &str) -> Finished {
    served.wardian(token, &Vec::from_iter(command.split(' '))).finish()
}

pub fn json_lines(finished: Finished) -> Vec<Json> {
    finished.stdout.lines().map(|line| serde_json::from_str(line).expect(line)).collect()
}

#[track_caller]
pub fn assert_prints(finished: Finished, status: i32, words: &[&str]) -> Finished {
    assert!(
        finished.status.code() == Some(status) && words.iter().all(|it| finished.text().contains(it)),
        "{finished}"
    );
    finished
}

/// A service with the tenant `red`, its token, and the program as `shop.wasm`.
pub fn start() -> (Served, String) {
    let served = Served::start(&[]);
    let scratch = served.site.scratch();
    fs::write(scratch.join("red.yaml"), served.site.usual_settings()).unwrap();
    fs::copy(program(PROGRAM), scratch.join("shop.wasm")).unwrap();
    let operator = |command| run(&served, &served.operator_token(), command).assert_ok().stdout;
    operator("tenant put red --settings red.yaml");
    let token = operator("token create red --rights read,preview,update,destroy --label ci --expires 1d");
    (served, token)
}

#[test]
fn a_stack_file_means_the_same_to_pulumi_to_a_check_and_to_the_service() {
    const VALUES: &str = "0644 | 089 | 012345678901 | -0o17 | 0x1F | 0b11 | 1_000 | +5 | 1.10 | 2.0 | .5 | 1e3 | 1e20 | \
        12e4567 | 18446744073709551615 | 99999999999999999999 | 1.2.3 | 1:30 | no | on | True | tRuE | ~ | | '0644' | \
        !!str 0644 | >-\n    0644 | 2024-01-02 | 2024-1-2 | 2024-13-02 | \"2024-01-02\" | 2024-01-02T03:04:05.60Z | \
        2024-01-02 03:04:05 | 2024-01-02T03:04:05+02:00 | [0644, no, 2.0, 2024-01-02] | {mode: 0644, 1: a}";
    let values = Vec::from_iter(VALUES.split('|').map(str::trim));
    let keys = Vec::from_iter((0..values.len()).map(|index| format!("key{index}")));
    let lines = String::from_iter(keys.iter().zip(&values).map(|(key, value)| format!("  shop:{key}: {value}\n")));
    let file = format!("config:\n  shop:show: {}\n{lines}", json!(keys));

    let (served, token) = start();
    fs::write(served.site.scratch().join("dev.yaml"), &file).unwrap();
    let up = run(&served, &token, "up shop/dev --component shop.wasm --config-file dev.yaml");
    assert_prints(up, 0, &["line 3 of the stack's file has a date, or a number with a leading 0"]);
    let in_the_service = json_lines(run(&served, &token, "stack outputs shop/dev --json")).remove(0);

    let cli = Cli::for_component("shop", &program(PROGRAM));
    fs::write(cli.folder().join("Pulumi.dev.yaml"), &file).unwrap();
    let checked = cli.wardian(&["check", "--json"]).assert_ok();
    let in_a_check = serde_json::from_str::<Json>(&checked.stdout).unwrap()["exports"].take();
    cli.up().assert_ok();
    let outputs = cli.outputs();
    assert_eq!(outputs["key0"], "420");
    for (key, value) in keys.iter().zip(values) {
        assert_eq!([&in_the_service[key], &in_a_check[key]], [&outputs[key]; 2], "{value}");
    }
}

#[test]
fn a_tenant_deploys_looks_and_destroys() {
    let (served, token) = start();
    let scratch = served.site.scratch();
    let wardian = |command: &str| run(&served, &token, command);
    fs::write(scratch.join("dev.yaml"), "\u{feff}config:\r\n  word: 1.10\r\n").unwrap();
    fs::write(scratch.join("password"), "open sesame\r\n").unwrap();
    let options = "shop/dev --component shop.wasm --config-file dev.yaml --secret-file password=password";

    let preview = assert_prints(wardian(&format!("preview {options}")), 0, &["echo-0", "[to create]", "3 to create"]);
    let id = preview.stdout.lines().next().unwrap();
    let events = json_lines(wardian(&format!("up {options} --approve {id} --json")).assert_ok());
    assert_eq!(events.last().unwrap()["finished"]["verdict"], "VERDICT_SUCCEEDED");
    assert_prints(wardian("stack outputs shop/dev"), 0, &["1.1 in dev", "[secret]"]);
    let outputs = json_lines(wardian("stack outputs shop/dev --show-secrets --json"));
    assert_eq!(outputs, [json!({"word": "1.1 in dev", "password": "open sesame"})]);

    let failing = "up shop/dev --component shop.wasm --config fault=\u{1b}[2J";
    let failed = assert_prints(wardian(failing), 1, &["failed with an error in the program"]);
    assert!(!failed.text().contains('\u{1b}'), "{failed}");
    assert_prints(wardian("up shop/dev --component absent.wasm"), 2, &["absent.wasm"]);
    assert_prints(wardian("tenant list"), 2, &["operator's token"]);

    assert_prints(wardian(&format!("operation get {id}")), 0, &["succeeded"]);
    assert_eq!(json_lines(wardian("operation list shop/dev --json")).len(), 3);
    assert_prints(wardian(&format!("operation watch {id}")), 0, &["[to create]"]);
    assert_prints(wardian("stack list"), 0, &["shop/dev"]);
    wardian("stack export shop/dev --file state.json").assert_ok();
    assert_prints(wardian("destroy shop/dev"), 0, &["3 deleted"]);
    wardian("stack import shop/dev state.json").assert_ok();
    assert_prints(wardian("refresh shop/dev"), 0, &["The refresh of shop/dev succeeded"]);
    assert!(json_lines(wardian("audit --json")).iter().any(|record| record["detail"]["kind"] == "import"));

    let digest = wardian("component upload shop.wasm").assert_ok().stdout;
    let digest = digest.trim();
    assert_prints(wardian("component list"), 0, &[digest]);
    wardian(&format!("component delete {digest}")).assert_ok();
    assert_prints(wardian(&format!("component get {digest}")), 2, &["no component"]);
}

#[tokio::test]
async fn an_operation_is_watched_live_cancelled_and_recovered() {
    let (served, token) = start();
    let hold = Hold::new(&served.site, "hold");
    let wardian = |command: &str| run(&served, &token, command);
    let [started, until] = hold.settings();
    let up = ["up", "shop/dev", "--component", "shop.wasm", "--config", &started, "--config", &until];

    let mut watching = served.wardian(&token, &up);
    watching.wait_for_text("held (test:index:Slow)  [create started]");
    hold.reached().await;
    let id = watching.stdout().lines().next().unwrap().to_owned();
    assert_prints(wardian(&format!("operation graph {id}")), 0, &["`held`", "holding up 2"]);
    watching.interrupt();
    watching.wait_for_text("Cancelling");
    wardian(&format!("operation cancel {id} --force")).assert_ok();
    assert_prints(watching.finish(), 1, &["was interrupted", "::held", "wardian recover shop/dev"]);
    assert_prints(wardian("stack list"), 0, &["recover"]);
    assert_prints(wardian("recover shop/dev"), 0, &["pending create is forgotten"]);
}

#[test]
fn an_operator_keeps_tenants_tokens_and_backups() {
    let (served, token) = start();
    let operator = |command: &str| run(&served, &served.operator_token(), command);
    fs::write(served.site.scratch().join("key"), "the key\n").unwrap();
    assert_prints(operator("tenant credentials red --from-file CLOUD_KEY=key"), 0, &["CLOUD_KEY"]);
    fs::write(served.site.scratch().join("red.yaml"), "").unwrap();
    assert_prints(operator("tenant put red --settings red.yaml"), 2, &["is empty"]);
    assert_prints(operator("tenant get red"), 0, &["providers: [test]", "CLOUD_KEY"]);
    assert_eq!(json_lines(operator("tenant list --json"))[0]["name"], "red");

    let tokens = json_lines(operator("token list red --json"));
    assert_eq!(tokens[0]["label"], "ci");
    operator(&format!("token revoke {}", tokens[0]["id"].as_str().unwrap())).assert_ok();
    assert_prints(run(&served, &token, "stack list"), 2, &["revoked"]);
    assert_prints(operator("audit --tenant red"), 0, &["credentials-set", "token-revoked"]);
    operator("backup copy.db").assert_ok();
    assert!(fs::read(served.site.scratch().join("copy.db")).unwrap().starts_with(b"SQLite format 3"));
}
