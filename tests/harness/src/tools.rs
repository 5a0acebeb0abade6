//! Where the pinned tools, our own executables and the checkout are.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

/// Finds the programs that tests run. Each method panics, and says what to do, if its program is not there.
pub struct Tools;

impl Tools {
    /// The folder that `make setup` fills. Clones share it, so nothing in it may depend on a checkout.
    pub fn cache() -> PathBuf {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        variable("WARDIAN_DEV_CACHE").unwrap_or_else(|| {
            let user = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
            user.expect("set WARDIAN_DEV_CACHE or HOME, so that the tests can find their tools").join("wardian-dev")
        })
    }

    /// A tool that `make setup` builds, such as `pulumi` or `pulumi-resource-test`.
    pub fn pinned(name: &str) -> PathBuf {
        let path = Self::cache().join("bin").join(name);
        assert!(path.is_file(), "{} is missing: run `make setup`", path.display());
        path
    }

    pub fn wardian() -> PathBuf {
        Self::built("wardian")
    }

    pub fn language_plugin() -> PathBuf {
        Self::built("pulumi-language-wasm")
    }

    /// Where tests keep compiled components, so that each is compiled once for all of them.
    pub fn compile_cache() -> PathBuf {
        Self::cache().join("compiled")
    }

    /// The folder of the languages' runtimes, which `make setup` builds.
    pub fn runtimes() -> PathBuf {
        Self::cache().join("runtimes")
    }

    /// The target directory of every program that tests build, so that the SDK is built once for all of them.
    pub fn program_target() -> PathBuf {
        Self::cache().join("programs")
    }

    /// Where [`program`](crate::program) keeps what it has built.
    pub(crate) fn components() -> PathBuf {
        Self::cache().join("components")
    }

    /// The root of the checkout. It is found at run time, because clones may share one target directory.
    pub fn checkout() -> PathBuf {
        let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("run the tests through cargo"));
        let root = package.ancestors().find(|folder| folder.join("wit/wardian.wit").is_file());
        root.expect("the tests' package is inside the checkout").to_owned()
    }

    /// The folder of our executables: the one that `WARDIAN_EXECUTABLES` names, or else a fresh build's.
    pub(crate) fn built_folder() -> &'static Path {
        static FOLDER: OnceLock<PathBuf> = OnceLock::new();
        FOLDER.get_or_init(|| env::var_os("WARDIAN_EXECUTABLES").map_or_else(build_executables, PathBuf::from))
    }

    fn built(name: &str) -> PathBuf {
        let path = Self::built_folder().join(name);
        assert!(path.is_file(), "{} is missing: correct or unset WARDIAN_EXECUTABLES", path.display());
        path
    }
}

/// Builds the executables in the test's own profile, and returns their folder.
///
/// Cargo builds them for no package's tests but their own, so `cargo test -p` would otherwise run an earlier build.
fn build_executables() -> PathBuf {
    // A test binary is at TARGET/PROFILE/deps/NAME.
    let test = env::current_exe().expect("the test binary has a path");
    let folder = test.ancestors().nth(2).expect("the test binary is in a target directory");
    let profile = if folder.ends_with("debug") { "dev".as_ref() } else { folder.file_name().unwrap() };

    let mut cargo = Command::new("cargo");
    // Naming a test makes cargo choose features as `make test` does, so the two share one build of wasmtime.
    cargo.args(["build", "--quiet", "--locked", "--workspace", "--bins", "--test", "cli"]);
    cargo.arg("--profile").arg(profile).arg("--target-dir").arg(folder.parent().unwrap());
    // Cargo has set these for the test's package, and some build scripts run again whenever they change.
    for (name, _) in env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    let output = cargo.current_dir(Tools::checkout()).output().expect("cargo starts");
    assert!(output.status.success(), "cannot build the executables:\n{}", String::from_utf8_lossy(&output.stderr));
    folder.to_owned()
}
