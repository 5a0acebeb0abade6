//! The packages that a program uses, and what their generated crates call things.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use wardian_rust_codegen::naming::{self, Place, Selection};
use wardian_rust_codegen::schema::{self, ItemId, Kind, Package, Section};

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
    /// How its paths start.
    root: String,
    places: Vec<Place>,
    selection: Selection,
    features: RefCell<BTreeSet<String>>,
}

/// A resource, a function or a type of a package.
#[derive(Clone)]
pub struct Item {
    pub home: Rc<Crate>,
    pub id: ItemId,
}

impl<'a> Packages<'a> {
    pub fn new(loader: &'a mut dyn Loader) -> Self {
        Self { loader, declared: BTreeMap::new(), loaded: BTreeMap::new() }
    }

    /// Takes in a `package` block. Of two for one name, as a program and its component may have, the first counts.
    pub fn declare(&mut self, block: &Block) -> Result<()> {
        block.allow(&["baseProviderName", "baseProviderVersion", "baseProviderDownloadUrl"])?;
        let text =
            |block: &Block, name| block.attribute(name).map(|it| Expression::text(it).map(String::from)).transpose();
        let required =
            |block: &Block, name| text(block, name)?.ok_or_else(|| block.span.problem(format!("this needs `{name}`")));
        let mut request = PackageRequest {
            name: if block.labels.is_empty() {
                required(block, "baseProviderName")?
            } else {
                text(block, "baseProviderName")?.unwrap_or(block.name().into())
            },
            version: text(block, "baseProviderVersion")?.filter(|it| !it.is_empty()),
            download_url: text(block, "baseProviderDownloadUrl")?.filter(|it| !it.is_empty()),
            parameterization: None,
        };
        if let Some(inner) = block.blocks.first() {
            let value = BASE64_STANDARD
                .decode(required(inner, "value")?)
                .map_err(|_| inner.span.problem("its `value` is not base64"))?;
            request.parameterization =
                Some(Parameterization { name: required(inner, "name")?, version: required(inner, "version")?, value });
        }
        let name = request.parameterization.as_ref().map_or(&request.name, |it| &it.name).clone();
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
            let (root, places) = (package.crate_name().replace('-', "_"), naming::places(&package));
            let selection = Selection::of(&package, &places);
            Ok(Rc::new(Crate { request, package, root, places, selection, features: RefCell::default() }))
        });
        loaded.clone().map_err(|reason| format!("the package `{name}` cannot be loaded: {reason}").into())
    }

    /// Finds a resource or a function. A token may leave out `index`, and what a package adds to its modules' names.
    pub fn find(&mut self, section: Section, token: &Expression) -> Result<Item> {
        let text = token.text()?;
        self.find_text(section, text).map_err(|problem| problem.near(token.span))
    }

    pub fn find_text(&mut self, section: Section, token: &str) -> Result<Item> {
        let (package, module, name) = split(token).ok_or("a token has the form `package:module:Name`")?;
        let home = self.load(if (package, module) == ("pulumi", "providers") { name } else { package }, None)?;
        let module: Vec<_> = module.split('/').filter(|part| !part.is_empty()).collect();
        let module = module.strip_prefix(&["index"]).unwrap_or(&module);
        let is_meant = |(id, item): &(ItemId, &schema::Item)| {
            item.name == name && item.module == module && home.package.find(section, &item.token) == Some(*id)
        };
        let id =
            home.package.find(section, token).or_else(|| Some(home.package.items.iter().enumerate().find(is_meant)?.0));
        let noun = if section == Section::Resources { "resource" } else { "function" };
        match id.map(|id| Item { home: home.clone(), id }) {
            Some(item) if !matches!(item.kind(), Kind::Function(it) if it.receiver.is_some()) => {
                home.features.borrow_mut().insert(home.selection.features[item.id].clone());
                Ok(item)
            }
            _ if home.package.is_overlay(token) => {
                Err(format!("no provider serves `{token}`: other languages' SDKs have it written by hand").into())
            }
            _ => Err(format!("the package `{}` has no {noun} `{token}`", home.package.name()).into()),
        }
    }

    /// The packages that code with these paths needs.
    pub fn used(&self, paths: &BTreeSet<String>) -> Vec<UsedPackage> {
        let roots: BTreeSet<_> = paths.iter().filter_map(|path| path.split("::").next()).collect();
        let used = |(name, home): (&String, &std::result::Result<Rc<Crate>, String>)| {
            let Crate { request, package, root, features, .. } = &**home.as_ref().ok()?;
            let features = features.borrow();
            let is_used = self.declared.contains_key(name) || roots.contains(root.as_str()) || !features.is_empty();
            let features = features.iter().filter(|_| !naming::is_small(package)).cloned().collect();
            is_used.then(|| UsedPackage { request: request.clone(), package: package.clone(), features })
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

impl Item {
    pub fn schema(&self) -> &schema::Item {
        &self.home.package.items[self.id]
    }

    pub fn kind(&self) -> &Kind {
        &self.schema().kind
    }

    /// The path of a type, or of a function.
    pub fn path(&self) -> String {
        let place = &self.home.places[self.id];
        let name = if matches!(self.kind(), Kind::Function(_)) { &place.file } else { &place.name };
        rust::path(
            &[&self.home.root].into_iter().chain(&place.module).chain([name]).cloned().collect::<Vec<_>>().join("::"),
        )
    }

    /// The path of the type of its values, which for a function are its results.
    pub fn type_path(&self) -> String {
        let place = &self.home.places[self.id];
        match self.kind() {
            Kind::Function(_) => {
                rust::path(&format!("{}::{}::{}", self.home.root, place.path("::"), place.companion("Result")))
            }
            _ => self.path(),
        }
    }

    /// Turns on the feature without which its property of this type is left out, if there is one.
    pub fn enable(&self, of: &schema::Type) {
        self.home.features.borrow_mut().extend(self.home.selection.gate(self.id, of).map(String::from));
    }
}

impl PartialEq for Item {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.home, &other.home) && self.id == other.id
    }
}
