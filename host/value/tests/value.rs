use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};
use wardian_value::{EntityId, MAX_DEPTH, Node, ShapeError, Value};

fn any_json() -> impl Strategy<Value = Json> {
    let leaf = prop_oneof![
        Just(Json::Null),
        any::<bool>().prop_map(Json::from),
        any::<i32>().prop_map(Json::from),
        any::<i32>().prop_map(|whole| json!(f64::from(whole) + 0.5)),
        ".{0,4}".prop_map(Json::from),
    ];
    leaf.prop_recursive(5, 40, 4, |inner| {
        let map = prop::collection::btree_map(".{0,3}", inner.clone(), 0..4);
        prop_oneof![prop::collection::vec(inner, 0..4).prop_map(Json::from), map.prop_map(Json::from_iter)]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn json_survives_the_flat_form(json in any_json()) {
        let value = Value::from_nodes(Value::from(json.clone()).into_nodes()).unwrap();
        prop_assert_eq!(value.view().to_json(), Ok(json));
    }

    #[test]
    fn a_whole_number_keeps_its_digits_beside_any_json(json in any_json(), digits in "-?[1-9][0-9]{16,40}") {
        let text = format!(r#"[{json}, "\\\"{digits}", {digits}]"#);
        let value = Value::from_json_text(text.as_bytes()).unwrap();
        let items = Vec::from_iter(value.view().children());
        prop_assert_eq!(items[0].to_json(), Ok(json));
        prop_assert_eq!(items[1].nodes(), [Node::Text(format!("\\\"{digits}"))]);
        prop_assert_eq!(items[2].nodes(), [Node::Depends(Vec::new()), Node::Text(digits)]);
    }

    #[test]
    fn only_a_whole_tree_is_a_value(json in any_json(), cut in any::<prop::sample::Index>()) {
        let nodes = Value::from(json).into_nodes();
        prop_assert_eq!(Value::from_nodes(nodes[..cut.index(nodes.len())].to_vec()), Err(ShapeError::Truncated));
        prop_assert_eq!(Value::from_nodes([nodes, vec![Node::Null]].concat()), Err(ShapeError::Trailing));
    }
}

#[test]
fn depth_is_bounded_wherever_the_deep_child_stands() {
    let nested = |depth, wrap: fn(Value) -> Value| (0..depth).fold(Value::null(), |inner, _| wrap(inner)).into_nodes();
    let wraps: [fn(Value) -> Value; 3] = [
        |inner| Value::list([inner]),
        |inner| Value::list([inner, Value::null()]),
        |inner| Value::list([Value::null(), inner]),
    ];
    for wrap in wraps {
        assert!(Value::from_nodes(nested(MAX_DEPTH, wrap)).is_ok());
        assert_eq!(Value::from_nodes(nested(MAX_DEPTH + 1, wrap)), Err(ShapeError::TooDeep));
    }
}

#[test]
fn marks_are_found_at_any_depth() {
    let password = Value::list([Value::from("a").secret(), "b".into()]).secret();
    let value = Value::map([("open", EntityId(7).into()), ("password", password.depending_on(vec![EntityId(3)]))]);
    let secrets: Vec<_> = value.view().secrets().map(|secret| secret.to_json().unwrap()).collect();
    assert_eq!(secrets, [json!(["a", "b"])]);
    assert_eq!(value.view().entities().collect::<Vec<_>>(), [EntityId(7), EntityId(3)]);
    assert_eq!(value.view().get("password").unwrap().unmarked().root(), &Node::List(2));
}
