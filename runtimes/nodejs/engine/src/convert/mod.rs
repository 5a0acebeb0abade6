//! Conversions between JavaScript's values and Rust's.

mod contract;
mod data;
mod value;

use rquickjs::{Ctx, FromJs, IntoJs, Result, TypedArray, Value};

pub use self::data::{Data, Target};
pub use self::value::Nodes;

/// A string. Each lone surrogate becomes U+FFFD, as it does when Node.js writes UTF-8.
pub struct Text(pub String);

impl<'js> FromJs<'js> for Text {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let encoded = rquickjs::String::from_js(ctx, value)?.to_cstring()?;
        Ok(Self(well_formed(encoded.as_bytes())))
    }
}

/// Decodes a string as QuickJS has encoded it, with U+FFFD for each lone surrogate.
pub fn well_formed(encoded: &[u8]) -> String {
    let mut text = String::with_capacity(encoded.len());
    // QuickJS writes a lone surrogate as three bytes that start with 0xed, and each is an invalid chunk of its own.
    for chunk in encoded.utf8_chunks() {
        text.push_str(chunk.valid());
        if chunk.invalid().first() == Some(&0xed) {
            text.push(char::REPLACEMENT_CHARACTER);
        }
    }
    text
}

/// A copy of a `Uint8Array`.
pub struct Bytes(pub Vec<u8>);

impl<'js> FromJs<'js> for Bytes {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        let array = TypedArray::<u8>::from_js(ctx, value)?;
        // SAFETY: no JavaScript runs before the bytes are copied. A detached array has none.
        Ok(Self(unsafe { array.as_bytes() }.unwrap_or_default().to_vec()))
    }
}

impl<'js> IntoJs<'js> for Bytes {
    fn into_js(self, ctx: &Ctx<'js>) -> Result<Value<'js>> {
        TypedArray::<u8>::new_copy(ctx.clone(), self.0).map(TypedArray::into_value)
    }
}
