//! Cargo workspaces of generated crates. They stay in the cache, and a file is written only when its bytes change, so
//! that a second run compiles nothing.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use wardian_rust_codegen::{Generated, Layout, Package, generate};

pub fn cache() -> PathBuf {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    variable("WARDIAN_DEV_CACHE").unwrap_or_else(|| {
        let user = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
        user.expect("set WARDIAN_DEV_CACHE or HOME").join("wardian-dev")
    })
}

pub fn checkout() -> PathBuf {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("run this through cargo"));
    package.ancestors().nth(2).expect("the package is in host/").to_owned()
}

pub fn kubernetes_schema() -> String {
    let path = cache().join("schemas/kubernetes.json");
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}: run `make setup`", path.display()))
}

/// The profile of a new project.
const PROFILE: &str = "[profile.release]\nopt-level = 1\ndebug = \"line-tables-only\"\nincremental = true\n";

pub struct Workspace {
    pub root: PathBuf,
    files: BTreeMap<PathBuf, Vec<u8>>,
    members: Vec<String>,
    /// Keeps out other checkouts, which share the cache.
    _lock: File,
}

impl Workspace {
    pub fn at(root: PathBuf) -> Self {
        fs::create_dir_all(&root).unwrap();
        let lock = File::create(root.with_extension("lock")).unwrap();
        lock.lock().unwrap();
        Self { root, files: BTreeMap::new(), members: Vec::new(), _lock: lock }
    }

    /// Copies the SDK in as `wardian`, as a project has it. In a fresh clone, the SDK's own files would look newer than
    /// every build.
    pub fn with_sdk(mut self) -> Self {
        let sdk = checkout().join("guest-sdk");
        for file in files_in(&sdk).unwrap() {
            self.files.insert(Path::new("wardian").join(file.strip_prefix(&sdk).unwrap()), fs::read(file).unwrap());
        }
        self
    }

    pub fn file(&mut self, path: &str, text: impl Into<Vec<u8>>) {
        self.files.insert(path.into(), text.into());
    }

    pub fn member(&mut self, folder: &str, manifest: &str) {
        self.members.push(folder.into());
        self.file(&format!("{folder}/Cargo.toml"), manifest);
    }

    pub fn sdk(&mut self, folder: &str, schema: &str, layout: &Layout) -> Generated {
        let package = Package::parse(schema).unwrap_or_else(|error| panic!("{folder}: {error}"));
        let generated = generate(&package, layout).unwrap();
        for (path, bytes) in &generated.files {
            self.file(&format!("{folder}/{path}"), bytes.clone());
        }
        self.members.push(folder.into());
        generated
    }

    /// A program for the sandbox, with `dependencies` as lines of TOML.
    pub fn program(&mut self, name: &str, dependencies: &str, source: &str) {
        let head = format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n[lib]\ncrate-type = [\"cdylib\"]\n");
        self.member(name, &format!("{head}[dependencies]\nwardian = {{ path = \"../wardian\" }}\n{dependencies}"));
        self.file(&format!("{name}/src/lib.rs"), source);
    }

    pub fn write(&mut self) {
        let manifest = format!("[workspace]\nresolver = \"3\"\nmembers = {:?}\n{PROFILE}", self.members);
        self.file("Cargo.toml", manifest);
        // The checkout's versions are downloaded already. Cargo drops the ones that it does not need.
        self.file("Cargo.lock", fs::read(checkout().join("Cargo.lock")).unwrap());
        for stale in files_in(&self.root).unwrap() {
            if !self.files.contains_key(stale.strip_prefix(&self.root).unwrap()) {
                fs::remove_file(stale).unwrap();
            }
        }
        for (path, bytes) in &self.files {
            let path = self.root.join(path);
            if fs::read(&path).ok().as_ref() != Some(bytes) {
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, bytes).unwrap();
            }
        }
    }

    pub fn target(&self) -> PathBuf {
        self.root.with_extension("target")
    }

    /// A command of cargo's, or of a program that stands in for it.
    pub fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments.split(' ')).current_dir(&self.root).env("CARGO_TARGET_DIR", self.target());
        command
            .env("CARGO_NET_OFFLINE", "true")
            .env("CARGO_TERM_COLOR", "never")
            .env("CARGO_PROFILE_DEV_DEBUG", "false");
        command
    }
}

fn files_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        files.extend(if path.is_dir() { files_in(&path)? } else { vec![path] });
    }
    Ok(files)
}
