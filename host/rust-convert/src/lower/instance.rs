//! `component` blocks.

use std::rc::Rc;

use super::access::unknown_name;
use super::options::with_options;
use super::{Body, Expectation};
use crate::diagnostic::Result;
use crate::rust::{Access, Capture, Code, CodeKind, Variable, path};
use crate::syntax::Block;
use crate::typed::{Builtin, ComponentInput, ComponentModule, Type, Typed};

/// The inputs that a component in a dependency cycle must defer.
pub struct Deferrals {
    pub is_circular: bool,
    /// The attributes that are set once everything is declared.
    pub deferred: Vec<usize>,
    /// For each deferred attribute: its index, the variable that sets it, and its type.
    pub setters: Vec<(usize, Variable, Type)>,
}

impl Body<'_, '_> {
    pub fn instance(&mut self, block: &Block, is_referenced: bool, deferrals: &mut Deferrals) -> Result<Option<Typed>> {
        let Some(source) = block.labels.get(1) else {
            return self.declare_ranged(block, is_referenced, &mut |body, name| body.bare_component(block, name));
        };
        let folder = component_folder(&self.folder, source)?;
        let module = self.conversion.module(&folder)?;
        let known = module.inputs.iter().map(|input| &input.field.name);
        if let Some(extra) = block.inputs().find(|entry| known.clone().all(|name| name != entry.name())) {
            return Err(unknown_name("this component", "input", extra.name(), known).or_span(extra.key.span));
        }

        let mut deferred = Vec::new();
        for &position in &deferrals.deferred {
            let name = block.attributes[position].name();
            let Some(input) = module.inputs.iter().find(|input| input.field.name == name) else { continue };
            let ty = input.field.ty.clone().output();
            let variable = Variable::owned(&format!("{} {name}", block.name()));
            let setter = Variable::owned(&format!("set {} {name}", block.name()));
            let start = Code::call(format!("Output::<{}>::deferred", input.field.ty.to_rust()), []);
            self.statements.push(start.into_let(Code::tuple([variable.bind(), setter.bind()]), None));
            deferred.push((name, Typed::variable(&variable, ty.clone())));
            deferrals.setters.push((position, setter, ty));
        }
        // If this folder has deferred inputs of its own, it may be passing them on.
        let is_deferred =
            deferrals.is_circular || self.conversion.plan.deferred.iter().any(|(owner, _)| *owner == self.folder);
        self.declare_ranged(block, is_referenced, &mut |body, name| {
            let mut fields = Vec::new();
            for input in &module.inputs {
                let given = deferred.iter().find(|(name, _)| *name == input.field.name).map(|(_, value)| value.clone());
                fields.push((
                    input.field.rust_name.as_str(),
                    body.field_for(block, input, given, (&folder, is_deferred))?,
                ));
            }
            body.constructor_call(block, &module, name, fields)
        })
    }

    fn field_for(
        &mut self,
        block: &Block,
        input: &ComponentInput,
        given: Option<Typed>,
        (folder, is_deferred): (&str, bool),
    ) -> Result<Code> {
        let name = &input.field.name;
        let ty = &input.field.ty;
        let written = block.attribute(name);
        let mut value = match (given, written) {
            (Some(given), _) => given.await_output(),
            (None, Some(written)) => self.lower_as(written, ty)?,
            (None, None) if *ty != Type::Value => {
                Typed::null().coerce(ty).map_err(|_| format!("this component needs `{name}`"))?
            }
            (None, None) => return Err(format!("this component needs `{name}`").into()),
        };
        if !value.awaits.is_empty() {
            let plan = &mut self.conversion.plan;
            let key = (folder.to_owned(), name.clone());
            if is_deferred {
                plan.deferred.insert(key.clone());
            }
            if !input.is_output {
                plan.outputs.insert(key);
            }
        }
        if input.is_output {
            value = value.coerce(&ty.clone().output())?;
        }
        Ok(value.take().with_comments(written.map_or(&[], |written| &written.comments)))
    }

    fn constructor_call(
        &mut self,
        block: &Block,
        module: &Rc<ComponentModule>,
        name: Typed,
        fields: Vec<(&str, Code)>,
    ) -> Result<Typed> {
        let mut arguments = Vec::new();
        if module.needs_stack {
            arguments.push(self.stack.access(Access::Borrow));
        }
        arguments.push(name.as_text());
        if !fields.is_empty() {
            arguments.push(Code::structure(&path(&module.arguments_path), fields));
        }
        let options = self.options(block.options(), false)?;
        Ok(options.apply(Type::Module(module.clone()), |set| {
            arguments.push(set.unwrap_or(Code::atom("|o| o")));
            Code::call(path(&module.path) + "::new", arguments).with_try()
        }))
    }

    /// A component with a type and inputs, and no children.
    fn bare_component(&mut self, block: &Block, name: Typed) -> Result<Typed> {
        let token =
            block.attribute("token").ok_or("a component needs a folder after its name, or a `token`")?.text()?;
        let mut code = Code::call("Component::new", [Code::text(token), name.as_argument()]);
        for input in block.inputs().filter(|input| input.name() != "token") {
            let arguments = [Code::text(input.name()), self.argument(&input.value, &Expectation::Any)?.as_argument()];
            code =
                code.step(Code::new(CodeKind::Method("input".into()), arguments).with_comments(&input.value.comments));
        }
        let body = Code::closure(Capture::Once, Code::atom("component"), Code::atom("Ok(component.clone())"));
        let options = self.options(block.options(), false)?;
        let create = |set: Option<Code>| with_options(code, set).method("create", [body]).with_try();
        Ok(options.apply(Type::Builtin(Builtin::Component), create))
    }
}

/// A component's path relative to the program's folder, with no `.` in it, and `..` only at its start.
fn component_folder(folder: &str, source: &str) -> Result<String> {
    if source.starts_with(['/', '\\']) || source.contains(':') {
        return Err("a component's folder is given by a relative path, such as `./network`".into());
    }
    let mut parts = Vec::new();
    for part in folder.split('/').chain(source.split(['/', '\\'])).filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && parts.last().is_some_and(|last| *last != "..") {
            parts.pop();
        } else {
            parts.push(part);
        }
    }
    Ok(parts.join("/"))
}
