//! What everything in a package is called in Rust. It depends on that package's schema alone, so that the crates that
//! refer to a package agree with its own.

mod features;
mod words;

use std::collections::{HashMap, HashSet};

pub(crate) use features::module_feature;
pub use features::{Selection, is_small};
pub use words::{Words, distinct};

use crate::schema::{Case, Item, ItemId, Kind, Package, Property, Resource, Scalar};

/// Files that Windows refuses.
const DEVICES: &[&str] = &[
    "aux", "con", "nul", "prn", "com1", "com2", "com3", "com4", "com5", "com6", "com7", "com8", "com9", "lpt1", "lpt2",
    "lpt3", "lpt4", "lpt5", "lpt6", "lpt7", "lpt8", "lpt9",
];
/// The crate's own files and features, and the files that cargo would take for programs.
const AT_ROOT: &[&str] = &["all", "bin", "default", "index", "lib", "main", "plugin"];

/// The methods that each kind of type has already.
const OF_BUILDERS: &[&str] = &["call", "create", "options", "read"];
const OF_RESOURCES: &[&str] = &["as_ref", "clone", "get", "into", "new", "to_owned", "try_into", "urn"];
const OF_OBJECTS: &[&str] = &["at", "clone", "into", "map", "new", "output", "then", "to_owned", "try_into", "try_map"];

/// Where an item is in its crate.
#[derive(Debug, Clone, Default)]
pub struct Place {
    pub module: Vec<String>,
    /// The item's own module, which holds its builders. Its parent re-exports the item.
    pub file: String,
    /// The name of a type, or the start of the names of a function's types.
    pub name: String,
}

impl Place {
    /// The path of its own module, with `separator` between the parts.
    pub fn path(&self, separator: &str) -> String {
        self.module.iter().chain([&self.file]).map(String::as_str).collect::<Vec<_>>().join(separator)
    }

    /// The name of a type that goes with the item, such as its builder.
    pub fn companion(&self, suffix: &str) -> String {
        format!("{}{suffix}", self.name.trim_end_matches('_'))
    }
}

/// The place of each item, by its ID.
pub fn places(package: &Package) -> Vec<Place> {
    let items = &package.items;
    let mut places = vec![Place::default(); items.len()];
    let mut taken: HashMap<Vec<String>, HashSet<String>> = HashMap::new();
    for (item, place) in items.iter().zip(&mut places) {
        for part in &item.module {
            let name = file_name(&Words::of(part), place.module.is_empty());
            taken.entry(place.module.clone()).or_default().insert(name.clone());
            place.module.push(name);
        }
    }

    let mut order: Vec<ItemId> = (0..items.len()).collect();
    order.sort_by_cached_key(|&id| (rank(&items[id]), words::precedence(&items[id].name)));
    let mut claim = |id: ItemId, file: &Words, name: &Words| {
        let place = &mut places[id];
        let (file, name) = (file_name(file, place.module.is_empty()), name.pascal(&[]));
        let taken = taken.entry(place.module.clone()).or_default();
        // A name such as `_2fa` is spelled alike in both cases, and a type cannot share its module's.
        let is_apart = file != name || matches!(items[id].kind, Kind::Function(_));
        let is_free = is_apart && !taken.contains(&file) && !taken.contains(&name);
        if is_free {
            taken.extend([file.clone(), name.clone()]);
            (place.file, place.name) = (file, name);
        }
        is_free
    };
    // Suffixes come second, so that none takes the spelling that another item has by right.
    order.retain(|&id| {
        let words = Words::of(&items[id].name);
        !claim(id, &words, &words)
    });
    for id in order {
        let suffix = match items[id].kind {
            Kind::Resource(_) => "resource",
            Kind::Function(_) => "function",
            Kind::Config(_) => "variables",
            _ => "type",
        };
        // An item that collides only with a module keeps its name, and its own module takes the suffix.
        let words = Words::of(&items[id].name);
        words.with(suffix).numbered().find(|suffixed| claim(id, suffixed, &words) || claim(id, suffixed, suffixed));
    }
    places
}

fn rank(item: &Item) -> u8 {
    match item.kind {
        Kind::Resource(Resource { is_provider: true, .. }) => 0,
        Kind::Resource(_) => 1,
        Kind::Function(_) => 2,
        Kind::Object(_) | Kind::Enum(_) => 3,
        Kind::Union(_) | Kind::Config(_) => 4,
    }
}

fn file_name(words: &Words, at_root: bool) -> String {
    let name = words.snake(DEVICES);
    if at_root && AT_ROOT.contains(&name.as_str()) { name + "_" } else { name }
}

fn methods<'a>(names: impl Iterator<Item = &'a String>, reserved: &[&str]) -> Vec<String> {
    distinct(&names.map(String::as_str).collect::<Vec<_>>(), |words| words.snake(reserved))
}

/// The setters of a resource or a function.
pub fn setters(inputs: &[Property]) -> Vec<String> {
    methods(inputs.iter().map(|it| &it.name), OF_BUILDERS)
}

/// The setters and the getters of an object.
pub fn fields(fields: &[Property]) -> Vec<String> {
    methods(fields.iter().map(|it| &it.name), OF_OBJECTS)
}

/// The getters of a resource's outputs, and then its methods.
pub fn members(resource: &Resource) -> Vec<String> {
    let names = resource.outputs.iter().map(|it| &it.name).chain(resource.methods.iter().map(|(name, _)| name));
    let id: &[&str] = if resource.is_component { &[] } else { &["id"] };
    methods(names, &[OF_RESOURCES, id].concat())
}

pub(crate) fn variants(names: &[String]) -> Vec<String> {
    distinct(&names.iter().map(String::as_str).collect::<Vec<_>>(), |words| words.pascal(&["Unlisted"]))
}

pub fn cases(cases: &[Case]) -> Vec<String> {
    let name = |case: &Case| match (&case.name, &case.value) {
        (Some(text), _) | (None, Scalar::Text(text)) => text.clone(),
        (None, Scalar::Bool(flag)) => flag.to_string(),
        (None, Scalar::Number(number)) => number.to_string().replace('-', "minus "),
    };
    variants(&cases.iter().map(name).collect::<Vec<_>>())
}
