//! Why a state's JSON did not parse, without any of its text. serde's own message may quote a secret value.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct JsonError {
    pub problem: JsonProblem,
    pub line: usize,
    pub column: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum JsonProblem {
    /// A value has the wrong type, or a key is missing.
    WrongType,
    Truncated,
    /// It nests more than serde_json's 128 levels deep.
    TooDeep,
    Syntax,
}

impl From<serde_json::Error> for JsonError {
    fn from(error: serde_json::Error) -> Self {
        let problem = if error.is_data() {
            JsonProblem::WrongType
        } else if error.is_eof() {
            JsonProblem::Truncated
        } else if error.to_string().starts_with("recursion") {
            // Only its text tells this error from other syntax errors.
            JsonProblem::TooDeep
        } else {
            JsonProblem::Syntax
        };
        Self { problem, line: error.line(), column: error.column() }
    }
}
