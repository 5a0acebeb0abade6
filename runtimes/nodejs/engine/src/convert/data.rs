//! Large contents, which are used where they are and not copied.

use rquickjs::{Ctx, FromJs, Result, TypedArray, Value};

use super::Text;

/// A string, which stands for its UTF-8, or a `Uint8Array`.
pub enum Data<'js> {
    Text(String),
    Array(TypedArray<'js, u8>),
}

impl<'js> FromJs<'js> for Data<'js> {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        if value.is_string() {
            Ok(Self::Text(Text::from_js(ctx, value)?.0))
        } else {
            TypedArray::from_js(ctx, value).map(Self::Array)
        }
    }
}

impl Data<'_> {
    /// `read` must run no JavaScript.
    pub fn with<T>(&self, read: impl FnOnce(&[u8]) -> T) -> T {
        match self {
            Self::Text(text) => read(text.as_bytes()),
            // SAFETY: no JavaScript runs while the bytes are borrowed. A detached array has none.
            Self::Array(array) => read(unsafe { array.as_bytes() }.unwrap_or_default()),
        }
    }
}

/// A `Uint8Array` that a native writes into.
pub struct Target<'js>(TypedArray<'js, u8>);

impl<'js> FromJs<'js> for Target<'js> {
    fn from_js(ctx: &Ctx<'js>, value: Value<'js>) -> Result<Self> {
        TypedArray::from_js(ctx, value).map(Self)
    }
}

impl Target<'_> {
    /// `write` must run no JavaScript, and borrow no other array.
    pub fn with<T>(&self, write: impl FnOnce(&mut [u8]) -> T) -> T {
        match self.0.as_raw() {
            // SAFETY: nothing else reads or frees the bytes while they are borrowed.
            Some(mut bytes) => write(unsafe { bytes.as_mut() }),
            None => write(&mut []),
        }
    }
}
