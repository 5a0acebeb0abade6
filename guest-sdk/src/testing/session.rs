//! The `wardian` process that hosts one run of a test.

use std::cell::{Cell, RefCell};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::{env, thread};

use super::codec::Wire;
use super::wire::{self, FromHost, FromTest};

const EXECUTABLE: &str = "WARDIAN_EXECUTABLE";

/// Enough to decode any call's result from.
const ZEROS: &[u8] = &[0; 256];

pub(super) struct Session {
    child: Child,
    to_host: RefCell<BufWriter<ChildStdin>>,
    from_host: RefCell<BufReader<ChildStdout>>,
    /// Whether the program has the turn. What a mock or a destructor calls at another time is no part of the run.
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

        let (ours, mut theirs) = (wire::greeting(), String::new());
        // Whatever cannot be read is not the greeting either.
        _ = session.from_host.borrow_mut().read_line(&mut theirs);
        let theirs = Some(theirs.trim_end()).filter(|it| it.starts_with("wardian ")).unwrap_or("something else");
        let is_enough = |protocol: u32| protocol >= wire::PROTOCOL;
        assert!(
            theirs.rsplit_once(", protocol ").is_some_and(|(_, number)| number.parse().is_ok_and(is_enough)),
            "this SDK is that of {ours}, and `{shown}` is {theirs}\n\
             help: upgrade Wardian, or set {EXECUTABLE} to the `wardian` that the SDK came from"
        );
        session
    }

    /// A host that has gone is noticed at the next read, which may have its reason.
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

    /// Runs some of the program.
    pub fn turn<T>(&self, run: impl FnOnce() -> T) -> T {
        self.in_turn.set(true);
        let result = run();
        self.in_turn.set(false);
        result
    }

    /// Drops whatever the program calls from now on.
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
        let result = match self.is_listening() {
            true => self.receive(|message| if let FromHost::Result(it) = message { wire::decode(it) } else { None }),
            false => wire::decode(ZEROS),
        };
        result.expect("the host answers a call with its result")
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // It holds nothing that would be lost.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
