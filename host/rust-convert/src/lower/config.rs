//! `config` blocks, which in a component are its inputs.

use std::collections::BTreeMap;

use wardian_rust_codegen::naming::Words;

use super::Body;
use crate::diagnostic::Result;
use crate::rust::{Code, Variable};
use crate::syntax::{self, Block, Expression, Form};
use crate::typed::{Field, Input, Type, Typed};

impl Body<'_, '_> {
    pub fn config(&mut self, block: &Block) -> Result<Typed> {
        block.allow(&["default", "description", "nullable", "secret"])?;
        let flag = |name| block.attribute(name).map_or(Ok(false), Expression::flag);
        let (default, is_secret) = (block.attribute("default"), flag("secret")?);
        let mut of = match (block.labels.get(1), default.map(|it| &it.form)) {
            (Some(label), _) => {
                let unreadable =
                    || format!("`{label}` is no type: write one such as `int`, `list(string)` or `object({{a=bool}})`");
                let written = syntax::parse_type(label, block.span).ok_or_else(unreadable)?;
                self.named_type(&written, block.name()).ok_or_else(unreadable)?
            }
            (None, Some(Form::Bool(_))) => Type::Bool,
            (None, Some(Form::Number(_))) => Type::Number,
            (None, Some(Form::Text(_) | Form::Template(_))) => Type::String,
            (None, _) => Type::Value,
        };
        if default.map_or(flag("nullable")?, Expression::is_null) {
            of = of.optional();
        }
        let default =
            default.filter(|it| !it.is_null()).map(|it| self.exactly(it, &of)).transpose()?.map(Typed::sealed);
        let description = block.attribute("description").and_then(Expression::as_text).map(String::from);
        let inner = block.attributes.iter().flat_map(|it| &it.value.notes).cloned();
        let notes: Vec<_> = description.into_iter().chain(inner).collect();

        if self.component.is_some() {
            let value = self.input(block, of, default, notes)?;
            return self.bind(block.name(), if is_secret { value.secret() } else { value });
        }
        let config = self.config.get_or_insert_with(|| {
            let config = Variable::owned("config");
            self.statements.push(self.stack.place().method("config", []).assigned(config.bind(), None));
            config
        });
        let (config, key) = (config.place(), Code::text(block.logical_name()?));
        let read = |method: &str| config.method(method, [key]).tried();
        let value = match (default, is_secret) {
            (None, false) => Typed::owned(read(if let Type::Option(_) = of { "get" } else { "require" }), of),
            (None, true) if !matches!(of, Type::Option(_)) => Typed::owned(read("require_secret"), of.output()),
            (default, true) => {
                let default = default.map_or_else(|| Typed::null().coerce(&of), Ok)?;
                Typed::owned(read("get_secret"), of.output().optional()).or_else(default.secret())?
            }
            (Some(default), false) if default.of.is_output() => {
                Typed::owned(read(&format!("get::<{}>", of.spelled())), Type::Option(of.into())).or_else(default)?
            }
            (Some(default), false) => Typed::owned(read("get"), Type::Option(of.into())).or_else(default)?,
        };
        let variable = self.bind_as(block.name(), value, true)?;
        if let Some(statement) = self.statements.pop() {
            self.statements.push(statement.noted(&notes));
        }
        Ok(variable)
    }

    /// Adds a field to the component's arguments, and gives its value.
    fn input(&mut self, block: &Block, of: Type, default: Option<Typed>, notes: Vec<String>) -> Result<Typed> {
        let plan = &self.conversion.plan;
        let is_output = plan.is_all_outputs || plan.outputs.contains(&(self.folder.clone(), block.name().into()));
        let Some(interface) = &mut self.component else { return Ok(Typed::null()) };
        let is_free = |name: &String| interface.inputs.iter().all(|(input, _)| input.field.spelling != *name);
        let spelling =
            Words::of(block.name()).numbered().map(|words| words.snake(&[])).find(is_free).unwrap_or_default();
        let of = if default.is_some() { of.optional() } else { of };
        let given = Typed::owned(
            interface.arguments.place().field(&spelling),
            if is_output { of.clone().output() } else { of.clone() },
        );
        interface.inputs.push((Input { field: Field { name: block.name().into(), spelling, of }, is_output }, notes));
        match default {
            Some(default) => Ok(given.named(block.name()).known().or_else(default)?.sealed()),
            None => Ok(given),
        }
    }

    fn named_type(&mut self, written: &Expression, name: &str) -> Option<Type> {
        let call = match &written.form {
            Form::Name(name) if name == "bool" => return Some(Type::Bool),
            Form::Name(name) if name == "int" => return Some(Type::Integer),
            Form::Name(name) if name == "number" => return Some(Type::Number),
            Form::Name(name) if name == "string" || name == "id" => return Some(Type::String),
            Form::Name(name) if name == "any" || name == "dynamic" => return Some(Type::Value),
            Form::Call(call) => call,
            _ => return None,
        };
        match (call.name.as_str(), &call.arguments[..]) {
            ("list" | "set", [item]) => self.named_type(item, name).map(Type::list),
            ("map", [item]) => self.named_type(item, name).map(Type::map),
            ("optional", [inner]) => self.named_type(inner, name).map(Type::optional),
            ("output" | "promise", [inner]) => self.named_type(inner, name),
            ("tuple", _) => Some(Type::Value.list()),
            ("union", _) => Some(Type::Value),
            ("object", [fields]) => {
                let mut types = BTreeMap::new();
                for entry in fields.entries().ok()? {
                    types.insert(entry.key.as_text()?, self.named_type(&entry.value, entry.name())?);
                }
                Some(Type::Record(self.record_type(name, types)))
            }
            _ => None,
        }
    }
}
