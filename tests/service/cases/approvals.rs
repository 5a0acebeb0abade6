//! What an up may do: what was approved, or what was confirmed.

use std::process::Command;

use wardian_client::ErrorKind::{FailedPrecondition, NotFound};
use wardian_client::StepStatus::{Done, Planned, Started};
use wardian_client::Verdict;
use wardian_harness::{Finished, Running, Tools};
use wardian_service_tests::{Cloud, Served, Team, assert_refused};

/// Runs a `wardian` command on a terminal, where someone types a line.
fn on_a_terminal(served: &Served, team: &Team, typed: &str, command: &str) -> Finished {
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"echo "$0" | script -qec "\"\$WARDIAN\" $1" /dev/null"#, typed, command]);
    shell.env("WARDIAN", Tools::wardian()).env("WARDIAN_SERVER", &served.url).env("WARDIAN_TOKEN", &team.token);
    Running::start(&mut shell).finish()
}

#[tokio::test]
async fn an_up_shows_what_it_would_delete_and_asks() {
    let (served, team) = Served::with_team().await;
    let up = |options: &str| format!("up shop/dev --component {} --config word=one {options}", team.digest);
    let run = |command: String| served.wardian(&team.token, &Vec::from_iter(command.split_whitespace())).finish();
    run(up("--config count=4")).assert_ok();

    let unattended = run(up("--config count=2"));
    let words = ["echo-3 (test:index:Echo)  [to delete]", "would delete or replace 2 resources", "add `--yes`"];
    assert!(
        unattended.status.code() == Some(1) && words.iter().all(|it| unattended.text().contains(it)),
        "{unattended}"
    );
    let declined = on_a_terminal(&served, &team, "no", &up(""));
    assert!(!declined.succeeded() && declined.stdout.contains("Go ahead? [y/N]"), "{declined}");
    assert_eq!(team.resources("dev").await.len(), 4);

    on_a_terminal(&served, &team, "y", &up("--config count=3")).assert_ok();
    assert_eq!(team.resources("dev").await.len(), 3);
    run(up("--yes")).assert_ok();
    assert!(!on_a_terminal(&served, &team, "", "destroy shop/dev").succeeded());
    assert_eq!(team.resources("dev").await, ["echo-0"]);
    on_a_terminal(&served, &team, "", "destroy shop/dev --yes").assert_ok();
    assert_eq!(team.resources("dev").await, [""; 0]);
}

#[tokio::test]
async fn a_confirmation_covers_only_what_was_shown() {
    let (served, team) = Served::with_team().await;
    let cloud = Cloud::new(&served.site, "cloud");
    let up = |servers| cloud.with_servers(team.up("dev"), servers).config("two-faced", "false").confirm_removals();
    let first = team.run(up(3)).await.assert_ok().operation.id;
    assert_eq!(team.run(up(3).config("label", "new")).await.assert_ok().steps(Done).len(), 3);
    assert_refused(team.submit(&up(2).confirm(first)).await, NotFound, "awaits a confirmation");
    let existing = cloud.ids();

    let shown = team.run(up(2)).await.assert_ends(Verdict::Denied, "1 resource,");
    assert!(shown.operation.needs_confirmation && shown.steps(Planned).contains(&"delete server-2".into()), "{shown}");
    let confirm = |it: wardian_client::Submission| it.confirm(&shown.operation.id);
    team.run(confirm(up(2).config("generation", "1"))).await.assert_ends(Verdict::Denied, "2 resources");
    assert_eq!(cloud.ids(), existing);
    team.run(confirm(up(2))).await.assert_ok();
    assert_eq!(cloud.ids(), existing[..2]);

    // This program declares a resource in its preview, and then drops it.
    let surprised = team.run(up(2).config("two-faced", "true")).await.assert_ends(Verdict::Denied, "1 resource,");
    assert_eq!(surprised.steps(Planned), ["delete promised"]);
    assert!(team.resources("dev").await.contains(&"promised".into()));
    team.run(up(2).config("two-faced", "true").confirm(surprised.operation.id)).await.assert_ok();
}

#[tokio::test]
async fn an_approved_up_says_why_it_failed_and_what_it_changed() {
    let (_served, team) = Served::with_team().await;
    let approved = async |adjust: fn(wardian_client::Submission) -> wardian_client::Submission| {
        let preview = team.run(adjust(team.preview("dev"))).await.assert_ok().operation.id;
        team.run(adjust(team.up("dev")).approve(preview)).await
    };
    approved(|it| it.config("word", "one").config("type", "test:index:Fail"))
        .await
        .assert_ends(Verdict::EngineError, "failed on purpose");

    let refused = approved(|it| it.config("word", "two").config("fault", "drift"))
        .await
        .assert_ends(Verdict::Denied, "approved plan");
    assert_eq!((refused.steps(Started), refused.operation.changes.len()), (vec![], 0));
    assert_eq!(team.audited("operation-finished").await.last().unwrap()["changes"], serde_json::json!({}));
}

#[tokio::test]
async fn a_preview_that_is_partial_or_migrates_succeeds_and_cannot_be_approved() {
    let (_served, team) = Served::with_team().await;
    team.run(team.up("dev").config("stage", "old")).await.assert_ok();
    for (key, value, reason) in [("partial", "true", "it is partial"), ("stage", "migrated", "it migrates the state")] {
        let preview = team.run(team.preview("dev").config(key, value)).await.assert_ok();
        assert!(
            preview.operation.unapprovable.contains(reason) && !preview.to_string().contains("update plan"),
            "{preview}"
        );
        let up = team.up("dev").config(key, value).approve(preview.operation.id);
        assert_refused(team.submit(&up).await, FailedPrecondition, reason);
    }
    assert_eq!(team.resources("dev").await, ["old", "site"]);
    team.run(team.up("dev").config("stage", "migrated").confirm_removals()).await.assert_ok();
    assert_eq!(team.resources("dev").await, ["new", "site"]);
}
