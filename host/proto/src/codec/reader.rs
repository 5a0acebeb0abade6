//! Reads one level of a `Value` or a `Struct`, and leaves the levels below as bytes.

use prost::encoding::{self, DecodeContext, WireType};

use super::error::Malformed;
use super::tag;

/// The outermost level of a `Value`.
#[derive(Clone, Copy)]
pub(super) enum WireKind<'a> {
    Null,
    Bool(bool),
    Number(f64),
    String(&'a str),
    Struct(&'a [u8]),
    List(&'a [u8]),
}

impl<'a> WireKind<'a> {
    /// A value that has no kind is null.
    pub(super) fn read(mut bytes: &'a [u8]) -> Result<Self, Malformed> {
        let mut kind = Self::Null;
        while let Some(field) = next_field(&mut bytes)? {
            kind = match field {
                (tag::NULL, Field::Varint(_)) => Self::Null,
                (tag::BOOL, Field::Varint(value)) => Self::Bool(value != 0),
                (tag::NUMBER, Field::Double(value)) => Self::Number(value),
                (tag::STRING, Field::Delimited(text)) => Self::String(utf8(text)?),
                (tag::STRUCT, Field::Delimited(entries)) => Self::Struct(entries),
                (tag::LIST, Field::Delimited(items)) => Self::List(items),
                (tag::NULL..=tag::LIST, _) => return Err(Malformed::Protobuf),
                _ => kind,
            };
        }
        Ok(kind)
    }
}

/// The entries of a `Struct`, sorted by key, each with its encoded `Value`.
pub(super) struct Entries<'a>(pub(super) Vec<(&'a str, &'a [u8])>);

impl<'a> Entries<'a> {
    pub(super) fn read(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let mut entries = repeated(bytes, tag::ENTRY)?.into_iter().map(entry).collect::<Result<Vec<_>, _>>()?;
        // Of two entries with one key, protobuf keeps the later.
        entries.reverse();
        entries.sort_by_key(|&(key, _)| key);
        entries.dedup_by_key(|&mut (key, _)| key);
        Ok(Self(entries))
    }

    pub(super) fn get(&self, key: &str) -> Option<&'a [u8]> {
        self.0.binary_search_by_key(&key, |&(key, _)| key).ok().map(|index| self.0[index].1)
    }

    pub(super) fn kind(&self, key: &str) -> Result<Option<WireKind<'a>>, Malformed> {
        self.get(key).map(WireKind::read).transpose()
    }
}

/// The encoded `Value`s of a `ListValue`.
pub(super) fn items(bytes: &[u8]) -> Result<Vec<&[u8]>, Malformed> {
    repeated(bytes, tag::ITEM)
}

fn repeated(mut bytes: &[u8], number: u32) -> Result<Vec<&[u8]>, Malformed> {
    let mut messages = Vec::new();
    while let Some((found, field)) = next_field(&mut bytes)? {
        match field {
            _ if found != number => {}
            Field::Delimited(message) => messages.push(message),
            _ => return Err(Malformed::Protobuf),
        }
    }
    Ok(messages)
}

fn entry(mut bytes: &[u8]) -> Result<(&str, &[u8]), Malformed> {
    let mut key = "";
    let mut value: &[u8] = &[];
    while let Some(field) = next_field(&mut bytes)? {
        match field {
            (tag::KEY, Field::Delimited(text)) => key = utf8(text)?,
            (tag::VALUE, Field::Delimited(message)) => value = message,
            (tag::KEY | tag::VALUE, _) => return Err(Malformed::Protobuf),
            _ => {}
        }
    }
    Ok((key, value))
}

pub(super) enum Field<'a> {
    Varint(u64),
    Double(f64),
    Delimited(&'a [u8]),
    Other,
}

pub(super) fn next_field<'a>(bytes: &mut &'a [u8]) -> Result<Option<(u32, Field<'a>)>, Malformed> {
    if bytes.is_empty() {
        return Ok(None);
    }
    let (number, wire_type) = encoding::decode_key(bytes)?;
    let field = match wire_type {
        WireType::Varint => Field::Varint(encoding::decode_varint(bytes)?),
        WireType::SixtyFourBit => {
            let mut value = 0.0;
            encoding::double::merge(wire_type, &mut value, bytes, DecodeContext::default())?;
            Field::Double(value)
        }
        WireType::LengthDelimited => {
            let length = prost::decode_length_delimiter(&mut *bytes)?;
            Field::Delimited(bytes.split_off(..length).ok_or(Malformed::Protobuf)?)
        }
        WireType::ThirtyTwoBit => bytes.split_off(..4).map(|_| Field::Other).ok_or(Malformed::Protobuf)?,
        // proto3 has no groups, and skipping one would recurse.
        WireType::StartGroup | WireType::EndGroup => return Err(Malformed::Protobuf),
    };
    Ok(Some((number, field)))
}

fn utf8(bytes: &[u8]) -> Result<&str, Malformed> {
    str::from_utf8(bytes).map_err(|_| Malformed::Utf8)
}

impl From<prost::DecodeError> for Malformed {
    fn from(_: prost::DecodeError) -> Self {
        Self::Protobuf
    }
}
