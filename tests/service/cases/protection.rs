//! Stacks that change only by an approved preview, and outputs that tenants share.

use wardian_client::ErrorKind::{FailedPrecondition, InvalidArgument, NotFound, PermissionDenied};
use wardian_client::Right::{Approve, Read};
use wardian_client::{
    ConfigChanges, Import, NewToken, OperationFilter, Recovery, Review, Secrets, StepOptions, Submission, Verdict,
};
use wardian_service_tests::{Hold, Served, StockCli, Team, assert_refused, stack};

use crate::commands::{assert_prints, run};

/// A service where `shop/prod` is protected, with a token for every right and another that reviews.
async fn protected() -> (Served, Team, Team) {
    let served = Served::start(&[]);
    let operator = served.operator().await;
    let team = operator.team("red", &(served.site.usual_settings() + "protected: ['*/prod']")).await;
    let reviewer = operator.team_under(&team, &NewToken::for_tenant("red", [Read, Approve]).label("reviewer")).await;
    (served, team, reviewer)
}

async fn approved(team: &Team, reviewer: &Team, submission: Submission) -> String {
    let preview = team.run(submission.preview_only()).await.assert_ok().operation;
    reviewer.approve(&preview.id).await.unwrap().id
}

#[tokio::test]
async fn a_protected_stack_changes_only_by_a_preview_that_someone_else_has_approved() {
    let (served, team, reviewer) = protected().await;
    let up = || team.up("prod").config("word", "one");
    let preview = team.run(up().preview_only()).await.assert_ok().operation;
    let outdone = team.run(up().preview_only()).await.assert_ok().operation.id;
    assert_eq!(preview.review(), Review::Awaited);
    assert_refused(team.submit(&up().approve(&preview.id)).await, PermissionDenied, "wardian approve");
    assert_refused(team.approve(&preview.id).await, PermissionDenied, "someone else");
    assert_prints(
        run(&served, &reviewer.token, "operation list --awaiting-approval"),
        0,
        &[&preview.id, "awaits-approval"],
    );
    assert_prints(run(&served, &reviewer.token, &format!("approve {}", preview.id)), 0, &["approved by reviewer"]);

    let mut replacing = StepOptions::default();
    replacing.replaces.push("**".into());
    for (other, reason) in
        [(up().config("count", "2"), "another configuration"), (up().options(replacing), "other options")]
    {
        assert_refused(team.submit(&other.approve(&preview.id)).await, FailedPrecondition, reason);
    }
    assert_prints(run(&served, &team.token, &format!("up shop/prod --approve {}", preview.id)), 0, &["2 created"]);
    assert_refused(team.submit(&up().approve(&preview.id)).await, FailedPrecondition, "out of date");
    assert_refused(reviewer.approve(&outdone).await, FailedPrecondition, "out of date");
    assert_eq!(team.get_operation(&outdone).await.unwrap().review(), Review::Lapsed);
    assert_eq!(team.list_operations(OperationFilter::default().awaiting_approval()).into_vec().await.unwrap(), []);
    assert_eq!(team.audited("preview-approved").await.len(), 1);

    let id = approved(&team, &reviewer, up()).await;
    assert_refused(
        team.submit(&Submission::destroy(stack("prod")).approve(&id)).await,
        FailedPrecondition,
        "another kind",
    );
    team.set_config(&ConfigChanges::new(stack("prod")).config("count", "9")).await.unwrap();
    let as_previewed = Submission::up(stack("prod"), "").same_as(&id);
    assert_refused(team.submit(&as_previewed).await, FailedPrecondition, "another configuration");
    reviewer.reject(&id).await.unwrap();
    assert_refused(reviewer.approve(&id).await, FailedPrecondition, "rejected");
    assert_refused(team.submit(&as_previewed).await, FailedPrecondition, "rejected");
}

#[tokio::test]
async fn no_other_route_changes_a_protected_stack() {
    let (served, team, reviewer) = protected().await;
    let prod = stack("prod");
    for word in ["one", "two"] {
        let up = team.up("prod").config("word", word);
        team.run(up.clone().approve(approved(&team, &reviewer, up).await)).await.assert_ok();
    }
    let before = team.state("prod").await;

    let changes = [
        Submission::rollback(prod.clone(), None),
        Submission::refresh(prod.clone()),
        Submission::destroy(prod.clone()),
    ];
    for change in changes.iter().chain([&team.up("prod"), &team.up("prod").confirm_removals()]) {
        assert_refused(team.submit(change).await, PermissionDenied, "is protected");
    }
    assert_refused(
        team.import_state(&Import::new(prod.clone(), before.to_string())).await,
        PermissionDenied,
        "is protected",
    );
    assert_refused(team.recover(&Recovery::new(prod.clone())).await, PermissionDenied, "is protected");
    assert_refused(team.remove_stack(&prod).await, PermissionDenied, "is protected");
    let pulumi = StockCli::log_in(&served.url, &team.token);
    pulumi.run("stack select prod").assert_ok();
    let delete = "state delete urn:pulumi:prod::shop::test:index:Echo::echo-0 --yes";
    for command in
        ["up --yes", "up --yes --skip-preview", "destroy --yes", "refresh --yes", delete, "stack rm --force --yes"]
    {
        let refused = pulumi.run(command);
        assert!(!refused.succeeded() && refused.text().contains("is protected"), "{refused}");
    }
    assert_eq!(team.state("prod").await, before);

    for change in changes {
        team.run(change.clone().same_as(approved(&team, &reviewer, change).await)).await.assert_ok();
    }
    assert_eq!(team.resources("prod").await, [""; 0]);
    let settings = served.operator().await.put_tenant("red", "protected: [prod]").await;
    assert_refused(settings, InvalidArgument, "`PROJECT/STACK`");
}

#[tokio::test]
async fn protection_stops_what_is_queued_and_a_recovery_is_approved_too() {
    let (served, team, reviewer) = protected().await;
    let hold = Hold::new(&served.site, "hold");
    let running = team.queue(hold.on(team.up("live"))).await;
    hold.reached().await;
    let queued = team.queue(team.up("live").config("word", "late")).await;
    served
        .operator()
        .await
        .put_tenant("red", &(served.site.usual_settings() + "protected: [shop/live]"))
        .await
        .unwrap();
    team.kill_operation(&running).await.unwrap();
    let cut = team.outcome(&running).await.assert_ends(Verdict::Interrupted, "").operation;

    let recovery = Recovery::new(stack("live")).adopt(&cut.pending_steps[0].urn, "held-id");
    let preview = team.recover(&recovery.clone().preview_only()).await.unwrap().id;
    assert!(team.outcome(&preview).await.assert_ok().logs().concat().contains("`held-id`"));
    reviewer.approve(&preview).await.unwrap();
    assert_refused(
        team.recover(&Recovery::new(stack("live")).approve(&preview)).await,
        FailedPrecondition,
        "other options",
    );
    team.outcome(&team.recover(&recovery.approve(preview)).await.unwrap().id).await.assert_ok();
    team.outcome(&queued).await.assert_ends(Verdict::Denied, "is protected");
    assert_eq!(team.resources("live").await, ["held"]);
}

#[tokio::test]
async fn a_tenant_reads_only_the_outputs_that_another_shares() {
    let (served, red) = Served::with_team().await;
    let operator = served.operator().await;
    let blue = operator.team("blue", "grants: { stacks: ['*'] }").await;
    red.run(red.up("dev").secret("password", "hunter2").config("plain-password", "private input")).await.assert_ok();
    let is_hidden = async |blue: &Team| {
        assert_refused(blue.get_shared_outputs("red", &stack("dev"), Secrets::Hidden).await, NotFound, "red/shop/dev");
        assert!(
            blue.run(blue.up("user").config("other", "red/shop/dev")).await.logs().concat().contains("unknown stack")
        );
    };
    is_hidden(&blue).await;

    assert_prints(run(&served, &red.token, "stack share shop/dev bleu"), 2, &["no tenant"]);
    run(&served, &red.token, "stack share shop/dev blue").assert_ok();
    blue.run(blue.up("user").config("other", "red/shop/dev")).await.assert_ok();
    assert_eq!(blue.outputs("user").await["theirs"], "hunter2");
    assert_prints(run(&served, &blue.token, "stack outputs shop/dev --owner red"), 0, &["[secret]"]);
    let pulumi = StockCli::log_in(&served.url, &blue.token);
    assert_eq!(pulumi.run("stack output password --show-secrets --stack red/shop/dev").assert_ok().stdout, "hunter2\n");
    assert!(!pulumi.run("stack export --stack red/shop/dev").assert_ok().stdout.contains("private input"));
    assert!(!pulumi.run("stack history --stack red/shop/dev").succeeded());

    run(&served, &red.token, "stack unshare shop/dev blue").assert_ok();
    is_hidden(&blue).await;

    // A share does not pass to a new tenant of the same name.
    operator.put_tenant("green", "").await.unwrap();
    assert_eq!(red.share_outputs(&stack("dev"), "green").await.unwrap().shared_with, ["green"]);
    operator.remove_tenant("green").await.unwrap();
    is_hidden(&operator.team("green", "grants: { stacks: ['*'] }").await).await;
}

#[tokio::test]
async fn a_reference_to_a_damaged_tenants_stack_fails_and_does_not_wait() {
    let (served, red) = Served::with_team().await;
    let blue = served.operator().await.team("blue", "grants: { stacks: ['*'] }").await;
    red.run(red.up("dev")).await.assert_ok();
    red.share_outputs(&stack("dev"), "blue").await.unwrap();
    served.site.sql("UPDATE tenants SET sealed_vault = x'00' WHERE name = 'red'");

    let failed = blue.run(blue.up("user").config("other", "red/shop/dev")).await;
    assert!(failed.logs().concat().contains("the service failed"), "{:?}", failed.logs());
}
