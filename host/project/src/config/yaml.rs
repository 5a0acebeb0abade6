//! The YAML of Pulumi's files. JSON is YAML too.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;
use serde_saphyr::{NonFiniteFloatPolicy, Spanned};

use super::scalar;
use crate::options::describe_yaml_error;

/// An empty text gives the default. An error quotes no line of the text.
pub(crate) fn parse<T: DeserializeOwned + Default>(text: &str) -> Result<T, String> {
    let options = serde_saphyr::options! { non_finite_float_policy: NonFiniteFloatPolicy::AsString };
    let parsed = serde_saphyr::from_str_with_options::<Option<T>>(text, options);
    parsed.map(Option::unwrap_or_default).map_err(describe_yaml_error)
}

/// A YAML value whose unquoted scalars have not yet been resolved to numbers, booleans and so on.
#[derive(Deserialize)]
#[serde(transparent)]
pub(crate) struct Node(Spanned<Content>);

enum Content {
    Scalar(Json),
    List(Vec<Node>),
    Map(BTreeMap<String, Node>),
}

impl Node {
    /// `text` is what the node was parsed from.
    pub(crate) fn resolve(self, text: &str) -> Json {
        self.resolve_tracking_rewrites(text, &mut Vec::new())
    }

    /// Like [`Node::resolve`], and adds to `rewritten_lines` the line of each scalar that [`scalar::is_rewritten`].
    ///
    /// The recursion is safe because the YAML parser has bounded the depth.
    pub(super) fn resolve_tracking_rewrites(self, text: &str, rewritten_lines: &mut Vec<u64>) -> Json {
        let unquoted = self.unquoted(text);
        let line = self.0.defined.line();
        let mut resolve = |node: Node| node.resolve_tracking_rewrites(text, rewritten_lines);
        match (self.0.value, unquoted) {
            (Content::List(items), _) => items.into_iter().map(resolve).collect(),
            (Content::Map(map), _) => map.into_iter().map(|(key, node)| (key, resolve(node))).collect(),
            (Content::Scalar(value), None) => value,
            (Content::Scalar(_), Some(written)) => {
                if scalar::is_rewritten(written) {
                    rewritten_lines.push(line);
                }
                scalar::resolve(written)
            }
        }
    }

    /// A scalar's text, if it is on one line and has neither quotes nor a tag, and is not a block.
    fn unquoted<'a>(&self, text: &'a str) -> Option<&'a str> {
        let Content::Scalar(value) = &self.0.value else { return None };
        let span = self.0.defined.span();
        let start = usize::try_from(span.byte_offset()?).ok()?;
        let length = usize::try_from(span.byte_len()?).ok()?;
        let (before, rest) = text.split_at_checked(start)?;
        let written = rest.get(..length)?;
        let last_word = before.trim_end().rsplit([' ', '\n', '[', ',']).next()?;
        let is_marked = last_word.starts_with(['!', '|', '>']) || written.starts_with(['"', '\'', '|', '>']);
        if is_marked || value.is_null() || written.contains('\n') {
            return None;
        }
        Some(written)
    }
}

impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ContentVisitor)
    }
}

struct ContentVisitor;

macro_rules! scalars {
    ($($method:ident($type:ty))*) => {$(
        fn $method<E>(self, value: $type) -> Result<Content, E> {
            Ok(Content::Scalar(value.into()))
        }
    )*};
}

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    scalars!(visit_bool(bool) visit_i64(i64) visit_u64(u64) visit_f64(f64) visit_str(&str));

    fn visit_i128<E>(self, value: i128) -> Result<Content, E> {
        Ok(Content::Scalar((value as f64).into()))
    }

    fn visit_u128<E>(self, value: u128) -> Result<Content, E> {
        Ok(Content::Scalar((value as f64).into()))
    }

    fn visit_unit<E>(self) -> Result<Content, E> {
        Ok(Content::Scalar(Json::Null))
    }

    fn visit_none<E>(self) -> Result<Content, E> {
        Ok(Content::Scalar(Json::Null))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Content, A::Error> {
        Deserialize::deserialize(serde::de::value::SeqAccessDeserializer::new(items)).map(Content::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Content, A::Error> {
        Deserialize::deserialize(serde::de::value::MapAccessDeserializer::new(entries)).map(Content::Map)
    }
}
