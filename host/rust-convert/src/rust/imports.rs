//! Imports each item whose name is free in a file, and spells out the paths of the others.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{Code, Kind};

/// These stand around a path in the tree's text. No literal or comment holds a control character.
const OPEN: char = '\u{1}';
const CLOSE: char = '\u{2}';

/// The names from the preludes that converted code uses, or that a reader would take for those.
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
        Kind::Atom(text) | Kind::Group(text, _) | Kind::Method(text) | Kind::Item(text) => Some(text),
        Kind::Let(text) => text.as_mut(),
        _ => None,
    }
}

/// Gives the file's `use` lines, and every path in it.
pub(super) fn resolve(items: &mut Code, module: &str, variables: &HashSet<String>) -> (String, BTreeSet<String>) {
    let mut paths = BTreeSet::new();
    items.visit_mut(&mut |code| {
        let marked = text_of(code).into_iter().flat_map(|text| text.split(OPEN).skip(1));
        paths.extend(marked.filter_map(|rest| Some(rest.split_once(CLOSE)?.0.to_owned())));
    });
    let split = |path| str::rsplit_once(path, "::").unwrap_or(("", path));
    let mut homes: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    paths.iter().map(|path| split(path)).for_each(|(home, name)| homes.entry(name).or_default().push(home));

    // An imported function brings along its module of the same name, which must not hide a crate or a module of ours.
    let roots: HashSet<_> =
        paths.iter().filter_map(|path| path.trim_start_matches("crate::").split_once("::")).map(|it| it.0).collect();
    let is_free = |name: &str| !is_taken(name) && !variables.contains(name) && !roots.contains(name);
    let mut groups: [BTreeMap<&str, Vec<&str>>; 3] = Default::default();
    groups[1].insert("wardian::prelude", vec!["*"]);
    let mut spellings = BTreeMap::new();
    for path in &paths {
        let (home, name) = split(path);
        let is_imported = home != module && homes[name].len() == 1 && is_free(name);
        if is_imported {
            let group =
                if home.starts_with("std::") { 0 } else { 1 + usize::from(home.split("::").next() == Some("crate")) };
            groups[group].entry(home).or_default().push(name);
        }
        spellings.insert(path.as_str(), if is_imported || home == module { name } else { path });
    }
    items.visit_mut(&mut |code| {
        if let Some(text) = text_of(code).filter(|text| text.contains(OPEN)) {
            let pieces = text.split([OPEN, CLOSE]).enumerate();
            *text = pieces
                .map(|(index, it)| spellings.get(it).filter(|_| index % 2 == 1).unwrap_or(&it).to_string())
                .collect();
        }
    });
    let imports = groups.iter().filter(|group| !group.is_empty());
    let imports = imports.map(|group| {
        let lines: BTreeSet<_> = group.iter().map(|(home, names)| import(home, names)).collect();
        lines.into_iter().collect::<String>() + "\n"
    });
    (imports.collect(), paths)
}

fn import(home: &str, names: &[&str]) -> String {
    if let [only] = names {
        return format!("use {home}::{only};\n");
    }
    let line = format!("use {home}::{{{}}};\n", names.join(", "));
    if line.len() <= super::layout::WIDTH {
        return line;
    }
    format!("use {home}::{{\n{}}};\n", super::layout::filled(names, 4))
}
