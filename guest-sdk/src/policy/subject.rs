//! A resource as a policy sees it.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::check::Trail;
use crate::data::Data;
use crate::executor::{Exposure, Site};
use crate::output::{Marks, Settled};
use crate::sealed::Sealed;
use crate::{Error, Options, Properties, Result};

/// A resource as a policy sees it. Its properties are its inputs, or for a policy on the stack, its outputs.
#[derive(Clone)]
pub struct Subject {
    /// Its type, such as `aws:s3/bucket:Bucket`.
    pub type_token: String,
    /// Its name.
    pub name: String,
    /// Its URN.
    pub urn: String,
    /// Its parent's URN, which is empty for the stack itself and for a default provider.
    pub parent: String,
    /// `protect`, `ignoreChanges`, `deleteBeforeReplace`, `additionalSecretOutputs`, `aliases` and `customTimeouts`.
    pub options: Options,
    /// Its provider, whose properties are its configuration. A component has none.
    pub provider: Option<Box<Subject>>,
    /// The URNs that it depends on. The engine tells only a policy on the stack.
    pub dependencies: Vec<String>,
    /// The URNs that each of its inputs came from. The engine tells only a policy on the stack.
    pub property_dependencies: BTreeMap<String, Vec<String>>,
    pub(super) properties: Data,
    trail: Rc<Trail>,
}

/// Where a property is: a name such as `"acl"`, or the keys that lead to it, such as `["tags", "owner"]`.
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
    pub(super) fn new(mut fields: Properties, trail: &Rc<Trail>) -> Result<Self> {
        let provider = fields.contains("provider").then(|| Self::new(fields.take_map("provider"), trail).map(Box::new));
        Ok(Self {
            type_token: fields.take_text("type"),
            name: fields.take_text("name"),
            urn: fields.take_text("urn"),
            parent: fields.take_text("parent"),
            options: Options(fields.take_map("options")),
            provider: provider.transpose()?,
            dependencies: fields.get("dependencies")?.unwrap_or_default(),
            property_dependencies: fields.get("propertyDependencies")?.unwrap_or_default(),
            properties: Data::Map(fields.take_map("properties")),
            trail: trail.clone(),
        })
    }

    /// Reads a property, secret or not, as any type that it fits. One that is absent or null is `None`.
    ///
    /// If any part of it is unknown, the policy ends here for this run, with a warning, whatever becomes of the error.
    #[track_caller]
    pub fn get<T: DeserializeOwned>(&self, path: impl Path) -> Result<Option<T>> {
        let (data, marks) = self.find(path.keys());
        let place = || path.keys().join(".");
        match data.decode(&marks) {
            Ok(Settled { value: Ok(value), marks }) => {
                Exposure::read(&marks);
                self.trail.has_read_secret.update(|has| has || marks.secret);
                Ok(value)
            }
            Ok(_) => Err(self.trail.cut_short(&self.urn, place())),
            Err(mismatch) => {
                Err(Error::at(Site::caller(), mismatch.about(&format!("`{}` of resource `{}`", place(), self.name))))
            }
        }
    }

    /// Whether a property is there, or is unknown and so may be.
    pub fn has(&self, path: impl Path) -> bool {
        !matches!(self.find(path.keys()).0.unmarked(&mut Marks::default()), Data::Null)
    }

    /// Whether [`get`](Self::get) can read a property in this run.
    pub fn is_known(&self, path: impl Path) -> bool {
        self.find(path.keys()).0.outline().value.is_ok()
    }

    /// Whether a property is secret, or any part of it is.
    pub fn is_secret(&self, path: impl Path) -> bool {
        let (data, marks) = self.find(path.keys());
        marks.secret || data.outline().marks.secret
    }

    /// Sets an input, and makes the maps on the way to it. An unknown on the way ends the policy, as in `get`.
    ///
    /// The value is secret if the one that it replaces was, or if the policy has read a secret.
    #[track_caller]
    pub fn set(&mut self, path: impl Path, value: impl Serialize) -> Result<()> {
        let replaces_secret = self.find(path.keys()).0.outline().marks.secret;
        let marks = Marks { secret: replaces_secret || self.trail.has_read_secret.get(), ..Marks::default() };
        let (map, key) = self.holder(path.keys())?;
        map.0.insert(key.into(), Data::from_input(&value).marked(&marks));
        Ok(())
    }

    /// Removes an input, if it is there. An unknown on the way to it ends the policy, as in `get`.
    #[track_caller]
    pub fn remove(&mut self, path: impl Path) -> Result<()> {
        if !matches!(self.find(path.keys()).0, Data::Null) {
            let (map, key) = self.holder(path.keys())?;
            map.remove(key);
        }
        Ok(())
    }

    /// What is at a path, and the marks of all that it lies in.
    fn find(&self, keys: &[&str]) -> (&Data, Marks) {
        let mut marks = Marks::default();
        let found = keys.iter().try_fold(&self.properties, |data, key| data.entry(key, &mut marks));
        (found.unwrap_or(&Data::Null), marks)
    }

    /// The map that holds what is at a path, and its key there.
    #[track_caller]
    fn holder<'k>(&mut self, keys: &[&'k str]) -> Result<(&mut Properties, &'k str)> {
        let Some((key, way)) = keys.split_last() else { return Err(Error::new("the path has no keys")) };
        if matches!(self.find(way).0.unmarked(&mut Marks::default()), Data::Absent(_)) {
            return Err(self.trail.cut_short(&self.urn, way.join(".")));
        }
        let root = match &mut self.properties {
            Data::Map(root) => Some(root),
            _ => None,
        };
        match way.iter().fold(root, |map, key| map?.map_mut(key)) {
            Some(map) => Ok((map, key)),
            None => Err(Error::new(format_args!("`{}` of resource `{}` is not a map", way.join("."), self.name))),
        }
    }
}
