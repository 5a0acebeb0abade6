//! The three calls by which the host drives a program.

use std::io::Write;
use std::rc::Rc;

use super::{Activity, Site, drop_unrun, run, with_runtime};
use crate::boundary::wit::{self, TaskKind};
use crate::boundary::{Host, set_host};
use crate::data::Data;
use crate::output::{Absence, Marks, Settled};
use crate::{Result, Stack, callback, task};

/// Gives this thread a host, for a program that runs natively.
pub fn install(host: Rc<dyn Host>) {
    set_host(Some(host));
}

/// Forgets the program that ran on this thread, and its host.
pub fn uninstall() {
    // Dropping the tasks records their setters and drafts in a fresh runtime, which the second round clears.
    for _ in 0..2 {
        drop_unrun(with_runtime(std::mem::take));
    }
    set_host(None);
}

/// Runs the program's entry point, which is at `site`, until no task is ready.
pub fn start<F: Future<Output = Result<()>> + 'static>(main: impl FnOnce(Stack) -> F, site: Site) -> wit::Progress {
    #[cfg(target_arch = "wasm32")]
    {
        install(Rc::new(crate::boundary::Imports::default()));
        std::panic::set_hook(Box::new(report_panic));
        super::hash_keys::install();
    }
    let stack = Stack::current();
    // WASI's C library starts in `/`, whatever the host says. A run without a folder has no files to read anyway.
    if cfg!(target_arch = "wasm32") && !stack.program_directory().is_empty() {
        std::env::set_current_dir(stack.program_directory()).ok();
    }
    task::start(Activity { kind: TaskKind::Main, site }, main(stack));
    run_and_flush()
}

/// Handles the host's events, and runs every task that they wake.
pub fn deliver(events: Vec<wit::Event>) -> wit::Progress {
    for event in events {
        match event {
            wit::Event::Reply(reply) => {
                let Some(output) = with_runtime(|runtime| runtime.replies.remove(&reply.entity)) else { continue };
                let has_secret_argument = with_runtime(|runtime| runtime.secret_queries.remove(&reply.entity));
                let value = reply.outcome.map(Data::from_nodes).map_err(Absence::from_failure);
                // A result has the marks that the host gave it. A failure comes without marks, so it is marked here.
                let marks = Marks { secret: has_secret_argument && value.is_err(), ..Marks::default() };
                output.settle(Settled { value, marks });
            }
            wit::Event::Call(call) => callback::dispatch(call),
        }
    }
    run_and_flush()
}

/// Lists the unfinished tasks.
pub fn inspect(stalled: bool) -> wit::Snapshot {
    super::inspect::snapshot(stalled)
}

fn run_and_flush() -> wit::Progress {
    let progress = run();
    // A component never exits, so nothing else would flush a last line that has no newline.
    if cfg!(target_arch = "wasm32") {
        std::io::stdout().flush().ok();
    }
    progress
}

/// Tells the host about a panic. The panic ends in a trap, after which the host cannot ask the program anything.
#[cfg(target_arch = "wasm32")]
fn report_panic(panic: &std::panic::PanicHookInfo) {
    let site = match panic.location() {
        Some(location) => wit::Site { file: location.file().into(), line: location.line(), column: location.column() },
        None => wit::Site { file: String::new(), line: 0, column: 0 },
    };
    let task = super::RUNTIME.with(|runtime| {
        let mut runtime = runtime.try_borrow_mut().ok()?;
        runtime.current().map(|task| (task.activity.to_wit(), task.exposure.has_secret))
    });
    let (during, has_secret) = task.unzip();
    // A literal message cannot hold a secret, so it is never withheld.
    let message = match panic.payload_as_str() {
        Some(_) if has_secret == Some(true) && !panic.payload().is::<&str>() => crate::error::WITHHELD,
        message => message.unwrap_or("no message"),
    };
    crate::boundary::host().crashing(message, site, during);
}

/// Exports the reactor for an entry point. The WIT's export names do not link natively.
#[doc(hidden)]
#[macro_export]
macro_rules! __program {
    ($main:ident, $line:literal, $column:literal) => {
        const _: () = {
            use $crate::__private::{Site, bindings, wit};

            #[cfg_attr(not(target_arch = "wasm32"), allow(dead_code))]
            struct Program;

            impl bindings::exports::wardian::pulumi::reactor::Guest for Program {
                fn start() -> wit::Progress {
                    $crate::__private::start($main, Site { file: ::core::file!(), line: $line, column: $column })
                }

                fn deliver(events: ::std::vec::Vec<wit::Event>) -> wit::Progress {
                    $crate::__private::deliver(events)
                }

                fn inspect(stalled: bool) -> wit::Snapshot {
                    $crate::__private::inspect(stalled)
                }
            }

            #[cfg(target_arch = "wasm32")]
    bindings::__export_program!(Program with_types_in bindings);
        };
    };
}
