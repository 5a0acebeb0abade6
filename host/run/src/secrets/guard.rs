//! Keeps secrets from being stored in the clear, when a guest sends their text without its mark.
//!
//! A value that holds a secret's text is made secret. A name or an option cannot be secret, so the run rejects it if it
//! holds a secret's text. The guest lists under `plain` the texts that its program has made plain on purpose.

use std::collections::{BTreeSet, HashSet};

use wardian_report::Vocabulary;
use wardian_value::{Urn, View};

use super::catalog::{Catalog, Exemption, Secret, SecretClass};
use super::index::SearchBudget;
use super::{Secrets, texts_of};
use crate::contract::{EntityId, Node, QueryKind, Value};
use crate::entity::{Entity, EntityKind};
use crate::failure::Rejection;

/// The key, among a draft's options or in a callback's answer, of the texts that are plain on purpose.
const PLAIN: &str = "plain";

/// The option by which a guest says that its program chose a draft's names before it could have had any secret.
const OWN_NAMES: &str = "ownNames";

/// The options that hold the names of properties.
const PROPERTY_OPTIONS: [&str; 4] = ["additionalSecretOutputs", "hideDiffs", "ignoreChanges", "replaceOnChanges"];

/// The search for secrets in one draft or one callback's answer.
struct SecretSearch<'a> {
    catalog: &'a Catalog,
    vocabulary: &'static Vocabulary,
    budget: SearchBudget,
    /// The IDs of the secrets that may be in the clear here.
    revealed: BTreeSet<u32>,
    /// The IDs of the secrets that may be in the clear anywhere in this run.
    plain: &'a HashSet<u32>,
    /// The texts that were made secret.
    marked: Vec<String>,
    /// Whether the draft has [`OWN_NAMES`]. A name that matches a secret then does so by chance, and reveals nothing.
    has_own_names: bool,
}

impl Secrets {
    /// Returns a draft's inputs and options as they may be sent.
    pub(crate) fn guard_draft(
        &mut self,
        id: EntityId,
        entity: &Entity,
        inputs: Value,
        options: Value,
    ) -> Result<(Value, Value), Rejection> {
        let ([plain, own_names], options) = take_entries(options, [PLAIN, OWN_NAMES]);
        if self.catalog.is_empty() {
            return Ok((inputs, options));
        }
        let mut search = SecretSearch::new(self, &[inputs.view(), options.view(), plain.view()]);
        search.reveal(plain.view());
        search.has_own_names = *own_names.view().root() == Node::Bool(true);
        // What a resource was given in the clear comes back in its outputs.
        let sources = BTreeSet::from_iter(inputs.view().entities().chain(options.view().entities()));
        search.revealed.extend(sources.iter().filter_map(|source| self.revealed.get(source)).flatten());

        let guarded = match &entity.kind {
            EntityKind::Resource(resource) => {
                search.check_name("its name", &resource.name)?;
                let options = search.guard_options(options.view())?;
                // The engine's own types read their inputs as names and URNs.
                let is_built_in = resource.type_token.starts_with(Urn::BUILT_IN_PREFIX);
                let inputs = if is_built_in { inputs } else { search.guard_inputs(inputs.view())? };
                (inputs, options)
            }
            // A provider may store a method's arguments, and may encode a function's arguments in its result.
            EntityKind::Query(query)
                if query.kind != QueryKind::Host && !query.token.starts_with(Urn::BUILT_IN_PREFIX) =>
            {
                (search.guard_inputs(inputs.view())?, options)
            }
            EntityKind::Export { name, .. } if self.guards_exports => {
                search.check_name("its name", name)?;
                (search.mark(inputs.view()), options)
            }
            EntityKind::Callback(callback) => {
                search.check_name("its name", &callback.name)?;
                (inputs, options)
            }
            _ => (inputs, options),
        };
        let SecretSearch { revealed, marked, .. } = search;
        self.note_marked(marked);
        if !revealed.is_empty() {
            self.revealed_count += revealed.len();
            self.revealed.insert(id, revealed);
        }
        Ok(guarded)
    }

    /// Returns a callback's answer as it may be sent. `given` is the callback's arguments if it is a transform. No
    /// other callback's answer is searched.
    pub(crate) fn guard_answer(&mut self, given: Option<View>, answer: Value) -> Result<Value, Rejection> {
        let ([plain], answer) = take_entries(answer, [PLAIN]);
        let Some(given) = given else { return Ok(answer) };
        if self.catalog.is_empty() {
            return Ok(answer);
        }
        let mut search = SecretSearch::new(self, &[given, answer.view(), plain.view()]);
        search.reveal(plain.view());
        search.reveal_given(given);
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

    /// A value from `wire` with a mark on each part that holds a secret's text, or `None` if no part does. `given` is
    /// what a transform was given.
    pub(crate) fn mark_raw(&mut self, value: View, given: Option<View>) -> Option<Value> {
        self.search_raw(value, given, |search| search.mark(value))
    }

    /// Like [`Secrets::mark_raw`] for a map of properties, which cannot be secret as a whole.
    pub(crate) fn mark_raw_entries(&mut self, map: View, given: Option<View>) -> Option<Value> {
        self.search_raw(map, given, |search| Value::map(map.entries().map(|(key, value)| (key, search.mark(value)))))
    }

    fn search_raw(
        &mut self,
        value: View,
        given: Option<View>,
        mark: impl FnOnce(&mut SecretSearch) -> Value,
    ) -> Option<Value> {
        if self.catalog.is_empty() {
            return None;
        }
        let mut search = SecretSearch::new(self, &Vec::from_iter(given.into_iter().chain([value])));
        if let Some(given) = given {
            search.reveal_given(given);
        }
        let guarded = mark(&mut search);
        let marked = search.marked;
        if marked.is_empty() {
            return None;
        }
        self.note_marked(marked);
        Some(guarded)
    }

    /// Exempts the texts that the guard made secret. The engine echoes them as secrets, but only the secret inside each
    /// text is worth looking for.
    fn note_marked(&mut self, texts: Vec<String>) {
        for text in texts {
            self.catalog.exempt(&text, Exemption::Sent);
        }
    }
}

/// Rejects a text that cannot be made secret. `what` is the subject of the error's sentence.
pub(super) fn secret_in_name(what: &str, vocabulary: &Vocabulary) -> Rejection {
    let to_plain = vocabulary.to_plain;
    let help =
        format!("Pulumi stores that in the clear: use another text, or {to_plain} if this one need not be secret");
    Rejection::invalid(format!("{what} holds the text of a secret"), help)
}

/// Removes keys from a map. Returns each key's first value, or null if it has none, and the rest of the map.
fn take_entries<const N: usize>(map: Value, keys: [&str; N]) -> ([Value; N], Value) {
    let found = keys.map(|key| map.view().get(key));
    let has_any = found.iter().any(Option::is_some);
    let taken = found.map(|value| value.map_or_else(Value::null, View::to_value));
    if !has_any {
        return (taken, map);
    }
    let others = map.view().entries().filter(|(key, _)| !keys.contains(key));
    (taken, Value::map(others.map(|(key, value)| (key, value.to_value()))))
}

impl<'a> SecretSearch<'a> {
    fn new(secrets: &'a Secrets, searched: &[View]) -> Self {
        Self {
            catalog: &secrets.catalog,
            vocabulary: secrets.vocabulary,
            budget: SearchBudget::for_bytes(searched.iter().copied().map(View::size).sum()),
            revealed: BTreeSet::new(),
            plain: &secrets.exposure.plain,
            marked: Vec::new(),
            has_own_names: false,
        }
    }

    /// Lets a transform hand back what it was given in the clear. That has passed this guard already, or comes from a
    /// remote component and not from this guest.
    fn reveal_given(&mut self, given: View) {
        let in_the_clear = given.replacing(|node, _| if *node == Node::Secret { Some(Value::null()) } else { None });
        self.reveal(in_the_clear.view());
    }

    /// Lets every secret whose text is in this value stay in the clear.
    fn reveal(&mut self, value: View) {
        for text in value.nodes().iter().flat_map(texts_of) {
            self.catalog.occurs_in(text.as_bytes(), &mut self.budget, |secret| {
                self.revealed.insert(secret.id);
                // No secret counts as a match, so that the search goes on and visits them all.
                false
            });
        }
    }

    /// Whether a node's texts hold a secret that may not be in the clear here.
    fn holds_secret(&mut self, node: &Node) -> bool {
        texts_of(node).any(|text| {
            let copied = self.catalog.plain_copy_of(&text);
            let is_hidden =
                |Secret { id, .. }| !self.revealed.contains(&id) && !self.plain.contains(&id) && Some(id) != copied;
            self.catalog.occurs_in(text.as_bytes(), &mut self.budget, is_hidden)
        })
    }

    fn check_name(&mut self, what: &str, name: &str) -> Result<(), Rejection> {
        if self.has_own_names { Ok(()) } else { self.check_text(what, name) }
    }

    /// Checks a text that Pulumi stores in the clear. `what` is the subject of the error's sentence.
    fn check_text(&mut self, what: &str, name: &str) -> Result<(), Rejection> {
        let is_rejected = |secret: Secret| secret.class == SecretClass::Whole && !self.revealed.contains(&secret.id);
        if self.catalog.occurs_in(name.as_bytes(), &mut self.budget, is_rejected) {
            return Err(secret_in_name(what, self.vocabulary));
        }
        Ok(())
    }

    /// Marks as secret the smallest part of the value around each secret text. For a text in a key, that part is the
    /// map.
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

    fn guard_inputs(&mut self, inputs: View) -> Result<Value, Rejection> {
        self.guard_entries(inputs, |search, key, value| {
            search.check_name("the name of an input", key)?;
            Ok(search.mark(value))
        })
    }

    fn guard_options(&mut self, options: View) -> Result<Value, Rejection> {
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

    /// Anything but a map is left as it is, to be rejected when it is read.
    fn guard_entries(
        &mut self,
        map: View,
        guard: impl Fn(&mut Self, &str, View) -> Result<Value, Rejection>,
    ) -> Result<Value, Rejection> {
        if !matches!(map.root(), Node::Map(_)) {
            return Ok(map.to_value());
        }
        let entries = map.entries().map(|(key, value)| Ok((key, guard(self, key, value)?)));
        Ok(Value::map(entries.collect::<Result<Vec<_>, Rejection>>()?))
    }
}
