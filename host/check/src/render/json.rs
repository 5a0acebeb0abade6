//! A check's result as JSON, for tools.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Map, Value as Json, json};
use wardian_engine_mock::{Properties, provider_urn};
use wardian_report::printable;
use wardian_value::{Content, Node, Value, View};

use crate::Checked;
use crate::plan::PlannedResource;

/// Grows when a field is removed or changes its meaning. New fields may appear without that.
const VERSION: u32 = 1;

/// The key of an object that stands for a value that JSON cannot express.
const SPECIAL: &str = "$wardian";

/// Common readers of JSON refuse a document that nests 128 deep.
const MAX_DEPTH: usize = 100;

impl Checked {
    pub fn to_json(&self) -> String {
        let needs = self
            .needs
            .iter()
            .map(|need| json!({"grant": need.grant, "entry": self.text(&need.entry), "allowed": need.allowed}));
        let document = json!({
            "version": VERSION,
            "passed": self.passed(),
            "partial": self.is_partial(),
            "project": self.project,
            "stack": self.stack,
            "resources": Json::from_iter(self.plan.resources.iter().map(|planned| self.resource(planned))),
            "exports": self.properties(&self.plan.exports),
            "changes": self.compared.then(|| self.plan.counts()),
            "reports": Vec::from_iter(self.findings.iter().map(|finding| &finding.report)),
            "needs": Json::from_iter(needs),
            "log": self.log,
            "notes": self.notes,
        });
        // JSON does not escape all of the characters that a terminal acts on.
        let mut text = String::new();
        for character in format!("{document:#}\n").chars() {
            let is_safe =
                character.is_ascii() && character != '\x7f' || printable(&character.to_string()).starts_with(character);
            if is_safe {
                text.push(character);
            } else {
                text += &format!("\\u{:04x}", u32::from(character));
            }
        }
        text
    }

    fn text(&self, text: &str) -> Json {
        self.secrets.mask(text).into()
    }

    fn resource(&self, PlannedResource { resource, change, changed, former_urn, .. }: &PlannedResource) -> Json {
        let kind = match resource {
            _ if resource.external => "read",
            _ if resource.is_provider() => "provider",
            _ if resource.custom => "custom",
            _ if resource.remote => "remote",
            _ => "component",
        };
        let urn = |urn: &str| if urn.is_empty() { Json::Null } else { self.text(urn) };
        json!({
            "urn": urn(&resource.urn),
            "type": self.text(&resource.kind),
            "name": self.text(&resource.name),
            "kind": kind,
            "parent": urn(&resource.parent),
            "provider": urn(provider_urn(&resource.provider)),
            "dependencies": Json::from_iter(resource.dependencies.iter().map(|dependency| urn(dependency))),
            "protect": resource.protect,
            "inputs": self.properties(&resource.inputs),
            "change": self.compared.then_some(change),
            "changed": Json::from_iter(changed.iter().map(|key| self.text(key))),
            "formerUrn": former_urn.as_deref().map(urn),
        })
    }

    fn properties(&self, properties: &Properties) -> Json {
        self.entries(properties.iter().map(|(key, value)| (key, Value::view(value))), 0)
    }

    fn entries<'a>(&self, entries: impl Iterator<Item = (&'a String, View<'a>)>, depth: usize) -> Json {
        Map::from_iter(entries.map(|(key, value)| (self.secrets.mask(key), self.value(value, depth + 1)))).into()
    }

    fn value(&self, value: View, depth: usize) -> Json {
        let located = |kind: &str, content: &Content| match content {
            Content::Text(text) => json!({SPECIAL: kind, "text": self.text(text)}),
            Content::Path(path) => json!({SPECIAL: kind, "path": self.text(path)}),
            Content::Uri(uri) => json!({SPECIAL: kind, "uri": self.text(uri)}),
        };
        match value.root() {
            _ if depth > MAX_DEPTH => json!({SPECIAL: "too-deep"}),
            Node::Secret => json!({SPECIAL: "secret"}),
            Node::Text(text) => self.text(text),
            Node::List(_) => value.children().map(|item| self.value(item, depth + 1)).collect(),
            Node::Map(keys) => self.entries(keys.iter().zip(value.children()), depth),
            Node::Bytes(bytes) => json!({SPECIAL: "bytes", "base64": BASE64_STANDARD.encode(bytes)}),
            Node::Asset(content) => located("asset", content),
            Node::Archive(content) => located("archive", content),
            Node::ArchiveOf(names) => {
                json!({SPECIAL: "archive", "members": self.entries(names.iter().zip(value.children()), depth + 1)})
            }
            Node::Reference(reference) => json!({SPECIAL: "resource", "urn": self.text(&reference.urn)}),
            Node::Null | Node::Bool(_) | Node::Number(_) if let Ok(json) = value.to_json() => json,
            _ => json!({SPECIAL: "unknown"}),
        }
    }
}
