//! The edits that might adopt a project. Most are wrong for any one file, and the caller finds the one that is right.

use std::ops::Range;

const NAME: &str = "wasm";

/// Each text in which one mention of the runtime's name, or one alias, has become `wasm`, with where that is.
pub(super) fn renamings<'a>(text: &'a str, runtime: &'a str) -> impl Iterator<Item = (String, Range<usize>)> + 'a {
    let mentions = text.match_indices(runtime).map(|(start, name)| start..start + name.len());
    let aliases = text.match_indices('*').map(|(start, _)| {
        let length = text[start..].find([' ', '\t', '\r', '\n', ',', '}', ']']).unwrap_or(text.len() - start);
        start..start + length
    });
    mentions.chain(aliases).map(|range| (replace(text, range.clone(), NAME), range.start..range.start + NAME.len()))
}

/// Each text that may have gained the option `language`. `name` is where the runtime's name is, without its quotes.
pub(super) fn with_language(text: &str, name: Range<usize>, language: &str, is_json: bool) -> Vec<String> {
    let quote = if is_json { "\"" } else { "" };
    let word = |word: &str| format!("{quote}{word}{quote}");
    let entry = format!("{}: {}", word("language"), word(language));
    let options = format!("{}: {{ {entry} }}", word("options"));
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let add_line = |after: usize, indent: usize, line: &str| {
        let end = line_end(text, after);
        replace(text, end..end, &format!("{newline}{:indent$}{line}", ""))
    };
    let is_quoted = text[..name.start].ends_with(['"', '\'']) && text[name.end..].starts_with(['"', '\'']);
    let scalar = if is_quoted { name.start - 1..name.end + 1 } else { name };

    let mut texts = Vec::new();
    // The runtime is a map that has options.
    for (start, key) in text.match_indices("options") {
        let after_key = text[start + key.len()..].trim_start_matches(['"', '\'', ' ']);
        let Some(value) = after_key.strip_prefix(':') else { continue };
        if let Some(brace) = text[text.len() - value.len()..].find('{') {
            let inside = text.len() - value.len() + brace + 1;
            let separator = if text[inside..].trim_start().starts_with('}') { " " } else { "," };
            texts.push(replace(text, inside..inside, &format!(" {entry}{separator}")));
        }
        let mut later_lines = text[line_end(text, start)..].lines();
        let child = later_lines.find(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
        texts.extend(child.map(|child| add_line(start, indentation(child), &entry)));
        texts.push(add_line(start, indentation_at(text, start) + 2, &entry));
    }
    // It is a map with no options, in flow style or in block style.
    texts.push(replace(text, scalar.end..scalar.end, &format!(", {options}")));
    texts.push(add_line(scalar.end, indentation_at(text, scalar.start), &options));
    // It is only a name.
    texts.push(replace(text, scalar.clone(), &format!("{{ {}: {}, {options} }}", word("name"), &text[scalar])));
    texts
}

fn replace(text: &str, range: Range<usize>, replacement: &str) -> String {
    [&text[..range.start], replacement, &text[range.end..]].concat()
}

fn line_end(text: &str, offset: usize) -> usize {
    text[offset..].find(['\r', '\n']).map_or(text.len(), |length| offset + length)
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn indentation_at(text: &str, offset: usize) -> usize {
    indentation(text[..offset].rsplit('\n').next().unwrap_or_default())
}
