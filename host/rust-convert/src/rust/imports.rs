//! Imports each item whose name is free in a file, and spells out the paths of the others.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{Code, CodeKind};

/// These characters enclose a path in the tree's text. No literal or comment holds a control character.
const OPEN: char = '\u{1}';
const CLOSE: char = '\u{2}';

/// The names from the preludes that converted code uses, or that a reader would mistake for a prelude's.
const TAKEN: &[&str] = &[
    "AsRef",
    "Box",
    "Clone",
    "Component",
    "Context",
    "Err",
    "Error",
    "FnOnce",
    "Input",
    "IntoInput",
    "Invoke",
    "None",
    "Ok",
    "Option",
    "Output",
    "Package",
    "Resolved",
    "Resource",
    "Result",
    "Some",
    "Stack",
    "StackReference",
    "Stash",
    "String",
    "Value",
    "Vec",
    "bool",
    "combine",
    "drop",
    "f64",
    "i64",
    "log",
    "main",
    "std",
    "str",
    "usize",
    "wardian",
];

pub fn is_taken(name: &str) -> bool {
    TAKEN.contains(&name)
}

/// An item's full path, for use in the tree.
pub fn path(path: &str) -> String {
    format!("{OPEN}{path}{CLOSE}")
}

fn text_of(code: &mut Code) -> Option<&mut String> {
    match &mut code.kind {
        CodeKind::Atom(text) | CodeKind::Group(text, _) | CodeKind::Method(text) | CodeKind::Item(text) => Some(text),
        CodeKind::Let(text) => text.as_mut(),
        _ => None,
    }
}

/// Replaces each marked path with its short name or its full path. Returns the file's `use` lines, and every path.
pub(super) fn resolve(items: &mut Code, module: &str, variables: &HashSet<String>) -> (String, BTreeSet<String>) {
    let mut paths = BTreeSet::new();
    items.visit_mut(&mut |code| {
        let marked = text_of(code).into_iter().flat_map(|text| text.split(OPEN).skip(1));
        paths.extend(marked.filter_map(|rest| Some(rest.split_once(CLOSE)?.0.to_owned())));
    });
    let split = |path| str::rsplit_once(path, "::").unwrap_or(("", path));
    let mut parents: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for path in &paths {
        let (parent, name) = split(path);
        parents.entry(name).or_default().push(parent);
    }

    // An imported function brings along its module of the same name, which must not hide a crate or a module of ours.
    let splits = paths.iter().filter_map(|path| path.trim_start_matches("crate::").split_once("::"));
    let roots: HashSet<_> = splits.map(|(root, _)| root).collect();
    let is_free = |name: &str| !is_taken(name) && !variables.contains(name) && !roots.contains(name);
    let mut groups: [BTreeMap<&str, Vec<&str>>; 3] = Default::default();
    groups[1].insert("wardian::prelude", vec!["*"]);
    let mut spellings = BTreeMap::new();
    for path in &paths {
        let (parent, name) = split(path);
        let is_imported = parent != module && parents[name].len() == 1 && is_free(name);
        if is_imported {
            let group = if parent.starts_with("std::") {
                0
            } else if parent.split("::").next() == Some("crate") {
                2
            } else {
                1
            };
            groups[group].entry(parent).or_default().push(name);
        }
        spellings.insert(path.as_str(), if is_imported || parent == module { name } else { path });
    }
    items.visit_mut(&mut |code| {
        if let Some(text) = text_of(code).filter(|text| text.contains(OPEN)) {
            let mut resolved = String::new();
            for (index, piece) in text.split([OPEN, CLOSE]).enumerate() {
                let is_path = index % 2 == 1;
                resolved += if is_path { spellings.get(piece).copied().unwrap_or(piece) } else { piece };
            }
            *text = resolved;
        }
    });
    let imports = groups.iter().filter(|group| !group.is_empty());
    let imports = imports.map(|group| {
        let lines: BTreeSet<_> = group.iter().map(|(parent, names)| import(parent, names)).collect();
        lines.into_iter().collect::<String>() + "\n"
    });
    (imports.collect(), paths)
}

fn import(parent: &str, names: &[&str]) -> String {
    if let [only] = names {
        return format!("use {parent}::{only};\n");
    }
    let line = format!("use {parent}::{{{}}};\n", names.join(", "));
    if line.len() <= super::layout::WIDTH {
        return line;
    }
    format!("use {parent}::{{\n{}}};\n", super::layout::filled(names, 4))
}
