//! `find`, `read` and `digest`.

use std::fs::File;

use serde_json::json;
use wardian_grants::Grant;

use crate::case::Case;

/// A workspace as pnpm lays it out, with some files that are not code.
fn workspace() -> Case {
    let case = Case::new();
    for file in [
        "app/index.js",
        "app/.env",
        "app/.git/config",
        "node_modules/.pnpm/left@1/node_modules/left/index.js",
        "shared/names.js",
        "runtime/lib/fs.js",
        "private/key.js",
        "granted/data.js",
    ] {
        case.write(file, file);
    }
    case.link("node_modules/left", ".pnpm/left@1/node_modules/left");
    case.link("app/node_modules/shared", "../../shared");
    case.link("app/node_modules/out", "../../private");
    case.link("app/node_modules/key.js", case.at("private/key.js"));
    case.link("app/node_modules/hidden.js", "../.env");
    case.link("app/node_modules/loop", "loop");
    case.link("app/node_modules/dangling", "nothing");
    case.link("runtime/lib/out.js", "../../private/key.js");
    case
}

#[tokio::test]
async fn code_is_found_in_the_project_the_mounts_and_the_runtime() {
    let ran = workspace()
        .check(json!([
            [["find", "$ROOT/index.js"], "file $WS/app/index.js"],
            [["find", "$ROOT"], "directory $WS/app"],
            [["find", "$ROOT/./node_modules//"], "directory $WS/app/node_modules"],
            [["find", "$WS"], "directory $WS"],
            [["find", "/"], "directory /"],
            [
                ["find", "$WS/node_modules/left/index.js"],
                "file $WS/node_modules/.pnpm/left@1/node_modules/left/index.js"
            ],
            [["find", "$ROOT/node_modules/shared/names.js"], "file $WS/shared/names.js"],
            [["find", "$ROOT/node_modules/shared/../app/index.js"], "file $WS/app/index.js"],
            [["read", "$ROOT/node_modules/shared/names.js"], "shared/names.js"],
            [["cat", "$ROOT/node_modules/shared/names.js"], "shared/names.js"],
            [["asset", "$WS/shared"]],
            [["find", "/.wardian"], "directory /.wardian"],
            [["find", "/.wardian/lib/fs.js"], "file /.wardian/lib/fs.js"],
            [["read", "/.wardian/lib/fs.js"], "runtime/lib/fs.js"],
        ]))
        .await;
    assert!(ran.needs.is_empty(), "{:?}", ran.needs);
}

#[tokio::test]
async fn what_is_missing_is_none_and_no_needed_grant() {
    let missing = [
        "$ROOT/other.js",
        "$ROOT/index.js/",
        "$ROOT/index.js/x",
        "$ROOT/node_modules/loop",
        "$ROOT/node_modules/dangling",
        "$ROOT/other.env",
        "$WS/package.json",
        "$WS/../node_modules/left/package.json",
        "$WS/private/other.js",
        "/.wardian/lib/other.js",
        "index.js",
        "",
        "$ROOT/a\0b",
    ];
    let rows = missing.iter().flat_map(|path| ["find", "read", "digest"].map(|verb| json!([[verb, path], null])));
    let ran = workspace().check(rows.collect()).await;
    assert!(ran.needs.is_empty(), "{:?}", ran.needs);
}

#[tokio::test]
async fn what_is_not_granted_is_withheld_and_no_denial() {
    let withheld = [
        ("$ROOT/.env", "$WS/app/.env"),
        ("$ROOT/.git/config", "$WS/app/.git/config"),
        ("$ROOT/node_modules/hidden.js", "$WS/app/.env"),
        ("$WS/private/key.js", "$WS/private/key.js"),
        ("$ROOT/../private/key.js", "$WS/private/key.js"),
        ("$ROOT/node_modules/out/key.js", "$WS/private/key.js"),
        ("$ROOT/node_modules/key.js", "$WS/private/key.js"),
        ("$WS/runtime/lib/fs.js", "$WS/runtime/lib/fs.js"),
    ];
    let mut rows = Vec::new();
    for (path, real) in withheld {
        rows.push(json!([["find", path], format!("withheld {real}")]));
        rows.extend(["read", "digest"].map(|verb| json!([[verb, path], null])));
    }
    for path in ["/.wardian/..", "/.wardian/../private/key.js", "/.wardian/lib/out.js"] {
        rows.extend(["find", "read"].map(|verb| json!([[verb, path], null])));
    }
    workspace().check(rows.into()).await;
}

#[tokio::test]
async fn a_guest_that_may_not_learn_what_is_missing_learns_nothing_outside() {
    let mut case = workspace();
    case.job.grants.reveals_absence = false;
    let paths = ["$WS/private", "$WS/other", "$WS/private/key.js", "$ROOT/node_modules/key.js"];
    case.check(paths.iter().map(|path| json!([["find", path], null])).collect()).await;
}

#[tokio::test]
async fn a_folder_above_the_project_may_link_to_mounted_code_under_its_own_name() {
    let mut case = workspace();
    case.write("store/packages/left.js", "left");
    let mount = case.at("store/packages");
    case.job.interpreter.as_mut().unwrap().code.push(mount);
    case.link("packages", "store/packages");
    case.link("alias", "store/packages");
    case.link("../shared", "workspace/private");
    case.check(json!([
        [["find", "$WS/packages/left.js"], "file $WS/store/packages/left.js"],
        [["cat", "$WS/packages/left.js"], "left"],
        [["read", "$WS/alias/left.js"], null],
        [["read", "$WS/../shared/key.js"], null],
    ]))
    .await;
}

#[tokio::test]
async fn a_read_grant_covers_code_and_is_needed_for_it() {
    let mut case = workspace();
    case.job.grants.read.push(case.at("granted"));
    let ran = case.check(json!([[["read", "$WS/granted/data.js"], "granted/data.js"]])).await;
    assert_eq!(Vec::from_iter(ran.needs), ["$WS/granted"]);
}

#[tokio::test]
async fn mounted_code_cannot_be_written_and_a_link_in_it_gives_no_asset() {
    let case = workspace();
    case.run(json!([["write", "$WS/shared/names.js", ""]])).await.assert_fails(&["grants.write"]);
    case.link("shared/key.js", "../private/key.js");
    case.run(json!([["asset", "$WS/shared"]])).await.assert_fails(&["grants.read"]);
}

#[tokio::test]
async fn a_digest_follows_the_content() {
    let case = workspace();
    case.write("app/copy.js", "app/index.js");
    let files = ["$ROOT/index.js", "$ROOT/copy.js", "$WS/shared/names.js"];
    let digests = case.run(files.iter().map(|file| json!(["digest", file])).collect()).await.results;
    assert!(digests[0].is_string() && digests[0] == digests[1] && digests[0] != digests[2], "{digests}");
}

#[tokio::test]
async fn what_a_command_changes_is_seen() {
    let mut case = workspace();
    case.grant(Grant::Commands, "sh");
    case.write("app/lib/config", "harmless");
    let script = "mkdir built; echo -n new > built/x.js; rm -r lib; ln -s .git lib";
    case.check(json!([
        [["find", "$ROOT/built/x.js"], null],
        [["read", "$ROOT/lib/config"], "harmless"],
        [["query", "command", {"program": "sh", "arguments": ["-c", script]}], {"stdout": ""}],
        [["read", "$ROOT/built/x.js"], "new"],
        [["read", "$ROOT/lib/config"], null],
    ]))
    .await;
}

#[tokio::test]
async fn a_file_that_is_too_large_is_named() {
    let case = Case::new();
    File::create(case.at("app/huge.js")).unwrap().set_len(129 << 20).unwrap();
    case.run(json!([["digest", "$ROOT/huge.js"]])).await.assert_fails(&["huge.js` is too large to load as code"]);
}
