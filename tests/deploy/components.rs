//! Components, providers, invokes, `parent`, `depends_on` and `protect`, as the engine stores them.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};
use wardian_harness::{Resource, name_of, on_engines, secret};

use crate::{case, names};

/// One fact about each resource, by its name. Null facts are left out.
fn table(resources: &[Resource], fact: impl Fn(&Resource) -> Json) -> Json {
    let facts = resources.iter().map(|resource| (&resource.name, fact(resource)));
    json!(facts.filter(|(_, fact)| !fact.is_null()).collect::<BTreeMap<_, _>>())
}

on_engines! {
    fn components_nest_and_stand_for_their_members(engine) on [mock, grpc, real] {
        let mut stack = case(engine, "components/nested");
        stack.up().assert_ok();
        let parents = json!({
            "outer": "cases-dev", "inner": "outer", "leaf": "inner", "branch": "outer", "sprout": "outer",
            "free": "cases-dev", "adopted": "free", "after": "cases-dev",
        });
        assert_eq!(table(&stack.resources(), |resource| json!(name_of(&resource.parent))), parents);
        let outer = stack.resource("outer");
        assert_eq!((outer.inputs, outer.outputs), (json!({"size": 2}), json!({"total": 2})));
        assert_eq!(stack.resource("inner").outputs, json!({"leaf": 1}));
        let after = stack.resource("after");
        assert_eq!(names(&after.dependencies), ["branch", "free", "leaf"]);
        assert!(after.property_dependencies.is_empty());
    }

    fn resources_and_invokes_use_their_own_provider_or_inherit_one(engine) {
        let mut stack = case(engine, "components/providers");
        stack.preview().assert_ok();
        stack.up().assert_ok();
        let resources = stack.resources();
        let expected = json!({"explicit": "east", "child": "east", "inherited": "west", "overridden": "east"});
        let provider = |resource: &Resource| json!(Some(name_of(&resource.provider)).filter(|name| !name.is_empty()));
        assert_eq!(table(&resources, provider), expected);
        let echoes: Vec<_> = resources.into_iter().filter(|resource| resource.kind == "test:index:Echo").collect();
        assert_eq!(table(&echoes, |resource| resource.outputs["prefix"].clone()), expected);
        let expected = json!({
            "default": {"found": true, "key": 1},
            "explicit": {"found": true, "key": 1, "prefix": "east"},
            "inherited": {"found": true, "key": 1, "prefix": "west"},
            "secret": secret(json!({"found": true, "key": "secret-argument"})),
        });
        assert_eq!(stack.outputs(), expected);
    }

    fn protection_is_inherited_and_holds_until_it_is_lifted(engine) {
        let mut stack = case(engine, "components/protected");
        stack.up().assert_ok();
        let protected = json!({"vault": true, "inherits": true, "opts-out": false});
        assert_eq!(table(&stack.resources(), |resource| json!(resource.protect)), protected);
        stack.unset("case").up().assert_failed().assert_says("protect");
        assert!(stack.resource("inherits").protect);
        stack.config("case", "components/unprotected").up().assert_ok();
        stack.destroy().assert_ok();
        assert_eq!(stack.resources(), []);
    }
}
