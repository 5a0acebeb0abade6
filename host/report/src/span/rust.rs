//! The expression at a site in Rust.

use super::generics_length;

/// The length of a leading name or call, such as `Record::new("www")` or `map(|x| x + 1)`.
pub(super) fn expression_length(text: &str) -> usize {
    let mut end = path_length(text);
    if end > 0 && text[end..].starts_with('!') && group_length(&text[end + 1..]).is_some() {
        end += 1;
    } else if end > 0 && !text[end..].starts_with('(') {
        return end;
    }
    end + group_length(&text[end..]).unwrap_or(0)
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
    use crate::span::expression_at;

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
            assert_eq!(&line[expression_at("src/lib.rs", line, 0)], expected);
        }
    }
}
