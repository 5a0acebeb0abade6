//! The secret texts that are looked for in what a guest sends, and how sure the run is of each.
//!
//! Pulumi makes a whole value secret when one part is, so many secret texts are only neighbours of a real secret: a
//! user's name, a host, a region. A text keeps the class that it had when it was first seen, so that the engine's echo
//! of an input never makes it more of a secret than it was.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::escapes::{encoded_forms, quoted_forms};
use super::index::{SearchBudget, TextIndex};

/// A shorter text would turn up by chance.
const SHORTEST: usize = 6;

/// A line of a secret is looked for by itself if it is at least this long. The lines of a PEM block are, and its header
/// is not.
const SHORTEST_LINE: usize = 40;

/// A longer secret is looked for only as it is and by its lines, so that its forms take little memory.
const LONGEST_ENCODED: usize = 16 << 10;

/// The approximate size of a map's entry, not counting its text.
const ENTRY_BYTES: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SecretClass {
    /// It is a secret by itself. It makes a value secret, and may not be in a name.
    Whole,
    /// It is a part of a secret, or was computed from one. It makes a value secret.
    Part,
}

/// Why a text is not looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exemption {
    /// It is in the clear in the stack's file, or in a URN.
    Public,
    /// The guest has put it in a secret structure. Had it come from a secret, it would be known already.
    Sent,
}

/// How to treat an exact copy of a secret's text, if the engine has also given that text in the clear.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CopyPolicy {
    /// The copy may go back in the clear, as it came. Pulumi lets one value be secret in one place and plain in
    /// another.
    AsGiven,
    /// The program has the secret's bare text, or only the schema calls it secret, so any copy may be the secret
    /// itself.
    Secret,
}

/// One secret, in any of its forms.
#[derive(Clone, Copy)]
pub(super) struct Secret {
    pub id: u32,
    pub class: SecretClass,
}

#[derive(Default)]
pub(super) struct Catalog {
    index: TextIndex<Secret>,
    exempt: HashMap<Box<str>, Exemption>,
    exempt_bytes: u64,
    count: u32,
    /// The hashes of the texts that the engine has given in the clear.
    clear: HashSet<u64>,
    /// The IDs of the secrets that have [`CopyPolicy::Secret`].
    secret_everywhere: HashSet<u32>,
}

impl Catalog {
    pub fn bytes(&self) -> u64 {
        self.index.bytes + self.exempt_bytes + (2 * self.clear.len() * size_of::<u64>()) as u64
    }

    pub fn is_empty(&self) -> bool {
        self.index.is_empty()
    }

    pub fn exempt(&mut self, text: &str, exemption: Exemption) {
        let text = text.trim();
        if text.len() >= SHORTEST && !self.index.contains(text) && !self.exempt.contains_key(text) {
            self.exempt.insert(text.into(), exemption);
            self.exempt_bytes += (text.len() + ENTRY_BYTES) as u64;
        }
    }

    /// Adds a text that has arrived under a mark of secrecy, unless it is exempt.
    pub fn add(&mut self, text: &str, class: SecretClass) {
        if !self.exempt.contains_key(text.trim()) {
            self.insert(text, class);
        }
    }

    /// Adds a text that the program or its user has called a secret. A text that was exempt is at most a
    /// [`SecretClass::Part`], so it stays usable as a name.
    pub fn declare(&mut self, text: &str, class: SecretClass, copies: CopyPolicy) {
        match (self.exempt.get(text.trim()), class) {
            (None, _) => self.insert(text, class),
            (Some(Exemption::Public), SecretClass::Part) => {}
            (Some(_), _) => self.insert(text, SecretClass::Part),
        }
        if copies == CopyPolicy::Secret
            && let Some(secret) = self.index.get(text.trim())
        {
            self.secret_everywhere.insert(secret.id);
        }
    }

    pub fn note_clear(&mut self, text: &str) {
        if text.len() >= SHORTEST {
            self.clear.insert(hash_of(text));
        }
    }

    /// The ID of the secret that has exactly this text, if [`CopyPolicy::AsGiven`] lets the text stay in the clear.
    pub fn plain_copy_of(&self, text: &str) -> Option<u32> {
        let Secret { id, .. } = self.index.get(text.trim())?;
        let may_stay_plain = !self.secret_everywhere.contains(&id) && self.clear.contains(&hash_of(text));
        if may_stay_plain { Some(id) } else { None }
    }

    fn insert(&mut self, text: &str, class: SecretClass) {
        let text = text.trim();
        if text.len() < SHORTEST || self.index.contains(text) {
            return;
        }
        let secret = Secret { id: self.count, class };
        self.count += 1;
        self.index.insert(text, secret);
        if text.len() <= LONGEST_ENCODED {
            for form in quoted_forms(text).into_iter().chain(encoded_forms(text)) {
                self.index.insert(&form, secret);
            }
        }
        // Lines are indexed too, since a template may indent a block. They are only parts, since a secret block can
        // have public lines, such as those of a certificate.
        for line in text.lines().map(str::trim).filter(|line| line.len() >= SHORTEST_LINE) {
            self.index.insert(line, Secret { class: SecretClass::Part, ..secret });
        }
    }

    /// Whether `text` holds a secret that is wanted.
    pub fn occurs_in(&self, text: &[u8], budget: &mut SearchBudget, is_wanted: impl FnMut(Secret) -> bool) -> bool {
        self.index.occurs_in(text, budget, is_wanted)
    }
}

pub(super) fn hash_of(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(text)
}
