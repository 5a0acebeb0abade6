//! The service's words for a state that cannot be read.

use wardian_checkpoint::{JsonError, JsonProblem, StateError};

pub(crate) fn describe_state_error(error: &StateError) -> String {
    let unreadable = |problem: &str| format!("the stack's state cannot be read: {problem}");
    match error {
        StateError::Json(error) => unreadable(&describe_json_error(error)),
        StateError::UnreadableSecret => unreadable("a secret in it is damaged, or is not under this tenant's key"),
        StateError::NoPendingCreate(urn) => format!("{urn:?} has no pending create, so it cannot be adopted"),
    }
}

pub(crate) fn describe_json_error(JsonError { problem, line, column }: &JsonError) -> String {
    let problem = match problem {
        JsonProblem::WrongType => "something has the wrong type",
        JsonProblem::Truncated => "it breaks off",
        JsonProblem::TooDeep => "it nests more than 128 levels deep",
        JsonProblem::Syntax => "it is not JSON",
    };
    format!("{problem}, at line {line}, column {column}")
}
