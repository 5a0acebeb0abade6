//! The words of TypeScript and JavaScript, and of Pulumi's SDK for Node.js.

use super::Vocabulary;

impl Vocabulary {
    pub const NODEJS: Self = Self {
        main_function: "top-level code",
        spawned_task: "async task",
        map_callback: "`apply` callback",
        then_callback: "`apply` callback",
        map: "`apply`",
        then: "`apply`",
        a_future: "a promise",
        a_deferred: "a promise",
        deferred: "promise",
        set: "resolved",
        setter: "`resolve`",
        needs: "closure",
        http_client: "`fetch`",
        to_plain: "`pulumi.unsecret`",
        unprotect: "`protect: false`",
        never_set_help: "resolve or reject it, on every path",
        held_setter_help: "resolve the promise before awaiting anything that needs it",
        abandoned_help: "look for an input or an option that is a promise which never settles; a forgotten resource would be deleted",
        foreign_future_help: "look for a promise that nothing resolves, or an event that never comes",
        blocked_help: "await a promise or a timer, rather than block the thread",
        callback_failed_help: "fix the cause, or catch the error inside the callback",
        hook_failed_help: "fix the hook, or catch the error inside it",
        error_hook_failed_help: "fix the hook: return whether to retry, and do not throw",
        stuck_callback_help: "await only its own invokes and timers, and resources that do not wait for it",
        ended_callback_help: "await it inside the callback",
        duplicate_reference_help: "use one reference in both places, or name them apart: `new pulumi.StackReference(\"NAME\", { name: STACK })`",
        panicked: "crashed",
        panic: "crash",
        panic_help: "fix the cause, and run the program again",
        trap_help: "look for unbounded recursion, or a call of `process.abort`",
        exit_with_success: "`process.exit(0)`",
        exit_with_failure: "`process.exit` with a failure",
        exit_help: "let the program end by itself, and throw an error if it has failed",
        no_source_line_note: "these functions are the JavaScript engine's own",
        library_paths: &["node_modules/", "/.wardian/", "/rustc/", "/registry/src/", "wasi-libc"],
    };
}
