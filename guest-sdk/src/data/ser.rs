//! Serializes any `Serialize` type into data.

use std::cell::Cell;
use std::cmp::Ordering;
use std::fmt::Display;

use serde::ser::{self, Serialize, Serializer};

use super::side_channel::{DATA_NEWTYPE, take_in_transit};
use super::{Data, LARGEST_EXACT, Mismatch, Properties};

thread_local! {
    /// Whether [`placeholder`] has ever been called. Until then, no string needs to be searched for the placeholder.
    static HAS_DEBUGGED: Cell<bool> = const { Cell::new(false) };
}

const PLACEHOLDER: &str = "Output(..)";

/// The text that `{:?}` prints for an output. A string that contains this text cannot be sent.
pub(crate) fn placeholder() -> &'static str {
    HAS_DEBUGGED.set(true);
    PLACEHOLDER
}

impl Data {
    pub fn from_input<T: Serialize + ?Sized>(input: &T) -> Self {
        input.serialize(ToData::default()).unwrap_or_else(|mismatch| Data::Invalid(Box::new(mismatch)))
    }
}

/// The host's limit on nesting. Checking it here too lets the error name the input, and keeps a cyclic value from
/// overflowing the stack.
const MAX_DEPTH: usize = 1024;

#[derive(Clone, Copy, Default)]
struct ToData {
    depth: usize,
}

impl ToData {
    fn deeper(self) -> Result<Self, Mismatch> {
        if self.depth >= MAX_DEPTH {
            return Err(Mismatch::plain(format_args!("it nests more than {MAX_DEPTH} levels deep")));
        }
        Ok(Self { depth: self.depth + 1 })
    }

    fn list(self, variant: Option<&'static str>) -> Result<ToList, Mismatch> {
        Ok(ToList { inner: self.deeper()?, variant, items: Vec::new() })
    }

    fn map(self, variant: Option<&'static str>) -> Result<ToMap, Mismatch> {
        Ok(ToMap { inner: self.deeper()?, variant, entries: Properties::new(), key: String::new() })
    }
}

type DataResult = Result<Data, Mismatch>;

/// Converts an integer, and refuses one that a double would round. Pulumi's numbers are doubles, and silently rounding
/// an ID or a size would be worse than an error.
fn whole(number: impl TryInto<i64> + Display + Copy) -> DataResult {
    match number.try_into() {
        Ok(exact) if exact.unsigned_abs() <= LARGEST_EXACT => Ok(Data::Number(exact as f64)),
        _ => {
            const PROBLEM: &str = "is too large for a Pulumi number; pass it as a string";
            Err(Mismatch::with_redacted(format_args!("{number} {PROBLEM}"), format_args!("a secret {PROBLEM}")))
        }
    }
}

fn string(text: &str) -> DataResult {
    if HAS_DEBUGGED.get() && text.contains(PLACEHOLDER) {
        return Err(Mismatch::plain("it has an output that was formatted with `{:?}`; use `interpolate!`"));
    }
    Ok(Data::Text(text.into()))
}

fn variant(name: Option<&str>, data: Data) -> DataResult {
    Ok(match name {
        Some(name) => Data::Map(Properties([(name.into(), data)].into())),
        None => data,
    })
}

/// A total order of the values that can be hashed, for the items of a set.
fn compare(one: &Data, other: &Data) -> Ordering {
    fn compare_items<'a>(ones: impl Iterator<Item = &'a Data>, others: impl Iterator<Item = &'a Data>) -> Ordering {
        let mut orderings = ones.zip(others).map(|(one, other)| compare(one, other));
        orderings.find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
    }
    let rank = |data: &Data| match data {
        Data::Null => 0,
        Data::Bool(_) => 1,
        Data::Number(_) => 2,
        Data::Text(_) => 3,
        Data::Bytes(_) => 4,
        Data::List(_) => 5,
        Data::Map(_) => 6,
        _ => 7,
    };
    match (one, other) {
        (Data::Bool(one), Data::Bool(other)) => one.cmp(other),
        (Data::Number(one), Data::Number(other)) => one.total_cmp(other),
        (Data::Text(one), Data::Text(other)) => one.cmp(other),
        (Data::Bytes(one), Data::Bytes(other)) => one.cmp(other),
        (Data::List(one), Data::List(other)) => {
            compare_items(one.iter(), other.iter()).then(one.len().cmp(&other.len()))
        }
        (Data::Map(one), Data::Map(other)) => {
            one.keys().cmp(other.keys()).then_with(|| compare_items(one.0.values(), other.0.values()))
        }
        _ => rank(one).cmp(&rank(other)),
    }
}

macro_rules! leaves {
    ($($method:ident($($value:tt: $type:ty),*) => $data:expr;)*) => {$(
        fn $method(self $(, $value: $type)*) -> DataResult {
            $data
        }
    )*};
}

impl Serializer for ToData {
    type Ok = Data;
    type Error = Mismatch;
    type SerializeSeq = ToList;
    type SerializeTuple = ToList;
    type SerializeTupleStruct = ToList;
    type SerializeTupleVariant = ToList;
    type SerializeMap = ToMap;
    type SerializeStruct = ToMap;
    type SerializeStructVariant = ToMap;

    leaves! {
        serialize_bool(flag: bool) => Ok(Data::Bool(flag));
        serialize_i8(number: i8) => whole(number);
        serialize_i16(number: i16) => whole(number);
        serialize_i32(number: i32) => whole(number);
        serialize_i64(number: i64) => whole(number);
        serialize_i128(number: i128) => whole(number);
        serialize_u8(number: u8) => whole(number);
        serialize_u16(number: u16) => whole(number);
        serialize_u32(number: u32) => whole(number);
        serialize_u64(number: u64) => whole(number);
        serialize_u128(number: u128) => whole(number);
        // An `f32` is converted through its shortest decimal text, so that 0.1 does not become 0.10000000149.
        serialize_f32(number: f32) => Ok(Data::Number(number.to_string().parse().unwrap_or(f64::NAN)));
        serialize_f64(number: f64) => Ok(Data::Number(number));
        serialize_char(character: char) => Ok(Data::Text(character.into()));
        serialize_str(text: &str) => string(text);
        serialize_bytes(bytes: &[u8]) => Ok(Data::Bytes(bytes.into()));
        serialize_none() => Ok(Data::Null);
        serialize_unit() => Ok(Data::Null);
        serialize_unit_struct(_: &'static str) => Ok(Data::Null);
        serialize_unit_variant(_: &'static str, _: u32, name: &'static str) => Ok(Data::Text(name.into()));
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> DataResult {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> DataResult {
        if name == DATA_NEWTYPE { Ok(take_in_transit()) } else { value.serialize(self) }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        value: &T,
    ) -> DataResult {
        variant(Some(name), value.serialize(self.deeper()?)?)
    }

    /// A `HashSet` has no order, but it is sent as a list. Sorting its items keeps that list the same, whatever else
    /// the program does.
    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> DataResult {
        let collection = std::any::type_name::<I>().split('<').next().unwrap_or_default();
        let inner = self.deeper()?;
        let mut items = items.into_iter().map(|item| item.serialize(inner)).collect::<Result<Vec<_>, _>>()?;
        if collection.ends_with("::HashSet") {
            items.sort_by(compare);
        }
        Ok(Data::List(items))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<ToList, Mismatch> {
        self.list(None)
    }

    fn serialize_tuple(self, _: usize) -> Result<ToList, Mismatch> {
        self.list(None)
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<ToList, Mismatch> {
        self.list(None)
    }

    fn serialize_tuple_variant(self, _: &str, _: u32, name: &'static str, _: usize) -> Result<ToList, Mismatch> {
        self.list(Some(name))
    }

    fn serialize_map(self, _: Option<usize>) -> Result<ToMap, Mismatch> {
        self.map(None)
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<ToMap, Mismatch> {
        self.map(None)
    }

    fn serialize_struct_variant(self, _: &str, _: u32, name: &'static str, _: usize) -> Result<ToMap, Mismatch> {
        self.map(Some(name))
    }
}

struct ToList {
    inner: ToData,
    variant: Option<&'static str>,
    items: Vec<Data>,
}

macro_rules! lists {
    ($($trait:ident $method:ident),*) => {$(
        impl ser::$trait for ToList {
            type Ok = Data;
            type Error = Mismatch;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Mismatch> {
                let item = item.serialize(self.inner)?;
                self.items.push(item);
                Ok(())
            }

            fn end(self) -> DataResult {
                variant(self.variant, Data::List(self.items))
            }
        }
    )*};
}

lists!(
    SerializeSeq serialize_element,
    SerializeTuple serialize_element,
    SerializeTupleStruct serialize_field,
    SerializeTupleVariant serialize_field
);

struct ToMap {
    inner: ToData,
    variant: Option<&'static str>,
    entries: Properties,
    key: String,
}

impl ser::SerializeMap for ToMap {
    type Ok = Data;
    type Error = Mismatch;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Mismatch> {
        self.key = match key.serialize(self.inner)? {
            Data::Text(text) => text,
            Data::Number(number) => number.to_string(),
            _ => {
                return Err(Mismatch::plain(
                    "a map's keys must be plain strings or numbers; build the map inside `map`",
                ));
            }
        };
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Mismatch> {
        self.entries.0.insert(std::mem::take(&mut self.key), value.serialize(self.inner)?);
        Ok(())
    }

    fn end(self) -> DataResult {
        Ok(Data::Map(self.entries))
    }
}

macro_rules! structs {
    ($($trait:ident),*) => {$(
        impl ser::$trait for ToMap {
            type Ok = Data;
            type Error = Mismatch;

            /// A field that is `None` is left out, as providers expect of an optional field.
            fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &'static str, value: &T) -> Result<(), Mismatch> {
                let value = value.serialize(self.inner)?;
                if !matches!(value, Data::Null) {
                    self.entries.0.insert(key.into(), value);
                }
                Ok(())
            }

            fn end(self) -> DataResult {
                variant(self.variant, Data::Map(self.entries))
            }
        }
    )*};
}

structs!(SerializeStruct, SerializeStructVariant);
