//! Writes a tree on one line, where that is allowed.

use super::layout::WIDTH;
use super::{Capture, Code, CodeKind, literal};

/// Past these widths, rustfmt breaks a chain or a list, a struct and an `if`, even though they would fit.
const CHAIN_WIDTH: usize = 60;
const STRUCT_WIDTH: usize = 18;
const IF_WIDTH: usize = 50;

pub(super) fn width(text: &str) -> usize {
    text.chars().count()
}

/// The code on one line, or `None` if it must be broken.
pub(super) fn flat(code: &Code) -> Option<String> {
    if !code.comments.is_empty() {
        return None;
    }
    let within = |limit, text: String| if width(&text) <= limit { Some(text) } else { None };
    let text = match (&code.kind, &code.parts[..]) {
        (CodeKind::Atom(text), _) => text.clone(),
        (CodeKind::Prefix(operator), [_]) => format!("{operator}{}", operand(code, 0)?),
        (CodeKind::Infix(":"), [name, value]) if name == value => flat(name)?,
        (CodeKind::Infix(operator), [_, _]) => {
            format!("{}{}{}", operand(code, 0)?, spaced(operator), operand(code, 1)?)
        }
        (CodeKind::Group(open, close), []) => format!("{open}{close}"),
        (CodeKind::Group(open, "}"), parts) if open.contains('!') => format!("{open} {} }}", comma_separated(parts)?),
        (CodeKind::Group(open, "}"), parts) => format!("{open} {} }}", within(STRUCT_WIDTH, comma_separated(parts)?)?),
        (CodeKind::Group(open, close), parts) => format!("{open}{}{close}", comma_separated(parts)?),
        (CodeKind::Format(..), _) => flat(&formatted(code))?,
        (CodeKind::Chain, [_, steps @ ..]) => {
            let text = operand(code, 0)? + &steps.iter().map(flat).collect::<Option<String>>()?;
            if steps.iter().filter(|step| starts_line(step)).count() > 1 { within(CHAIN_WIDTH, text)? } else { text }
        }
        (CodeKind::Method(name), parts) => format!(".{name}({})", comma_separated(parts)?),
        (CodeKind::Field(name), _) => format!(".{name}"),
        (CodeKind::Index, [index]) => format!("[{}]", flat(index)?),
        (CodeKind::Try, _) => "?".into(),
        (CodeKind::Context(message), _) => format!(".context({message})?"),
        (CodeKind::Closure(capture), [pattern, body]) => opening(*capture, pattern) + &flat(body)?,
        (CodeKind::If, [condition, then, otherwise]) => {
            let arm = |block: &Code| if let [only] = &block.parts[..] { flat(only) } else { None };
            within(IF_WIDTH, format!("if {} {{ {} }} else {{ {} }}", flat(condition)?, arm(then)?, arm(otherwise)?))?
        }
        _ => return None,
    };
    // Giving up on what can never fit keeps deep code from being written out at each of its levels.
    let may_fit = !text.contains('\n') && (code.parts.is_empty() || width(&text) <= WIDTH);
    if may_fit { Some(text) } else { None }
}

fn comma_separated(parts: &[Code]) -> Option<String> {
    let text = parts.iter().map(flat).collect::<Option<Vec<_>>>()?.join(", ");
    if parts.len() < 2 || width(&text) <= CHAIN_WIDTH { Some(text) } else { None }
}

fn operand(code: &Code, index: usize) -> Option<String> {
    let text = flat(&code.parts[index])?;
    Some(if needs_parentheses(code, index) { format!("({text})") } else { text })
}

pub(super) fn spaced(operator: &str) -> String {
    match operator {
        ".." => operator.into(),
        ":" => ": ".into(),
        _ => format!(" {operator} "),
    }
}

/// Whether a step gets a line of its own in a chain that is broken.
pub(super) fn starts_line(step: &Code) -> bool {
    matches!(step.kind, CodeKind::Method(_) | CodeKind::Context(_) | CodeKind::Field(_))
}

pub(super) fn opening(capture: Capture, pattern: &Code) -> String {
    let keywords = match capture {
        Capture::Moved => "move ",
        Capture::Callback => "async move ",
        Capture::Once | Capture::Repeated => "",
    };
    format!("{keywords}|{}| ", pattern_of(pattern))
}

/// A pattern is never broken, however long its names are.
pub(super) fn pattern_of(pattern: &Code) -> String {
    match (&pattern.kind, &pattern.parts[..]) {
        (CodeKind::Group(open, close), parts) => {
            format!("{open}{}{close}", parts.iter().map(pattern_of).collect::<Vec<_>>().join(", "))
        }
        (CodeKind::Prefix(operator), [inner]) => format!("{operator}{}", pattern_of(inner)),
        _ => flat(pattern).unwrap_or_default(),
    }
}

/// A format as a macro's call, with each variable named in the string.
pub(super) fn formatted(code: &Code) -> Code {
    let CodeKind::Format(name, texts) = &code.kind else { return code.clone() };
    fn variable(part: &Code) -> Option<&str> {
        let CodeKind::Atom(text) = &part.kind else { return None };
        let is_name = text.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
            && !text.starts_with(|first: char| first.is_ascii_digit());
        if is_name && text != "true" && text != "false" { Some(text) } else { None }
    }
    let holes: Vec<_> = code.parts.iter().map(|part| variable(part).unwrap_or_default()).collect();
    let arguments = code.parts.iter().filter(|part| variable(part).is_none()).cloned();
    Code::call(name, [Code::atom(literal::format(texts, &holes))].into_iter().chain(arguments))
}

const PREFIX: u8 = 9;
const COMPARISON: u8 = 5;

fn precedence(code: &Code) -> u8 {
    match &code.kind {
        CodeKind::Atom(text) if text.starts_with('-') => PREFIX,
        CodeKind::Prefix(_) => PREFIX,
        CodeKind::Infix("as") => 8,
        CodeKind::Infix("*" | "/" | "%") => 7,
        CodeKind::Infix("+" | "-") => 6,
        CodeKind::Infix("&&") => 4,
        CodeKind::Infix("||") => 3,
        CodeKind::Infix("..") => 2,
        CodeKind::Infix(":" | "=>") => 0,
        CodeKind::Infix(_) => COMPARISON,
        CodeKind::Group(open, "}") if !open.contains('!') => 1,
        CodeKind::Closure(_) | CodeKind::Block | CodeKind::If | CodeKind::Match => 1,
        _ => PREFIX + 1,
    }
}

pub(super) fn needs_parentheses(code: &Code, index: usize) -> bool {
    let outer = precedence(code);
    let part = &code.parts[index];
    // After a type, `<` would open its parameters.
    let mut right_edge = std::iter::successors(Some(part), |node| match node.kind {
        CodeKind::Infix(_) => node.parts.last(),
        _ => None,
    });
    let is_ambiguous =
        index == 0 && code.kind == CodeKind::Infix("<") && right_edge.any(|node| node.kind == CodeKind::Infix("as"));
    let is_strict = index > 0 || outer == COMPARISON || code.kind == CodeKind::Prefix("-") && part.kind == code.kind;
    is_ambiguous || precedence(part) < outer || is_strict && precedence(part) == outer
}
