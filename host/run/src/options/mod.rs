//! Options, which the guest sends as a map. Reading an option consumes its key, so that no option can be dropped
//! unnoticed.

mod resource;

use std::collections::BTreeMap;

use wardian_proto::Names;
use wardian_value::View;

pub(crate) use resource::describe_options;

use crate::contract::{CallbackKind, EntityId, Node, Reference};
use crate::entity::EntityKind;
use crate::failure::Rejection;
use crate::naming::{Naming, provider_reference};

const HELP: &str = "correct that option, or remove it";

/// The options for which the engine has a way to say that they are unknown.
const MAY_BE_UNKNOWN: [&str; 3] = ["id", "dependsOn", "replacementTrigger"];

pub(crate) struct Options<'a> {
    unread: Vec<(&'a str, View<'a>)>,
    pub naming: Naming<'a>,
}

impl<'a> Options<'a> {
    pub fn new(map: View<'a>, naming: Naming<'a>) -> Result<Self, Rejection> {
        match map.unmarked().root() {
            Node::Map(_) => Ok(Self { unread: map.unmarked().entries().collect(), naming }),
            other => Err(Rejection::invalid(format!("a map of options is {}", other.kind()), HELP)),
        }
    }

    /// An option's value with its marks. Null counts as absent.
    pub fn take(&mut self, key: &str) -> Option<View<'a>> {
        let index = self.unread.iter().position(|(name, _)| *name == key)?;
        Some(self.unread.remove(index).1).filter(|value| *value.unmarked().root() != Node::Null)
    }

    /// Rejects any option that has not been read.
    pub fn finish(self) -> Result<(), Rejection> {
        match self.unread.first() {
            Some((key, _)) => Err(inapplicable(key)),
            None => Ok(()),
        }
    }

    /// Reads an option through `read`, which returns `None` for a value that is not what `expected` says.
    pub fn one<T>(
        &mut self,
        key: &str,
        expected: &str,
        read: impl FnOnce(View<'a>) -> Option<T>,
    ) -> Result<Option<T>, Rejection> {
        let mismatch = || Rejection::invalid(format!("option `{key}` must be {expected}"), HELP);
        self.take(key).map(|value| read(value.unmarked()).ok_or_else(mismatch)).transpose()
    }

    pub fn list<T>(
        &mut self,
        key: &str,
        expected: &str,
        read: impl Fn(View<'a>) -> Option<T>,
    ) -> Result<Vec<T>, Rejection> {
        let items = |list: View<'a>| match list.root() {
            Node::List(_) => list.children().map(|item| read(item.unmarked())).collect(),
            _ => None,
        };
        Ok(self.one(key, &format!("a list of {expected}"), items)?.unwrap_or_default())
    }

    pub fn map<T>(
        &mut self,
        key: &str,
        expected: &str,
        read: impl Fn(View<'a>) -> Option<T>,
    ) -> Result<BTreeMap<String, T>, Rejection> {
        let entries = |map: View<'a>| match map.root() {
            Node::Map(_) => map.entries().map(|(key, value)| Some((key.to_owned(), read(value.unmarked())?))).collect(),
            _ => None,
        };
        Ok(self.one(key, &format!("a map of {expected}"), entries)?.unwrap_or_default())
    }

    pub fn flag(&mut self, key: &str) -> Result<Option<bool>, Rejection> {
        self.one(key, "true or false", |value| match value.root() {
            Node::Bool(flag) => Some(*flag),
            _ => None,
        })
    }

    pub fn text(&mut self, key: &str) -> Result<String, Rejection> {
        Ok(self.one(key, "a string", text)?.unwrap_or_default())
    }

    /// The ID of a resource to read, or the marker for an unknown one.
    pub fn id(&mut self) -> Result<String, Rejection> {
        let id = self.one("id", "a string", |value| match value.root() {
            Node::Unknown => Some(wardian_proto::UNKNOWN.into()),
            _ => text(value),
        })?;
        id.filter(|id| !id.is_empty()).ok_or_else(|| Rejection::invalid("it has no ID", "give the ID of the resource"))
    }

    /// Discards the `parent` option, which was read when the entity was submitted.
    pub fn without_parent(mut self) -> Self {
        self.take("parent");
        self
    }

    /// The package that the `provider` option serves, and the provider's reference.
    pub fn provider(&mut self) -> Result<Option<(String, String)>, Rejection> {
        let naming = self.naming;
        self.one("provider", "a provider", |value| provider_reference(&reference(naming, value)?))
    }

    /// Provider references by package.
    pub fn providers(&mut self) -> Result<BTreeMap<String, String>, Rejection> {
        let naming = self.naming;
        let providers = self.list("providers", "providers", |value| provider_reference(&reference(naming, value)?))?;
        let mut by_package = BTreeMap::new();
        for (package, provider) in providers {
            if by_package.insert(package.clone(), provider.clone()).is_some_and(|other| other != provider) {
                return Err(Rejection::invalid(
                    format!("option `providers` has two for `{package}`"),
                    "keep one of them",
                ));
            }
        }
        Ok(by_package)
    }

    /// The URNs of every resource that `dependsOn` names or was computed from.
    pub fn depends_on(&mut self) -> Result<Vec<String>, Rejection> {
        let Some(value) = self.take("dependsOn") else { return Ok(Vec::new()) };
        // An output stands for its resources, whatever its value is. A plain value outside one is a mistake.
        let mut pending = vec![value];
        while let Some(part) = pending.pop() {
            match part.root() {
                Node::List(_) | Node::Secret => pending.extend(part.children()),
                Node::Depends(_) | Node::Entity(_) | Node::Reference(_) | Node::Unknown | Node::Null => {}
                other => {
                    let problem =
                        format!("option `dependsOn` holds {}, not a resource or an output of one", other.kind());
                    return Err(Rejection::invalid(problem, HELP));
                }
            }
        }
        Ok(self.naming.dependencies(value, true))
    }

    /// The engine's reference for the `package` option.
    pub fn package(&mut self) -> Result<String, Rejection> {
        let entities = self.naming.entities;
        let reference = self.one("package", "a package", |value| match &entities[entity(value)?].kind {
            EntityKind::Package { reference, .. } => Some(reference.clone()),
            _ => None,
        })?;
        Ok(reference.unwrap_or_default())
    }

    pub fn callbacks(&mut self, key: &str, kind: CallbackKind) -> Result<Vec<EntityId>, Rejection> {
        let entities = self.naming.entities;
        let of_kind = |id: &EntityId| entities[*id].callback().is_some_and(|callback| callback.kind == kind);
        self.list(key, "callbacks of that kind", |value| entity(value).filter(of_kind))
    }

    /// The options that choose a provider's plugin.
    pub fn plugin(&mut self) -> Result<Plugin, Rejection> {
        Ok(Plugin {
            version: self.text("version")?,
            download_url: self.text("pluginDownloadURL")?,
            checksums: self.map("pluginChecksums", "byte strings", bytes)?,
        })
    }
}

pub(crate) fn inapplicable(key: &str) -> Rejection {
    Rejection::invalid(format!("option `{key}` does not apply to it"), "remove that option")
}

/// The keys of the options that cannot be sent because they are unknown. Only a preview may go on without them.
pub(crate) fn unknown_options(options: View, preview: bool) -> Result<Vec<String>, Rejection> {
    let unusable =
        options.unmarked().entries().filter(|(key, value)| value.contains_unknown() && !MAY_BE_UNKNOWN.contains(key));
    let keys: Vec<_> = unusable.map(|(key, _)| key.to_owned()).collect();
    if !preview && let Some(key) = keys.first() {
        let help = "include the resource that it comes from in this update";
        return Err(Rejection::invalid(format!("option `{key}` is unknown"), help));
    }
    Ok(keys)
}

pub(crate) struct Plugin {
    pub version: String,
    pub download_url: String,
    pub checksums: BTreeMap<String, Vec<u8>>,
}

pub(crate) fn text(value: View) -> Option<String> {
    value.as_str().map(str::to_owned)
}

pub(crate) fn bytes(value: View) -> Option<Vec<u8>> {
    match value.root() {
        Node::Bytes(bytes) => Some(bytes.clone()),
        _ => text(value).map(String::into_bytes),
    }
}

fn entity(value: View) -> Option<EntityId> {
    match value.root() {
        Node::Entity(id) => Some(*id),
        _ => None,
    }
}

fn reference(naming: Naming, value: View) -> Option<Reference> {
    match value.root() {
        Node::Reference(reference) => Some(Reference::clone(reference)),
        _ => naming.reference(entity(value)?),
    }
}
