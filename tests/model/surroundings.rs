//! The sandbox never tells a program that a variable or a file is absent when it is only withheld.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;
use wardian_harness::{Engine, Stack};

use crate::case::open;
use crate::report;

fn write(stack: &Stack, name: &str) {
    let path = stack.folder().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, "text").unwrap();
}

#[test]
fn a_variable_that_is_set_and_not_granted_is_a_denial_however_it_is_read() {
    let mut stack = open(Engine::Real, "surroundings::variable");
    stack.cli().env("WITH_DB", "1");
    stack.config("variant", "var").option("grants", json!({"env": ["WITH_DB"]}));
    stack.up().assert_ok().assert_changes(&["create db"]);

    stack.option("grants", json!({}));
    for (variant, code) in [("var", "env::var("), ("var_os", "env::var_os("), ("vars", "env::vars("), ("", ".env(")] {
        let report = report::failure(stack.config("variant", variant), "denied");
        report.at(code).says(if variant == "vars" { "absent.env" } else { "WITH_DB" });
    }
    stack.config("variant", "names").up().assert_ok().assert_changes(&[]);

    stack.config("variant", "var").option("absent", json!({"env": ["WITH_*"]}));
    stack.up().assert_ok().assert_changes(&["delete db"]);
}

#[test]
fn a_variable_that_is_not_set_is_absent() {
    let mut stack = open(Engine::Real, "surroundings::variable");
    for variant in ["var", "var_os", "names"] {
        stack.config("variant", variant).up().assert_ok().assert_changes(&[]);
    }
}

#[test]
fn a_file_that_exists_and_is_not_granted_is_a_denial_however_it_is_looked_for() {
    let mut stack = open(Engine::Real, "surroundings::file");
    write(&stack, "../shared/index.html");
    symlink("../shared", stack.folder().join("linked")).unwrap();
    stack.config("path", "../shared/index.html").option("grants", json!({"read": ["../shared"]}));
    stack.config("variant", "glob").up().assert_ok().assert_changes(&["create page"]);

    stack.option("grants", json!({}));
    for variant in ["exists", "try_exists", "glob", "canonicalize", "read"] {
        report::failure(stack.config("variant", variant), "denied").says("shared");
    }
    report::failure(stack.config("variant", "exists").config("path", "linked/index.html"), "denied").says("shared");

    stack.option("absent", json!({"files": ["../shared"]})).up().assert_ok().assert_changes(&["delete page"]);
}

#[test]
fn a_file_that_does_not_exist_is_absent_wherever_it_is() {
    let mut stack = open(Engine::Real, "surroundings::file");
    for (variant, path) in [("glob", "../shared/index.html"), ("exists", "/no/such/file"), ("read", "prod.env")] {
        stack.config("variant", variant).config("path", path).up().assert_ok().assert_changes(&[]);
    }
}

#[test]
fn a_listing_shows_a_hidden_name_and_opening_it_is_the_denial() {
    let mut stack = open(Engine::Real, "surroundings::listing");
    write(&stack, "settings/prod.env");
    write(&stack, "settings/site.toml");
    stack.up().assert_ok().assert_changes(&["create prod.env", "create site.toml"]);
    report::failure(stack.config("variant", "open"), "denied").says("prod.env");
}

#[test]
fn what_libraries_probe_for_reads_as_absent() {
    let mut stack = open(Engine::Real, "surroundings::harmless");
    stack.cli().env("TZ", "UTC").env("NO_COLOR", "1").env("RUST_BACKTRACE", "0").env("LC_ALL", "C");
    stack.option("grants", json!({"env": ["TZ"]})).up().assert_ok();
    assert_eq!(stack.outputs(), json!({"variables": ["UTC", null, null, null], "files": [false, false, false]}));
}

#[test]
fn a_check_lists_what_was_probed_among_the_needs() {
    let mut stack = open(Engine::Real, "surroundings::variable");
    write(&stack, "../shared/index.html");
    let shared = stack.scratch("shared/index.html");
    let needs = |stack: &mut Stack| {
        let checked = stack.cli().wardian(&["check", "--json"]);
        let needs = serde_json::from_str::<serde_json::Value>(&checked.stdout).unwrap()["needs"].take();
        (checked.succeeded(), needs.to_string())
    };
    let (passed, listed) = needs(stack.config("variant", "var"));
    assert!(passed && listed.contains("WITH_DB"), "{listed}");

    stack.config("case", "surroundings::file").config("variant", "try_exists").config("path", "../shared/index.html");
    let (passed, listed) = needs(&mut stack);
    assert!(!passed && listed.contains(shared.to_str().unwrap()), "{listed}");
}
