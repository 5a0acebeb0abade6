//! The secret texts that a run has seen, so that they can be kept out of all that it shows.

use std::collections::{BTreeSet, HashMap, HashSet};

use wardian_value::{Content, Node, Value, View};

use crate::driver::Settings;
use crate::escapes::quoted_forms;

const MASK: &str = "[secret]";

/// Masking shorter texts would garble every line, and would itself give them away.
const SHORTEST: usize = 3;

/// About what the index takes for a text, besides the text.
const ENTRY_BYTES: usize = 64;

/// How many bytes may be compared for each byte of a text, and besides. A guest can choose secrets that make the search
/// cubic, so what is left of a text after this much work is masked whole.
const EFFORT_PER_BYTE: usize = 64;
const SPARE_EFFORT: usize = 1 << 20;

/// Secrets arrive between one line of output and the next, so this is an index that grows, not an automaton.
#[derive(Default)]
pub struct Secrets {
    texts: HashSet<Box<[u8]>>,
    lengths_by_prefix: HashMap<[u8; SHORTEST], BTreeSet<usize>>,
    /// Each text's length and last bytes, which rule out most places without reading all of it.
    endings: HashSet<(usize, [u8; SHORTEST])>,
    /// About what this takes in memory.
    pub(crate) bytes: u64,
}

impl Secrets {
    pub fn in_config(settings: &Settings) -> Self {
        let mut secrets = Self::default();
        for text in settings.secret_keys.iter().filter_map(|key| settings.config.get(key)) {
            secrets.add_text(text);
            secrets.add_json(text);
        }
        secrets
    }

    /// Remembers the secret parts of a value.
    pub fn learn(&mut self, value: View) {
        value.secrets().for_each(|secret| self.add(secret.nodes()));
    }

    /// Remembers what is in this text, if it is JSON.
    pub fn add_json(&mut self, text: &str) {
        if let Ok(json) = serde_json::from_str::<serde_json::Value>(text) {
            self.add(Value::from(json).view().nodes());
        }
    }

    /// Remembers every text and number in these nodes.
    pub fn add(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Text(text) | Node::Asset(Content::Text(text)) => self.add_text(text),
                Node::Bytes(bytes) => self.add_text(&String::from_utf8_lossy(bytes)),
                Node::Number(number) => self.add_text(&number.to_string()),
                _ => {}
            }
        }
    }

    /// Output is masked a line at a time, and a message often quotes a value with escapes.
    fn add_text(&mut self, text: &str) {
        for line in text.lines().map(str::trim).filter(|line| line.len() >= SHORTEST) {
            self.insert(line);
            quoted_forms(line).iter().for_each(|form| self.insert(form));
        }
    }

    fn insert(&mut self, text: &str) {
        let (Some(prefix), Some(ending)) = (text.as_bytes().first_chunk(), text.as_bytes().last_chunk()) else {
            return;
        };
        if !matches!(text, "true" | "false") && !self.texts.contains(text.as_bytes()) {
            self.lengths_by_prefix.entry(*prefix).or_default().insert(text.len());
            self.endings.insert((text.len(), *ending));
            self.texts.insert(text.as_bytes().into());
            self.bytes += (text.len() + ENTRY_BYTES) as u64;
        }
    }

    /// Secrets that overlap become one mask, so that no part of either shows.
    pub fn mask(&self, text: &str) -> String {
        if self.texts.is_empty() {
            return text.to_owned();
        }
        let mut masked = String::with_capacity(text.len());
        let (mut hidden_until, mut effort) = (0, SPARE_EFFORT + EFFORT_PER_BYTE * text.len());
        for (start, character) in text.char_indices() {
            if let Some(length) = self.longest_at(&text.as_bytes()[start..], &mut effort) {
                if start >= hidden_until {
                    masked.push_str(MASK);
                }
                hidden_until = hidden_until.max(start + length);
            }
            if hidden_until == text.len() {
                break;
            }
            if start >= hidden_until {
                masked.push(character);
            }
        }
        masked
    }

    /// With no effort left, all the rest counts as a secret.
    fn longest_at(&self, rest: &[u8], effort: &mut usize) -> Option<usize> {
        for &length in self.lengths_by_prefix.get(rest.first_chunk()?)?.range(..=rest.len()).rev() {
            let is_likely = self.endings.contains(&(length, *rest[..length].last_chunk()?));
            *effort = effort.saturating_sub(if is_likely { length } else { SHORTEST });
            if *effort == 0 {
                return Some(rest.len());
            }
            if is_likely && self.texts.contains(&rest[..length]) {
                return Some(length);
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(secrets: &[&str], text: &str, expected: &str) {
        let mut known = Secrets::default();
        secrets.iter().for_each(|secret| known.add_text(secret));
        assert_eq!(known.mask(text), expected);
    }

    #[test]
    fn masks_every_form_of_a_secret() {
        check(&["hunter2"], "é hunter2, hunter2!", "é [secret], [secret]!");
        check(&["abcd", "cdef"], "xabcdefx", "x[secret]x");
        check(&["abc", "abcdef"], "abcdef abcd", "[secret] [secret]d");
        check(&["first\r\nsecond"], "then second", "then [secret]");
        check(&["first\nsecond"], r#""first\nsecond""#, r#""[secret]\n[secret]""#);
        check(&[r#"pa"ss"#], r#"Err("pa\"ss")"#, r#"Err("[secret]")"#);
        let forms = r#"{"a": "\u00e9'\"\u001b\ud83e\udd80"} ['é\'"\x1b🦀']"#;
        check(&["é'\"\u{1b}🦀"], forms, r#"{"a": "[secret]"} ['[secret]']"#);
    }

    #[test]
    fn masks_the_rest_of_a_text_that_is_made_to_be_slow() {
        let secrets: Vec<_> = (1..2000).map(|length| format!("aaa{}baaa", "a".repeat(length))).collect();
        let text = format!("before {} after", "a".repeat(100_000));
        let mut known = Secrets::default();
        secrets.iter().for_each(|secret| known.add_text(secret));
        assert_eq!(known.mask(&text).replace('a', ""), "before [secret]");
    }

    #[test]
    fn leaves_texts_that_are_too_common_to_hide() {
        check(&["", "ab", "true"], "ab is true", "ab is true");
    }
}
