//! A stack's configuration, held to what the real CLI makes of it.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use wardian_harness::{Cli, Running, Tools, program};

use crate::{PROGRAM, assert_says, check, json, project, utf16, write};

const DECLARED: &str = "config:
  shorthand: 12345678
  list: [1, a]
  typed: {type: string, default: fallback}
  overridden: {default: project}
  cloud:tags: {value: {team: shop}}
";

const WRITTEN: &str = "config:
  bare: no namespace   # a comment
  checked:overridden: stack
  cloud:config:zone: early
  checked:word: no
  checked:flag: True
  checked:mode: 0644
  checked:account: '012345678901'
  checked:version: 1.10
  checked:blank:
  checked:text: |
    één
    two
  checked:base: &base {size: 2.0, on: off, none: null}
  checked:derived:
    <<: *base
    ports: [80, 443]
";

/// The text that the program gets for each key, or null for an unknown.
fn seen(cli: &Cli, keys: &[&str], more: &[&str]) -> BTreeMap<String, Json> {
    let keys = format!("keys={}", json!(keys));
    let document = json(&check(cli, &[more, &["--json", "-c", "case=config", "-c", &keys]].concat()));
    assert_eq!(document["passed"], true, "{document:#}");
    // The program exports it in hexadecimal, so that a secret is not masked.
    let text = |hex: &str| {
        let bytes = (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap());
        String::from_utf8(bytes.collect()).unwrap()
    };
    let exports = document["exports"].as_object().unwrap();
    exports.iter().map(|(key, value)| (key.clone(), value.as_str().map(text).into())).collect()
}

fn declare(cli: &Cli, more: &str) {
    let runtime = json!({"name": "wasm", "options": {"binary": program(PROGRAM)}});
    write(cli, "Pulumi.yaml", format!("name: checked\nruntime: {runtime}\n{more}"));
}

#[test]
fn a_program_gets_what_the_cli_would_give_it() {
    let mut cli = project();
    let read = |cli: &Cli| std::fs::read_to_string(cli.folder().join("Pulumi.dev.yaml")).unwrap();
    let stack: Json = serde_json::from_str(&read(cli.secret("password", "hunter2"))).unwrap();
    let (salt, secret) = (&stack["encryptionsalt"], &stack["config"]["checked:password"]);
    let file =
        format!("encryptionsalt: {salt}\n{WRITTEN}  password: {secret}\n  database: {{user: app, key: {secret}}}\n");
    declare(&cli, DECLARED);
    write(&cli, "Pulumi.dev.yaml", &file);

    let listed: Json =
        serde_json::from_str(&cli.run(["config", "--json", "--show-secrets"]).assert_ok().stdout).unwrap();
    let listed = listed.as_object().unwrap();
    let mut expected = BTreeMap::from_iter(listed.iter().map(|(key, entry)| (key.clone(), entry["value"].clone())));
    let keys = Vec::from_iter(listed.keys().map(String::as_str));
    assert_eq!((keys.len(), &expected["checked:database"]), (18, &json!(r#"{"key":"hunter2","user":"app"}"#)));
    write(&cli, "Pulumi.dev.yaml", &file);
    assert_eq!(seen(&cli, &keys, &[]), expected);

    // Without the passphrase, all but the secrets are the same, however Windows saved the file.
    expected.extend(["checked:password", "checked:database"].map(|key| (key.to_owned(), Json::Null)));
    let unsalted = file.split_once('\n').unwrap().1;
    for saved in [utf16(unsalted), format!("\u{feff}{}", unsalted.replace('\n', "\r\n")).into_bytes()] {
        write(&cli, "Pulumi.dev.yaml", saved);
        assert_eq!(seen(&cli, &keys, &[]), expected);
    }
    write(&cli, "Pulumi.dev.yaml", &file);
    let mut command = cli.command(Tools::wardian());
    let locked =
        Running::start(command.env_remove("PULUMI_CONFIG_PASSPHRASE").args(["check", "-c", "replicas=1"])).finish();
    assert_says(&locked, 0, "unknown, as PULUMI_CONFIG_PASSPHRASE is not set: checked:database, checked:password");
    cli.env("PULUMI_CONFIG_PASSPHRASE", "another");
    assert_says(&check(&cli, &["-c", "replicas=1"]), 0, "the passphrase is not this stack's");
}

#[test]
fn the_stack_chooses_its_file_and_the_command_line_wins() {
    let cli = project();
    declare(&cli, "stackConfigDir: my stacks\nconfig:\n  size: {type: string}\n");
    write(&cli, "my stacks/Pulumi.prod.yaml", "config:\n  size: large\n  zone: a\n");
    let values = |arguments: &[&str]| Json::from_iter(seen(&cli, &["size", "zone"], arguments).into_values());
    assert_eq!(values(&["--stack", "acme/checked/prod"]), json!(["large", "a"]));
    assert_eq!(values(&["--config-file", "my stacks/Pulumi.prod.yaml", "-c", "zone=b=c"]), json!(["large", "b=c"]));
    assert_says(&check(&cli, &[]), 2, "it requires the configuration `checked:size`; name the stack with `--stack`");
    assert_says(&check(&cli, &["-s", "prd", "-c", "size=1", "-c", "replicas=1"]), 0, "Pulumi.prd.yaml was not read");

    write(
        &cli,
        "my stacks/Pulumi.dev.yaml",
        "config:\n  size: 012345678901 # an account\n  day: 2024-01-02\n  zero: 0\n",
    );
    let rewritten = check(&cli, &["-c", "replicas=1"]);
    assert_says(&rewritten, 0, "line 2 of the stack's file has a date, or a number with a leading 0");
    assert_eq!(rewritten.text().matches("which Pulumi rewrites").count(), 2);

    write(&cli, "my stacks/Pulumi.dev.yaml", "environment: [shared]\n");
    assert_says(&check(&cli, &[]), 1, "ESC environment is not opened");
    for (text, words) in [
        ("config:\n  size: [1\n", "line 2"),
        ("config:\n  size: 1\n  size: 2\n", "duplicate"),
        ("config:\n  a:b:c: 1\n", "\"a:b:c\" is neither NAME nor NAMESPACE:NAME"),
        ("config: [size]\n", "line 1"),
    ] {
        write(&cli, "my stacks/Pulumi.dev.yaml", text);
        let refused = check(&cli, &[]);
        assert_says(&refused, 2, "Pulumi.dev.yaml: ");
        assert_says(&refused, 2, words);
    }
}
