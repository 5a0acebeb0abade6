//! A secret's text stays out of the state, and a name that matches one by chance stops nothing.

use serde_json::json;
use wardian_control::{Case, Operation, Project, Sandboxed};
use wardian_proto::signature;

/// Runs a program whose secret `password` is `postgres`.
fn run(body: &str) -> Sandboxed {
    let source = format!("const pulumi = require('@pulumi/pulumi'); const config = new pulumi.Config();\n{body}");
    let mut case = Case::default();
    case.secrets.insert("password".into(), "postgres".into());
    Project::new(case, &[("index.js", &source)]).in_sandbox(Operation::Update)
}

#[test]
fn a_name_may_match_a_secret_by_chance() {
    run("config.requireSecret('password'); new pulumi.Stash('post' + 'gres', { input: 1 });").assert_clean();
    run("config.requireSecret('password').apply(() => new pulumi.Stash('my-postgres', { input: 1 }));").assert_clean();
}

#[test]
fn a_name_that_is_made_from_a_secret_is_refused() {
    for body in [
        "config.requireSecret('password').apply((text) => new pulumi.Stash(`db-${text}`, { input: 1 }));",
        "new pulumi.Stash(config.require('password'), { input: 1 });",
    ] {
        let refused = run(body);
        assert!(!refused.succeeded && refused.outcome.text.contains("holds the text of a secret"), "{body}");
    }
}

#[test]
fn what_the_program_calls_secret_is_secret_everywhere_and_a_constant_beside_a_secret_is_not() {
    let run = run("const input = { token: pulumi.secret('tk-4c1d'), url: 'https://tk-4c1d@host' };
         input.guessed = config.requireSecret('password').apply(() => 'fallback');
         new pulumi.Stash('site', { input: { ...input, plain: 'fallback' } });");
    let sent = &run.assert_clean().registration("site").unwrap()["object"]["input"];
    assert_eq!(sent["url"][signature::KEY], signature::SECRET);
    assert_eq!(sent["plain"], json!("fallback"));
}
