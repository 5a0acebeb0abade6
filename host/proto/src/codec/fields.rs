//! Decodes a message from a guest, and refuses a field that `proto/pulumi` does not have.
//!
//! prost skips such a field. The engine would then do less than the program asked, with no error.

use prost::{Message, Name};

use super::reader::{Field, next_field};

/// A message's name without its package, and its fields. Each field has its number and, if it is one of Pulumi's
/// messages, that message's index in [`MESSAGES`].
type MessageFields = (&'static str, &'static [(u32, Option<usize>)]);

static MESSAGES: &[MessageFields] = &include!(concat!(env!("OUT_DIR"), "/fields.rs"));

/// The messages that only say where a request was made. They are never sent on, so they may have any fields.
const POSITIONS: [&str; 3] = ["SourcePosition", "StackFrame", "StackTrace"];

/// Why a guest's bytes are not a message that may be sent on.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum MessageError {
    #[error("its `{0}` is not valid protobuf")]
    Malformed(&'static str),
    #[error("its `{message}` has field {number}, which this version of Wardian does not know")]
    UnknownField { message: &'static str, number: u32 },
    #[error("it has too many parts")]
    TooManyParts,
}

/// Decodes a message that has only known fields, and at most `max_fields` of them at all depths. The values in it are
/// not looked into.
pub fn decode_known<M: Message + Name + Default>(bytes: &[u8], max_fields: usize) -> Result<M, MessageError> {
    let root = MESSAGES.iter().position(|(name, _)| *name == M::NAME).ok_or(MessageError::Malformed(M::NAME))?;
    let mut pending = vec![(root, bytes)];
    let mut count = 0;
    while let Some((index, mut rest)) = pending.pop() {
        let (message, fields) = MESSAGES[index];
        while let Some((number, field)) = next_field(&mut rest).map_err(|_| MessageError::Malformed(message))? {
            count += 1;
            if count > max_fields {
                return Err(MessageError::TooManyParts);
            }
            match (fields.iter().find(|(known, _)| *known == number), field) {
                (Some((_, Some(nested))), Field::Delimited(body)) => pending.push((*nested, body)),
                (None, _) if !POSITIONS.contains(&message) => {
                    return Err(MessageError::UnknownField { message, number });
                }
                _ => {}
            }
        }
    }
    M::decode(bytes).map_err(|_| MessageError::Malformed(M::NAME))
}
