//! `running-at`: reports point at the program's lines, and never at the interpreter's frames.

use std::time::Duration;

use serde_json::json;
use wardian_grants::Withheld;

use crate::case::Case;

fn limited() -> Case {
    let mut case = Case::new();
    case.write("app/source.txt", "one\ntwo\nthree\nfour\n");
    case.write("private.txt", "");
    case.job.settings.environment.withheld.insert("TOKEN".into(), Withheld::NotGranted);
    case.limits().memory = 64 << 20;
    case.limits().log_size = 10_000;
    case
}

#[tokio::test]
async fn each_denial_limit_and_death_is_at_the_lines_that_are_running() {
    let cases = [
        (json!(["cat", "$WS/private.txt"]), "private.txt"),
        (json!(["variable", "TOKEN"]), "TOKEN"),
        (json!(["socket"]), "socket"),
        (json!(["spin"]), "CPU time"),
        (json!(["spin-on-find"]), "CPU time"),
        (json!(["hoard"]), "memory"),
        (json!(["recurse"]), "overflowed its stack"),
        (json!(["flood"]), "limits.log"),
        (json!(["trap"]), "trapped"),
        (json!(["exit"]), "before it had finished"),
    ];
    for (step, cause) in cases {
        let mut case = limited();
        if cause == "CPU time" {
            case.limits().cpu = Duration::from_millis(200);
        }
        let ran = case.run(json!([["at", 1], ["at", 3, 4], step])).await;
        ran.assert_fails(&[cause, "--> source.txt:3:2", "three", "called from source.txt:4:2"]);

        let ran = case.run(json!([step])).await;
        ran.assert_fails(&[cause]);
        let report = &ran.outcome.reports[0];
        assert!(report.labels.is_empty() && !ran.outcome.text.contains("note: in `"), "{}", ran.outcome.text);
    }
}

#[tokio::test]
async fn the_lines_last_for_one_turn() {
    let ran = limited().run(json!([["at-many", 100_000], ["sleep", 0], ["trap"]])).await;
    ran.assert_fails(&["trapped"]);
    assert!(ran.outcome.reports[0].labels.is_empty(), "{}", ran.outcome.text);
}

#[tokio::test]
async fn the_limit_on_wall_time_says_where_the_guest_is_parked() {
    let mut case = limited();
    case.limits().wall_time = Duration::from_secs(2);
    case.run(json!([["at", 2], ["sleep", 3_600_000]])).await.assert_fails(&["wall-time", "--> source.txt:2:2"]);
}
