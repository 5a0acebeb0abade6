//! Structs for the objects whose fields differ in type.

use std::collections::BTreeMap;
use std::rc::Rc;

use wardian_rust_codegen::naming::{Words, distinct};

use super::Body;
use super::access::unknown_name;
use crate::diagnostic::Result;
use crate::rust::{self, Code, literal, path};
use crate::syntax::KeyValue;
use crate::typed::{Field, Record, Type, Typed};

impl Body<'_, '_> {
    /// A name that no other type in the module has.
    pub fn type_name(&mut self, preferred: &str) -> String {
        let names = Words::of(preferred).numbered().map(|words| words.pascal(&[]));
        let mut names = names.map(|name| if rust::is_taken(&name) { name + "Data" } else { name });
        names.find(|name| self.type_names.insert(name.clone())).unwrap_or_default()
    }

    /// The struct with these fields. Objects with the same fields share one struct.
    pub fn record_type(&mut self, preferred: &str, fields: BTreeMap<&str, Type>) -> Rc<Record> {
        let rust_names = distinct(&fields.keys().copied().collect::<Vec<_>>(), |words| words.snake(&[]));
        let fields: Vec<_> = fields
            .into_iter()
            .zip(rust_names)
            .map(|((name, ty), rust_name)| Field { name: name.into(), rust_name, ty })
            .collect();
        if let Some(known) = self.records.iter().find(|record| record.fields == fields) {
            return known.clone();
        }
        let name = self.type_name(preferred);
        let record = Rc::new(Record {
            path: format!("{}::{name}", self.module),
            holds_outputs: fields.iter().any(|field| field.ty.holds_outputs()),
            is_deserializable: fields.iter().all(|field| field.ty.is_deserializable()),
            depth: fields.iter().map(|field| field.ty.depth() + 1).max().unwrap_or(1),
            fields,
        });
        self.records.push(record.clone());
        record
    }

    /// An object of these fields, each with its comment.
    pub fn record(&mut self, fields: Vec<(&str, Typed, &[String])>) -> Result<Typed> {
        // Text is always a `String`, so that objects have the same type whether or not their text is a literal.
        let owned = |(name, value, comments): (_, Typed, _)| {
            let value = if value.ty == Type::Str { value.coerce(&Type::String)? } else { value.into_serializable() };
            Ok((name, (value, comments)))
        };
        let order: Vec<_> = fields.iter().map(|field| field.0).collect();
        let mut values = fields.into_iter().map(owned).collect::<Result<BTreeMap<&str, (Typed, &[String])>>>()?;
        let types = values.iter().map(|(name, (value, _))| (*name, value.ty.clone())).collect();
        let record = self.record_type(&self.record_name_hint.clone(), types);
        let rust_names: BTreeMap<_, _> =
            record.fields.iter().map(|field| (field.name.as_str(), field.rust_name.as_str())).collect();
        let field = |name| {
            values.remove(name).map(|(value, comments)| (rust_names[name], value.take().with_comments(comments)))
        };
        let code = Code::structure(&path(&record.path), order.into_iter().filter_map(field));
        Ok(Typed::owned(code, Type::Record(record)))
    }

    /// The `{key, value}` object that PCL's `entries` returns for each item.
    pub fn entry(&mut self, key: Typed, value: Typed) -> Result<Typed> {
        let record_name_hint = std::mem::replace(&mut self.record_name_hint, "entry".into());
        let entry = self.record(vec![("key", key, &[]), ("value", value, &[])]);
        self.record_name_hint = record_name_hint;
        entry
    }

    /// An object as a struct that exists already. An optional field may be left out.
    pub fn record_of(&mut self, record: &Rc<Record>, entries: &[KeyValue]) -> Result<Typed> {
        if let Some(extra) = entries.iter().find(|entry| record.fields.iter().all(|field| field.name != entry.name())) {
            let known = record.fields.iter().map(|field| &field.name);
            return Err(unknown_name("this object", "attribute", extra.name(), known).or_span(extra.key.span));
        }
        let mut awaits = Vec::new();
        let mut fields = Vec::new();
        for Field { name, rust_name, ty } in &record.fields {
            let value = match entries.iter().find(|entry| entry.name() == name) {
                Some(KeyValue { value, .. }) => {
                    self.lower_as(value, ty)?.hoist_awaits(&mut awaits).take().with_comments(&value.comments)
                }
                None => Typed::null().coerce(ty).map_err(|_| format!("this object needs `{name}`"))?.take(),
            };
            fields.push((rust_name.as_str(), value));
        }
        Ok(Typed::owned(Code::structure(&path(&record.path), fields), Type::Record(record.clone())).awaiting(awaits))
    }

    pub fn record_items(&self) -> Vec<Code> {
        let field = |Field { name, rust_name, ty }: &Field| {
            let mut lines = Vec::new();
            if name != rust_name {
                lines.push(Code::atom(format!("#[serde(rename = {})]", literal::text(name))));
            }
            lines.push(Code::atom(format!("pub {rust_name}: {},", ty.to_rust())));
            lines
        };
        let item = |record: &Rc<Record>| {
            let read =
                if record.is_deserializable { format!(", {}", path("serde::Deserialize")) } else { String::new() };
            let head = Code::atom(format!("pub struct {}", path(&record.path)));
            let derive = Code::atom(format!("#[derive(Clone, {}{read})]", path("serde::Serialize")));
            [derive, Code::item(head, "", record.fields.iter().flat_map(field)), Code::blank_line()]
        };
        self.records.iter().flat_map(item).collect()
    }
}
