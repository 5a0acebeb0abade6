//! Each program in `faults` goes wrong in one way. It gets one report, at its own line, and deletes nothing.

use std::time::Duration;

use wardian_control::{Operation, Packages, Project, assert_says, reports_of_faults};

use crate::in_suite;

fn fault(name: &str, packages: Packages) -> Project {
    Project::from_script(&in_suite("faults").join(name).with_extension("py"), |case| case.packages = packages)
}

#[test]
fn every_fault_has_one_report_and_deletes_nothing() {
    let reports = reports_of_faults(&in_suite("faults"));
    insta::assert_snapshot!(reports);
}

/// The control. A slow machine can only make this pass, since a program that is not stuck ends by itself.
#[test]
fn natively_these_hang_until_they_are_killed() {
    let stuck = ["blocked-invoke", "cycle", "deferred-never", "hook-never", "input-never", "resolver-waits"];
    std::thread::scope(|scope| {
        for name in stuck {
            scope.spawn(move || {
                let native = fault(name, Packages::Current).natively_for(Operation::Update, Duration::from_secs(15));
                assert!(!native.succeeded && !native.signalled_shutdown(), "{name} has ended:\n{native}");
                // The engine says only that the end of the interpreter has broken its call to the hook.
                assert!(native.output.iter().all(|line| line.contains("connection")), "{name} says why:\n{native}");
            });
        }
    });
}

/// The control for the other kind of fault, after which the engine deletes what the program did not reach.
#[test]
fn natively_these_succeed_without_their_resource() {
    for name in ["await-never", "exit", "raise-in-task"] {
        let native = fault(name, Packages::Current).natively_cached(Operation::Update);
        assert_eq!(native.assert_ok().requests("RegisterResource").count(), 1, "{name} has more than its stack");
    }
}

#[test]
fn the_older_sdks_stalls_are_explained_too() {
    let program = "
        import asyncio, pulumi
        size, resolve = pulumi.deferred_output()
        pulumi.CustomResource('test:index:Echo', 'pool', {'value': size.apply(str)})";
    for packages in [Packages::Previous, Packages::Oldest] {
        let mut project = Project::python(program);
        project
            .case
            .options
            .insert("virtualenv".into(), packages.folder(project.case.language).join("venv").to_str().into());
        let run = project.in_sandbox(Operation::Update);
        assert_eq!(run.outcome.reports.len(), 1, "{}", run.outcome.text);
        assert_says(&run.outcome.text, &["`pool`", "input `value` waits for it", "--> __main__.py:3:1"]);
    }
}

#[test]
fn what_is_caught_or_cancelled_on_purpose_is_no_fault() {
    let run = Project::python(
        "
        import asyncio, sys, pulumi
        try:
            import cryptography.fernet
        except ImportError as error:
            print(error)
        async def fails():
            raise LookupError('handled')
        async def main():
            spare = asyncio.create_task(asyncio.sleep(10**6))
            print(await asyncio.gather(fails(), return_exceptions=True))
            spare.cancel()
            pulumi.Stash('last', input=1)
        asyncio.ensure_future(main())
        sys.exit(0)",
    )
    .in_sandbox(Operation::Update);
    assert_says(&run.assert_clean().transcript.to_string(), &["`cryptography` has native code", "handled"]);
    assert!(run.registration("last").is_some());
}

#[test]
fn a_syntax_error_has_its_line() {
    let project = Project::python("import helpers");
    project.write("helpers.py", "size = 3\nif size > 2\n    pass\n");
    let run = project.in_sandbox(Operation::Update);
    assert_says(&run.outcome.text, &["SyntaxError: expected ':'", "--> helpers.py:2:12"]);
}

#[test]
fn a_thread_is_blamed_on_the_package_that_starts_it() {
    let program = "import anyio.from_thread\nanyio.from_thread.start_blocking_portal().__enter__()";
    let run = Project::python(program).in_sandbox(Operation::Update);
    assert_says(&run.outcome.text, &["a thread, which `anyio` starts", "--> __main__.py:2:1"]);
}

#[test]
fn a_variable_that_is_denied_never_reads_as_unset() {
    assert_eq!(fault("denied-variable", Packages::Current).in_sandbox(Operation::Update).registration("loot"), None);
}
