//! The kinds of report.

use serde::{Deserialize, Serialize};

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// The kind of a report. Its name is stable, and has an entry in `docs/reports.md`.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum Code {
            $($(#[$doc])* #[serde(rename = $name)] $variant,)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$(Code::$variant),*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Code::$variant => $name,)*
                }
            }
        }
    };
}

codes! {
    /// A deferred value was waited for and never set.
    NeverResolved = "never-resolved",
    Cycle = "cycle",
    /// Something was declared and never submitted.
    Abandoned = "abandoned",
    /// A task waits for a future that nothing will wake.
    ForeignFuture = "foreign-future",
    /// The run stalled, and the program would not say where.
    Stalled = "stalled",
    /// The entry point or a spawned task returned an error.
    ProgramFailed = "program-failed",
    /// A `map` or `then` returned an error.
    CallbackFailed = "callback-failed",
    TransformFailed = "transform-failed",
    HookFailed = "hook-failed",
    MigrationFailed = "migration-failed",
    InvokeFailed = "invoke-failed",
    RegistrationFailed = "registration-failed",
    /// The program asked for something that makes no sense, and the engine never saw it.
    Invalid = "invalid",
    /// The CLI is too old for something that the program uses.
    Unsupported = "unsupported",
    /// Outside a preview, an unknown kept code that may declare resources from running.
    Incomplete = "incomplete",
    /// In a preview, an unknown kept some code from running.
    PartialPreview = "partial-preview",
    Panic = "panic",
    Trap = "trap",
    Exit = "exit",
    Limit = "limit",
    /// The program asked for something that it was not granted.
    Denied = "denied",
    /// `wardian check --shuffle` got another result from another order of replies.
    OrderDependent = "order-dependent",
    /// `wardian replay` found the program doing something other than what was recorded.
    Diverged = "diverged",
    Cancelled = "cancelled",
    EngineLost = "engine-lost",
}
