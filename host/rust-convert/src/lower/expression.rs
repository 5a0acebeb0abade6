//! Lowers an expression of any kind.

use super::{Body, Expectation, Purpose, Symbol};
use crate::diagnostic::{Problem, Result};
use crate::rust::{Code, CodeKind, Variable};
use crate::syntax::{ExprKind, Expression};
use crate::typed::{Builtin, Ownership, Type, Typed};

impl Body<'_, '_> {
    pub fn lower(&mut self, expression: &Expression, expected: &Expectation) -> Result<Typed> {
        let lowered = self.lower_by_kind(expression, expected).and_then(|lowered| match expected {
            Expectation::Value => Ok(lowered),
            Expectation::Exactly(ty) => lowered.coerce(ty),
            Expectation::Any => Ok(lowered.into_serializable()),
            Expectation::Input(ty) => self.fit(lowered, ty),
        });
        lowered.map_err(|problem| problem.or_span(expression.span))
    }

    pub fn value(&mut self, expression: &Expression) -> Result<Typed> {
        self.lower(expression, &Expectation::Value)
    }

    pub fn lower_as(&mut self, expression: &Expression, ty: &Type) -> Result<Typed> {
        self.lower(expression, &Expectation::Exactly(ty.clone()))
    }

    /// Lowers an expression for a place that takes outputs.
    pub fn argument(&mut self, expression: &Expression, expected: &Expectation) -> Result<Typed> {
        self.lower(expression, expected).map(Typed::wrap_in_map)
    }

    /// Lowers an expression and converts the result. A problem in the conversion gets the expression's span.
    pub fn lower_then<T>(&mut self, expression: &Expression, convert: impl FnOnce(Typed) -> Result<T>) -> Result<T> {
        convert(self.value(expression)?).map_err(|problem| problem.or_span(expression.span))
    }

    pub fn text(&mut self, expression: &Expression) -> Result<Typed> {
        self.lower_then(expression, Typed::into_text)
    }

    fn lower_by_kind(&mut self, expression: &Expression, expected: &Expectation) -> Result<Typed> {
        // A literal is written for the type inside any outputs and `Option`s.
        let bare = match expected {
            Expectation::Exactly(ty) if *ty.unwrapped() == Type::Value => &Expectation::Any,
            Expectation::Exactly(ty) => &Expectation::Exactly(ty.unwrapped().clone()),
            other => other,
        };
        match &expression.kind {
            ExprKind::Null => Ok(Typed::null()),
            ExprKind::Bool(flag) => Ok(Typed::flag(*flag)),
            ExprKind::Number(number) => Ok(Typed::number(*number)),
            ExprKind::Text(text) => Ok(Typed::text(text)),
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::List(items) => self.list(items, bare),
            ExprKind::Object(entries) => self.object(entries, bare),
            ExprKind::Name(name) => self.name(name),
            ExprKind::Attribute(source, name) => self.attribute_of(source, name),
            ExprKind::Index(parts) => self.index_of(&parts[0], &parts[1]),
            ExprKind::Call(call) => self.call(call, expression.span),
            ExprKind::Unary(operator, operand) => self.unary(operator, operand),
            ExprKind::Binary(operator, operands) => self.binary(operator, operands),
            ExprKind::Conditional(parts) => self.conditional(parts, expected),
            ExprKind::For(for_expr) => self.comprehension(for_expr, bare),
        }
    }

    pub fn symbol(&self, name: &str) -> Option<&Symbol> {
        self.names.get(name)?.last()
    }

    fn name(&mut self, name: &str) -> Result<Typed> {
        match self.symbol(name).cloned() {
            Some(Symbol::Value(value)) => Ok(*value),
            Some(Symbol::Range(range)) => self.entry(range[0].clone(), range[1].clone()),
            Some(Symbol::Invalid) => Err(Problem::REPORTED),
            None if self.conversion.purpose == Purpose::Pasting => {
                let code = Code::atom(&Variable::owned(name).name);
                Ok(Typed::owned(code, Type::Builtin(Builtin::Resource)).with_ownership(Ownership::Place))
            }
            None => Err(format!("nothing is named `{name}`").into()),
        }
    }

    fn template(&mut self, parts: &[Expression]) -> Result<Typed> {
        let mut awaits = Vec::new();
        let mut pieces = Vec::new();
        for part in parts {
            pieces.push(self.lower_then(part, displayable)?.hoist_awaits(&mut awaits));
        }
        Ok(concatenate(pieces).awaiting(awaits))
    }
}

/// Converts a value to one that `format!` writes the way that PCL does.
pub fn displayable(value: Typed) -> Result<Typed> {
    let present = value.require_value();
    let is_enum = matches!(&present.ty, Type::Item(item) if item.base().is_some());
    if present.constant.is_none() && (present.ty.is_primitive() || is_enum) { Ok(present) } else { present.into_text() }
}

/// Joins pieces into one text. Each must be displayable, and must await no output.
pub fn concatenate(pieces: impl IntoIterator<Item = Typed>) -> Typed {
    let mut texts = Vec::new();
    let mut last = String::new();
    let mut holes = Vec::new();
    for piece in pieces {
        match piece.constant_text() {
            Some(text) => last += text,
            None => {
                texts.push(std::mem::take(&mut last));
                let shown =
                    piece.code.split_step().filter(|(_, step)| step.kind == CodeKind::Method("to_string".into()));
                holes.push(shown.map_or(piece.code.clone(), |(receiver, _)| receiver));
            }
        }
    }
    if holes.is_empty() {
        return Typed::text(&last);
    }
    texts.push(last);
    Typed::owned(Code::new(CodeKind::Format("format!", texts), holes), Type::String).with_name_hint("text")
}
