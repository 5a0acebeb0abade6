//! Structs for the objects whose fields differ in type.

use std::collections::BTreeMap;
use std::rc::Rc;

use wardian_rust_codegen::naming::{Words, distinct};

use super::Body;
use super::access::missing;
use crate::diagnostic::Result;
use crate::rust::{self, Code, literal, path};
use crate::syntax::Entry;
use crate::typed::{Field, Record, Type, Typed};

impl Body<'_, '_> {
    /// A name that no other type in the module has.
    pub fn type_name(&mut self, wish: &str) -> String {
        let mut names = Words::of(wish)
            .numbered()
            .map(|words| words.pascal(&[]))
            .map(|name| if rust::is_taken(&name) { name + "Data" } else { name });
        names.find(|name| self.type_names.insert(name.clone())).unwrap_or_default()
    }

    /// The struct with these fields, which is the same for the same ones.
    pub fn record_type(&mut self, wish: &str, fields: BTreeMap<&str, Type>) -> Rc<Record> {
        let spellings = distinct(&fields.keys().copied().collect::<Vec<_>>(), |words| words.snake(&[]));
        let fields: Vec<_> = fields
            .into_iter()
            .zip(spellings)
            .map(|((name, of), spelling)| Field { name: name.into(), spelling, of })
            .collect();
        if let Some(known) = self.records.iter().find(|record| record.fields == fields) {
            return known.clone();
        }
        let name = self.type_name(wish);
        let record = Rc::new(Record {
            path: format!("{}::{name}", self.module),
            holds_outputs: fields.iter().any(|field| field.of.holds_outputs()),
            is_readable: fields.iter().all(|field| field.of.is_readable()),
            depth: fields.iter().map(|field| field.of.depth() + 1).max().unwrap_or(1),
            fields,
        });
        self.records.push(record.clone());
        record
    }

    /// An object of these fields, each with its comment.
    pub fn record(&mut self, fields: Vec<(&str, Typed, &[String])>) -> Result<Typed> {
        // Text is owned, so that objects which differ only in where theirs comes from have one type.
        let owned = |(name, value, notes): (_, Typed, _)| {
            let value = if value.of == Type::Str { value.coerce(&Type::String)? } else { value.sendable() };
            Ok((name, (value, notes)))
        };
        let order: Vec<_> = fields.iter().map(|field| field.0).collect();
        let mut values = fields.into_iter().map(owned).collect::<Result<BTreeMap<&str, (Typed, &[String])>>>()?;
        let record =
            self.record_type(&self.subject.clone(), values.iter().map(|(name, it)| (*name, it.0.of.clone())).collect());
        let spellings: BTreeMap<_, _> =
            record.fields.iter().map(|it| (it.name.as_str(), it.spelling.as_str())).collect();
        let field = |name| values.remove(name).map(|(value, notes)| (spellings[name], value.take().noted(notes)));
        let code = Code::structure(&path(&record.path), order.into_iter().filter_map(field));
        Ok(Typed::owned(code, Type::Record(record)))
    }

    /// What `entries` gives for each item.
    pub fn entry(&mut self, key: Typed, value: Typed) -> Result<Typed> {
        let subject = std::mem::replace(&mut self.subject, "entry".into());
        let entry = self.record(vec![("key", key, &[]), ("value", value, &[])]);
        self.subject = subject;
        entry
    }

    /// An object as a struct that exists already. An optional field may be left out.
    pub fn record_of(&mut self, record: &Rc<Record>, entries: &[Entry]) -> Result<Typed> {
        if let Some(extra) = entries.iter().find(|entry| record.fields.iter().all(|field| field.name != entry.name())) {
            return Err(missing("this object", "attribute", extra.name(), record.fields.iter().map(|it| &it.name))
                .near(extra.key.span));
        }
        let (mut waits, mut fields) = (Vec::new(), Vec::new());
        for Field { name, spelling, of } in &record.fields {
            let value = match entries.iter().find(|entry| entry.name() == name) {
                Some(Entry { value, .. }) => self.exactly(value, of)?.within(&mut waits).take().noted(&value.notes),
                None => Typed::null().coerce(of).map_err(|_| format!("this object needs `{name}`"))?.take(),
            };
            fields.push((spelling.as_str(), value));
        }
        Ok(Typed::owned(Code::structure(&path(&record.path), fields), Type::Record(record.clone())).after(waits))
    }

    pub fn record_items(&self) -> Vec<Code> {
        let field = |Field { name, spelling, of }: &Field| {
            let rename = (name != spelling).then(|| format!("#[serde(rename = {})]", literal::text(name)));
            rename.into_iter().chain([format!("pub {spelling}: {},", of.spelled())]).map(Code::atom)
        };
        let item = |record: &Rc<Record>| {
            let read = if record.is_readable { format!(", {}", path("serde::Deserialize")) } else { String::new() };
            let head = Code::atom(format!("pub struct {}", path(&record.path)));
            let derive = Code::atom(format!("#[derive(Clone, {}{read})]", path("serde::Serialize")));
            [derive, Code::item(head, "", record.fields.iter().flat_map(field)), Code::gap()]
        };
        self.records.iter().flat_map(item).collect()
    }
}
