//! The `wardian` process that hosts one run of a test.

use std::cell::{Cell, RefCell};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::{env, thread};

use super::codec::Wire;
use super::wire::{self, FromHost, FromTest};

const EXECUTABLE: &str = "WARDIAN_EXECUTABLE";

/// Enough zeros to decode an empty result for any call.
const ZEROS: &[u8] = &[0; 256];

pub(super) struct Session {
    child: Child,
    to_host: RefCell<BufWriter<ChildStdin>>,
    from_host: RefCell<BufReader<ChildStdout>>,
    /// Whether the program's own code is running. Calls that a mock or a destructor makes at any other time are not
    /// part of the run, and are not sent to the host.
    in_turn: Cell<bool>,
}

impl Session {
    #[track_caller]
    pub fn start() -> Self {
        let executable = env::var_os(EXECUTABLE).filter(|path| !path.is_empty()).unwrap_or("wardian".into());
        let shown = executable.display();
        let started = Command::new(&executable).arg("test-host").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = match started {
            Ok(child) => child,
            Err(error) => panic!(
                "cannot start `{shown}`, which hosts a program under test: {error}\n\
                 help: put `wardian` on PATH, or set {EXECUTABLE} to its path"
            ),
        };
        let to_host = RefCell::new(BufWriter::new(child.stdin.take().expect("its input is piped")));
        let from_host = RefCell::new(BufReader::new(child.stdout.take().expect("its output is piped")));
        let session = Self { child, to_host, from_host, in_turn: Cell::new(false) };

        let ours = wire::greeting();
        let mut first_line = String::new();
        // A read error needs no handling of its own, since the line then fails the check below.
        _ = session.from_host.borrow_mut().read_line(&mut first_line);
        let first_line = first_line.trim_end();
        let theirs = if first_line.starts_with("wardian ") { first_line } else { "something else" };
        let protocol = theirs.rsplit_once(", protocol ").and_then(|(_, number)| number.parse::<u32>().ok());
        assert!(
            protocol.is_some_and(|protocol| protocol >= wire::PROTOCOL),
            "this SDK is that of {ours}, and `{shown}` is {theirs}\n\
             help: upgrade Wardian, or set {EXECUTABLE} to the `wardian` that the SDK came from"
        );
        session
    }

    /// Sends a message, and ignores any error. If the host has exited, the next read notices, and may get the host's
    /// reason.
    pub fn send(&self, message: &FromTest) {
        _ = wire::send(&mut *self.to_host.borrow_mut(), message);
    }

    /// Waits for the host's next message, and hands it to `take`.
    pub fn receive<T>(&self, take: impl FnOnce(FromHost) -> T) -> T {
        _ = self.to_host.borrow_mut().flush();
        let bytes = wire::receive(&mut *self.from_host.borrow_mut()).unwrap_or_default();
        match wire::decode(&bytes) {
            Some(FromHost::Broke(problem)) => panic!("{problem}"),
            Some(message) => take(message),
            None => panic!("the `wardian` process that hosted this test has ended"),
        }
    }

    /// Runs the program's own code, whose calls are sent to the host.
    pub fn turn<T>(&self, run: impl FnOnce() -> T) -> T {
        self.in_turn.set(true);
        let result = run();
        self.in_turn.set(false);
        result
    }

    /// Discards any calls that the program makes from now on.
    pub fn close(&self) {
        self.in_turn.set(false);
    }

    fn is_listening(&self) -> bool {
        self.in_turn.get() && !thread::panicking()
    }

    pub fn call(&self, call: &[u8]) {
        if self.is_listening() {
            self.send(&FromTest::Call(call));
        }
    }

    pub fn result<T: for<'a> Wire<'a>>(&self) -> T {
        let result = if self.is_listening() {
            self.receive(|message| match message {
                FromHost::Result(bytes) => wire::decode(bytes),
                _ => None,
            })
        } else {
            wire::decode(ZEROS)
        };
        result.expect("the host answers a call with its result")
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // The host process has no state to save, so it can be killed.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
