//! The space that `~` and `<<-` take out of a template, by the rules of the HCL that Pulumi runs.

use hcl_edit::expr::Expression;
use hcl_edit::template::{Directive, Element, Strip, Template};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Quoted,
    Heredoc,
    Indented,
}

enum Token<'a> {
    /// A literal, and its lines. A `~` reaches only into the line beside it.
    Text(&'a mut String, Vec<String>),
    /// An interpolation or a directive's tag, with the sides on which it has a `~`.
    Marker(Strip),
}

pub(super) fn strip_whitespace(mut template: Template, style: Style) -> Template {
    let mut tokens = Vec::new();
    flatten(&mut template, style, false, &mut tokens);
    let strips: Vec<_> =
        tokens.iter().map(|token| if let Token::Marker(strip) = token { *strip } else { Strip::None }).collect();
    for (index, token) in tokens.iter_mut().enumerate() {
        let Token::Text(_, lines) = token else { continue };
        let strips_start = index > 0 && strips[index - 1].strip_end();
        if strips_start && let Some(first) = lines.first_mut() {
            *first = first.trim_start().into();
        }
        let strips_end = strips.get(index + 1).is_some_and(|next| next.strip_start());
        if strips_end && let Some(last) = lines.last_mut() {
            *last = last.trim_end().into();
        }
    }
    if style == Style::Indented {
        dedent(&mut tokens);
    }
    for token in tokens {
        if let Token::Text(text, lines) = token {
            *text = lines.concat();
        }
    }
    template
}

fn flatten<'a>(template: &'a mut Template, style: Style, is_nested: bool, tokens: &mut Vec<Token<'a>>) {
    for element in template.iter_mut() {
        let (parts, end) = match element {
            Element::Literal(text) => {
                let lines = match style {
                    Style::Quoted => vec![if is_nested { unescaped(text) } else { text.to_string() }],
                    _ => text.split_inclusive('\n').map(String::from).collect(),
                };
                tokens.push(Token::Text(text, lines));
                continue;
            }
            Element::Interpolation(interpolation) => (Vec::new(), interpolation.strip),
            Element::Directive(directive) => match &mut **directive {
                Directive::For(directive) => {
                    let body = (directive.for_expr.strip, &mut directive.for_expr.template);
                    (vec![body], directive.endfor_expr.strip)
                }
                Directive::If(directive) => {
                    let mut branches = vec![(directive.if_expr.strip, &mut directive.if_expr.template)];
                    if let Some(otherwise) = &mut directive.else_expr {
                        branches.push((otherwise.strip, &mut otherwise.template));
                    }
                    (branches, directive.endif_expr.strip)
                }
            },
        };
        for (strip, inner) in parts {
            tokens.push(Token::Marker(strip));
            flatten(inner, style, true, tokens);
        }
        tokens.push(Token::Marker(end));
    }
}

/// Inside a directive the parser leaves a quoted string's escapes as they are.
fn unescaped(text: &str) -> String {
    match hcl_edit::parser::parse_expr(&format!("\"{}\"", text.replace("${", "$${").replace("%{", "%%{"))) {
        Ok(Expression::String(text)) => text.into_value(),
        _ => text.into(),
    }
}

/// Removes the smallest indentation from each line that is not empty. Text does not start a line if a `~` removed the
/// line break before it.
fn dedent(tokens: &mut [Token]) {
    let mut starts = Vec::new();
    let mut is_start = true;
    for token in tokens {
        let Token::Text(_, lines) = token else {
            if is_start {
                return;
            }
            continue;
        };
        for line in lines {
            let ends_line = line.ends_with('\n');
            let is_blank = ends_line && line.trim().is_empty();
            if is_start && !is_blank {
                starts.push(line);
            }
            is_start = ends_line;
        }
    }
    let indentation = |line: &str| line.chars().take_while(|character| character.is_whitespace()).count();
    let least = starts.iter().map(|line| indentation(line)).min().unwrap_or(0);
    for line in starts {
        *line = line.chars().skip(least).collect();
    }
}
