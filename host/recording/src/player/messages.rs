//! Finds the first field in which two messages of Pulumi's protocol differ. It goes by the protocol's descriptors, so
//! no field is overlooked.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap};

use prost::Message;
use prost::encoding::{self, DecodeContext, WireType};
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{DescriptorProto, FieldDescriptorProto, FileDescriptorSet};
use wardian_proto::{FILE_DESCRIPTOR_SET, Struct, UrnTable, WireValue};
use wardian_value::Value;

use super::values::{self, ValueDifference};

/// How a call differs from the recorded call.
pub struct Change {
    pub field: String,
    /// Only a value says which of its parts are secret, so nothing else is ever shown.
    pub value: Option<Box<ValueDifference>>,
}

impl Change {
    pub fn of(field: &str) -> Self {
        Self { field: field.into(), value: None }
    }
}

/// The fields of every message, by its full name. A program that has not changed never needs them.
#[derive(Default)]
pub struct Descriptors(OnceCell<HashMap<String, Vec<FieldDescriptorProto>>>);

impl Descriptors {
    pub fn compare(&self, message: &str, recorded: &[u8], found: &[u8]) -> Option<Change> {
        self.compare_as(&format!(".pulumirpc.{message}"), recorded, found)
    }

    fn compare_as(&self, message: &str, recorded: &[u8], found: &[u8]) -> Option<Change> {
        match message {
            _ if recorded == found => None,
            // A line may move, and a callback's token counts all that was declared before it.
            ".pulumirpc.SourcePosition" | ".pulumirpc.StackTrace" | ".pulumirpc.Callback" => None,
            ".google.protobuf.Struct" => compare_values(recorded, found, |bytes, names| {
                <Struct as Message>::decode(bytes).ok()?.decode(names).ok()
            }),
            ".google.protobuf.Value" => compare_values(recorded, found, |bytes, names| {
                <WireValue as Message>::decode(bytes).ok()?.decode(names).ok()
            }),
            _ => self.compare_fields(message, recorded, found),
        }
    }

    fn compare_fields(&self, message: &str, recorded: &[u8], found: &[u8]) -> Option<Change> {
        let (Some(mut recorded), Some(mut found)) = (fields(recorded), fields(found)) else {
            return Some(Change::of(""));
        };
        for field in self.0.get_or_init(read_descriptors).get(message)? {
            // These fields say what the host understands, which grows with its releases.
            if field.name().starts_with("accept") || field.name().starts_with("supports") {
                continue;
            }
            let old = recorded.remove(&field.number()).unwrap_or_default();
            let new = found.remove(&field.number()).unwrap_or_default();
            if let Some(mut change) = self.compare_field(field, &old, &new) {
                if change.field.is_empty() {
                    change.field = field.json_name().into();
                }
                return Some(change);
            }
        }
        None
    }

    fn compare_field(&self, field: &FieldDescriptorProto, recorded: &[&[u8]], found: &[&[u8]]) -> Option<Change> {
        match (field.r#type(), field.label()) {
            (Type::Message, Label::Repeated) if recorded.len() == found.len() => {
                let mut pairs = recorded.iter().zip(found);
                let differs = pairs.any(|(old, new)| self.compare_as(field.type_name(), old, new).is_some());
                if differs { Some(Change::of("")) } else { None }
            }
            (Type::Message, Label::Optional) => {
                let old = recorded.last().copied().unwrap_or_default();
                let new = found.last().copied().unwrap_or_default();
                self.compare_as(field.type_name(), old, new)
            }
            _ if recorded != found => Some(Change::of("")),
            _ => None,
        }
    }
}

fn read_descriptors() -> HashMap<String, Vec<FieldDescriptorProto>> {
    let files = FileDescriptorSet::decode(FILE_DESCRIPTOR_SET).expect("the descriptors were made by the build").file;
    let mut pending: Vec<(String, DescriptorProto)> = Vec::new();
    for file in files {
        let package = format!(".{}", file.package());
        pending.extend(file.message_type.into_iter().map(|message| (package.clone(), message)));
    }
    let mut messages = HashMap::new();
    while let Some((scope, message)) = pending.pop() {
        let name = format!("{scope}.{}", message.name());
        pending.extend(message.nested_type.into_iter().map(|nested| (name.clone(), nested)));
        messages.insert(name, message.field);
    }
    messages
}

fn compare_values(recorded: &[u8], found: &[u8], decode: fn(&[u8], &mut UrnTable) -> Option<Value>) -> Option<Change> {
    let mut names = UrnTable::default();
    let (Some(recorded), Some(found)) = (decode(recorded, &mut names), decode(found, &mut names)) else {
        return Some(Change::of(""));
    };
    let difference = values::compare(recorded.view(), found.view())?;
    Some(Change { field: String::new(), value: Some(Box::new(difference)) })
}

/// The bytes of each occurrence of each field.
fn fields(mut bytes: &[u8]) -> Option<BTreeMap<i32, Vec<&[u8]>>> {
    let mut fields = BTreeMap::<_, Vec<_>>::new();
    while !bytes.is_empty() {
        let (number, wire_type) = encoding::decode_key(&mut bytes).ok()?;
        let mut field = bytes;
        encoding::skip_field(wire_type, number, &mut bytes, DecodeContext::default()).ok()?;
        if wire_type == WireType::LengthDelimited {
            encoding::decode_varint(&mut field).ok()?;
        }
        fields.entry(number as i32).or_default().push(&field[..field.len() - bytes.len()]);
    }
    Some(fields)
}
