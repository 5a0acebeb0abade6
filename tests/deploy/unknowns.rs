//! An unknown is never a value, and a value is never taken for an unknown.

use serde_json::json;
use wardian_engine_mock::Placement;
use wardian_harness::{Engine, Resource, Stack, on_engines, secret};
use wardian_proto::{Request, UNKNOWN, UNKNOWN_MARKERS};

use crate::{case, names};

/// A resource as the mock's last preview foresaw it.
fn foreseen(stack: &Stack, name: &str) -> Resource {
    let resources = Resource::all_in(stack.deployment().planned_state.as_ref().unwrap());
    resources.into_iter().find(|resource| resource.name == name).unwrap()
}

#[test]
fn no_callback_sees_a_marker_whatever_its_place_and_the_type_asked_for() {
    let mut stack = case(Engine::Mock, "unknowns/types");
    for (marker, placement) in UNKNOWN_MARKERS.into_iter().flat_map(|it| Placement::ALL.map(|place| (it, place))) {
        (stack.setup().marker, stack.setup().placement) = (marker, placement);
        stack.preview().assert_ok().assert_never_says("ran ");
        for (name, is_secret) in [("from-value", placement == Placement::InSecret), ("from-password", true)] {
            let user = foreseen(&stack, name);
            let expected = if is_secret { secret(UNKNOWN) } else { json!(UNKNOWN) };
            let inputs = user.inputs.as_object().unwrap();
            assert_eq!(inputs.len(), 10);
            for (key, input) in inputs {
                assert_eq!(*input, expected, "`{key}` of {name}, with {marker} {placement:?}");
                assert_eq!(names(&user.property_dependencies[key]), ["gen"]);
            }
        }
    }
}

on_engines! {
    fn an_unknown_of_any_type_passes_through_a_preview(engine) on [grpc, real] {
        let preview = case(engine, "unknowns/types").preview();
        preview.assert_ok().assert_never_says("ran ");
        preview.assert_changes(&["create gen", "create from-value", "create from-password"]);
    }

    fn an_output_that_a_callback_returns_passes_on_all_that_it_carries(engine) {
        let mut stack = case(engine, "unknowns/returned");
        stack.preview().assert_ok().assert_says("ran first").assert_never_says("ran second");
        if engine == Engine::Mock {
            let user = foreseen(&stack, "user");
            assert_eq!((&user.inputs["value"], names(&user.dependencies)), (&secret(UNKNOWN), vec!["gen", "known"]));
        }
        stack.up().assert_ok().assert_says("ran second");
        let user = stack.resource("user");
        assert_eq!((&user.inputs["value"], names(&user.dependencies)), (&secret(12), vec!["gen", "known"]));
    }

    fn an_absent_optional_output_makes_no_false_difference(engine) {
        let mut stack = case(engine, "unknowns/optional");
        stack.up().assert_ok();
        assert_eq!(stack.outputs(), json!({"joined": "web"}));
        stack.preview().assert_ok().assert_says("ran join None").assert_changes(&[]);
    }

    fn an_invoke_waits_for_the_resource_that_its_known_argument_comes_from(engine) {
        let mut stack = case(engine, "unknowns/lookup");
        stack.preview().assert_ok().assert_says("ran name \"web\"").assert_never_says("ran lookup");
        stack.up().assert_ok().assert_says("ran lookup");
        if engine == Engine::Mock {
            let invokes = stack.deployment().requests.iter().filter(|request| matches!(request, Request::Invoke(_)));
            assert_eq!(invokes.count(), 1);
        }
        let user = stack.resource("user");
        assert_eq!(user.inputs["value"], json!({"found": true, "name": "web"}));
        assert_eq!(names(&user.dependencies), ["source"]);
        stack.preview().assert_ok().assert_says("ran lookup").assert_changes(&[]);
    }
}
