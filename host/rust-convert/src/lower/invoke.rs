//! Calls of a provider's functions and methods.

use wardian_rust_codegen::naming;
use wardian_rust_codegen::schema::{Function, ItemKind, Returns, Section};

use super::access::unknown_name;
use super::builder::Builder;
use super::options::{Options, with_options};
use super::{Body, Expectation};
use crate::diagnostic::Result;
use crate::packages::ItemRef;
use crate::rust::Code;
use crate::syntax::{ExprKind, Expression};
use crate::typed::{Type, Typed};

impl Body<'_, '_> {
    pub fn invoke(&mut self, token: &Expression, arguments: &[Expression]) -> Result<Typed> {
        let item = self.conversion.packages.find(Section::Functions, token)?;
        self.call_with_arguments(Code::call(item.path(), []), &item, arguments)
    }

    pub fn method(&mut self, receiver: &Expression, name: &Expression, arguments: &[Expression]) -> Result<Typed> {
        let mut resource = self.value(receiver)?.simplified();
        let (owner, schema) = match &resource.ty {
            Type::Item(owner) if let ItemKind::Resource(schema) = owner.kind() => (owner, schema),
            _ => return Err(receiver.span.problem("only a resource of a package has methods")),
        };
        let text = name.text()?;
        let getters = naming::members(schema).into_iter().skip(schema.outputs.len());
        let Some(((_, id), getter)) = schema.methods.iter().zip(getters).find(|((method, _), _)| method == text) else {
            let known = schema.methods.iter().map(|(method, _)| method);
            return Err(unknown_name(&format!("`{}`", owner.schema().token), "method", text, known).or_span(name.span));
        };
        let item = ItemRef { krate: owner.krate.clone(), id: *id };
        let awaits = std::mem::take(&mut resource.awaits);
        Ok(self.call_with_arguments(resource.code.method(getter, []), &item, arguments)?.awaiting(awaits))
    }

    /// The arguments are one object, or else one for each input. Options may follow.
    fn call_with_arguments(&mut self, start: Code, item: &ItemRef, arguments: &[Expression]) -> Result<Typed> {
        let ItemKind::Function(Function { inputs, positional, returns, receiver }) = item.kind() else {
            return Err("this is no function".into());
        };
        let is_positional = !positional.is_empty() && receiver.is_none();
        let count = if is_positional { positional.len() } else { 1 };
        let (given, rest) = arguments.split_at(arguments.len().min(count));
        let mut builder = Builder::new(start, item, inputs);
        let mut awaits = Vec::new();
        match given {
            _ if is_positional => {
                for (name, value) in positional.iter().zip(given) {
                    self.set(&mut builder, name, value)?;
                }
            }
            [object] if !matches!(object.kind, ExprKind::Object(_) | ExprKind::Null) => {
                let source = self.value(object)?.simplified().hoist_awaits(&mut awaits);
                let fields = source
                    .fields()
                    .ok_or_else(|| object.span.problem("write the arguments out here, as `{ name = value }`"))?;
                self.set_fields(&mut builder, fields).map_err(|problem| problem.or_span(object.span))?;
            }
            _ => {
                for object in given {
                    self.set_all(&mut builder, object.entries()?)?;
                }
            }
        }
        let options = match rest {
            [] => &[][..],
            [options] => options.entries()?,
            [_, extra, ..] => return Err(extra.span.problem("this is one argument too many")),
        };
        let start = self.complete(builder)?;
        let options = self.options(options.iter(), true)?;
        let call = |set: Option<Code>| with_options(start, set).method("call", []);
        let result = match returns {
            Returns::Fields(_) => options.apply(Type::Structured(Type::Item(item.clone()).into()), call),
            Returns::Value(ty) => options.apply(self.conversion.packages.output_type(item, ty, true), call),
            Returns::Nothing => {
                options.apply(Type::Value.output(), |set| Code::call("Output::<Value>::gather", [call(set)]))
            }
        };
        Ok(result.awaiting(awaits).with_name_hint("result"))
    }

    pub fn exists(&mut self, token: &Expression, id: &Expression, state: Option<&Expression>) -> Result<Typed> {
        let item = self.conversion.packages.find(Section::Resources, token)?;
        let package = &item.krate.package;
        if package.is_parameterized() {
            return Err(token.span.problem("a parameterized package cannot be asked whether a resource exists"));
        }
        let mut code = Code::call(
            "Resource::exists",
            [Code::text(&item.schema().token), self.text(id)?.wrap_in_map().as_argument()],
        );
        if let Some(state) = state.filter(|state| !state.is_null()) {
            code = code.method("inputs", [self.argument(state, &Expectation::Any)?.as_argument()]);
        }
        // With the crate's version and server, it gets the default provider that the crate's resources get.
        let mut options = Options::default();
        for (name, value) in [("version", package.version()), ("pluginDownloadURL", package.server())] {
            if let Some(value) = value {
                options.set(name, Typed::text(value));
            }
        }
        let call = |set: Option<Code>| with_options(code, set).method("call::<bool>", []);
        Ok(options.apply(Type::Bool.output(), call).with_name_hint("exists"))
    }
}
