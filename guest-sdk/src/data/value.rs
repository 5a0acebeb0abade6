//! Types for the Pulumi values that have no equivalent in Rust.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{self, Deserialize, Deserializer, Error as _, Visitor};
use serde::{Serialize, Serializer};

use super::de::{SPECIAL, special};
use super::{Data, LARGEST_EXACT, Properties, exact_integer, serialize_data};
use crate::Resource;
use crate::boundary::wit::Content;

/// Any Pulumi value. A `Value` is never unknown or secret: only an [`Output`](crate::Output) that holds it can be.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// No value.
    #[default]
    Null,
    /// A boolean.
    Bool(bool),
    /// A number. Whole numbers are exact up to 2^53. A larger whole number in JSON is read as a string of its digits.
    Number(f64),
    /// A string.
    String(String),
    /// A string that is not UTF-8.
    Bytes(Vec<u8>),
    /// A list.
    List(Vec<Value>),
    /// A map, or an object.
    Map(BTreeMap<String, Value>),
    /// One file.
    Asset(Asset),
    /// A set of files.
    Archive(Archive),
    /// A reference to a resource.
    Resource(Resource),
}

/// The content of one file. The engine reads the file, so the program needs no access to it.
///
/// ```no_run
/// # use wardian::{Asset, prelude::*};
/// Resource::custom("aws:s3/bucketObject:BucketObject", "index")
///     .input("source", Asset::Path("site/index.html".into()))
///     .create();
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Asset {
    /// The content itself.
    Text(String),
    /// A file, relative to the program's folder.
    Path(String),
    /// A `file`, `http` or `https` URI.
    Uri(String),
}

/// A set of files. The engine reads the files, so the program needs no access to them.
///
/// ```no_run
/// # use std::collections::BTreeMap;
/// # use wardian::{Archive, Asset, prelude::*};
/// let code = Archive::Members(BTreeMap::from([
///     ("VERSION".to_owned(), Value::Asset(Asset::Text("1.4.0".into()))),
///     ("app".to_owned(), Value::Archive(Archive::Path("dist".into()))),
/// ]));
/// ```
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Archive {
    /// A folder, or a tar or zip file, relative to the program's folder.
    Path(String),
    /// A `file`, `http` or `https` URI of a tar or zip file.
    Uri(String),
    /// Assets and archives by name.
    Members(BTreeMap<String, Value>),
}

/// A string that need not be UTF-8. Use it for bytes, because a plain `Vec<u8>` is sent as a list of numbers.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ByteString(pub Vec<u8>);

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Value::Null => serializer.serialize_unit(),
            Value::Bool(flag) => serializer.serialize_bool(*flag),
            Value::Number(number) => serialize_number(*number, serializer),
            Value::String(text) => serializer.serialize_str(text),
            Value::Bytes(bytes) => serializer.serialize_bytes(bytes),
            Value::List(items) => items.serialize(serializer),
            Value::Map(entries) => entries.serialize(serializer),
            Value::Asset(asset) => asset.serialize(serializer),
            Value::Archive(archive) => archive.serialize(serializer),
            Value::Resource(resource) => resource.serialize(serializer),
        }
    }
}

/// Serializes a whole number as an integer, since other serializers would write the double 3 as `3.0`.
pub(super) fn serialize_number<S: Serializer>(number: f64, serializer: S) -> Result<S::Ok, S::Error> {
    match exact_integer(number) {
        Some(integer) => serializer.serialize_i64(integer),
        None => serializer.serialize_f64(number),
    }
}

impl Serialize for Asset {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let content = match self.clone() {
            Asset::Text(text) => Content::Text(text),
            Asset::Path(path) => Content::Path(path),
            Asset::Uri(uri) => Content::Uri(uri),
        };
        serialize_data(Data::Asset(content), serializer)
    }
}

impl Serialize for Archive {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let data = match self {
            Archive::Path(path) => Data::Archive(Content::Path(path.clone())),
            Archive::Uri(uri) => Data::Archive(Content::Uri(uri.clone())),
            Archive::Members(members) => {
                let members = members.iter().map(|(name, member)| (name.clone(), Data::from_input(member)));
                Data::ArchiveOf(Properties(members.collect()))
            }
        };
        serialize_data(data, serializer)
    }
}

impl Serialize for ByteString {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

impl Value {
    /// Converts an integer to a number, or to a string of its digits if a double would round it.
    pub(super) fn whole(number: i128) -> Self {
        let is_exact = number.unsigned_abs() <= LARGEST_EXACT.into();
        if is_exact { Value::Number(number as f64) } else { Value::String(number.to_string()) }
    }
}

struct AnyValue;

macro_rules! visit {
    ($($method:ident($($value:ident: $type:ty)?) => $result:expr;)*) => {$(
        fn $method<E>(self $(, $value: $type)?) -> Result<Value, E> {
            Ok($result)
        }
    )*};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("any value")
    }

    visit! {
        visit_unit() => Value::Null;
        visit_none() => Value::Null;
        visit_bool(flag: bool) => Value::Bool(flag);
        visit_i64(number: i64) => Value::whole(number.into());
        visit_u64(number: u64) => Value::whole(number.into());
        visit_f64(number: f64) => Value::Number(number);
        visit_str(text: &str) => Value::String(text.into());
        visit_bytes(bytes: &[u8]) => Value::Bytes(bytes.into());
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        Value::deserialize(deserializer)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element()? {
            items.push(item);
        }
        Ok(Value::List(items))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut access: A) -> Result<Value, A::Error> {
        let mut entries = BTreeMap::new();
        while let Some(key) = access.next_key::<String>()? {
            if key == SPECIAL {
                return special(access.next_value()?).ok_or_else(|| A::Error::custom("this key is reserved"));
            }
            entries.insert(key, access.next_value()?);
        }
        Ok(Value::Map(entries))
    }
}

macro_rules! one_case {
    ($($type:ident, $expected:literal { $($case:pat => $value:expr),* })*) => {$(
        impl<'de> Deserialize<'de> for $type {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                match Value::deserialize(deserializer)? {
                    $($case => Ok($value),)*
                    _ => Err(D::Error::custom(concat!("expected ", $expected))),
                }
            }
        }
    )*};
}

one_case! {
    Asset, "an asset" { Value::Asset(asset) => asset }
    Archive, "an archive" { Value::Archive(archive) => archive }
    Resource, "a resource" { Value::Resource(resource) => resource }
    ByteString, "a string" { Value::Bytes(bytes) => ByteString(bytes), Value::String(text) => ByteString(text.into()) }
}

macro_rules! value_from {
    ($($type:ty => $case:ident),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Value::$case(value.into())
            }
        }
    )*};
}

value_from!(bool => Bool, i32 => Number, f64 => Number, Asset => Asset, Archive => Archive);
value_from!(&str => String, &String => String, String => String);
