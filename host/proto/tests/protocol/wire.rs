//! Wire values built with prost's own types, so that the codec is checked against something other than itself.

use prost::Message;
use prost_types::value::Kind;
use wardian_proto::{DecodeError, Dependencies, EncodeError, Intern, Struct, UrnTable, WireValue};
use wardian_value::{EntityId, Node, Value};

pub type Wire = prost_types::Value;

pub const SIGNATURE: &str = "4dabf18193072939515e22adb298388d";
pub const SECRET: &str = "1b47061264138c4ac30d75fd1eb44270";
pub const ASSET: &str = "c44067f5952c0a294b673a41bacd8c17";
pub const ARCHIVE: &str = "0def7320c3a5731c473e5ecbe6d01bc7";
pub const REFERENCE: &str = "5cf8f73096256a8f31e491e813e4eb8e";
pub const OUTPUT: &str = "d0e6a833031e9bbcd3f4e8bde6ca49a4";
pub const BYTES: &str = "803fd3297a5875dc03ca845dda5d2a98";

pub const A: EntityId = EntityId(0);
pub const B: EntityId = EntityId(1);

/// Knows [`A`] as `urn:a` and [`B`] as `urn:b`.
pub fn names() -> UrnTable {
    let mut names = UrnTable::default();
    assert_eq!([names.intern("urn:a"), names.intern("urn:b")], [A, B]);
    names
}

pub fn null() -> Wire {
    Kind::NullValue(0).into()
}

pub fn list(items: impl IntoIterator<Item = impl Into<Wire>>) -> Wire {
    Kind::ListValue(prost_types::ListValue { values: items.into_iter().map(Into::into).collect() }).into()
}

pub fn map<'a>(entries: impl IntoIterator<Item = (&'a str, Wire)>) -> Wire {
    Kind::StructValue(fields(entries)).into()
}

fn fields<'a>(entries: impl IntoIterator<Item = (&'a str, Wire)>) -> prost_types::Struct {
    prost_types::Struct { fields: entries.into_iter().map(|(key, value)| (key.to_owned(), value)).collect() }
}

pub fn special<'a>(kind: &str, entries: impl IntoIterator<Item = (&'a str, Wire)>) -> Wire {
    map(entries.into_iter().chain([(SIGNATURE, kind.into())]))
}

pub fn secret(value: Wire) -> Wire {
    special(SECRET, [("value", value)])
}

pub fn nodes(nodes: impl IntoIterator<Item = Node>) -> Value {
    Value::from_nodes(nodes.into_iter().collect()).unwrap()
}

/// Sends a message, and receives it as another type.
pub fn transmit<To: Message + Default>(message: &impl Message) -> To {
    let bytes = message.encode_to_vec();
    assert_eq!(bytes.len(), message.encoded_len());
    To::decode(bytes.as_slice()).unwrap()
}

pub fn decode(wire: &Wire) -> Result<Value, DecodeError> {
    transmit::<WireValue>(wire).decode(&mut names())
}

pub fn encode(value: &Value, dependencies: Dependencies) -> Result<Wire, EncodeError> {
    WireValue::encode(value.view(), &names(), dependencies).map(|encoded| transmit(&encoded))
}

pub fn properties<'a>(entries: impl IntoIterator<Item = (&'a str, Wire)>) -> Struct {
    transmit(&fields(entries))
}

/// A length-delimited field, for bytes that prost would not write.
pub fn field(number: u32, body: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    prost::encoding::bytes::encode(number, &body.to_vec(), &mut bytes);
    bytes
}

/// One entry of a `Struct`.
pub fn entry(key: &str, value: &[u8]) -> Vec<u8> {
    field(1, &[field(1, key.as_bytes()), field(2, value)].concat())
}
