//! Child processes that cannot hang a test or outlive it.

use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fmt, fs, thread};

use tempfile::NamedTempFile;

/// How long anything may take before it counts as a hang. It allows for a cold build on a busy machine.
pub const DEADLINE: Duration = Duration::from_secs(300);

/// A command under way. Dropping it kills it.
pub struct Running {
    child: Child,
    label: String,
    // Files, unlike pipes, never fill up, and a grandchild that keeps one open holds nobody up.
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

/// A command that has ended.
#[derive(Debug)]
pub struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
    label: String,
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let (stdout, stderr) = (NamedTempFile::new().unwrap(), NamedTempFile::new().unwrap());
        let label = format!("{:?} {:?}", command.get_program(), command.get_args().collect::<Vec<_>>());
        command.stdin(Stdio::null()).stdout(stdout.reopen().unwrap()).stderr(stderr.reopen().unwrap());
        let child = command.spawn().unwrap_or_else(|error| panic!("{label} did not start: {error}"));
        Self { child, label, stdout, stderr }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Sends SIGINT, as Ctrl-C does.
    pub fn interrupt(&self) {
        self.signal("INT");
    }

    /// Sends the signal with this name, such as `TERM`.
    pub fn signal(&self, name: &str) {
        assert!(signal(self.id(), name), "cannot signal {}", self.label);
    }

    /// Sends SIGKILL.
    pub fn kill(&mut self) {
        self.child.kill().unwrap();
    }

    /// Waits for the command to make a file, such as a Slow's `started`.
    pub fn wait_for_file(&mut self, path: &Path) {
        self.wait_until(&format!("the file {}", path.display()), |_| path.exists());
    }

    /// Waits for the command to print something, on either stream.
    pub fn wait_for_text(&mut self, text: &str) {
        self.wait_until(&format!("the text {text:?}"), |running| running.printed().contains(text));
    }

    /// What the command has printed to its standard output so far.
    pub fn stdout(&self) -> String {
        read(&self.stdout)
    }

    pub fn stderr(&self) -> String {
        read(&self.stderr)
    }

    pub fn finish(mut self) -> Finished {
        let began = Instant::now();
        loop {
            if let Some(status) = self.child.try_wait().unwrap() {
                let label = self.label.clone();
                return Finished { status, stdout: self.stdout(), stderr: self.stderr(), label };
            }
            self.pause(began, "its end");
        }
    }

    pub fn wait_until(&mut self, awaited: &str, happened: impl Fn(&Self) -> bool) {
        let began = Instant::now();
        loop {
            let ended = self.child.try_wait().unwrap().is_some();
            if happened(self) {
                return;
            }
            assert!(!ended, "{} ended without {awaited}:\n{}", self.label, self.printed());
            self.pause(began, awaited);
        }
    }

    fn pause(&self, began: Instant, awaited: &str) {
        assert!(began.elapsed() < DEADLINE, "{} hangs before {awaited}:\n{}", self.label, self.printed());
        thread::sleep(Duration::from_millis(10));
    }

    fn printed(&self) -> String {
        self.stdout() + &self.stderr()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both do nothing to a child that has been waited for, so its id cannot have passed to another process.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.status.success()
    }

    /// Both streams, the standard output first.
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn assert_ok(self) -> Self {
        assert!(self.succeeded(), "{self}");
        self
    }

    /// Requires these words on either stream.
    #[track_caller]
    pub fn assert_says(&self, words: &str) -> &Self {
        assert!(self.text().contains(words), "expected {words:?}, but {self}");
        self
    }
}

impl fmt::Display for Finished {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} ended with {}:\n{}", self.label, self.status, self.text())
    }
}

/// Sends the signal with this name to a process, and says whether that worked.
pub fn signal(id: u32, name: &str) -> bool {
    let kill = Command::new("sh").args(["-c", r#"kill -s "$0" "$1""#, name, &id.to_string()]).status();
    kill.is_ok_and(|status| status.success())
}

fn read(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&fs::read(file.path()).unwrap()).into_owned()
}
