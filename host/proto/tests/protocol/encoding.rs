//! What the engine is sent.

use wardian_proto::Dependencies::{Drop, Keep};
use wardian_proto::{Struct, UNKNOWN, UNKNOWN_MARKERS};
use wardian_value::{Content, EntityId, Identity, Node, Reference, Value};

use crate::wire::*;

#[track_caller]
fn check(value: Value, kept: Wire, dropped: Wire) {
    assert_eq!(encode(&value, Keep), Ok(kept));
    assert_eq!(encode(&value, Drop), Ok(dropped));
}

#[track_caller]
fn check_both(value: Value, expected: Wire) {
    check(value, expected.clone(), expected);
}

#[track_caller]
fn error(value: Value) -> String {
    Struct::encode(Value::map([("p", value)]).view(), &names(), Keep).unwrap_err().to_string()
}

fn text_asset(text: &str) -> Node {
    Node::Asset(Content::Text(text.into()))
}

fn archive_of(members: &[&str]) -> Node {
    Node::ArchiveOf(members.iter().map(|&member| member.into()).collect())
}

#[test]
fn special_values_carry_their_signatures() {
    check_both(Value::unknown(), UNKNOWN.into());
    check_both(Value::from("s").secret(), secret("s".into()));
    check_both(Value::unknown().secret(), secret(UNKNOWN.into()));
    check_both(Value::bytes("é".into()), "é".into());
    check_both(Value::bytes(vec![0xff, 0xfe]), special(BYTES, [("value", "//4=".into())]));
    check_both(B.into(), special(REFERENCE, [("urn", "urn:b".into())]));
    check_both(
        Reference { urn: "urn:c".into(), id: Identity::Unknown, package_version: "1.2.3".into() }.into(),
        special(REFERENCE, [("urn", "urn:c".into()), ("id", "".into()), ("packageVersion", "1.2.3".into())]),
    );
    let provider = "urn:pulumi:s::p::pulumi:providers:c::d";
    check_both(
        Reference { urn: provider.into(), id: Identity::Unknown, package_version: String::new() }.into(),
        special(REFERENCE, [("urn", provider.into()), ("id", wardian_proto::UNKNOWN.into())]),
    );
    let members = [("f", special(ASSET, [("text", "t".into())])), ("d", special(ARCHIVE, [("path", "dir".into())]))];
    check_both(
        nodes([archive_of(&["f", "d"]), text_asset("t"), Node::Archive(Content::Path("dir".into()))]),
        special(ARCHIVE, [("assets", map(members))]),
    );
}

#[test]
fn dependencies_become_one_output_value_or_nothing() {
    let on_a = || ("dependencies", list(["urn:a"]));
    let is_secret = || ("secret", Wire::from(true));
    let x = || Wire::from("x");
    check(Value::from("x").depending_on(vec![A]), special(OUTPUT, [on_a(), ("value", x())]), x());
    check(Value::unknown().depending_on(vec![A]), special(OUTPUT, [on_a()]), UNKNOWN.into());
    check(
        Value::unknown().secret().depending_on(vec![A]),
        special(OUTPUT, [on_a(), is_secret()]),
        secret(UNKNOWN.into()),
    );
    check(
        Value::from("x").depending_on(vec![B]).secret().depending_on(vec![A]),
        special(OUTPUT, [("dependencies", list(["urn:a", "urn:b"])), is_secret(), ("value", x())]),
        secret(x()),
    );
}

#[test]
fn a_members_marks_move_to_its_archive() {
    let with_member = |member: &[Node]| {
        let head = [Node::List(2), archive_of(&["outer"]), archive_of(&["inner"])];
        nodes([&head, member, &[Node::Null]].concat())
    };
    let inner = special(ARCHIVE, [("assets", map([("inner", special(ASSET, [("text", "t".into())]))]))]);
    let bare = || special(ARCHIVE, [("assets", map([("outer", inner.clone())]))]);
    let on_a = || ("dependencies", list(["urn:a"]));
    let listed = |archive| list([archive, null()]);

    check_both(with_member(&[Node::Unknown]), listed(UNKNOWN.into()));
    check_both(with_member(&[Node::Secret, text_asset("t")]), listed(secret(bare())));
    check_both(with_member(&[Node::Secret, Node::Unknown]), listed(secret(UNKNOWN.into())));
    check(
        with_member(&[Node::Depends(vec![A]), text_asset("t")]),
        listed(special(OUTPUT, [on_a(), ("value", bare())])),
        listed(bare()),
    );
    check(
        with_member(&[Node::Depends(vec![A]), Node::Unknown]),
        listed(special(OUTPUT, [on_a()])),
        listed(UNKNOWN.into()),
    );
    check_both(nodes([Node::List(2), archive_of(&[]), Node::Unknown]), {
        list([special(ARCHIVE, [("assets", map([]))]), UNKNOWN.into()])
    });
}

#[test]
fn any_marker_can_be_sent() {
    let value = Value::map([("k", Value::list([Value::unknown().secret()]))]);
    for marker in UNKNOWN_MARKERS {
        let encoded = Struct::encode_with_marker(value.view(), &names(), Drop, marker).unwrap();
        assert_eq!(transmit::<prost_types::Struct>(&encoded).fields["k"], list([secret(marker.into())]));
    }
}

#[test]
fn text_is_never_sent_as_an_unknown() {
    for marker in UNKNOWN_MARKERS {
        let id = Identity::Known(marker.into());
        for value in [
            marker.into(),
            Value::from(marker).secret(),
            Value::bytes(marker.into()),
            nodes([text_asset(marker)]),
            nodes([Node::Archive(Content::Path(marker.into()))]),
            Reference { urn: "urn:a".into(), id, package_version: String::new() }.into(),
        ] {
            assert_eq!(
                error(value),
                "`p` is a string that Pulumi reserves to mean an unknown value; change or encode it"
            );
        }
    }
}

#[test]
fn values_that_the_engine_would_misread_are_refused() {
    let reserved = "`p` has the key that Pulumi reserves for secrets, assets and references; rename that key";
    let cases = [
        (Value::map([(SIGNATURE, SECRET.into())]), reserved),
        (nodes([archive_of(&[SIGNATURE]), text_asset("t")]), reserved),
        (Value::map(["a", "b", "a"].map(|key| (key, Value::null()))), "`p.a` is given twice; remove one"),
        (f64::NAN.into(), "`p` is not a finite number; send it as a string"),
        (f64::NEG_INFINITY.into(), "`p` is not a finite number; send it as a string"),
        (EntityId(9).into(), "`p` refers to something that is not a registered resource"),
        (
            Reference { urn: String::new(), id: Identity::Unknown, package_version: String::new() }.into(),
            "`p` refers to something that is not a registered resource",
        ),
        (
            nodes([Node::Archive(Content::Text("t".into()))]),
            "`p` is an archive made of text; make it from a path, a URI or named members",
        ),
        (nodes([Node::Asset(Content::Path(String::new()))]), "`p` has an empty path or URI; say where its content is"),
        (
            // An unknown member must not hide from a preview what the update would refuse.
            nodes([archive_of(&["a", "b"]), Node::Unknown, Node::Text("t".into())]),
            "`p.b` is a string, but a member of an archive must be an asset or an archive",
        ),
    ];
    for (value, expected) in cases {
        assert_eq!(error(value), expected);
    }
}

#[test]
fn properties_must_be_a_bare_map() {
    let encode = |value: Value, dependencies| Struct::encode(value.view(), &names(), dependencies);
    let error = |value| encode(value, Keep).unwrap_err().to_string();
    assert_eq!(error(Value::null()), "the value is null, but must be a map");
    assert_eq!(error(Value::empty_map().secret()), "the value is a secret, but must be a map");
    assert_eq!(error(Value::empty_map().depending_on(vec![A])), "the value is an output, but must be a map");
    assert_eq!(encode(Value::empty_map().depending_on(vec![A]), Drop), Ok(Struct::default()));
}

#[test]
fn paths_are_safe_to_print() {
    let path = |value| error(value).strip_suffix(" is not a finite number; send it as a string").unwrap().to_owned();
    let under = |key: &str| Value::map([(key, f64::NAN.into())]);
    assert_eq!(path(Value::map([("env", Value::list([0.0, 1.0, f64::NAN]))])), "`p.env[2]`");
    assert_eq!(path(under("a.b")), r#"`p["a.b"]`"#);
    assert_eq!(path(under("\u{1b}[2J\n")), r#"`p["\u{1b}[2J\n"]`"#);
    assert_eq!(path(under(&"é".repeat(10_000))), format!("`p[\"{}...\"]`", "é".repeat(80)));
    assert_eq!(path(under("hunter2").secret().depending_on(vec![A])), "a part of the secret `p`");
}
