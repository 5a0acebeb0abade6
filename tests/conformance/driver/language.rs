//! The languages whose programs use Pulumi's own SDK, and so can run natively as well as in the sandbox.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use wardian_harness::Tools;

/// A language, with the tools that `setup.sh` installs for it.
pub struct Language {
    /// Its name as a Pulumi runtime.
    pub name: &'static str,
    /// What the output calls its native interpreter.
    pub interpreter: &'static str,
    /// The folder in `twins` that has that interpreter.
    twin: &'static str,
    /// The names under which `setup.sh` installs that interpreter and the packages that all projects share.
    packages: &'static [&'static str],
    /// Variables for the native interpreter.
    pub variables: &'static [(&'static str, &'static str)],
    /// The variable that names a folder for the native interpreter's compiled code.
    pub compile_cache_variable: &'static str,
}

const LANGUAGES: [Language; 2] = [
    Language {
        name: "nodejs",
        interpreter: "Node",
        twin: "node",
        packages: &["node-twin", "conformance-nodejs"],
        variables: &[("PULUMI_NODEJS_TRANSPILE_ONLY", "true")],
        compile_cache_variable: "NODE_COMPILE_CACHE",
    },
    Language {
        name: "python",
        interpreter: "CPython",
        twin: "python",
        packages: &["python-twin"],
        variables: &[],
        compile_cache_variable: "PYTHONPYCACHEPREFIX",
    },
];

impl Language {
    pub fn named(name: &str) -> Result<&'static Self> {
        let language = LANGUAGES.iter().find(|language| language.name == name);
        language.with_context(|| format!("no language is named `{name}`"))
    }

    /// The folder of its runs, which also has the packages that all its projects share.
    pub fn folder(&self) -> PathBuf {
        Tools::cache().join("conformance").join(self.name)
    }

    /// Our stand-in for Pulumi's language host.
    pub fn stand_in(&self) -> PathBuf {
        Tools::cache().join("stand-ins").join(self.stand_in_name())
    }

    /// The folder of the native interpreter's executable.
    pub fn interpreter_folder(&self) -> PathBuf {
        Tools::cache().join("twins").join(self.twin).join("bin")
    }

    /// A key that changes with any tool that a native run uses. It is made of the checksums that `setup.sh` keeps.
    pub fn pins(&self) -> Result<String> {
        let stand_in = self.stand_in_name();
        let tools = [&["pulumi-test-language", "conformance-stub", &stand_in], self.packages].concat();
        let mut checksums = Vec::new();
        for tool in tools {
            let stamp = fs::read_to_string(Tools::cache().join("stamps").join(tool));
            let stamp = stamp.with_context(|| format!("{tool} is not set up"))?;
            checksums.extend(stamp.split_whitespace().map(String::from));
        }
        Ok(checksums.join("-"))
    }

    fn stand_in_name(&self) -> String {
        format!("pulumi-language-{}", self.name)
    }
}
