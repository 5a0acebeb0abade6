//! Converts a program with its components, and gathers what the result needs.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Body, Conversion, Pass, Plan, builtins};
use crate::diagnostic::Files;
use crate::packages::Packages;
use crate::rust::{self, Code, literal};
use crate::syntax::{self, Program};
use crate::{CRATES, Converted, Diagnostic, Loader, Source};

/// Each pass carries what is an output one component further. After these, every input is taken for one.
const PATIENT_PASSES: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Project,
    /// The user will paste it into a program of their own.
    Pasting,
}

pub fn convert(sources: &[Source], loader: &mut dyn Loader, purpose: Purpose) -> Result<Converted, Vec<Diagnostic>> {
    let mut files = Files::default();
    let program = syntax::parse(sources, &mut files).map_err(|problems| files.diagnostics(problems))?;
    let (packages, programs) = (Packages::new(loader), HashMap::new());
    let mut conversion =
        Conversion { purpose, packages, files, programs, plan: Plan::default(), pass: Pass::default() };
    let size = |plan: &Plan| plan.outputs.len() + plan.late.len();
    let mut passes = 0;
    loop {
        let before = size(&conversion.plan);
        conversion.pass = Pass::default();
        let items = conversion.main(&program);
        if size(&conversion.plan) == before {
            return conversion.finish(items);
        }
        passes += 1;
        conversion.plan.is_all_outputs = passes >= PATIENT_PASSES;
    }
}

impl Conversion<'_> {
    fn main(&mut self, program: &Program) -> Vec<Code> {
        let mut body = Body::new(self, "", "crate", None);
        body.declare_all(program);
        let head = Code::call("async fn main", [body.stack.bind().pair(":", Code::atom("Stack"))]);
        let mut statements = std::mem::take(&mut body.statements);
        statements.extend([Code::gap(), Code::atom("Ok(())").noted(&program.notes)]);
        let mut items = body.record_items();
        items.extend([Code::atom("#[wardian::main]"), Code::item(head, " -> Result<()>", statements)]);
        items
    }

    fn finish(self, main: Vec<Code>) -> Result<Converted, Vec<Diagnostic>> {
        let Pass { items, commands, errors, warnings, .. } = self.pass;
        if !errors.is_empty() {
            return Err(self.files.diagnostics(errors));
        }
        let (mut modules, mut paths) = (BTreeMap::new(), BTreeSet::new());
        let mut write = |module: &str, items| {
            let file = rust::file(module, items);
            paths.extend(file.paths);
            file.text
        };
        modules.extend(items.into_iter().map(|(name, items)| (name.clone(), write(&format!("crate::{name}"), items))));
        let mut main = write("crate", main);
        modules.extend(builtins::module(&mut paths).map(|text| (builtins::MODULE.into(), text)));
        if !modules.is_empty() {
            let declaration =
                |name: &String| format!("{}mod {name};\n", if name == builtins::MODULE { "" } else { "pub " });
            main = modules.keys().map(declaration).collect::<String>() + "\n" + &main;
        }

        let is_used = |name: &str| paths.iter().any(|path| path.starts_with(&(name.replace('-', "_") + "::")));
        let mut converted = Converted {
            files: BTreeMap::new(),
            packages: self.packages.used(&paths),
            crates: CRATES
                .iter()
                .filter(|it| is_used(it.0))
                .map(|(name, value)| (name.to_string(), value.to_string()))
                .collect(),
            commands: commands.into_iter().collect(),
            warnings: self.files.diagnostics(warnings),
        };
        let needs = converted.dependencies(|package| format!("sdks/{}", package.folder()));
        if self.purpose == Purpose::Pasting && !needs.is_empty() {
            let note = format!(
                "This needs these in Cargo.toml. `pulumi package add` writes a package's crate.\n{}",
                needs.trim_end()
            );
            main = literal::comment(&note).join("\n") + "\n\n" + &main;
        }
        let folder = if self.purpose == Purpose::Project { "src/" } else { "" };
        let files = modules.into_iter().chain([("lib".into(), main)]);
        converted.files = files.map(|(name, text)| (format!("{folder}{name}.rs"), text)).collect();
        Ok(converted)
    }
}
