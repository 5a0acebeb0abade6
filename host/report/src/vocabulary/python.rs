//! The words of Python, and of Pulumi's SDK for it.

use super::Vocabulary;

impl Vocabulary {
    pub const PYTHON: Self = Self {
        main_function: "top-level code",
        spawned_task: "asyncio task",
        map_callback: "`apply` callback",
        then_callback: "`apply` callback",
        map: "`apply`",
        then: "`apply`",
        a_future: "a future",
        a_deferred: "a future",
        deferred: "future",
        set: "resolved",
        setter: "resolver",
        needs: "closure",
        http_client: "`urllib` or `requests`",
        to_plain: "`Output.unsecret`",
        unprotect: "`protect=False`",
        never_set_help: "on every path, call the future's `set_result` or `set_exception`, or the deferred output's resolver",
        held_setter_help: "resolve the future before waiting for anything that needs it",
        abandoned_help: "look for an input or an option that is never resolved; a forgotten resource would be deleted",
        foreign_future_help: "look for an event, a lock or a queue that no task will get to, or cancel the task",
        blocked_help: "await a future or `asyncio.sleep`, rather than block the thread",
        callback_failed_help: "fix the cause, or catch the exception inside the callback",
        hook_failed_help: "fix the hook, or catch the exception inside it",
        error_hook_failed_help: "fix the hook: return whether to retry, and do not raise",
        stuck_callback_help: "wait only for its own invokes and timers, and for resources that do not wait for it",
        ended_callback_help: "await it inside the callback",
        duplicate_reference_help: "use one reference in both places, or name them apart: `pulumi.StackReference(\"NAME\", stack_name=STACK)`",
        panicked: "crashed",
        panic: "crash",
        panic_help: "fix the cause, and run the program again",
        trap_help: "look for unbounded recursion, or a call of `os.abort`",
        exit_with_success: "`os._exit(0)`",
        exit_with_failure: "`os._exit` with a failure",
        exit_help: "let the program end by itself, and raise an exception if it has failed",
        no_source_line_note: "these functions are the Python interpreter's own",
        library_paths: &["site-packages/", "dist-packages/", "/.wardian/", "/rustc/", "/registry/src/", "wasi-libc"],
    };
}
