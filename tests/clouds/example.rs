//! A copy of an example, with a Pulumi home and a backend of its own.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;
use wardian_harness::{Cli, Finished, Running, Tools, program};

/// What running an example leaves in the checkout.
const LEFT_BY_RUNS: [&str; 7] = ["sdks", "target", "answers", "node_modules", "venv", "Cargo.lock", ".wardian"];

pub struct Example {
    pub cli: Cli,
    /// Owns the temporary folder.
    _outside: Cli,
}

impl Example {
    pub fn copy(name: &str) -> Self {
        // Projects are built offline, so this fetches what the SDK depends on.
        let outside = Cli::for_component("outside", &program("examples/hello"));
        let folder = outside.scratch(name);
        let source = Tools::checkout().join("examples").join(name);
        let entries = WalkDir::new(&source).into_iter();
        for entry in entries.filter_entry(|entry| !LEFT_BY_RUNS.iter().any(|name| entry.file_name() == *name)) {
            let entry = entry.unwrap();
            let copy = folder.join(entry.path().strip_prefix(&source).unwrap());
            if entry.file_type().is_dir() {
                fs::create_dir(copy).unwrap();
            } else {
                fs::copy(entry.path(), copy).unwrap();
            }
        }
        Self { cli: Cli::for_project(&folder), _outside: outside }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.cli.folder().join(name)
    }

    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.path(name)).unwrap();
        assert!(text.contains(old), "{name} has no {old:?}");
        fs::write(self.path(name), text.replacen(old, new, 1)).unwrap();
    }

    pub fn run(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Finished {
        Running::start(self.cli.command(program.as_ref()).args(arguments)).finish()
    }

    /// Does for an example what `make lint` cannot, since it has no generated crates.
    pub fn lint(&self) {
        self.run("cargo", &["clippy", "--all-targets", "--no-deps", "--", "-D", "warnings"]).assert_ok();
    }

    /// Runs `pulumi package add` while the program is empty, and so names no item.
    pub fn add_package(&self, arguments: &[&str]) {
        fs::rename(self.path("src"), self.cli.scratch("src")).unwrap();
        fs::create_dir(self.path("src")).unwrap();
        fs::write(self.path("src/lib.rs"), "").unwrap();
        self.cli.run([&["package", "add"], arguments].concat()).assert_ok();
        fs::remove_dir_all(self.path("src")).unwrap();
        fs::rename(self.cli.scratch("src"), self.path("src")).unwrap();
    }

    /// How many files a folder has, and their bytes.
    pub fn size_of(&self, folder: &str) -> (usize, u64) {
        let files = WalkDir::new(self.path(folder)).into_iter().flatten().filter(|entry| entry.file_type().is_file());
        files.fold((0, 0), |(count, bytes), entry| (count + 1, bytes + entry.metadata().unwrap().len()))
    }
}

/// Puts a provider's executable in the plugin cache of a Pulumi home.
pub fn install_plugin(home: &Path, name: &str, version: &str, executable: &Path) {
    let folder = home.join(format!("plugins/resource-{name}-v{version}"));
    fs::create_dir_all(&folder).unwrap();
    symlink(executable, folder.join(executable.file_name().unwrap())).unwrap();
}
