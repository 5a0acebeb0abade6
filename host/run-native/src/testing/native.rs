//! A program that is compiled into this process.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, Location, catch_unwind};
use std::rc::Rc;

use wardian::__private as sdk;
use wardian::Stack;
use wardian_run::{Death, Run, Turn};

use crate::host::Imports;
use crate::{NativeGuest, convert};

/// A program on the real SDK. A thread runs one program at a time, since the SDK's executor is thread-local.
pub struct InProcessGuest {
    start: Option<Box<dyn FnOnce() -> sdk::wit::Progress>>,
}

impl InProcessGuest {
    /// Reports give the caller's line as the main function's line.
    #[track_caller]
    pub fn new<F: Future<Output = wardian::Result<()>> + 'static>(main: impl FnOnce(Stack) -> F + 'static) -> Self {
        let here = Location::caller();
        let site = sdk::Site { file: here.file(), line: here.line(), column: here.column() };
        Self { start: Some(Box::new(move || sdk::start(main, site))) }
    }
}

impl NativeGuest for InProcessGuest {
    fn take_turn(&mut self, turn: Turn, run: &Rc<RefCell<Run>>) {
        let returned = |progress| run.borrow_mut().guest_returned(convert::progress(progress));
        let taken = catch_unwind(AssertUnwindSafe(|| match turn {
            Turn::Start => {
                sdk::install(Rc::new(Imports(run.clone())));
                if let Some(start) = self.start.take() {
                    returned(start());
                }
            }
            Turn::Deliver(events) => returned(sdk::deliver(events.into_iter().map(convert::wit_event).collect())),
            Turn::Inspect => {
                let snapshot = convert::snapshot(sdk::inspect(true));
                run.borrow_mut().guest_inspected(snapshot);
            }
        }));
        if let Err(panic) = taken {
            // The process has one panic hook, which this crate must not replace, so the panic's line is not known here.
            let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            let mut run = run.borrow_mut();
            run.crashing(text.unwrap_or("no message").into(), Default::default(), None);
            run.guest_died(Death::Trap { message: "a panic".into(), backtrace: Vec::new() });
        }
    }
}

impl Drop for InProcessGuest {
    fn drop(&mut self) {
        if self.start.is_none() {
            sdk::uninstall();
        }
    }
}
