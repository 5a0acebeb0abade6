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
        "config.requireSecret('password').apply((text) => new pulumi.Stash(text, { input: 1 }), true);",
        "config.requireSecret('password').promise().then((text) => new pulumi.Stash(text, { input: 1 }));",
        "(async () => new pulumi.Stash(await pulumi.concat(config.requireSecret('password')).promise(), { input: 1 }))();",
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

#[test]
fn an_arguments_error_shows_no_part_of_a_long_secret() {
    let mut case = Case::default();
    case.secrets.insert("key".into(), "sk-live-4c1d-0123456789abcdefghijklmnop".into());
    let source = "Buffer.alloc(new (require('@pulumi/pulumi').Config)().require('key'));";
    let text = Project::new(case, &[("index.js", source)]).in_sandbox(Operation::Update).outcome.text;
    assert!(text.contains("must be of type number") && !text.contains("sk-live"), "{text}");
}

#[test]
fn a_stricter_umask_is_refused_and_not_ignored() {
    run("process.umask(process.umask(0));").assert_clean();
    let refused = run("process.umask(0o77);");
    assert!(!refused.succeeded && refused.outcome.text.contains("the umask 0o77"), "{}", refused.outcome.text);
}
