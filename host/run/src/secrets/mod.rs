//! The secret texts that a run has seen. They are masked in all that the run shows, and marked secret in all that it
//! has the engine store.

mod catalog;
mod escapes;
mod guard;
mod index;
mod mask;
mod raw;
mod withhold;

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use wardian_report::Vocabulary;
use wardian_value::{Content, EntityId, Node, Value, View};

use self::catalog::{Catalog, CopyPolicy, Exemption, SecretClass};
pub use self::mask::Masker;
use self::raw::Exposure;
use self::withhold::Withholder;
use crate::assignment::Assignment;
use crate::driver::Settings;

/// The approximate bytes that it takes to remember that one entity has one secret in the clear.
const REVEALED_BYTES: usize = 16;

#[derive(Default)]
pub(crate) struct Secrets {
    masker: Masker,
    catalog: Catalog,
    /// The secrets, by their IDs in the catalog, that each entity was allowed to have in the clear.
    revealed: HashMap<EntityId, BTreeSet<u32>>,
    revealed_count: usize,
    exposure: Exposure,
    /// False for an [`Assignment::Question`], whose exports are its answer and are not stored.
    guards_exports: bool,
    withholder: Option<Box<Withholder>>,
    vocabulary: &'static Vocabulary,
}

impl Secrets {
    pub fn in_config(settings: &Settings) -> Self {
        let guards_exports = !matches!(settings.assignment, Some(Assignment::Question(_)));
        let mut secrets = Self { guards_exports, vocabulary: settings.vocabulary, ..Self::default() };
        if let Some(stored) = &settings.withheld_secrets {
            secrets.withhold(stored);
        }
        for (key, text) in &settings.config {
            if !settings.secret_keys.contains(key) {
                secrets.learn_public(text);
            }
        }
        for (text, is_encrypted) in &settings.secret_parts {
            if !is_encrypted {
                secrets.learn_public(text);
            }
        }
        secrets.learn_public(&settings.project);
        secrets.learn_public(&settings.stack);
        for text in settings.secret_keys.iter().filter_map(|key| settings.config.get(key)) {
            secrets.conceal(&[Node::Text(text.clone())]);
            for part in json_nodes(text) {
                let is_encrypted = |text: Cow<str>| settings.secret_parts.get(&*text) == Some(&true);
                let class =
                    if content_of(&part).is_some_and(is_encrypted) { SecretClass::Whole } else { SecretClass::Part };
                secrets.declare(&[part], class, CopyPolicy::Secret);
            }
        }
        secrets
    }

    fn withhold(&mut self, stored: &[String]) {
        let withholder = self.withholder.get_or_insert_default();
        for node in stored.iter().flat_map(|json| json_nodes(json)) {
            if let Some(text) = content_of(&node) {
                withholder.add_stored(&text);
                self.masker.add(&text);
            }
        }
    }

    /// Whether the guest gets stored secrets as unknowns.
    pub(crate) fn withholds(&self) -> bool {
        self.withholder.is_some()
    }

    /// The approximate size in memory.
    pub(crate) fn bytes(&self) -> u64 {
        let withheld = self.withholder.as_ref().map_or(0, |withholder| withholder.bytes());
        let revealed = (self.revealed_count * REVEALED_BYTES) as u64;
        self.masker.bytes() + self.catalog.bytes() + self.exposure.bytes() + revealed + withheld
    }

    /// Secrets that overlap become one mask, so that no part of either shows.
    pub fn mask(&self, text: &str) -> String {
        self.masker.mask(text)
    }

    /// Learns from a value that comes from outside, and returns the value as the guest may see it.
    pub(crate) fn receive(&mut self, value: Value) -> Value {
        self.learn(value.view());
        for text in value.view().nodes_in_the_clear().filter_map(content_of) {
            self.catalog.note_clear(&text);
        }
        match &self.withholder {
            Some(withholder) => withholder.withhold(value.view()),
            None => value,
        }
    }

    /// Remembers the secret parts of a value from the engine.
    pub fn learn(&mut self, value: View) {
        for secret in value.secrets() {
            for (text, class) in classified(secret) {
                self.masker.add(&text);
                self.catalog.add(&text, class);
            }
        }
    }

    /// Remembers a result that is about to be made secret only because an argument was.
    pub(crate) fn learn_derived(&mut self, result: View) {
        self.learn(result);
        for text in result.nodes().iter().filter_map(content_of) {
            self.catalog.add(&text, SecretClass::Part);
        }
    }

    /// Remembers a secret in a stored state, which is JSON text.
    pub(crate) fn learn_json(&mut self, json: &str) {
        if let Ok(value) = Value::from_json_text(json.as_bytes()) {
            self.learn(value.secret().view());
        }
    }

    /// Remembers a text that is in the clear in the stack's file or its state.
    pub(crate) fn learn_public(&mut self, text: &str) {
        self.catalog.exempt(text, Exemption::Public);
    }

    /// Remembers the secret parts of a value from the guest. The guest may have computed them from anything, so none is
    /// classed as a whole secret.
    pub(crate) fn learn_sent(&mut self, value: View) {
        if let Some(withholder) = &mut self.withholder {
            withholder.add_supplied(value.nodes());
        }
        for secret in value.secrets() {
            for (text, class) in classified(secret) {
                self.masker.add(&text);
                match class {
                    SecretClass::Whole => self.catalog.add(&text, SecretClass::Part),
                    SecretClass::Part => self.catalog.exempt(&text, Exemption::Sent),
                }
            }
        }
    }

    /// Remembers nodes that the program calls secret. A value of a single node is a whole secret.
    pub(crate) fn conceal(&mut self, nodes: &[Node]) {
        let (nodes, copies) = match nodes {
            [Node::Depends(_), nodes @ ..] => (nodes, CopyPolicy::AsGiven),
            _ => (nodes, CopyPolicy::Secret),
        };
        let class = if nodes.len() == 1 { SecretClass::Whole } else { SecretClass::Part };
        self.declare(nodes, class, copies);
    }

    fn declare(&mut self, nodes: &[Node], class: SecretClass, copies: CopyPolicy) {
        if let Some(withholder) = &mut self.withholder {
            withholder.add_supplied(nodes);
        }
        for text in nodes.iter().filter_map(content_of) {
            self.masker.add(&text);
            self.catalog.declare(&text, class, copies);
        }
    }
}

/// The texts inside a secret. A text that is directly under a secret mark is a whole secret, and any other is a part.
fn classified(secret: View<'_>) -> impl Iterator<Item = (Cow<'_, str>, SecretClass)> {
    let mut next_class = SecretClass::Whole;
    secret.nodes().iter().filter_map(move |node| {
        let class = next_class;
        next_class = match node {
            Node::Secret => SecretClass::Whole,
            Node::Depends(_) => class,
            _ => SecretClass::Part,
        };
        Some((content_of(node)?, class))
    })
}

/// The nodes of a JSON text, or an empty list if the text is not JSON.
fn json_nodes(text: &str) -> Vec<Node> {
    Value::from_json_text(text.as_bytes()).map(Value::into_nodes).unwrap_or_default()
}

/// The text of a string, a number or an asset.
fn content_of(node: &Node) -> Option<Cow<'_, str>> {
    match node {
        Node::Text(text) | Node::Asset(Content::Text(text)) => Some(text.into()),
        Node::Bytes(bytes) => Some(String::from_utf8_lossy(bytes)),
        Node::Number(number) => Some(number.to_string().into()),
        _ => None,
    }
}

/// Every text in a node that is stored with it: its content, its keys, or its path or URI.
fn texts_of(node: &Node) -> impl Iterator<Item = Cow<'_, str>> {
    let others = match node {
        Node::Map(keys) | Node::ArchiveOf(keys) => keys.as_slice(),
        Node::Asset(Content::Path(place) | Content::Uri(place))
        | Node::Archive(Content::Path(place) | Content::Uri(place)) => std::slice::from_ref(place),
        _ => &[],
    };
    content_of(node).into_iter().chain(others.iter().map(Cow::from))
}
