//! JSON as a value. Structured configuration and stored state arrive in this form.

use serde_json::{Map, Number, Value as Json};

use crate::{Node, Value, View};

impl From<Json> for Value {
    fn from(json: Json) -> Self {
        let mut nodes = Vec::new();
        let mut pending = vec![json];
        while let Some(json) = pending.pop() {
            nodes.push(match json {
                Json::Null => Node::Null,
                Json::Bool(flag) => Node::Bool(flag),
                Json::Number(number) => number.as_f64().map_or(Node::Null, Node::Number),
                Json::String(text) => Node::Text(text),
                Json::Array(items) => {
                    let list = Node::List(items.len() as u32);
                    pending.extend(items.into_iter().rev());
                    list
                }
                Json::Object(entries) => {
                    let (keys, values): (Vec<_>, Vec<_>) = entries.into_iter().unzip();
                    pending.extend(values.into_iter().rev());
                    Node::Map(keys)
                }
            });
        }
        Self::from_tree(nodes)
    }
}

impl View<'_> {
    /// This value as JSON, without its marks of secrecy and dependency.
    ///
    /// Fails with the [kind](Node::kind) of the first node that JSON cannot hold.
    pub fn to_json(self) -> Result<Json, &'static str> {
        // Going backwards, a node's children are on top of the stack when it is reached, the first uppermost.
        let mut done: Vec<Json> = Vec::new();
        for node in self.nodes().iter().rev() {
            let first_child = done.len() - node.arity();
            let json = match node {
                Node::Secret | Node::Depends(_) => continue,
                Node::Null => Json::Null,
                Node::Bool(flag) => Json::Bool(*flag),
                Node::Number(number) => Json::Number(json_number(*number).ok_or("a number that is not finite")?),
                Node::Text(text) => Json::String(text.clone()),
                Node::List(_) => Json::Array(done.drain(first_child..).rev().collect()),
                Node::Map(keys) => {
                    Json::Object(keys.iter().cloned().zip(done.drain(first_child..).rev()).collect::<Map<_, _>>())
                }
                other => return Err(other.kind()),
            };
            done.push(json);
        }
        Ok(done.pop().unwrap_or_default())
    }
}

/// Whole numbers are written without a fraction, because the engine reads some fields of its state as integers.
fn json_number(number: f64) -> Option<Number> {
    let whole = number as i64;
    if whole as f64 == number { Some(whole.into()) } else { Number::from_f64(number) }
}
