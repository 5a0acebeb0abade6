//! Takes over HCL's expressions.

use hcl_edit::Decorate;
use hcl_edit::expr::{self as hcl, ObjectKey, TraversalOperator};

use super::file::Parser;
use super::{Call, Entry, Expression, For, Form, comments};
use crate::diagnostic::{Result, Span};

/// The parser limits nesting and operators, but not this, and each step is a level of our tree.
const LONGEST_TRAVERSAL: usize = 32;

/// What a splat calls each item. No identifier is spelled so.
const ITEM: &str = "*item";

impl Parser<'_> {
    pub(super) fn expression(&self, expression: &hcl::Expression, around: Span) -> Result<Expression> {
        let span = self.span(expression, around);
        let inner = |expression| self.expression(expression, span);
        let form = match expression {
            hcl::Expression::Null(_) => Form::Null,
            hcl::Expression::Bool(flag) => Form::Bool(**flag),
            hcl::Expression::Number(number) => {
                // The parser's own number is rounded to an integer where it has no fraction, however large it is.
                let written = number.as_repr().and_then(|text| text.replace([' ', '\t'], "").parse().ok());
                Form::Number(
                    written
                        .or(number.as_f64())
                        .filter(|it: &f64| it.is_finite())
                        .ok_or_else(|| span.problem("this number is too large"))?,
                )
            }
            hcl::Expression::String(text) => Form::Text(text.to_string()),
            hcl::Expression::Array(array) => Form::List(self.list(array, span)?),
            hcl::Expression::Object(object) => Form::Object(self.object(object, span)?),
            hcl::Expression::StringTemplate(template) => return self.quoted(template, span),
            hcl::Expression::HeredocTemplate(heredoc) => return self.heredoc(heredoc, span),
            hcl::Expression::Parenthesis(parenthesis) => return inner(parenthesis.inner()),
            hcl::Expression::Variable(name) => Form::Name(name.as_str().into()),
            hcl::Expression::Conditional(it) => {
                Form::Conditional([inner(&it.cond_expr)?, inner(&it.true_expr)?, inner(&it.false_expr)?].into())
            }
            hcl::Expression::FuncCall(call) => {
                let parts: Vec<_> = call.name.namespace.iter().chain([&call.name.name]).map(|it| it.as_str()).collect();
                let arguments = call.args.iter().map(inner).collect::<Result<_>>()?;
                Form::Call(Call { name: parts.join("::"), arguments, expands: call.args.expand_final() })
            }
            hcl::Expression::Traversal(traversal) => {
                if traversal.operators.len() > LONGEST_TRAVERSAL {
                    let message = format!("this takes more than {LONGEST_TRAVERSAL} steps: give a part of it a name");
                    return Err(span.problem(message));
                }
                return self.traversal(inner(&traversal.expr)?, &traversal.operators);
            }
            hcl::Expression::UnaryOp(it) => Form::Unary(it.operator.as_str(), inner(&it.expr)?.into()),
            hcl::Expression::BinaryOp(it) => {
                Form::Binary(it.operator.as_str(), [inner(&it.lhs_expr)?, inner(&it.rhs_expr)?].into())
            }
            hcl::Expression::ForExpr(it) => Form::For(Box::new(For {
                key_name: it.intro.key_var.as_ref().map(|name| name.as_str().into()),
                value_name: it.intro.value_var.as_str().into(),
                collection: inner(&it.intro.collection_expr)?,
                key: it.key_expr.as_ref().map(inner).transpose()?,
                value: inner(&it.value_expr)?,
                condition: it.cond.as_ref().map(|condition| inner(&condition.expr)).transpose()?,
                groups: it.grouping,
                is_splat: false,
            })),
        };
        Ok(Expression::new(form, span))
    }

    fn list(&self, array: &hcl::Array, span: Span) -> Result<Vec<Expression>> {
        let mut items: Vec<Expression> = Vec::new();
        for item in array {
            let mut notes = comments::around(item);
            if let Some(previous) = items.last_mut().filter(|_| comments::starts_at_once(item.decor().prefix())) {
                previous.notes.extend(notes.drain(..notes.len().min(1)));
            }
            items.push(Expression { notes, ..self.expression(item, span)? });
        }
        if let Some(last) = items.last_mut() {
            last.notes.extend(comments::within(Some(array.trailing())));
        }
        Ok(items)
    }

    fn object(&self, object: &hcl::Object, span: Span) -> Result<Vec<Entry>> {
        let (mut entries, mut follows_a_comma) = (Vec::<Entry>::new(), false);
        for (key, value) in object {
            let mut notes = [comments::around(key), comments::around(value.expr())].concat();
            if let Some(previous) =
                entries.last_mut().filter(|_| follows_a_comma && comments::starts_at_once(key.decor().prefix()))
            {
                previous.value.notes.extend(notes.drain(..notes.len().min(1)));
            }
            follows_a_comma = value.terminator() == hcl::ObjectValueTerminator::Comma;
            let mut key = match key {
                ObjectKey::Ident(name) => Expression::new(Form::Text(name.as_str().into()), self.span(name, span)),
                ObjectKey::Expression(key) => self.expression(key, span)?,
            };
            match key.form {
                Form::Number(number) => key.form = Form::Text(number.to_string()),
                Form::Bool(flag) => key.form = Form::Text(flag.to_string()),
                Form::Null => key.form = Form::Text("null".into()),
                _ => {}
            }
            entries.push(Entry { key, value: Expression { notes, ..self.expression(value.expr(), span)? } });
        }
        if let Some(last) = entries.last_mut() {
            last.value.notes.extend(comments::within(Some(object.trailing())));
        }
        Ok(entries)
    }

    /// A splat becomes a `for`. `[*]` applies all the steps after it to each item, and `.*` only those with a dot.
    fn traversal(&self, source: Expression, steps: &[hcl_edit::Decorated<TraversalOperator>]) -> Result<Expression> {
        let Some((step, mut rest)) = steps.split_first() else { return Ok(source) };
        let span = Span { end: self.span(step, source.span).end, ..source.span };
        let form = match step.value() {
            TraversalOperator::GetAttr(name) => Form::Attribute(source.into(), name.as_str().into()),
            TraversalOperator::Index(index) => Form::Index([source, self.expression(index, span)?].into()),
            TraversalOperator::LegacyIndex(index) => {
                Form::Index([source, Expression::new(Form::Number(**index as f64), span)].into())
            }
            splat => {
                let applies = |step: &&hcl_edit::Decorated<TraversalOperator>| {
                    matches!(splat, TraversalOperator::FullSplat(_))
                        || matches!(step.value(), TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_))
                };
                let each;
                (each, rest) = rest.split_at(rest.iter().take_while(applies).count());
                Form::For(Box::new(For {
                    key_name: None,
                    value_name: ITEM.into(),
                    collection: source,
                    key: None,
                    value: self.traversal(Expression::new(Form::Name(ITEM.into()), span), each)?,
                    condition: None,
                    groups: false,
                    is_splat: true,
                }))
            }
        };
        self.traversal(Expression::new(form, span), rest)
    }
}
