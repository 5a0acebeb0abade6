//! What is wrong with a program, and where.

use std::fmt;

/// An error or a warning about a stretch of a file. The message is one line, with no control character in it.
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
