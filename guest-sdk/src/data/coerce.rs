//! A deserializer that converts between strings, numbers and booleans to suit the type that is being read.
//!
//! The keys of a map are always text. Configuration is text too, or has the types that the CLI guessed: the CLI stores
//! a version `15` as a number, and a secret port as a string.

use std::borrow::Cow;

use serde::de::{Deserializer, IntoDeserializer, Visitor};

use super::{Data, Mismatch};

pub(crate) struct CoercingDeserializer<'a> {
    /// The value as text. This is `None` for a list, a map or null, unless that value is a whole setting.
    text: Option<Cow<'a, str>>,
    /// The value for a type that accepts anything, or `None` if such a type gets the text.
    data: Option<&'a Data>,
}

impl<'a> CoercingDeserializer<'a> {
    /// `parsed` is the result of parsing the text as JSON, if the text is valid JSON.
    pub fn new(text: &'a str, parsed: Option<&'a Data>) -> Self {
        Self { text: Some(text.into()), data: parsed.filter(|data| matches!(data, Data::List(_) | Data::Map(_))) }
    }

    /// A deserializer for a value that is already parsed, such as a part of structured configuration.
    pub(super) fn part(data: &'a Data) -> Self {
        let text = match data {
            Data::Text(text) | Data::Digits(text) => Some(text.into()),
            Data::Number(number) => Some(number.to_string().into()),
            Data::Bool(flag) => Some(flag.to_string().into()),
            _ => None,
        };
        Self { text, data: Some(data) }
    }
}

macro_rules! parse_text {
    ($($method:ident $visit:ident $expected:literal;)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
            let Some(text) = &self.text else { return self.deserialize_any(visitor) };
            let unreadable = |_| Mismatch::unexpected($expected, format_args!("{text:?}"));
            visitor.$visit(text.trim().to_ascii_lowercase().parse().map_err(unreadable)?)
        }
    )*};
}

macro_rules! take_text {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
            let Some(text) = &self.text else { return self.deserialize_any(visitor) };
            visitor.visit_str(text)
        }
    )*};
}

impl<'de> Deserializer<'de> for CoercingDeserializer<'de> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        let text = self.text.unwrap_or_default();
        match self.data {
            Some(data) => data.visit(visitor, true),
            None if text.trim_start().starts_with(['{', '[']) => {
                visitor.visit_str(&text).map_err(|mismatch: Mismatch| {
                    Mismatch::with_redacted(format_args!("{mismatch}, which is not valid JSON"), "it is not valid JSON")
                })
            }
            None => visitor.visit_str(&text),
        }
    }

    parse_text! {
        deserialize_bool visit_bool "true or false";
        deserialize_i8 visit_i64 "a whole number";
        deserialize_i16 visit_i64 "a whole number";
        deserialize_i32 visit_i64 "a whole number";
        deserialize_i64 visit_i64 "a whole number";
        deserialize_i128 visit_i128 "a whole number";
        deserialize_u8 visit_u64 "a whole number, 0 or more";
        deserialize_u16 visit_u64 "a whole number, 0 or more";
        deserialize_u32 visit_u64 "a whole number, 0 or more";
        deserialize_u64 visit_u64 "a whole number, 0 or more";
        deserialize_u128 visit_u128 "a whole number, 0 or more";
        deserialize_f32 visit_f64 "a number";
        deserialize_f64 visit_f64 "a number";
    }

    take_text!(deserialize_char deserialize_str deserialize_string deserialize_bytes deserialize_byte_buf);

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if matches!(self.data, Some(Data::Null)) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        match self.data {
            Some(data @ Data::Map(_)) => data.deserialize_enum(name, variants, visitor),
            _ => visitor.visit_enum(self.text.unwrap_or_default().into_deserializer()),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, fields: &[&str], visitor: V) -> Result<V::Value, Mismatch> {
        self.deserialize_any(visitor).map_err(|mismatch| mismatch.in_struct(fields))
    }

    serde::forward_to_deserialize_any!(unit unit_struct seq tuple tuple_struct map identifier ignored_any);
}
