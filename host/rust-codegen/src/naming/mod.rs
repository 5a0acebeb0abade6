//! The Rust names of everything in a package. They depend on that package's schema alone, so that other crates which
//! refer to the package use the same names as its own crate.

mod demand;
mod features;
mod words;

use std::collections::{HashMap, HashSet};

pub use demand::{Demand, vocabulary, words_in};
pub(crate) use features::module_feature;
pub use features::{FeatureSelection, is_small};
pub use words::{Words, distinct};

use crate::schema::{Case, Item, ItemId, ItemKind, Package, Property, Resource, Scalar};

/// File names that Windows reserves for devices.
const WINDOWS_DEVICES: &[&str] = &[
    "aux", "con", "nul", "prn", "com1", "com2", "com3", "com4", "com5", "com6", "com7", "com8", "com9", "lpt1", "lpt2",
    "lpt3", "lpt4", "lpt5", "lpt6", "lpt7", "lpt8", "lpt9",
];
/// The crate's own files and features, and the files that cargo would take for programs.
const RESERVED_AT_ROOT: &[&str] = &["all", "bin", "default", "index", "lib", "main", "plugin"];

/// The methods that each kind of type has already.
const BUILDER_METHODS: &[&str] = &["call", "create", "options", "read"];
const RESOURCE_METHODS: &[&str] = &["as_ref", "clone", "get", "into", "new", "to_owned", "try_into", "urn"];
const OBJECT_METHODS: &[&str] =
    &["at", "clone", "into", "map", "new", "output", "then", "to_owned", "try_into", "try_map"];

/// Where an item is in its crate.
#[derive(Debug, Clone, Default)]
pub struct ItemPath {
    pub module: Vec<String>,
    /// The item's own module, which holds its builders. Its parent re-exports the item.
    pub file: String,
    /// The name of a type, or the start of the names of a function's types.
    pub name: String,
}

impl ItemPath {
    /// The path of the item's own module, with `separator` between the parts.
    pub fn path(&self, separator: &str) -> String {
        self.module.iter().chain([&self.file]).map(String::as_str).collect::<Vec<_>>().join(separator)
    }

    /// The name of a type that goes with the item, such as its builder.
    pub fn companion(&self, suffix: &str) -> String {
        format!("{}{suffix}", self.name.trim_end_matches('_'))
    }
}

/// The path of each item, indexed by `ItemId`.
pub fn item_paths(package: &Package) -> Vec<ItemPath> {
    let items = &package.items;
    let mut item_paths = vec![ItemPath::default(); items.len()];
    let mut taken: HashMap<Vec<String>, HashSet<String>> = HashMap::new();
    for (item, item_path) in items.iter().zip(&mut item_paths) {
        for part in &item.module {
            let name = file_name(&Words::of(part), item_path.module.is_empty());
            taken.entry(item_path.module.clone()).or_default().insert(name.clone());
            item_path.module.push(name);
        }
    }

    let mut order: Vec<ItemId> = (0..items.len()).collect();
    order.sort_by_cached_key(|&id| (rank(&items[id]), words::precedence(&items[id].name)));
    let mut claim = |id: ItemId, file: &Words, name: &Words| {
        let item_path = &mut item_paths[id];
        let file = file_name(file, item_path.module.is_empty());
        let name = name.pascal(&[]);
        let taken = taken.entry(item_path.module.clone()).or_default();
        // A name such as `_2fa` is spelled alike in both cases, and a type cannot have the same name as its module.
        let names_differ = file != name || matches!(items[id].kind, ItemKind::Function(_));
        let is_free = names_differ && !taken.contains(&file) && !taken.contains(&name);
        if is_free {
            taken.extend([file.clone(), name.clone()]);
            item_path.file = file;
            item_path.name = name;
        }
        is_free
    };
    // Items that need a suffix are named last, so that a suffixed name never takes another item's own name.
    order.retain(|&id| {
        let words = Words::of(&items[id].name);
        !claim(id, &words, &words)
    });
    for id in order {
        let suffix = match items[id].kind {
            ItemKind::Resource(_) => "resource",
            ItemKind::Function(_) => "function",
            ItemKind::Config(_) => "variables",
            _ => "type",
        };
        // An item that collides only with a module keeps its name, and its own module takes the suffix.
        let words = Words::of(&items[id].name);
        for suffixed in words.with(suffix).numbered() {
            if claim(id, &suffixed, &words) || claim(id, &suffixed, &suffixed) {
                break;
            }
        }
    }
    item_paths
}

/// When names collide, the item with the lowest rank keeps its name.
fn rank(item: &Item) -> u8 {
    match item.kind {
        ItemKind::Resource(Resource { is_provider: true, .. }) => 0,
        ItemKind::Resource(_) => 1,
        ItemKind::Function(_) => 2,
        ItemKind::Object(_) | ItemKind::Enum(_) => 3,
        ItemKind::Union(_) | ItemKind::Config(_) => 4,
    }
}

fn file_name(words: &Words, at_root: bool) -> String {
    let name = words.snake(WINDOWS_DEVICES);
    if at_root && RESERVED_AT_ROOT.contains(&name.as_str()) { name + "_" } else { name }
}

fn methods<'a>(names: impl Iterator<Item = &'a String>, reserved: &[&str]) -> Vec<String> {
    distinct(&names.map(String::as_str).collect::<Vec<_>>(), |words| words.snake(reserved))
}

/// The setters of a resource or a function.
pub fn setters(inputs: &[Property]) -> Vec<String> {
    methods(inputs.iter().map(|it| &it.name), BUILDER_METHODS)
}

/// The setters and the getters of an object.
pub fn fields(fields: &[Property]) -> Vec<String> {
    methods(fields.iter().map(|it| &it.name), OBJECT_METHODS)
}

/// The getters of a resource's outputs, and then its methods.
pub fn members(resource: &Resource) -> Vec<String> {
    let outputs = resource.outputs.iter().map(|output| &output.name);
    let names = outputs.chain(resource.methods.iter().map(|(name, _)| name));
    let id: &[&str] = if resource.is_component { &[] } else { &["id"] };
    methods(names, &[RESOURCE_METHODS, id].concat())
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
