//! Where everything is, and an environment in which nothing can reach out.

use std::ffi::OsStr;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result};
use tempfile::TempDir;
use tokio::runtime::Runtime;

use crate::engine::Engine;
use crate::meter;

/// Nothing listens on this port, so whatever gets past the offline settings fails at once.
const CLOSED_PROXY: &str = "http://127.0.0.1:1";

const SETTINGS: [(&str, &str); 12] = [
    ("PULUMI_CONFIG_PASSPHRASE", "only-for-the-benchmark"),
    ("PULUMI_SKIP_UPDATE_CHECK", "true"),
    ("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true"),
    ("PULUMI_DISABLE_REGISTRY_RESOLVE", "true"),
    // Wardian checks no types either.
    ("PULUMI_NODEJS_TRANSPILE_ONLY", "true"),
    ("CHECKPOINT_DISABLE", "1"),
    ("CARGO_NET_OFFLINE", "true"),
    ("GOPROXY", "off"),
    ("HTTP_PROXY", CLOSED_PROXY),
    ("HTTPS_PROXY", CLOSED_PROXY),
    ("NO_PROXY", "127.0.0.1,localhost"),
    ("no_proxy", "127.0.0.1,localhost"),
];

/// What the compilers need to find themselves and their caches.
const INHERITED: [&str; 10] = [
    "HOME",
    "TMPDIR",
    "XDG_CACHE_HOME",
    "CARGO_HOME",
    "RUSTUP_HOME",
    "RUSTUP_TOOLCHAIN",
    "GOROOT",
    "GOPATH",
    "GOCACHE",
    "GOMODCACHE",
];

pub struct Lab {
    pub checkout: PathBuf,
    pub cache: PathBuf,
    /// The component of `examples/scale`.
    pub scale: PathBuf,
    pub engine: Arc<Engine>,
    pub engine_address: String,
    /// Has one thread, which is the engine's.
    pub runtime: Runtime,
    scratch: TempDir,
}

impl Lab {
    pub fn prepare(checkout: PathBuf, cache: PathBuf) -> Result<Self> {
        let found = |path: PathBuf| path.canonicalize().with_context(|| format!("cannot find {}", path.display()));
        let checkout = found(checkout)?;
        let cache = found(cache)?;
        let runtime =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).thread_name("engine").enable_all().build()?;
        let engine = Arc::<Engine>::default();
        let engine_address = engine.serve(&runtime)?;
        // The space is there to catch any path that is split or passed through a shell.
        let scratch = tempfile::Builder::new().prefix("wardian bench ").tempdir()?;
        let scale = cache.join("bench/target/wasm32-wasip2/release/scale.wasm");
        let lab = Self { checkout, cache, scale, engine, engine_address, runtime, scratch };

        for folder in [lab.output(), lab.scratch("bin"), lab.scratch("backend")] {
            fs::create_dir_all(folder)?;
        }
        let ours = env::current_exe()?;
        let programs = [
            ours.with_file_name("wardian"),
            ours.with_file_name("pulumi-language-wasm"),
            lab.tool("pulumi"),
            lab.tool("pulumi-language-shim"),
            lab.cache.join("stand-ins/pulumi-language-nodejs"),
            lab.cache.join("stand-ins/pulumi-language-python"),
            lab.cache.join("twins/node/bin/node"),
        ];
        for program in programs {
            let program = found(program)?;
            symlink(&program, lab.scratch("bin").join(program.file_name().unwrap_or_default()))?;
        }
        let mut cargo = Command::new("cargo");
        cargo.args(["build", "--release", "--locked", "--target", "wasm32-wasip2", "--target-dir"]).arg(lab.target());
        meter::run(cargo.current_dir(lab.checkout.join("examples/scale")))?;
        // Wardian hashes a component for as long as it is too new for its times to be trusted.
        std::thread::sleep(Duration::from_secs(3));
        Ok(lab)
    }

    /// A program that setup.sh builds.
    pub fn tool(&self, name: &str) -> PathBuf {
        self.cache.join("bin").join(name)
    }

    /// A source file of a twin.
    pub fn twin(&self, path: &str) -> PathBuf {
        self.checkout.join("tests/bench/twins").join(path)
    }

    /// A path that is gone when the benchmark ends.
    pub fn scratch(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// The plugins of the CLI's home.
    pub fn plugins(&self) -> PathBuf {
        self.scratch("home/plugins")
    }

    /// Where CPython keeps the bytecode of the modules in a folder.
    pub fn python_bytecode_of(&self, folder: &Path) -> Result<PathBuf> {
        Ok(self.scratch("pycache").join(folder.canonicalize()?.strip_prefix("/")?))
    }

    pub fn output(&self) -> PathBuf {
        self.cache.join("bench")
    }

    fn target(&self) -> PathBuf {
        self.output().join("target")
    }

    pub fn command(&self, program: impl AsRef<OsStr>, folder: &Path) -> Result<Command> {
        let outer = env::var_os("PATH").unwrap_or_default();
        let mut command = Command::new(program);
        command
            .env_clear()
            .envs(INHERITED.iter().filter_map(|name| Some((name, env::var_os(name)?))))
            .envs(SETTINGS)
            .env("PATH", env::join_paths([self.scratch("bin")].into_iter().chain(env::split_paths(&outer)))?)
            .env("PULUMI_HOME", self.scratch("home"))
            .env("PULUMI_BACKEND_URL", format!("file://{}", self.scratch("backend").display()))
            .env("WARDIAN_CACHE_DIR", self.scratch("cache"))
            .env("WARDIAN_RUNTIMES", self.cache.join("runtimes"))
            .env("CARGO_TARGET_DIR", self.target())
            .env("PYTHONPYCACHEPREFIX", self.scratch("pycache"))
            .current_dir(folder);
        Ok(command)
    }
}
