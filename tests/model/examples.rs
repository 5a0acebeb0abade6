//! The example `leaks`.

use std::fs;

use wardian_harness::{Cli, Stack, Tools, on_engines};

use crate::report;

on_engines! {
    fn each_leak_gets_its_report_and_deletes_nothing(engine) {
        let mut stack = Stack::of(engine, "examples/leaks");
        stack.option("report-dir", "reports").config("case", "none").up().assert_ok();
        let deployed = (stack.resources(), stack.outputs());
        assert_eq!(stack.names(), ["network", "record", "server"]);
        for (case, code, line) in [
            ("never-resolved", "never-resolved", "Stash::new(\"server\")"),
            ("cycle", "cycle", "Stash::new(\"server\")"),
            ("abandoned", "abandoned", "Stash::new(\"record\")"),
            ("error", "program-failed", "\"error\" => bail!"),
            ("panic", "panic", "\"panic\" => panic!"),
            ("exit", "exit", "process::exit(0)"),
        ] {
            let outcome = stack.config("case", case).up();
            outcome.assert_failed().assert_says(line).assert_changes(&[]);
            report::sole(&stack, &outcome, code).at(line).says("the delete phase did not run");
            assert_eq!((stack.resources(), stack.outputs()), deployed, "after {case}");
        }
        stack.config("case", "none").up().assert_ok().assert_changes(&[]);
    }
}

/// The report from the end of the real CLI's display, without the indentation that it has there.
fn printed_report() -> String {
    let mut cli = Cli::for_project("examples/leaks");
    let console = cli.config("case", "never-resolved").up().assert_failed().console.clone();
    let (_, diagnostics) = console.split_once("Diagnostics:").expect(&console);
    let lines = diagnostics.lines().skip_while(|line| !line.contains("[never-resolved]"));
    let lines = lines.take_while(|line| !line.is_empty()).map(|line| line.strip_prefix("    ").expect(&console));
    lines.collect::<Vec<_>>().join("\n")
}

#[test]
fn the_manual_shows_the_report_that_the_cli_prints() {
    let report = printed_report();
    insta::assert_snapshot!("never_resolved", report);
    let page = fs::read_to_string(Tools::checkout().join("docs/reports.md")).unwrap().replace("\r\n", "\n");
    assert!(page.contains(&report), "docs/reports.md must show this report:\n{report}");
}
