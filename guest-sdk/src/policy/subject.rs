//! A resource as a policy sees it.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::check::Findings;
use crate::data::Data;
use crate::executor::{Exposure, Site};
use crate::output::{Marks, Settled};
use crate::sealed::Sealed;
use crate::{Error, Options, Properties, Result};

/// A resource as a policy sees it. Its properties are the resource's inputs, except in a policy on the stack, where
/// they are the resource's outputs.
#[derive(Clone)]
pub struct Subject {
    /// The resource's type, such as `aws:s3/bucket:Bucket`.
    pub type_token: String,
    /// The resource's name.
    pub name: String,
    /// The resource's URN.
    pub urn: String,
    /// The URN of the resource's parent. It is empty for the stack itself and for a default provider.
    pub parent: String,
    /// The options that a policy can read: `protect`, `ignoreChanges`, `deleteBeforeReplace`,
    /// `additionalSecretOutputs`, `aliases` and `customTimeouts`.
    pub options: Options,
    /// The resource's provider, whose properties are the provider's configuration. This is `None` for a component.
    pub provider: Option<Box<Subject>>,
    /// The URNs of the resources that this resource depends on. The engine provides them only to a policy on the stack.
    pub dependencies: Vec<String>,
    /// For each input, the URNs of the resources that the input depends on. The engine provides them only to a policy
    /// on the stack.
    pub property_dependencies: BTreeMap<String, Vec<String>>,
    pub(super) properties: Data,
    findings: Rc<Findings>,
}

/// The path to a property: a name such as `"acl"`, or the keys that lead to the property, such as `["tags", "owner"]`.
pub trait Path: Sealed {
    #[doc(hidden)]
    fn keys(&self) -> &[&str];
}

impl Path for &str {
    fn keys(&self) -> &[&str] {
        std::slice::from_ref(self)
    }
}

impl<const N: usize> Path for [&str; N] {
    fn keys(&self) -> &[&str] {
        self
    }
}

impl Subject {
    pub(super) fn new(mut fields: Properties, findings: &Rc<Findings>) -> Result<Self> {
        let mut provider = None;
        if fields.contains("provider") {
            provider = Some(Box::new(Self::new(fields.take_map("provider"), findings)?));
        }
        Ok(Self {
            type_token: fields.take_text("type"),
            name: fields.take_text("name"),
            urn: fields.take_text("urn"),
            parent: fields.take_text("parent"),
            options: Options(fields.take_map("options")),
            provider,
            dependencies: fields.get("dependencies")?.unwrap_or_default(),
            property_dependencies: fields.get("propertyDependencies")?.unwrap_or_default(),
            properties: Data::Map(fields.take_map("properties")),
            findings: findings.clone(),
        })
    }

    /// Deserializes a property into a `T`, whether or not it is secret. Returns `None` if the property is absent or
    /// null.
    ///
    /// If any part of the property is unknown, this returns an error, and the policy ends for this run with a warning,
    /// even if your code handles the error.
    #[track_caller]
    pub fn get<T: DeserializeOwned>(&self, path: impl Path) -> Result<Option<T>> {
        let (data, marks) = self.find(path.keys());
        let path_text = || path.keys().join(".");
        match data.decode(&marks) {
            Ok(Settled { value: Ok(value), marks }) => {
                Exposure::note_read(&marks);
                self.findings.has_read_secret.update(|has_read| has_read || marks.secret);
                Ok(value)
            }
            Ok(_) => Err(self.findings.stop_at_unknown(&self.urn, path_text())),
            Err(mismatch) => {
                let what = format!("`{}` of resource `{}`", path_text(), self.name);
                Err(Error::at(Site::caller(), mismatch.describe(&what)))
            }
        }
    }

    /// Whether a property is present. An unknown property counts as present, since it may have a value.
    pub fn has(&self, path: impl Path) -> bool {
        !matches!(self.find(path.keys()).0.unmarked(&mut Marks::default()), Data::Null)
    }

    /// Whether [`get`](Self::get) can read a property in this run.
    pub fn is_known(&self, path: impl Path) -> bool {
        self.find(path.keys()).0.summary().value.is_ok()
    }

    /// Whether a property, or any part of it, is secret.
    pub fn is_secret(&self, path: impl Path) -> bool {
        let (data, marks) = self.find(path.keys());
        marks.secret || data.summary().marks.secret
    }

    /// Sets an input, and creates any missing maps along its path. An unknown along the path ends the policy, as it
    /// does in [`get`](Self::get).
    ///
    /// The new value is secret if the value that it replaces was secret, or if the policy has read a secret.
    #[track_caller]
    pub fn set(&mut self, path: impl Path, value: impl Serialize) -> Result<()> {
        let replaces_secret = self.find(path.keys()).0.summary().marks.secret;
        let marks = Marks { secret: replaces_secret || self.findings.has_read_secret.get(), ..Marks::default() };
        let (map, key) = self.parent_map(path.keys())?;
        map.0.insert(key.into(), Data::from_input(&value).marked(&marks));
        Ok(())
    }

    /// Removes an input, if it is present. An unknown along its path ends the policy, as it does in [`get`](Self::get).
    #[track_caller]
    pub fn remove(&mut self, path: impl Path) -> Result<()> {
        if !matches!(self.find(path.keys()).0, Data::Null) {
            let (map, key) = self.parent_map(path.keys())?;
            map.remove(key);
        }
        Ok(())
    }

    /// The data at a path, and the marks of the values that enclose it.
    fn find(&self, keys: &[&str]) -> (&Data, Marks) {
        let mut marks = Marks::default();
        let found = keys.iter().try_fold(&self.properties, |data, key| data.entry(key, &mut marks));
        (found.unwrap_or(&Data::Null), marks)
    }

    /// The map that holds the property at a path, and the property's key in that map.
    #[track_caller]
    fn parent_map<'k>(&mut self, keys: &[&'k str]) -> Result<(&mut Properties, &'k str)> {
        let Some((key, parent_keys)) = keys.split_last() else { return Err(Error::new("the path has no keys")) };
        if matches!(self.find(parent_keys).0.unmarked(&mut Marks::default()), Data::Absent(_)) {
            return Err(self.findings.stop_at_unknown(&self.urn, parent_keys.join(".")));
        }
        let root = match &mut self.properties {
            Data::Map(root) => Some(root),
            _ => None,
        };
        match parent_keys.iter().fold(root, |map, key| map?.map_mut(key)) {
            Some(map) => Ok((map, key)),
            None => {
                Err(Error::new(format_args!("`{}` of resource `{}` is not a map", parent_keys.join("."), self.name)))
            }
        }
    }
}
