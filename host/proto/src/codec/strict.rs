//! Checks that a guest's encoded value has only one reading, so that its bytes can be sent on as they are.
//!
//! Protobuf allows a field to be repeated, and the engine then merges the copies where our reader takes the last. No SDK
//! writes a value that way.

use super::error::{DecodeError, Malformed};
use super::reader::{Entries, Field, WireKind, next_field};
use super::{signature, tag};

/// The keys that give an asset or an archive its content.
const CONTENT_KEYS: [&str; 4] = ["assets", "path", "text", "uri"];

/// Checks the body of a `Struct`, which may hold at most `max_values` values.
pub(crate) fn check_struct(bytes: &[u8], max_values: usize) -> Result<(), DecodeError> {
    let mut checker = Checker { pending: Vec::new(), allowance: max_values };
    checker.entries(bytes)?;
    Ok(checker.finish()?)
}

/// Checks the body of a `Value`, which may hold at most `max_values` values.
pub(crate) fn check_value(bytes: &[u8], max_values: usize) -> Result<(), DecodeError> {
    Ok(Checker { pending: vec![bytes], allowance: max_values }.finish()?)
}

struct Checker<'a> {
    /// The bodies of the values that are still to be checked.
    pending: Vec<&'a [u8]>,
    /// How many more values there may be.
    allowance: usize,
}

impl<'a> Checker<'a> {
    fn finish(&mut self) -> Result<(), Malformed> {
        while let Some(mut value) = self.pending.pop() {
            let kind = next_field(&mut value)?;
            if !value.is_empty() {
                return Err(Malformed::Ambiguous);
            }
            match kind {
                Some((tag::STRUCT, Field::Delimited(entries))) => self.entries(entries)?,
                Some((tag::LIST, Field::Delimited(items))) => self.items(items)?,
                Some((tag::NULL | tag::BOOL, Field::Varint(_)))
                | Some((tag::NUMBER, Field::Double(_)))
                | Some((tag::STRING, Field::Delimited(_))) => {}
                _ => return Err(Malformed::Protobuf),
            }
        }
        Ok(())
    }

    fn items(&mut self, mut bytes: &'a [u8]) -> Result<(), Malformed> {
        while let Some(field) = next_field(&mut bytes)? {
            let (tag::ITEM, Field::Delimited(item)) = field else { return Err(Malformed::Protobuf) };
            self.defer(item)?;
        }
        Ok(())
    }

    fn entries(&mut self, bytes: &'a [u8]) -> Result<(), Malformed> {
        let mut rest = bytes;
        let mut count = 0;
        while let Some(field) = next_field(&mut rest)? {
            let (tag::ENTRY, Field::Delimited(entry)) = field else { return Err(Malformed::Protobuf) };
            self.defer(value_of(entry)?)?;
            count += 1;
        }
        let entries = Entries::read(bytes)?;
        if entries.0.len() < count {
            return Err(Malformed::Ambiguous);
        }
        check_content(&entries)
    }

    fn defer(&mut self, value: &'a [u8]) -> Result<(), Malformed> {
        self.allowance = self.allowance.checked_sub(1).ok_or(Malformed::TooManyValues)?;
        self.pending.push(value);
        Ok(())
    }
}

/// The one value of an entry.
fn value_of(mut entry: &[u8]) -> Result<&[u8], Malformed> {
    let mut has_key = false;
    let mut value = None;
    while let Some(field) = next_field(&mut entry)? {
        match field {
            (tag::KEY, Field::Delimited(_)) if !has_key => has_key = true,
            (tag::VALUE, Field::Delimited(body)) if value.is_none() => value = Some(body),
            (tag::KEY | tag::VALUE, Field::Delimited(_)) => return Err(Malformed::Ambiguous),
            _ => return Err(Malformed::Protobuf),
        }
    }
    value.ok_or(Malformed::Protobuf)
}

/// Refuses an asset or an archive with two contents, since the decoder shows only one of them.
fn check_content(entries: &Entries) -> Result<(), Malformed> {
    if !matches!(entries.kind(signature::KEY)?, Some(WireKind::String(signature::ASSET | signature::ARCHIVE))) {
        return Ok(());
    }
    let mut contents = 0;
    for key in CONTENT_KEYS {
        if !matches!(entries.kind(key)?, None | Some(WireKind::String(""))) {
            contents += 1;
        }
    }
    if contents > 1 { Err(Malformed::TwoContents) } else { Ok(()) }
}
