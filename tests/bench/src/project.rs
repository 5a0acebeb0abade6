//! Projects for the real CLI.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value as Json, json};

use crate::engine::STACK;
use crate::lab::Lab;
use crate::meter;

/// A project with an empty stack, so that a preview would create everything.
pub struct Project<'a> {
    lab: &'a Lab,
    pub folder: PathBuf,
}

impl<'a> Project<'a> {
    /// What `wardian new` makes, with `source` as its program.
    pub fn rust(lab: &'a Lab, name: &str, source: &Path) -> Result<Self> {
        let folder = lab.scratch(name);
        meter::run(lab.command("wardian", &lab.scratch(""))?.arg("new").arg(&folder))?;
        fs::write(folder.join("src/lib.rs"), fs::read(source)?)?;
        Self { lab, folder }.with_stack()
    }

    /// One whose language host is the shim, with the options `build` and `run`.
    pub fn shimmed(lab: &'a Lab, name: &str, options: Json) -> Result<Self> {
        let folder = lab.scratch(name);
        fs::create_dir(&folder)?;
        let manifest = json!({"name": name, "runtime": {"name": "shim", "options": options}});
        fs::write(folder.join("Pulumi.yaml"), manifest.to_string())?;
        Self { lab, folder }.with_stack()
    }

    fn with_stack(self) -> Result<Self> {
        self.pulumi(["stack", "init", STACK])?;
        Ok(self)
    }

    pub fn pulumi(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<meter::Cost> {
        meter::run(self.lab.command("pulumi", &self.folder)?.arg("--non-interactive").args(arguments))
    }

    /// Times a preview, which must show these many resources besides the stack, and each of `words`.
    pub fn preview(&self, resources: usize, words: &[&str]) -> Result<Duration> {
        let meter::Cost { wall, stdout, .. } = self.pulumi(["preview", "--color=never"])?;
        let summary = format!("+ {} to create", resources + 1);
        for expected in words.iter().chain([&summary.as_str()]) {
            ensure!(stdout.contains(expected), "the preview does not say {expected:?}:\n{stdout}");
        }
        Ok(wall)
    }
}
