//! Finds any of many indexed texts inside a searched text, at a cost that is linear in the searched text's length.
//!
//! Secrets arrive between one search and the next, so this is an index that grows, not an automaton.

use std::collections::{BTreeSet, HashMap, HashSet};

/// The bytes at each end of a text by which it is indexed. No text may be shorter.
pub(super) const AFFIX: usize = 3;

/// The approximate size of an entry, not counting its text.
const ENTRY_BYTES: usize = 64;

/// How many bytes a search may compare for each byte that it searches.
const BUDGET_PER_BYTE: usize = 64;

/// How many bytes a search may compare on top of that.
const BASE_BUDGET: usize = 1 << 20;

const FILTER_WORDS: usize = 64;

pub(super) struct TextIndex<V> {
    texts: HashMap<Box<[u8]>, V>,
    /// A bit for each prefix, which rules out most places without hashing.
    filter: [u64; FILTER_WORDS],
    lengths_by_prefix: HashMap<[u8; AFFIX], BTreeSet<usize>>,
    /// Each text's length and last bytes, which rule out most other places without reading all of it.
    endings: HashSet<(usize, [u8; AFFIX])>,
    /// The approximate size in memory.
    pub bytes: u64,
}

/// The work that a search may still do. A guest can choose secrets that would make an unbounded search take cubic time.
pub(super) struct SearchBudget(usize);

/// The search's budget is spent. Whatever has not been searched must count as a secret.
pub(super) struct Exhausted;

impl SearchBudget {
    pub fn for_bytes(bytes: usize) -> Self {
        Self(BASE_BUDGET.saturating_add(bytes.saturating_mul(BUDGET_PER_BYTE)))
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Exhausted> {
        self.0 = self.0.saturating_sub(bytes);
        if self.0 == 0 { Err(Exhausted) } else { Ok(()) }
    }
}

impl<V> Default for TextIndex<V> {
    fn default() -> Self {
        Self {
            texts: HashMap::new(),
            filter: [0; FILTER_WORDS],
            lengths_by_prefix: HashMap::new(),
            endings: HashSet::new(),
            bytes: 0,
        }
    }
}

impl<V: Copy> TextIndex<V> {
    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    pub fn contains(&self, text: &str) -> bool {
        self.texts.contains_key(text.as_bytes())
    }

    pub fn get(&self, text: &str) -> Option<V> {
        self.texts.get(text.as_bytes()).copied()
    }

    /// A text that is there already keeps its value.
    pub fn insert(&mut self, text: &str, value: V) {
        let (Some(prefix), Some(ending)) = (text.as_bytes().first_chunk(), text.as_bytes().last_chunk()) else {
            return;
        };
        if self.contains(text) {
            return;
        }
        let (word, bit) = filter_bit(prefix);
        self.filter[word] |= bit;
        self.lengths_by_prefix.entry(*prefix).or_default().insert(text.len());
        self.endings.insert((text.len(), *ending));
        self.texts.insert(text.as_bytes().into(), value);
        self.bytes += (text.len() + ENTRY_BYTES) as u64;
    }

    /// The length of the longest text that `rest` starts with, and whose value is wanted.
    pub fn longest_at(
        &self,
        rest: &[u8],
        budget: &mut SearchBudget,
        mut is_wanted: impl FnMut(V) -> bool,
    ) -> Result<Option<usize>, Exhausted> {
        let Some(prefix) = rest.first_chunk() else { return Ok(None) };
        let (word, bit) = filter_bit(prefix);
        if self.filter[word] & bit == 0 {
            return Ok(None);
        }
        let Some(lengths) = self.lengths_by_prefix.get(prefix) else { return Ok(None) };
        for &length in lengths.range(..=rest.len()).rev() {
            let candidate = &rest[..length];
            let is_likely = candidate.last_chunk().is_some_and(|ending| self.endings.contains(&(length, *ending)));
            budget.spend(if is_likely { length } else { AFFIX })?;
            if is_likely && self.texts.get(candidate).is_some_and(|value| is_wanted(*value)) {
                return Ok(Some(length));
            }
        }
        Ok(None)
    }

    /// Whether `text` holds a text whose value is wanted. If the budget runs out, the answer is true.
    pub fn occurs_in(&self, text: &[u8], budget: &mut SearchBudget, mut is_wanted: impl FnMut(V) -> bool) -> bool {
        (0..text.len()).any(|start| !matches!(self.longest_at(&text[start..], budget, &mut is_wanted), Ok(None)))
    }
}

fn filter_bit(&[first, second, third]: &[u8; AFFIX]) -> (usize, u64) {
    // Fibonacci hashing, to twelve bits.
    let hash = u32::from_le_bytes([first, second, third, 0]).wrapping_mul(0x9e37_79b1) >> 20;
    (hash as usize / 64, 1 << (hash % 64))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn finds_what_a_search_for_each_text_finds(
            texts in prop::collection::vec("[abé]{3,7}", 0..8),
            searched in "[abé]{0,40}",
        ) {
            let mut index = TextIndex::default();
            for text in &texts {
                index.insert(text, ());
            }
            let found = index.occurs_in(searched.as_bytes(), &mut SearchBudget::for_bytes(searched.len()), |()| true);
            prop_assert_eq!(found, texts.iter().any(|text| searched.contains(text)));
        }
    }

    #[test]
    fn many_similar_secrets_do_not_use_up_the_budget_of_a_long_text() {
        let mut index = TextIndex::default();
        for number in 0..20_000 {
            index.insert(&format!("password-{number}-end"), ());
        }
        let text = "password-12345-and ".repeat(50_000);
        assert!(!index.occurs_in(text.as_bytes(), &mut SearchBudget::for_bytes(text.len()), |()| true));
    }
}
