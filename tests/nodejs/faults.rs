//! Each program in `faults` goes wrong in one way. It gets one report, at its own line, and deletes nothing.

use wardian_control::{Operation, Project, reports_of_faults};

use crate::in_suite;

#[test]
fn every_fault_has_one_report_and_deletes_nothing() {
    let reports = reports_of_faults(&in_suite("faults"));
    insta::assert_snapshot!(reports);
}

#[test]
fn a_hook_that_ignores_errors_does_not_hide_a_stall() {
    let run = Project::typescript(
        r#"
        import * as pulumi from "@pulumi/pulumi";
        const audit = new pulumi.ResourceHook("audit", () => { throw new Error("offline"); }, { ignoreErrors: true });
        new pulumi.Stash("cache", { input: 1 }, { hooks: { beforeCreate: [audit] } });
        new Promise(() => {}).then(() => new pulumi.Stash("database", { input: 2 }));
        "#,
    )
    .in_sandbox(Operation::Update);
    assert!(!run.signalled_shutdown());
    assert!(run.outcome.text.starts_with("error[never-resolved]"), "{}", run.outcome.text);
}

#[test]
fn a_failed_invoke_that_is_caught_is_no_fault() {
    let run = Project::typescript(
        r#"
        import * as pulumi from "@pulumi/pulumi";
        export const image = pulumi.runtime.invoke("test:index:fail", {}).catch((error) => console.log(error.message));
        "#,
    )
    .in_sandbox(Operation::Update);
    assert!(run.assert_clean().output[0].contains("failed on purpose"), "{}", run.transcript);
}

#[test]
fn a_variable_that_is_denied_never_reads_as_unset() {
    let run = Project::from_script(&in_suite("faults/denied-variable.ts"), |_| {}).in_sandbox(Operation::Update);
    assert_eq!(run.registration("loot"), None);
}
