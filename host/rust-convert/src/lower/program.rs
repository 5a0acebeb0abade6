//! Converts a program with its components, and gathers what the result needs.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Body, Conversion, InputPlan, Pass, builtins};
use crate::diagnostic::Files;
use crate::packages::Packages;
use crate::rust::{self, Code, literal};
use crate::syntax::{self, Program};
use crate::{CRATES, Converted, Diagnostic, Loader, Source};

/// Each pass propagates which inputs are outputs by one more component. After this many passes, every input is treated
/// as an output.
const MOST_INFERENCE_PASSES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Project,
    /// The user will paste it into a program of their own.
    Pasting,
}

pub fn convert(sources: &[Source], loader: &mut dyn Loader, purpose: Purpose) -> Result<Converted, Vec<Diagnostic>> {
    let mut files = Files::default();
    let program = syntax::parse(sources, &mut files).map_err(|problems| files.diagnostics(problems))?;
    let packages = Packages::new(loader);
    let programs = HashMap::new();
    let mut conversion =
        Conversion { purpose, packages, files, programs, plan: InputPlan::default(), pass: Pass::default() };
    let size = |plan: &InputPlan| plan.outputs.len() + plan.deferred.len();
    let mut passes = 0;
    loop {
        let before = size(&conversion.plan);
        conversion.pass = Pass::default();
        let items = conversion.main(&program);
        if size(&conversion.plan) == before {
            return conversion.finish(items);
        }
        passes += 1;
        conversion.plan.is_all_outputs = passes >= MOST_INFERENCE_PASSES;
    }
}

impl Conversion<'_> {
    fn main(&mut self, program: &Program) -> Vec<Code> {
        let mut body = Body::new(self, "", "crate", None);
        body.declare_all(program);
        let head = Code::call("async fn main", [body.stack.bind().pair(":", Code::atom("Stack"))]);
        let mut statements = std::mem::take(&mut body.statements);
        statements.extend([Code::blank_line(), Code::atom("Ok(())").with_comments(&program.comments)]);
        let mut items = body.record_items();
        items.extend([Code::atom("#[wardian::main]"), Code::item(head, " -> Result<()>", statements)]);
        items
    }

    fn finish(self, main: Vec<Code>) -> Result<Converted, Vec<Diagnostic>> {
        let Pass { items, commands, errors, warnings, .. } = self.pass;
        if !errors.is_empty() {
            return Err(self.files.diagnostics(errors));
        }
        let mut modules = BTreeMap::new();
        let mut paths = BTreeSet::new();
        let mut write = |module: &str, items| {
            let file = rust::file(module, items);
            paths.extend(file.paths);
            file.text
        };
        for (name, items) in items {
            let text = write(&format!("crate::{name}"), items);
            modules.insert(name, text);
        }
        let mut main = write("crate", main);
        if let Some(text) = builtins::module(&mut paths) {
            modules.insert(builtins::MODULE.into(), text);
        }
        if !modules.is_empty() {
            let declaration =
                |name: &String| format!("{}mod {name};\n", if name == builtins::MODULE { "" } else { "pub " });
            main = modules.keys().map(declaration).collect::<String>() + "\n" + &main;
        }

        let is_used = |name: &str| paths.iter().any(|path| path.starts_with(&(name.replace('-', "_") + "::")));
        let crates = CRATES.iter().filter(|(name, _)| is_used(name));
        let mut converted = Converted {
            files: BTreeMap::new(),
            packages: self.packages.used(&paths),
            crates: crates.map(|(name, value)| (name.to_string(), value.to_string())).collect(),
            commands: commands.into_iter().collect(),
            warnings: self.files.diagnostics(warnings),
        };
        let dependencies = converted.dependencies(|package| format!("sdks/{}", package.folder()));
        if self.purpose == Purpose::Pasting && !dependencies.is_empty() {
            let note = format!(
                "This needs these in Cargo.toml. `pulumi package add` writes a package's crate.\n{}",
                dependencies.trim_end()
            );
            main = literal::comment(&note).join("\n") + "\n\n" + &main;
        }
        let folder = if self.purpose == Purpose::Project { "src/" } else { "" };
        let files = modules.into_iter().chain([("lib".into(), main)]);
        converted.files = files.map(|(name, text)| (format!("{folder}{name}.rs"), text)).collect();
        Ok(converted)
    }
}
