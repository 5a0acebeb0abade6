//! Pulumi's property paths, such as `rules[0].port` and `tags["a.b"]`.

use serde_json::{Value as Json, json};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Segment {
    Key(String),
    Index(usize),
}

pub(super) type Path = Vec<Segment>;

/// A text that is no path is taken for one key, as the engine takes it.
pub(super) fn parse(text: &str) -> Path {
    parse_strictly(text).unwrap_or_else(|| vec![Segment::Key(text.into())])
}

fn parse_strictly(mut text: &str) -> Option<Path> {
    let mut path = Path::new();
    while !text.is_empty() {
        if let Some(quoted) = text.strip_prefix("[\"") {
            let (end, _) = quoted.match_indices("\"]").find(|(end, _)| !quoted[..*end].ends_with('\\'))?;
            path.push(Segment::Key(quoted[..end].replace("\\\"", "\"")));
            text = &quoted[end + 2..];
        } else if let Some(bracketed) = text.strip_prefix('[') {
            let (index, rest) = bracketed.split_once(']')?;
            path.push(if index == "*" { Segment::Key(index.into()) } else { Segment::Index(index.parse().ok()?) });
            text = rest;
        } else {
            let key = text.strip_prefix('.').unwrap_or(text);
            let (key, rest) = key.split_at(key.find(['.', '[']).unwrap_or(key.len()));
            path.push(Segment::Key(key.into()));
            text = rest;
        }
    }
    Some(path)
}

/// Reads a JSON list of keys and indices.
pub(super) fn of_list(list: &Json) -> Path {
    let segment = |item: &Json| match item.as_u64() {
        Some(index) => Segment::Index(index as usize),
        None => Segment::Key(item.as_str().unwrap_or_default().into()),
    };
    list.as_array().into_iter().flatten().map(segment).collect()
}

/// In `pattern`, the key `*` stands for any segment.
pub(super) fn starts_with(path: &Path, pattern: &Path) -> bool {
    let matches = |(segment, wanted): (&Segment, &Segment)| segment == wanted || *wanted == Segment::Key("*".into());
    path.len() >= pattern.len() && path.iter().zip(pattern).all(matches)
}

pub(super) fn show(path: &Path, mask: &dyn Fn(&str) -> String) -> String {
    let mut text = String::new();
    for segment in path {
        let key = match segment {
            Segment::Key(key) => mask(key),
            Segment::Index(index) => {
                text += &format!("[{index}]");
                continue;
            }
        };
        if key.is_empty() || !key.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)) {
            text += &format!("[{}]", json!(key));
        } else if text.is_empty() {
            text = key;
        } else {
            text += &format!(".{key}");
        }
    }
    text
}
