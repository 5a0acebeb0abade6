//! Printing for programs: the canonical JSON of the API's messages.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use prost_reflect::{DescriptorPool, DynamicMessage, SerializeOptions};
use serde_json::Value;

use super::output;

static DESCRIPTORS: LazyLock<Result<DescriptorPool, prost_reflect::DescriptorError>> =
    LazyLock::new(|| DescriptorPool::decode(wardian_client::FILE_DESCRIPTOR_SET));

/// Prints a message on one line.
pub fn print(message: &impl prost::Name) -> Result<()> {
    print_text(&value(message)?.to_string())
}

/// Prints JSON text so that it is safe for a terminal, and still has the same value.
pub fn print_text(json: &str) -> Result<()> {
    output::raw(format!("{}\n", escape(json.trim_end())).as_bytes())
}

/// Escapes control characters and direction marks. JSON can hold them raw only inside strings, where an escape has the
/// same meaning.
fn escape(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        let is_safe = |text: &str| wardian_report::printable(text) == text;
        if character < '\x7f' || is_safe(character.encode_utf8(&mut [0; 4])) {
            escaped.push(character);
        } else {
            escaped.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
        }
    }
    escaped
}

fn value<T: prost::Name>(message: &T) -> Result<Value> {
    let descriptor = DESCRIPTORS.as_ref().ok().and_then(|pool| pool.get_message_by_name(&T::full_name()));
    let mut dynamic = DynamicMessage::new(descriptor.with_context(|| format!("{} has no descriptor", T::NAME))?);
    dynamic.transcode_from(message)?;
    // A script can then loop over an empty list without first asking whether it is there.
    let options = SerializeOptions::new().skip_default_fields(false);
    let mut value = dynamic.serialize_with_options(serde_json::value::Serializer, &options)?;

    nest(&mut value, "detailJson", "detail");
    for pointer in ["/reports", "/finished/reports"] {
        let Some(reports) = value.pointer_mut(pointer).and_then(Value::as_array_mut) else { continue };
        for report in reports {
            nest(report, "json", "json");
        }
    }
    Ok(value)
}

/// Replaces a field that holds JSON text with one that holds its value. Text that does not parse stays text.
fn nest(message: &mut Value, field: &str, nested: &str) {
    if let Some(fields) = message.as_object_mut()
        && let Some(Value::String(text)) = fields.remove(field)
    {
        fields.insert(nested.to_owned(), serde_json::from_str(&text).unwrap_or(Value::String(text)));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn escapes_keep_the_value() {
        let value = json!({ "é": "\u{1b}[2J \u{9b} \u{7f} \u{202e} 🦀" });
        let escaped = escape(&value.to_string());
        assert_eq!(escaped, r#"{"é":"\u001b[2J \u009b \u007f \u202e 🦀"}"#);
        assert_eq!(serde_json::from_str::<Value>(&escaped).unwrap(), value);
    }
}
