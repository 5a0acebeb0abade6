//! Finds the first place at which two values differ.

use std::collections::BTreeMap;

use wardian_value::{Content, Node, View};

pub struct ValueDifference {
    /// The property at the top of the path.
    pub property: Option<String>,
    /// Such as `tags.env[2]`. It ends at a secret, whose keys are secret too.
    pub path: String,
    /// What was recorded there and what is there now, or `None` if either holds a secret. They are not masked yet.
    pub sides: Option<[ShownValue; 2]>,
}

pub enum ShownValue {
    /// The program's own text.
    Text(String),
    Description(String),
}

/// The keys of both must be sorted.
pub fn compare(recorded: View, found: View) -> Option<ValueDifference> {
    if recorded == found {
        return None;
    }
    let mut pair = [Some(recorded), Some(found)];
    let mut path = String::new();
    let mut property = None;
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
                if !path.is_empty() {
                    path.push('.');
                }
                path.push_str(key);
                property.get_or_insert_with(|| key.clone());
                pair
            }
            (Node::List(old), Node::List(new)) if old == new => {
                let mut items = recorded.children().zip(found.children()).enumerate();
                let (index, (old, new)) = items.find(|(_, (old, new))| old != new)?;
                path.push_str(&format!("[{index}]"));
                [Some(old), Some(new)]
            }
            (Node::Depends(old), Node::Depends(new)) if old == new => {
                [recorded.children().next(), found.children().next()]
            }
            _ => break,
        };
    }
    let secret = pair.iter().flatten().any(|value| value.contains_secret());
    let sides = if secret { None } else { Some(pair.map(show)) };
    Some(ValueDifference { property, path, sides })
}

fn show(value: Option<View>) -> ShownValue {
    let Some(value) = value else { return ShownValue::Description("not there".into()) };
    ShownValue::Description(match value.root() {
        Node::Text(text) => return ShownValue::Text(text.clone()),
        Node::Bool(flag) => flag.to_string(),
        Node::Number(number) => number.to_string(),
        Node::List(count) => format!("a list of {count}"),
        Node::Asset(Content::Path(path)) | Node::Archive(Content::Path(path)) => format!("the content of `{path}`"),
        Node::Depends(resources) => format!("an output of {} resources", resources.len()),
        other => other.kind().into(),
    })
}
