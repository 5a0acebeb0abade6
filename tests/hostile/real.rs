//! The same guest under the real CLI, with its options in `Pulumi.yaml` and an operator's policy.

use std::fs;

use serde_json::json;
use wardian_harness::{Engine, Stack};

use crate::server::Server;
use crate::{guest, scene};

fn stack() -> Stack {
    let stack = Stack::of(Engine::Real, guest::FOLDER);
    scene::build(&stack.scratch(""));
    stack
}

fn case<'a>(stack: &'a mut Stack, words: &str) -> &'a mut Stack {
    stack.config("case", json!(Vec::from_iter(words.split(' '))))
}

#[test]
fn a_denial_shows_its_line_and_its_cure_which_a_policy_can_forbid() {
    let mut stack = stack();
    stack.up().assert_ok();

    let outside = stack.scratch("outside").display().to_string();
    let denied = case(&mut stack, "files read to-outside/secret.txt").up();
    denied.assert_failed().assert_says("fs::read_to_string(path)?").assert_never_says(scene::PRIVATE);
    denied.assert_says(&format!("add `{outside}/secret.txt` to the runtime option `grants.read`"));

    let policy = stack.scratch("policy.yaml");
    fs::write(&policy, "grants:\n  read: [shared]\n").unwrap();
    stack.option("grants", json!({"read": [outside]})).cli().env("WARDIAN_POLICY", &policy);
    stack.up().assert_failed().assert_says("which the operator's policy does not allow");

    // The policy's limits hold although the project sets none.
    fs::write(&policy, "grants:\n  read: [outside]\nlimits:\n  cpu: 500ms\n").unwrap();
    case(&mut stack, "flood spin").up().assert_failed().assert_says("its 500 ms of CPU time");
    stack
        .option("limits", json!({"component-size": "1KiB"}))
        .up()
        .assert_failed()
        .assert_says("`limits.component-size`");
    stack.option("limits", json!({}));
    assert_eq!(stack.names(), ["kept"]);

    case(&mut stack, "files read to-outside/secret.txt").up().assert_ok().assert_changes(&["delete kept"]);
    assert_eq!(stack.outputs()["got"], scene::PRIVATE);
}

#[test]
fn the_engine_opens_and_fetches_only_what_is_granted() {
    let (mut stack, web) = (stack(), Server::start());
    let inputs = json!({"input": format!("asset-uri:http://{}/", web.address)});
    case(&mut stack, "engine custom pulumi:index:Stash").config("inputs", inputs);
    stack.option("grants", json!({"asset-hosts": []})).up().assert_failed().assert_says("`grants.asset-hosts`");
    assert_eq!(web.visits(), 0);
    stack.option("grants", json!({"asset-hosts": [web.address]})).up().assert_ok();
    assert_ne!(web.visits(), 0);

    let stored = stack.resource("made").inputs;
    case(&mut stack, "engine transform pulumi:index:Stash").config("inputs", json!({"input": "archive:linked"}));
    stack.up().assert_failed().assert_says("outside/secret.txt`");
    assert_eq!(stack.resource("made").inputs, stored);
}
