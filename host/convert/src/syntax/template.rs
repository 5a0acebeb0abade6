//! Takes over HCL's templates, whose directives become expressions.

use hcl_edit::template::{Directive, Element, Strip, Template};

use super::file::Parser;
use super::{Call, Expression, For, Form};
use crate::diagnostic::{Result, Span};

impl Parser {
    /// A template that is one interpolation and nothing else has that value, whatever its type is.
    pub(super) fn template(&self, template: &Template, span: Span) -> Result<Expression> {
        match template.iter().collect::<Vec<_>>()[..] {
            [Element::Interpolation(only)] => self.expression(&only.expr, span),
            _ => self.joined(template, (Strip::None, Strip::None), span),
        }
    }

    /// The markers are those of the directives before and after it.
    fn joined(&self, template: &Template, (before, after): (Strip, Strip), span: Span) -> Result<Expression> {
        let elements: Vec<_> = template.iter().collect();
        let mut parts = Vec::new();
        for (index, element) in elements.iter().enumerate() {
            parts.push(match element {
                Element::Literal(text) => {
                    let before = index.checked_sub(1).map_or(before, |index| markers(elements[index]).1);
                    let after = elements.get(index + 1).map_or(after, |next| markers(next).0);
                    let text = if before.strip_end() { text.trim_start() } else { text };
                    Expression::new(Form::Text(if after.strip_start() { text.trim_end() } else { text }.into()), span)
                }
                Element::Interpolation(interpolation) => self.expression(&interpolation.expr, span)?,
                Element::Directive(directive) => Expression::new(self.directive(directive, span)?, span),
            });
        }
        let text = parts.iter().map(Expression::as_text).collect::<Option<String>>();
        Ok(Expression::new(text.map_or(Form::Template(parts), Form::Text), span))
    }

    fn directive(&self, directive: &Directive, span: Span) -> Result<Form> {
        let nothing = || Expression::new(Form::Text(String::new()), span);
        match directive {
            Directive::If(it) => {
                let (start, end) = (&it.if_expr, it.endif_expr.strip);
                let middle = it.else_expr.as_ref().map_or(end, |it| it.strip);
                let then = self.joined(&start.template, (start.strip, middle), span)?;
                let otherwise = it.else_expr.as_ref().map(|it| self.joined(&it.template, (middle, end), span));
                let condition = self.expression(&start.cond_expr, span)?;
                Ok(Form::Conditional([condition, then, otherwise.unwrap_or_else(|| Ok(nothing()))?].into()))
            }
            Directive::For(it) => {
                let each = For {
                    key_name: it.for_expr.key_var.as_ref().map(|name| name.as_str().into()),
                    value_name: it.for_expr.value_var.as_str().into(),
                    collection: self.expression(&it.for_expr.collection_expr, span)?,
                    key: None,
                    value: self.joined(&it.for_expr.template, (it.for_expr.strip, it.endfor_expr.strip), span)?,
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

/// The markers at an element's start and at its end.
fn markers(element: &Element) -> (Strip, Strip) {
    match element {
        Element::Literal(_) => (Strip::None, Strip::None),
        Element::Interpolation(it) => (it.strip, it.strip),
        Element::Directive(directive) => match &**directive {
            Directive::If(it) => (it.if_expr.strip, it.endif_expr.strip),
            Directive::For(it) => (it.for_expr.strip, it.endfor_expr.strip),
        },
    }
}
