//! Stacks' states: their versions, their size, their removal, and their way to other backends.

use std::fs;

use serde_json::Value as Json;
use wardian_client::ErrorKind::{FailedPrecondition, NotFound, Unauthenticated};
use wardian_client::StepStatus::{Done, Started};
use wardian_client::{Export, Import, Secrets, Submission, Verdict};
use wardian_harness::{Cli, program};
use wardian_service_tests::{Cloud, PROGRAM, Served, assert_refused, stack};

#[tokio::test]
async fn an_export_imports_into_a_stock_backend_which_finds_nothing_to_change() {
    let (served, team) = Served::with_team().await;
    team.run(team.up("dev").config("word", "one").secret("password", "open sesame")).await.assert_ok();
    let mut cli = Cli::for_component("shop", &program(PROGRAM));
    cli.config("word", "one").secret("password", "open sesame").env("WARDIAN_TOKEN", &team.token);
    let export = ["stack", "export", "shop/dev", "--show-secrets", "--file", "export.json", "--server", &served.url];
    cli.wardian(&export).assert_ok();
    cli.run(["stack", "import", "--file", "export.json"]).assert_ok();
    assert!(!cli.checkpoint().contains("open sesame"));
    cli.up().assert_ok().assert_changes(&[]);
    assert_eq!(cli.outputs()["word"], "one in dev");
}

#[tokio::test]
async fn a_former_version_can_be_exported_and_a_missing_state_is_never_a_blank() {
    let (served, team) = Served::with_team().await;
    for word in ["one", "two"] {
        team.run(team.up("dev").config("word", word)).await.assert_ok();
    }
    let listed = team.list_stacks().into_vec().await.unwrap().remove(0);
    assert_eq!((listed.version, listed.resources), (2, 3));
    let export =
        async |version| team.export(&Export::new(stack("dev"), Secrets::Hidden).version(version)).into_vec().await;
    let first = export(1).await.unwrap().concat();
    assert!(String::from_utf8_lossy(&first).contains("one in dev"));
    assert_refused(export(3).await, NotFound, "version 3");

    served.site.sql("DELETE FROM states");
    for submission in [team.up("dev").config("word", "two"), Submission::destroy(stack("dev"))] {
        assert_eq!(team.run(submission).await.assert_ends(Verdict::EngineError, "is missing").steps(Started), [""; 0]);
    }
    assert_refused(export(0).await, FailedPrecondition, "is missing");
    assert_refused(team.remove_stack(&stack("dev")).await, FailedPrecondition, "is missing");
    team.outcome(&team.import_state(&Import::new(stack("dev"), first)).await.unwrap().id).await.assert_ok();
    assert_eq!(team.outputs("dev").await["word"], "one in dev");
}

#[tokio::test]
async fn a_state_is_refused_before_it_is_too_large_and_can_always_be_exported_and_destroyed() {
    let served = Served::start(&[]);
    let team = served.operator().await.team("red", &(served.site.usual_settings() + "limits: { memory: 1GiB }")).await;
    team.run(team.up("dev").config("large", "3")).await.assert_ok();
    team.run(team.up("dev").config("large", "5")).await.assert_ends(Verdict::OverLimit, "would pass 128 MiB");

    // Reading all of it back would only be slow.
    let mut export = team.export_state(&stack("dev"), Secrets::Hidden);
    assert!(export.try_next().await.unwrap().is_some());
    // A reader that has stopped holds up nothing else of its tenant's.
    team.outputs("dev").await;
    team.upload("examples/hello").await;
    assert!(team.run(Submission::destroy(stack("dev"))).await.assert_ok().steps(Done).len() >= 3);
}

#[tokio::test]
async fn a_refresh_calls_drift_drift() {
    let (served, team) = Served::with_team().await;
    let cloud = Cloud::new(&served.site, "cloud");
    team.run(cloud.with_servers(team.up("dev"), 3)).await.assert_ok();
    fs::write(cloud.server(0), "changed by hand").unwrap();
    fs::remove_file(cloud.server(2)).unwrap();

    let refresh = team.run(Submission::refresh(stack("dev"))).await.assert_ok();
    assert_eq!(
        (refresh.steps(Started), refresh.steps(Done)),
        (vec![], vec!["drift server-0".into(), "gone server-2".into()])
    );
    assert_eq!(["drift", "gone"].map(|op| refresh.operation.changes[op]), [1, 1]);
    let printed = served.wardian(&team.token, &["operation", "watch", &refresh.operation.id]).finish().assert_ok();
    for words in ["server-0 (test:index:Server)  [drift: label]", "[gone]", "1 drifted, 1 gone"] {
        assert!(printed.stdout.contains(words), "{printed}");
    }
    assert!(team.audited("step").await.iter().any(|step| step["op"] == "drift"));
}

#[tokio::test]
async fn a_stack_and_a_tenant_can_be_removed_once_they_have_no_resources() {
    let (served, team) = Served::with_team().await;
    let operator = served.operator().await;
    team.run(team.preview("prdo").config("word", "one")).await.assert_ok();
    assert_refused(team.remove_stack(&stack("prdo")).await, NotFound, "shop/prdo");
    for name in ["dev", "prod"] {
        team.run(team.up(name).config("word", "one")).await.assert_ok();
    }
    assert_refused(team.remove_stack(&stack("dev")).await, FailedPrecondition, "wardian destroy shop/dev");

    team.run(Submission::destroy(stack("dev"))).await.assert_ok();
    served.wardian(&team.token, &["stack", "rm", "shop/dev"]).finish().assert_ok();
    let names = team.list_stacks().into_vec().await.unwrap().into_iter().map(|it| it.name.unwrap().name);
    assert_eq!(Vec::from_iter(names), ["prod"]);
    assert_refused(operator.remove_tenant("red").await, FailedPrecondition, "shop/prod");

    team.run(Submission::destroy(stack("prod"))).await.assert_ok();
    served.wardian(&served.operator_token(), &["tenant", "rm", "red"]).finish().assert_ok();
    assert_refused(team.list_stacks().into_vec().await, Unauthenticated, "does not know");
    // A new tenant of that name starts with nothing, and the operator still has the old one's records.
    let again = operator.team("red", "").await;
    assert_eq!(
        (again.list_stacks().into_vec().await.unwrap(), again.audited("step").await),
        (vec![], Vec::<Json>::new())
    );
    assert!(operator.export_audit(Some("red"), 0).into_vec().await.unwrap().iter().any(|it| it.action == "step"));
}
