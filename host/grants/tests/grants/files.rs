use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tempfile::TempDir;
use wardian_grants::{Authorizer, Grant, Grants, Permission};

use crate::requested;

/// A project whose program is in `app`, beside a folder that is not granted.
fn project() -> (TempDir, PathBuf, Grants) {
    let outer = tempfile::tempdir().unwrap();
    let top = outer.path().canonicalize().unwrap();
    let root = top.join("my project");
    let files = ["app/a.txt", "site/index.html", "site/.pulumi/state", "dotted/.env", "linked/a.txt", ".git/config"];
    for path in
        files.map(|file| root.join(file)).into_iter().chain([top.join("outside/deep/key"), top.join("outside/a.txt")])
    {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "text").unwrap();
    }
    symlink("../../outside/deep/key", root.join("linked/key")).unwrap();
    symlink("../../outside/deep", root.join("app/away")).unwrap();
    symlink("../.git/config", root.join("app/config")).unwrap();
    symlink("../../outside/later", root.join("app/dangling")).unwrap();
    symlink("../app/a.txt", root.join("site/copy")).unwrap();
    let grants = Grants::for_project(&root, &root.join("app"));
    (outer, top, grants)
}

#[test]
fn an_asset_may_use_only_the_projects_visible_files() {
    let (_outer, top, grants) = project();
    let refused =
        |path: &str| grants.check(&Permission::Path(path.into())).err().map(|denial| PathBuf::from(denial.entry));
    for path in ["a.txt", "../site", "../site/copy", "missing.txt", "away/../a.txt"] {
        assert_eq!(refused(path), None, "{path}");
    }
    let absolute = format!("{}/my project/app/away/../a.txt", top.display());
    for (path, named) in [
        ("../../outside/a.txt", "outside/a.txt"),
        ("away/key", "outside/deep/key"),
        ("../linked", "outside/deep/key"),
        ("../dotted", "my project/dotted/.env"),
        ("..", "my project/.git"),
        ("config", "my project/.git/config"),
        ("dangling", "my project/app/dangling"),
        (&absolute, "outside/a.txt"),
    ] {
        assert_eq!(refused(path), Some(top.join(named)), "{path}");
    }
}

#[test]
fn the_entry_that_a_denial_names_allows_it() {
    let (_outer, _, defaults) = project();
    for path in ["../linked", "../dotted", "config"] {
        let permission = Permission::Path(path.into());
        let denial = defaults.check(&permission).unwrap_err();
        let (grants, _) = requested(&[(denial.grant, &[&denial.entry])]).resolve(defaults.clone(), None).unwrap();
        assert_eq!(grants.check(&permission), Ok(()), "{path}");
    }
}

#[test]
fn a_location_is_a_file_or_a_host() {
    let (_outer, top, defaults) = project();
    let (grants, _) = requested(&[(Grant::AssetHosts, &["*.example.com"])]).resolve(defaults.clone(), None).unwrap();
    let allowed = |grants: &Grants, location: &str| grants.check(&Permission::Location(location.into())).is_ok();
    let root = format!("file://{}/my%20project", top.display());
    assert!(allowed(&grants, &format!("{root}/app/a.txt")) && allowed(&grants, "https://cdn.example.com/a.zip"));
    assert!(allowed(&defaults, "https://other.example/a.zip"));
    for location in [
        &format!("{root}/app/away/../a.txt"),
        &format!("{root}/app/away/%2E%2e/a.txt"),
        &format!("{root}/app/away/key"),
        &format!("FILE://{}/outside/a.txt", top.display()),
        "file:a.txt",
    ] {
        assert!(!allowed(&defaults, location), "{location}");
    }
    for location in [
        "https://other.example/.example.com",
        "https://cdn.example.com:8443/",
        "https://cdn.example.com@other.example/",
        r"https://cdn.example.com\@other.example/",
    ] {
        assert!(!allowed(&grants, location), "{location}");
    }
}

#[test]
fn no_spelling_of_a_path_reaches_what_is_not_granted() {
    let (_outer, top, grants) = project();
    let parts =
        ["..", ".", "app", "away", "site", "copy", "config", ".git", "outside", "deep", "key", "my project", "a.txt"];
    let paths = prop::collection::vec(prop::sample::select(parts.to_vec()), 1..6);
    let config = Config { rng_seed: RngSeed::Fixed(7), cases: 2_000, failure_persistence: None, ..Config::default() };
    proptest!(config, |(parts in paths)| {
        let path = top.join("my project/app").join(parts.join("/"));
        if let (Ok(()), Ok(real)) = (grants.check(&Permission::Path(path.display().to_string())), path.canonicalize()) {
            prop_assert!(real.starts_with(top.join("my project")) && !real.starts_with(top.join("my project/.git")));
        }
    });
}
