//! Commands that the host runs.

/// A command.
pub struct Command;
