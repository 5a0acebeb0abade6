//! Large and deep values.

use prost::Message;
use wardian_proto::Dependencies::Keep;
use wardian_proto::{RegisterResourceRequest, Struct, WireValue};
use wardian_value::{MAX_DEPTH, Node, Value};

use crate::wire::*;

/// Far too little for a call at each of 1,024 levels.
const SMALL_STACK_BYTES: usize = 64 * 1024;

fn on_small_stack(test: fn()) {
    std::thread::Builder::new().stack_size(SMALL_STACK_BYTES).spawn(test).unwrap().join().unwrap();
}

fn nest(levels: usize, leaf: Value) -> Value {
    (0..levels).fold(leaf, |inner, _| Value::map([("k", inner)]))
}

/// Inside a real message, where prost's recursion limit would apply.
fn assert_survives(value: &Value) {
    let object = Some(Struct::encode(value.view(), &names(), Keep).unwrap());
    let received: RegisterResourceRequest = transmit(&RegisterResourceRequest { object, ..Default::default() });
    // `assert_eq!` would print both values.
    assert!(received.object.unwrap().decode(&mut names()).unwrap() == *value);
}

/// Wraps an encoded `Value` in others, each of which `wrap` makes from the one below it.
fn wrapped(levels: usize, wrap: impl Fn(&[u8]) -> Vec<u8>) -> WireValue {
    let bytes = (0..levels).fold(null().encode_to_vec(), |inner, _| wrap(&inner));
    <WireValue as Message>::decode(&bytes[..]).unwrap()
}

#[test]
fn a_100_mib_string_survives_at_the_bottom_of_300_maps() {
    assert_survives(&nest(300, "x".repeat(100 << 20).into()));
}

#[test]
fn a_wide_map_survives() {
    assert_survives(&Value::map((0..100_000).map(|index| (format!("{index:06}"), f64::from(index).into()))));
}

#[test]
fn the_greatest_depth_survives_on_a_small_stack() {
    on_small_stack(|| {
        assert_survives(&nest(300, true.into()));
        assert_survives(&nest(MAX_DEPTH, true.into()));
        assert_survives(&nest(MAX_DEPTH, Value::empty_map()));
        assert_survives(&nest(MAX_DEPTH - 2, Value::unknown().secret().depending_on(vec![A])));
        let archives = vec![Node::ArchiveOf(vec!["k".into()]); MAX_DEPTH - 1];
        assert_survives(&nest(1, nodes(archives.into_iter().chain([Node::ArchiveOf(Vec::new())]))));
    });
}

#[test]
fn one_level_more_is_not_encoded() {
    on_small_stack(|| {
        for value in [nest(MAX_DEPTH + 1, true.into()), nest(MAX_DEPTH, Value::null().secret())] {
            assert_eq!(
                Struct::encode(value.view(), &names(), Keep).unwrap_err().to_string(),
                format!("`{}...` nests more than 1024 levels deep; flatten it", ["k"; 16].join(".")),
            );
        }
    });
}

#[test]
fn one_level_more_is_not_decoded() {
    on_small_stack(|| {
        let signature = entry(SIGNATURE, &Wire::from(SECRET).encode_to_vec());
        let in_list = |inner: &[u8]| field(6, &field(1, inner));
        let in_map = |inner: &[u8]| field(5, &entry("k", inner));
        let in_secret = |inner: &[u8]| field(5, &[&signature[..], &entry("value", inner)].concat());
        for wrap in [&in_list as &dyn Fn(&[u8]) -> Vec<u8>, &in_map, &in_secret] {
            assert_eq!(wrapped(MAX_DEPTH, wrap).decode(&mut names()).unwrap().view().nodes().len(), MAX_DEPTH + 1);
            for levels in [MAX_DEPTH + 1, 4 * MAX_DEPTH] {
                let error = wrapped(levels, wrap).decode(&mut names()).unwrap_err().to_string();
                assert!(error.ends_with("nests more than 1024 levels deep") && error.len() < 120, "{error}");
            }
        }
    });
}

#[test]
fn output_values_without_marks_add_no_depth() {
    on_small_stack(|| {
        let signature = entry(SIGNATURE, &Wire::from(OUTPUT).encode_to_vec());
        let outputs = wrapped(2 * MAX_DEPTH, |inner| field(5, &[&signature[..], &entry("value", inner)].concat()));
        assert_eq!(outputs.decode(&mut names()), Ok(Value::null()));
    });
}
