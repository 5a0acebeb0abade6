//! A component's folder, which becomes a module.

use std::rc::Rc;

use wardian_rust_codegen::naming::Words;

use super::{Body, Conversion, Interface, builtins};
use crate::CRATES;
use crate::diagnostic::{Problem, Result};
use crate::rust::{self, Access, Capture, Code, Variable, path};
use crate::syntax::{self, Program};
use crate::typed::{Field, Held, Input, Module, Type, Typed};

/// With symbolic links, folders may go on without end in both directions.
const DEEPEST_NESTING: usize = 32;
const MOST_FOLDERS: usize = 1000;

/// What the struct calls the resource itself.
const THIS: &str = "component";

/// The crates, and the files, that a module must not be taken for. The last four are Windows' devices.
const NO_MODULE: &[&str] = &["alloc", "bin", "core", "lib", builtins::MODULE, "aux", "con", "nul", "prn"];

impl Conversion<'_> {
    pub fn module(&mut self, folder: &str) -> Result<Rc<Module>> {
        if folder.is_empty() || self.pass.nesting.iter().any(|outer| outer == folder) {
            return Err("this component contains itself".into());
        }
        if let Some(known) = self.pass.modules.get(folder) {
            return known.clone().ok_or(Problem::REPORTED);
        }
        if self.pass.nesting.len() >= DEEPEST_NESTING {
            return Err(format!("components nest more than {DEEPEST_NESTING} deep").into());
        }
        if !self.programs.contains_key(folder) {
            if self.programs.len() >= MOST_FOLDERS {
                return Err(format!("components have more than {MOST_FOLDERS} folders").into());
            }
            let sources =
                self.packages.loader.folder(folder).map_err(|reason| format!("`{folder}` cannot be read: {reason}"))?;
            if sources.is_empty() {
                return Err(format!("`{folder}` has no `.pp` file").into());
            }
            self.programs.insert(folder.into(), syntax::parse(&sources, &mut self.files).map(Rc::new));
        }
        let errors = self.pass.errors.len();
        self.pass.nesting.push(folder.into());
        let module = match self.programs[folder].clone() {
            Ok(program) => Some(self.lower_module(folder, &program)),
            Err(problems) => {
                self.pass.errors.extend(problems);
                None
            }
        };
        self.pass.nesting.pop();
        let module = module.filter(|_| self.pass.errors.len() == errors);
        self.pass.modules.insert(folder.into(), module.clone());
        module.ok_or(Problem::REPORTED)
    }

    fn lower_module(&mut self, folder: &str, program: &Program) -> Rc<Module> {
        let base = folder.rsplit('/').next().unwrap_or(folder);
        let is_free = |name: &String| {
            let is_crate = name.starts_with("pulumi_") || CRATES.iter().any(|it| it.0.replace('-', "_") == *name);
            !is_crate
                && !rust::is_taken(name)
                && !NO_MODULE.contains(&name.as_str())
                && !self.pass.items.contains_key(name)
        };
        let wishes = [Words::of(base)].into_iter().chain(Words::of(&format!("local {base}")).numbered());
        let name = wishes.map(|words| words.snake(&[])).find(is_free).unwrap_or_default();
        self.pass.items.insert(name.clone(), Vec::new());

        let interface = Interface {
            name: Variable::new("name", false, true),
            arguments: Variable::owned("args"),
            this: Variable::new(THIS, false, true),
            inputs: Vec::new(),
            outputs: Vec::new(),
        };
        let mut body = Body::new(self, folder, &format!("crate::{name}"), Some(interface));
        let [own, arguments] =
            [base.into(), format!("{base} args")].map(|it| format!("crate::{name}::{}", body.type_name(&it)));
        body.declare_all(program);
        let mut items = body.record_items();
        let Body { component: Some(interface), stack, mut statements, .. } = body else {
            unreachable!("it was made with one")
        };

        // The engine knows the component by the type that every other language gives it.
        let title = |part: &str| {
            part.chars().take(1).flat_map(char::to_uppercase).chain(part.chars().skip(1)).collect::<String>()
        };
        let token = format!("components:index:{}", base.split(['-', '.', ' ', '_']).map(title).collect::<String>());
        let fields =
            interface.outputs.iter().map(|(field, variable)| (field.spelling.as_str(), variable.access(Access::Take)));
        let this = Code::structure("Self", [(THIS, interface.this.access(Access::Take))].into_iter().chain(fields));
        statements.extend([Code::gap(), this.ok().noted(&program.notes)]);
        let needs_stack = statements.iter().any(|statement| statement.mentions(&stack));
        let constructor =
            self.constructor(folder, &interface, &token, needs_stack.then_some(&stack), &arguments, statements);

        items.extend(definitions(&interface, &own, &arguments, constructor));
        self.pass.items.insert(name, items);
        let inputs = interface.inputs.into_iter().map(|it| it.0).collect();
        let outputs = interface.outputs.into_iter().map(|it| it.0).collect();
        Rc::new(Module { path: own, arguments_path: arguments, inputs, outputs, needs_stack })
    }

    fn constructor(
        &self,
        folder: &str,
        interface: &Interface,
        token: &str,
        stack: Option<&Variable>,
        arguments: &str,
        statements: Vec<Code>,
    ) -> Code {
        let (options, options_type) = (Variable::owned("options"), path("wardian::Options"));
        let parameters = [
            stack.map(|stack| (stack, "&Stack".into())),
            Some((&interface.name, "&str".into())),
            (!interface.inputs.is_empty()).then(|| (&interface.arguments, path(arguments))),
            Some((&options, format!("impl FnOnce(&mut {options_type}) -> &mut {options_type}"))),
        ];
        let parameters =
            parameters.into_iter().flatten().map(|(variable, of)| variable.bind().pair(":", Code::atom(of)));

        let mut code = Code::call("Component::new", [Code::text(token), interface.name.place()]);
        for (Input { field, is_output }, _) in &interface.inputs {
            if !self.plan.late.contains(&(folder.into(), field.name.clone())) {
                let value = interface.arguments.place().field(&field.spelling);
                let value = if field.of.is_copy() && !is_output { value } else { value.prefix("&") };
                code = code.method("input", [Code::text(&field.name), value]);
            }
        }
        let body = Code::closure(Capture::Once, interface.this.bind(), Code::block(statements));
        Code::item(
            Code::call("pub fn new", parameters),
            " -> Result<Self>",
            [code.method("options", [options.place()]).method("create", [body])],
        )
    }
}

fn definitions(interface: &Interface, own: &str, arguments: &str, constructor: Code) -> Vec<Code> {
    let line = |spelling: &str, of: &Type| Code::atom(format!("pub {spelling}: {},", of.spelled()));
    let input = |(input, notes): &(Input, Vec<String>)| {
        let of = if input.is_output { input.field.of.clone().output() } else { input.field.of.clone() };
        // As documentation, a description's indented lines would be compiled as a test.
        line(&input.field.spelling, &of).noted(notes)
    };
    let outputs = interface.outputs.iter().map(|(field, _)| line(&field.spelling, &field.of));
    let head = |text: &str, item: &str| Code::atom(format!("{text} {}", path(item)));
    let as_ref =
        Code::item(Code::atom("fn as_ref(&self)"), " -> &Resource", [Code::atom(format!("self.{THIS}.as_ref()"))]);
    let mut items = Vec::new();
    if !interface.inputs.is_empty() {
        items.extend([Code::item(head("pub struct", arguments), "", interface.inputs.iter().map(input)), Code::gap()]);
    }
    items.extend([
        Code::atom("#[derive(Clone)]"),
        Code::item(head("pub struct", own), "", [Code::atom(format!("{THIS}: Component,"))].into_iter().chain(outputs)),
        Code::gap(),
        Code::item(head("impl", own), "", [constructor]),
        Code::gap(),
        Code::item(head("impl AsRef<Resource> for", own), "", [as_ref]),
    ]);
    items
}

impl Body<'_, '_> {
    /// Makes a value a field of the component's struct, and gives the variable that holds it until then.
    pub fn publish(&mut self, name: &str, value: Typed) -> Result<Typed> {
        let value = if let Held::Variable(_) = value.held { value } else { self.bind(name, value)? };
        let (Some(interface), Held::Variable(variable)) = (&mut self.component, &value.held) else {
            return Ok(value);
        };
        if interface.outputs.iter().any(|(field, _)| field.name == name) {
            return Err(format!("the output `{name}` is declared twice").into());
        }
        let is_free = |spelling: &String| interface.outputs.iter().all(|(field, _)| field.spelling != *spelling);
        let spelling = Words::of(name).numbered().map(|words| words.snake(&[THIS])).find(is_free).unwrap_or_default();
        interface.outputs.push((Field { name: name.into(), spelling, of: value.of.clone() }, variable.clone()));
        Ok(value)
    }
}
