//! A program that stops early fails the run, and deletes nothing.

use wardian_harness::{Engine, on_engines};

use crate::{assert_one_error, case};

on_engines! {
    fn no_early_end_deletes_what_the_program_did_not_get_to(engine) on [mock, grpc, real] {
        let mut stack = case(engine, "endings/complete");
        stack.option("limits", serde_json::json!({"memory": "64MiB"})).up().assert_ok();
        let deployed = stack.resources();
        assert_eq!(stack.names(), ["a", "b", "c"]);

        for (ending, words) in [
            ("error", ["[program-failed]", "stopped on purpose", "src/endings.rs"]),
            ("logged-error", ["[program-failed]", "stopped on purpose", "src/endings.rs"]),
            ("file", ["[denied]", "grants.read", "src/endings.rs"]),
            ("panic", ["[panic]", "stopped on purpose", "src/endings.rs"]),
            ("exit", ["[exit]", "`exit(0)`", "src/endings.rs"]),
            ("memory", ["[limit]", "64 MiB", "limits.memory"]),
            ("stall", ["[foreign-future]", "main", "src/lib.rs"]),
        ] {
            assert_one_error(&stack.config("case", format!("endings/{ending}")).up(), &words);
            assert_eq!(stack.resources(), deployed, "after {ending}");
            if engine == Engine::Real {
                assert!(!stack.cli().is_locked());
            } else {
                assert!(!stack.deployment().signalled && !stack.deployment().delete_phase_ran, "after {ending}");
            }
        }
        stack.config("case", "endings/complete").up().assert_ok().assert_changes(&[]);
    }
}
