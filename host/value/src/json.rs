//! JSON as a value. Structured configuration and stored state arrive in this form.

use serde_json::{Map, Number, Value as Json};

use crate::{Node, Value, View};

/// A double holds every whole number up to this exactly.
const LARGEST_EXACT: u64 = 1 << f64::MANTISSA_DIGITS;

/// While JSON text is parsed, an object with only this key stands for a whole number beyond [`LARGEST_EXACT`].
const DIGITS_KEY: &str = "\0digits";
/// [`DIGITS_KEY`] as a JSON string.
const DIGITS_KEY_JSON: &str = r#""\u0000digits""#;

impl Value {
    /// Reads JSON for a program. A whole number beyond 2^53 keeps its digits, as a text under an empty `Depends`.
    pub fn from_json_text(text: &[u8]) -> serde_json::Result<Self> {
        let json: Json = serde_json::from_slice(text)?;
        let Some(quoted) = quote_large_numbers(text) else { return Ok(json.into()) };
        let mut nodes = Self::from(serde_json::from_slice::<Json>(&quoted)?).into_nodes();
        for index in 1..nodes.len() {
            if let [Node::Map(keys), Node::Text(_)] = &nodes[index - 1..=index]
                && *keys == [DIGITS_KEY]
            {
                nodes[index - 1] = Node::Depends(Vec::new());
            }
        }
        Ok(Self::from_tree(nodes))
    }
}

/// Puts an object in the place of each whole number beyond 2^53 in valid JSON. Gives `None` if there is no such number.
fn quote_large_numbers(json: &[u8]) -> Option<Vec<u8>> {
    let mut quoted = Vec::new();
    let mut copied = 0;
    let mut at = 0;
    let mut in_string = false;
    while let Some(byte) = json.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => at += 1,
            b'-' | b'0'..=b'9' if !in_string => {
                at += json[at..].iter().take_while(|byte| byte.is_ascii_digit() || b"+-.eE".contains(byte)).count();
                let number = str::from_utf8(&json[start..at]).ok()?;
                if is_large_whole(number) {
                    quoted.extend(&json[copied..start]);
                    quoted.extend(format!("{{{DIGITS_KEY_JSON}:\"{number}\"}}").bytes());
                    copied = at;
                }
            }
            _ => {}
        }
    }
    if copied == 0 {
        return None;
    }
    quoted.extend(&json[copied..]);
    Some(quoted)
}

fn is_large_whole(number: &str) -> bool {
    let digits = number.trim_start_matches('-');
    digits.bytes().all(|byte| byte.is_ascii_digit()) && !digits.parse().is_ok_and(|whole: u64| whole <= LARGEST_EXACT)
}

/// Each number is a double, as it is to the engine.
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
        // Going backwards, a node's children are on top of the stack when it is reached, with the first child on top.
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
