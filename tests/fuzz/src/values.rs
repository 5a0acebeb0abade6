//! Values, as a guest or an engine might send them.

use arbitrary::{Result, Unstructured};
use prost_types::value::Kind;
use wardian_proto::UNKNOWN_MARKERS;
use wardian_value::{Content, EntityId, Identity, Node, Reference};

/// The key that marks a special value on the wire.
const SIGNATURE_KEY: &str = "4dabf18193072939515e22adb298388d";

const SIGNATURES: &[&str] = &[
    "1b47061264138c4ac30d75fd1eb44270",
    "c44067f5952c0a294b673a41bacd8c17",
    "0def7320c3a5731c473e5ecbe6d01bc7",
    "5cf8f73096256a8f31e491e813e4eb8e",
    "d0e6a833031e9bbcd3f4e8bde6ca49a4",
    "803fd3297a5875dc03ca845dda5d2a98",
];

const FIELDS: &[&str] =
    &["", "value", "secret", "dependencies", "assets", "path", "uri", "text", "hash", "urn", "id", "packageVersion"];

/// Deeper values would only overflow the stacks of the models that they are compared with.
const DEEPEST: usize = 24;

/// One of `words`, something that the wire reserves, or any text.
pub fn text(input: &mut Unstructured, words: &[&str]) -> Result<String> {
    Ok(match input.int_in_range(0..=15)? {
        0..=10 => input.choose(words)?,
        11 => input.choose(FIELDS)?,
        12 => input.choose(&UNKNOWN_MARKERS)?,
        13 => SIGNATURE_KEY,
        _ => {
            let length = input.int_in_range(0..=12)?.min(input.len());
            return Ok(String::from_utf8_lossy(input.bytes(length)?).into_owned());
        }
    }
    .into())
}

/// At most `most` things.
pub fn some<T>(
    input: &mut Unstructured,
    most: u8,
    mut one: impl FnMut(&mut Unstructured) -> Result<T>,
) -> Result<Vec<T>> {
    (0..input.int_in_range(0..=most)?).map(|_| one(input)).collect()
}

/// The nodes of one tree, which names entities below `entities`.
pub fn tree(input: &mut Unstructured, words: &[&str], entities: u32) -> Result<Vec<Node>> {
    let (mut nodes, mut open) = (Vec::new(), vec![1]);
    while let Some(left) = open.last_mut() {
        *left -= 1;
        let node = if open.len() < DEEPEST { node(input, words, entities)? } else { Node::Null };
        open.push(node.arity());
        while open.pop_if(|left| *left == 0).is_some() {}
        nodes.push(node);
    }
    Ok(nodes)
}

fn node(input: &mut Unstructured, words: &[&str], entities: u32) -> Result<Node> {
    let text = |input: &mut Unstructured| text(input, words);
    let entity = |input: &mut Unstructured| input.int_in_range(0..=entities.saturating_sub(1)).map(EntityId);
    let content = |input: &mut Unstructured| {
        let kind = *input.choose(&[Content::Text, Content::Path, Content::Uri])?;
        text(input).map(kind)
    };
    Ok(match input.int_in_range(0..=14)? {
        0 => Node::Null,
        1 => Node::Bool(input.arbitrary()?),
        2 => Node::Number(if input.arbitrary()? { input.arbitrary()? } else { input.arbitrary::<i8>()?.into() }),
        3 => Node::Text(text(input)?),
        4 => Node::Bytes(some(input, 4, |input| input.arbitrary())?),
        5 => Node::List(input.int_in_range(0..=3)?),
        6 => Node::Map(some(input, 3, text)?),
        7 => Node::Secret,
        8 => Node::Depends(some(input, 2, entity)?),
        9 => Node::Unknown,
        10 => Node::Asset(content(input)?),
        11 => Node::Archive(content(input)?),
        12 => Node::ArchiveOf(some(input, 3, text)?),
        13 => Node::Entity(entity(input)?),
        _ => {
            let known = Identity::Known(text(input)?);
            let id = input.choose(&[known, Identity::Absent, Identity::Unknown])?.clone();
            Node::Reference(Box::new(Reference { urn: text(input)?, id, package_version: text(input)? }))
        }
    })
}

/// A protobuf map, in which special values are frequent and often malformed.
pub fn wire_map(input: &mut Unstructured, words: &[&str]) -> Result<prost_types::Struct> {
    fields(input, words, 0)
}

fn fields(input: &mut Unstructured, words: &[&str], depth: usize) -> Result<prost_types::Struct> {
    let fields = some(input, 4, |input| Ok((text(input, words)?, wire(input, words, depth + 1)?)))?;
    Ok(prost_types::Struct { fields: fields.into_iter().collect() })
}

fn wire(input: &mut Unstructured, words: &[&str], depth: usize) -> Result<prost_types::Value> {
    let kind = match input.int_in_range(0..=if depth < DEEPEST { 8 } else { 4 })? {
        0 => return Ok(prost_types::Value::default()),
        1 => Kind::NullValue(0),
        2 => Kind::BoolValue(input.arbitrary()?),
        3 => Kind::NumberValue(input.arbitrary::<i8>()?.into()),
        4 => Kind::StringValue(text(input, words)?),
        5 => Kind::ListValue(prost_types::ListValue { values: some(input, 3, |input| wire(input, words, depth + 1))? }),
        6 => Kind::StructValue(fields(input, words, depth)?),
        _ => {
            let signature = (SIGNATURE_KEY.to_owned(), (*input.choose(SIGNATURES)?).into());
            let field = |input: &mut Unstructured| Ok((text(input, FIELDS)?, wire(input, words, depth + 1)?));
            let fields = some(input, 3, field)?.into_iter().chain([signature]).collect();
            Kind::StructValue(prost_types::Struct { fields })
        }
    };
    Ok(kind.into())
}
