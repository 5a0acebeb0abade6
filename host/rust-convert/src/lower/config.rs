//! `config` blocks, which in a component are its inputs.

use std::collections::BTreeMap;

use wardian_rust_codegen::naming::Words;

use super::Body;
use crate::diagnostic::Result;
use crate::rust::{Code, Variable};
use crate::syntax::{self, Block, ExprKind, Expression};
use crate::typed::{ComponentInput, Field, Type, Typed};

impl Body<'_, '_> {
    pub fn config(&mut self, block: &Block) -> Result<Typed> {
        block.allow(&["default", "description", "nullable", "secret"])?;
        let flag = |name| block.attribute(name).map_or(Ok(false), Expression::flag);
        let default = block.attribute("default");
        let is_secret = flag("secret")?;
        let mut ty = match (block.labels.get(1), default.map(|it| &it.kind)) {
            (Some(label), _) => {
                let unreadable =
                    || format!("`{label}` is no type: write one such as `int`, `list(string)` or `object({{a=bool}})`");
                let written = syntax::parse_type(label, block.span).ok_or_else(unreadable)?;
                self.named_type(&written, block.name()).ok_or_else(unreadable)?
            }
            (None, Some(ExprKind::Bool(_))) => Type::Bool,
            (None, Some(ExprKind::Number(_))) => Type::Number,
            (None, Some(ExprKind::Text(_) | ExprKind::Template(_))) => Type::String,
            (None, _) => Type::Value,
        };
        if default.map_or(flag("nullable")?, Expression::is_null) {
            ty = ty.optional();
        }
        let default = match default {
            Some(default) if !default.is_null() => Some(self.lower_as(default, &ty)?.wrap_in_map()),
            _ => None,
        };
        let description = block.attribute("description").and_then(Expression::as_text).map(String::from);
        let inner = block.attributes.iter().flat_map(|attribute| &attribute.value.comments).cloned();
        let comments: Vec<_> = description.into_iter().chain(inner).collect();

        if self.component.is_some() {
            let value = self.input(block, ty, default, comments)?;
            return self.bind(block.name(), if is_secret { value.secret() } else { value });
        }
        let config = self.config.get_or_insert_with(|| {
            let config = Variable::owned("config");
            self.statements.push(self.stack.place().method("config", []).into_let(config.bind(), None));
            config
        });
        let config = config.place();
        let key = Code::text(block.logical_name()?);
        let read = |method: &str| config.method(method, [key]).with_try();
        let value = match (default, is_secret) {
            (None, false) => Typed::owned(read(if let Type::Option(_) = ty { "get" } else { "require" }), ty),
            (None, true) if !matches!(ty, Type::Option(_)) => Typed::owned(read("require_secret"), ty.output()),
            (default, true) => {
                let default = default.map_or_else(|| Typed::null().coerce(&ty), Ok)?;
                Typed::owned(read("get_secret"), ty.output().optional()).or_else(default.secret())?
            }
            (Some(default), false) if default.ty.is_output() => {
                Typed::owned(read(&format!("get::<{}>", ty.to_rust())), Type::Option(ty.into())).or_else(default)?
            }
            (Some(default), false) => Typed::owned(read("get"), Type::Option(ty.into())).or_else(default)?,
        };
        let variable = self.bind_as(block.name(), value, true)?;
        if let Some(statement) = self.statements.pop() {
            self.statements.push(statement.with_comments(&comments));
        }
        Ok(variable)
    }

    /// Adds a field to the component's arguments, and returns its value.
    fn input(&mut self, block: &Block, ty: Type, default: Option<Typed>, comments: Vec<String>) -> Result<Typed> {
        let plan = &self.conversion.plan;
        let is_output = plan.is_all_outputs || plan.outputs.contains(&(self.folder.clone(), block.name().into()));
        let Some(interface) = &mut self.component else { return Ok(Typed::null()) };
        let is_free = |name: &String| interface.inputs.iter().all(|(input, _)| input.field.rust_name != *name);
        let rust_name =
            Words::of(block.name()).numbered().map(|words| words.snake(&[])).find(is_free).unwrap_or_default();
        let ty = if default.is_some() { ty.optional() } else { ty };
        let given_type = if is_output { ty.clone().output() } else { ty.clone() };
        let given = Typed::owned(interface.arguments.place().field(&rust_name), given_type);
        interface
            .inputs
            .push((ComponentInput { field: Field { name: block.name().into(), rust_name, ty }, is_output }, comments));
        match default {
            Some(default) => Ok(given.with_name_hint(block.name()).await_output().or_else(default)?.wrap_in_map()),
            None => Ok(given),
        }
    }

    fn named_type(&mut self, written: &Expression, name: &str) -> Option<Type> {
        let call = match &written.kind {
            ExprKind::Name(name) if name == "bool" => return Some(Type::Bool),
            ExprKind::Name(name) if name == "int" => return Some(Type::Integer),
            ExprKind::Name(name) if name == "number" => return Some(Type::Number),
            ExprKind::Name(name) if name == "string" || name == "id" => return Some(Type::String),
            ExprKind::Name(name) if name == "any" || name == "dynamic" => return Some(Type::Value),
            ExprKind::Call(call) => call,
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
