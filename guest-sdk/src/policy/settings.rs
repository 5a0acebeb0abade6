//! A policy's settings as JSON Schema, which the engine holds the pack's configuration to.

use std::any::TypeId;

use crate::data::Data;
use crate::provider::{Field, Shape, described};
use crate::{Properties, object};

/// The schema of a struct. `open` has the structs that it lies in.
pub(super) fn object_schema(fields: Vec<Field>, open: &mut Vec<TypeId>) -> Properties {
    let required: Vec<_> = fields.iter().filter(|field| field.must_be_given()).map(|field| field.key).collect();
    let mut properties = Properties::new();
    for field in fields {
        let mut property = described(schema(&field.shape, open), field.docs);
        property.0.extend(field.default.map(|default| ("default".into(), default)));
        properties.0.insert(field.key.into(), Data::Map(property));
    }
    let mut schema = object! { "type" => "object", "properties" => properties };
    // Older drafts of JSON Schema allow no empty list here.
    if !required.is_empty() {
        schema.set("required", required);
    }
    schema
}

fn schema(shape: &Shape, open: &mut Vec<TypeId>) -> Properties {
    match shape {
        Shape::Primitive(name) => object! { "type" => name },
        Shape::Builtin(_) => object! {},
        Shape::List(item) => object! { "type" => "array", "items" => schema(item, open) },
        Shape::Map(item) => object! { "type" => "object", "additionalProperties" => schema(item, open) },
        Shape::Optional(inner) | Shape::Output(inner) => schema(inner, open),
        Shape::Enum(_, cases) => {
            object! { "type" => "string", "enum" => Vec::from_iter(cases.iter().map(|it| it.value)) }
        }
        // Below the point where a struct contains itself, it is checked only when it is read.
        Shape::Object(named, _) if open.contains(&named.id) => object! { "type" => "object" },
        Shape::Object(named, fields) => {
            open.push(named.id);
            let schema = object_schema(fields(), open);
            open.pop();
            schema
        }
    }
}
