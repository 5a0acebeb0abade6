//! A project in a temporary folder. All share a target directory, so each needs a package name of its own.

use std::collections::BTreeMap;
use std::fs;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};

use wardian_harness::{Cli, Finished, Running, Tools, program};

/// Without the version, the CLI would ask GitHub for the latest.
const BRIDGE: &str = "terraform-provider@0.0.0-dev";

pub struct Project {
    cli: Cli,
    /// Owns the temporary folder.
    _outside: Cli,
}

impl Deref for Project {
    type Target = Cli;

    fn deref(&self) -> &Cli {
        &self.cli
    }
}

impl DerefMut for Project {
    fn deref_mut(&mut self) -> &mut Cli {
        &mut self.cli
    }
}

impl Project {
    /// What `wardian new` makes.
    pub fn new(name: &str) -> Self {
        Self::made(name, |outside, folder| {
            Running::start(outside.command(Tools::wardian()).arg("new").arg(folder)).finish().assert_ok();
        })
    }

    /// A copy of an example as it is committed, whatever running it has left in the checkout.
    pub fn example(name: &str) -> Self {
        Self::made(name, |_, folder| {
            let source = Tools::checkout().join("examples").join(name);
            let code = files_in(&source.join("src")).into_keys().map(|file| Path::new("src").join(file));
            for file in code.chain(["Cargo.toml".into(), "Pulumi.yaml".into()]) {
                fs::create_dir_all(folder.join(&file).parent().unwrap()).unwrap();
                fs::copy(source.join(&file), folder.join(&file)).unwrap();
            }
            // `pulumi package add` appends this key, with a path of the machine that it ran on.
            let manifest = fs::read_to_string(folder.join("Pulumi.yaml")).unwrap();
            fs::write(folder.join("Pulumi.yaml"), manifest.split("packages:\n").next().unwrap()).unwrap();
        })
    }

    fn made(name: &str, make: impl FnOnce(&Cli, &Path)) -> Self {
        // Projects are built offline, so this fetches what the SDK and the examples depend on.
        let outside = Cli::for_component("outside", &program("tests/programs/pki-untyped"));
        let folder = outside.scratch(name);
        make(&outside, &folder);
        Self { cli: Cli::for_project(&folder), _outside: outside }
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.folder().join(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.folder().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// `pulumi package add`, for one of the Terraform providers.
    pub fn add_bridged(&self, name: &str) -> Finished {
        self.run(["package", "add", BRIDGE, self.terraform_provider(name).binary.to_str().unwrap()]).assert_ok()
    }

    /// Builds the program, which must give no warning, and returns its component.
    pub fn build(&self) -> PathBuf {
        let built = self.wardian(&["build"]).assert_ok();
        assert!(!built.stderr.contains("warning"), "{built}");
        built.stdout.lines().last().unwrap().into()
    }

    /// Does for an example what `make lint` cannot, since it has no generated crates.
    pub fn lint(&self) {
        let arguments = ["clippy", "--release", "--target", "wasm32-wasip2", "--no-deps", "--", "-D", "warnings"];
        Running::start(self.command("cargo").args(arguments)).finish().assert_ok();
    }
}

/// Every file beneath a folder, by its relative path.
pub fn files_in(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = PathBuf::from(entry.file_name());
        if entry.path().is_dir() {
            files.extend(files_in(&entry.path()).into_iter().map(|(file, contents)| (name.join(file), contents)));
        } else {
            files.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    files
}

#[track_caller]
pub fn assert_same_files(folder: &Path, expected: &BTreeMap<PathBuf, Vec<u8>>) {
    let found = files_in(folder);
    let differing =
        Vec::from_iter(found.keys().chain(expected.keys()).filter(|it| found.get(*it) != expected.get(*it)));
    assert!(differing.is_empty(), "these differ in {}: {differing:?}", folder.display());
}
