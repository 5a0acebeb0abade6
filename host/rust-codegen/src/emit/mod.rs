//! Writes a crate's files.

mod automaton;
mod builder;
mod docs;
mod enums;
mod function;
mod literal;
mod manifest;
mod modules;
mod object;
mod on_demand;
mod resource;
mod source;
mod types;

use std::collections::{BTreeMap, BTreeSet};

use automaton::FieldAutomaton;
#[cfg(feature = "project")]
pub(crate) use docs::without_examples;
use source::SourceFile;

use crate::naming::{self, Demand, FeatureSelection, ItemPath};
use crate::schema::{Item, ItemId, ItemKind, Package, Replacements, SchemaError, Type};
use crate::{Generated, Layout};

/// A package with the paths and features that its crate gives its items.
struct Crate<'a> {
    package: &'a Package,
    /// The first segment of its paths in the generated code: `crate`, or the name of a dependency.
    root: String,
    item_paths: Vec<ItemPath>,
    selection: FeatureSelection,
}

struct Context<'a> {
    own: Crate<'a>,
    /// By package name.
    foreign: BTreeMap<&'a str, Crate<'a>>,
    layout: &'a Layout,
    secrets: FieldAutomaton<'a>,
    constants: FieldAutomaton<'a>,
    /// Whether each item is written, for a crate that is written on demand. With `None` every item is written, behind
    /// its feature.
    demanded: Option<Vec<bool>>,
}

/// An item of this crate or of another.
#[derive(Clone, Copy)]
struct Target<'a> {
    krate: &'a Crate<'a>,
    id: ItemId,
}

/// Generates a package's whole crate.
pub fn generate(package: &Package, layout: &Layout) -> Result<Generated, SchemaError> {
    emit(package, layout, None)
}

/// Generates a crate that has the code of only those items which `demand` reaches.
pub fn generate_on_demand(package: &Package, layout: &Layout, demand: &Demand) -> Result<Generated, SchemaError> {
    emit(package, layout, Some(demand))
}

fn emit(package: &Package, layout: &Layout, demand: Option<&Demand>) -> Result<Generated, SchemaError> {
    let mut foreign = BTreeMap::new();
    let mut crate_names = BTreeSet::from([package.crate_name()]);
    let referenced: BTreeSet<_> = package.references.iter().map(|reference| reference.name.as_str()).collect();
    for name in referenced {
        let Some((other, _)) = layout.references.get(name) else { continue };
        if !crate_names.insert(other.crate_name()) {
            let problem = format!("two of the packages that it involves have the crate name `{}`", other.crate_name());
            return Err(SchemaError { place: "#/name".into(), problem });
        }
        foreign.insert(name, Crate::of(other, other.crate_name().replace('-', "_")));
    }
    let secrets = FieldAutomaton::of_secrets(package, foreign.values().map(|other| other.package));
    let constants = FieldAutomaton::of_constants(package, foreign.values().map(|other| other.package));
    let own = Crate::of(package, "crate".into());
    let demanded = demand.map(|demand| demand.items(package, &own.item_paths, &own.selection));
    let context = Context { own, foreign, layout, secrets, constants, demanded };

    let mut files = BTreeMap::new();
    let mut warnings = context.warnings();
    let replacements = Replacements::of(package);
    for (id, item) in package.items.iter().enumerate().filter(|(id, _)| context.is_written(*id)) {
        let mut source = SourceFile::new(&context, id);
        match &item.kind {
            ItemKind::Resource(resource) => {
                let (paths, complete) = replacements.paths(&resource.outputs);
                if !complete {
                    warnings
                        .push(format!("{:?} has too many `replaceOnChanges` paths, and some are left out", item.token));
                }
                source.resource(resource, &paths);
            }
            ItemKind::Function(function) => source.function(function),
            ItemKind::Object(fields) => source.object(fields),
            ItemKind::Enum(enumeration) => source.enumeration(enumeration),
            ItemKind::Union(union) => source.union(union),
            ItemKind::Config(variables) => source.config(variables),
        }
        files.insert(format!("src/{}.rs", context.own.item_paths[id].path("/")), source.finish());
    }
    let tree = modules::tree(&context.own);
    match demand {
        Some(_) => files.extend(on_demand::files(&context, &tree)),
        None => files.extend(modules::files(&context.own, &tree)),
    }
    files.extend(manifest::files(&context, &tree));
    let files = files.into_iter().map(|(path, text)| (path, text.into_bytes())).collect();
    Ok(Generated { files, warnings })
}

impl<'a> Crate<'a> {
    fn of(package: &'a Package, root: String) -> Self {
        let item_paths = naming::item_paths(package);
        Self { selection: FeatureSelection::of(package, &item_paths), package, root, item_paths }
    }
}

impl<'a> Context<'a> {
    fn is_written(&self, id: ItemId) -> bool {
        self.demanded.as_ref().is_none_or(|demanded| demanded[id])
    }

    /// The item that a type names. `None` if it names no item, or a foreign item that is not available.
    fn target(&'a self, ty: &Type) -> Option<Target<'a>> {
        match ty {
            Type::Item(id) => Some(Target { krate: &self.own, id: *id }),
            Type::Foreign { package, section, token } => {
                let krate = self.foreign.get(package.as_str())?;
                Some(Target { krate, id: *krate.package.index.get(&(*section, token.clone()))? })
            }
            _ => None,
        }
    }

    fn warnings(&'a self) -> Vec<String> {
        let own = self.own.package;
        let mut warnings = BTreeSet::new();
        for ty in own.items.iter().flat_map(Item::types).map(Type::element) {
            let Type::Foreign { package, token, .. } = ty else { continue };
            if self.target(ty).is_some() {
                continue;
            }
            let name = own.name();
            warnings.insert(if self.foreign.contains_key(package.as_str()) {
                format!("`{name}` refers to {token:?}, which this version of `{package}` lacks, so it is untyped")
            } else {
                format!("`{name}` refers to the package `{package}`, which is not available, so its types are untyped")
            });
        }
        for token in &own.undefined {
            warnings
                .insert(format!("`{}` refers to {token:?}, which it does not define, so it is untyped", own.name()));
        }
        if !own.overlays.is_empty() {
            let tokens: Vec<_> = own.overlays.iter().map(|token| token.escape_debug().to_string()).collect();
            let reason = "no provider serves them, and other languages' SDKs have them written by hand";
            warnings.insert(format!("these are left out, because {reason}: {}", tokens.join(", ")));
        }
        warnings.into_iter().collect()
    }
}

impl<'a> Target<'a> {
    fn item(self) -> &'a Item {
        &self.krate.package.items[self.id]
    }

    fn item_path(self) -> &'a ItemPath {
        &self.krate.item_paths[self.id]
    }

    /// The path by which its module re-exports it.
    fn path(self) -> String {
        let ItemPath { module, name, .. } = self.item_path();
        let segments = [&self.krate.root].into_iter().chain(module).chain([name]);
        segments.map(String::as_str).collect::<Vec<_>>().join("::")
    }
}
