//! `google.protobuf.Struct` and `Value`, kept as the bytes that they are on the wire.
//!
//! prost's own types recurse, and refuse a map nested more than 33 deep. These types keep their fields as opaque bytes,
//! so a message's values cost nothing to clone or drop, and are parsed only when asked.

use std::{fmt, sync::Arc};

use bytes::{Buf, BufMut, Bytes};
use prost::encoding::{self, DecodeContext, WireType};
use wardian_value::{Node, Value, View};

use crate::codec::{self, tag};
use crate::{DecodeError, Dependencies, EncodeError, Intern, Names, UNKNOWN, UrnTable};

/// An encoded map of properties. The default is the empty map.
///
/// Equality compares bytes, and so depends on the order of keys.
#[derive(Clone, Default, PartialEq)]
pub struct Struct(Arc<Vec<u8>>);

impl Struct {
    /// Encodes a value whose root is a map.
    pub fn encode(map: View, names: &dyn Names, dependencies: Dependencies) -> Result<Self, EncodeError> {
        Self::encode_with_marker(map, names, dependencies, UNKNOWN)
    }

    /// Like [`Struct::encode`], but writes unknowns as `marker`, as an engine does when it knows their types.
    pub fn encode_with_marker(
        map: View,
        names: &dyn Names,
        dependencies: Dependencies,
        marker: &str,
    ) -> Result<Self, EncodeError> {
        codec::Encoder::new(map, names, dependencies, marker).properties().map(|bytes| Self(Arc::new(bytes)))
    }

    /// Decodes a map, in which the keys of every map are sorted.
    pub fn decode(&self, names: &mut dyn Intern) -> Result<Value, DecodeError> {
        self.decode_fields(|_| true, names)
    }

    /// Decodes the top-level properties that are `wanted`, and skips the bytes of the others.
    pub fn decode_fields(&self, wanted: impl Fn(&str) -> bool, names: &mut dyn Intern) -> Result<Value, DecodeError> {
        codec::Decoder::new(names).properties(&self.0, &wanted)
    }

    /// Decodes a guest's map, of at most `max_values` values. It fails unless the engine would read the same from these
    /// bytes, so they can then be sent on as they are.
    pub fn decode_strictly(&self, max_values: usize, names: &mut dyn Intern) -> Result<Value, DecodeError> {
        codec::check_struct(&self.0, max_values)?;
        self.decode(names)
    }

    /// This map with the changes that `changed` has, and every other byte as it was. `changed` is the decoded map, in
    /// which some parts were made secret or replaced by unknowns. If the whole map was, the result is empty.
    pub fn patched(&self, changed: View) -> Result<Self, DecodeError> {
        if !matches!(changed.root(), Node::Map(_)) {
            return Ok(Self::default());
        }
        let mut bodies = Vec::new();
        let mut names = UrnTable::default();
        let decoded = codec::Decoder::new(&mut names).noting_bodies(&mut bodies).properties(&self.0, &|_| true)?;
        let patched = codec::patch(&self.0, decoded.view(), &bodies, changed);
        Ok(patched.map_or_else(|| self.clone(), |bytes| Self(Arc::new(bytes))))
    }

    /// Writes every unknown as [`UNKNOWN`], which is the only marker that Pulumi's SDKs know.
    pub fn unify_markers(&mut self) -> Result<(), DecodeError> {
        if let Some(bytes) = codec::unify_struct_markers(&self.0)? {
            self.0 = Arc::new(bytes);
        }
        Ok(())
    }
}

impl prost::Message for Struct {
    fn encode_raw(&self, buf: &mut impl BufMut) {
        buf.put_slice(&self.0);
    }

    fn merge_field(
        &mut self,
        number: u32,
        wire_type: WireType,
        buf: &mut impl Buf,
        context: DecodeContext,
    ) -> Result<(), prost::DecodeError> {
        match number {
            tag::ENTRY => copy_delimited(number, wire_type, buf, context, Arc::make_mut(&mut self.0)),
            _ => encoding::skip_field(wire_type, number, buf, context),
        }
    }

    fn encoded_len(&self) -> usize {
        self.0.len()
    }

    fn clear(&mut self) {
        *self = Self::default();
    }
}

/// An encoded value of any kind. The default is null, since a value of no kind at all would crash the engine.
#[derive(Clone, PartialEq)]
pub struct WireValue(Arc<Vec<u8>>);

impl WireValue {
    pub fn encode(value: View, names: &dyn Names, dependencies: Dependencies) -> Result<Self, EncodeError> {
        codec::Encoder::new(value, names, dependencies, UNKNOWN).value().map(|bytes| Self(Arc::new(bytes)))
    }

    /// Decodes a value, in which the keys of every map are sorted.
    pub fn decode(&self, names: &mut dyn Intern) -> Result<Value, DecodeError> {
        codec::Decoder::new(names).value(&self.0)
    }

    /// Like [`Struct::decode_strictly`].
    pub fn decode_strictly(&self, max_values: usize, names: &mut dyn Intern) -> Result<Value, DecodeError> {
        codec::check_value(&self.0, max_values)?;
        self.decode(names)
    }

    /// Like [`Struct::patched`].
    pub fn patched(&self, changed: View) -> Result<Self, DecodeError> {
        let mut bodies = Vec::new();
        let mut names = UrnTable::default();
        let decoded = codec::Decoder::new(&mut names).noting_bodies(&mut bodies).value(&self.0)?;
        let patched = codec::patch(&self.0, decoded.view(), &bodies, changed);
        Ok(patched.map_or_else(|| self.clone(), |bytes| Self(Arc::new(bytes))))
    }

    /// Like [`Struct::unify_markers`].
    pub fn unify_markers(&mut self) -> Result<(), DecodeError> {
        if let Some(bytes) = codec::unify_value_markers(&self.0)? {
            self.0 = Arc::new(bytes);
        }
        Ok(())
    }
}

impl Default for WireValue {
    fn default() -> Self {
        let mut null = Vec::new();
        encoding::uint64::encode(tag::NULL, &0, &mut null);
        Self(Arc::new(null))
    }
}

impl prost::Message for WireValue {
    fn encode_raw(&self, buf: &mut impl BufMut) {
        buf.put_slice(&self.0);
    }

    fn merge_field(
        &mut self,
        number: u32,
        wire_type: WireType,
        buf: &mut impl Buf,
        context: DecodeContext,
    ) -> Result<(), prost::DecodeError> {
        let mut kind = Vec::new();
        match number {
            tag::NULL | tag::BOOL => {
                let mut integer = 0;
                encoding::uint64::merge(wire_type, &mut integer, buf, context)?;
                encoding::uint64::encode(number, &integer, &mut kind);
            }
            tag::NUMBER => {
                let mut double = 0.0;
                encoding::double::merge(wire_type, &mut double, buf, context)?;
                encoding::double::encode(number, &double, &mut kind);
            }
            tag::STRING | tag::STRUCT | tag::LIST => copy_delimited(number, wire_type, buf, context, &mut kind)?,
            _ => return encoding::skip_field(wire_type, number, buf, context),
        }
        self.0 = Arc::new(kind);
        Ok(())
    }

    fn encoded_len(&self) -> usize {
        self.0.len()
    }

    fn clear(&mut self) {
        *self = Self::default();
    }
}

/// Appends one length-delimited field to `out`, without looking inside it.
fn copy_delimited(
    number: u32,
    wire_type: WireType,
    buf: &mut impl Buf,
    context: DecodeContext,
    out: &mut Vec<u8>,
) -> Result<(), prost::DecodeError> {
    let mut body = Bytes::new();
    encoding::bytes::merge(wire_type, &mut body, buf, context)?;
    encoding::bytes::encode(number, &body, out);
    Ok(())
}

// Both types may hold secrets, so neither shows more than its size.

impl fmt::Debug for Struct {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Struct({} bytes)", self.0.len())
    }
}

impl fmt::Debug for WireValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "WireValue({} bytes)", self.0.len())
    }
}
