//! A program of ours in a temporary folder, and the project that the real CLI converts it to.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Once;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use serde_json::json;
use wardian_harness::{Cli, Finished, Parameterization, Running, Tools};

pub struct Conversion {
    /// Its folder holds the original, and it owns the temporary folder.
    original: Cli,
    from: &'static str,
    packages: Vec<&'static str>,
}

impl Conversion {
    /// An original with no files yet, whose language is `from`.
    pub fn new(name: &str, from: &'static str) -> Self {
        static FETCHED: Once = Once::new();
        FETCHED.call_once(|| {
            // Projects are built offline, and the workspace lists every crate that one may need.
            Running::start(Command::new("cargo").arg("fetch").current_dir(Tools::checkout())).finish().assert_ok();
        });
        let mut original = Cli::for_runtime(name, json!(from));
        symlink(Tools::pinned("pulumi-converter-yaml"), original.scratch("bin/pulumi-converter-yaml")).unwrap();
        fs::create_dir(original.scratch(".cargo")).unwrap();
        let settings = Tools::checkout().join("tests/conformance/cargo-config.toml");
        fs::copy(settings, original.scratch(".cargo/config.toml")).unwrap();
        share_builds(&mut original);
        Self { original, from, packages: Vec::new() }
    }

    /// A copy of a folder in `programs`.
    pub fn of(name: &str, from: &'static str) -> Self {
        let conversion = Self::new(name, from);
        let source = Tools::checkout().join("tests/convert/programs").join(name);
        files_in(&source).iter().for_each(|file| conversion.write(file, fs::read(source.join(file)).unwrap()));
        conversion
    }

    /// Declares real providers in PCL. Their parameters hold a path of this machine.
    pub fn using<const N: usize>(mut self, packages: [&'static str; N]) -> Self {
        for package in packages {
            let Parameterization { base_name, base_version, name, version, value, .. } =
                self.original.terraform_provider(package);
            let value = BASE64_STANDARD.encode(value);
            let block = format!(
                "package {name:?} {{\n baseProviderName = {base_name:?}\n baseProviderVersion = {base_version:?}\n \
                 parameterization {{\n name = {name:?}\n version = {version:?}\n value = {value:?}\n }}\n}}\n"
            );
            self.write(format!("package-{name}.pp"), block);
        }
        self.packages.extend(packages);
        self
    }

    pub fn write(&self, file: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.original.folder().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn target(&self) -> PathBuf {
        self.original.scratch("converted")
    }

    pub fn attempt(&self, flags: &[&str]) -> Finished {
        let target = self.target();
        let arguments = ["convert", "--language", "wasm", "--from", self.from, "--out", target.to_str().unwrap()];
        self.original.run(arguments.iter().chain(flags))
    }

    /// Converts and builds, which must give no warning, and returns a stack of the new project.
    pub fn convert(&self) -> Cli {
        let converted = self.attempt(&[]).assert_ok();
        let is_warning = |line: &str| line.starts_with("warning") && !line.contains("from $PATH");
        assert!(!converted.text().lines().any(is_warning), "{converted}");
        self.stack()
    }

    /// A stack of the project in [`Conversion::target`].
    pub fn stack(&self) -> Cli {
        let mut cli = Cli::for_project(self.target());
        self.packages.iter().for_each(|package| drop(cli.terraform_provider(package)));
        share_builds(&mut cli);
        cli
    }

    /// What a person would read and keep: the project's file, its dependencies and its code.
    pub fn text(&self) -> String {
        let read = |file: &Path| fs::read_to_string(self.target().join(file)).unwrap();
        let manifest = read("Cargo.toml".as_ref());
        let dependencies = manifest.split("\n\n").find(|part| part.starts_with("[dependencies]")).unwrap();
        let mut text = format!("---- Pulumi.yaml\n{}\n---- Cargo.toml\n{dependencies}\n", read("Pulumi.yaml".as_ref()));
        for file in files_in(&self.target().join("src")).iter().map(|file| Path::new("src").join(file)) {
            text += &format!("\n---- {}\n{}", file.display(), read(&file));
        }
        text
    }
}

/// Each project has its own copy of the SDK. With the conformance suite's settings, cargo builds one for all.
fn share_builds(cli: &mut Cli) {
    cli.env("CARGO_TARGET_DIR", Tools::cache().join("converted")).env("RUSTC_BOOTSTRAP", "1");
}

/// Every file beneath a folder, by its relative path.
fn files_in(folder: &Path) -> BTreeSet<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    let below = |entry: fs::DirEntry| match entry.path().is_dir() {
        true => files_in(&entry.path()).iter().map(|file| Path::new(&entry.file_name()).join(file)).collect(),
        false => vec![entry.file_name().into()],
    };
    entries.flat_map(below).collect()
}
