//! Commands that the host runs.

use serde::Serialize;

use crate::boundary::wit::QueryKind;
use crate::data::Data;
use crate::{Invoke, Output};

/// An executable that the host runs, outside the sandbox and without a shell. The runtime option `grants.commands` must
/// list the executable.
///
/// The command runs in the program's folder once its arguments are known, even in a preview. A hook may await a
/// command.
///
/// ```
/// # fn example() {
/// let commit = wardian::Command::new("git").args(["rev-parse", "HEAD"]).run();
/// # }
/// ```
#[must_use = "finish it with `.run()`: a command that is declared and dropped fails the run"]
pub struct Command(Invoke);

impl Command {
    /// Declares a command. `program` is a name to look for on `PATH`, or a path relative to the program's folder.
    #[track_caller]
    pub fn new(program: impl Serialize) -> Self {
        Self(Invoke::declare(QueryKind::Host, "command").input("program", program))
    }

    /// Adds an argument, which is a string or an output that holds a string.
    pub fn arg(mut self, argument: impl Serialize) -> Self {
        self.0.inputs.push("arguments", Data::from_input(&argument));
        self
    }

    /// Adds several arguments.
    pub fn args(self, arguments: impl IntoIterator<Item = impl Serialize>) -> Self {
        arguments.into_iter().fold(self, Self::arg)
    }

    /// Runs the command and returns its standard output, which is secret if any argument is secret. The output fails
    /// unless the command exits with status 0.
    pub fn run(self) -> Output<String> {
        self.0.call_for(Some("stdout"))
    }
}
