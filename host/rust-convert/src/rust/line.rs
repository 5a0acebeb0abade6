//! Writes a tree on one line, where it may be.

use super::layout::WIDTH;
use super::{Capture, Code, Kind, literal};

/// Past these widths, rustfmt breaks a chain or a list, a struct and an `if`, even though they would fit.
const CHAIN: usize = 60;
const STRUCT: usize = 18;
const BRANCH: usize = 50;

pub(super) fn width(text: &str) -> usize {
    text.chars().count()
}

pub(super) fn flat(code: &Code) -> Option<String> {
    if !code.notes.is_empty() {
        return None;
    }
    let within = |limit, text: String| (width(&text) <= limit).then_some(text);
    let text = match (&code.kind, &code.parts[..]) {
        (Kind::Atom(text), _) => text.clone(),
        (Kind::Prefix(operator), [_]) => format!("{operator}{}", operand(code, 0)?),
        (Kind::Infix(":"), [name, value]) if name == value => flat(name)?,
        (Kind::Infix(operator), [_, _]) => format!("{}{}{}", operand(code, 0)?, spaced(operator), operand(code, 1)?),
        (Kind::Group(open, close), []) => format!("{open}{close}"),
        (Kind::Group(open, "}"), parts) if open.contains('!') => format!("{open} {} }}", listed(parts)?),
        (Kind::Group(open, "}"), parts) => format!("{open} {} }}", within(STRUCT, listed(parts)?)?),
        (Kind::Group(open, close), parts) => format!("{open}{}{close}", listed(parts)?),
        (Kind::Format(..), _) => flat(&formatted(code))?,
        (Kind::Chain, [_, steps @ ..]) => {
            let text = operand(code, 0)? + &steps.iter().map(flat).collect::<Option<String>>()?;
            if steps.iter().filter(|step| starts_line(step)).count() > 1 { within(CHAIN, text)? } else { text }
        }
        (Kind::Method(name), parts) => format!(".{name}({})", listed(parts)?),
        (Kind::Field(name), _) => format!(".{name}"),
        (Kind::Index, [index]) => format!("[{}]", flat(index)?),
        (Kind::Try, _) => "?".into(),
        (Kind::Need(message), _) => format!(".context({message})?"),
        (Kind::Closure(capture), [pattern, body]) => opening(*capture, pattern) + &flat(body)?,
        (Kind::If, [condition, then, otherwise]) => {
            let arm = |block: &Code| if let [only] = &block.parts[..] { flat(only) } else { None };
            within(BRANCH, format!("if {} {{ {} }} else {{ {} }}", flat(condition)?, arm(then)?, arm(otherwise)?))?
        }
        _ => return None,
    };
    // Giving up on what can never fit keeps deep code from being written out at each of its levels.
    (!text.contains('\n') && (code.parts.is_empty() || width(&text) <= WIDTH)).then_some(text)
}

fn listed(parts: &[Code]) -> Option<String> {
    let text = parts.iter().map(flat).collect::<Option<Vec<_>>>()?.join(", ");
    (parts.len() < 2 || width(&text) <= CHAIN).then_some(text)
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
    matches!(step.kind, Kind::Method(_) | Kind::Need(_) | Kind::Field(_))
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
        (Kind::Group(open, close), parts) => {
            format!("{open}{}{close}", parts.iter().map(pattern_of).collect::<Vec<_>>().join(", "))
        }
        (Kind::Prefix(operator), [inner]) => format!("{operator}{}", pattern_of(inner)),
        _ => flat(pattern).unwrap_or_default(),
    }
}

/// A format as a macro's call, with each variable named in the string.
pub(super) fn formatted(code: &Code) -> Code {
    let Kind::Format(name, texts) = &code.kind else { return code.clone() };
    fn variable(part: &Code) -> Option<&str> {
        let Kind::Atom(text) = &part.kind else { return None };
        let is_name = text.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
            && !text.starts_with(|it: char| it.is_ascii_digit());
        (is_name && text != "true" && text != "false").then_some(text)
    }
    let holes: Vec<_> = code.parts.iter().map(|part| variable(part).unwrap_or_default()).collect();
    let arguments = code.parts.iter().filter(|part| variable(part).is_none()).cloned();
    Code::call(name, [Code::atom(literal::format(texts, &holes))].into_iter().chain(arguments))
}

const PREFIX: u8 = 9;
const COMPARISON: u8 = 5;

fn precedence(code: &Code) -> u8 {
    match &code.kind {
        Kind::Atom(text) if text.starts_with('-') => PREFIX,
        Kind::Prefix(_) => PREFIX,
        Kind::Infix("as") => 8,
        Kind::Infix("*" | "/" | "%") => 7,
        Kind::Infix("+" | "-") => 6,
        Kind::Infix("&&") => 4,
        Kind::Infix("||") => 3,
        Kind::Infix("..") => 2,
        Kind::Infix(":" | "=>") => 0,
        Kind::Infix(_) => COMPARISON,
        Kind::Group(open, "}") if !open.contains('!') => 1,
        Kind::Closure(_) | Kind::Block | Kind::If | Kind::Match => 1,
        _ => PREFIX + 1,
    }
}

pub(super) fn needs_parentheses(code: &Code, index: usize) -> bool {
    let (outer, part) = (precedence(code), &code.parts[index]);
    // After a type, `<` would open its parameters.
    let mut last =
        std::iter::successors(Some(part), |it| it.parts.last().filter(|_| matches!(it.kind, Kind::Infix(_))));
    let is_ambiguous = index == 0 && code.kind == Kind::Infix("<") && last.any(|it| it.kind == Kind::Infix("as"));
    let is_strict = index > 0 || outer == COMPARISON || code.kind == Kind::Prefix("-") && part.kind == code.kind;
    is_ambiguous || precedence(part) < outer || is_strict && precedence(part) == outer
}
