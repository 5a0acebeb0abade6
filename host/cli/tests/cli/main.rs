//! The `wardian` command, run as a user runs it.

mod build;
mod doctor;
mod new;
mod nodejs;
mod setup;
mod status;

use std::ops::Deref;
use std::process::Command;
use std::{env, fs};

/// A temporary folder, with a space in its name, to run the command in.
struct Folder(wardian_test_folder::Folder);

impl Deref for Folder {
    type Target = wardian_test_folder::Folder;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

/// What the command printed, with the folder written as `.`.
#[derive(Debug)]
struct Printed {
    succeeded: bool,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        Self(wardian_test_folder::Folder::with(files))
    }

    fn wardian(&self, arguments: &[&str]) -> Printed {
        self.wardian_with(arguments, &[])
    }

    fn wardian_with(&self, arguments: &[&str], environment: &[(&str, &str)]) -> Printed {
        let output = Command::new(env!("CARGO_BIN_EXE_wardian"))
            .args(arguments)
            .current_dir(&self.root)
            .env("RUST_BACKTRACE", "1")
            .env("CARGO_TARGET_DIR", self.root.join("target"))
            .envs(environment.iter().copied())
            .output()
            .unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap().replace(self.root.to_str().unwrap(), ".");
        Printed { succeeded: output.status.success(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// The contents of the component that a build printed.
    fn component(&self, printed: &Printed) -> Vec<u8> {
        fs::read(self.root.join(printed.stdout.lines().last().unwrap())).unwrap()
    }
}

impl Printed {
    #[track_caller]
    fn ok(self) -> Self {
        assert!(self.succeeded, "{}", self.stderr);
        self
    }

    /// The error, which follows any progress.
    #[track_caller]
    fn error(&self) -> &str {
        assert!(!self.succeeded && self.stdout.is_empty() && !self.stderr.contains("backtrace"), "{self:#?}");
        self.stderr.split_once("error: ").expect(&self.stderr).1.trim_end()
    }
}

/// Where the tests build whatever needs the SDK, so that its dependencies are compiled once.
fn program_target() -> String {
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    let user = || variable("XDG_CACHE_HOME").unwrap_or_else(|| variable("HOME").unwrap() + "/.cache");
    variable("WARDIAN_DEV_CACHE").unwrap_or_else(|| user() + "/wardian-dev") + "/programs"
}

#[test]
fn completes_its_commands_and_their_options() {
    let folder = Folder::with(&[]);
    let script = folder.wardian(&["completions", "bash"]).ok().stdout;
    fs::write(folder.root.join("script"), script).unwrap();
    let complete = |line: &str| {
        let driver = r#"source ./script; COMP_WORDS=($0); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _wardian wardian "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo -n "${COMPREPLY[*]}""#;
        let output = Command::new("bash").args(["-c", driver, line]).current_dir(&folder.root).output().unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    assert_eq!(["wardian doc", "wardian check --shu", "wardian kee"].map(complete), ["doctor", "--shuffle", ""]);
    assert!(folder.wardian(&["completions", "zsh"]).ok().stdout.starts_with("#compdef wardian"));
}

#[test]
fn prints_its_version_and_its_usage() {
    let folder = Folder::with(&[]);
    assert_eq!(folder.wardian(&["--version"]).ok().stdout, format!("wardian {}\n", env!("CARGO_PKG_VERSION")));
    assert!(folder.wardian(&["biuld"]).error().contains("a similar subcommand exists: 'build'"));
    assert!(folder.wardian(&["new"]).error().contains("<DIR>"));
}
