//! Guesses how much of a line to underline, since a site has only a start.

mod javascript;
mod python;
mod rust;

use std::ops::Range;

/// The bytes of the name or call that starts at byte `start`, in the language that the file's extension shows.
///
/// Arguments that do not close on this line are left out. `start` must be the offset of a character.
pub(crate) fn expression_at(file: &str, line: &str, start: usize) -> Range<usize> {
    let rest = &line[start..];
    let length = if javascript::is_script(file) {
        javascript::expression_length(rest)
    } else if file.ends_with(".py") {
        python::expression_length(rest)
    } else {
        rust::expression_length(rest)
    };
    let first_character = rest.chars().next().map_or(0, char::len_utf8);
    start..start + length.max(first_character)
}

/// The bytes of a line between its indentation and its trailing space.
pub(crate) fn whole(line: &str) -> Range<usize> {
    let end = line.trim_end().len();
    end - line.trim().len()..end
}

/// The length of leading type arguments, if they close. The arrow of a function's type does not close them.
fn generics_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    for (at, c) in text.char_indices() {
        match c {
            '<' => depth += 1,
            '>' if text[..at].ends_with(['-', '=']) => {}
            '>' if depth == 1 => return Some(at + 1),
            '>' => depth -= 1,
            _ => {}
        }
    }
    None
}
