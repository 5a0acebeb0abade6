//! The files that list a module's items, each behind its feature.

use std::collections::{BTreeMap, BTreeSet};

use super::{Crate, docs};
use crate::schema::{ItemId, ItemKind};

const LINTS: &str = "\
// The schema chooses the names and the values here, and what is deprecated.
#![allow(deprecated)]
#![allow(clippy::approx_constant, clippy::enum_variant_names, clippy::len_without_is_empty, clippy::module_inception)]
#![allow(clippy::new_ret_no_self, clippy::should_implement_trait, clippy::type_complexity)]
#![allow(clippy::self_named_constructors, clippy::upper_case_acronyms, clippy::wrong_self_convention)]
";

const ORIGIN: &str = "Cargo features choose what is compiled: the compiler names the feature of an item that is off, \
                      and `Cargo.toml` lists them.";

/// Each module by its path. The root's is empty.
pub(super) type Tree<'a> = BTreeMap<&'a [String], Module<'a>>;

#[derive(Default)]
pub(super) struct Module<'a> {
    pub children: BTreeSet<&'a [String]>,
    /// By the name of its file.
    pub items: BTreeMap<&'a str, ItemId>,
}

pub(super) fn tree<'a>(own: &'a Crate) -> Tree<'a> {
    let mut tree = Tree::from([(&[][..], Module::default())]);
    for (id, item_path) in own.item_paths.iter().enumerate() {
        for depth in 0..item_path.module.len() {
            tree.entry(&item_path.module[..depth]).or_default().children.insert(&item_path.module[..=depth]);
        }
        tree.entry(&item_path.module).or_default().items.insert(&item_path.file, id);
    }
    tree
}

pub(super) fn files(own: &Crate, tree: &Tree) -> Vec<(String, String)> {
    let file = |(path, module): (&&[String], &Module)| {
        let mut sections = Vec::new();
        if path.is_empty() {
            sections.push(crate_start(own, ORIGIN));
        }
        // Modules are always on, so that rustc's note names the feature of the item that is missing.
        let children = module.children.iter().filter_map(|child| child.last());
        sections.push(children.map(|name| format!("pub mod {name};\n")).collect());
        sections.extend(module.items.values().map(|id| gated_declaration(own, *id)));
        sections.retain(|section| !section.is_empty());
        let name = if path.is_empty() { "src/lib.rs".into() } else { format!("src/{}/mod.rs", path.join("/")) };
        (name, sections.join("\n"))
    };
    tree.iter().map(file).collect()
}

fn gated_declaration(own: &Crate, id: ItemId) -> String {
    let gate = format!("#[cfg(feature = \"{}\")]", own.selection.features[id]);
    declaration(own, id).iter().map(|line| format!("{gate}\n{line}\n")).collect()
}

/// The lines that declare an item's module, and re-export the item.
pub(super) fn declaration(own: &Crate, id: ItemId) -> Vec<String> {
    let item_path = &own.item_paths[id];
    let file = &item_path.file;
    let name = match &own.package.items[id].kind {
        ItemKind::Function(function) if function.receiver.is_some() => return vec![format!("pub mod {file};")],
        ItemKind::Function(_) => file,
        _ => &item_path.name,
    };
    vec![format!("pub mod {file};"), format!("pub use self::{file}::{name};")]
}

/// What `lib.rs` has before its items. `selection` says how those are chosen.
pub(super) fn crate_start(own: &Crate, selection: &str) -> String {
    let header = &own.package.header;
    let origin = format!(
        "Wardian generated this crate from the schema of `{}`, and will overwrite any change to it. {selection}",
        header.name
    );
    let mut lines = docs::rustdoc(&header.description);
    if !lines.is_empty() {
        lines.push(String::new());
    }
    lines.extend(docs::rustdoc(&origin));
    let docs: String = lines.iter().map(|line| format!("//! {line}").trim_end().to_owned() + "\n").collect();
    format!("{docs}\n{LINTS}\n#[doc(hidden)]\npub mod plugin;\n")
}
