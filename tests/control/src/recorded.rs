//! A stack on the real CLI whose runs are recorded.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use age::secrecy::ExposeSecret;
use wardian_harness::{Finished, Running, Tools};

use crate::{Project, RealStack, Runtime, assert_says};

pub struct Recorded {
    pub stack: RealStack,
}

impl Recorded {
    pub fn new(project: Project) -> Self {
        let mut stack = RealStack::new(project, Runtime::Sandbox);
        let key = age::pq::Identity::generate();
        fs::write(stack.cli.scratch("key.txt"), key.to_string().expose_secret()).unwrap();
        let recordings = stack.cli.scratch("recordings");
        stack.cli.env("WARDIAN_RECORD_DIR", recordings).env("WARDIAN_RECORD_RECIPIENTS", key.to_public().to_string());
        stack.cli.env("ECHO_URL", &stack.project.case.environment["ECHO_URL"]);

        // The test has bytecode of its own, so that it can remove that. The compiled runtime is shared.
        let cache = stack.cli.scratch("cache");
        fs::create_dir(&cache).unwrap();
        fs::create_dir_all(Tools::compile_cache().join("compiled")).unwrap();
        symlink(Tools::compile_cache().join("compiled"), cache.join("compiled")).unwrap();
        stack.cli.env("WARDIAN_CACHE_DIR", cache);
        Self { stack }
    }

    /// Deploys a program that prints a line of `inputs: `. Returns the recording, and that line.
    pub fn deploy(&self) -> (PathBuf, String) {
        let outcome = self.stack.cli.up();
        outcome.assert_ok();
        let line = outcome.text.lines().find_map(|line| Some(line[line.find("inputs: ")?..].to_owned()));
        (self.last_recording(), line.unwrap_or_else(|| panic!("{outcome}")))
    }

    /// Requires a deployment's replay to print the same line, and to succeed.
    #[track_caller]
    pub fn assert_replays(&self, (recording, line): &(PathBuf, String), folder: &Path) {
        let printed = self.replay(recording, folder).assert_ok().stdout;
        assert_says(&printed, &[line, "succeeds, as it did"]);
    }

    pub fn last_recording(&self) -> PathBuf {
        let files = fs::read_dir(self.stack.cli.scratch("recordings")).unwrap();
        files.map(|file| file.unwrap().path()).max().expect("a run was recorded")
    }

    pub fn replay(&self, recording: &Path, folder: &Path) -> Finished {
        let mut command = self.stack.cli.command(Tools::wardian());
        command.env_remove("ECHO_URL").arg("replay").args([recording, folder]);
        Running::start(command.arg("--identity").arg(self.stack.cli.scratch("key.txt"))).finish()
    }

    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let source = fs::read_to_string(self.stack.project.folder().join(file)).unwrap();
        assert!(source.contains(old), "{old:?} is not in the program");
        self.stack.project.write(file, &source.replace(old, new));
    }
}
