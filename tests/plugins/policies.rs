//! Policy packs, given to the CLI with `--policy-pack`.

use std::fs;

use serde_json::{Value as Json, json};
use wardian_harness::{Cli, Finished, Tools, secret};

use crate::{PROGRAMS, customer};

const PREVIEW: &[&str] = &["preview"];
const UP: &[&str] = &["up", "--yes", "--skip-preview"];

fn under(cli: &Cli, command: &[&str], pack: &str, configuration: Json) -> Finished {
    let (pack, file) = (Tools::checkout().join(pack), cli.scratch("policies.json"));
    fs::write(&file, configuration.to_string()).unwrap();
    let flags = ["--policy-pack", pack.to_str().unwrap(), "--policy-pack-config", file.to_str().unwrap()];
    cli.run(command.iter().chain(&flags))
}

#[track_caller]
fn assert_shows(finished: &Finished, succeeded: bool, shown: &[&str], hidden: &[&str]) {
    assert_eq!(finished.succeeded(), succeeded, "{finished}");
    for words in shown {
        assert!(finished.text().contains(words), "{words:?} is not shown: {finished}");
    }
    for words in hidden {
        assert!(!finished.text().contains(words), "{words:?} is shown: {finished}");
    }
}

fn inputs_of(cli: &Cli, name: &str) -> Option<Json> {
    cli.resources().into_iter().find(|resource| resource.name == name).map(|resource| resource.inputs)
}

#[test]
fn the_example_validates_remediates_and_is_configured() {
    let mut cli = customer("governed");
    let house_rules = |cli: &Cli, command, configuration| under(cli, command, "examples/policy", configuration);
    let unknown = "can't run policy `strong-passwords` yet: `password` can't be known during preview";

    let preview = house_rules(cli.config("password", "hunter2"), PREVIEW, json!({"owner-tag": "advisory"}));
    let violations = ["`password` is not secret", "fewer than 16 characters", "add the tag `owner`", unknown];
    assert_shows(&preview, false, &violations, &["split it"]);

    let lax = json!({"strong-passwords": {"minLength": 4}});
    assert_shows(&house_rules(&cli, PREVIEW, lax), false, &["minLength: Must be greater than or equal to 8"], &[]);

    let update = house_rules(cli.unset("password"), UP, json!({"stack-size": {"maxResources": 1}}));
    assert_shows(
        &update,
        true,
        &["house-rules@v0.1.0", "small enough to deploy quickly", "it has 2 resources"],
        &[unknown, "add the tag", "classified"],
    );
    let tags = json!({"id": "generated-value", "budget": secret("classified"), "owner": "customer"});
    assert_eq!(inputs_of(&cli, "database").unwrap()["tags"], tags);
}

#[test]
fn a_careless_policy_leaks_no_secret_and_lets_nothing_through() {
    let cli = customer("governed");
    let rules = |command, configuration| under(&cli, command, &format!("{PROGRAMS}/rules"), configuration);

    let preview = rules(PREVIEW, json!({"tells": "advisory", "guesses": "mandatory"}));
    assert_shows(
        &preview,
        true,
        &["the budget is [secret]", "can't run policy `guesses`"],
        &["classified", "no password"],
    );

    for (policy, level, words) in [
        ("panics", "advisory", "panic!(\"the rule is broken\")"),
        ("declares", "advisory", "stowaway"),
        ("attaches", "remediate", "[denied]"),
    ] {
        assert_shows(&rules(UP, json!({policy: level})), false, &[words], &[]);
        assert_eq!(cli.resources(), []);
    }

    assert_shows(&rules(UP, json!({"copies": "remediate"})), true, &["copies"], &["classified"]);
    assert_eq!(inputs_of(&cli, "database").unwrap()["copy"], secret("classified"));
}
