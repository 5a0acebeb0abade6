//! Reads the structs that carry a signature: secrets, output values, assets, archives, references and byte strings.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use wardian_value::{Content, Identity, Node, Reference};

use super::error::Malformed;
use super::reader::{self, Entries, WireKind};
use super::{is_marker, signature};

// The engine omits empty content, and also content that it has withheld. Only the hash tells the two apart.
const EMPTY_ASSET_HASH: &str = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
const EMPTY_ARCHIVE_HASH: &str = "5f70bf18a086007016e948b04aed3b82103a36bea41755b6cddfaf10ace3c6ef";

/// What a `Struct` stands for.
pub(super) enum StructContent<'a> {
    Map(Entries<'a>),
    ArchiveOf(Entries<'a>),
    Leaf(Node),
    /// A secret or an output value. Without a `value` it is unknown.
    Marked {
        urns: Vec<&'a str>,
        secret: bool,
        value: Option<&'a [u8]>,
    },
}

impl<'a> StructContent<'a> {
    pub(super) fn read(bytes: &'a [u8]) -> Result<Self, Malformed> {
        let entries = Entries::read(bytes)?;
        match entries.kind(signature::KEY)? {
            None => Ok(Self::Map(entries)),
            Some(WireKind::String(signature::SECRET)) => SpecialStruct { kind: "a secret", entries }.secret(),
            Some(WireKind::String(signature::OUTPUT)) => SpecialStruct { kind: "an output", entries }.output(),
            Some(WireKind::String(signature::ARCHIVE)) => SpecialStruct { kind: "an archive", entries }.archive(),
            Some(WireKind::String(signature::ASSET)) => {
                SpecialStruct { kind: "an asset", entries }.asset().map(Self::Leaf)
            }
            Some(WireKind::String(signature::BYTES)) => {
                SpecialStruct { kind: "a byte string", entries }.bytes().map(Self::Leaf)
            }
            Some(WireKind::String(signature::REFERENCE)) => {
                SpecialStruct { kind: "a resource reference", entries }.reference().map(Self::Leaf)
            }
            Some(_) => Err(Malformed::Signature),
        }
    }
}

/// The entries of a `Struct` that must be an ordinary map.
pub(super) fn plain_entries(bytes: &[u8]) -> Result<Entries<'_>, Malformed> {
    let entries = Entries::read(bytes)?;
    if entries.get(signature::KEY).is_some() { Err(Malformed::NotMap) } else { Ok(entries) }
}

struct SpecialStruct<'a> {
    kind: &'static str,
    entries: Entries<'a>,
}

impl<'a> SpecialStruct<'a> {
    fn secret(&self) -> Result<StructContent<'a>, Malformed> {
        let value = self.entries.get("value").ok_or(self.bad_field("value"))?;
        Ok(StructContent::Marked { urns: Vec::new(), secret: true, value: Some(value) })
    }

    fn output(&self) -> Result<StructContent<'a>, Malformed> {
        let secret = match self.entries.kind("secret")? {
            None => false,
            Some(WireKind::Bool(secret)) => secret,
            Some(_) => return Err(self.bad_field("secret")),
        };
        let items = match self.entries.kind("dependencies")? {
            None => Vec::new(),
            Some(WireKind::List(items)) => reader::items(items)?,
            Some(_) => return Err(self.bad_field("dependencies")),
        };
        let urn = |item| match WireKind::read(item)? {
            WireKind::String(urn) => Ok(urn),
            _ => Err(self.bad_field("dependencies")),
        };
        let urns = items.into_iter().map(urn).collect::<Result<_, _>>()?;
        Ok(StructContent::Marked { urns, secret, value: self.entries.get("value") })
    }

    fn asset(&self) -> Result<Node, Malformed> {
        if let Some(node) = self.located(Node::Asset)? {
            return Ok(node);
        }
        let text = self.text("text")?;
        let unknown = is_marker(text) || text.is_empty() && self.withheld(EMPTY_ASSET_HASH)?;
        Ok(if unknown { Node::Unknown } else { Node::Asset(Content::Text(text.to_owned())) })
    }

    fn archive(&self) -> Result<StructContent<'a>, Malformed> {
        if let Some(node) = self.located(Node::Archive)? {
            return Ok(StructContent::Leaf(node));
        }
        let members = match self.entries.kind("assets")? {
            None => Entries(Vec::new()),
            Some(WireKind::Struct(members)) => plain_entries(members).map_err(|_| self.bad_field("assets"))?,
            Some(WireKind::String(text)) if is_marker(text) => return Ok(StructContent::Leaf(Node::Unknown)),
            Some(_) => return Err(self.bad_field("assets")),
        };
        let unknown = members.0.is_empty() && self.withheld(EMPTY_ARCHIVE_HASH)?;
        Ok(if unknown { StructContent::Leaf(Node::Unknown) } else { StructContent::ArchiveOf(members) })
    }

    /// The asset or archive, if it has a path or a URI.
    fn located(&self, node: fn(Content) -> Node) -> Result<Option<Node>, Malformed> {
        Ok(match (self.text("path")?, self.text("uri")?) {
            ("", "") => None,
            (path, uri) if is_marker(path) || is_marker(uri) => Some(Node::Unknown),
            ("", uri) => Some(node(Content::Uri(uri.to_owned()))),
            (path, _) => Some(node(Content::Path(path.to_owned()))),
        })
    }

    /// Whether absent content exists elsewhere. Taking it for empty would let a program deploy an empty file.
    fn withheld(&self, empty_hash: &str) -> Result<bool, Malformed> {
        let hash = self.text("hash")?;
        Ok(!hash.is_empty() && hash != empty_hash)
    }

    fn bytes(&self) -> Result<Node, Malformed> {
        match self.entries.kind("value")? {
            Some(WireKind::String(text)) if is_marker(text) => Ok(Node::Unknown),
            Some(WireKind::String(text)) => {
                BASE64_STANDARD.decode(text).map(Node::Bytes).map_err(|_| self.bad_field("value"))
            }
            _ => Err(self.bad_field("value")),
        }
    }

    fn reference(&self) -> Result<Node, Malformed> {
        let urn = self.text("urn")?;
        let version = self.text("packageVersion")?;
        if urn.is_empty() {
            return Err(self.bad_field("urn"));
        }
        if is_marker(urn) || is_marker(version) {
            return Ok(Node::Unknown);
        }
        let reference = Reference { urn: urn.to_owned(), id: self.identity()?, package_version: version.to_owned() };
        Ok(Node::Reference(Box::new(reference)))
    }

    fn identity(&self) -> Result<Identity, Malformed> {
        let Some(mut id) = self.entries.kind("id")? else { return Ok(Identity::Absent) };
        // The engine also accepts an ID that is wrapped in an output value.
        if let WireKind::Struct(bytes) = id {
            let output = Entries::read(bytes)?;
            if let Some(WireKind::String(signature::OUTPUT)) = output.kind(signature::KEY)? {
                id = output.kind("value")?.unwrap_or(WireKind::String(""));
            }
        }
        match id {
            WireKind::String(id) if id.is_empty() || is_marker(id) => Ok(Identity::Unknown),
            WireKind::String(id) => Ok(Identity::Known(id.to_owned())),
            _ => Err(self.bad_field("id")),
        }
    }

    /// A string field, which is empty when absent.
    fn text(&self, field: &'static str) -> Result<&'a str, Malformed> {
        match self.entries.kind(field)? {
            None => Ok(""),
            Some(WireKind::String(text)) => Ok(text),
            Some(_) => Err(self.bad_field(field)),
        }
    }

    fn bad_field(&self, field: &'static str) -> Malformed {
        Malformed::Field { kind: self.kind, field }
    }
}
