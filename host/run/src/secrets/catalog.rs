//! The secret texts that are looked for in what a guest sends, and how sure the run is of each.
//!
//! Pulumi makes a whole value secret when one part is, so many a secret text is only a neighbour of a real one: a user's
//! name, a host, a region. A text keeps the class that it had when it was first seen, so that the engine's echo of an
//! input never makes it more of a secret than it was.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::escapes::{encoded_forms, quoted_forms};
use super::index::{Effort, Index};

/// A shorter text would turn up by chance.
const SHORTEST: usize = 6;

/// A line of a secret is looked for by itself if it is this long, as those of a PEM block are and its header is not.
const SHORTEST_LINE: usize = 40;

/// A longer secret is looked for only as it is and by its lines, so that its forms take little memory.
const LONGEST_ENCODED: usize = 16 << 10;

/// About what a map takes for a text, besides the text.
const ENTRY_BYTES: usize = 48;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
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

/// What becomes of a secret's very text, where the engine has given that in the clear too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Copies {
    /// It goes back as it came. Pulumi lets one value be secret in one place and plain in another.
    AsGiven,
    /// The program has the secret's bare text, or only the schema calls it secret, so any copy may be the secret itself.
    Secret,
}

/// One secret, in any of its forms.
#[derive(Clone, Copy)]
pub(super) struct Secret {
    pub id: u32,
    pub class: Class,
}

#[derive(Default)]
pub(super) struct Catalog {
    index: Index<Secret>,
    exempt: HashMap<Box<str>, Exemption>,
    exempt_bytes: u64,
    count: u32,
    /// The hashes of the texts that the engine has given in the clear.
    clear: HashSet<u64>,
    /// The IDs of the secrets that have [`Copies::Secret`].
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
    pub fn add(&mut self, text: &str, class: Class) {
        if !self.exempt.contains_key(text.trim()) {
            self.insert(text, class);
        }
    }

    /// Adds a text that the program or its user has called a secret. One that was exempt stays usable as a name.
    pub fn declare(&mut self, text: &str, class: Class, copies: Copies) {
        match (self.exempt.get(text.trim()), class) {
            (None, _) => self.insert(text, class),
            (Some(Exemption::Public), Class::Part) => {}
            (Some(_), _) => self.insert(text, Class::Part),
        }
        if copies == Copies::Secret {
            self.secret_everywhere.extend(self.index.get(text.trim()).map(|secret| secret.id));
        }
    }

    pub fn note_clear(&mut self, text: &str) {
        if text.len() >= SHORTEST {
            self.clear.insert(hash_of(text));
        }
    }

    /// The ID of the secret that this text is a plain copy of, if it is one.
    pub fn plain_copy_of(&self, text: &str) -> Option<u32> {
        let Secret { id, .. } = self.index.get(text.trim())?;
        (!self.secret_everywhere.contains(&id) && self.clear.contains(&hash_of(text))).then_some(id)
    }

    fn insert(&mut self, text: &str, class: Class) {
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
        // A template may indent a block. A secret block also has public lines, such as those of a certificate.
        for line in text.lines().map(str::trim).filter(|line| line.len() >= SHORTEST_LINE) {
            self.index.insert(line, Secret { class: Class::Part, ..secret });
        }
    }

    /// Whether `text` holds a secret that is wanted.
    pub fn is_within(&self, text: &[u8], effort: &mut Effort, is_wanted: impl FnMut(Secret) -> bool) -> bool {
        self.index.is_within(text, effort, is_wanted)
    }
}

fn hash_of(text: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(text)
}
