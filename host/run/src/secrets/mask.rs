//! Keeps secrets out of all that a run shows.

use wardian_value::View;

use super::escapes::quoted_forms;
use super::index::{AFFIX, SearchBudget, TextIndex};
use super::{content_of, json_nodes};
use crate::driver::Settings;

const MASK: &str = "[secret]";

/// Masking shorter texts would garble every line, and would itself give them away.
const SHORTEST: usize = AFFIX;

/// Replaces the secrets that it has been given with `[secret]`, in any text.
#[derive(Default)]
pub struct Masker(TextIndex<()>);

impl Masker {
    /// A masker of these secrets. A secret that is JSON, as a structured setting is, has each of its parts masked too.
    pub fn new<'a>(secrets: impl IntoIterator<Item = &'a String>) -> Self {
        let mut masker = Self::default();
        for secret in secrets {
            masker.add(secret);
            for part in json_nodes(secret).iter().filter_map(content_of) {
                masker.add(&part);
            }
        }
        masker
    }

    /// A masker of the secrets in a stack's configuration.
    pub fn of_config(settings: &Settings) -> Self {
        Self::new(settings.secret_keys.iter().filter_map(|key| settings.config.get(key)))
    }

    /// Adds every text that is inside one of the value's secrets.
    pub fn add_secrets_in(&mut self, value: View) {
        for text in value.secrets().flat_map(View::nodes).filter_map(content_of) {
            self.add(&text);
        }
    }

    /// The approximate size in memory.
    pub(super) fn bytes(&self) -> u64 {
        self.0.bytes
    }

    /// Adds each line of a secret, since output is masked a line at a time. Also adds each line's escaped forms, since
    /// a message often quotes a value.
    pub(super) fn add(&mut self, text: &str) {
        for line in text.lines().map(str::trim) {
            if line.len() >= SHORTEST && !matches!(line, "true" | "false") {
                self.0.insert(line, ());
                for form in quoted_forms(line) {
                    self.0.insert(&form, ());
                }
            }
        }
    }

    /// Secrets that overlap become one mask, so that no part of either shows.
    pub fn mask(&self, text: &str) -> String {
        if self.0.is_empty() {
            return text.to_owned();
        }
        let mut masked = String::with_capacity(text.len());
        let mut hidden_until = 0;
        let mut budget = SearchBudget::for_bytes(text.len());
        for (start, character) in text.char_indices() {
            let rest = &text.as_bytes()[start..];
            // If the budget runs out, the rest of the text is masked.
            let found = self.0.longest_at(rest, &mut budget, |()| true).unwrap_or(Some(rest.len()));
            if let Some(length) = found {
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
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(secrets: &[&str], text: &str, expected: &str) {
        let mut masker = Masker::default();
        for secret in secrets {
            masker.add(secret);
        }
        assert_eq!(masker.mask(text), expected);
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
        let mut masker = Masker::default();
        for secret in &secrets {
            masker.add(secret);
        }
        assert_eq!(masker.mask(&text).replace('a', ""), "before [secret]");
    }

    #[test]
    fn leaves_texts_that_are_too_common_to_hide() {
        check(&["", "ab", "true"], "ab is true", "ab is true");
    }
}
