//! Keeps secrets from being stored in the clear, when a guest sends their text without its mark.
//!
//! A value that holds a secret's text is made secret. A name or an option cannot be, so one that holds a secret is
//! refused. The guest lists under `plain` the texts that its program has made plain on purpose.

use std::collections::BTreeSet;

use wardian_report::Vocabulary;
use wardian_value::View;

use super::catalog::{Catalog, Class, Exemption, Secret};
use super::index::Effort;
use super::{Secrets, texts_of};
use crate::contract::{EntityId, Node, QueryKind, Value};
use crate::entity::{Entity, Subject};
use crate::failure::Flaw;

/// The key, among a draft's options or in a callback's answer, of the texts that are plain on purpose.
const PLAIN: &str = "plain";

/// The option by which a guest says that its program chose a draft's names before it could have had any secret.
const OWN_NAMES: &str = "ownNames";

/// The options that hold the names of properties.
const PROPERTY_OPTIONS: [&str; 4] = ["additionalSecretOutputs", "hideDiffs", "ignoreChanges", "replaceOnChanges"];

/// The engine's own resources and functions read their inputs as names and URNs.
const ENGINES_OWN: &str = "pulumi:pulumi:";

/// The search of one draft or answer.
struct Search<'a> {
    catalog: &'a Catalog,
    vocabulary: &'static Vocabulary,
    effort: Effort,
    /// The IDs of the secrets that may be in the clear here.
    revealed: BTreeSet<u32>,
    /// The texts that were made secret.
    marked: Vec<String>,
    /// A name that is like a secret is so by chance, and tells nothing of it.
    has_own_names: bool,
}

impl Secrets {
    /// Gives a draft's inputs and options as they may be sent.
    pub(crate) fn guard_draft(
        &mut self,
        id: EntityId,
        entity: &Entity,
        inputs: Value,
        options: Value,
    ) -> Result<(Value, Value), Flaw> {
        let (plain, options) = take(options, PLAIN);
        let (own_names, options) = take(options, OWN_NAMES);
        if self.catalog.is_empty() {
            return Ok((inputs, options));
        }
        let mut search = Search::new(&self.catalog, self.vocabulary, [inputs.view(), options.view(), plain.view()]);
        search.reveal(plain.view());
        search.has_own_names = *own_names.view().root() == Node::Bool(true);
        // What a resource was given in the clear comes back in its outputs.
        let sources = BTreeSet::from_iter(inputs.view().entities().chain(options.view().entities()));
        search.revealed.extend(sources.iter().filter_map(|source| self.revealed.get(source)).flatten());

        let guarded = match &entity.subject {
            Subject::Resource(resource) => {
                search.check_name("its name", &resource.name)?;
                let options = search.guard_options(options.view())?;
                let is_the_engines = resource.type_token.starts_with(ENGINES_OWN);
                (if is_the_engines { inputs } else { search.guard_inputs(inputs.view())? }, options)
            }
            // A provider may store a method's arguments, and may encode a function's in its result.
            Subject::Query(query) if query.kind != QueryKind::Host && !query.token.starts_with(ENGINES_OWN) => {
                (search.guard_inputs(inputs.view())?, options)
            }
            Subject::Export { name, .. } if self.guards_exports => {
                search.check_name("its name", name)?;
                (search.mark(inputs.view()), options)
            }
            Subject::Callback(callback) => {
                search.check_name("its name", &callback.name)?;
                (inputs, options)
            }
            _ => (inputs, options),
        };
        let Search { revealed, marked, .. } = search;
        self.note_marked(marked);
        if !revealed.is_empty() {
            self.revealed_count += revealed.len();
            self.revealed.insert(id, revealed);
        }
        Ok(guarded)
    }

    /// Gives a callback's answer as it may be sent. `given` is what the engine gave it, if it is a transform.
    pub(crate) fn guard_answer(&mut self, given: Option<View>, answer: Value) -> Result<Value, Flaw> {
        let (plain, answer) = take(answer, PLAIN);
        let Some(given) = given.filter(|_| !self.catalog.is_empty()) else { return Ok(answer) };
        let mut search = Search::new(&self.catalog, self.vocabulary, [given, answer.view(), plain.view()]);
        search.reveal(plain.view());
        // What came in the clear has passed this guard already, or is a remote component's own affair.
        search.reveal(given.replacing(|node, _| (*node == Node::Secret).then(Value::null)).view());
        let mut guarded = Vec::new();
        for (key, value) in answer.view().entries() {
            let value = match key {
                "inputs" => search.guard_inputs(value)?,
                "options" => search.guard_options(value)?,
                _ => value.to_value(),
            };
            guarded.push((key, value));
        }
        let marked = search.marked;
        self.note_marked(marked);
        Ok(Value::map(guarded))
    }

    /// The engine repeats these as secrets, and they are no more so than the secret inside each.
    fn note_marked(&mut self, texts: Vec<String>) {
        for text in texts {
            self.catalog.exempt(&text, Exemption::Sent);
        }
    }
}

/// Splits an entry off a map. It is null if there is none.
fn take(map: Value, wanted: &str) -> (Value, Value) {
    let Some(taken) = map.view().get(wanted) else { return (Value::null(), map) };
    let others = map.view().entries().filter(|(key, _)| *key != wanted);
    (taken.to_value(), Value::map(others.map(|(key, value)| (key, value.to_value()))))
}

impl<'a> Search<'a> {
    fn new(catalog: &'a Catalog, vocabulary: &'static Vocabulary, searched: [View; 3]) -> Self {
        let effort = Effort::for_bytes(searched.into_iter().map(View::size).sum());
        Self { catalog, vocabulary, effort, revealed: BTreeSet::new(), marked: Vec::new(), has_own_names: false }
    }

    /// Lets every secret whose text is in this value stay in the clear.
    fn reveal(&mut self, value: View) {
        for text in value.nodes().iter().flat_map(texts_of) {
            self.catalog.is_within(text.as_bytes(), &mut self.effort, |secret| {
                self.revealed.insert(secret.id);
                false
            });
        }
    }

    fn holds_secret(&mut self, node: &Node) -> bool {
        texts_of(node).any(|text| {
            let copied = self.catalog.plain_copy_of(&text);
            let is_hidden = |secret: Secret| !self.revealed.contains(&secret.id) && Some(secret.id) != copied;
            self.catalog.is_within(text.as_bytes(), &mut self.effort, is_hidden)
        })
    }

    fn check_name(&mut self, what: &str, name: &str) -> Result<(), Flaw> {
        if self.has_own_names { Ok(()) } else { self.check_text(what, name) }
    }

    /// Checks a text that Pulumi stores in the clear. `what` is the subject of the error's sentence.
    fn check_text(&mut self, what: &str, name: &str) -> Result<(), Flaw> {
        let is_refused = |secret: Secret| secret.class == Class::Whole && !self.revealed.contains(&secret.id);
        if self.catalog.is_within(name.as_bytes(), &mut self.effort, is_refused) {
            let to_plain = self.vocabulary.to_plain;
            let help = format!(
                "Pulumi stores that in the clear: use another text, or {to_plain} if this one need not be secret"
            );
            return Err(Flaw::invalid(format!("{what} holds the text of a secret"), help));
        }
        Ok(())
    }

    /// Makes each smallest part secret that holds a secret's text. For a key, that is its map.
    fn mark(&mut self, value: View) -> Value {
        value.replacing(|node, part| {
            if *node == Node::Secret {
                return Some(part().to_value());
            }
            if !self.holds_secret(node) {
                return None;
            }
            self.marked.extend(part().nodes().iter().flat_map(texts_of).map(String::from));
            Some(part().to_value().secret())
        })
    }

    fn guard_inputs(&mut self, inputs: View) -> Result<Value, Flaw> {
        self.guard_entries(inputs, |search, key, value| {
            search.check_name("the name of an input", key)?;
            Ok(search.mark(value))
        })
    }

    fn guard_options(&mut self, options: View) -> Result<Value, Flaw> {
        self.guard_entries(options, |search, key, value| {
            match key {
                "replacementTrigger" => return Ok(search.mark(value)),
                // Only the resources that these values came from are sent.
                "dependsOn" => {}
                _ if search.has_own_names && PROPERTY_OPTIONS.contains(&key) => {}
                _ => {
                    for text in value.nodes().iter().flat_map(texts_of) {
                        search.check_text(&format!("option `{key:.100}`"), &text)?;
                    }
                }
            }
            Ok(value.to_value())
        })
    }

    /// Anything but a map is left as it is, to be refused when it is read.
    fn guard_entries(
        &mut self,
        map: View,
        guard: impl Fn(&mut Self, &str, View) -> Result<Value, Flaw>,
    ) -> Result<Value, Flaw> {
        if !matches!(map.root(), Node::Map(_)) {
            return Ok(map.to_value());
        }
        let entries = map.entries().map(|(key, value)| Ok((key, guard(self, key, value)?)));
        Ok(Value::map(entries.collect::<Result<Vec<_>, Flaw>>()?))
    }
}
