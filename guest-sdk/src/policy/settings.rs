//! A policy's settings as JSON Schema, against which the engine validates the pack's configuration.

use std::any::TypeId;

use crate::data::Data;
use crate::provider::{Field, Shape, with_description};
use crate::{Properties, object};

/// The schema of a struct. `ancestors` lists the structs that enclose it.
pub(super) fn object_schema(fields: Vec<Field>, ancestors: &mut Vec<TypeId>) -> Properties {
    let required: Vec<_> = fields.iter().filter(|field| field.must_be_given()).map(|field| field.key).collect();
    let mut properties = Properties::new();
    for field in fields {
        let mut property = with_description(schema(&field.shape, ancestors), field.docs);
        if let Some(default) = field.default {
            property.0.insert("default".into(), default);
        }
        properties.0.insert(field.key.into(), Data::Map(property));
    }
    let mut schema = object! { "type" => "object", "properties" => properties };
    // Older drafts of JSON Schema allow no empty list here.
    if !required.is_empty() {
        schema.set("required", required);
    }
    schema
}

fn schema(shape: &Shape, ancestors: &mut Vec<TypeId>) -> Properties {
    match shape {
        Shape::Primitive(name) => object! { "type" => name },
        Shape::Builtin(_) => object! {},
        Shape::List(item) => object! { "type" => "array", "items" => schema(item, ancestors) },
        Shape::Map(item) => object! { "type" => "object", "additionalProperties" => schema(item, ancestors) },
        Shape::Optional(inner) | Shape::Output(inner) => schema(inner, ancestors),
        Shape::Enum(_, cases) => {
            object! { "type" => "string", "enum" => Vec::from_iter(cases.iter().map(|case| case.value)) }
        }
        // Where a struct contains itself, the schema stops. The nested value is checked only when it is read.
        Shape::Object(named, _) if ancestors.contains(&named.id) => object! { "type" => "object" },
        Shape::Object(named, fields) => {
            ancestors.push(named.id);
            let schema = object_schema(fields(), ancestors);
            ancestors.pop();
            schema
        }
    }
}
