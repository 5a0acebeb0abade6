//! A stack of `tests/programs/recorded` whose runs are recorded.

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use age::secrecy::ExposeSecret;
use serde_json::json;
use wardian_harness::{Engine, Finished, Outcome, Running, Stack, Tools};

const PROGRAM: &str = "tests/programs/recorded";
pub const PASSWORD: &str = "zq-correct-horse";

pub struct Case {
    pub stack: Stack,
    pub recipient: String,
    engine: Engine,
}

impl Case {
    pub fn new(engine: Engine, case: &str) -> Self {
        let (mut stack, key) = (Stack::of(engine, PROGRAM), age::x25519::Identity::generate());
        // As a Windows editor would save it.
        fs::write(stack.scratch("key.txt"), format!("\u{feff}# a key\r\n{}\r\n", key.to_string().expose_secret()))
            .unwrap();
        let (recipient, dir) = (key.to_public().to_string(), stack.scratch("recordings"));
        stack.config("case", case).secret("password", PASSWORD);
        stack.option("record", json!({"dir": dir, "recipients": [recipient]}));
        Self { stack, recipient, engine }
    }

    /// The last run's.
    pub fn recording(&self) -> PathBuf {
        let files = fs::read_dir(self.stack.scratch("recordings")).unwrap();
        files.map(|file| file.unwrap().path()).max().expect("a run was recorded")
    }

    /// `wardian replay`, in the project's folder, with no key, engine or provider at hand.
    pub fn command(&self, recording: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(Tools::wardian());
        command.env_clear().env("WARDIAN_CACHE_DIR", Tools::compile_cache()).current_dir(self.stack.folder());
        command.arg("replay").arg(recording);
        command
    }

    /// Replays the last run with the project's own component.
    pub fn replay(&self) -> Finished {
        Running::start(self.command(self.recording()).arg("--identity").arg(self.stack.scratch("key.txt"))).finish()
    }

    /// Checks that a replay prints what the run logged to its engine, and ends as it did.
    #[track_caller]
    pub fn assert_replays(&self, live: &Outcome) -> String {
        let replayed = self.replay().assert_ok().stdout;
        let (text, summary) = replayed.trim_end().rsplit_once('\n').unwrap_or(("", &replayed));
        assert!(
            summary.contains(if live.succeeded { " succeeds, as it did" } else { " fails, as it did" }),
            "{replayed}"
        );
        assert!(!replayed.contains(PASSWORD), "{replayed}");

        // The engine starts a report in another way, and the real one adds lines of its own.
        let lines = |text: &str| {
            let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with("the run is recorded"));
            Vec::from_iter(lines.map(|line| line.replace([':', ' '], "")))
        };
        let (again, mut logged) = (lines(text), lines(&live.text));
        if self.engine == Engine::Real {
            logged.retain(|line| again.contains(line));
        }
        assert_eq!(again, logged, "\n{replayed}\nThe run said:\n{live}");
        replayed
    }
}
