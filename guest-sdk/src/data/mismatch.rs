//! The error for a value that does not fit a type, or cannot be sent. It has two messages: one that may quote the
//! value, and a redacted one for use when the value is secret.

use std::fmt;

use serde::de;

#[derive(Debug, Clone)]
pub(crate) struct Mismatch {
    pub message: String,
    /// The message to use if the value is secret. It describes only the expected type.
    redacted: String,
    /// The path to the part that does not fit, with the innermost segment first.
    path: Vec<PathSegment>,
}

/// One segment of the path from a value down to a part of it.
#[derive(Debug, Clone)]
pub(super) enum PathSegment {
    Index(usize),
    /// A key that is a field of the type, and so is safe to show.
    Field(String),
    /// A key that comes only from the value, and so may be secret.
    Key(String),
}

impl Mismatch {
    /// A mismatch whose message holds no part of the value.
    pub fn plain(message: impl fmt::Display) -> Self {
        Self::with_redacted(&message, &message)
    }

    pub(super) fn with_redacted(message: impl fmt::Display, redacted: impl fmt::Display) -> Self {
        Self { message: message.to_string(), redacted: redacted.to_string(), path: Vec::new() }
    }

    pub(super) fn unexpected(expected: impl fmt::Display, found: impl fmt::Display) -> Self {
        Self::with_redacted(format_args!("expected {expected}, found {found}"), format_args!("expected {expected}"))
    }

    /// Removes every part of the value from the message and the path, if the value is secret.
    pub fn redacted_if(mut self, is_secret: bool) -> Self {
        if is_secret {
            self.message.clone_from(&self.redacted);
            for segment in &mut self.path {
                if let PathSegment::Key(key) = segment {
                    *key = "*".into();
                }
            }
        }
        self
    }

    pub fn is_nested(&self) -> bool {
        !self.path.is_empty()
    }

    /// The path to the part that does not fit, as in `root.servers[2]`.
    pub fn path_from(&self, root: &str) -> String {
        let segments = self.path.iter().rev().map(|segment| match segment {
            PathSegment::Index(index) => format!("[{index}]"),
            PathSegment::Field(key) | PathSegment::Key(key) => format!(".{key}"),
        });
        root.to_owned() + &segments.collect::<String>()
    }

    /// The full error message, with help. `what` names the value.
    pub fn describe(&self, what: &str) -> String {
        let location = if self.is_nested() {
            format!(" at `{}`", self.path_from("").trim_start_matches('.'))
        } else {
            String::new()
        };
        format!(
            "{what} does not have the type that is asked for{location}: {}\nhelp: ask for a type that fits it, or for a `Value`",
            self.message
        )
    }

    pub(super) fn within(mut self, segment: PathSegment) -> Self {
        self.path.push(segment);
        self
    }

    /// Notes that the value was being read as a struct with these fields, so that their names are not redacted.
    pub(super) fn in_struct(mut self, fields: &[&str]) -> Self {
        if let Some(segment) = self.path.last_mut()
            && let PathSegment::Key(key) = segment
            && fields.contains(&key.as_str())
        {
            *segment = PathSegment::Field(std::mem::take(key));
        }
        self
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Mismatch {}

impl de::Error for Mismatch {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::with_redacted(message, "the reason is withheld, since the value is secret")
    }

    fn invalid_type(found: de::Unexpected, expected: &dyn de::Expected) -> Self {
        match found {
            de::Unexpected::Unit => Self::plain(format_args!("expected {expected}, found null")),
            _ => Self::unexpected(expected, found),
        }
    }

    fn invalid_value(found: de::Unexpected, expected: &dyn de::Expected) -> Self {
        let message = format_args!("invalid value: {found}, expected {expected}");
        Self::with_redacted(message, format_args!("expected {expected}"))
    }

    fn missing_field(field: &'static str) -> Self {
        Self::plain(format_args!("missing field `{field}`"))
    }
}

impl serde::ser::Error for Mismatch {
    fn custom<T: fmt::Display>(message: T) -> Self {
        de::Error::custom(message)
    }
}
