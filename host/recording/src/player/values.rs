//! Finds the first place at which two values differ.

use std::collections::BTreeMap;

use wardian_value::{Content, Node, View};

pub struct Unequal {
    /// The property at the top of the path.
    pub property: Option<String>,
    /// Such as `tags.env[2]`. It ends at a secret, whose keys are secret too.
    pub path: String,
    /// What was recorded there and what is there now, unless either has a secret in it. They are not masked yet.
    pub sides: Option<[Side; 2]>,
}

pub enum Side {
    /// The program's own text.
    Text(String),
    Description(String),
}

/// The keys of both must be sorted.
pub fn compare(recorded: View, found: View) -> Option<Unequal> {
    if recorded == found {
        return None;
    }
    let (mut pair, mut path, mut property) = ([Some(recorded), Some(found)], String::new(), None);
    while let [Some(recorded), Some(found)] = pair {
        pair = match (recorded.root(), found.root()) {
            (Node::Map(old), Node::Map(new)) | (Node::ArchiveOf(old), Node::ArchiveOf(new)) => {
                let mut entries = BTreeMap::<_, [_; 2]>::new();
                for (side, (keys, map)) in [(old, recorded), (new, found)].into_iter().enumerate() {
                    for (key, value) in keys.iter().zip(map.children()) {
                        entries.entry(key).or_default()[side] = Some(value);
                    }
                }
                let (key, pair) = entries.into_iter().find(|(_, [old, new])| old != new)?;
                path.extend([if path.is_empty() { "" } else { "." }, key]);
                property.get_or_insert_with(|| key.clone());
                pair
            }
            (Node::List(old), Node::List(new)) if old == new => {
                let (index, (old, new)) =
                    recorded.children().zip(found.children()).enumerate().find(|(_, (a, b))| a != b)?;
                path.push_str(&format!("[{index}]"));
                [Some(old), Some(new)]
            }
            (Node::Depends(old), Node::Depends(new)) if old == new => [recorded, found].map(|it| it.children().next()),
            _ => break,
        };
    }
    let secret = pair.iter().flatten().any(|value| value.contains_secret());
    Some(Unequal { property, path, sides: (!secret).then(|| pair.map(side)) })
}

fn side(value: Option<View>) -> Side {
    let Some(value) = value else { return Side::Description("not there".into()) };
    Side::Description(match value.root() {
        Node::Text(text) => return Side::Text(text.clone()),
        Node::Bool(flag) => flag.to_string(),
        Node::Number(number) => number.to_string(),
        Node::List(count) => format!("a list of {count}"),
        Node::Asset(Content::Path(path)) | Node::Archive(Content::Path(path)) => format!("the content of `{path}`"),
        Node::Depends(resources) => format!("an output of {} resources", resources.len()),
        other => other.kind().into(),
    })
}
