//! Attributes and items.

use wardian_rust_codegen::naming;
use wardian_rust_codegen::schema::{self, Function, Property, Returns};

use super::{Body, Symbol};
use crate::diagnostic::{Problem, Result};
use crate::packages::ItemRef;
use crate::rust::{Code, CodeKind};
use crate::syntax::{ExprKind, Expression};
use crate::typed::{Builtin, Field, Ownership, Type, Typed};

impl Body<'_, '_> {
    pub fn attribute_of(&mut self, source: &Expression, name: &str) -> Result<Typed> {
        if let ExprKind::Name(variable) = &source.kind
            && let Some(Symbol::Range(range)) = self.symbol(variable)
            && let Some(index) = ["key", "value"].iter().position(|it| *it == name)
        {
            return Ok(range[index].clone());
        }
        let source = self.value(source)?;
        Ok(self.attribute(source, name).map_err(mark_missing)?.with_name_hint(name))
    }

    pub fn index_of(&mut self, source: &Expression, key: &Expression) -> Result<Typed> {
        let source = self.value(source)?;
        let key = self.value(key)?.simplified();
        let item = match key.constant_text() {
            Some(name) if !matches!(source.ty.unwrapped(), Type::List(_)) => self.attribute(source, name),
            _ => self.index(source, key),
        };
        item.map_err(mark_missing)
    }

    fn attribute(&mut self, source: Typed, name: &str) -> Result<Typed> {
        let source = match source.ty.unwrapped() {
            Type::Map(..) => return self.index(source, Typed::text(name)),
            // A field of an absent object reads as empty, which `try` would take for a value.
            _ if self.in_try && matches!(source.ty.without_output(), Type::Option(_)) => source.simplified(),
            ty if ty.is_object() && matches!(source.ty, Type::Structured(_)) => source,
            _ => source.simplified(),
        };
        let text = Type::String.output();
        Ok(match (source.ty.unwrapped().clone(), name) {
            (Type::Value | Type::Unconstrained, _) => return self.index(source, Typed::text(name)),
            (Type::Record(record), _) => return field(source, &record.fields, name),
            (Type::Module(module), _) if name != "urn" || module.outputs.iter().any(|output| output.name == name) => {
                return field(source, &module.outputs, name);
            }
            (Type::Item(item), _) => return self.property(source, &item, name),
            (Type::Builtin(Builtin::Stash), "input" | "output") => {
                source.method(format!("{name}::<Value>"), [], Type::Value.output())
            }
            (Type::Builtin(Builtin::HookEvent), _) => return event_field(source, name),
            (Type::Builtin(Builtin::Properties), _) => {
                source.method("output::<Value>", [Code::text(name)], Type::Value.output())
            }
            (Type::Builtin(Builtin::Stash | Builtin::Resource), "id" | "urn") => source.method(name, [], text),
            (ty, "id" | "urn") if ty.is_resource() => {
                source.coerce(&Type::Builtin(Builtin::Resource))?.method(name, [], text)
            }
            (Type::Builtin(Builtin::StackReference | Builtin::Resource), _) => untyped_output(source, name)?,
            (ty, _) => return Err(format!("this is {}, which has no attribute `{name}`", ty.describe()).into()),
        })
    }

    fn property(&mut self, source: Typed, owner: &ItemRef, name: &str) -> Result<Typed> {
        let (properties, getters): (&[Property], _) = match owner.kind() {
            schema::ItemKind::Resource(resource) if name == "urn" || name == "id" && !resource.is_component => {
                return Ok(source.method(name, [], Type::String.output()));
            }
            schema::ItemKind::Resource(resource) => (&resource.outputs, naming::members(resource)),
            schema::ItemKind::Object(fields)
            | schema::ItemKind::Function(Function { returns: Returns::Fields(fields), .. }) => {
                (fields, naming::fields(fields))
            }
            _ => (&[], Vec::new()),
        };
        let Some((property, getter)) = properties.iter().zip(getters).find(|(property, _)| property.name == name)
        else {
            // A provider's settings that are not strings have no getter.
            if let schema::ItemKind::Resource(resource) = owner.kind()
                && resource.is_provider
                && resource.inputs.iter().any(|input| input.name == name)
            {
                return untyped_output(source, name);
            }
            let known = properties.iter().map(|property| &property.name);
            return Err(unknown_name(&format!("`{}`", owner.schema().token), "output", name, known));
        };
        owner.enable(&property.ty);
        let packages = &mut self.conversion.packages;
        let ty = if source.ty.is_output() || source.ty.is_resource() {
            packages.output_type(owner, &property.ty, property.required)
        } else {
            packages.value_type(owner, &property.ty, property.required)
        };
        Ok(source.method(getter, [], ty))
    }

    pub fn index(&mut self, source: Typed, key: Typed) -> Result<Typed> {
        // `at` keeps an item apart from its neighbours' secrets and unknowns, but gives `try` nothing to catch.
        let can_use_at = source.ty.is_output() && !self.in_try && key.awaits.is_empty();
        let item = match source.ty.unwrapped() {
            Type::List(item) if can_use_at && (key.constant.is_some() || item.is_object()) => Some(item.clone()),
            Type::Map(ty, item) if can_use_at && key.constant.is_some() && **ty == Type::String => Some(item.clone()),
            _ => None,
        };
        if let Some(item) = item.filter(|item| !item.is_output() && !matches!(**item, Type::Option(_))) {
            let key =
                if let Type::List(_) = source.ty.unwrapped() { position(key)?.code } else { key.into_text()?.take() };
            let ty = (*item).clone().optional();
            let is_required = !matches!(source.ty.without_output(), Type::Option(_));
            return Ok(match source.ty {
                Type::Structured(_) => source.method("at", [key], Type::Structured(ty.into())),
                _ if is_required => source.method("at", [key], ty.output()).require_value(),
                _ => source.method("at", [key], ty.output()),
            });
        }

        let source = source.simplified();
        let source = if source.ty.is_object() { source.coerce(&Type::Value)? } else { source };
        let (item, key) = match &source.ty {
            Type::List(item) => ((**item).clone(), position(key)?),
            Type::Map(ty, item) => ((**item).clone(), key.into_text()?.derive(Type::Str, |it| map_key(ty, it))),
            ty if ty.is_value() => {
                let key = if key.ty.is_value() || key.ty.is_numeric() { key } else { key.into_text()? };
                let item = source.method("at", [key.as_argument()], Type::Value).with_try();
                return Ok(item.with_ownership(Ownership::Reference).awaiting(key.awaits));
            }
            other => return Err(format!("this is {}, which has no items", other.describe()).into()),
        };
        let message = format!("`{}` has no such item", source.name_hint);
        let item = if self.in_try {
            let get = |source: &Typed| source.code.clone().method("get", [key.code]).with_context(&message);
            source.derive(item, get).with_ownership(Ownership::Reference)
        } else {
            let index = |source: &Typed| source.code.clone().step(Code::new(CodeKind::Index, [key.code]));
            source.derive(item, index).with_ownership(Ownership::Place)
        };
        Ok(item.awaiting(key.awaits).with_name_hint("item"))
    }
}

fn mark_missing(problem: Problem) -> Problem {
    Problem { is_missing_attribute: true, ..problem }
}

/// Text as the argument of a map's `get`.
pub fn map_key(ty: &Type, key: &Typed) -> Code {
    if *ty == Type::Str { key.as_str() } else { key.as_text() }
}

/// A number as a `usize`.
fn position(key: Typed) -> Result<Typed> {
    let key = key.into_number()?;
    Ok(match key.constant_number() {
        Some(number) if number < 0.0 || number.fract() != 0.0 || number > f64::from(i32::MAX) => {
            return Err(format!("no list has an item {number}").into());
        }
        Some(number) => key.derive(Type::Usize, |_| Code::atom(number.abs().to_string())),
        None if key.ty == Type::Usize => key.derive(Type::Usize, Typed::take),
        None => key.derive(Type::Usize, |it| it.take().cast("usize")),
    })
}

fn field(source: Typed, fields: &[Field], name: &str) -> Result<Typed> {
    let Some(Field { rust_name, ty, .. }) = fields.iter().find(|field| field.name == name) else {
        return Err(unknown_name("this", "attribute", name, fields.iter().map(|field| &field.name)));
    };
    Ok(source.derive(ty.clone(), |it| it.code.clone().field(rust_name)).with_ownership(Ownership::Place))
}

fn event_field(event: Typed, name: &str) -> Result<Typed> {
    let field = |(name, rust_name, ty): (&str, &str, &Type)| Field {
        name: name.into(),
        rust_name: rust_name.into(),
        ty: ty.clone(),
    };
    let text = &Type::String;
    let map = &Type::Builtin(Builtin::Properties);
    let fields = [
        ("urn", "urn", text),
        ("id", "id", text),
        ("name", "name", text),
        ("type", "type_token", text),
        ("newInputs", "new_inputs", map),
        ("oldInputs", "old_inputs", map),
        ("newOutputs", "new_outputs", map),
        ("oldOutputs", "old_outputs", map),
    ];
    self::field(event, &fields.map(field), name)
}

fn untyped_output(resource: Typed, name: &str) -> Result<Typed> {
    let resource = resource.coerce(&Type::Builtin(Builtin::Resource))?;
    Ok(resource.method("output::<Value>", [Code::text(name)], Type::Value.output()))
}

/// The error for a name that is not among `known`. It suggests a known name that differs only in case, `_` or `-`, or
/// else lists the first few.
pub fn unknown_name<'a>(owner: &str, noun: &str, name: &str, known: impl Iterator<Item = &'a String>) -> Problem {
    const LISTED: usize = 12;
    let known: Vec<_> = known.map(String::as_str).collect();
    let plain = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    let help = match known.iter().find(|candidate| plain(candidate) == plain(name)) {
        Some(near) => format!(": write `{near}`"),
        None if known.is_empty() => String::new(),
        None if known.len() > LISTED => {
            format!(": it has `{}` and {} more", known[..LISTED].join("`, `"), known.len() - LISTED)
        }
        None => format!(": it has `{}`", known.join("`, `")),
    };
    format!("{owner} has no {noun} `{name}`{help}").into()
}
