//! A section of the manual, whose commands are run as they stand.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use wardian_harness::{Running, Tools};

use crate::Site;

pub struct Manual {
    section: String,
    /// What comes first on `PATH`.
    pub path: Vec<PathBuf>,
    pub variables: Vec<(&'static str, String)>,
    site: Site,
}

impl Manual {
    /// Each of `changes` replaces a text, such as a port.
    pub fn read(page: &str, heading: &str, changes: &[(&str, String)]) -> Self {
        let page = fs::read_to_string(Tools::checkout().join("docs").join(page)).unwrap();
        let section = page.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
        let section = changes.iter().fold(section.to_owned(), |text, (old, new)| text.replace(old, new));
        Self {
            section,
            path: vec![Tools::wardian().parent().unwrap().to_owned(), Site::tools()],
            variables: Vec::new(),
            site: Site::default(),
        }
    }

    /// Starts the blocks of commands with these indices, in one terminal.
    pub fn run(&self, blocks: &[usize]) -> Running {
        self.terminal(&String::from_iter(blocks.iter().map(|block| self.blocks("sh")[*block])))
    }

    /// Starts the `run` steps of one job in the section's workflow.
    pub fn run_job(&self, name: &str, folder: &str) -> Running {
        let (_, job) = self.blocks("yaml").into_iter().find_map(|it| it.split_once(&format!("\n  {name}:\n"))).unwrap();
        let lines = job.lines().take_while(|line| line.starts_with("    "));
        let steps = Vec::from_iter(lines.filter_map(|line| line.trim_start().strip_prefix("- run: ")));
        self.terminal(&format!("cd {folder}\n{}", steps.join("\n")))
    }

    /// Starts a block that is one command, as the process itself, and waits for it to print these words.
    pub fn serve(&self, block: usize, ready: &str) -> Running {
        let mut process = self.terminal(&format!("exec {}", self.blocks("sh")[block]));
        process.wait_for_text(ready);
        process
    }

    /// Checks each line that the section shows as output. `...` stands for whatever differs each time.
    pub fn assert_shows(&self, printed: &str) {
        for line in self.blocks("text").concat().lines() {
            let is_like = |other: &str| line.split("...").all(|part| other.contains(part));
            assert!(printed.lines().any(is_like), "{line:?} is not in:\n{printed}");
        }
    }

    fn blocks(&self, language: &str) -> Vec<&str> {
        self.section.split("```").filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
    }

    pub fn terminal(&self, script: &str) -> Running {
        let usual = env::var_os("PATH").unwrap();
        let mut bash = Command::new("bash");
        bash.env("PATH", env::join_paths(self.path.iter().cloned().chain(env::split_paths(&usual))).unwrap());
        bash.env("CARGO_TARGET_DIR", Tools::program_target()).env("CARGO_NET_OFFLINE", "true");
        bash.envs(self.variables.iter().cloned());
        Running::start(bash.args(["-ec", script]).current_dir(self.site.root()))
    }
}
