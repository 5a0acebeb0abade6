//! Each script in `builtins` prints the same lines in the sandbox as under Node.js.

use std::path::Path;
use std::{env, fs};

use wardian_control::{Operation, Order, Project, differences};

use crate::in_suite;

/// `WARDIAN_SCRIPTS=fs` runs only the scripts whose names start with `fs`.
#[test]
fn every_script_prints_what_node_prints() {
    let prefix = env::var("WARDIAN_SCRIPTS").unwrap_or_default();
    let is_chosen = |path: &Path| {
        let is_script = path
            .extension()
            .is_some_and(|extension| ["js", "mjs", "ts"].map(Into::into).contains(&extension.to_owned()));
        is_script && path.file_name().unwrap().to_string_lossy().starts_with(&prefix)
    };
    let paths = fs::read_dir(in_suite("builtins")).unwrap().map(|entry| entry.unwrap().path());
    let mut scripts: Vec<_> = paths.filter(|path| is_chosen(path)).collect();
    scripts.sort();
    assert!(!scripts.is_empty(), "no script's name starts with {prefix:?}");

    let mut failures = Vec::new();
    for script in &scripts {
        if let Err(problem) = check(script) {
            failures.push(format!("{}: {problem}", script.display()));
        }
    }
    assert!(failures.is_empty(), "{} of {} scripts failed\n\n{}", failures.len(), scripts.len(), failures.join("\n\n"));
}

fn check(script: &Path) -> Result<(), String> {
    let project = Project::from_script(script, |_| {});
    let (node, sandbox) = project.on_both_sides(Operation::Update, Project::natively_cached);
    if !node.succeeded || node.output.is_empty() {
        return Err(format!("it must succeed under Node.js, and print something:\n{node}"));
    }
    if !sandbox.outcome.text.is_empty() {
        return Err(format!("it has a report:\n{}", sandbox.outcome.text));
    }
    match differences(&node, &sandbox, Order::Same) {
        Some(differences) => Err(format!("the two sides differ:\n{differences}")),
        None => Ok(()),
    }
}
