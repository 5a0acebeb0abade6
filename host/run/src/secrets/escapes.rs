//! How programs write a text inside another, so that a secret is known in those forms too.

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const RESERVED_IN_A_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The text percent-encoded for a URL, in base64, and in JSON as Go writes it.
pub(crate) fn encoded_forms(text: &str) -> [String; 3] {
    let is_escaped_by_go = |letter: char| letter < ' ' || "<>&\u{2028}\u{2029}".contains(letter);
    [
        utf8_percent_encode(text, RESERVED_IN_A_URL).to_string(),
        BASE64_STANDARD.encode(text),
        escape(text, '"', |letter| is_escaped_by_go(letter).then(|| format!("\\u{:04x}", letter as u32))),
    ]
}

/// The text as escaped by Rust's `{:?}`, by JSON with and without non-ASCII characters, and by Python's `repr`. The
/// list is empty for a text that needs no escapes.
pub(crate) fn quoted_forms(text: &str) -> Vec<String> {
    if text.bytes().all(|byte| (b' '..=b'~').contains(&byte) && !b"\"'\\".contains(&byte)) {
        return Vec::new();
    }
    let rust = format!("{text:?}");
    let units = |letter: char| letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect();
    vec![
        rust[1..rust.len() - 1].to_owned(),
        escape(text, '"', |letter| (letter < ' ').then(|| units(letter))),
        escape(text, '"', |letter| (letter < ' ' || !letter.is_ascii()).then(|| units(letter))),
        escape(text, '\'', |letter| letter.is_control().then(|| format!("\\x{:02x}", letter as u32))),
    ]
}

fn escape(text: &str, quote: char, other: impl Fn(char) -> Option<String>) -> String {
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '\t' => escaped += "\\t",
            '\n' => escaped += "\\n",
            '\r' => escaped += "\\r",
            _ if letter == '\\' || letter == quote => escaped.extend(['\\', letter]),
            _ => match other(letter) {
                Some(code) => escaped += &code,
                None => escaped.push(letter),
            },
        }
    }
    escaped
}
