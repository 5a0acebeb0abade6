//! What the engine sends.

use prost::Message;
use wardian_proto::{Names, RegisterResourceResponse, Struct, UNKNOWN_MARKERS, UrnTable, WireValue};
use wardian_value::{Content, EntityId, Identity, Node, Reference, Value};

use crate::wire::*;

#[track_caller]
fn check(wire: Wire, expected: Value) {
    assert_eq!(decode(&wire), Ok(expected));
}

#[track_caller]
fn check_error(wire: Wire, expected: &str) {
    assert_eq!(properties([("p", wire)]).decode(&mut names()).unwrap_err().to_string(), expected);
}

fn reference(id: Identity) -> Value {
    Reference { urn: "urn:a".into(), id, package_version: String::new() }.into()
}

#[test]
fn every_marker_is_unknown_wherever_it_is() {
    assert_eq!(UNKNOWN_MARKERS.iter().collect::<std::collections::HashSet<_>>().len(), 7);
    for marker in UNKNOWN_MARKERS {
        let marker = || Wire::from(marker);
        let unknown = Value::unknown;
        check(marker(), unknown());
        check(list([marker()]), Value::list([unknown()]));
        check(map([("k", marker())]), Value::map([("k", unknown())]));
        check(secret(marker()), unknown().secret());
        check(secret(map([("k", list([marker()]))])), Value::map([("k", Value::list([unknown()]))]).secret());
        check(special(OUTPUT, [("value", marker())]), unknown());
        check(special(REFERENCE, [("urn", "urn:a".into()), ("id", marker())]), reference(Identity::Unknown));
        check(
            special(ARCHIVE, [("assets", map([("k", marker())]))]),
            nodes([Node::ArchiveOf(vec!["k".into()]), Node::Unknown]),
        );
        let parts = [(ASSET, "text"), (ASSET, "path"), (ARCHIVE, "uri"), (ARCHIVE, "assets"), (BYTES, "value")];
        for (kind, part) in parts.into_iter().chain([(REFERENCE, "urn")]) {
            check(special(kind, [(part, marker())]), unknown());
        }
    }
}

#[test]
fn a_marker_counts_only_as_a_whole_value() {
    let marker = UNKNOWN_MARKERS[0];
    let longer = format!("{marker}.");
    check(map([(marker, longer.clone().into())]), Value::map([(marker, longer.into())]));
}

#[test]
fn output_values_become_marks() {
    let both = || ("dependencies", list(["urn:b", "urn:a"]));
    let is_secret = || ("secret", Wire::from(true));
    let one = || ("value", Wire::from(1.0));
    check(special(OUTPUT, []), Value::unknown());
    check(special(OUTPUT, [("value", null())]), Value::null());
    check(special(OUTPUT, [one(), ("secret", false.into()), ("dependencies", list([""; 0]))]), 1.0.into());
    check(special(OUTPUT, [one(), is_secret()]), Value::from(1.0).secret());
    check(special(OUTPUT, [one(), is_secret(), both()]), Value::from(1.0).secret().depending_on(vec![B, A]));
    check(special(OUTPUT, [is_secret(), both()]), Value::unknown().secret().depending_on(vec![B, A]));
}

#[test]
fn references_keep_what_is_known_of_the_id() {
    let with_id = |id: Wire| special(REFERENCE, [("urn", "urn:a".into()), ("id", id), ("name", "a".into())]);
    check(special(REFERENCE, [("urn", "urn:a".into())]), reference(Identity::Absent));
    check(with_id("".into()), reference(Identity::Unknown));
    check(with_id("i-1".into()), reference(Identity::Known("i-1".into())));
    check(with_id(special(OUTPUT, [])), reference(Identity::Unknown));
    check(with_id(special(OUTPUT, [("value", "i-1".into())])), reference(Identity::Known("i-1".into())));
}

#[test]
fn hashes_are_dropped() {
    let hash = || ("hash", Wire::from("0123"));
    check(special(ASSET, [hash(), ("text", "t".into())]), nodes([Node::Asset(Content::Text("t".into()))]));
    check(special(ASSET, [hash(), ("path", "p".into())]), nodes([Node::Asset(Content::Path("p".into()))]));
    check(
        special(ARCHIVE, [hash(), ("path", "".into()), ("uri", "u".into())]),
        nodes([Node::Archive(Content::Uri("u".into()))]),
    );
}

#[test]
fn absent_content_is_empty_only_if_its_hash_agrees() {
    let empty_asset = || nodes([Node::Asset(Content::Text(String::new()))]);
    let empty_archive = || nodes([Node::ArchiveOf(Vec::new())]);
    let hash = |hash: &str| [("hash", Wire::from(hash))];
    // SHA-256 of no bytes, and of the 1,024 zero bytes that are an empty tar file.
    check(special(ASSET, hash("e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855")), empty_asset());
    check(special(ARCHIVE, hash("5f70bf18a086007016e948b04aed3b82103a36bea41755b6cddfaf10ace3c6ef")), empty_archive());
    check(special(ASSET, []), empty_asset());
    check(special(ARCHIVE, []), empty_archive());
    check(special(ASSET, hash("0123")), Value::unknown());
    check(special(ARCHIVE, hash("0123")), Value::unknown());
    check(special(ARCHIVE, [("hash", "0123".into()), ("assets", map([]))]), Value::unknown());
}

#[test]
fn the_order_of_entries_does_not_matter() {
    let text = |text: &str| Wire::from(text).encode_to_vec();
    let signature = entry(SIGNATURE, &text(SECRET));
    let value = entry("value", &text("s"));
    for secret in [[&signature[..], &value].concat(), [&value[..], &signature].concat()] {
        let bytes = [entry("z", &text("old")), entry("a", &field(5, &secret)), entry("z", &text("new"))].concat();
        let decoded = <Struct as Message>::decode(&bytes[..]).unwrap().decode(&mut names());
        assert_eq!(decoded, Ok(Value::map([("a", Value::from("s").secret()), ("z", "new".into())])));
    }
}

#[test]
fn omitted_and_unknown_fields_are_tolerated() {
    let bytes = [field(9, b"x"), field(1, &[]), entry("k", &field(9, b"x"))].concat();
    let decoded = <Struct as Message>::decode(&bytes[..]).unwrap().decode(&mut names());
    assert_eq!(decoded, Ok(Value::map([("", Value::null()), ("k", Value::null())])));
    assert_eq!(Struct::default().decode(&mut names()), Ok(Value::empty_map()));
    assert_eq!(transmit::<Wire>(&WireValue::default()), null());
}

#[test]
fn unwanted_fields_are_not_read() {
    let output = |urn: &str| special(OUTPUT, [("value", true.into()), ("dependencies", list([urn]))]);
    let all = properties([("bad", special("?", [])), ("other", output("urn:x")), ("wanted", output("urn:y"))]);
    let mut names = UrnTable::default();
    let decoded = all.decode_fields(|key| key == "wanted", &mut names);
    assert_eq!(decoded, Ok(Value::map([("wanted", Value::from(true).depending_on(vec![EntityId(0)]))])));
    assert_eq!(names.urns(&[EntityId(0), EntityId(1)]), ["urn:y"]);
}

#[test]
fn errors_name_the_path_and_no_value() {
    check_error(
        map([("env", list([null(), null(), special("hunter2", [])]))]),
        "`p.env[2]` is a kind of value that this version of Wardian does not know; upgrade Wardian",
    );
    check_error(special(SECRET, []), "`p` is a secret whose `value` is missing or of the wrong type");
    check_error(
        special(BYTES, [("value", "hunter2!".into())]),
        "`p` is a byte string whose `value` is missing or of the wrong type",
    );
    check_error(
        special(OUTPUT, [("dependencies", list([1.0]))]),
        "`p` is an output whose `dependencies` is missing or of the wrong type",
    );
    check_error(
        secret(map([("hunter2", special(REFERENCE, []))])),
        "a part of the secret `p` is a resource reference whose `urn` is missing or of the wrong type",
    );
}

#[test]
fn a_secret_is_never_taken_for_a_map_of_properties() {
    let error = properties([(SIGNATURE, SECRET.into()), ("value", "hunter2".into())]).decode(&mut names());
    assert_eq!(error.unwrap_err().to_string(), "the value is a special value, but must be a plain map");
}

#[test]
fn debug_shows_only_sizes() {
    let response =
        RegisterResourceResponse { object: Some(properties([("k", "hunter2".into())])), ..Default::default() };
    assert!(format!("{response:?}").contains("object: Some(Struct(16 bytes))"), "{response:?}");
    assert_eq!(format!("{:?}", transmit::<WireValue>(&Wire::from("hunter2"))), "WireValue(9 bytes)");
}
