//! One item's file, as it is being written: its lines, its names and its imports.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Context, Target, docs, literal};
use crate::naming::Words;
use crate::schema::{Docs, Item, ItemId, Type};

const WIDTH: usize = 120;

const PRELUDE: &[(&str, &str)] = &[
    ("FnOnce", "std::ops::FnOnce"),
    ("Into", "std::convert::Into"),
    ("Option", "std::option::Option"),
    ("String", "std::string::String"),
    ("Vec", "std::vec::Vec"),
];

/// Writes a formatted line.
macro_rules! put {
    ($source:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $source.line(&line);
    }};
}
pub(super) use put;

pub(super) struct SourceFile<'a> {
    pub context: &'a Context<'a>,
    pub id: ItemId,
    pub item: &'a Item,
    /// The item's name as a type.
    pub name: &'a str,
    body: String,
    depth: usize,
    /// The path that each short name stands for. A name that this file defines has an empty path.
    names: HashMap<String, String>,
    imports: BTreeSet<String>,
    /// Whether the current method is behind a feature. Such a method adds no import, since the import would be unused
    /// while the feature is off.
    gated: bool,
}

impl<'a> SourceFile<'a> {
    pub fn new(context: &'a Context<'a>, id: ItemId) -> Self {
        let this = Target { krate: &context.own, id };
        let mut names: HashMap<_, _> = PRELUDE.iter().map(|(name, path)| ((*name).into(), (*path).into())).collect();
        let name = &this.item_path().name;
        names.insert(name.clone(), this.path());
        Self {
            context,
            id,
            item: this.item(),
            name,
            body: String::new(),
            depth: 0,
            names,
            imports: BTreeSet::new(),
            gated: false,
        }
    }

    /// Reserves the names of the item's companions, such as its builder. Call this before any import.
    pub fn companions<const N: usize>(&mut self, suffixes: [&str; N]) -> [String; N] {
        suffixes.map(|suffix| {
            let name = self.context.own.item_paths[self.id].companion(suffix);
            self.names.insert(name.clone(), String::new());
            name
        })
    }

    /// A name that nothing else in the file has.
    pub fn fresh_name(&mut self, words: Words) -> String {
        let mut candidates = words.numbered().map(|words| words.pascal(&[]));
        let name = candidates.find(|name| !self.names.contains_key(name)).unwrap_or_default();
        self.names.insert(name.clone(), String::new());
        name
    }

    /// Imports a path and returns its short name. Returns the whole path if it cannot be imported.
    pub fn import(&mut self, path: &str) -> String {
        let name = path.rsplit("::").next().unwrap_or(path);
        match self.names.get(name) {
            Some(known) if known == path => name.into(),
            None if !self.gated => {
                self.names.insert(name.into(), path.into());
                self.imports.insert(path.into());
                name.into()
            }
            _ => path.into(),
        }
    }

    pub fn import_typed(&mut self, name: &str) -> String {
        self.import(&format!("wardian::typed::{name}"))
    }

    pub fn import_support(&mut self, name: &str) -> String {
        self.import(&format!("wardian::typed::support::{name}"))
    }

    pub fn line(&mut self, text: &str) {
        self.body.extend(std::iter::repeat_n("    ", self.depth).chain([text, "\n"]));
    }

    /// Writes a blank line, except at the start of the file or a block, or after another blank line.
    pub fn blank_line(&mut self) {
        if !self.body.is_empty() && !self.body.ends_with("{\n") && !self.body.ends_with("\n\n") {
            self.body.push('\n');
        }
    }

    pub fn open(&mut self, head: &str) {
        self.line(format!("{head} {{").trim_start());
        self.depth += 1;
    }

    pub fn close(&mut self, tail: &str) {
        self.depth -= 1;
        put!(self, "}}{tail}");
    }

    /// Writes a function, with a line for each parameter if they do not fit on one.
    pub fn write_function(&mut self, start: &str, parameters: &[&str], returns: &str, body: &[String]) {
        let head = format!("{start}({}) -> {returns}", parameters.join(", "));
        if self.depth * 4 + head.len() + 2 <= WIDTH {
            self.open(&head);
        } else {
            put!(self, "{start}(");
            for parameter in parameters {
                put!(self, "    {parameter},");
            }
            self.open(&format!(") -> {returns}"));
        }
        for line in body {
            self.line(line);
        }
        self.close("");
    }

    /// Writes a description, then paragraphs of our own, then a deprecation.
    pub fn docs(&mut self, docs: &Docs, notes: &[String]) {
        let mut lines = docs::rustdoc(&docs.description);
        for note in notes {
            if !lines.is_empty() {
                lines.push(String::new());
            }
            lines.extend(docs::rustdoc(note));
        }
        for line in lines {
            self.line(format!("/// {line}").trim_end());
        }
        if let Some(message) = &docs.deprecation {
            put!(self, "#[deprecated(note = {})]", literal::text(&docs::rustdoc(message).join(" ")));
        }
    }

    pub fn gating_feature(&self, ty: &Type) -> Option<&'a str> {
        self.context.own.selection.gating_feature(self.id, ty)
    }

    /// Writes a method that involves a type. If that type is not always there, the method is there only with it.
    pub fn write_gated_method(&mut self, name: &str, ty: &Type, write: impl FnOnce(&mut Self)) {
        self.blank_line();
        if let Some((feature, id)) = self.gating_feature(ty).zip(ty.item()) {
            if !self.context.is_written(id) {
                let type_name = &self.context.own.item_paths[id].name;
                return put!(self, "// `{name}` is written once the program names its type, `{type_name}`.");
            }
            if self.context.demanded.is_none() {
                put!(self, "#[cfg(feature = \"{feature}\")]");
                self.gated = true;
            }
        }
        write(self);
        self.gated = false;
    }

    pub fn finish(self) -> String {
        // As rustfmt's users group them: the standard library, other crates, and this one.
        let mut groups: [BTreeMap<&str, Vec<&str>>; 3] = Default::default();
        for (module, name) in self.imports.iter().filter_map(|path| path.rsplit_once("::")) {
            let group = match module.split("::").next() {
                Some("std") => 0,
                Some("crate") => 2,
                _ => 1,
            };
            groups[group].entry(module).or_default().push(name);
        }
        let mut text = String::new();
        for group in groups.iter().filter(|group| !group.is_empty()) {
            let lines: BTreeSet<_> = group.iter().map(|(module, names)| use_line(module, names)).collect();
            text.extend(lines);
            text.push('\n');
        }
        text + &self.body
    }
}

fn use_line(module: &str, names: &[&str]) -> String {
    let line = match names {
        [only] => return format!("use {module}::{only};\n"),
        _ => format!("use {module}::{{{}}};\n", names.join(", ")),
    };
    if line.len() <= WIDTH {
        return line;
    }
    let mut rows = vec![String::from("   ")];
    for name in names {
        match rows.last_mut() {
            Some(row) if row.len() + name.len() + 2 <= WIDTH => *row += &format!(" {name},"),
            _ => rows.push(format!("    {name},")),
        }
    }
    format!("use {module}::{{\n{}\n}};\n", rows.join("\n"))
}
