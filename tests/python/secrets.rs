//! A secret's text stays out of the state, and a name that matches one by chance stops nothing.

use serde_json::json;
use wardian_control::{Operation, Project, Sandboxed};
use wardian_proto::signature;

/// A program whose secret `password` is `postgres`.
fn project(body: &str) -> Project {
    let mut project = Project::python(&format!("import pulumi\nconfig = pulumi.Config()\n{body}"));
    project.case.secrets.insert("password".into(), "postgres".into());
    project
}

fn run(body: &str) -> Sandboxed {
    project(body).in_sandbox(Operation::Update)
}

#[test]
fn a_name_may_match_a_secret_by_chance() {
    run("config.require_secret('password'); pulumi.Stash('post' + 'gres', input=1)").assert_clean();
    run("config.require_secret('password').apply(lambda _: pulumi.Stash('my-postgres', input=1))").assert_clean();
}

#[test]
fn a_name_that_is_made_from_a_secret_is_refused() {
    for body in [
        "config.require_secret('password').apply(lambda text: pulumi.Stash(f'db-{text}', input=1))",
        "pulumi.Stash(config.require('password'), input=1)",
        "config.require_secret('password').apply(lambda text: pulumi.Stash(text, input=1), run_with_unknowns=True)",
        "import asyncio\nasync def main():\n    pulumi.Stash(await config.require_secret('password').future(), input=1)\n\
         task = asyncio.ensure_future(main())",
    ] {
        let refused = run(body);
        assert!(!refused.succeeded && refused.outcome.text.contains("holds the text of a secret"), "{body}");
    }
}

#[test]
fn a_secret_that_cpython_loses_is_kept() {
    for leak in [
        "f'db://{config.require(\"password\")}'",
        "config.require_secret('password').apply(lambda text: f'db://{text}').future()",
        "pulumi.Output.secret('tk-4c1d') and 'https://tk-4c1d@host'",
    ] {
        let project = project(&format!("pulumi.Stash('site', input={leak})"));
        let (native, sandbox) = project.on_both_sides(Operation::Update, Project::natively_cached);
        let plain = &native.assert_ok().registration("site").unwrap()["object"]["input"];
        assert!(plain.is_string(), "{leak} is secret under CPython too");
        let secret = json!({signature::KEY: signature::SECRET, "value": plain});
        assert_eq!(sandbox.assert_ok().registration("site").unwrap()["object"]["input"], secret, "{leak}");
    }
}

#[test]
fn a_long_pattern_that_is_made_from_a_secret_is_not_cached() {
    let body = "\
import re
from _wardian.stdlib import patterns
cached = patterns.cached
patterns.cached = None
assert re.fullmatch(config.require('password') * 50, 'postgres' * 50)
patterns.cached = cached
";
    run(body).assert_ok();
}
