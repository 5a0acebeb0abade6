//! Writes a crate's files.

mod builder;
mod choice;
mod docs;
mod function;
mod literal;
mod manifest;
mod modules;
mod object;
mod places;
mod resource;
mod source;
mod types;

use std::collections::{BTreeMap, BTreeSet};

use places::Places;
use source::Source;

use crate::naming::{self, Place, Selection};
use crate::schema::{Item, ItemId, Kind, Package, Replacements, SchemaError, Type};
use crate::{Generated, Layout};

/// A package with its names.
struct Crate<'a> {
    package: &'a Package,
    /// How its paths start in the crate that is being written.
    root: String,
    places: Vec<Place>,
    selection: Selection,
}

struct Context<'a> {
    own: Crate<'a>,
    /// By package name.
    foreign: BTreeMap<&'a str, Crate<'a>>,
    layout: &'a Layout,
    secrets: Places<'a>,
    constants: Places<'a>,
}

/// An item of this crate or of another.
#[derive(Clone, Copy)]
struct Target<'a> {
    home: &'a Crate<'a>,
    id: ItemId,
}

/// Generates a package's crate.
pub fn generate(package: &Package, layout: &Layout) -> Result<Generated, SchemaError> {
    let mut foreign = BTreeMap::new();
    let mut crate_names = BTreeSet::from([package.crate_name()]);
    for name in package.references.iter().map(|it| it.name.as_str()).collect::<BTreeSet<_>>() {
        let Some((other, _)) = layout.references.get(name) else { continue };
        if !crate_names.insert(other.crate_name()) {
            let problem = format!("two of the packages that it involves have the crate name `{}`", other.crate_name());
            return Err(SchemaError { place: "#/name".into(), problem });
        }
        foreign.insert(name, Crate::of(other, other.crate_name().replace('-', "_")));
    }
    let secrets = Places::of_secrets(package, foreign.values().map(|other| other.package));
    let constants = Places::of_constants(package, foreign.values().map(|other| other.package));
    let context = Context { own: Crate::of(package, "crate".into()), foreign, layout, secrets, constants };

    let (mut files, mut warnings) = (BTreeMap::new(), context.warnings());
    let replacements = Replacements::of(package);
    for (id, item) in package.items.iter().enumerate() {
        let mut source = Source::new(&context, id);
        match &item.kind {
            Kind::Resource(resource) => {
                let (paths, complete) = replacements.paths(&resource.outputs);
                warnings.extend(
                    (!complete).then(|| {
                        format!("{:?} has too many `replaceOnChanges` paths, and some are left out", item.token)
                    }),
                );
                source.resource(resource, &paths);
            }
            Kind::Function(function) => source.function(function),
            Kind::Object(fields) => source.object(fields),
            Kind::Enum(listed) => source.enumeration(listed),
            Kind::Union(union) => source.union(union),
            Kind::Config(variables) => source.config(variables),
        }
        files.insert(format!("src/{}.rs", context.own.places[id].path("/")), source.finish());
    }
    let tree = modules::tree(&context.own);
    files.extend(modules::files(&context.own, &tree));
    files.extend(manifest::files(&context, &tree));
    let files = files.into_iter().map(|(path, text)| (path, text.into_bytes())).collect();
    Ok(Generated { files, warnings })
}

impl<'a> Crate<'a> {
    fn of(package: &'a Package, root: String) -> Self {
        let places = naming::places(package);
        Self { selection: Selection::of(package, &places), package, root, places }
    }
}

impl<'a> Context<'a> {
    /// The item that a type is. A foreign one has none if its package is not there.
    fn target(&'a self, of: &Type) -> Option<Target<'a>> {
        match of {
            Type::Item(id) => Some(Target { home: &self.own, id: *id }),
            Type::Foreign { package, section, token } => {
                let home = self.foreign.get(package.as_str())?;
                Some(Target { home, id: *home.package.index.get(&(*section, token.clone()))? })
            }
            _ => None,
        }
    }

    fn warnings(&'a self) -> Vec<String> {
        let own = self.own.package;
        let mut warnings = BTreeSet::new();
        for of in own.items.iter().flat_map(Item::types).map(Type::element) {
            let (Type::Foreign { package, token, .. }, None) = (of, self.target(of)) else { continue };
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
        &self.home.package.items[self.id]
    }

    fn place(self) -> &'a Place {
        &self.home.places[self.id]
    }

    /// The path by which its module re-exports it.
    fn path(self) -> String {
        let Place { module, name, .. } = self.place();
        [&self.home.root].into_iter().chain(module).chain([name]).map(String::as_str).collect::<Vec<_>>().join("::")
    }
}
