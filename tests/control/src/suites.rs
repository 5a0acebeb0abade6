//! The checks that each language's suite runs on its folders of programs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::{Operation, Order, Packages, Project, Sandboxed, differences};

/// Makes a module for each program in a folder, with a test for each package set that it runs on, and `PROGRAMS`.
///
/// The calling module has `open`, which takes a program's name and a package set.
#[macro_export]
macro_rules! programs {
    (@packages current) => { $crate::Packages::Current };
    (@packages previous) => { $crate::Packages::Previous };
    (@packages oldest) => { $crate::Packages::Oldest };
    ($($program:ident: $($packages:ident)+,)*) => {
        const PROGRAMS: &[&str] = &[$(stringify!($program)),*];
        $(mod $program {
            $(
                #[test]
                fn $packages() {
                    super::open(stringify!($program), $crate::programs!(@packages $packages)).assert_same_as_natively();
                }
            )+
        })*
    };
}

impl Project {
    /// Compares a preview and an update, and then those of the case's second deployment. None may have a report.
    pub fn assert_same_as_natively(mut self) {
        self.compare(Operation::Preview);
        let update = self.compare(Operation::Update);
        if self.case.then.is_empty() {
            return;
        }
        self.state = update.deployment.state;
        self.case.config.extend(self.case.then.clone());
        self.compare(Operation::Preview);
        self.compare(Operation::Update);
    }

    fn compare(&self, operation: Operation) -> Sandboxed {
        let (native, sandbox) = self.on_both_sides(operation, Project::natively_cached);
        assert!(native.succeeded, "the {operation:?} fails natively:\n{native}");
        let reports = &sandbox.outcome.text;
        assert!(sandbox.succeeded, "the {operation:?} fails in the sandbox:\n{}\n{reports}", sandbox.transcript);
        if let Some(differences) = differences(&native, &sandbox, Order::Any) {
            panic!("the {operation:?} differs:\n{differences}\n{reports}");
        }
        assert!(reports.is_empty(), "the {operation:?} has a report:\n{reports}");
        sandbox
    }
}

/// The names of the programs in a folder, as modules have them.
pub fn programs_in(folder: &Path) -> BTreeSet<String> {
    entries(folder).iter().map(|path| path.file_name().unwrap().to_string_lossy().replace('-', "_")).collect()
}

/// Requires each script in a folder to fail with one error and no deletion. Returns the reports.
pub fn reports_of_faults(folder: &Path) -> String {
    let mut reports = String::new();
    for script in entries(folder) {
        let run = Project::from_script(&script, |_| {}).in_sandbox(Operation::Update);
        let name = script.file_stem().unwrap().to_string_lossy();
        let text = &run.outcome.text;
        assert!(!run.succeeded && !run.signalled_shutdown(), "{name} was not stopped:\n{}", run.transcript);
        assert_eq!(text.lines().filter(|line| line.starts_with("error[")).count(), 1, "{name}:\n{text}");
        reports += &format!("# {name}\n{text}\n\n");
    }
    reports
}

/// Requires each script in a folder to print the same lines in the sandbox as natively.
///
/// `WARDIAN_SCRIPTS=fs` runs only the scripts whose names start with `fs`.
pub fn assert_scripts_print_the_same(folder: &Path, packages: Packages) {
    let prefix = env::var("WARDIAN_SCRIPTS").unwrap_or_default();
    let mut scripts = entries(folder);
    scripts.retain(|path| path.is_file() && path.file_name().unwrap().to_string_lossy().starts_with(&prefix));
    assert!(!scripts.is_empty(), "no script's name starts with {prefix:?}");

    let mut failures = Vec::new();
    for script in &scripts {
        if let Err(problem) = compare_output(&Project::from_script(script, |case| case.packages = packages)) {
            failures.push(format!("{}: {problem}", script.display()));
        }
    }
    assert!(failures.is_empty(), "{} of {} scripts failed\n\n{}", failures.len(), scripts.len(), failures.join("\n\n"));
}

fn compare_output(project: &Project) -> Result<(), String> {
    let (native, sandbox) = project.on_both_sides(Operation::Update, Project::natively_cached);
    if !native.succeeded || native.output.is_empty() {
        return Err(format!("it must succeed natively, and print something:\n{native}"));
    }
    if !sandbox.outcome.text.is_empty() {
        return Err(format!("it has a report:\n{}", sandbox.outcome.text));
    }
    match differences(&native, &sandbox, Order::Same) {
        Some(differences) => Err(format!("the two sides differ:\n{differences}")),
        None => Ok(()),
    }
}

/// Requires a text to have each of these parts.
#[track_caller]
pub fn assert_says(text: &str, expected: &[&str]) {
    for words in expected {
        assert!(text.contains(words), "{words:?} is not in:\n{text}");
    }
}

/// The paths in a folder, sorted.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths = Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    paths.sort();
    paths
}
