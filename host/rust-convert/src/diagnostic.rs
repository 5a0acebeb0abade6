//! What is wrong with a program, and where.

use std::fmt;

use crate::Source;
use crate::rust::literal::printable;

/// More than a person reads before trying again.
const MOST_DIAGNOSTICS: usize = 50;
/// In characters. A message may quote a name, which may be of any length.
const LONGEST_MESSAGE: usize = 1000;

/// An error or a warning about a range of a file. The message is one line, with no control character in it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Diagnostic {
    pub message: String,
    pub file: String,
    pub start: Position,
    pub end: Position,
}

/// Lines and columns count from 1, and a column is a character. Bytes count from 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
    pub byte: usize,
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}: {}", self.file, self.start.line, self.start.column, self.message)
    }
}

impl std::error::Error for Diagnostic {}

/// A byte range in one of a conversion's [`Files`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span {
    pub file: usize,
    pub start: usize,
    pub end: usize,
}

/// An error or a warning before it becomes a [`Diagnostic`]. If it has no span, it gets the span of the nearest
/// enclosing expression as it propagates.
#[derive(Debug, Clone)]
pub(crate) struct Problem {
    pub span: Option<Span>,
    /// `None` if this only follows from a problem that is reported already.
    pub message: Option<String>,
    /// Whether the problem is a missing attribute or item, which is not an error inside `try`.
    pub is_missing_attribute: bool,
}

pub(crate) type Result<T> = std::result::Result<T, Problem>;

impl Problem {
    pub const REPORTED: Problem = Problem { span: None, message: None, is_missing_attribute: false };

    /// Sets the span, unless the problem has one already.
    pub fn or_span(self, span: Span) -> Self {
        Self { span: self.span.or(Some(span)), ..self }
    }
}

impl<T: Into<String>> From<T> for Problem {
    fn from(message: T) -> Self {
        Self { span: None, message: Some(message.into()), is_missing_attribute: false }
    }
}

impl Span {
    pub fn problem(self, message: impl Into<String>) -> Problem {
        Problem::from(message).or_span(self)
    }
}

/// Every file that has been read.
#[derive(Default)]
pub(crate) struct Files(pub Vec<Source>);

impl Files {
    /// The first problems, in the order of their files and lines.
    pub fn diagnostics(&self, problems: Vec<Problem>) -> Vec<Diagnostic> {
        let located = |problem: Problem| Some((problem.span?, problem.message?));
        let mut problems: Vec<_> = problems.into_iter().filter_map(located).collect();
        problems.sort();
        problems.dedup();
        let diagnostic = |(span, message): (Span, String)| {
            let Source { path, text } = self.0.get(span.file)?;
            let mut message = printable(&message);
            if let Some((end, _)) = message.char_indices().nth(LONGEST_MESSAGE) {
                message.replace_range(end.., "...");
            }
            let start = position(text, span.start);
            let end = position(text, span.end);
            Some(Diagnostic { message, file: printable(path), start, end })
        };
        problems.into_iter().take(MOST_DIAGNOSTICS).filter_map(diagnostic).collect()
    }
}

fn position(text: &str, byte: usize) -> Position {
    let byte = text.floor_char_boundary(byte);
    let before = text[..byte].trim_start_matches('\u{feff}');
    let line = before.rsplit('\n').next().unwrap_or_default();
    Position { line: before.matches('\n').count() + 1, column: line.chars().count() + 1, byte }
}
