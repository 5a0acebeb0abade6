//! Translates the HCL parser's expressions into our syntax tree.

use hcl_edit::Decorate;
use hcl_edit::expr::{self as hcl, ObjectKey, TraversalOperator};

use super::file::Parser;
use super::{Call, ExprKind, Expression, For, KeyValue, comments};
use crate::diagnostic::{Result, Span};

/// The parser limits nesting and operators, but not the length of a traversal, and each step is a level of our tree.
const LONGEST_TRAVERSAL: usize = 32;

/// The loop variable of a splat. It cannot clash with a program's names, since it is not an identifier.
const ITEM: &str = "*item";

impl Parser<'_> {
    pub(super) fn expression(&self, expression: &hcl::Expression, around: Span) -> Result<Expression> {
        let span = self.span(expression, around);
        let inner = |expression| self.expression(expression, span);
        let kind = match expression {
            hcl::Expression::Null(_) => ExprKind::Null,
            hcl::Expression::Bool(flag) => ExprKind::Bool(**flag),
            hcl::Expression::Number(number) => {
                // The parser's own number is rounded to an integer where it has no fraction, however large it is.
                let written = number.as_repr().and_then(|text| text.replace([' ', '\t'], "").parse().ok());
                let finite = written.or(number.as_f64()).filter(|number: &f64| number.is_finite());
                ExprKind::Number(finite.ok_or_else(|| span.problem("this number is too large"))?)
            }
            hcl::Expression::String(text) => ExprKind::Text(text.to_string()),
            hcl::Expression::Array(array) => ExprKind::List(self.list(array, span)?),
            hcl::Expression::Object(object) => ExprKind::Object(self.object(object, span)?),
            hcl::Expression::StringTemplate(template) => return self.quoted(template, span),
            hcl::Expression::HeredocTemplate(heredoc) => return self.heredoc(heredoc, span),
            hcl::Expression::Parenthesis(parenthesis) => return inner(parenthesis.inner()),
            hcl::Expression::Variable(name) => ExprKind::Name(name.as_str().into()),
            hcl::Expression::Conditional(conditional) => {
                let condition = inner(&conditional.cond_expr)?;
                let then = inner(&conditional.true_expr)?;
                let otherwise = inner(&conditional.false_expr)?;
                ExprKind::Conditional([condition, then, otherwise].into())
            }
            hcl::Expression::FuncCall(call) => {
                let parts: Vec<_> = call.name.namespace.iter().chain([&call.name.name]).map(|it| it.as_str()).collect();
                let arguments = call.args.iter().map(inner).collect::<Result<_>>()?;
                ExprKind::Call(Call { name: parts.join("::"), arguments, expands: call.args.expand_final() })
            }
            hcl::Expression::Traversal(traversal) => {
                if traversal.operators.len() > LONGEST_TRAVERSAL {
                    let message = format!("this takes more than {LONGEST_TRAVERSAL} steps: give a part of it a name");
                    return Err(span.problem(message));
                }
                return self.traversal(inner(&traversal.expr)?, &traversal.operators);
            }
            hcl::Expression::UnaryOp(unary) => ExprKind::Unary(unary.operator.as_str(), inner(&unary.expr)?.into()),
            hcl::Expression::BinaryOp(binary) => {
                ExprKind::Binary(binary.operator.as_str(), [inner(&binary.lhs_expr)?, inner(&binary.rhs_expr)?].into())
            }
            hcl::Expression::ForExpr(for_expr) => ExprKind::For(Box::new(For {
                key_name: for_expr.intro.key_var.as_ref().map(|name| name.as_str().into()),
                value_name: for_expr.intro.value_var.as_str().into(),
                collection: inner(&for_expr.intro.collection_expr)?,
                key: for_expr.key_expr.as_ref().map(inner).transpose()?,
                value: inner(&for_expr.value_expr)?,
                condition: for_expr.cond.as_ref().map(|condition| inner(&condition.expr)).transpose()?,
                groups: for_expr.grouping,
                is_splat: false,
            })),
        };
        Ok(Expression::new(kind, span))
    }

    fn list(&self, array: &hcl::Array, span: Span) -> Result<Vec<Expression>> {
        let mut items: Vec<Expression> = Vec::new();
        for item in array {
            let mut comments = comments::around(item);
            if comments::starts_with_trailing_comment(item.decor().prefix())
                && let Some(previous) = items.last_mut()
            {
                previous.comments.extend(comments.drain(..comments.len().min(1)));
            }
            items.push(Expression { comments, ..self.expression(item, span)? });
        }
        if let Some(last) = items.last_mut() {
            last.comments.extend(comments::within(Some(array.trailing())));
        }
        Ok(items)
    }

    fn object(&self, object: &hcl::Object, span: Span) -> Result<Vec<KeyValue>> {
        let mut entries = Vec::<KeyValue>::new();
        let mut follows_a_comma = false;
        for (key, value) in object {
            let mut comments = [comments::around(key), comments::around(value.expr())].concat();
            if follows_a_comma
                && comments::starts_with_trailing_comment(key.decor().prefix())
                && let Some(previous) = entries.last_mut()
            {
                previous.value.comments.extend(comments.drain(..comments.len().min(1)));
            }
            follows_a_comma = value.terminator() == hcl::ObjectValueTerminator::Comma;
            let mut key = match key {
                ObjectKey::Ident(name) => Expression::new(ExprKind::Text(name.as_str().into()), self.span(name, span)),
                ObjectKey::Expression(key) => self.expression(key, span)?,
            };
            match key.kind {
                ExprKind::Number(number) => key.kind = ExprKind::Text(number.to_string()),
                ExprKind::Bool(flag) => key.kind = ExprKind::Text(flag.to_string()),
                ExprKind::Null => key.kind = ExprKind::Text("null".into()),
                _ => {}
            }
            entries.push(KeyValue { key, value: Expression { comments, ..self.expression(value.expr(), span)? } });
        }
        if let Some(last) = entries.last_mut() {
            last.value.comments.extend(comments::within(Some(object.trailing())));
        }
        Ok(entries)
    }

    /// A splat becomes a `for`. `[*]` applies all the steps after it to each item, and `.*` only those with a dot.
    fn traversal(&self, source: Expression, steps: &[hcl_edit::Decorated<TraversalOperator>]) -> Result<Expression> {
        let Some((step, mut rest)) = steps.split_first() else { return Ok(source) };
        let span = Span { end: self.span(step, source.span).end, ..source.span };
        let kind = match step.value() {
            TraversalOperator::GetAttr(name) => ExprKind::Attribute(source.into(), name.as_str().into()),
            TraversalOperator::Index(index) => ExprKind::Index([source, self.expression(index, span)?].into()),
            TraversalOperator::LegacyIndex(index) => {
                ExprKind::Index([source, Expression::new(ExprKind::Number(**index as f64), span)].into())
            }
            splat => {
                let applies = |step: &&hcl_edit::Decorated<TraversalOperator>| {
                    matches!(splat, TraversalOperator::FullSplat(_))
                        || matches!(step.value(), TraversalOperator::GetAttr(_) | TraversalOperator::LegacyIndex(_))
                };
                let (item_steps, after) = rest.split_at(rest.iter().take_while(applies).count());
                rest = after;
                ExprKind::For(Box::new(For {
                    key_name: None,
                    value_name: ITEM.into(),
                    collection: source,
                    key: None,
                    value: self.traversal(Expression::new(ExprKind::Name(ITEM.into()), span), item_steps)?,
                    condition: None,
                    groups: false,
                    is_splat: true,
                }))
            }
        };
        self.traversal(Expression::new(kind, span), rest)
    }
}
