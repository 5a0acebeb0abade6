//! Projects for the real CLI.

mod compiled;
mod interpreted;

use std::ffi::OsStr;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{fs, process};

use anyhow::{Result, ensure};

pub use self::compiled::rust;
pub use self::interpreted::{python, typescript};
use crate::engine::STACK;
use crate::lab::Lab;
use crate::meter;

/// The tag in each program that an edit replaces.
const EDITED: &str = "EDITED";

/// One program, under Wardian and under the language's own tools.
pub struct Twins<'a> {
    pub wardian: Project<'a>,
    pub native: Project<'a>,
}

#[derive(Clone, Copy)]
pub enum Command {
    Preview,
    Up,
}

impl Command {
    /// They are the same for `pulumi` and for `wardian`.
    pub fn words(self) -> &'static [&'static str] {
        match self {
            Self::Preview => &["preview"],
            Self::Up => &["up", "--yes"],
        }
    }
}

pub struct Project<'a> {
    lab: &'a Lab,
    pub name: String,
    folder: PathBuf,
    /// The file that an edit changes, and its first text.
    program: (PathBuf, String),
    /// Holds whatever a compiler keeps of this project.
    caches: PathBuf,
}

impl<'a> Project<'a> {
    /// Makes a stack for the project in the lab's folder `name`, whose program is in `file`.
    fn open(lab: &'a Lab, name: &str, file: &str) -> Result<Self> {
        let folder = lab.scratch(name);
        let path = folder.join(file);
        let source = fs::read_to_string(&path)?;
        ensure!(source.contains(EDITED), "{} has no {EDITED} to edit", path.display());
        let caches = lab.scratch(&format!("{name} caches"));
        let project = Self { lab, name: name.into(), folder, program: (path, source), caches };
        project.pulumi(["stack", "init", STACK])?;
        project.pulumi(["config", "set", "resources", "10"])?;
        Ok(project)
    }

    /// Installs the provider that answers at once, as each plugin that this project of Wardian's names.
    fn install_providers(&self) -> Result<()> {
        let project = wardian_languages::find_project(&self.folder)?;
        for plugin in wardian_languages::language_of(&project)?.plugins(&project)? {
            let version = plugin.version.unwrap_or_default();
            let folder = self.lab.plugins().join(format!("resource-{}-v{version}", plugin.name));
            if !folder.exists() {
                fs::create_dir_all(&folder)?;
                let executable = folder.join(format!("pulumi-resource-{}", plugin.name));
                symlink(self.lab.tool("pulumi-resource-instant"), executable)?;
            }
        }
        Ok(())
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Result<process::Command> {
        let mut command = self.lab.command(program, &self.folder)?;
        command.env("WARDIAN_CACHE_DIR", self.caches.join("wardian"));
        command.env("CARGO_TARGET_DIR", self.caches.join("cargo"));
        command.env("GOCACHE", self.caches.join("go"));
        Ok(command)
    }

    pub fn pulumi(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<meter::Cost> {
        meter::run(self.command("pulumi")?.arg("--non-interactive").args(arguments))
    }

    pub fn time(&self, command: Command, expected: &str) -> Result<Duration> {
        time_saying(
            self.command("pulumi")?.args(command.words()).args(["--non-interactive", "--color=never"]),
            expected,
        )
    }

    /// Gives the tag a value that no cache has seen.
    pub fn edit(&self) -> Result<()> {
        let (path, source) = &self.program;
        let tag = SystemTime::now().duration_since(UNIX_EPOCH)?.as_micros().to_string();
        Ok(fs::write(path, source.replace(EDITED, &tag))?)
    }

    /// Leaves the project as on a new machine that has just installed its tools and its packages.
    pub fn empty_caches(&self) -> Result<()> {
        for folder in [self.caches.clone(), self.lab.python_bytecode_of(&self.folder)?] {
            if folder.exists() {
                fs::remove_dir_all(folder)?;
            }
        }
        Ok(())
    }
}

/// Times a command, whose summary must have these words.
pub fn time_saying(command: &mut process::Command, expected: &str) -> Result<Duration> {
    let meter::Cost { wall, stdout, .. } = meter::run(command)?;
    ensure!(stdout.contains(expected), "the command does not say {expected:?}:\n{stdout}");
    Ok(wall)
}
