//! Builds the checkout's programs into components.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, OnceLock};

use serde_json::Value as Json;

use crate::Tools;

type Build = Arc<OnceLock<Result<PathBuf, String>>>;

struct Artifact {
    component: PathBuf,
    /// Whether cargo found the component up to date, and did not build it.
    is_fresh: bool,
}

/// The component of a program in the checkout, such as `examples/hello`. It is built once in a test process.
pub fn program(folder: impl AsRef<Path>) -> PathBuf {
    static BUILDS: Mutex<BTreeMap<PathBuf, Build>> = Mutex::new(BTreeMap::new());
    let folder = Tools::checkout().join(folder);
    let once = BUILDS.lock().unwrap().entry(folder.clone()).or_default().clone();
    match once.get_or_init(|| build(&folder)) {
        Ok(component) => component.clone(),
        Err(problem) => panic!("cannot build {}:\n{problem}", folder.display()),
    }
}

/// Gives a copy, since Wardian removes a component that it has not built itself when it builds the same package.
fn build(folder: &Path) -> Result<PathBuf, String> {
    let ours = Tools::program_target().join("wardian");
    fs::create_dir_all(&ours).unwrap();
    let lock = File::options().create(true).append(true).open(ours.join("lock")).unwrap();
    lock.lock().unwrap();

    let Artifact { component, is_fresh } = run_cargo(folder)?;
    let (copies, name) = (Tools::components(), Path::new(component.file_name().unwrap()));
    // A test's own project of the same name overwrites the component, and cargo does not notice.
    if is_fresh && fs::read(&component).ok() != fs::read(copies.join(name)).ok() {
        fs::remove_file(component.with_file_name("deps").join(name)).unwrap();
        run_cargo(folder)?;
    }
    wardian_rust_cargo::write_crate(&copies, [(name, &*fs::read(&component).unwrap())]).unwrap();
    Ok(copies.join(name))
}

fn run_cargo(folder: &Path) -> Result<Artifact, String> {
    let output = Command::new("cargo")
        .args(["build", "--release", "--target", "wasm32-wasip2", "--message-format", "json-render-diagnostics"])
        .env("CARGO_TARGET_DIR", Tools::program_target())
        .current_dir(folder)
        .output()
        .map_err(|error| format!("cargo did not start: {error}"))?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into_owned());
    }
    // Cargo reports the program itself after everything that it depends on.
    let messages = String::from_utf8_lossy(&output.stdout);
    let artifact = messages.lines().rev().find_map(|line| {
        let message: Json = serde_json::from_str(line).ok()?;
        let mut files = message["filenames"].as_array()?.iter().filter_map(Json::as_str);
        let component = files.find(|file| file.ends_with(".wasm"))?.into();
        Some(Artifact { component, is_fresh: message["fresh"] == true })
    });
    artifact.ok_or_else(|| "cargo made no .wasm file: the crate's type must be `cdylib`".to_owned())
}
