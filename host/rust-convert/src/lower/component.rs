//! A component's folder, which becomes a module.

use std::rc::Rc;

use wardian_rust_codegen::naming::Words;

use super::{Body, ComponentInterface, Conversion, builtins};
use crate::CRATES;
use crate::diagnostic::{Problem, Result};
use crate::rust::{self, Access, Capture, Code, Variable, path};
use crate::syntax::{self, Program};
use crate::typed::{ComponentInput, ComponentModule, Field, Ownership, Type, Typed};

/// With symbolic links, folders may be endless in both depth and number.
const DEEPEST_NESTING: usize = 32;
const MOST_FOLDERS: usize = 1000;

/// The name of the struct's field that holds the component resource itself.
const THIS: &str = "component";

/// Names that a module must not have, since crates or files have them. The last four are devices on Windows.
const RESERVED_MODULES: &[&str] = &["alloc", "bin", "core", "lib", builtins::MODULE, "aux", "con", "nul", "prn"];

impl Conversion<'_> {
    pub fn module(&mut self, folder: &str) -> Result<Rc<ComponentModule>> {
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
        let module = if self.pass.errors.len() == errors { module } else { None };
        self.pass.modules.insert(folder.into(), module.clone());
        module.ok_or(Problem::REPORTED)
    }

    fn lower_module(&mut self, folder: &str, program: &Program) -> Rc<ComponentModule> {
        let base = folder.rsplit('/').next().unwrap_or(folder);
        let is_free = |name: &String| {
            let is_crate =
                name.starts_with("pulumi_") || CRATES.iter().any(|(known, _)| known.replace('-', "_") == *name);
            !is_crate
                && !rust::is_taken(name)
                && !RESERVED_MODULES.contains(&name.as_str())
                && !self.pass.items.contains_key(name)
        };
        let candidates = [Words::of(base)].into_iter().chain(Words::of(&format!("local {base}")).numbered());
        let name = candidates.map(|words| words.snake(&[])).find(is_free).unwrap_or_default();
        self.pass.items.insert(name.clone(), Vec::new());

        let interface = ComponentInterface {
            name: Variable::new("name", false, true),
            arguments: Variable::owned("args"),
            this: Variable::new(THIS, false, true),
            inputs: Vec::new(),
            outputs: Vec::new(),
        };
        let mut body = Body::new(self, folder, &format!("crate::{name}"), Some(interface));
        let own = format!("crate::{name}::{}", body.type_name(base));
        let arguments = format!("crate::{name}::{}", body.type_name(&format!("{base} args")));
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
            interface.outputs.iter().map(|(field, variable)| (field.rust_name.as_str(), variable.access(Access::Take)));
        let this = Code::structure("Self", [(THIS, interface.this.access(Access::Take))].into_iter().chain(fields));
        statements.extend([Code::blank_line(), this.ok().with_comments(&program.comments)]);
        let needs_stack = statements.iter().any(|statement| statement.mentions(&stack));
        let stack = if needs_stack { Some(&stack) } else { None };
        let constructor = self.constructor(folder, &interface, &token, stack, &arguments, statements);

        items.extend(definitions(&interface, &own, &arguments, constructor));
        self.pass.items.insert(name, items);
        let inputs = interface.inputs.into_iter().map(|(input, _)| input).collect();
        let outputs = interface.outputs.into_iter().map(|(field, _)| field).collect();
        Rc::new(ComponentModule { path: own, arguments_path: arguments, inputs, outputs, needs_stack })
    }

    fn constructor(
        &self,
        folder: &str,
        interface: &ComponentInterface,
        token: &str,
        stack: Option<&Variable>,
        arguments: &str,
        statements: Vec<Code>,
    ) -> Code {
        let options = Variable::owned("options");
        let options_type = path("wardian::Options");
        let parameter = |variable: &Variable, ty: &str| variable.bind().pair(":", Code::atom(ty));
        let mut parameters = Vec::new();
        if let Some(stack) = stack {
            parameters.push(parameter(stack, "&Stack"));
        }
        parameters.push(parameter(&interface.name, "&str"));
        if !interface.inputs.is_empty() {
            parameters.push(parameter(&interface.arguments, &path(arguments)));
        }
        parameters.push(parameter(&options, &format!("impl FnOnce(&mut {options_type}) -> &mut {options_type}")));

        let mut code = Code::call("Component::new", [Code::text(token), interface.name.place()]);
        for (ComponentInput { field, is_output }, _) in &interface.inputs {
            if !self.plan.deferred.contains(&(folder.into(), field.name.clone())) {
                let value = interface.arguments.place().field(&field.rust_name);
                let value = if field.ty.is_copy() && !is_output { value } else { value.prefix("&") };
                code = code.method("input", [Code::text(&field.name), value]);
            }
        }
        let body = Code::closure(Capture::Once, interface.this.bind(), Code::block(statements));
        let create = code.method("options", [options.place()]).method("create", [body]);
        Code::item(Code::call("pub fn new", parameters), " -> Result<Self>", [create])
    }
}

fn definitions(interface: &ComponentInterface, own: &str, arguments: &str, constructor: Code) -> Vec<Code> {
    let line = |rust_name: &str, ty: &Type| Code::atom(format!("pub {rust_name}: {},", ty.to_rust()));
    let input = |(input, comments): &(ComponentInput, Vec<String>)| {
        let ty = if input.is_output { input.field.ty.clone().output() } else { input.field.ty.clone() };
        // The description is a plain comment, since rustdoc would compile its indented lines as a test.
        line(&input.field.rust_name, &ty).with_comments(comments)
    };
    let outputs = interface.outputs.iter().map(|(field, _)| line(&field.rust_name, &field.ty));
    let head = |text: &str, item: &str| Code::atom(format!("{text} {}", path(item)));
    let as_ref =
        Code::item(Code::atom("fn as_ref(&self)"), " -> &Resource", [Code::atom(format!("self.{THIS}.as_ref()"))]);
    let mut items = Vec::new();
    if !interface.inputs.is_empty() {
        items.extend([
            Code::item(head("pub struct", arguments), "", interface.inputs.iter().map(input)),
            Code::blank_line(),
        ]);
    }
    items.extend([
        Code::atom("#[derive(Clone)]"),
        Code::item(head("pub struct", own), "", [Code::atom(format!("{THIS}: Component,"))].into_iter().chain(outputs)),
        Code::blank_line(),
        Code::item(head("impl", own), "", [constructor]),
        Code::blank_line(),
        Code::item(head("impl AsRef<Resource> for", own), "", [as_ref]),
    ]);
    items
}

impl Body<'_, '_> {
    /// Makes a value a field of the component's struct, and returns the variable that holds it until the struct is
    /// built.
    pub fn add_output_field(&mut self, name: &str, value: Typed) -> Result<Typed> {
        let value = if let Ownership::Variable(_) = value.ownership { value } else { self.bind(name, value)? };
        let Some(interface) = &mut self.component else { return Ok(value) };
        let Ownership::Variable(variable) = &value.ownership else { return Ok(value) };
        if interface.outputs.iter().any(|(field, _)| field.name == name) {
            return Err(format!("the output `{name}` is declared twice").into());
        }
        let is_free = |rust_name: &String| interface.outputs.iter().all(|(field, _)| field.rust_name != *rust_name);
        let rust_name = Words::of(name).numbered().map(|words| words.snake(&[THIS])).find(is_free).unwrap_or_default();
        interface.outputs.push((Field { name: name.into(), rust_name, ty: value.ty.clone() }, variable.clone()));
        Ok(value)
    }
}
