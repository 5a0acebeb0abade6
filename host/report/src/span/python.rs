//! The expression at a site in Python.

/// These are underlined together with what follows them.
const KEYWORDS: [&str; 4] = ["assert", "await", "raise", "return"];

/// The length of any keywords and of the name after them, with all its attributes, subscripts and calls.
///
/// Python places a call at the start of its whole chain, such as `a.b(c).d(e)`. An import is underlined whole.
pub(super) fn expression_length(text: &str) -> usize {
    let mut end = name_length(text);
    if matches!(&text[..end], "from" | "import") {
        return text.split(['#', ';']).next().unwrap_or(text).trim_end().len();
    }
    if KEYWORDS.contains(&&text[..end]) {
        let operand = text[end..].trim_start();
        let length = expression_length(operand);
        return if length == 0 { end } else { text.len() - operand.len() + length };
    }
    loop {
        let rest = &text[end..];
        end += match rest.strip_prefix('.') {
            Some(attribute) if name_length(attribute) > 0 => 1 + name_length(attribute),
            _ => match group_length(rest) {
                Some(length) => length,
                None => return end,
            },
        };
    }
}

fn name_length(text: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())
}

/// The length of a leading bracketed group or string, if it closes.
fn group_length(text: &str) -> Option<usize> {
    if !text.starts_with(['(', '[', '{', '"', '\'']) {
        return None;
    }
    let mut depth = 0;
    let mut quote = None;
    let mut chars = text.char_indices();
    while let Some((at, c)) = chars.next() {
        match (quote, c) {
            (Some(_), '\\') => drop(chars.next()),
            (Some(open), _) if c == open => quote = None,
            (None, '"' | '\'') => quote = Some(c),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth -= 1,
            (None, '#') => return None,
            _ => {}
        }
        if depth == 0 && quote.is_none() {
            return Some(at + 1);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use crate::span::expression_at;

    #[test]
    fn underlines_a_chain_with_its_keywords() {
        for (line, expected) in [
            (r#"s3.Bucket("x", tags={}), 1"#, r#"s3.Bucket("x", tags={})"#),
            ("s3.Bucket('x',  # one)", "s3.Bucket"),
            ("Output.all(a, b).apply(lambda both: f(both)) or 1", "Output.all(a, b).apply(lambda both: f(both))"),
            ("await asyncio.Event().wait()", "await asyncio.Event().wait()"),
            (r#"raise ValueError(f'a ) " \' b') from None"#, r#"raise ValueError(f'a ) " \' b')"#),
            ("raise  # again", "raise"),
            (r#"os.environ["X"] + 1"#, r#"os.environ["X"]"#),
            ("from cryptography import x509  # Native.", "from cryptography import x509"),
            ("importer.größe...", "importer.größe"),
            ("→ x", "→"),
        ] {
            assert_eq!(&line[expression_at("__main__.py", line, 0)], expected);
        }
    }
}
