//! The scripts in `tests/service` that run on Node.js.

use std::os::unix::fs::symlink;
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;
use wardian_harness::{Finished, Running, Tools};

pub struct Script {
    pub process: Running,
    _folder: TempDir,
}

impl Script {
    /// Node finds packages beside a script, so the scripts of `set` run from a folder that links to that set's packages.
    pub fn start(set: &str, arguments: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for entry in fs::read_dir(Tools::checkout().join("tests/service").join(set)).unwrap().map(Result::unwrap) {
            if entry.path().extension().is_some_and(|extension| extension == "mjs") {
                fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
            }
        }
        let packages = Tools::cache().join("node-packages").join(set).join("node_modules");
        symlink(packages, folder.path().join("node_modules")).unwrap();
        let mut node = Command::new(Tools::cache().join("twins/node/bin/node"));
        node.env_clear().env("HOME", folder.path());
        node.envs(env::vars_os().filter(|(name, _)| name == "PATH" || name == "WARDIAN_SCREENSHOTS"));
        Self { process: Running::start(node.args(arguments).current_dir(&folder)), _folder: folder }
    }

    /// Starts a scene of `console/scenes.mjs` in headless Chromium.
    pub fn in_browser(scene: &str, url: &str, arguments: &[&str]) -> Self {
        Self::start("console", &[&["scenes.mjs", scene, url], arguments].concat())
    }

    pub fn finish(self) -> Finished {
        self.process.finish()
    }
}
