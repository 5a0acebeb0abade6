//! The words in which reports speak of a language's constructs. The diagnosis has none of its own.

mod nodejs;
mod python;
mod rust;

/// One language's words. A language hands its vocabulary to the run with each program.
#[derive(Debug)]
pub struct Vocabulary {
    /// The program's entry point. It reads after "the" and "this".
    pub main_function: &'static str,
    /// A task that the program started. It reads after "a" or "an", and "this".
    pub spawned_task: &'static str,
    /// A callback that computes a value and declares nothing. It reads after "a" or "an", and "this".
    pub map_callback: &'static str,
    /// A callback that may declare resources. It reads after "a" or "an", and "this".
    pub then_callback: &'static str,
    /// The functions that take those callbacks.
    pub map: &'static str,
    pub then: &'static str,
    /// What a task waits for, with its article.
    pub a_future: &'static str,
    /// A value that the program has promised to set, with its article.
    pub a_deferred: &'static str,
    /// The short noun for such a value. It reads after "a" and "this".
    pub deferred: &'static str,
    /// What is done to such a value. It reads after "was never".
    pub set: &'static str,
    /// What sets such a value. It reads after "its".
    pub setter: &'static str,
    /// Where a transform or a hook lists the outputs that it uses.
    pub needs: &'static str,
    /// The SDK's way to send an HTTP request.
    pub http_client: &'static str,
    /// The function that lets a secret's text be stored in the clear.
    pub to_plain: &'static str,
    /// The option that removes a resource's protection.
    pub unprotect: &'static str,
    /// The help for a deferred value that nobody sets.
    pub never_set_help: &'static str,
    /// The help for a deferred value whose setter is held by a task that waits for the value.
    pub held_setter_help: &'static str,
    /// The help for a resource that is declared and never submitted.
    pub abandoned_help: &'static str,
    /// The help for a task that waits for something of which the SDK knows nothing.
    pub foreign_future_help: &'static str,
    /// The help for a program that blocks its thread for ever.
    pub blocked_help: &'static str,
    pub callback_failed_help: &'static str,
    pub hook_failed_help: &'static str,
    pub error_hook_failed_help: &'static str,
    /// The help for a transform or a hook that waits for something that cannot come while the engine waits for it.
    pub stuck_callback_help: &'static str,
    /// The help for something that a transform or a hook declares after it has returned.
    pub ended_callback_help: &'static str,
    /// The help for two references to one stack that have the same name.
    pub duplicate_reference_help: &'static str,
    /// What the program did when it crashed, in the past tense.
    pub panicked: &'static str,
    /// The noun for such a crash.
    pub panic: &'static str,
    pub panic_help: &'static str,
    pub trap_help: &'static str,
    /// The calls that end the process. They read after "the program called".
    pub exit_with_success: &'static str,
    pub exit_with_failure: &'static str,
    pub exit_help: &'static str,
    /// The note on a backtrace that has no source lines.
    pub no_source_line_note: &'static str,
    /// Parts of the paths of code that is not the user's, which a backtrace leaves out.
    pub library_paths: &'static [&'static str],
}

/// A component whose language is not known is taken to use Rust's SDK.
impl Default for &Vocabulary {
    fn default() -> Self {
        &Vocabulary::RUST
    }
}
