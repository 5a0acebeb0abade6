//! Splits text into the characters that a reader sees.

use rquickjs::{Ctx, Object, Result};
use unicode_segmentation::UnicodeSegmentation;

use super::bytes::code_units;
use super::functions;

pub fn group<'js>(ctx: &Ctx<'js>) -> Result<Object<'js>> {
    functions!(ctx, {
        "lengths" => lengths,
    })
}

/// The length of each grapheme cluster, in UTF-16 code units.
fn lengths(text: rquickjs::String<'_>) -> Result<Vec<usize>> {
    let text = String::from_utf16_lossy(&code_units(&text)?);
    Ok(text.graphemes(true).map(|grapheme| grapheme.encode_utf16().count()).collect())
}
