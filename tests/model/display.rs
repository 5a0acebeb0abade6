//! How a report is shown: with and without its source, in colour or not, and as files.

use serde_json::Value as Json;
use wardian_harness::{Engine, Stack, on_engines, program};

use crate::case::{PROGRAM, open};
use crate::report;

const CYCLE: &str = r#"error: [cycle] resource `a` (test:index:Echo) waits for itself
  --> model/src/stalls.rs:34:13
   |
34 |     let a = echo("a", "a").input("peer", late).create();
   |             ^^^^^^^^^^^^^^ input `peer` waits for ID of resource `b` (test:index:Echo)
35 |     let b = echo("b", value(&a)).create();
   |             -------------------- input `value` waits for output `value` of resource `a` (test:index:Echo)
   |
   = note: this also blocks 1 resource (`bystander`)
   = note: the delete phase did not run
   = help: remove one of these waits, or move it into a resource of its own
"#;

on_engines! {
    fn a_report_quotes_the_programs_lines(engine) {
        open(engine, "stalls::input_cycle").up().assert_failed().assert_says(CYCLE);
    }

    fn without_the_source_a_report_gives_file_and_line(engine) {
        let mut stack = Stack::new(engine, program(PROGRAM));
        let outcome = stack.config("case", "stalls::never_set").option("report-dir", "reports").up();
        for label in report::sole(&stack, outcome.assert_never_says("let www"), "never-resolved").labels {
            outcome.assert_says(&format!("src/stalls.rs:{}:", label.line)).assert_says(&label.text);
        }
    }

    fn the_wait_graph_is_written_as_json_dot_and_mermaid(engine) {
        let mut stack = open(engine, "stalls::provider_cycle");
        stack.up().assert_failed();
        let document: Json = serde_json::from_str(&report::file(&stack, "json")).unwrap();
        assert_eq!((document["version"].as_u64(), document["succeeded"].as_bool()), (Some(1), Some(false)));
        let name =
            |index: &Json| document["graph"]["vertices"][index.as_u64().unwrap() as usize]["name"].as_str().unwrap();
        let edges = document["graph"]["edges"].as_array().unwrap();
        let edge = edges.iter().find(|edge| edge["label"].as_str().unwrap().contains("provider")).unwrap();
        assert!(name(&edge["from"]).contains("`token`") && name(&edge["to"]).contains("`cloud`"), "{document:#}");
        for (extension, start, arrow) in [("dot", "digraph", " -> "), ("mmd", "flowchart", "-->")] {
            let graph = report::file(&stack, extension);
            assert!(graph.starts_with(start) && graph.contains("token") && graph.contains("prefix"), "{graph}");
            assert_eq!(graph.matches(arrow).count(), edges.len(), "{graph}");
        }

        stack.config("case", "stalls::never_needed").up().assert_ok();
        assert_eq!(report::all(&stack), []);
        assert!(!report::file(&stack, "dot").contains("token"));
    }
}

#[test]
fn a_report_follows_the_clis_colour_setting() {
    let mut stack = open(Engine::Real, "stalls::never_set");
    let mut marker_line = |colour| {
        let printed = stack.cli().run(["preview", "--color", colour]).text();
        assert!(!printed.contains("<{%"), "{printed}");
        printed.lines().rfind(|line| line.contains("this value was never set")).expect(&printed).to_owned()
    };
    assert!(marker_line("always").contains("\x1b["));
    assert!(!marker_line("never").contains('\x1b'));
}
