//! The packages that a program uses, and what their generated crates call things.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use wardian_rust_codegen::naming::{self, FeatureSelection, ItemPath};
use wardian_rust_codegen::schema::{self, ItemId, ItemKind, Package, Section};

use crate::diagnostic::Result;
use crate::syntax::{Block, Expression};
use crate::{Loader, PackageRequest, Parameterization, UsedPackage, rust};

pub struct Packages<'a> {
    pub loader: &'a mut dyn Loader,
    /// By the name that tokens have.
    declared: BTreeMap<String, PackageRequest>,
    loaded: BTreeMap<String, std::result::Result<Rc<Crate>, String>>,
}

pub struct Crate {
    request: PackageRequest,
    pub package: Package,
    /// The crate's name, as the first segment of a path.
    root: String,
    item_paths: Vec<ItemPath>,
    selection: FeatureSelection,
    features: RefCell<BTreeSet<String>>,
}

/// A resource, a function or a type of a package.
#[derive(Clone)]
pub struct ItemRef {
    pub krate: Rc<Crate>,
    pub id: ItemId,
}

impl<'a> Packages<'a> {
    pub fn new(loader: &'a mut dyn Loader) -> Self {
        Self { loader, declared: BTreeMap::new(), loaded: BTreeMap::new() }
    }

    /// Records a `package` block. If two blocks have the same name, as in a program and its component, the first wins.
    pub fn declare(&mut self, block: &Block) -> Result<()> {
        block.allow(&["baseProviderName", "baseProviderVersion", "baseProviderDownloadUrl"])?;
        let text = |block: &Block, name| block.attribute(name).map(|value| value.text().map(String::from)).transpose();
        let required =
            |block: &Block, name| text(block, name)?.ok_or_else(|| block.span.problem(format!("this needs `{name}`")));
        let plugin = if block.labels.is_empty() {
            required(block, "baseProviderName")?
        } else {
            text(block, "baseProviderName")?.unwrap_or(block.name().into())
        };
        let mut request = PackageRequest {
            name: plugin,
            version: text(block, "baseProviderVersion")?.filter(|version| !version.is_empty()),
            download_url: text(block, "baseProviderDownloadUrl")?.filter(|url| !url.is_empty()),
            parameterization: None,
        };
        if let Some(inner) = block.blocks.first() {
            let value = BASE64_STANDARD
                .decode(required(inner, "value")?)
                .map_err(|_| inner.span.problem("its `value` is not base64"))?;
            request.parameterization =
                Some(Parameterization { name: required(inner, "name")?, version: required(inner, "version")?, value });
        }
        let name = request.parameterization.as_ref().map_or(&request.name, |parameters| &parameters.name).clone();
        if name != "pulumi" {
            self.declared.entry(name.clone()).or_insert(request);
            self.load(&name, None)?;
        }
        Ok(())
    }

    pub fn load(&mut self, name: &str, version: Option<String>) -> Result<Rc<Crate>> {
        let loaded = self.loaded.entry(name.into()).or_insert_with(|| {
            let request = self.declared.get(name).cloned();
            let request = request.unwrap_or(PackageRequest { name: name.into(), version, ..Default::default() });
            let package = self.loader.package(&request)?;
            let root = package.crate_name().replace('-', "_");
            let item_paths = naming::item_paths(&package);
            let selection = FeatureSelection::of(&package, &item_paths);
            Ok(Rc::new(Crate { request, package, root, item_paths, selection, features: RefCell::default() }))
        });
        loaded.clone().map_err(|reason| format!("the package `{name}` cannot be loaded: {reason}").into())
    }

    /// Finds a resource or a function. A token may leave out `index`, and what a package adds to its modules' names.
    pub fn find(&mut self, section: Section, token: &Expression) -> Result<ItemRef> {
        let text = token.text()?;
        self.find_text(section, text).map_err(|problem| problem.or_span(token.span))
    }

    pub fn find_text(&mut self, section: Section, token: &str) -> Result<ItemRef> {
        let (package, module, name) = split(token).ok_or("a token has the form `package:module:Name`")?;
        let krate = self.load(if (package, module) == ("pulumi", "providers") { name } else { package }, None)?;
        let module: Vec<_> = module.split('/').filter(|part| !part.is_empty()).collect();
        let module = module.strip_prefix(&["index"]).unwrap_or(&module);
        let is_meant = |(id, item): &(ItemId, &schema::Item)| {
            item.name == name && item.module == module && krate.package.find(section, &item.token) == Some(*id)
        };
        let search = || krate.package.items.iter().enumerate().find(is_meant).map(|(id, _)| id);
        let id = krate.package.find(section, token).or_else(search);
        let noun = if section == Section::Resources { "resource" } else { "function" };
        match id.map(|id| ItemRef { krate: krate.clone(), id }) {
            Some(item) if !matches!(item.kind(), ItemKind::Function(function) if function.receiver.is_some()) => {
                krate.features.borrow_mut().insert(krate.selection.features[item.id].clone());
                Ok(item)
            }
            _ if krate.package.is_overlay(token) => {
                Err(format!("no provider serves `{token}`: other languages' SDKs have it written by hand").into())
            }
            _ => Err(format!("the package `{}` has no {noun} `{token}`", krate.package.name()).into()),
        }
    }

    /// The packages that code with these paths needs.
    pub fn used(&self, paths: &BTreeSet<String>) -> Vec<UsedPackage> {
        let roots: BTreeSet<_> = paths.iter().filter_map(|path| path.split("::").next()).collect();
        let used = |(name, krate): (&String, &std::result::Result<Rc<Crate>, String>)| {
            let Crate { request, package, root, features, .. } = &**krate.as_ref().ok()?;
            let features = features.borrow();
            let is_used = self.declared.contains_key(name) || roots.contains(root.as_str()) || !features.is_empty();
            if !is_used {
                return None;
            }
            let features = if naming::is_small(package) { Vec::new() } else { features.iter().cloned().collect() };
            Some(UsedPackage { request: request.clone(), package: package.clone(), features })
        };
        self.loaded.iter().filter_map(used).collect()
    }
}

/// A token's package, module and name.
pub fn split(token: &str) -> Option<(&str, &str, &str)> {
    match token.split(':').collect::<Vec<_>>()[..] {
        [package, name] => Some((package, "index", name)),
        [package, module, name] => Some((package, if module.is_empty() { "index" } else { module }, name)),
        _ => None,
    }
}

impl ItemRef {
    pub fn schema(&self) -> &schema::Item {
        &self.krate.package.items[self.id]
    }

    pub fn kind(&self) -> &ItemKind {
        &self.schema().kind
    }

    /// The path of a type, or of a function.
    pub fn path(&self) -> String {
        let item_path = &self.krate.item_paths[self.id];
        let name = if matches!(self.kind(), ItemKind::Function(_)) { &item_path.file } else { &item_path.name };
        let segments: Vec<_> = [&self.krate.root].into_iter().chain(&item_path.module).chain([name]).cloned().collect();
        rust::path(&segments.join("::"))
    }

    /// The path of the type of its values, which for a function are its results.
    pub fn type_path(&self) -> String {
        let item_path = &self.krate.item_paths[self.id];
        match self.kind() {
            ItemKind::Function(_) => {
                rust::path(&format!("{}::{}::{}", self.krate.root, item_path.path("::"), item_path.companion("Result")))
            }
            _ => self.path(),
        }
    }

    /// Turns on the extra feature, if any, that this item needs for a property of this type.
    pub fn enable(&self, ty: &schema::Type) {
        if let Some(feature) = self.krate.selection.gating_feature(self.id, ty) {
            self.krate.features.borrow_mut().insert(feature.into());
        }
    }
}

impl PartialEq for ItemRef {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.krate, &other.krate) && self.id == other.id
    }
}
