//! Takes over HCL's templates, whose directives become expressions.

use hcl_edit::Span as _;
use hcl_edit::template::{Directive, Element, HeredocTemplate, Template};

use super::file::Parser;
use super::spacing::{Style, tidy};
use super::{Call, Expression, For, Form};
use crate::diagnostic::{Result, Span};

impl Parser<'_> {
    /// A template that is one interpolation and nothing else has that value, whatever its type is.
    pub(super) fn quoted(&self, template: &Template, span: Span) -> Result<Expression> {
        match template.iter().collect::<Vec<_>>()[..] {
            [Element::Interpolation(only)] => self.expression(&only.expr, span),
            _ => self.joined(&tidy(template.clone(), Style::Quoted), span),
        }
    }

    /// The parser takes the indentation off only outside directives, so such a heredoc is parsed again.
    pub(super) fn heredoc(&self, heredoc: &HeredocTemplate, span: Span) -> Result<Expression> {
        let is_indented = self.slice(span).starts_with("<<-");
        let Some(range) = heredoc.template.span().filter(|_| is_indented) else {
            return self.joined(&tidy(heredoc.template.clone(), Style::Heredoc), span);
        };
        let inner = self.within(range);
        let template = hcl_edit::parser::parse_template(inner.text).map_err(|error| span.problem(error.message()))?;
        inner.joined(&tidy(template, Style::Indented), span)
    }

    fn joined(&self, template: &Template, span: Span) -> Result<Expression> {
        let part = |element: &Element| match element {
            Element::Literal(text) => Ok(Expression::new(Form::Text(text.to_string()), span)),
            Element::Interpolation(interpolation) => self.expression(&interpolation.expr, span),
            Element::Directive(directive) => Ok(Expression::new(self.directive(directive, span)?, span)),
        };
        let parts = template.iter().map(part).collect::<Result<Vec<_>>>()?;
        let text = parts.iter().map(Expression::as_text).collect::<Option<String>>();
        Ok(Expression::new(text.map_or(Form::Template(parts), Form::Text), span))
    }

    fn directive(&self, directive: &Directive, span: Span) -> Result<Form> {
        let nothing = || Expression::new(Form::Text(String::new()), span);
        match directive {
            Directive::If(it) => {
                let (condition, then) =
                    (self.expression(&it.if_expr.cond_expr, span)?, self.joined(&it.if_expr.template, span)?);
                let otherwise = it.else_expr.as_ref().map(|it| self.joined(&it.template, span)).transpose()?;
                Ok(Form::Conditional([condition, then, otherwise.unwrap_or_else(nothing)].into()))
            }
            Directive::For(it) => {
                let each = For {
                    key_name: it.for_expr.key_var.as_ref().map(|name| name.as_str().into()),
                    value_name: it.for_expr.value_var.as_str().into(),
                    collection: self.expression(&it.for_expr.collection_expr, span)?,
                    key: None,
                    value: self.joined(&it.for_expr.template, span)?,
                    condition: None,
                    groups: false,
                    is_splat: false,
                };
                let arguments = vec![nothing(), Expression::new(Form::For(each.into()), span)];
                Ok(Form::Call(Call { name: "join".into(), arguments, expands: false }))
            }
        }
    }
}
