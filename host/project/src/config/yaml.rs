//! The YAML of Pulumi's files. JSON is YAML too.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;
use serde_saphyr::{NonFiniteFloatPolicy, Spanned};

use super::scalar;
use crate::options::explain;

/// An empty text gives the default. An error quotes no line of the text.
pub(crate) fn parse<T: DeserializeOwned + Default>(text: &str) -> Result<T, String> {
    let options = serde_saphyr::options! { non_finite_float_policy: NonFiniteFloatPolicy::AsString };
    let parsed = serde_saphyr::from_str_with_options::<Option<T>>(text, options);
    parsed.map(Option::unwrap_or_default).map_err(explain)
}

/// A value whose scalars have yet to be given their meaning.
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
        self.resolve_noting(text, &mut Vec::new())
    }

    /// Adds to `surprises` the line of each scalar that does not mean what it seems to. The reader has bounded the depth.
    pub(super) fn resolve_noting(self, text: &str, surprises: &mut Vec<u64>) -> Json {
        let (unquoted, line) = (self.unquoted(text), self.0.defined.line());
        match (self.0.value, unquoted) {
            (Content::List(items), _) => items.into_iter().map(|item| item.resolve_noting(text, surprises)).collect(),
            (Content::Map(map), _) => {
                map.into_iter().map(|(key, it)| (key, it.resolve_noting(text, surprises))).collect()
            }
            (Content::Scalar(value), None) => value,
            (Content::Scalar(_), Some(written)) => {
                surprises.extend(scalar::is_surprising(written).then_some(line));
                scalar::resolve(written)
            }
        }
    }

    /// A scalar's text, if it is on one line and has neither quotes nor a tag, and is not a block.
    fn unquoted<'a>(&self, text: &'a str) -> Option<&'a str> {
        let Content::Scalar(value) = &self.0.value else { return None };
        let span = self.0.defined.span();
        let (before, rest) = text.split_at_checked(span.byte_offset()?.try_into().ok()?)?;
        let written = rest.get(..span.byte_len()?.try_into().ok()?)?;
        let last_word = before.trim_end().rsplit([' ', '\n', '[', ',']).next()?;
        let is_marked = last_word.starts_with(['!', '|', '>']) || written.starts_with(['"', '\'', '|', '>']);
        (!is_marked && !value.is_null() && !written.contains('\n')).then_some(written)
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
