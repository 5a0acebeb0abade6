//! The files that only a crate which is written on demand has: its list of modules, and its build script.

use super::modules::{self, Tree};
use super::{Context, docs};
use crate::schema::{Function, ItemId, ItemKind};

const BUILD_SCRIPT: &str = include_str!("build.rs.in");

const IGNORED: &str = "# Each build writes the code that the program uses, from `schema.json.gz`.\n/src/\n";

const ORIGIN: &str = "It has the code of the items that the program names. Any other resource or function is a \
                      placeholder here, and the next build after the program names it writes its code.";

pub(super) fn files(context: &Context, tree: &Tree) -> [(String, String); 3] {
    let mut root = modules::crate_start(&context.own, ORIGIN);
    write_module(context, tree, &[], &mut root);
    [(".gitignore".into(), IGNORED.into()), ("build.rs".into(), BUILD_SCRIPT.into()), ("src/lib.rs".into(), root)]
}

/// Modules are inline, since a large package has hundreds. The schema's binder bounds how deep this recurses.
fn write_module(context: &Context, tree: &Tree, path: &[String], text: &mut String) {
    let module = &tree[path];
    let margin = "    ".repeat(path.len());
    for id in module.items.values() {
        let lines =
            if context.is_written(*id) { modules::declaration(&context.own, *id) } else { placeholder(context, *id) };
        if !lines.is_empty() {
            text.push('\n');
        }
        for line in lines {
            text.extend([&margin, &line, "\n"]);
        }
    }
    for child in &module.children {
        *text += &format!("\n{margin}pub mod {} {{", child[path.len()]);
        write_module(context, tree, child, text);
        *text += &format!("{margin}}}\n");
    }
}

/// What stands for an item that is not written, so that completion and rustdoc still offer it. A type has none.
fn placeholder(context: &Context, id: ItemId) -> Vec<String> {
    let item = &context.own.package.items[id];
    let item_path = &context.own.item_paths[id];
    let definition = match item.kind {
        ItemKind::Resource(_) | ItemKind::Config(_) => format!("pub struct {};", item_path.name),
        ItemKind::Function(Function { receiver: None, .. }) => format!("pub fn {}() {{}}", item_path.file),
        _ => return Vec::new(),
    };
    let summary = item.docs.description.split("\n\n").next().unwrap_or_default();
    let about = format!("`{}`, which the next build writes once the program names it.", item.token);
    let mut lines = docs::rustdoc(&about);
    let summary = docs::rustdoc(summary);
    if !summary.is_empty() {
        lines.push(String::new());
        lines.extend(summary);
    }
    let comments = lines.iter().map(|line| format!("/// {line}").trim_end().to_owned());
    comments.chain([definition]).collect()
}
