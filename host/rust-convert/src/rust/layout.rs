//! Breaks a tree into lines, much as rustfmt does by default. What is too long is broken from the outside in.

use super::line::{flat, formatted, needs_parentheses, opening, pattern_of, spaced, starts_line, width};
use super::{Code, Kind};

pub(super) const WIDTH: usize = 100;
const INDENT: usize = 4;

#[derive(Default)]
struct Page {
    text: String,
    /// Of the line that is being written.
    indent: usize,
    column: usize,
}

pub(super) fn lines(items: &[Code]) -> String {
    let mut page = Page::default();
    page.statements(items);
    page.text.trim_start().to_owned() + "\n"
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

impl Page {
    fn put(&mut self, text: &str) {
        self.text += text;
        self.column = text.rsplit_once('\n').map_or(self.column + width(text), |(_, rest)| width(rest));
    }

    fn line(&mut self) {
        self.put(&format!("\n{:1$}", "", self.indent));
    }

    /// Starts a line for some code, below its comment.
    fn line_for(&mut self, code: &Code) {
        for note in &code.notes {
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

    /// Leaves room for what closes it.
    fn fits(&self, text: &str) -> bool {
        self.column + width(text) + 2 <= WIDTH
    }

    /// Writes what has no comment above it, or whose comment is written already.
    fn code(&mut self, code: &Code) {
        let bare = (!code.notes.is_empty()).then(|| Code { notes: Vec::new(), ..code.clone() });
        let code = bare.as_ref().unwrap_or(code);
        match flat(code) {
            Some(text) if self.fits(&text) || code.parts.is_empty() => self.put(&text),
            _ => self.broken(code),
        }
    }

    fn broken(&mut self, code: &Code) {
        match (&code.kind, &code.parts[..]) {
            (Kind::Atom(text), _) => self.put(text),
            (Kind::Prefix(operator), _) => {
                self.put(operator);
                self.operand(code, 0);
            }
            (Kind::Infix(operator @ (":" | "=>" | "as" | "..")), _) => {
                self.operand(code, 0);
                self.put(&spaced(operator));
                self.operand(code, 1);
            }
            (Kind::Infix(operator), _) => {
                self.operand(code, 0);
                self.indented(|page| {
                    page.line();
                    page.put(&format!("{operator} "));
                    page.operand(code, 1);
                });
            }
            (Kind::Group(open, close), parts) => self.group(open, parts, close),
            (Kind::Method(name), parts) => self.group(&format!(".{name}("), parts, ")"),
            (Kind::Index, [index]) => self.between("[", index, "]"),
            (Kind::Format(..), _) => self.code(&formatted(code)),
            (Kind::Chain, [_, steps @ ..]) => self.chain(code, steps),
            (Kind::Closure(capture), [pattern, body]) => {
                self.put(&opening(*capture, pattern));
                let has_braces = matches!(body.kind, Kind::Block | Kind::Match | Kind::Group(_, "}"));
                if has_braces { self.code(body) } else { self.block(std::slice::from_ref(body)) }
            }
            (Kind::Block, parts) => self.block(parts),
            (Kind::Statement, [value]) => self.between("", value, ";"),
            (Kind::Let(annotation), [pattern, value]) => {
                let annotation = annotation.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
                self.between(&format!("let {}{annotation} = ", pattern_of(pattern)), value, ";");
            }
            (Kind::For, [pattern, source, body]) => {
                self.between(&format!("for {} in ", pattern_of(pattern)), source, " ");
                self.block(&body.parts);
            }
            (Kind::If, [condition, then, otherwise @ ..]) => {
                self.between("if ", condition, " ");
                self.block(&then.parts);
                for block in otherwise {
                    self.put(" else ");
                    match &block.parts[..] {
                        [only] if only.kind == Kind::If => self.broken(only),
                        parts => self.block(parts),
                    }
                }
            }
            (Kind::Match, [subject, arms @ ..]) => {
                self.between("match ", subject, " ");
                self.block(arms);
            }
            (Kind::Arm, [pattern, body]) => self.between(&format!("{} => ", pattern_of(pattern)), body, ","),
            (Kind::Item(tail), [head, body]) => {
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
            self.indented(|page| page.statements(parts));
            self.line();
        }
        self.put("}");
    }

    fn statements(&mut self, parts: &[Code]) {
        for (index, part) in parts.iter().enumerate() {
            if part.kind != Kind::Gap {
                self.line_for(part);
                self.code(part);
            } else if index > 0 && parts.get(index + 1).is_some_and(|next| next.kind != Kind::Gap) {
                self.put("\n");
            }
        }
    }

    fn group(&mut self, open: &str, parts: &[Code], close: &str) {
        self.put(open);
        let short = |part| flat(part).filter(|text| part.parts.is_empty() && width(text) <= 10);
        if let Some((last, others)) = parts.split_last().filter(|_| close == ")")
            && let Some(start) = others.iter().map(|it| Some(flat(it)? + ", ")).collect::<Option<String>>()
            && self.hangs(&start, last)
        {
            return self.between(&start, last, close);
        }
        match parts.iter().map(short).collect::<Option<Vec<_>>>().filter(|_| close == "]") {
            Some(items) => self.put(&format!("\n{}", filled(&items, self.indent + INDENT).trim_end())),
            None => self.indented(|page| {
                for part in parts {
                    page.line_for(part);
                    page.between("", part, ",");
                }
            }),
        }
        self.line();
        self.put(close);
    }

    /// Whether a call's last argument may open on the call's own line, after `start`.
    fn hangs(&self, start: &str, last: &Code) -> bool {
        let opening = match (&last.kind, &last.parts[..]) {
            (Kind::Closure(capture), [pattern, _]) => opening(*capture, pattern),
            (Kind::Group(open, close), [_, ..]) if start.is_empty() || *close == "}" && open.contains('!') => {
                open.clone()
            }
            (Kind::Chain, _) if start.is_empty() && self.column == self.indent + "Ok(".len() => String::new(),
            (Kind::Format(name, _), _) if start.is_empty() && flat(last).is_none() => (*name).into(),
            (Kind::Block | Kind::If | Kind::Match, _) if start.is_empty() || last.kind == Kind::Block => "{".into(),
            _ => return false,
        };
        last.notes.is_empty() && self.fits(&format!("{start}{opening}"))
    }

    fn chain(&mut self, chain: &Code, steps: &[Code]) {
        let (before, is_first) = (self.text.len(), self.column == self.indent);
        self.operand(chain, 0);
        let receiver = &self.text[before..];
        let (is_tall, is_short) = (receiver.contains('\n'), is_first && width(receiver) <= INDENT);
        let starts: Vec<_> = (0..steps.len()).filter(|index| starts_line(&steps[*index])).collect();
        let ends_in_a_body = |last: usize| {
            let start = steps[..last].iter().map(flat).collect::<Option<String>>();
            let body = steps[last].parts.last().filter(|it| matches!(it.kind, Kind::Closure(_) | Kind::Block));
            body.is_some_and(|body| flat(body).is_none())
                && start.is_some_and(|it| self.column + width(&it) < WIDTH / 2)
        };
        let stays = steps.iter().all(|step| step.notes.is_empty())
            && starts.last().is_none_or(|last| {
                !is_tall && (starts.len() == 1 && self.column < WIDTH * 3 / 4 || ends_in_a_body(*last))
            });
        let write = |page: &mut Self| {
            for (index, step) in steps.iter().enumerate() {
                if !stays && starts_line(step) && !(index == 0 && is_short && step.notes.is_empty()) {
                    page.line_for(step);
                }
                page.code(step);
            }
        };
        if stays || is_tall { write(self) } else { self.indented(write) }
    }
}
