//! What `Buffer`, `TextEncoder` and `TextDecoder` would otherwise do byte by byte.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use rquickjs::{Ctx, Error, Object, Result, TypedArray, Value, qjs};

use super::functions;
use crate::convert::{Bytes, well_formed};

type View<'js> = TypedArray<'js, u8>;
type JsString<'js> = rquickjs::String<'js>;

const LENIENT_BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub fn group<'js>(ctx: &Ctx<'js>) -> Result<Object<'js>> {
    functions!(ctx, {
        "fromUtf8" => from_utf8,
        "fromUtf16" => from_utf16,
        "fromLatin1" => |text: JsString<'js>| low_bytes(&text).map(Bytes),
        "fromBase64" => from_base64,
        "fromHex" => from_hex,
        "toUtf8" => |ctx: Ctx<'js>, view: View<'js>| JsString::from_str(ctx, &String::from_utf8_lossy(borrow(&view))),
        "toUtf16" => to_utf16,
        "toLatin1" => |view: View<'js>| borrow(&view).iter().map(|&byte| char::from(byte)).collect::<String>(),
        "toAscii" => |view: View<'js>| borrow(&view).iter().map(|&byte| char::from(byte & 0x7f)).collect::<String>(),
        "toBase64" => |view: View<'js>| STANDARD.encode(borrow(&view)),
        "toBase64Url" => |view: View<'js>| URL_SAFE_NO_PAD.encode(borrow(&view)),
        "toHex" => |view: View<'js>| hex::encode(borrow(&view)),
        "utf8Length" => |text: JsString<'js>| text.to_cstring().map(|text| text.as_bytes().len()),
        "isUtf8" => |view: View<'js>| std::str::from_utf8(borrow(&view)).is_ok(),
        "isAscii" => |view: View<'js>| borrow(&view).is_ascii(),
        "compare" => |left: View<'js>, right: View<'js>| borrow(&left).cmp(borrow(&right)) as i32,
        "find" => find,
    })
}

/// A detached array has no bytes.
fn borrow<'view>(view: &'view View<'_>) -> &'view [u8] {
    // SAFETY: no function of this file runs JavaScript, which could resize or detach the array.
    unsafe { view.as_bytes() }.unwrap_or_default()
}

fn from_utf8<'js>(ctx: Ctx<'js>, text: JsString<'js>) -> Result<View<'js>> {
    let text = text.to_cstring()?;
    // Every lone surrogate starts with this byte, and a text without one needs no second copy.
    if !text.as_bytes().contains(&0xed) {
        return View::new_copy(ctx, text.as_bytes());
    }
    View::new_copy(ctx, well_formed(text.as_bytes()).as_bytes())
}

/// A string's UTF-16 code units.
pub fn code_units(text: &JsString<'_>) -> Result<Vec<u16>> {
    let ctx = text.ctx().as_raw().as_ptr();
    let mut length = 0;
    // SAFETY: the string is live, and its `length` units are copied before they are freed.
    unsafe {
        let start = qjs::JS_ToCStringLenUTF16(ctx, &mut length, text.as_raw());
        if start.is_null() {
            return Err(Error::Exception);
        }
        let units = std::slice::from_raw_parts(start, length as usize).to_vec();
        qjs::JS_FreeCStringUTF16(ctx, start);
        Ok(units)
    }
}

fn from_utf16(text: JsString<'_>) -> Result<Bytes> {
    Ok(Bytes(code_units(&text)?.into_iter().flat_map(u16::to_le_bytes).collect()))
}

fn to_utf16<'js>(ctx: Ctx<'js>, view: View<'js>) -> Result<Value<'js>> {
    let (pairs, _) = borrow(&view).as_chunks();
    let units: Vec<u16> = pairs.iter().copied().map(u16::from_le_bytes).collect();
    // SAFETY: the pointer and the length are those of `units`, and the result is a new value of this context.
    let text = unsafe {
        let raw = qjs::JS_NewStringUTF16(ctx.as_raw().as_ptr(), units.as_ptr(), units.len() as _);
        Value::from_raw(ctx, raw)
    };
    if text.is_exception() { Err(Error::Exception) } else { Ok(text) }
}

/// Node.js reads only the low byte of each code unit for Latin-1, hex and base64.
fn low_bytes(text: &JsString<'_>) -> Result<Vec<u8>> {
    Ok(code_units(text)?.into_iter().map(|unit| unit as u8).collect())
}

/// Takes both alphabets, skips other characters, and stops at the padding.
fn from_base64(text: JsString<'_>) -> Result<Bytes> {
    let mut digits = Vec::new();
    for byte in low_bytes(&text)? {
        match byte {
            b'=' => break,
            b'+' | b'-' => digits.push(b'+'),
            b'/' | b'_' => digits.push(b'/'),
            _ if byte.is_ascii_alphanumeric() => digits.push(byte),
            _ => {}
        }
    }
    if digits.len() % 4 == 1 {
        digits.pop();
    }
    LENIENT_BASE64.decode(digits).map(Bytes).map_err(|_| Error::new_from_js("string", "base64"))
}

/// Stops at the first pair that is not two digits.
fn from_hex(text: JsString<'_>) -> Result<Bytes> {
    let bytes = low_bytes(&text)?;
    let digits = bytes.iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
    hex::decode(&bytes[..digits & !1]).map(Bytes).map_err(|_| Error::new_from_js("string", "hex"))
}

/// The first or last place of a needle, or -1.
fn find(haystack: View<'_>, needle: View<'_>, is_forward: bool) -> i32 {
    let needle = borrow(&needle);
    if needle.is_empty() {
        return -1;
    }
    let mut windows = borrow(&haystack).windows(needle.len());
    let matches = |window: &[u8]| window[0] == needle[0] && window == needle;
    let place = if is_forward { windows.position(matches) } else { windows.rposition(matches) };
    place.map_or(-1, |place| place as i32)
}
