//! State migrations, which only the real engine has.

use wardian_harness::{on_engines, secret};

use crate::case::open;
use crate::report;

on_engines! {
    fn a_migration_renames_a_child_in_place(engine) on [real] {
        let mut stack = open(engine, "migrations::renaming");
        stack.up().assert_ok();

        let broken = stack.config("stage", 2).config("variant", "broken").up();
        broken.assert_failed().assert_never_says("correct-horse");
        report::sole(&stack, &broken, "migration-failed").on("site").at("cannot migrate").says("[secret]");
        assert_eq!(stack.names(), ["old", "site"]);

        stack.unset("variant").preview().assert_ok().assert_changes(&[]);
        stack.up().assert_ok().assert_changes(&[]);
        let child = stack.resource("new");
        assert_eq!((child.id.as_str(), &child.inputs["value"]), ("old-id", &secret("correct-horse")));
        stack.up().assert_ok().assert_changes(&[]);
    }
}
