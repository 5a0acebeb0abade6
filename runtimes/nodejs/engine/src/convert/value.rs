//! The inputs and replies of host calls, which are plain data and bytes.

use rquickjs::{Array, Ctx, Error, FromJs, IntoJs, Object, Result, Value};

use super::{Bytes, Text};
use crate::bindings::wardian::pulumi::types::Node;

/// A value as the WIT has it. The layer makes and reads only shallow ones.
pub struct Nodes(pub Vec<Node>);

impl<'js> FromJs<'js> for Nodes {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let mut nodes = Vec::new();
        flatten(ctx, value, &mut nodes)?;
        Ok(Self(nodes))
    }
}

impl<'js> IntoJs<'js> for Nodes {
    fn into_js(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        build(ctx, &mut self.0.into_iter())
    }
}

/// A property that is `undefined` is left out.
fn flatten<'js>(ctx: &Ctx<'js>, value: Value<'js>, nodes: &mut Vec<Node>) -> Result<()> {
    if let Some(flag) = value.as_bool() {
        nodes.push(Node::Bool(flag));
    } else if let Some(number) = value.as_number() {
        nodes.push(Node::Number(number));
    } else if value.is_string() {
        nodes.push(Node::Text(Text::from_js(ctx, value)?.0));
    } else if let Some(array) = value.as_array() {
        nodes.push(Node::List(array.len() as u32));
        for item in array.iter() {
            flatten(ctx, item?, nodes)?;
        }
    } else if let Some(object) = value.as_object() {
        if object.is_typed_array::<u8>() {
            nodes.push(Node::Bytes(Bytes::from_js(ctx, value)?.0));
            return Ok(());
        }
        let mut entries = object.props::<String, Value>().collect::<Result<Vec<_>>>()?;
        entries.retain(|(_, value)| !value.is_undefined());
        let (keys, values): (_, Vec<_>) = entries.into_iter().unzip();
        nodes.push(Node::Map(keys));
        for value in values {
            flatten(ctx, value, nodes)?;
        }
    } else {
        nodes.push(Node::Null);
    }
    Ok(())
}

/// Marks are dropped, since the host knows the secrets by their text. An unknown is `undefined`.
fn build<'js>(ctx: &Ctx<'js>, nodes: &mut impl Iterator<Item = Node>) -> Result<Value<'js>> {
    match nodes.next() {
        Some(Node::Null) => Ok(Value::new_null(ctx.clone())),
        Some(Node::Unknown) => Ok(Value::new_undefined(ctx.clone())),
        Some(Node::Bool(flag)) => flag.into_js(ctx),
        Some(Node::Number(number)) => number.into_js(ctx),
        Some(Node::Text(text)) => text.into_js(ctx),
        Some(Node::Bytes(bytes)) => Bytes(bytes).into_js(ctx),
        Some(Node::Secret | Node::Depends(_)) => build(ctx, nodes),
        Some(Node::List(length)) => {
            let array = Array::new(ctx.clone())?;
            for index in 0..length as usize {
                array.set(index, build(ctx, nodes)?)?;
            }
            Ok(array.into_value())
        }
        Some(Node::Map(keys)) => {
            let object = Object::new(ctx.clone())?;
            for key in keys {
                object.set(key, build(ctx, nodes)?)?;
            }
            Ok(object.into_value())
        }
        _ => Err(Error::new_into_js("a node", "plain data")),
    }
}
