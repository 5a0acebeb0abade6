//! Any `Serialize` type as data.

use std::cell::Cell;
use std::fmt::Display;

use serde::ser::{self, Error as _, Serialize, Serializer};

use super::{Data, Mismatch, Properties};

/// The name of the newtype under which a value that serde has no form for is announced.
const SMUGGLED: &str = "$wardian::Smuggled";

thread_local! {
    static IN_TRANSIT: Cell<Data> = Cell::default();
    /// Whether [`placeholder`] has ever been written, which spares other programs a search of each text.
    static HAS_DEBUGGED: Cell<bool> = const { Cell::new(false) };
}

const PLACEHOLDER: &str = "Output(..)";

/// What `{:?}` gives for a value that comes later. A text that has it cannot be sent.
pub(crate) fn placeholder() -> &'static str {
    HAS_DEBUGGED.set(true);
    PLACEHOLDER
}

/// Passes data to our own serializer beside serde's data model. Any other serializer looks inside, and gets an error.
pub(crate) fn smuggle<S: Serializer>(data: Data, serializer: S) -> Result<S::Ok, S::Error> {
    struct Refusal;

    impl Serialize for Refusal {
        fn serialize<S: Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
            Err(S::Error::custom(
                "an output, a resource or an asset has no value to serialize yet: give `object! {..}` as the input, or \
                 make a text with `Output::<Value>::gather(object! {..}).try_map(|it| Ok(serde_json::to_string(&it)?))`",
            ))
        }
    }

    IN_TRANSIT.set(data);
    let result = serializer.serialize_newtype_struct(SMUGGLED, &Refusal);
    IN_TRANSIT.take();
    result
}

impl Data {
    pub fn from_input<T: Serialize + ?Sized>(input: &T) -> Self {
        input.serialize(ToData::default()).unwrap_or_else(|mismatch| Data::Invalid(mismatch.message))
    }
}

/// The host's limit. Checking it here too names the input, and keeps a cyclic value from overflowing the stack.
const MAX_DEPTH: usize = 1024;

#[derive(Clone, Copy, Default)]
struct ToData {
    depth: usize,
}

impl ToData {
    fn deeper(self) -> Result<Self, Mismatch> {
        if self.depth >= MAX_DEPTH {
            return Err(Mismatch::custom(format_args!("it nests more than {MAX_DEPTH} levels deep")));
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

type Outcome = Result<Data, Mismatch>;

/// Pulumi's numbers are doubles, and rounding an ID or a size in silence would be worse than refusing it.
fn whole(number: impl TryInto<i64> + Display + Copy) -> Outcome {
    match number.try_into() {
        Ok(exact) if exact.unsigned_abs() <= 1 << f64::MANTISSA_DIGITS => Ok(Data::Number(exact as f64)),
        _ => Err(Mismatch::custom(format_args!("{number} is too large for a Pulumi number; pass it as a string"))),
    }
}

fn string(text: &str) -> Outcome {
    if HAS_DEBUGGED.get() && text.contains(PLACEHOLDER) {
        return Err(Mismatch::custom("it has an output that was formatted with `{:?}`; use `interpolate!`"));
    }
    Ok(Data::Text(text.into()))
}

fn variant(name: Option<&str>, data: Data) -> Outcome {
    Ok(match name {
        Some(name) => Data::Map(Properties([(name.into(), data)].into())),
        None => data,
    })
}

macro_rules! leaves {
    ($($method:ident($($value:tt: $type:ty),*) => $data:expr;)*) => {$(
        fn $method(self $(, $value: $type)*) -> Outcome {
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
        // Through its shortest text, so that 0.1 does not become 0.10000000149.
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

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        value.serialize(self)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &'static str, value: &T) -> Outcome {
        if name == SMUGGLED { Ok(IN_TRANSIT.take()) } else { value.serialize(self) }
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        name: &'static str,
        value: &T,
    ) -> Outcome {
        variant(Some(name), value.serialize(self.deeper()?)?)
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
                item.serialize(self.inner).map(|item| self.items.push(item))
            }

            fn end(self) -> Outcome {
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
                return Err(Mismatch::custom(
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

    fn end(self) -> Outcome {
        Ok(Data::Map(self.entries))
    }
}

macro_rules! structs {
    ($($trait:ident),*) => {$(
        impl ser::$trait for ToMap {
            type Ok = Data;
            type Error = Mismatch;

            /// A field that is `None` is left out, which is how providers expect an optional one.
            fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &'static str, value: &T) -> Result<(), Mismatch> {
                match value.serialize(self.inner)? {
                    Data::Null => {}
                    value => drop(self.entries.0.insert(key.into(), value)),
                }
                Ok(())
            }

            fn end(self) -> Outcome {
                variant(self.variant, Data::Map(self.entries))
            }
        }
    )*};
}

structs!(SerializeStruct, SerializeStructVariant);
