//! Guesses how much of a line to underline, since a site has only a start.

use std::ops::Range;

/// The bytes of the name or call that starts at byte `start`, such as `Record::new("www")` or `map(|x| x + 1)`.
///
/// Arguments that do not close on this line are left out. `start` must be the offset of a character.
pub(crate) fn expression_at(line: &str, start: usize) -> Range<usize> {
    let rest = &line[start..];
    let mut end = path_length(rest);
    if end > 0 && rest[end..].starts_with('!') && group_length(&rest[end + 1..]).is_some() {
        end += 1;
    } else if end > 0 && !rest[end..].starts_with('(') {
        return start..start + end;
    }
    end += group_length(&rest[end..]).unwrap_or(0);
    if end == 0 {
        end = rest.chars().next().map_or(0, char::len_utf8);
    }
    start..start + end
}

/// The bytes of a line between its indentation and its trailing space.
pub(crate) fn whole(line: &str) -> Range<usize> {
    let end = line.trim_end().len();
    end - line.trim().len()..end
}

/// The length of a leading `name` or `Some::<Generic>::name`.
fn path_length(text: &str) -> usize {
    let name = |text: &str| text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len());
    let mut end = name(text);
    while let Some(next) = text[end..].strip_prefix("::") {
        let length = if next.starts_with('<') { generics_length(next).unwrap_or(0) } else { name(next) };
        if length == 0 {
            break;
        }
        end += "::".len() + length;
    }
    end
}

fn generics_length(text: &str) -> Option<usize> {
    let mut depth = 0;
    for (at, c) in text.char_indices() {
        match c {
            '<' => depth += 1,
            '>' if text[..at].ends_with('-') => {}
            '>' if depth == 1 => return Some(at + 1),
            '>' => depth -= 1,
            _ => {}
        }
    }
    None
}

/// The length of a leading bracketed group, if it closes. Brackets in string and character literals do not count.
fn group_length(text: &str) -> Option<usize> {
    if !text.starts_with(['(', '[', '{']) {
        return None;
    }
    let mut depth = 0;
    let mut quoted = false;
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => drop(chars.next()),
            _ if !quoted && text[..at].ends_with('\'') && text[at + c.len_utf8()..].starts_with('\'') => {}
            '"' => quoted = !quoted,
            _ if quoted => {}
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' if depth == 1 => return Some(at + 1),
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn underlines_one_call_or_name() {
        for (line, expected) in [
            (r#"Record::new("www").value(address)"#, r#"Record::new("www")"#),
            ("Output::<Vec<String>>::deferred();", "Output::<Vec<String>>::deferred()"),
            ("parse::<fn() -> u8>(x)?", "parse::<fn() -> u8>(x)"),
            (r#"panic!("a ) \" b", ')');"#, r#"panic!("a ) \" b", ')')"#),
            ("map(|port| {", "map"),
            ("await?;", "await"),
            ("a != (b)", "a"),
            ("größe[0]", "größe"),
            ("(a, b).all()", "(a, b)"),
            ("→ x", "→"),
            ("", ""),
        ] {
            assert_eq!(&line[expression_at(line, 0)], expected);
        }
    }
}
