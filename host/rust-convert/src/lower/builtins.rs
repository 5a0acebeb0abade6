//! The functions that a project gets in place of PCL's, each only if it is called.

use std::collections::BTreeSet;

use crate::rust;

pub const MODULE: &str = "builtins";

/// Each function is a paragraph, which starts with what it imports.
const FUNCTIONS: &str = include_str!("builtins.rs.in");

pub fn path(function: &str) -> String {
    rust::path(&format!("crate::{MODULE}::{function}"))
}

/// The text of the module, with the functions that `paths` names, or `None` if it names none. The module's own imports
/// are added to `paths`.
pub fn module(paths: &mut BTreeSet<String>) -> Option<String> {
    let prefix = format!("crate::{MODULE}::");
    let called: Vec<_> = paths.iter().filter_map(|path| path.strip_prefix(&prefix)).collect();
    let is_called = |source: &&str| {
        called.iter().any(|name| ['(', '<'].iter().any(|next| source.contains(&format!("fn {name}{next}"))))
    };
    let mut imports = BTreeSet::new();
    let mut functions = String::new();
    for source in FUNCTIONS.replace('\r', "").split("\n\n").filter(is_called) {
        functions.push('\n');
        for line in source.lines() {
            match line.strip_prefix("use ") {
                Some(path) => drop(imports.insert(path.trim_end_matches(';').to_owned())),
                None => functions.extend([line, "\n"]),
            }
        }
    }
    let lines: String = imports.iter().map(|path| format!("use {path};\n")).collect();
    let gap = if lines.is_empty() { "" } else { "\n" };
    paths.extend(imports);
    if functions.is_empty() {
        return None;
    }
    Some(format!("//! What the original program had built in.\n{gap}{lines}{functions}"))
}
