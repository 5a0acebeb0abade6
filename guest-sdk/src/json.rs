//! JSON text from values that hold outputs.

use std::fmt::Write;

use serde::Serialize;

use crate::executor::Site;
use crate::{Error, Output, Value};

/// Writes a value as JSON once every output in it is known. The text is secret if any part is, and depends on all that
/// the parts depend on.
///
/// The text has no spaces, and each object's keys are sorted. So the same value always gives the same text.
///
/// ```no_run
/// # use wardian::prelude::*;
/// # let arn = Output::new("arn:aws:s3:::logs");
/// let policy = wardian::to_json(object! {
///     "Version" => "2012-10-17",
///     "Statement" => [object! { "Effect" => "Allow", "Action" => "s3:GetObject", "Resource" => interpolate!("{arn}/*") }],
/// });
/// ```
#[doc(alias("jsonStringify", "json_dumps"))]
#[track_caller]
pub fn to_json(value: impl Serialize) -> Output<String> {
    let site = Site::caller();
    Output::<Value>::gather(value).try_map(move |value| {
        let mut text = String::new();
        match write_value(&mut text, &value) {
            Ok(()) => Ok(text),
            Err((found, help)) => Err(Error::at(site, format_args!("JSON cannot hold {found}\nhelp: {help}"))),
        }
    })
}

/// An error says what was found, and what to give instead. This recurses no deeper than the value's serializer did.
fn write_value(text: &mut String, value: &Value) -> Result<(), (&'static str, &'static str)> {
    match value {
        Value::Null => text.push_str("null"),
        Value::Bool(flag) => _ = write!(text, "{flag}"),
        Value::Number(number) if number.is_finite() => _ = write!(text, "{number}"),
        Value::String(string) => write_string(text, string),
        Value::List(items) => {
            text.push('[');
            for (index, item) in items.iter().enumerate() {
                text.push_str(if index == 0 { "" } else { "," });
                write_value(text, item)?;
            }
            text.push(']');
        }
        Value::Map(entries) => {
            text.push('{');
            for (index, (key, item)) in entries.iter().enumerate() {
                text.push_str(if index == 0 { "" } else { "," });
                write_string(text, key);
                text.push(':');
                write_value(text, item)?;
            }
            text.push('}');
        }
        Value::Number(_) => return Err(("a number that is not finite", "give it as a string")),
        Value::Bytes(_) => return Err(("bytes that are not UTF-8", "encode them first")),
        Value::Asset(_) | Value::Archive(_) => return Err(("an asset or an archive", "give the file's text")),
        Value::Resource(_) => return Err(("a resource", "give one of its outputs, such as `id()` or `arn()`")),
    }
    Ok(())
}

fn write_string(text: &mut String, string: &str) {
    text.push('"');
    for character in string.chars() {
        match character {
            '"' | '\\' => text.extend(['\\', character]),
            '\n' => text.push_str("\\n"),
            '\r' => text.push_str("\\r"),
            '\t' => text.push_str("\\t"),
            ..' ' => _ = write!(text, "\\u{:04x}", u32::from(character)),
            _ => text.push(character),
        }
    }
    text.push('"');
}
