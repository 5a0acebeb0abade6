//! Lowers an expression of any form.

use super::{Body, Meaning, Purpose, Want};
use crate::diagnostic::{Problem, Result};
use crate::rust::{Code, Kind, Variable};
use crate::syntax::{Expression, Form};
use crate::typed::{Builtin, Held, Type, Typed};

impl Body<'_, '_> {
    pub fn lower(&mut self, expression: &Expression, want: &Want) -> Result<Typed> {
        let lowered = self.form(expression, want).and_then(|lowered| match want {
            Want::Value => Ok(lowered),
            Want::Exactly(of) => lowered.coerce(of),
            Want::Any => Ok(lowered.sendable()),
            Want::Input(of) => self.fit(lowered, of),
        });
        lowered.map_err(|problem| problem.near(expression.span))
    }

    pub fn value(&mut self, expression: &Expression) -> Result<Typed> {
        self.lower(expression, &Want::Value)
    }

    pub fn exactly(&mut self, expression: &Expression, of: &Type) -> Result<Typed> {
        self.lower(expression, &Want::Exactly(of.clone()))
    }

    /// Lowers an expression for a place that takes outputs.
    pub fn argument(&mut self, expression: &Expression, want: &Want) -> Result<Typed> {
        self.lower(expression, want).map(Typed::sealed)
    }

    /// Lowers an expression and converts it, with any problem in that put down to it.
    pub fn converted<T>(&mut self, expression: &Expression, convert: impl FnOnce(Typed) -> Result<T>) -> Result<T> {
        convert(self.value(expression)?).map_err(|problem| problem.near(expression.span))
    }

    pub fn text(&mut self, expression: &Expression) -> Result<Typed> {
        self.converted(expression, Typed::textual)
    }

    fn form(&mut self, expression: &Expression, want: &Want) -> Result<Typed> {
        // A literal is written for what it will be once it is known and there.
        let bare = match want {
            Want::Exactly(of) if *of.core() == Type::Value => &Want::Any,
            Want::Exactly(of) => &Want::Exactly(of.core().clone()),
            other => other,
        };
        match &expression.form {
            Form::Null => Ok(Typed::null()),
            Form::Bool(flag) => Ok(Typed::flag(*flag)),
            Form::Number(number) => Ok(Typed::number(*number)),
            Form::Text(text) => Ok(Typed::text(text)),
            Form::Template(parts) => self.template(parts),
            Form::List(items) => self.list(items, bare),
            Form::Object(entries) => self.object(entries, bare),
            Form::Name(name) => self.name(name),
            Form::Attribute(source, name) => self.attribute_of(source, name),
            Form::Index(parts) => self.index_of(&parts[0], &parts[1]),
            Form::Call(call) => self.call(call, expression.span),
            Form::Unary(operator, operand) => self.unary(operator, operand),
            Form::Binary(operator, operands) => self.binary(operator, operands),
            Form::Conditional(parts) => self.conditional(parts, want),
            Form::For(each) => self.comprehension(each, bare),
        }
    }

    pub fn meaning(&self, name: &str) -> Option<&Meaning> {
        self.names.get(name)?.last()
    }

    fn name(&mut self, name: &str) -> Result<Typed> {
        match self.meaning(name).cloned() {
            Some(Meaning::Value(value)) => Ok(*value),
            Some(Meaning::Range(range)) => self.entry(range[0].clone(), range[1].clone()),
            Some(Meaning::Broken) => Err(Problem::REPORTED),
            None if self.conversion.purpose == Purpose::Pasting => {
                Ok(Typed::owned(Code::atom(&Variable::owned(name).name), Type::Builtin(Builtin::Resource))
                    .held(Held::Place))
            }
            None => Err(format!("nothing is named `{name}`").into()),
        }
    }

    fn template(&mut self, parts: &[Expression]) -> Result<Typed> {
        let (mut waits, mut pieces) = (Vec::new(), Vec::new());
        for part in parts {
            pieces.push(self.converted(part, displayed)?.within(&mut waits));
        }
        Ok(joined(pieces).after(waits))
    }
}

/// As something that `format!` writes the way that PCL does.
pub fn displayed(value: Typed) -> Result<Typed> {
    let present = value.present();
    let is_enum = matches!(&present.of, Type::Item(item) if item.base().is_some());
    if present.constant.is_none() && (present.of.is_primitive() || is_enum) { Ok(present) } else { present.textual() }
}

/// Pieces that can be displayed and wait for nothing, as one text.
pub fn joined(pieces: impl IntoIterator<Item = Typed>) -> Typed {
    let (mut texts, mut last, mut holes) = (Vec::new(), String::new(), Vec::new());
    for piece in pieces {
        match piece.constant_text() {
            Some(text) => last += text,
            None => {
                texts.push(std::mem::take(&mut last));
                let shown = piece.code.split_step().filter(|(_, step)| step.kind == Kind::Method("to_string".into()));
                holes.push(shown.map_or(piece.code.clone(), |(receiver, _)| receiver));
            }
        }
    }
    if holes.is_empty() {
        return Typed::text(&last);
    }
    texts.push(last);
    Typed::owned(Code::new(Kind::Format("format!", texts), holes), Type::String).named("text")
}
