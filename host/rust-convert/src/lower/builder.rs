//! Calls the setters of a generated builder.

use std::collections::HashSet;

use wardian_rust_codegen::naming;
use wardian_rust_codegen::schema::{Kind, Property};

use super::access::missing;
use super::{Body, Purpose, Want};
use crate::diagnostic::Result;
use crate::packages::Item;
use crate::rust::{self, Code};
use crate::syntax::{Entry, Expression};
use crate::typed::{Constant, Held, Type, Typed};

/// Variables may each hold the one before several times over, which would multiply without end.
const MOST_SPREAD_FIELDS: usize = 100_000;

/// A builder whose setters are being called.
pub struct Builder<'a> {
    pub code: Code,
    owner: &'a Item,
    inputs: &'a [Property],
    setters: Vec<String>,
    given: HashSet<&'a str>,
    holds_outputs: bool,
}

impl<'a> Builder<'a> {
    pub fn new(start: Code, owner: &'a Item, inputs: &'a [Property]) -> Self {
        let setters = if let Kind::Object(_) = owner.kind() { naming::fields(inputs) } else { naming::setters(inputs) };
        Self { code: start, owner, inputs, setters, given: HashSet::new(), holds_outputs: false }
    }

    fn object(owner: &'a Item) -> Self {
        let fields = if let Kind::Object(fields) = owner.kind() { &fields[..] } else { &[] };
        Self::new(Code::call(owner.path() + "::new", []), owner, fields)
    }

    fn position(&self, name: &str) -> Result<usize> {
        let known = self.inputs.iter().map(|input| &input.name);
        known
            .clone()
            .position(|it| it == name)
            .ok_or_else(|| missing(&format!("`{}`", self.owner.schema().token), "input", name, known))
    }

    fn set(&mut self, position: usize, value: &Typed, notes: &[String]) {
        let input = &self.inputs[position];
        self.given.insert(&input.name);
        self.holds_outputs |= value.of.holds_outputs();
        self.owner.enable(&input.of);
        // The engine is given the output's value, so only the compiler has to be told.
        let value = if input.plain && value.of.holds_outputs() {
            Code::call("Input::new", [value.pass()])
        } else {
            value.pass()
        };
        let step = Code::new(rust::Kind::Method(self.setters[position].clone()), [value]).noted(notes);
        self.code = std::mem::replace(&mut self.code, Code::gap()).step(step);
    }
}

impl Body<'_, '_> {
    /// Sets an input. A constant has no setter, and null sets nothing.
    pub fn set(&mut self, builder: &mut Builder, name: &str, value: &Expression) -> Result<()> {
        let position = builder.position(name)?;
        let input = &builder.inputs[position];
        if input.constant.is_none() && (!value.is_null() || input.is_needed()) {
            let want = Want::Input(self.conversion.packages.input_type(builder.owner, &input.of));
            let fitted = match self.argument(value, &want) {
                // What a provider has read is not always what its schema says, and the user still needs the code.
                Err(_) if self.conversion.purpose == Purpose::Pasting => self.argument(value, &Want::Any)?.untyped(),
                fitted => fitted?,
            };
            builder.set(position, &fitted, &value.notes);
        }
        Ok(())
    }

    pub fn set_all<'e>(&mut self, builder: &mut Builder, entries: impl IntoIterator<Item = &'e Entry>) -> Result<()> {
        entries
            .into_iter()
            .try_for_each(|Entry { key, value }| self.set(builder, key.text()?, value).map_err(|it| it.near(key.span)))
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
                return Err(format!(
                    "variables are passed as objects with more than {MOST_SPREAD_FIELDS} fields in all"
                )
                .into());
            }
            let position = builder.position(&name)?;
            let input = &builder.inputs[position];
            if input.constant.is_none() {
                let wanted = self.conversion.packages.input_type(builder.owner, &input.of);
                builder.set(position, &self.fit(value, &wanted)?.sealed(), &[]);
            }
        }
        Ok(())
    }

    /// Checks that it has its required inputs. In code to paste, the compiler will name those that it lacks.
    pub fn complete(&self, builder: Builder) -> Result<Code> {
        let lacking =
            builder.inputs.iter().filter(|input| input.is_needed() && !builder.given.contains(input.name.as_str()));
        let lacking: Vec<_> = lacking.map(|input| input.name.as_str()).collect();
        if lacking.is_empty() || self.conversion.purpose == Purpose::Pasting {
            return Ok(builder.code);
        }
        Err(format!("`{}` needs `{}`", builder.owner.schema().token, lacking.join("` and `")).into())
    }

    pub fn built(&mut self, object: &Item, entries: &[Entry]) -> Result<Typed> {
        let mut builder = Builder::object(object);
        self.set_all(&mut builder, entries)?;
        self.finished(builder)
    }

    /// A variable as an object of a schema, field by field, so that it gets that object's defaults and conversions.
    pub fn spread(&mut self, object: &Item, fields: Vec<(String, Typed)>) -> Result<Typed> {
        let mut builder = Builder::object(object);
        self.set_fields(&mut builder, fields)?;
        self.finished(builder)
    }

    fn finished(&self, builder: Builder) -> Result<Typed> {
        let of = Type::Opaque { label: Some(builder.owner.path()), holds_outputs: builder.holds_outputs };
        Ok(Typed::owned(self.complete(builder)?, of))
    }
}

impl Typed {
    /// The entries of a variable whose keys are known.
    pub fn fields(&self) -> Option<Vec<(String, Typed)>> {
        let field = |name: &String, code, of: &Type| {
            (name.clone(), Typed::owned(code, of.clone()).held(Held::Place).named(name))
        };
        let entry = |key: &String| self.code.clone().step(Code::new(rust::Kind::Index, [Code::text(key)]));
        let mut is_path = true;
        self.code.visit(&mut |code| {
            is_path &= matches!(
                code.kind,
                rust::Kind::Use(..)
                    | rust::Kind::Chain
                    | rust::Kind::Field(_)
                    | rust::Kind::Index
                    | rust::Kind::Atom(_)
            )
        });
        match (&self.of, &self.constant) {
            // Its code is repeated for each field, so it must compute nothing.
            _ if self.held == Held::Owned || !is_path => None,
            (Type::Record(record), _) => Some(
                record.fields.iter().map(|it| field(&it.name, self.code.clone().field(&it.spelling), &it.of)).collect(),
            ),
            (Type::Map(_, of), Some(Constant::Keys(keys))) => {
                Some(keys.iter().map(|key| field(key, entry(key), of)).collect())
            }
            _ => None,
        }
    }
}
