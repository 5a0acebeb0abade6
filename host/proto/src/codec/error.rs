//! What can be wrong with a value, and where in it. No error holds any part of a value.

use std::fmt;

use wardian_value::MAX_DEPTH;

/// A value that the engine would refuse, or would take for something else.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{path} {problem}")]
pub struct EncodeError {
    pub(super) path: PropertyPath,
    pub(super) problem: Unsendable,
}

/// Bytes that are not a Pulumi value.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{path} {problem}")]
pub struct DecodeError {
    pub(super) path: PropertyPath,
    pub(super) problem: Malformed,
}

impl DecodeError {
    pub fn is_too_deep(&self) -> bool {
        self.problem == Malformed::TooDeep
    }

    pub fn has_too_many_values(&self) -> bool {
        self.problem == Malformed::TooManyValues
    }
}

impl From<Malformed> for DecodeError {
    fn from(problem: Malformed) -> Self {
        Self { path: PropertyPath::new([]), problem }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(super) enum Unsendable {
    #[error("is {0}, but must be a map")]
    NotMap(&'static str),
    #[error("is a string that Pulumi reserves to mean an unknown value; change or encode it")]
    Marker,
    #[error("has the key that Pulumi reserves for secrets, assets and references; rename that key")]
    SignatureKey,
    #[error("is given twice; remove one")]
    DuplicateKey,
    #[error("is not a finite number; send it as a string")]
    NotFinite,
    #[error("is an archive made of text; make it from a path, a URI or named members")]
    TextArchive,
    #[error("has an empty path or URI; say where its content is")]
    EmptyLocation,
    #[error("is {0}, but a member of an archive must be an asset or an archive")]
    Member(&'static str),
    #[error("refers to something that is not a registered resource")]
    NoReference,
    #[error("nests more than {MAX_DEPTH} levels deep; flatten it")]
    TooDeep,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(super) enum Malformed {
    #[error("is not valid protobuf")]
    Protobuf,
    #[error("has a string that is not UTF-8")]
    Utf8,
    #[error("is a special value, but must be a plain map")]
    NotMap,
    #[error("is a kind of value that this version of Wardian does not know; upgrade Wardian")]
    Signature,
    #[error("is {kind} whose `{field}` is missing or of the wrong type")]
    Field { kind: &'static str, field: &'static str },
    #[error("nests more than {MAX_DEPTH} levels deep")]
    TooDeep,
    #[error("has a key or a field that is given twice")]
    Ambiguous,
    #[error("has an asset or an archive with more than one content")]
    TwoContents,
    #[error("has too many parts")]
    TooManyValues,
}

/// One segment of the path from a value down to a part of it.
#[derive(Debug, Clone, Copy)]
pub(super) enum PathSegment<'a> {
    Key(&'a str),
    Index(usize),
    /// Into a secret. A path ends here, because the keys below are part of the secret.
    Secret,
}

/// A property path such as `tags.env[2]`, short enough for a message and safe for a terminal.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct PropertyPath {
    text: String,
    within_secret: bool,
}

const MAX_SHOWN_SEGMENTS: usize = 16;
const MAX_SHOWN_KEY_CHARS: usize = 80;

impl PropertyPath {
    pub(super) fn new<'a>(segments: impl IntoIterator<Item = PathSegment<'a>>) -> Self {
        let mut path = String::new();
        let mut segments = segments.into_iter().enumerate();
        while let Some((shown, segment)) = segments.next() {
            match segment {
                PathSegment::Secret => {
                    return Self {
                        text: path,
                        within_secret: segments.any(|(_, segment)| !matches!(segment, PathSegment::Secret)),
                    };
                }
                _ if shown == MAX_SHOWN_SEGMENTS => {
                    path.push_str("...");
                    break;
                }
                PathSegment::Index(index) => path.push_str(&format!("[{index}]")),
                PathSegment::Key(key) => push_key(&mut path, key),
            }
        }
        Self { text: path, within_secret: false }
    }
}

fn push_key(path: &mut String, key: &str) {
    let mut shown: String = key.chars().take(MAX_SHOWN_KEY_CHARS).collect();
    if shown.len() < key.len() {
        shown.push_str("...");
    }
    if shown.is_empty() || !shown.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-')) {
        path.push_str(&format!("[{shown:?}]"));
    } else {
        if !path.is_empty() {
            path.push('.');
        }
        path.push_str(&shown);
    }
}

impl fmt::Display for PropertyPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.text.as_str(), self.within_secret) {
            ("", false) => f.write_str("the value"),
            ("", true) => f.write_str("a part of the secret"),
            (path, false) => write!(f, "`{path}`"),
            (path, true) => write!(f, "a part of the secret `{path}`"),
        }
    }
}
