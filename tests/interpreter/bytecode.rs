//! `load-cached` and `store-cached`. The caps are tested beside the cache itself.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::json;
use tokio_util::sync::CancellationToken;
use wardian_run_wasm::Control;

use crate::case::{COMPONENT, Case, compile};

const VALUE: &str = "compiled";

async fn stored() -> Case {
    let case = Case::new();
    case.check(json!([[["load", "../key"], null], [["store", "../key", VALUE]], [["load", "../key"], VALUE]])).await;
    case
}

async fn is_cached(case: &Case) -> bool {
    let ran = case.run(json!([["load", "../key"]])).await;
    ran.assert_clean();
    assert!(ran.results == json!([VALUE]) || ran.results == json!([null]), "{}", ran.results);
    ran.results[0] == VALUE
}

fn entry(case: &Case) -> PathBuf {
    let mut files = fs::read_dir(case.at("cache/bytecode")).unwrap().map(|file| file.unwrap().path());
    files.find(|file| fs::read(file).unwrap().starts_with(VALUE.as_bytes())).unwrap()
}

#[tokio::test]
async fn an_entry_is_only_for_its_own_project_and_runtime() {
    let mut case = stored().await;
    assert!(is_cached(&case).await);

    let mut other_project = Case::new();
    other_project.job.interpreter.as_mut().unwrap().cache_directory = Some(case.at("cache"));
    assert!(!is_cached(&other_project).await);

    // The same component, with a custom section named `x` at its end.
    fs::write(case.at("other.wasm"), [fs::read(&*COMPONENT).unwrap(), b"\0\x02\x01x".into()].concat()).unwrap();
    case.runtime = compile(&case.at("other.wasm"));
    assert!(!is_cached(&case).await);
}

#[tokio::test]
async fn an_entry_that_is_damaged_or_that_others_could_write_is_a_miss() {
    let case = stored().await;
    let path = entry(&case);
    let whole = fs::read(&path).unwrap();
    for (file, mode) in [(case.at("cache/bytecode"), 0o700), (path.clone(), 0o600)] {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, mode);
    }
    for damaged in [&b""[..], &whole[..whole.len() - 1], &[b"C", &whole[1..]].concat(), &[&whole[..], b"x"].concat()] {
        fs::write(&path, damaged).unwrap();
        assert!(!is_cached(&case).await);
    }
    fs::write(&path, whole).unwrap();
    assert!(is_cached(&case).await);
    fs::set_permissions(&path, fs::Permissions::from_mode(0o666)).unwrap();
    assert!(!is_cached(&case).await);
}

#[tokio::test]
async fn a_program_runs_without_a_cache() {
    let mut case = Case::new();
    case.write("in-the-way", "");
    for directory in [None, Some(case.at("in-the-way"))] {
        case.job.interpreter.as_mut().unwrap().cache_directory = directory;
        case.check(json!([[["store", "key", VALUE]], [["load", "key"], null]])).await;
    }
}

#[tokio::test]
async fn a_large_entry_is_kept() {
    Case::new().check(json!([[["store-size", "key", 64 << 20]], [["load-size", "key"], 64 << 20]])).await;
}

#[tokio::test]
async fn nothing_is_stored_once_a_file_has_changed_between_its_digest_and_its_read() {
    let steps = json!([
        ["write", "$WS/app/x.js", "old"],
        ["digest", "$WS/app/x.js"],
        ["write", "$WS/app/x.js", "new"],
        ["read", "$WS/app/x.js"],
        ["store", "../key", VALUE],
    ]);
    // Code from the scratch folder would stop all storing by itself.
    let mut case = Case::new();
    case.job.grants.write.push(case.at("app"));
    assert_eq!(case.run(steps).await.results[3], "new");
    assert!(!is_cached(&case).await);
}

#[tokio::test]
async fn nothing_is_stored_once_the_guest_has_loaded_code_that_it_wrote() {
    let steps = json!([["write", "$SCRATCH/x.js", "a secret"], ["read", "$SCRATCH/x.js"], ["store", "../key", VALUE]]);
    let case = Case::new();
    assert_eq!(case.run(steps).await.results[1], "a secret");
    assert!(!is_cached(&case).await);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn fifty_runs_of_one_project_share_the_cache() {
    let case = std::sync::Arc::new(Case::new());
    let round = [json!(["store-size", "key", 200_000]), json!(["sleep", 0]), json!(["load-size", "key"])];
    case.set_program(&round.iter().cycle().take(3 * round.len()).cloned().collect());
    let runs = (0..50).map(|_| {
        let case = case.clone();
        tokio::spawn(async move { case.run_with(Control::new(CancellationToken::new())).await })
    });
    for ran in futures::future::try_join_all(runs).await.unwrap() {
        ran.assert_clean();
        assert_eq!(ran.results, json!([200_000, 200_000, 200_000]));
    }
}
