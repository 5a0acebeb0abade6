//! Writes nested protobuf in one pass.
//!
//! A message's length comes before it but is known only after it. The writer leaves every length out, and makes room
//! for all of them at the end, so that no byte moves more than once however deep it lies.

use prost::encoding::{self, WireType};

use super::{signature, tag};

#[derive(Default)]
pub(super) struct Writer {
    bytes: Vec<u8>,
    /// In the order of their offsets in `bytes`.
    lengths: Vec<LengthPrefix>,
    /// How many bytes the lengths of all closed messages will take.
    length_bytes: usize,
    open: Vec<OpenMessage>,
}

struct LengthPrefix {
    at: usize,
    value: usize,
}

struct OpenMessage {
    /// An index into `lengths`.
    length: usize,
    length_bytes_before: usize,
}

/// A position that the writer can rewind to.
#[derive(Clone, Copy)]
pub(super) struct WriterPosition {
    bytes: usize,
    lengths: usize,
    length_bytes: usize,
    open: usize,
}

impl Writer {
    /// Starts a message in the field `number`.
    pub(super) fn open(&mut self, number: u32) {
        encoding::encode_key(number, WireType::LengthDelimited, &mut self.bytes);
        self.open.push(OpenMessage { length: self.lengths.len(), length_bytes_before: self.length_bytes });
        self.lengths.push(LengthPrefix { at: self.bytes.len(), value: 0 });
    }

    /// How many messages are open.
    pub(super) fn level(&self) -> usize {
        self.open.len()
    }

    pub(super) fn close_to(&mut self, level: usize) {
        for open in self.open.drain(level..).rev() {
            let length = &mut self.lengths[open.length];
            length.value = self.bytes.len() - length.at + self.length_bytes - open.length_bytes_before;
            self.length_bytes += encoding::encoded_len_varint(length.value as u64);
        }
    }

    /// Starts the value of a struct's entry.
    pub(super) fn open_entry(&mut self, key: &str) {
        self.open(tag::ENTRY);
        self.delimited(tag::KEY, key);
        self.open(tag::VALUE);
    }

    /// Writes a whole entry of a struct.
    pub(super) fn entry(&mut self, key: &str, value: impl FnOnce(&mut Self)) {
        let level = self.level();
        self.open_entry(key);
        value(self);
        self.close_to(level);
    }

    pub(super) fn string_entry(&mut self, key: &str, text: &str) {
        self.entry(key, |writer| writer.string(text));
    }

    /// Starts a struct that has the signature `kind`.
    pub(super) fn open_special(&mut self, kind: &str) {
        self.open(tag::STRUCT);
        self.string_entry(signature::KEY, kind);
    }

    pub(super) fn null(&mut self) {
        encoding::uint64::encode(tag::NULL, &0, &mut self.bytes);
    }

    pub(super) fn bool(&mut self, value: bool) {
        encoding::bool::encode(tag::BOOL, &value, &mut self.bytes);
    }

    pub(super) fn number(&mut self, value: f64) {
        encoding::double::encode(tag::NUMBER, &value, &mut self.bytes);
    }

    pub(super) fn string(&mut self, text: &str) {
        self.delimited(tag::STRING, text);
    }

    pub(super) fn strings(&mut self, items: &[String]) {
        self.open(tag::LIST);
        let level = self.level();
        for item in items {
            self.open(tag::ITEM);
            self.string(item);
            self.close_to(level);
        }
    }

    /// Writes bytes that are encoded already.
    pub(super) fn raw(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
    }

    fn delimited(&mut self, number: u32, text: &str) {
        encoding::encode_key(number, WireType::LengthDelimited, &mut self.bytes);
        encoding::encode_varint(text.len() as u64, &mut self.bytes);
        self.bytes.extend_from_slice(text.as_bytes());
    }

    pub(super) fn position(&self) -> WriterPosition {
        WriterPosition {
            bytes: self.bytes.len(),
            lengths: self.lengths.len(),
            length_bytes: self.length_bytes,
            open: self.open.len(),
        }
    }

    /// Forgets all that was written since `position`. The messages that were open then must still be open.
    pub(super) fn rewind(&mut self, position: WriterPosition) {
        self.bytes.truncate(position.bytes);
        self.lengths.truncate(position.lengths);
        self.open.truncate(position.open);
        self.length_bytes = position.length_bytes;
    }

    pub(super) fn finish(mut self) -> Vec<u8> {
        self.close_to(0);
        let mut end = self.bytes.len();
        self.bytes.reserve_exact(self.length_bytes);
        self.bytes.resize(end + self.length_bytes, 0);
        for length in self.lengths.iter().rev() {
            self.bytes.copy_within(length.at..end, length.at + self.length_bytes);
            self.length_bytes -= encoding::encoded_len_varint(length.value as u64);
            encoding::encode_varint(length.value as u64, &mut &mut self.bytes[length.at + self.length_bytes..]);
            end = length.at;
        }
        self.bytes
    }
}
