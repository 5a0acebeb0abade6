//! What holds for all values, on seeded samples.

use std::cell::Cell;

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use prost::Message;
use wardian_proto::Dependencies::{Drop, Keep};
use wardian_proto::{Struct, WireValue};
use wardian_value::{Content, Identity, Node, Reference, Value};

use crate::wire::*;

fn for_all<S: Strategy>(cases: u32, strategy: S, check: impl Fn(S::Value)) {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let outcome = runner.run(&strategy, |sample| {
        check(sample);
        Ok(())
    });
    outcome.unwrap();
}

/// Some are the keys of special values, and some are long enough for a length of two bytes.
fn text() -> BoxedStrategy<String> {
    let words = select(&["", "value", "secret", "assets", "urn", "__self__", SECRET][..]).prop_map(String::from);
    let chars = vec(any::<char>(), 0..6).prop_map(String::from_iter);
    prop_oneof![3 => words, 3 => chars, 1 => (100..140usize).prop_map(|length| "x".repeat(length))].boxed()
}

fn non_empty_text() -> impl Strategy<Value = String> {
    text().prop_map(|text| text + "x")
}

/// A JSON value, and what prost makes of it.
fn plain() -> impl Strategy<Value = (Value, Wire)> {
    let leaf = prop_oneof![
        Just((Value::null(), null())),
        any::<bool>().prop_map(|value| (value.into(), value.into())),
        any::<f64>().prop_map(|value| (value.into(), value.into())),
        text().prop_map(|text| (text.clone().into(), text.into())),
    ];
    leaf.prop_recursive(5, 48, 5, |inner| {
        let lists = vec(inner.clone(), 0..5).prop_map(|items| {
            let (ours, theirs): (Vec<_>, Vec<_>) = items.into_iter().unzip();
            (Value::list(ours), list(theirs))
        });
        let maps = btree_map(text(), inner, 0..5).prop_map(|entries| {
            let theirs = map(entries.iter().map(|(key, (_, theirs))| (key.as_str(), theirs.clone())));
            (Value::map(entries.into_iter().map(|(key, (ours, _))| (key, ours))), theirs)
        });
        prop_oneof![lists, maps]
    })
}

fn asset_or_archive() -> impl Strategy<Value = Value> {
    let location = || prop_oneof![non_empty_text().prop_map(Content::Path), non_empty_text().prop_map(Content::Uri)];
    let asset = prop_oneof![location(), text().prop_map(Content::Text)].prop_map(Node::Asset);
    let leaf = prop_oneof![asset, location().prop_map(Node::Archive)].prop_map(|node| nodes([node]));
    leaf.prop_recursive(2, 6, 3, |member| {
        btree_map(text(), member, 0..3).prop_map(|members| {
            let root = Node::ArchiveOf(members.keys().cloned().collect());
            nodes([root].into_iter().chain(members.into_values().flat_map(Value::into_nodes)))
        })
    })
}

fn marked(value: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    (value, any::<bool>(), vec(select(&[A, B][..]), 0..3))
        .prop_map(|(value, secret, resources)| if secret { value.secret() } else { value }.depending_on(resources))
}

/// A map of every kind of value, in the form that decoding gives: keys sorted, and dependencies outside secrecy.
fn any_properties() -> impl Strategy<Value = Value> {
    let id = prop_oneof![Just(Identity::Absent), Just(Identity::Unknown), non_empty_text().prop_map(Identity::Known)];
    let leaf = prop_oneof![
        plain().prop_map(|(value, _)| value),
        Just(Value::unknown()),
        vec(any::<u8>(), 0..6).prop_map(|bytes| Value::bytes([bytes, vec![0xff]].concat())),
        (non_empty_text(), id, text())
            .prop_map(|(urn, id, package_version)| Reference { urn, id, package_version }.into()),
        asset_or_archive(),
    ];
    let value = marked(leaf).prop_recursive(4, 24, 4, |inner| {
        let lists = vec(inner.clone(), 0..4).prop_map(Value::list);
        marked(prop_oneof![lists, btree_map(text(), inner, 0..4).prop_map(Value::map)])
    });
    btree_map(text(), value, 0..4).prop_map(Value::map)
}

#[test]
fn values_survive_the_round_trip() {
    for_all(400, any_properties(), |value| {
        let round_trip = |dependencies| {
            let sent = Struct::encode(value.view(), &names(), dependencies).unwrap();
            // prost parses all of it, and writes it back with its keys in another order.
            transmit::<Struct>(&transmit::<prost_types::Struct>(&sent)).decode(&mut names()).unwrap()
        };
        assert_eq!(round_trip(Keep), value);
        let without = value.view().nodes().iter().filter(|node| !matches!(node, Node::Depends(_)));
        assert_eq!(round_trip(Drop), nodes(without.cloned()));
    });
}

#[test]
fn plain_values_agree_with_prost_both_ways() {
    for_all(400, plain(), |(ours, theirs)| {
        assert_eq!(encode(&ours, Keep).as_ref(), Ok(&theirs));
        assert_eq!(decode(&theirs).as_ref(), Ok(&ours));
        let ours = Value::map([("k", ours)]);
        let sent: prost_types::Struct = transmit(&Struct::encode(ours.view(), &names(), Keep).unwrap());
        assert_eq!(Vec::from_iter(sent.fields), [("k".to_owned(), theirs.clone())]);
        assert_eq!(properties([("k", theirs)]).decode(&mut names()), Ok(ours));
    });
}

/// Counts the inputs that reach the codec, by outcome, so that a test cannot pass by prost refusing them all.
#[derive(Default)]
struct Outcomes {
    accepted: Cell<u32>,
    refused: Cell<u32>,
}

impl Outcomes {
    fn decode(&self, bytes: &[u8]) {
        let as_struct = <Struct as Message>::decode(bytes).map(|message| message.decode(&mut names()));
        let as_value = <WireValue as Message>::decode(&field(5, bytes)[..]).map(|message| message.decode(&mut names()));
        for outcome in [as_struct, as_value].into_iter().flatten() {
            let count = if outcome.is_ok() { &self.accepted } else { &self.refused };
            count.set(count.get() + 1);
        }
    }

    fn assert_varied(&self) {
        let counts = [self.accepted.get(), self.refused.get()];
        assert!(counts.iter().all(|&count| count > 100), "{counts:?}");
    }
}

#[test]
fn arbitrary_bytes_never_panic() {
    let outcomes = Outcomes::default();
    // Small bytes are field numbers and lengths that fit.
    for_all(4000, vec(prop_oneof![0..56u8, any::<u8>()], 0..24), |bytes| {
        outcomes.decode(&bytes);
        outcomes.decode(&entry("k", &bytes));
    });
    outcomes.assert_varied();
}

#[test]
fn mutated_bytes_never_panic() {
    let outcomes = Outcomes::default();
    for_all(300, (any_properties(), vec((any::<Index>(), any::<u8>()), 12)), |(value, changes)| {
        let valid = Struct::encode(Value::map([("k", value)]).view(), &names(), Keep).unwrap().encode_to_vec();
        for (index, byte) in changes {
            let mut bytes = valid.clone();
            *index.get_mut(&mut bytes) = byte;
            outcomes.decode(&bytes);
            outcomes.decode(&valid[..index.index(valid.len())]);
        }
    });
    outcomes.assert_varied();
}

#[test]
fn arbitrary_trees_are_refused_or_sent_readably() {
    let keys = || vec(select(&["a", "b", "c"][..]).prop_map(String::from), 0..3);
    let node = prop_oneof![
        keys().prop_map(Node::ArchiveOf),
        keys().prop_map(Node::Map),
        vec(select(&[A, B][..]), 0..2).prop_map(Node::Depends),
        select(vec![
            Node::Secret,
            Node::Unknown,
            Node::List(2),
            Node::Asset(Content::Text("t".into())),
            Node::Entity(A)
        ]),
    ];
    let sent = Cell::new(0);
    for_all(3000, (vec(node, 1..12), select(&[Keep, Drop][..])), |(pool, dependencies)| {
        let mut tree = Vec::new();
        let mut remaining = 1;
        let mut pool = pool.into_iter();
        while remaining > 0 {
            let node = pool.next().unwrap_or(Node::Unknown);
            remaining = remaining - 1 + node.arity();
            tree.push(node);
        }
        let value = nodes(tree);
        if let Ok(wire) = encode(&value, dependencies) {
            let received = decode(&wire).unwrap();
            assert_eq!(received.view().contains_secret(), value.view().contains_secret());
            assert_eq!(received.view().contains_unknown(), value.view().contains_unknown());
            sent.set(sent.get() + 1);
        }
    });
    assert!(sent.get() > 1000);
}
