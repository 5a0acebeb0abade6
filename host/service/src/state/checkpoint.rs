//! The service's rules for a stack's stored state, and its words for a state that cannot be read.

use wardian_checkpoint::{Checkpoint, CheckpointError, Cipher, JsonError, JsonProblem, Outline, PendingStep};
use wardian_service_operation::{EngineStep, StepStatus};

use crate::error::{Result, ServiceError};

pub(crate) fn pending_steps(outline: Outline) -> Vec<EngineStep> {
    let to_step = |PendingStep { op, urn, type_token }| EngineStep {
        op,
        urn,
        type_token,
        status: StepStatus::Started,
        changed: Vec::new(),
    };
    outline.pending_steps.into_iter().map(to_step).collect()
}

/// Refuses a state that has programs of its own, which the engine would run outside any sandbox.
///
/// A state that does not parse is accepted here. The engine refuses it, or a recovery repairs it.
pub(crate) fn refuse_snippets(outline: &Result<Outline, CheckpointError>) -> Result<()> {
    if outline.as_ref().is_ok_and(|outline| outline.has_snippets) {
        return Err(ServiceError::StateHasSnippets);
    }
    Ok(())
}

/// Each secret's value as JSON text, for a preview that must not see them. Refuses snippets too, from the same parse.
pub(crate) fn secrets_to_withhold(checkpoint: &Checkpoint, cipher: &Cipher) -> Result<Vec<String>> {
    let parsed = checkpoint.parse();
    // A state whose values nest too deeply to parse still has an outline.
    let outline = match &parsed {
        Ok(parsed) => parsed.outline(),
        Err(_) => checkpoint.outline(),
    };
    refuse_snippets(&outline)?;
    Ok(parsed?.into_secrets(cipher)?)
}

pub(crate) fn describe_checkpoint_error(error: &CheckpointError) -> String {
    let unreadable = |problem: &str| format!("the stack's state cannot be read: {problem}");
    match error {
        CheckpointError::Json(error) => unreadable(&describe_json_error(error)),
        CheckpointError::NotAnObject => unreadable("it is not an object"),
        CheckpointError::UnreadableSecret => unreadable("a secret in it is damaged, or is not under this tenant's key"),
        CheckpointError::NoPendingCreate(urn) => format!("{urn:?} has no pending create, so it cannot be adopted"),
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
