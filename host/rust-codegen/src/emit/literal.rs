//! A schema's values as Rust literals. They are all ASCII, and on one line.

use crate::schema::Scalar;

pub(super) fn text(text: &str) -> String {
    let mut literal = String::from('"');
    for character in text.chars() {
        match character {
            '\'' => literal.push(character),
            _ => literal.extend(character.escape_default()),
        }
    }
    literal + "\""
}

/// A reference to an array of strings.
pub(super) fn texts<'a>(texts: impl IntoIterator<Item = &'a String>) -> String {
    format!("&[{}]", texts.into_iter().map(|it| text(it)).collect::<Vec<_>>().join(", "))
}

pub(super) fn bytes(bytes: &[u8]) -> String {
    format!("b\"{}\"", bytes.escape_ascii())
}

pub(super) fn float(number: f64) -> String {
    format!("{number:?}")
}

/// A literal without a suffix would be taken for an `i32`.
pub(super) fn integer(number: f64) -> String {
    format!("{}{}", number as i64, if fits_i32(number) { "" } else { "_i64" })
}

pub(super) fn scalar(value: &Scalar) -> String {
    match value {
        Scalar::Bool(flag) => flag.to_string(),
        Scalar::Number(number) if fits_i32(*number) => integer(*number),
        Scalar::Number(number) => float(*number),
        Scalar::Text(value) => text(value),
    }
}

fn fits_i32(number: f64) -> bool {
    f64::from(number as i32) == number
}
