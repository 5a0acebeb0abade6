//! Holds the crates' dependencies to the table in `docs/architecture.md`.

use std::collections::BTreeSet;
use std::fs;

use crate::tests::{checkout, read};

/// The folders of the host's crates, from the top of the table down.
fn listed() -> Vec<String> {
    let page = read("docs/architecture.md");
    let rows = page.lines().filter_map(|line| line.strip_prefix("| `host/")?.split_once('`'));
    rows.map(|(name, _)| name.to_owned()).collect()
}

/// The host's crates that this one links, leaving out those that only its tests use.
fn dependencies(name: &str) -> Vec<String> {
    let manifest: toml_edit::DocumentMut = read(format!("host/{name}/Cargo.toml")).parse().unwrap();
    let targets = manifest.get("target").and_then(|targets| targets.as_table()).into_iter().flatten();
    let owners = targets.map(|(_, target)| target).chain([manifest.as_item()]);
    let names = owners.filter_map(|owner| owner.get("dependencies")?.as_table()).flatten().map(|(name, _)| name);
    names.filter_map(|name| name.strip_prefix("wardian-")).map(str::to_owned).collect()
}

#[test]
fn each_crate_is_listed_and_depends_only_on_those_below_it() {
    let listed = listed();
    let folders = fs::read_dir(checkout().join("host")).unwrap();
    let present = BTreeSet::from_iter(folders.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    assert_eq!(BTreeSet::from_iter(listed.clone()), present);
    for (row, name) in listed.iter().enumerate() {
        for dependency in dependencies(name) {
            assert!(listed[row + 1..].contains(&dependency), "{name} depends on {dependency}, which is not below it");
        }
    }
}

#[test]
fn the_core_the_sandbox_and_the_service_link_no_language() {
    let mut pending = Vec::from(["run", "sandbox", "service"].map(str::to_owned));
    let mut linked = BTreeSet::new();
    while let Some(name) = pending.pop() {
        if linked.insert(name.clone()) {
            pending.extend(dependencies(&name));
        }
    }
    assert!(linked.contains("project"), "{linked:?}");
    assert!(!linked.iter().any(|name| name.starts_with("rust-")), "{linked:?}");
}
