//! Text that is read in whatever way the type asks for. Configuration and the keys of maps come only as text.

use serde::de::{Deserializer, Error as _, IntoDeserializer, Visitor};

use super::{Data, Mismatch};

pub(crate) struct Text<'a> {
    pub text: &'a str,
    /// The text as JSON, if it is that.
    pub parsed: Option<&'a Data>,
}

impl<'a> Text<'a> {
    fn structure(&self) -> Option<&'a Data> {
        self.parsed.filter(|data| matches!(data, Data::List(_) | Data::Map(_)))
    }
}

macro_rules! parse_text {
    ($($method:ident $visit:ident $expected:literal;)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
            let unreadable = |_| Mismatch::custom(format_args!("expected {}, found {:?}", $expected, self.text));
            visitor.$visit(self.text.trim().to_ascii_lowercase().parse().map_err(unreadable)?)
        }
    )*};
}

macro_rules! take_text {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
            visitor.visit_str(self.text)
        }
    )*};
}

impl<'de> Deserializer<'de> for Text<'de> {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.structure() {
            Some(data) => data.deserialize_any(visitor),
            None => visitor.visit_str(self.text),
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
        visitor.visit_some(self)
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
        match self.structure() {
            Some(data) => data.deserialize_enum(name, variants, visitor),
            None => visitor.visit_enum(self.text.into_deserializer()),
        }
    }

    serde::forward_to_deserialize_any!(unit unit_struct seq tuple tuple_struct map struct identifier ignored_any);
}
