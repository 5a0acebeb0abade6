//! Breaks a tree into lines, much as rustfmt does by default. What is too long is broken from the outside in.

use super::line::{flat, formatted, needs_parentheses, opening, pattern_of, spaced, starts_line, width};
use super::{Code, CodeKind};

pub(super) const WIDTH: usize = 100;
const INDENT: usize = 4;

#[derive(Default)]
struct Printer {
    text: String,
    /// The indentation of the line that is being written.
    indent: usize,
    column: usize,
}

pub(super) fn lines(items: &[Code]) -> String {
    let mut printer = Printer::default();
    printer.statements(items);
    printer.text.trim_start().to_owned() + "\n"
}

/// Short items, as many to a line as fit.
pub(super) fn filled(items: &[impl AsRef<str>], indent: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for item in items.iter().map(AsRef::as_ref) {
        match lines.last_mut().filter(|line| width(line) + width(item) + 2 < WIDTH) {
            Some(line) => *line += &format!(" {item},"),
            None => lines.push(format!("{:indent$}{item},", "")),
        }
    }
    lines.join("\n") + "\n"
}

impl Printer {
    fn put(&mut self, text: &str) {
        self.text += text;
        self.column = text.rsplit_once('\n').map_or(self.column + width(text), |(_, rest)| width(rest));
    }

    fn line(&mut self) {
        self.put(&format!("\n{:1$}", "", self.indent));
    }

    /// Starts a line for some code, below its comment.
    fn line_for(&mut self, code: &Code) {
        for note in &code.comments {
            self.line();
            self.put(note);
        }
        self.line();
    }

    fn indented(&mut self, write: impl FnOnce(&mut Self)) {
        self.indent += INDENT;
        write(self);
        self.indent -= INDENT;
    }

    /// Whether text fits on the current line, with room left for closing punctuation.
    fn fits(&self, text: &str) -> bool {
        self.column + width(text) + 2 <= WIDTH
    }

    /// Writes code without the comment above it, which is the caller's job.
    fn code(&mut self, code: &Code) {
        let code = if code.comments.is_empty() { code } else { &Code { comments: Vec::new(), ..code.clone() } };
        match flat(code) {
            Some(text) if self.fits(&text) || code.parts.is_empty() => self.put(&text),
            _ => self.broken(code),
        }
    }

    fn broken(&mut self, code: &Code) {
        match (&code.kind, &code.parts[..]) {
            (CodeKind::Atom(text), _) => self.put(text),
            (CodeKind::Prefix(operator), _) => {
                self.put(operator);
                self.operand(code, 0);
            }
            (CodeKind::Infix(operator @ (":" | "=>" | "as" | "..")), _) => {
                self.operand(code, 0);
                self.put(&spaced(operator));
                self.operand(code, 1);
            }
            (CodeKind::Infix(operator), _) => {
                self.operand(code, 0);
                self.indented(|printer| {
                    printer.line();
                    printer.put(&format!("{operator} "));
                    printer.operand(code, 1);
                });
            }
            (CodeKind::Group(open, close), parts) => self.group(open, parts, close),
            (CodeKind::Method(name), parts) => self.group(&format!(".{name}("), parts, ")"),
            (CodeKind::Index, [index]) => self.between("[", index, "]"),
            (CodeKind::Format(..), _) => self.code(&formatted(code)),
            (CodeKind::Chain, [_, steps @ ..]) => self.chain(code, steps),
            (CodeKind::Closure(capture), [pattern, body]) => {
                self.put(&opening(*capture, pattern));
                let has_braces = matches!(body.kind, CodeKind::Block | CodeKind::Match | CodeKind::Group(_, "}"));
                if has_braces { self.code(body) } else { self.block(std::slice::from_ref(body)) }
            }
            (CodeKind::Block, parts) => self.block(parts),
            (CodeKind::Statement, [value]) => self.between("", value, ";"),
            (CodeKind::Let(annotation), [pattern, value]) => {
                let annotation = annotation.as_ref().map(|ty| format!(": {ty}")).unwrap_or_default();
                self.between(&format!("let {}{annotation} = ", pattern_of(pattern)), value, ";");
            }
            (CodeKind::For, [pattern, source, body]) => {
                self.between(&format!("for {} in ", pattern_of(pattern)), source, " ");
                self.block(&body.parts);
            }
            (CodeKind::If, [condition, then, otherwise @ ..]) => {
                self.between("if ", condition, " ");
                self.block(&then.parts);
                for block in otherwise {
                    self.put(" else ");
                    match &block.parts[..] {
                        [only] if only.kind == CodeKind::If => self.broken(only),
                        parts => self.block(parts),
                    }
                }
            }
            (CodeKind::Match, [subject, arms @ ..]) => {
                self.between("match ", subject, " ");
                self.block(arms);
            }
            (CodeKind::Arm, [pattern, body]) => self.between(&format!("{} => ", pattern_of(pattern)), body, ","),
            (CodeKind::Item(tail), [head, body]) => {
                self.between("", head, &format!("{tail} "));
                self.block(&body.parts);
            }
            _ => self.put(&flat(code).unwrap_or_default()),
        }
    }

    fn between(&mut self, before: &str, code: &Code, after: &str) {
        self.put(before);
        self.code(code);
        self.put(after);
    }

    fn operand(&mut self, code: &Code, index: usize) {
        let (before, after) = if needs_parentheses(code, index) { ("(", ")") } else { ("", "") };
        self.between(before, &code.parts[index], after);
    }

    fn block(&mut self, parts: &[Code]) {
        self.put("{");
        if !parts.is_empty() {
            self.indented(|printer| printer.statements(parts));
            self.line();
        }
        self.put("}");
    }

    fn statements(&mut self, parts: &[Code]) {
        for (index, part) in parts.iter().enumerate() {
            if part.kind != CodeKind::BlankLine {
                self.line_for(part);
                self.code(part);
            } else if index > 0 && parts.get(index + 1).is_some_and(|next| next.kind != CodeKind::BlankLine) {
                self.put("\n");
            }
        }
    }

    fn group(&mut self, open: &str, parts: &[Code], close: &str) {
        self.put(open);
        let short = |part| flat(part).filter(|text| part.parts.is_empty() && width(text) <= 10);
        if close == ")"
            && let Some((last, others)) = parts.split_last()
            && let Some(start) = others.iter().map(|part| Some(flat(part)? + ", ")).collect::<Option<String>>()
            && self.hangs(&start, last)
        {
            return self.between(&start, last, close);
        }
        let short_items = if close == "]" { parts.iter().map(short).collect::<Option<Vec<_>>>() } else { None };
        match short_items {
            Some(items) => self.put(&format!("\n{}", filled(&items, self.indent + INDENT).trim_end())),
            None => self.indented(|printer| {
                for part in parts {
                    printer.line_for(part);
                    printer.between("", part, ",");
                }
            }),
        }
        self.line();
        self.put(close);
    }

    /// Whether a call's last argument may open on the call's own line, after `start`.
    fn hangs(&self, start: &str, last: &Code) -> bool {
        let opening = match (&last.kind, &last.parts[..]) {
            (CodeKind::Closure(capture), [pattern, _]) => opening(*capture, pattern),
            (CodeKind::Group(open, close), [_, ..]) if start.is_empty() || *close == "}" && open.contains('!') => {
                open.clone()
            }
            (CodeKind::Chain, _) if start.is_empty() && self.column == self.indent + "Ok(".len() => String::new(),
            (CodeKind::Format(name, _), _) if start.is_empty() && flat(last).is_none() => (*name).into(),
            (CodeKind::Block | CodeKind::If | CodeKind::Match, _)
                if start.is_empty() || last.kind == CodeKind::Block =>
            {
                "{".into()
            }
            _ => return false,
        };
        last.comments.is_empty() && self.fits(&format!("{start}{opening}"))
    }

    fn chain(&mut self, chain: &Code, steps: &[Code]) {
        let before = self.text.len();
        let is_first = self.column == self.indent;
        self.operand(chain, 0);
        let receiver = &self.text[before..];
        let is_multiline = receiver.contains('\n');
        let is_short = is_first && width(receiver) <= INDENT;
        let starts: Vec<_> = (0..steps.len()).filter(|index| starts_line(&steps[*index])).collect();
        let ends_in_a_body = |last: usize| {
            let start = steps[..last].iter().map(flat).collect::<Option<String>>();
            let body =
                steps[last].parts.last().filter(|part| matches!(part.kind, CodeKind::Closure(_) | CodeKind::Block));
            body.is_some_and(|body| flat(body).is_none())
                && start.is_some_and(|start| self.column + width(&start) < WIDTH / 2)
        };
        let has_comments = steps.iter().any(|step| !step.comments.is_empty());
        let stays_on_line = !has_comments
            && starts.last().is_none_or(|last| {
                let is_single_step = starts.len() == 1 && self.column < WIDTH * 3 / 4;
                !is_multiline && (is_single_step || ends_in_a_body(*last))
            });
        let write = |printer: &mut Self| {
            for (index, step) in steps.iter().enumerate() {
                let joins_receiver = index == 0 && is_short && step.comments.is_empty();
                if !stays_on_line && starts_line(step) && !joins_receiver {
                    printer.line_for(step);
                }
                printer.code(step);
            }
        };
        if stays_on_line || is_multiline { write(self) } else { self.indented(write) }
    }
}
