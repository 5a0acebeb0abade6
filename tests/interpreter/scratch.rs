//! The scratch folder, and `/dev/null`.

use std::path::Path;

use serde_json::json;
use tokio_util::sync::CancellationToken;
use wardian_grants::Grant;
use wardian_run_wasm::Control;

use crate::case::Case;

#[tokio::test]
async fn the_scratch_folder_is_private_needs_no_grant_and_is_removed() {
    let mut case = Case::new();
    case.grant(Grant::Commands, "ls");
    let ran = case
        .run(json!([
            ["setting", "scratch"],
            ["write", "$SCRATCH/page.html", "hello"],
            ["cat", "$SCRATCH/page.html"],
            ["asset", "$SCRATCH/page.html"],
            ["query", "process", {"program": "ls", "arguments": ["-ld"], "directory": "$SCRATCH"}],
        ]))
        .await;
    ran.assert_clean();
    assert_eq!(ran.results[2], "hello");
    assert!(ran.results[3]["stdout"].as_str().unwrap().starts_with("drwx------"), "{}", ran.results);
    assert!(ran.needs.is_empty(), "{:?}", ran.needs);
    assert!(!Path::new(ran.results[0].as_str().unwrap()).exists());

    let failed = case.run(json!([["setting", "scratch"], ["write", "$SCRATCH/x", ""], ["trap"]])).await;
    assert!(!Path::new(failed.results[0].as_str().unwrap()).exists());
}

#[tokio::test]
async fn runs_of_one_job_have_the_same_path_unless_they_overlap() {
    let case = Case::new();
    case.set_program(&json!([["setting", "scratch"]]));
    let run = async || case.run_with(Control::new(CancellationToken::new())).await.results;
    assert_eq!(run().await, run().await);
    let (one, other) = tokio::join!(run(), run());
    assert!(one[0].is_string() && other[0].is_string() && one != other, "{one} {other}");
}

#[tokio::test]
async fn the_null_device_is_the_only_one() {
    let case = Case::new();
    let ran = case.check(json!([[["write", "/dev/null", "gone"], true], [["cat", "/dev/null"], ""]])).await;
    assert!(ran.needs.is_empty(), "{:?}", ran.needs);
    case.run(json!([["cat", "/dev/zero"]])).await.assert_fails(&["/dev/zero", "grants.read"]);
}
