//! A side channel that carries `Data` past serde's data model, which cannot express marks, outputs or resources. The
//! serializer may be the SDK's own or another, such as `serde_json`'s.

use std::cell::Cell;

use serde::ser::{Error as _, Serialize, Serializer};

use super::Data;
use super::value::serialize_number;

/// The name of the newtype struct that tells the SDK's serializer to take the data in `IN_TRANSIT`.
pub(super) const DATA_NEWTYPE: &str = "$wardian::Smuggled";

thread_local! {
    static IN_TRANSIT: Cell<Data> = Cell::default();
}

/// Serializes `data`. The SDK's serializer receives it unchanged, through the side channel. Any other serializer
/// receives it through serde's data model if it is plain data, and otherwise gets an error.
pub(crate) fn serialize_data<S: Serializer>(data: Data, serializer: S) -> Result<S::Ok, S::Error> {
    struct InTransit;

    impl Serialize for InTransit {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            Plain(&take_in_transit()).serialize(serializer)
        }
    }

    IN_TRANSIT.set(data);
    let result = serializer.serialize_newtype_struct(DATA_NEWTYPE, &InTransit);
    take_in_transit();
    result
}

pub(super) fn take_in_transit() -> Data {
    IN_TRANSIT.take()
}

struct Plain<'a>(&'a Data);

impl Serialize for Plain<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Data::Null => serializer.serialize_unit(),
            Data::Bool(flag) => serializer.serialize_bool(*flag),
            Data::Number(number) => serialize_number(*number, serializer),
            Data::Text(text) | Data::Digits(text) => serializer.serialize_str(text),
            Data::Bytes(bytes) => serializer.serialize_bytes(bytes),
            Data::List(items) => serializer.collect_seq(items.iter().map(Plain)),
            Data::Map(map) => serializer.collect_map(map.0.iter().map(|(key, value)| (key, Plain(value)))),
            Data::Invalid(mismatch) => Err(S::Error::custom(mismatch)),
            _ => Err(S::Error::custom(
                "an output, a resource or an asset has no value to serialize yet: give `object! {..}` as the input, or \
                 make a text with `Output::<Value>::gather(object! {..}).try_map(|it| Ok(serde_json::to_string(&it)?))`",
            )),
        }
    }
}
