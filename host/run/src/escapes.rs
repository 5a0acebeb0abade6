//! How languages write a text between quotes, so that a secret is known in those forms too.

/// Rust's `{:?}`, JSON with and without letters beyond ASCII, and Python's `repr`. A plain text has none.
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
