//! Changes parts of an encoded value, and keeps every other byte.
//!
//! Decoding and encoding again would lose what a [`Value`](wardian_value::Value) has no place for, such as an asset's
//! hash or an output without dependencies.

use std::mem::discriminant;
use std::ops::Range;

use wardian_value::{Node, View};

use super::error::{DecodeError, Malformed};
use super::reader::{self, Entries, Field, WireKind, next_field};
use super::writer::Writer;
use super::{UNKNOWN, is_marker, signature};

/// A change to one encoded `Value`.
struct Edit {
    /// Where the value's body is.
    span: Range<usize>,
    makes_secret: bool,
    makes_unknown: bool,
}

/// Carries over to `bytes` the parts that `after` has made secret or unknown. `before` is what `bytes` decodes to, and
/// `bodies` has the encoded `Value` of each of its nodes. Returns `None` if nothing has changed.
pub(crate) fn patch(bytes: &[u8], before: View, bodies: &[&[u8]], after: View) -> Option<Vec<u8>> {
    let edits = find_edits(bytes, before.nodes(), bodies, after.nodes());
    if edits.is_empty() { None } else { Some(apply(bytes, &edits)) }
}

/// The edits in the order of their spans, which do not overlap.
fn find_edits(bytes: &[u8], before: &[Node], bodies: &[&[u8]], mut after: &[Node]) -> Vec<Edit> {
    let mut edits: Vec<Edit> = Vec::new();
    // The indices of the outermost archive. Its members cannot carry marks, so it takes their edits.
    let mut archive = 0..0;
    let mut index = 0;
    while let Some(old) = before.get(index)
        && let Some(new) = after.first()
    {
        if discriminant(old) == discriminant(new) {
            if matches!(old, Node::ArchiveOf(_)) && !archive.contains(&index) {
                archive = index..index + tree_len(&before[index..]);
            }
            index += 1;
            after = &after[1..];
            continue;
        }
        let edited = if archive.contains(&index) { archive.start } else { index };
        let span = span_of(bodies[edited], bytes);
        let makes_secret = *new == Node::Secret;
        let makes_unknown = after.get(usize::from(makes_secret)) == Some(&Node::Unknown);
        match edits.last_mut() {
            Some(last) if last.span == span => {
                last.makes_secret |= makes_secret;
                last.makes_unknown |= makes_unknown;
            }
            _ => edits.push(Edit { span, makes_secret, makes_unknown }),
        }
        index += tree_len(&before[index..]);
        after = &after[tree_len(after)..];
    }
    edits
}

fn apply(bytes: &[u8], edits: &[Edit]) -> Vec<u8> {
    let mut writer = Writer::default();
    // Where each open message ends in `bytes`.
    let mut ends: Vec<usize> = Vec::new();
    let mut copied = 0;
    for edit in edits {
        while copied < edit.span.start {
            if ends.pop_if(|end| *end == copied).is_some() {
                writer.close_to(ends.len());
                continue;
            }
            let mut rest = &bytes[copied..];
            // These bytes have been decoded, so each field can be read.
            let Ok(Some((number, field))) = next_field(&mut rest) else { break };
            let end = bytes.len() - rest.len();
            match field {
                Field::Delimited(body) if end > edit.span.start => {
                    writer.open(number);
                    ends.push(end);
                    copied = end - body.len();
                }
                _ => {
                    writer.raw(&bytes[copied..end]);
                    copied = end;
                }
            }
        }
        if edit.makes_secret {
            writer.open_special(signature::SECRET);
            writer.open_entry("value");
        }
        if edit.makes_unknown {
            writer.string(UNKNOWN);
        } else {
            writer.raw(&bytes[edit.span.clone()]);
        }
        writer.close_to(ends.len());
        copied = edit.span.end;
    }
    while let Some(end) = ends.pop() {
        writer.raw(&bytes[copied..end]);
        writer.close_to(ends.len());
        copied = end;
    }
    writer.raw(&bytes[copied..]);
    writer.finish()
}

/// The body of a `Struct` with [`UNKNOWN`] in the place of every other marker, or `None` if it has no other.
pub(crate) fn unify_struct_markers(bytes: &[u8]) -> Result<Option<Vec<u8>>, DecodeError> {
    Ok(unify_markers(bytes, WireKind::Struct(bytes))?)
}

/// Like [`unify_struct_markers`], for the body of a `Value`.
pub(crate) fn unify_value_markers(bytes: &[u8]) -> Result<Option<Vec<u8>>, DecodeError> {
    Ok(unify_markers(bytes, WireKind::read(bytes)?)?)
}

fn unify_markers(bytes: &[u8], root: WireKind) -> Result<Option<Vec<u8>>, Malformed> {
    let mut unified = None;
    let mut pending = vec![root];
    while let Some(kind) = pending.pop() {
        let children = match kind {
            WireKind::Struct(entries) => Entries::read(entries)?.0.into_iter().map(|(_, value)| value).collect(),
            WireKind::List(items) => reader::items(items)?,
            WireKind::String(text) if text != UNKNOWN && is_marker(text) => {
                // All the markers have one length.
                let copy = unified.get_or_insert_with(|| bytes.to_vec());
                copy[span_of(text.as_bytes(), bytes)].copy_from_slice(UNKNOWN.as_bytes());
                continue;
            }
            _ => continue,
        };
        for child in children {
            pending.push(WireKind::read(child)?);
        }
    }
    Ok(unified)
}

/// Where `part`, which is a slice of `whole`, lies in it.
fn span_of(part: &[u8], whole: &[u8]) -> Range<usize> {
    let start = part.as_ptr().addr().saturating_sub(whole.as_ptr().addr());
    start..start + part.len()
}

fn tree_len(nodes: &[Node]) -> usize {
    super::encode::trees(nodes, 1).count()
}
