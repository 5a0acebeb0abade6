//! The expression at a site in JavaScript or TypeScript.

use super::generics_length;

const EXTENSIONS: [&str; 8] = ["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"];

/// These are underlined together with what follows them.
const KEYWORDS: [&str; 4] = ["await", "new", "throw", "yield"];

pub(super) fn is_script(file: &str) -> bool {
    file.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
}

/// The length of any keywords and of the name after them, up to the end of its first call, such as `new a.B("c")`.
pub(super) fn expression_length(text: &str) -> usize {
    let mut start = 0;
    loop {
        let (word, after) = text[start..].split_at(name_length(&text[start..]));
        if !KEYWORDS.contains(&word) || !after.starts_with(' ') {
            break;
        }
        start = text.len() - after.trim_start().len();
    }
    let operand = &text[start..];
    let length = match name_length(operand) {
        0 => group_length(operand).unwrap_or(0),
        name => name + suffixes_length(&operand[name..]),
    };
    text[..start + length].trim_end().len()
}

/// The length of the properties that follow a name, and of the first call.
fn suffixes_length(text: &str) -> usize {
    let mut end = 0;
    loop {
        let rest = &text[end..];
        let property = ["?.", "!.", "."].iter().find_map(|dot| rest.strip_prefix(dot));
        if let Some(property) = property.filter(|property| name_length(property) > 0) {
            end = text.len() - property.len() + name_length(property);
        } else if rest.starts_with('[')
            && let Some(subscript) = group_length(rest)
        {
            end += subscript;
        } else {
            return end + call_length(rest).unwrap_or(0);
        }
    }
}

/// The length of a call's arguments with any type arguments, or of a tag's template.
fn call_length(text: &str) -> Option<usize> {
    let types = if text.starts_with('<') { generics_length(text)? } else { 0 };
    if !text[types..].starts_with(['(', '`']) {
        return None;
    }
    Some(types + group_length(&text[types..])?)
}

fn name_length(text: &str) -> usize {
    text.find(|c: char| !c.is_alphanumeric() && !"_$#".contains(c)).unwrap_or(text.len())
}

/// The length of a leading bracketed group, string or template, if it closes.
fn group_length(text: &str) -> Option<usize> {
    if !text.starts_with(['(', '[', '{', '"', '\'', '`']) {
        return None;
    }
    // The brackets and quotes that are open. A template's `${` counts as a bracket.
    let mut open = Vec::new();
    let mut chars = text.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        let quote = open.last().copied().filter(|last| "\"'`".contains(*last));
        match (quote, c) {
            (_, '\\') => drop(chars.next()),
            (Some('`'), '$') => open.extend(chars.next_if(|(_, next)| *next == '{').map(|(_, brace)| brace)),
            (Some(quote), _) if c == quote => drop(open.pop()),
            (None, '(' | '[' | '{' | '"' | '\'' | '`') => open.push(c),
            (None, ')' | ']' | '}') => drop(open.pop()),
            _ => {}
        }
        if open.is_empty() {
            return Some(at + 1);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use crate::span::expression_at;

    #[test]
    fn underlines_one_call_or_name_with_its_keywords() {
        for (line, expected) in [
            (r#"new aws.s3.Bucket("x", { tags: {} }).arn;"#, r#"new aws.s3.Bucket("x", { tags: {} })"#),
            ("new aws.s3.Bucket('x', {", "new aws.s3.Bucket"),
            ("bucket.arn.apply(arn => f(arn)).apply(g)", "bucket.arn.apply(arn => f(arn))"),
            ("await x;", "await x"),
            ("await new Promise<() => void>(() => {});", "await new Promise<() => void>(() => {})"),
            ("await (a ?? b);", "await (a ?? b)"),
            ("await ", "await"),
            (r#"throw new Error('a ) " \' b');"#, r#"throw new Error('a ) " \' b')"#),
            ("throw `a ${f(`)`)} $ )`;", "throw `a ${f(`)`)} $ )`"),
            ("pulumi.interpolate`${a}:${b}`,", "pulumi.interpolate`${a}:${b}`"),
            ("process.env.X ?? 'y'", "process.env.X"),
            (r#"process.env["X"]!;"#, r#"process.env["X"]"#),
            ("this.#a?.$b!.c = 1", "this.#a?.$b!.c"),
            ("count<limit && a>b", "count"),
            ("newer.größe...", "newer.größe"),
            ("→ x", "→"),
        ] {
            assert_eq!(&line[expression_at("src/index.ts", line, 0)], expected);
        }
    }
}
