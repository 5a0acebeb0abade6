//! Calls the setters of a generated builder.

use std::collections::HashSet;

use wardian_rust_codegen::naming;
use wardian_rust_codegen::schema::{ItemKind, Property};

use super::access::unknown_name;
use super::{Body, Expectation, Purpose};
use crate::diagnostic::Result;
use crate::packages::ItemRef;
use crate::rust::{self, Code};
use crate::syntax::{Expression, KeyValue};
use crate::typed::{Constant, Field, Ownership, Type, Typed};

/// Each variable may hold the previous one several times, so the number of fields can grow exponentially.
const MOST_SPREAD_FIELDS: usize = 100_000;

/// A builder whose setters are being called.
pub struct Builder<'a> {
    pub code: Code,
    owner: &'a ItemRef,
    inputs: &'a [Property],
    setters: Vec<String>,
    given: HashSet<&'a str>,
    holds_outputs: bool,
}

impl<'a> Builder<'a> {
    pub fn new(start: Code, owner: &'a ItemRef, inputs: &'a [Property]) -> Self {
        let setters =
            if let ItemKind::Object(_) = owner.kind() { naming::fields(inputs) } else { naming::setters(inputs) };
        Self { code: start, owner, inputs, setters, given: HashSet::new(), holds_outputs: false }
    }

    fn object(owner: &'a ItemRef) -> Self {
        let fields = if let ItemKind::Object(fields) = owner.kind() { &fields[..] } else { &[] };
        Self::new(Code::call(owner.path() + "::new", []), owner, fields)
    }

    fn position(&self, name: &str) -> Result<usize> {
        let known = self.inputs.iter().map(|input| &input.name);
        let position = known.clone().position(|input| input == name);
        position.ok_or_else(|| unknown_name(&format!("`{}`", self.owner.schema().token), "input", name, known))
    }

    fn set(&mut self, position: usize, value: &Typed, comments: &[String]) {
        let input = &self.inputs[position];
        self.given.insert(&input.name);
        self.holds_outputs |= value.ty.holds_outputs();
        self.owner.enable(&input.ty);
        // A plain input can take an output, since the engine is given its value. Only the compiler needs the wrapper.
        let value = if input.plain && value.ty.holds_outputs() {
            Code::call("Input::new", [value.as_argument()])
        } else {
            value.as_argument()
        };
        let step = Code::new(rust::CodeKind::Method(self.setters[position].clone()), [value]).with_comments(comments);
        self.code = std::mem::replace(&mut self.code, Code::blank_line()).step(step);
    }
}

impl Body<'_, '_> {
    /// Sets an input. A constant has no setter, and null sets nothing.
    pub fn set(&mut self, builder: &mut Builder, name: &str, value: &Expression) -> Result<()> {
        let position = builder.position(name)?;
        let input = &builder.inputs[position];
        if input.constant.is_none() && (!value.is_null() || input.must_be_set()) {
            let expected = Expectation::Input(self.conversion.packages.input_type(builder.owner, &input.ty));
            let fitted = match self.argument(value, &expected) {
                // What a provider has read is not always what its schema says, and the user still needs the code.
                Err(_) if self.conversion.purpose == Purpose::Pasting => {
                    self.argument(value, &Expectation::Any)?.untyped()
                }
                fitted => fitted?,
            };
            builder.set(position, &fitted, &value.comments);
        }
        Ok(())
    }

    pub fn set_all<'e>(
        &mut self,
        builder: &mut Builder,
        entries: impl IntoIterator<Item = &'e KeyValue>,
    ) -> Result<()> {
        for KeyValue { key, value } in entries {
            self.set(builder, key.text()?, value).map_err(|problem| problem.or_span(key.span))?;
        }
        Ok(())
    }

    /// Sets an input for each field of a variable.
    pub fn set_fields(
        &mut self,
        builder: &mut Builder,
        fields: impl IntoIterator<Item = (String, Typed)>,
    ) -> Result<()> {
        for (name, value) in fields {
            self.conversion.pass.spread += 1;
            if self.conversion.pass.spread > MOST_SPREAD_FIELDS {
                let message =
                    format!("variables are passed as objects with more than {MOST_SPREAD_FIELDS} fields in all");
                return Err(message.into());
            }
            let position = builder.position(&name)?;
            let input = &builder.inputs[position];
            if input.constant.is_none() {
                let wanted = self.conversion.packages.input_type(builder.owner, &input.ty);
                builder.set(position, &self.fit(value, &wanted)?.wrap_in_map(), &[]);
            }
        }
        Ok(())
    }

    /// Checks that the builder has its required inputs. Code to paste is not checked: the compiler will name the
    /// missing inputs.
    pub fn complete(&self, builder: Builder) -> Result<Code> {
        let lacking =
            builder.inputs.iter().filter(|input| input.must_be_set() && !builder.given.contains(input.name.as_str()));
        let lacking: Vec<_> = lacking.map(|input| input.name.as_str()).collect();
        if lacking.is_empty() || self.conversion.purpose == Purpose::Pasting {
            return Ok(builder.code);
        }
        Err(format!("`{}` needs `{}`", builder.owner.schema().token, lacking.join("` and `")).into())
    }

    pub fn build_object(&mut self, object: &ItemRef, entries: &[KeyValue]) -> Result<Typed> {
        let mut builder = Builder::object(object);
        self.set_all(&mut builder, entries)?;
        self.finish_object(builder)
    }

    /// A variable as an object of a schema, field by field, so that it gets that object's defaults and conversions.
    pub fn spread(&mut self, object: &ItemRef, fields: Vec<(String, Typed)>) -> Result<Typed> {
        let mut builder = Builder::object(object);
        self.set_fields(&mut builder, fields)?;
        self.finish_object(builder)
    }

    fn finish_object(&self, builder: Builder) -> Result<Typed> {
        let ty = Type::Opaque { label: Some(builder.owner.path()), holds_outputs: builder.holds_outputs };
        Ok(Typed::owned(self.complete(builder)?, ty))
    }
}

impl Typed {
    /// The entries of a variable whose keys are known.
    pub fn fields(&self) -> Option<Vec<(String, Typed)>> {
        let field = |name: &String, code, ty: &Type| {
            (name.clone(), Typed::owned(code, ty.clone()).with_ownership(Ownership::Place).with_name_hint(name))
        };
        let entry = |key: &String| self.code.clone().step(Code::new(rust::CodeKind::Index, [Code::text(key)]));
        let mut is_path = true;
        self.code.visit(&mut |code| {
            use rust::CodeKind::{Atom, Chain, Field, Index, Use};
            is_path &= matches!(code.kind, Use(..) | Chain | Field(_) | Index | Atom(_));
        });
        match (&self.ty, &self.constant) {
            // Its code is repeated for each field, so it must compute nothing.
            _ if self.ownership == Ownership::Owned || !is_path => None,
            (Type::Record(record), _) => {
                let access =
                    |member: &Field| field(&member.name, self.code.clone().field(&member.rust_name), &member.ty);
                Some(record.fields.iter().map(access).collect())
            }
            (Type::Map(_, ty), Some(Constant::Keys(keys))) => {
                Some(keys.iter().map(|key| field(key, entry(key), ty)).collect())
            }
            _ => None,
        }
    }
}
