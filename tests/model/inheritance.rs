//! What children inherit, and what a dependency on their parent includes. `tests/differential` has many more shapes.

use serde_json::json;
use wardian_harness::{Flags, name_of, on_engines};

use crate::case::{names, open};
use crate::report;

on_engines! {
    fn a_read_passes_on_its_provider_and_its_ancestors_protection(engine) {
        let mut stack = open(engine, "inheritance::through_a_read");
        stack.up().assert_ok();
        for resource in ["child", "grandchild"].map(|name| stack.resource(name)) {
            assert_eq!((name_of(&resource.provider), resource.protect), ("europe", true), "{resource:#?}");
        }
    }

    fn a_transformed_component_passes_on_its_own_provider_and_not_its_parents(engine) {
        let mut stack = open(engine, "inheritance::transformed");
        stack.up().assert_ok();
        assert_eq!(name_of(&stack.resource("child").provider), "europe");
    }

    fn a_dependency_on_a_component_includes_the_children_that_were_declared_before(engine) {
        let mut stack = open(engine, "inheritance::attached");
        stack.up().assert_ok();
        assert_eq!(names(&stack.resource("dependant").dependencies), ["deeper", "before"]);

        let mut stack = open(engine, "inheritance::attached_remote");
        stack.up().assert_ok();
        assert!(names(&stack.resource("dependant").dependencies).contains(&"before"));
    }

    fn inherited_providers_are_shared_and_a_childs_own_count_as_memory(engine) on [mock] {
        let mut stack = open(engine, "inheritance::many_providers");
        stack.option("limits", json!({"memory": "24MiB"}));
        report::failure(&mut stack, "limit").says("memory");
        stack.config("variant", "shared").up().assert_ok();
    }

    fn a_method_that_is_not_made_keeps_the_delete_phase_from_running(engine) {
        let mut stack = open(engine, "inheritance::method");
        stack.up().assert_ok();
        report::failure(stack.config("variant", "recovered"), "invoke-failed").says("text is required");
        report::failure(stack.config("variant", "dropped"), "abandoned");
        report::failure(stack.config("variant", "in_map"), "invalid").says("`then`");

        let skipped = stack.config("variant", "in_then").up_with(Flags::excludes(&["source"]));
        report::sole(&stack, &skipped, "incomplete");
        assert!(stack.names().contains(&"made-by-the-method".to_owned()));
    }
}
