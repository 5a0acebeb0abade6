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
    /// What is between braces.
    Marker(Strip),
}

pub(super) fn tidy(mut template: Template, style: Style) -> Template {
    let mut tokens = Vec::new();
    flatten(&mut template, style, false, &mut tokens);
    let strips: Vec<_> =
        tokens.iter().map(|it| if let Token::Marker(strip) = it { *strip } else { Strip::None }).collect();
    for (index, token) in tokens.iter_mut().enumerate() {
        let Token::Text(_, lines) = token else { continue };
        if let Some(first) = lines.first_mut().filter(|_| index > 0 && strips[index - 1].strip_end()) {
            *first = first.trim_start().into();
        }
        if let Some(last) = lines.last_mut().filter(|_| strips.get(index + 1).is_some_and(|it| it.strip_start())) {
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
            Element::Interpolation(it) => (Vec::new(), it.strip),
            Element::Directive(directive) => match &mut **directive {
                Directive::For(it) => (vec![(it.for_expr.strip, &mut it.for_expr.template)], it.endfor_expr.strip),
                Directive::If(it) => {
                    let otherwise = it.else_expr.as_mut().map(|it| (it.strip, &mut it.template));
                    (
                        [(it.if_expr.strip, &mut it.if_expr.template)].into_iter().chain(otherwise).collect(),
                        it.endif_expr.strip,
                    )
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

/// Takes the least indentation off each line that is not empty. One whose line break a `~` took is no line's start.
fn dedent(tokens: &mut [Token]) {
    let (mut starts, mut is_start) = (Vec::new(), true);
    for token in tokens {
        let Token::Text(_, lines) = token else {
            if is_start {
                return;
            }
            continue;
        };
        for line in lines {
            let is_whole = line.ends_with('\n');
            if std::mem::replace(&mut is_start, is_whole) && !(is_whole && line.trim().is_empty()) {
                starts.push(line);
            }
        }
    }
    let least = starts.iter().map(|line| line.chars().take_while(|it| it.is_whitespace()).count()).min().unwrap_or(0);
    starts.into_iter().for_each(|line| *line = line.chars().skip(least).collect());
}
