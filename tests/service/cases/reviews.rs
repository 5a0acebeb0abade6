//! What a reviewer sees of a preview, and the options that choose an operation's steps.

use std::fs;

use wardian_client::ErrorKind::InvalidArgument;
use wardian_client::StepStatus::{Done, Planned};
use wardian_client::{StepOptions, Submission, Verdict};
use wardian_service_tests::{Cloud, Served, assert_refused, stack};

use crate::commands::{assert_prints, run};

fn options(adjust: impl FnOnce(&mut StepOptions)) -> StepOptions {
    let mut options = StepOptions::default();
    adjust(&mut options);
    options
}

#[tokio::test]
async fn a_preview_shows_old_and_new_values_as_text_and_as_markdown() {
    let (served, team) = Served::with_team().await;
    let cloud = Cloud::new(&served.site, "cloud");
    let deployed =
        cloud.with_servers(team.up("dev"), 2).config("word", "one\ntwo\nthree").secret("password", "hunter2");
    team.run(deployed).await.assert_ok();

    let changed = cloud.with_servers(team.preview("dev"), 1).config("generation", "1").config("word", "one\n2\nthree");
    let changed = changed.config("label", "```\u{1b}[2J<b>").config("plain-password", "was hunter2");
    let preview = team.run(changed.secret("password", "swordfish")).await.assert_ok();
    let id = &preview.operation.id;
    let shown = [
        "!       generation: 0 => 1  (forces the replacement)",
        "-           two\n+           2\n",
        "~       value: [secret] => [secret]",
        r#"+       password: "was [secret]""#,
        "delete server-1 (test:index:Server)",
        "replace server-0 (test:index:Server)",
        "[outputs",
    ];
    let text = assert_prints(run(&served, &team.token, &format!("operation watch {id}")), 0, &shown).stdout;
    let markdown =
        assert_prints(run(&served, &team.token, &format!("operation get {id} --markdown")), 0, &shown).stdout;
    assert!(text.contains("It would DELETE or REPLACE:") && markdown.contains("**delete or replace** 2 resources"));
    assert!(
        markdown.contains("\n````diff\n") && markdown.find("[to delete]") < markdown.find("[to update"),
        "{markdown}"
    );
    for leak in ["hunter2", "swordfish", "\u{1b}"] {
        assert!(!text.contains(leak) && !markdown.contains(leak), "{text}");
    }

    let destroy = run(&served, &team.token, "destroy shop/dev --preview --markdown plan.md");
    assert_prints(destroy, 0, &["delete vault", "-       value: [secret]", "wardian destroy shop/dev --approve"]);
    assert!(
        fs::read_to_string(served.site.scratch().join("plan.md"))
            .unwrap()
            .contains("### The destroy preview of `shop/dev`")
    );
    assert_eq!((cloud.ids().len(), team.list_versions(&stack("dev")).into_vec().await.unwrap().len()), (2, 1));
}

#[tokio::test]
async fn targets_exclusions_and_replacements_choose_the_steps() {
    let (served, team) = Served::with_team().await;
    let cloud = Cloud::new(&served.site, "cloud");
    let up = |label: &str| cloud.with_servers(team.up("dev"), 3).config("label", label);
    team.run(up("first")).await.assert_ok();
    let done = async |submission| team.run(submission).await.assert_ok().steps(Done);

    assert_eq!(done(up("second").options(options(|it| it.targets.push("server-2".into())))).await, ["update server-2"]);
    let excluded = options(|it| it.excludes.push("**::server-1".into()));
    assert_eq!(done(up("second").options(excluded)).await, ["update server-0"]);
    let before = cloud.server(2);
    let replaced = done(up("second").options(options(|it| it.replaces.push("server-2".into())))).await;
    assert!(replaced.contains(&"replace server-2".into()) && cloud.server(2) != before, "{replaced:?}");

    fs::write(cloud.server(0), "by hand").unwrap();
    let refreshing = options(|it| it.refresh = true);
    let preview = team.run(up("second").options(refreshing.clone()).preview_only()).await.assert_ok();
    assert_eq!(preview.steps(Planned), ["update server-0"]);
    team.run(Submission::up(stack("dev"), "").same_as(preview.operation.id)).await.assert_ok();
    assert_eq!(fs::read_to_string(cloud.server(0)).unwrap(), "second");

    let misspelt = up("third").options(options(|it| it.targets.push("--yes".into())));
    team.run(misspelt).await.assert_ends(Verdict::ProgramError, "no resource named \"--yes\"");
    assert_refused(
        team.submit(&Submission::refresh(stack("dev")).options(refreshing)).await,
        InvalidArgument,
        "`--refresh`",
    );
    run(&served, &team.token, "destroy shop/dev --target server-0 --target-dependents").assert_ok();
    assert_eq!(team.resources("dev").await, ["server-2"]);
}

#[tokio::test]
async fn an_up_goes_on_after_a_failed_step_only_if_it_is_asked_to() {
    let (served, team) = Served::with_team().await;
    let cloud = Cloud::new(&served.site, "cloud");
    // The second server waits for the first, which takes longer than the failure.
    let failing = cloud.with_servers(team.up("dev"), 2).config("millis", "1000").config("type", "test:index:Fail");
    team.run(failing.clone()).await.assert_ends(Verdict::EngineError, "failed on purpose");
    assert!(cloud.ids().len() < 2);
    let outcome = team.run(failing.options(options(|it| it.continue_on_error = true))).await;
    outcome.assert_ends(Verdict::EngineError, "failed on purpose");
    assert_eq!(cloud.ids().len(), 2);
}
