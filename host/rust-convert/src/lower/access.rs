//! Attributes and items.

use wardian_rust_codegen::naming;
use wardian_rust_codegen::schema::{self, Function, Property, Returns};

use super::{Body, Meaning};
use crate::diagnostic::{Problem, Result};
use crate::packages::Item;
use crate::rust::{Code, Kind};
use crate::syntax::{Expression, Form};
use crate::typed::{Builtin, Field, Held, Type, Typed};

impl Body<'_, '_> {
    pub fn attribute_of(&mut self, source: &Expression, name: &str) -> Result<Typed> {
        if let Form::Name(variable) = &source.form
            && let Some(Meaning::Range(range)) = self.meaning(variable)
            && let Some(index) = ["key", "value"].iter().position(|it| *it == name)
        {
            return Ok(range[index].clone());
        }
        let source = self.value(source)?;
        Ok(self.attribute(source, name).map_err(absence)?.named(name))
    }

    pub fn index_of(&mut self, source: &Expression, key: &Expression) -> Result<Typed> {
        let (source, key) = (self.value(source)?, self.value(key)?.simple());
        match key.constant_text() {
            Some(name) if !matches!(source.of.core(), Type::List(_)) => self.attribute(source, name),
            _ => self.index(source, key),
        }
        .map_err(absence)
    }

    fn attribute(&mut self, source: Typed, name: &str) -> Result<Typed> {
        let source = match source.of.core() {
            Type::Map(..) => return self.index(source, Typed::text(name)),
            // A field of an absent object reads as empty, which `try` would take for a value.
            _ if self.is_tried && matches!(source.of.known(), Type::Option(_)) => source.simple(),
            of if of.is_object() && matches!(source.of, Type::Structured(_)) => source,
            _ => source.simple(),
        };
        let text = Type::String.output();
        Ok(match (source.of.core().clone(), name) {
            (Type::Value | Type::Nothing, _) => return self.index(source, Typed::text(name)),
            (Type::Record(record), _) => return field(source, &record.fields, name),
            (Type::Module(module), _) if name != "urn" || module.outputs.iter().any(|it| it.name == name) => {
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
            (of, "id" | "urn") if of.is_resource() => {
                source.coerce(&Type::Builtin(Builtin::Resource))?.method(name, [], text)
            }
            (Type::Builtin(Builtin::StackReference | Builtin::Resource), _) => untyped_output(source, name)?,
            (of, _) => return Err(format!("this is {}, which has no attribute `{name}`", of.spoken()).into()),
        })
    }

    fn property(&mut self, source: Typed, owner: &Item, name: &str) -> Result<Typed> {
        let (properties, getters): (&[Property], _) = match owner.kind() {
            schema::Kind::Resource(resource) if name == "urn" || name == "id" && !resource.is_component => {
                return Ok(source.method(name, [], Type::String.output()));
            }
            schema::Kind::Resource(resource) => (&resource.outputs, naming::members(resource)),
            schema::Kind::Object(fields)
            | schema::Kind::Function(Function { returns: Returns::Fields(fields), .. }) => {
                (fields, naming::fields(fields))
            }
            _ => (&[], Vec::new()),
        };
        let Some((property, getter)) = properties.iter().zip(getters).find(|(it, _)| it.name == name) else {
            // A provider's settings that are no strings have no getter.
            if let schema::Kind::Resource(resource) = owner.kind()
                && resource.is_provider
                && resource.inputs.iter().any(|input| input.name == name)
            {
                return untyped_output(source, name);
            }
            return Err(missing(
                &format!("`{}`", owner.schema().token),
                "output",
                name,
                properties.iter().map(|it| &it.name),
            ));
        };
        owner.enable(&property.of);
        let packages = &mut self.conversion.packages;
        let of = match source.of.is_output() || source.of.is_resource() {
            true => packages.output_type(owner, &property.of, property.required),
            false => packages.value_type(owner, &property.of, property.required),
        };
        Ok(source.method(getter, [], of))
    }

    pub fn index(&mut self, source: Typed, key: Typed) -> Result<Typed> {
        // `at` keeps an item apart from its neighbours' secrets and unknowns, but gives `try` nothing to catch.
        let is_apart = source.of.is_output() && !self.is_tried && key.waits.is_empty();
        let item = match source.of.core() {
            Type::List(item) if is_apart && (key.constant.is_some() || item.is_object()) => Some(item.clone()),
            Type::Map(of, item) if is_apart && key.constant.is_some() && **of == Type::String => Some(item.clone()),
            _ => None,
        };
        if let Some(item) = item.filter(|item| !item.is_output() && !matches!(**item, Type::Option(_))) {
            let key = if let Type::List(_) = source.of.core() { position(key)?.code } else { key.textual()?.take() };
            let (of, is_sure) = ((*item).clone().optional(), !matches!(source.of.known(), Type::Option(_)));
            return Ok(match source.of {
                Type::Structured(_) => source.method("at", [key], Type::Structured(of.into())),
                _ if is_sure => source.method("at", [key], of.output()).present(),
                _ => source.method("at", [key], of.output()),
            });
        }

        let source = source.simple();
        let source = if source.of.is_object() { source.coerce(&Type::Value)? } else { source };
        let (item, key) = match &source.of {
            Type::List(item) => ((**item).clone(), position(key)?),
            Type::Map(of, item) => ((**item).clone(), key.textual()?.derive(Type::Str, |it| map_key(of, it))),
            of if of.is_value() => {
                let key = if key.of.is_value() || key.of.is_numeric() { key } else { key.textual()? };
                return Ok(source
                    .method("at", [key.pass()], Type::Value)
                    .tried()
                    .held(Held::Reference)
                    .after(key.waits));
            }
            other => return Err(format!("this is {}, which has no items", other.spoken()).into()),
        };
        let message = format!("`{}` has no such item", source.hint);
        let item = match self.is_tried {
            true => source
                .derive(item, |it| it.code.clone().method("get", [key.code]).needed(&message))
                .held(Held::Reference),
            false => {
                source.derive(item, |it| it.code.clone().step(Code::new(Kind::Index, [key.code]))).held(Held::Place)
            }
        };
        Ok(item.after(key.waits).named("item"))
    }
}

fn absence(problem: Problem) -> Problem {
    Problem { is_absence: true, ..problem }
}

/// Text as the argument of a map's `get`.
pub fn map_key(of: &Type, key: &Typed) -> Code {
    if *of == Type::Str { key.as_str() } else { key.as_text() }
}

/// A number as a `usize`.
fn position(key: Typed) -> Result<Typed> {
    let key = key.numeric()?;
    Ok(match key.constant_number() {
        Some(number) if number < 0.0 || number.fract() != 0.0 || number > f64::from(i32::MAX) => {
            return Err(format!("no list has an item {number}").into());
        }
        Some(number) => key.derive(Type::Size, |_| Code::atom(number.abs().to_string())),
        None if key.of == Type::Size => key.derive(Type::Size, Typed::take),
        None => key.derive(Type::Size, |it| it.take().cast("usize")),
    })
}

fn field(source: Typed, fields: &[Field], name: &str) -> Result<Typed> {
    let Some(Field { spelling, of, .. }) = fields.iter().find(|field| field.name == name) else {
        return Err(missing("this", "attribute", name, fields.iter().map(|field| &field.name)));
    };
    Ok(source.derive(of.clone(), |it| it.code.clone().field(spelling)).held(Held::Place))
}

fn event_field(event: Typed, name: &str) -> Result<Typed> {
    let field = |(name, spelling, of): (&str, &str, &Type)| Field {
        name: name.into(),
        spelling: spelling.into(),
        of: of.clone(),
    };
    let (text, map) = (&Type::String, &Type::Builtin(Builtin::Properties));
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

/// Says that a name is not among some, and names the one that differs only in case, or else the first few.
pub fn missing<'a>(owner: &str, noun: &str, name: &str, known: impl Iterator<Item = &'a String>) -> Problem {
    const LISTED: usize = 12;
    let known: Vec<_> = known.map(String::as_str).collect();
    let plain = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    let cure = match known.iter().find(|it| plain(it) == plain(name)) {
        Some(near) => format!(": write `{near}`"),
        None if known.is_empty() => String::new(),
        None if known.len() > LISTED => {
            format!(": it has `{}` and {} more", known[..LISTED].join("`, `"), known.len() - LISTED)
        }
        None => format!(": it has `{}`", known.join("`, `")),
    };
    format!("{owner} has no {noun} `{name}`{cure}").into()
}
