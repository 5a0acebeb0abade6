//! `component` blocks.

use std::rc::Rc;

use super::access::missing;
use super::options::with_options;
use super::{Body, Want};
use crate::diagnostic::Result;
use crate::rust::{Access, Capture, Code, Kind, Variable, path};
use crate::syntax::Block;
use crate::typed::{Builtin, Input, Module, Type, Typed};

/// What a component that is in a circle has to put off.
pub struct Late {
    pub is_circular: bool,
    /// The attributes that are set once everything is declared.
    pub deferred: Vec<usize>,
    /// For each of those, the variable that sets it and its type.
    pub setters: Vec<(usize, Variable, Type)>,
}

impl Body<'_, '_> {
    pub fn instance(&mut self, block: &Block, is_referenced: bool, late: &mut Late) -> Result<Option<Typed>> {
        let Some(source) = block.labels.get(1) else {
            return self.repeated(block, is_referenced, &mut |body, name| body.bare_component(block, name));
        };
        let folder = joined(&self.folder, source)?;
        let module = self.conversion.module(&folder)?;
        let known = module.inputs.iter().map(|input| &input.field.name);
        if let Some(extra) = block.inputs().find(|entry| known.clone().all(|name| name != entry.name())) {
            return Err(missing("this component", "input", extra.name(), known).near(extra.key.span));
        }

        let mut deferred = Vec::new();
        for &position in &late.deferred {
            let name = block.attributes[position].name();
            let Some(input) = module.inputs.iter().find(|input| input.field.name == name) else { continue };
            let (of, variable) =
                (input.field.of.clone().output(), Variable::owned(&format!("{} {name}", block.name())));
            let setter = Variable::owned(&format!("set {} {name}", block.name()));
            let start = Code::call(format!("Output::<{}>::deferred", input.field.of.spelled()), []);
            self.statements.push(start.assigned(Code::tuple([variable.bind(), setter.bind()]), None));
            deferred.push((name, Typed::variable(&variable, of.clone())));
            late.setters.push((position, setter, of));
        }
        // What this folder gets late, it may be passing on.
        let is_late = late.is_circular || self.conversion.plan.late.iter().any(|(it, _)| *it == self.folder);
        self.repeated(block, is_referenced, &mut |body, name| {
            let mut fields = Vec::new();
            for input in &module.inputs {
                let given = deferred.iter().find(|it| it.0 == input.field.name).map(|it| it.1.clone());
                fields.push((input.field.spelling.as_str(), body.field_for(block, input, given, (&folder, is_late))?));
            }
            body.constructed(block, &module, name, fields)
        })
    }

    fn field_for(
        &mut self,
        block: &Block,
        input: &Input,
        given: Option<Typed>,
        (folder, is_late): (&str, bool),
    ) -> Result<Code> {
        let (name, of) = (&input.field.name, &input.field.of);
        let written = block.attribute(name);
        let mut value = match (given, written) {
            (Some(given), _) => given.known(),
            (None, Some(written)) => self.exactly(written, of)?,
            (None, None) if *of != Type::Value => {
                Typed::null().coerce(of).map_err(|_| format!("this component needs `{name}`"))?
            }
            (None, None) => return Err(format!("this component needs `{name}`").into()),
        };
        if !value.waits.is_empty() {
            let (plan, key) = (&mut self.conversion.plan, (folder.to_owned(), name.clone()));
            plan.late.extend(is_late.then(|| key.clone()));
            plan.outputs.extend((!input.is_output).then_some(key));
        }
        if input.is_output {
            value = value.coerce(&of.clone().output())?;
        }
        Ok(value.take().noted(written.map_or(&[], |written| &written.notes)))
    }

    fn constructed(
        &mut self,
        block: &Block,
        module: &Rc<Module>,
        name: Typed,
        fields: Vec<(&str, Code)>,
    ) -> Result<Typed> {
        let stack = module.needs_stack.then(|| self.stack.access(Access::Borrow));
        let arguments = (!fields.is_empty()).then(|| Code::structure(&path(&module.arguments_path), fields));
        Ok(self.options(block.options(), false)?.around(Type::Module(module.clone()), |set| {
            let arguments = [stack, Some(name.as_text()), arguments, Some(set.unwrap_or(Code::atom("|o| o")))];
            Code::call(path(&module.path) + "::new", arguments.into_iter().flatten()).tried()
        }))
    }

    /// A component with a type and inputs, and nothing in it.
    fn bare_component(&mut self, block: &Block, name: Typed) -> Result<Typed> {
        let token =
            block.attribute("token").ok_or("a component needs a folder after its name, or a `token`")?.text()?;
        let mut code = Code::call("Component::new", [Code::text(token), name.pass()]);
        for input in block.inputs().filter(|input| input.name() != "token") {
            let arguments = [Code::text(input.name()), self.argument(&input.value, &Want::Any)?.pass()];
            code = code.step(Code::new(Kind::Method("input".into()), arguments).noted(&input.value.notes));
        }
        let body = Code::closure(Capture::Once, Code::atom("component"), Code::atom("Ok(component.clone())"));
        Ok(self
            .options(block.options(), false)?
            .around(Type::Builtin(Builtin::Component), |set| with_options(code, set).method("create", [body]).tried()))
    }
}

/// A folder's path from the program's, with no `.` in it, and `..` only at its start.
fn joined(folder: &str, source: &str) -> Result<String> {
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
