//! Translates the HCL parser's templates into our syntax tree. Directives become expressions.

use hcl_edit::Span as _;
use hcl_edit::template::{Directive, Element, HeredocTemplate, Template};

use super::file::Parser;
use super::spacing::{Style, strip_whitespace};
use super::{Call, ExprKind, Expression, For};
use crate::diagnostic::{Result, Span};

impl Parser<'_> {
    /// A template that is one interpolation and nothing else has that value, whatever its type is.
    pub(super) fn quoted(&self, template: &Template, span: Span) -> Result<Expression> {
        match template.iter().collect::<Vec<_>>()[..] {
            [Element::Interpolation(only)] => self.expression(&only.expr, span),
            _ => self.concatenated(&strip_whitespace(template.clone(), Style::Quoted), span),
        }
    }

    /// The parser takes the indentation off only outside directives, so an indented heredoc is parsed again.
    pub(super) fn heredoc(&self, heredoc: &HeredocTemplate, span: Span) -> Result<Expression> {
        let is_indented = self.slice(span).starts_with("<<-");
        let range = match heredoc.template.span() {
            Some(range) if is_indented => range,
            _ => return self.concatenated(&strip_whitespace(heredoc.template.clone(), Style::Heredoc), span),
        };
        let inner = self.within(range);
        let template = hcl_edit::parser::parse_template(inner.text).map_err(|error| span.problem(error.message()))?;
        inner.concatenated(&strip_whitespace(template, Style::Indented), span)
    }

    fn concatenated(&self, template: &Template, span: Span) -> Result<Expression> {
        let part = |element: &Element| match element {
            Element::Literal(text) => Ok(Expression::new(ExprKind::Text(text.to_string()), span)),
            Element::Interpolation(interpolation) => self.expression(&interpolation.expr, span),
            Element::Directive(directive) => Ok(Expression::new(self.directive(directive, span)?, span)),
        };
        let parts = template.iter().map(part).collect::<Result<Vec<_>>>()?;
        let text = parts.iter().map(Expression::as_text).collect::<Option<String>>();
        Ok(Expression::new(text.map_or(ExprKind::Template(parts), ExprKind::Text), span))
    }

    fn directive(&self, directive: &Directive, span: Span) -> Result<ExprKind> {
        let empty_text = || Expression::new(ExprKind::Text(String::new()), span);
        match directive {
            Directive::If(directive) => {
                let condition = self.expression(&directive.if_expr.cond_expr, span)?;
                let then = self.concatenated(&directive.if_expr.template, span)?;
                let otherwise = match &directive.else_expr {
                    Some(otherwise) => self.concatenated(&otherwise.template, span)?,
                    None => empty_text(),
                };
                Ok(ExprKind::Conditional([condition, then, otherwise].into()))
            }
            Directive::For(directive) => {
                let head = &directive.for_expr;
                let for_expr = For {
                    key_name: head.key_var.as_ref().map(|name| name.as_str().into()),
                    value_name: head.value_var.as_str().into(),
                    collection: self.expression(&head.collection_expr, span)?,
                    key: None,
                    value: self.concatenated(&head.template, span)?,
                    condition: None,
                    groups: false,
                    is_splat: false,
                };
                let arguments = vec![empty_text(), Expression::new(ExprKind::For(for_expr.into()), span)];
                Ok(ExprKind::Call(Call { name: "join".into(), arguments, expands: false }))
            }
        }
    }
}
