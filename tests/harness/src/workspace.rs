//! A private Pulumi installation: a home, a file backend and an environment that cannot reach out.

use std::ffi::{OsStr, OsString};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use crate::Tools;

const PASSPHRASE: &str = "only-for-tests";

/// What `pulumi stack init` wrote for [`PASSPHRASE`]. Reusing it saves each test a command and a key derivation.
pub(crate) const SALT: &str = "v1:pZxqxFDl5U0=:v1:mjJQYQpHNfO9Ph2B:Fw4+JhSuPW9JcdYqmetYfVex0CrCQA==";

/// Nothing listens on this port, so whatever gets past the offline settings fails at once.
const CLOSED_PROXY: &str = "http://127.0.0.1:1";

const SETTINGS: [(&str, &str); 14] = [
    ("PULUMI_CONFIG_PASSPHRASE", PASSPHRASE),
    ("PULUMI_SKIP_UPDATE_CHECK", "true"),
    ("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true"),
    ("PULUMI_DISABLE_REGISTRY_RESOLVE", "true"),
    ("PULUMI_DIY_BACKEND_DISABLE_CHECKPOINT_BACKUPS", "true"),
    // This shows the flag `--event-log`.
    ("PULUMI_DEBUG_COMMANDS", "true"),
    ("CHECKPOINT_DISABLE", "1"),
    ("CARGO_NET_OFFLINE", "true"),
    ("HTTP_PROXY", CLOSED_PROXY),
    ("HTTPS_PROXY", CLOSED_PROXY),
    ("http_proxy", CLOSED_PROXY),
    ("https_proxy", CLOSED_PROXY),
    ("NO_PROXY", "127.0.0.1,localhost"),
    ("no_proxy", "127.0.0.1,localhost"),
];

/// What cargo and rustup need to find themselves.
const INHERITED: [&str; 5] = ["HOME", "CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "TMPDIR"];

pub(crate) struct Workspace {
    _folder: TempDir,
    root: PathBuf,
}

impl Workspace {
    pub(crate) fn new() -> Self {
        // The space is there to catch any path that is split or passed through a shell.
        let folder = tempfile::Builder::new().prefix("wardian test ").tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        for name in ["bin", "home", "backend/.pulumi"] {
            fs::create_dir_all(root.join(name)).unwrap();
        }
        fs::write(root.join("backend/.pulumi/meta.yaml"), "version: 1\n").unwrap();
        // A link to a program that is not built dangles, which matters only to a test that runs that program.
        let ours = ["wardian", "pulumi-language-wasm"].map(|name| Tools::built_folder().join(name));
        let pinned = ["pulumi", "pulumi-resource-test", "cargo-component"];
        for program in ours.into_iter().chain(pinned.map(|name| Tools::cache().join("bin").join(name))) {
            symlink(&program, root.join("bin").join(program.file_name().unwrap())).unwrap();
        }
        Self { _folder: folder, root }
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    pub(crate) fn backend(&self) -> PathBuf {
        self.root.join("backend")
    }

    /// A search path with our executables and the pinned tools, and no Rust.
    pub(crate) fn bare_path(&self) -> OsString {
        self.root.join("bin").into()
    }

    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let outer = env::var_os("PATH").unwrap_or_default();
        let holding = |name| env::split_paths(&outer).find(|folder| folder.join(name).is_file());
        let rust = ["cargo", "rustc", "cc"].into_iter().filter_map(holding);
        let path = [self.root.join("bin")].into_iter().chain(rust).chain(["/usr/bin".into(), "/bin".into()]);

        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?))))
            .envs(SETTINGS)
            .env("PATH", env::join_paths(path).unwrap())
            .env("PULUMI_HOME", self.home())
            .env("PULUMI_BACKEND_URL", format!("file://{}", self.backend().display()))
            .env("WARDIAN_CACHE_DIR", Tools::compile_cache())
            .env("WARDIAN_RUNTIMES", Tools::runtimes())
            .env("CARGO_TARGET_DIR", Tools::program_target())
            .current_dir(&self.root);
        command
    }
}
