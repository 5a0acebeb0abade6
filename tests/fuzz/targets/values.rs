//! The value codec: whatever it accepts means the same at the other end, and no secret or unknown is lost on the way.

#![no_main]

use arbitrary::Unstructured;
use libfuzzer_sys::fuzz_target;
use prost::Message;
use wardian_fuzz::values::{tree, wire_map};
use wardian_proto::{Dependencies, Intern, Names, Struct, UrnTable};
use wardian_value::{Identity, Node, Value, View};

const WORDS: &[&str] = &["a", "b", "c", "urn:a", "urn:b", "/w==", "é"];

fuzz_target!(|bytes: &[u8]| {
    let Some((mode, bytes)) = bytes.split_first() else { return };
    let (mut input, mut names) = (Unstructured::new(bytes), UrnTable::default());
    let entities = ["urn:a", "urn:b"].map(|urn| names.intern(urn)).len() as u32;
    let value = match mode % 3 {
        0 => receive(bytes, &mut names),
        1 => wire_map(&mut input, WORDS).ok().and_then(|map| receive(&map.encode_to_vec(), &mut names)),
        _ => {
            let nodes = tree(&mut input, WORDS, entities).ok();
            nodes.map(|nodes| Value::map([("k", Value::from_nodes(nodes).unwrap())]))
        }
    };
    if let Some(value) = value {
        round_trip(&value, Dependencies::Keep, &mut names);
        round_trip(&value, Dependencies::Drop, &mut names);
    }
});

fn receive(bytes: &[u8], names: &mut UrnTable) -> Option<Value> {
    <Struct as Message>::decode(bytes).ok()?.decode(names).ok()
}

fn round_trip(value: &Value, dependencies: Dependencies, names: &mut UrnTable) {
    let Ok(sent) = Struct::encode(value.view(), names, dependencies) else { return };
    let mut bytes = sent.encode_to_vec();
    // prost stands for the engine, but takes no map that is nested more than 33 deep.
    match prost_types::Struct::decode(&bytes[..]) {
        Ok(parsed) => bytes = parsed.encode_to_vec(),
        Err(error) => assert!(error.to_string().contains("recursion limit"), "{error}"),
    }
    let received = receive(&bytes, names).unwrap_or_else(|| panic!("{value:?} is sent, and cannot be read"));
    assert_eq!(received, expected(value.view(), dependencies, names, false), "{value:?} with {dependencies:?}");
}

/// What the other end should get, worked out in the plainest way.
fn expected(value: View, dependencies: Dependencies, names: &UrnTable, member: bool) -> Value {
    let bare = value.unmarked();
    // What is said of an archive's member is said of the outermost archive.
    let said = match bare.root() {
        _ if member => &[],
        Node::ArchiveOf(_) => value.nodes(),
        _ => &value.nodes()[..=value.nodes().len() - bare.nodes().len()],
    };
    let child = |child| expected(child, dependencies, names, matches!(bare.root(), Node::ArchiveOf(_)));
    let leaf = |node| Value::from_nodes(vec![node]).unwrap();
    let mut result = match bare.root() {
        _ if said.contains(&Node::Unknown) => Value::unknown(),
        Node::List(_) => Value::list(bare.children().map(child)),
        Node::Map(keys) | Node::ArchiveOf(keys) => {
            let mut entries: Vec<_> = keys.iter().cloned().zip(bare.children().map(child)).collect();
            entries.sort_by(|a, b| a.0.cmp(&b.0));
            let mut nodes = Value::map(entries).into_nodes();
            if let (Node::ArchiveOf(_), Node::Map(keys)) = (bare.root(), &nodes[0]) {
                nodes[0] = Node::ArchiveOf(keys.clone());
            }
            Value::from_nodes(nodes).unwrap()
        }
        Node::Bytes(bytes) => str::from_utf8(bytes).map_or_else(|_| Value::bytes(bytes.clone()), Value::from),
        Node::Entity(entity) => names.reference(*entity).unwrap().into(),
        Node::Reference(reference) if reference.id == Identity::Known(String::new()) => {
            wardian_value::Reference { id: Identity::Unknown, ..(**reference).clone() }.into()
        }
        other => leaf(other.clone()),
    };
    if said.contains(&Node::Secret) {
        result = result.secret();
    }
    let resources = said.iter().flat_map(|node| match (node, dependencies) {
        (Node::Depends(resources), Dependencies::Keep) => resources.clone(),
        _ => Vec::new(),
    });
    result.depending_on(resources.collect())
}
