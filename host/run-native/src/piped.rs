//! A program that runs natively in another process, such as a user's test.

use std::cell::RefCell;
use std::fmt;
use std::io::{self, BufReader, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};

use wardian::testing::__private::{FromHost, FromTest, decode, greeting, receive, send, serve_call};
use wardian_run::contract::Value;
use wardian_run::{Death, Run, Turn};

use crate::host::Imports;
use crate::{NativeGuest, convert};

/// The host's end of the pipe to a test. Clones share it.
#[derive(Clone)]
pub struct PipedGuest(Arc<Mutex<Pipe>>);

struct Pipe {
    input: BufReader<Box<dyn Read + Send>>,
    output: Box<dyn Write + Send>,
}

impl PipedGuest {
    /// Greets the test, and takes its plan.
    pub fn open(
        input: impl Read + Send + 'static,
        mut output: impl Write + Send + 'static,
    ) -> io::Result<(Self, Value)> {
        writeln!(output, "{}", greeting())?;
        output.flush()?;
        let pipe = Pipe { input: BufReader::new(Box::new(input)), output: Box::new(output) };
        let piped = Self(Arc::new(Mutex::new(pipe)));
        let Some(FromTest::Plan(plan)) = decode(&piped.receive()?) else { return Err(malformed()) };
        Ok((piped, Value::from_nodes(convert::nodes(plan)).map_err(io::Error::other)?))
    }

    /// The answer of the test's mock of this kind for this subject, or `None` if the test has no such mock.
    pub fn call_mock(&self, kind: &str, subject: &str, arguments: Value) -> Result<Option<Value>, String> {
        self.send(&FromHost::Mock((kind, subject, convert::wit_value(arguments))))
            .map_err(|error| error.to_string())?;
        let bytes = self.receive().map_err(|error| error.to_string())?;
        let Some(FromTest::Mocked(answer)) = decode(&bytes) else { return Err(malformed().to_string()) };
        let value = |nodes| Value::from_nodes(convert::nodes(nodes)).map_err(|error| error.to_string());
        answer.map(|answer| answer.and_then(value)).transpose()
    }

    /// Gives the test its outcome, or the reason why there is none.
    pub fn end(&self, outcome: Result<Value, String>) -> io::Result<()> {
        self.send(&match outcome {
            Ok(outcome) => FromHost::Ended(convert::wit_value(outcome)),
            Err(reason) => FromHost::Broke(reason),
        })
    }

    fn send(&self, message: &FromHost) -> io::Result<()> {
        let output = &mut self.0.lock().unwrap_or_else(PoisonError::into_inner).output;
        send(output, message)?;
        output.flush()
    }

    fn receive(&self) -> io::Result<Vec<u8>> {
        receive(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner).input)
    }

    /// Serves the program's calls until its turn ends.
    fn serve_turn(&self, turn: Turn, run: &Rc<RefCell<Run>>) -> io::Result<()> {
        self.send(&match turn {
            Turn::Start => FromHost::Start,
            Turn::Deliver(events) => FromHost::Deliver(events.into_iter().map(convert::wit_event).collect()),
            Turn::Inspect => FromHost::Inspect,
        })?;
        let imports = Imports(run.clone());
        loop {
            match decode(&self.receive()?).ok_or_else(malformed)? {
                FromTest::Call(call) => match catch_unwind(AssertUnwindSafe(|| serve_call(&imports, call))) {
                    Ok(Some(result)) if result.is_empty() => {}
                    Ok(Some(result)) => self.send(&FromHost::Result(&result))?,
                    Ok(None) => return Err(malformed()),
                    Err(trap) => {
                        // The test is in mid-turn, and can only panic.
                        let problem = trap.downcast::<String>().map_or_else(|_| "a trap".to_owned(), |text| *text);
                        self.send(&FromHost::Broke(problem.clone()))?;
                        return Err(io::Error::other(problem));
                    }
                },
                FromTest::Returned(progress) => break run.borrow_mut().guest_returned(convert::progress(progress)),
                FromTest::Inspected(snapshot) => break run.borrow_mut().guest_inspected(convert::snapshot(snapshot)),
                FromTest::Plan(_) | FromTest::Mocked(_) => return Err(malformed()),
            }
        }
        Ok(())
    }
}

impl NativeGuest for PipedGuest {
    fn take_turn(&mut self, turn: Turn, run: &Rc<RefCell<Run>>) {
        if let Err(error) = self.serve_turn(turn, run) {
            run.borrow_mut().guest_died(Death::Trap { message: error.to_string(), backtrace: Vec::new() });
        }
    }
}

impl fmt::Debug for PipedGuest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("PipedGuest")
    }
}

fn malformed() -> io::Error {
    io::Error::other("the test sent a message that was not due")
}
