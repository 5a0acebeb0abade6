//! The guard for a guest that sends the engine's own messages. Its SDK knows nothing of the guard.
//!
//! Such a guest cannot say which of its names it chose itself. So the run keeps track of the secrets that it has given
//! the guest, and takes a match with any other to be chance.

use std::collections::{HashMap, HashSet};

use wardian_value::{EntityId, Value, View};

use super::catalog::{Exemption, Secret, SecretClass, hash_of};
use super::guard::secret_in_name;
use super::index::SearchBudget;
use super::{Secrets, content_of, texts_of};
use crate::failure::Rejection;

/// The approximate size of an entry in one of the sets here.
const ENTRY_BYTES: usize = 16;

/// What the guest has had of each secret. Secrets are named by their IDs in the catalog.
#[derive(Default)]
pub(super) struct Exposure {
    /// The secrets that the guest has been given, each with the first entity that it could declare afterwards.
    given: HashMap<u32, EntityId>,
    /// The secrets that the program has made plain on purpose.
    pub plain: HashSet<u32>,
    /// The secrets that are in a name by chance, and so are stored in the clear already.
    in_names: HashSet<u32>,
    /// The hashes of the texts that the guest has sent in the clear. Their echo as secrets tells it nothing.
    authored: HashSet<u64>,
}

impl Exposure {
    pub fn bytes(&self) -> u64 {
        ((self.given.len() + self.plain.len() + self.in_names.len() + self.authored.len()) * ENTRY_BYTES) as u64
    }
}

impl Secrets {
    /// Notes that the guest has been given a secret text. `next` is the ID that its next entity will get.
    pub(crate) fn note_given(&mut self, text: &str, next: EntityId) {
        for secret in self.secrets_in(text) {
            self.exposure.given.entry(secret.id).or_insert(next);
        }
    }

    /// Notes the secrets in a value that the guest is about to get.
    pub(crate) fn note_shown(&mut self, value: View, next: EntityId) {
        for text in value.secrets().flat_map(View::nodes).filter_map(content_of) {
            if !self.exposure.authored.contains(&hash_of(&text)) {
                self.note_given(&text, next);
            }
        }
    }

    /// Notes the texts that are in the clear in a value that has passed the guard.
    pub(crate) fn note_authored(&mut self, value: View) {
        let texts = value.nodes_in_the_clear().filter_map(content_of);
        self.exposure.authored.extend(texts.map(|text| hash_of(&text)));
    }

    /// Lets a text, and the secrets in it, stay in the clear from now on.
    pub(crate) fn reveal(&mut self, text: &str) {
        let ids = self.secrets_in(text).into_iter().map(|secret| secret.id);
        self.exposure.plain.extend(ids);
        self.catalog.exempt(text, Exemption::Public);
    }

    /// Rejects a text that Pulumi stores in the clear, if it holds a secret that the guest had when it declared the
    /// entity `declared`. `what` is the subject of the error's sentence.
    pub(crate) fn check_raw_name(&mut self, what: &str, name: &str, declared: EntityId) -> Result<(), Rejection> {
        let secrets = self.secrets_in(name);
        let Exposure { given, plain, in_names, .. } = &mut self.exposure;
        for Secret { id, class } in &secrets {
            let was_given = given.get(id).is_some_and(|next| *next <= declared);
            if *class == SecretClass::Whole && was_given && !plain.contains(id) && !in_names.contains(id) {
                return Err(secret_in_name(what, self.vocabulary));
            }
        }
        in_names.extend(secrets.iter().filter(|secret| secret.class == SecretClass::Whole).map(|secret| secret.id));
        Ok(())
    }

    /// Whether a value has a secret in it, or the text of one that the guest has been given.
    pub(crate) fn holds_given(&self, value: View) -> bool {
        let Exposure { given, plain, .. } = &self.exposure;
        let is_hidden = |secret: Secret| given.contains_key(&secret.id) && !plain.contains(&secret.id);
        let mut budget = SearchBudget::for_bytes(value.size());
        let mut texts = value.nodes().iter().flat_map(texts_of);
        value.contains_secret()
            || (!given.is_empty() && texts.any(|text| self.catalog.occurs_in(text.as_bytes(), &mut budget, is_hidden)))
    }

    /// Learns from a function's result that may be computed from a secret, although it comes without a mark. Returns
    /// the result as the guest may see it.
    pub(crate) fn receive_derived(&mut self, result: Value) -> Value {
        self.learn_derived(result.view());
        match &self.withholder {
            Some(withholder) => withholder.withhold(result.view()),
            None => result,
        }
    }

    fn secrets_in(&self, text: &str) -> Vec<Secret> {
        let mut found = Vec::new();
        if !self.catalog.is_empty() {
            self.catalog.occurs_in(text.as_bytes(), &mut SearchBudget::for_bytes(text.len()), |secret| {
                found.push(secret);
                // No secret counts as a match, so that the search goes on and visits them all.
                false
            });
        }
        found
    }
}
