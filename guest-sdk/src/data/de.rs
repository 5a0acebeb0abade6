//! Deserializes data into any `Deserialize` type.

use std::cell::RefCell;
use std::collections::btree_map;

use serde::de::value::{MapAccessDeserializer, MapDeserializer};
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, IntoDeserializer, Visitor};

use super::mismatch::PathSegment;
use super::{Archive, Asset, CoercingDeserializer, Data, LARGEST_EXACT, Mismatch, Value, exact_integer};
use crate::boundary::wit::Content;

/// Serde's data model has no assets, archives or resources, so each of those is presented as a map with only this key.
/// The entry's value is an index into `SPECIALS`. A map is used because it survives the buffering that serde does for
/// untagged enums and flattened fields.
pub(super) const SPECIAL: &str = "$wardian::Special\0";

thread_local! {
    static SPECIALS: RefCell<Vec<Value>> = const { RefCell::new(Vec::new()) };
}

pub(super) fn special(index: usize) -> Option<Value> {
    SPECIALS.with_borrow(|specials| specials.get(index).cloned())
}

/// Every part of the data must have a value: none may be unknown, failed or an unsettled output.
pub(super) fn from_data<'de, T: DeserializeOwned>(
    data: impl Deserializer<'de, Error = Mismatch>,
) -> Result<T, Mismatch> {
    let before = SPECIALS.with_borrow(Vec::len);
    let result = T::deserialize(data);
    SPECIALS.with_borrow_mut(|specials| specials.truncate(before));
    result
}

impl Data {
    fn bare(&self) -> &Data {
        match self {
            Data::Marked(_, inner) => inner.bare(),
            other => other,
        }
    }

    fn to_special(&self) -> Result<Value, Mismatch> {
        Ok(match self {
            Data::Asset(Content::Text(text)) => Value::Asset(Asset::Text(text.clone())),
            Data::Asset(Content::Path(path)) => Value::Asset(Asset::Path(path.clone())),
            Data::Asset(Content::Uri(uri)) => Value::Asset(Asset::Uri(uri.clone())),
            Data::Archive(Content::Path(path)) => Value::Archive(Archive::Path(path.clone())),
            Data::Archive(Content::Uri(uri)) => Value::Archive(Archive::Uri(uri.clone())),
            Data::ArchiveOf(members) => {
                let members = members.0.iter().map(|(name, member)| Ok((name.clone(), member.bare().to_special()?)));
                Value::Archive(Archive::Members(members.collect::<Result<_, Mismatch>>()?))
            }
            Data::Resource(resource) => Value::Resource(resource.clone()),
            _ => return Err(Mismatch::plain("it has no value that can be read")),
        })
    }

    /// Passes this value to a visitor. If `coerce` is set, its items and entries are read by a
    /// [`CoercingDeserializer`].
    pub(super) fn visit<'de, V: Visitor<'de>>(&'de self, visitor: V, coerce: bool) -> Result<V::Value, Mismatch> {
        match self.bare() {
            Data::Null => visitor.visit_unit(),
            Data::Bool(flag) => visitor.visit_bool(*flag),
            Data::Number(number) => match exact_integer(*number) {
                Some(integer) if integer < 0 => visitor.visit_i64(integer),
                Some(integer) => visitor.visit_u64(integer as u64),
                None => visitor.visit_f64(*number),
            },
            Data::Digits(digits) => match (digits.parse(), digits.parse()) {
                (Ok(number), _) => visitor.visit_u64(number),
                (_, Ok(number)) => visitor.visit_i64(number),
                // Few types accept more than 64 bits, and those types call `deserialize_i128` or `deserialize_u128`.
                _ => visitor.visit_str(digits),
            },
            Data::Text(text) => visitor.visit_str(text),
            Data::Bytes(bytes) => visitor.visit_bytes(bytes),
            Data::List(items) => {
                let mut access = ListAccess { rest: items.iter().enumerate(), coerce };
                let value = visitor.visit_seq(&mut access)?;
                match access.rest.len() {
                    0 => Ok(value),
                    extra => Err(Mismatch::plain(format_args!("the list has {extra} more items than expected"))),
                }
            }
            Data::Map(map) => visitor.visit_map(EntryAccess { rest: map.0.iter(), current: None, coerce }),
            other => {
                let value = other.to_special()?;
                let index = SPECIALS.with_borrow_mut(|specials| {
                    specials.push(value);
                    specials.len() - 1
                });
                visitor.visit_map(MapDeserializer::new(std::iter::once((SPECIAL, index))))
            }
        }
    }
}

fn read<'de, S: DeserializeSeed<'de>>(seed: S, part: &'de Data, coerce: bool) -> Result<S::Value, Mismatch> {
    if coerce { seed.deserialize(CoercingDeserializer::part(part)) } else { seed.deserialize(part) }
}

/// Defines the methods for wide numeric types, which parse a number beyond 2^53 from its digits.
macro_rules! large_numbers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
            match self.bare() {
                large @ Data::Digits(_) => CoercingDeserializer::part(large).$method(visitor),
                large @ Data::Number(number) if number.abs() > LARGEST_EXACT as f64 => {
                    CoercingDeserializer::part(large).$method(visitor)
                }
                _ => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for &'de Data {
    type Error = Mismatch;

    large_numbers!(deserialize_i64 deserialize_i128 deserialize_u64 deserialize_u128 deserialize_f32 deserialize_f64);

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.visit(visitor, false)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if matches!(self.bare(), Data::Null) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Mismatch> {
        match self.bare() {
            Data::Text(name) => visitor.visit_enum(name.as_str().into_deserializer()),
            Data::Map(map) => visitor.visit_enum(MapAccessDeserializer::new(EntryAccess {
                rest: map.0.iter(),
                current: None,
                coerce: false,
            })),
            other => other.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        visitor.visit_unit()
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, fields: &[&str], visitor: V) -> Result<V::Value, Mismatch> {
        self.deserialize_any(visitor).map_err(|mismatch| mismatch.in_struct(fields))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 u8 u16 u32 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map identifier
    }
}

struct ListAccess<'de> {
    rest: std::iter::Enumerate<std::slice::Iter<'de, Data>>,
    coerce: bool,
}

impl<'de> de::SeqAccess<'de> for ListAccess<'de> {
    type Error = Mismatch;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Mismatch> {
        let Some((index, item)) = self.rest.next() else { return Ok(None) };
        read(seed, item, self.coerce).map(Some).map_err(|mismatch| mismatch.within(PathSegment::Index(index)))
    }
}

struct EntryAccess<'de> {
    rest: btree_map::Iter<'de, String, Data>,
    current: Option<(&'de String, &'de Data)>,
    coerce: bool,
}

impl<'de> de::MapAccess<'de> for EntryAccess<'de> {
    type Error = Mismatch;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Mismatch> {
        self.current = self.rest.next();
        self.current.map(|(key, _)| seed.deserialize(CoercingDeserializer::new(key, None))).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Mismatch> {
        let (key, value) = self.current.take().ok_or_else(|| Mismatch::plain("a value is asked for before its key"))?;
        read(seed, value, self.coerce).map_err(|mismatch| mismatch.within(PathSegment::Key(key.clone())))
    }
}
