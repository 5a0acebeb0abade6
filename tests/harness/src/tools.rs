//! Where the pinned tools, our own executables and the checkout are.

use std::env;
use std::path::{Path, PathBuf};

/// Finds the programs that tests run. Each method panics, with the cure, if its program is not there.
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

    /// The folder of our executables. Cargo puts test binaries one level below it.
    pub(crate) fn built_folder() -> PathBuf {
        let test = env::current_exe().expect("the test binary has a path");
        test.parent().and_then(Path::parent).expect("the test binary is in a target directory").to_owned()
    }

    fn built(name: &str) -> PathBuf {
        let path = Self::built_folder().join(name);
        assert!(path.is_file(), "{} is missing: run `make test`, or `cargo build --workspace --bins`", path.display());
        path
    }
}
