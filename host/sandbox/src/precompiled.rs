//! Machine code that is installed with the executables, so that a first run need not compile a language's runtime.
//!
//! Each [`code_file`] has its component's digest as its name and its key. It is looked for only beside the executable,
//! and so is trusted as far as the executable is.

use std::path::{Path, PathBuf};
use std::{env, fs};

use wardian_atomic_file::Readers;
use wasmtime::Engine;
use wasmtime::component::Component;

use crate::code_file;
use crate::compiler::engine_config;

/// Where `make install` and the two archives put the files, from the executable's folder.
const BESIDE_THE_EXECUTABLE: [&str; 2] = ["../lib/wardian/compiled", "compiled"];

#[derive(Debug, thiserror::Error)]
#[error("cannot precompile {}: {problem}", component.display())]
pub struct PrecompileError {
    component: PathBuf,
    problem: String,
}

/// The installed code of the component with this digest, if it is intact and this processor can run it.
pub(crate) fn find(engine: &Engine, digest: &blake3::Hash) -> Option<Component> {
    let executable = env::current_exe().and_then(fs::canonicalize).ok()?;
    let mut folders = BESIDE_THE_EXECUTABLE.iter().map(|folder| executable.with_file_name(folder));
    folders.find_map(|folder| load(engine, &folder, digest))
}

/// Writes a component's code to a folder, unless it is there already, and returns the file's path.
pub fn precompile(component: &Path, folder: &Path) -> Result<PathBuf, PrecompileError> {
    let failed = |error| PrecompileError { component: component.to_owned(), problem: format!("{error:#}") };
    compile_into(component, folder).map_err(failed)
}

fn compile_into(component: &Path, folder: &Path) -> wasmtime::Result<PathBuf> {
    let bytes = fs::read(component)?;
    let digest = blake3::hash(&bytes);
    let path = path_in(folder, &digest);
    if load(&Engine::new(&engine_config())?, folder, &digest).is_none() {
        let code = portable_engine()?.precompile_component(&bytes)?;
        fs::create_dir_all(folder)?;
        code_file::write(&path, &digest, &code, Readers::Usual)?;
    }
    Ok(path)
}

/// Compiles for this system, without the features that only this machine's processor may have.
fn portable_engine() -> wasmtime::Result<Engine> {
    let mut config = engine_config();
    // Naming a target turns off the detection of the processor's features.
    config.target(&target_lexicon::HOST.to_string())?;
    if cfg!(target_arch = "x86_64") {
        #[expect(unsafe_code, reason = "a flag may allow instructions that the processor lacks")]
        // SAFETY: This engine runs nothing, and wasmtime loads the code only on a processor that has these features.
        unsafe {
            config.cranelift_flag_enable("x86-64-v3")
        };
    }
    Engine::new(&config)
}

fn load(engine: &Engine, folder: &Path, digest: &blake3::Hash) -> Option<Component> {
    let file = fs::read(path_in(folder, digest)).ok()?;
    let length = code_file::verify(file.as_slice(), file.len() as u64, digest)?;
    let code = &file[..length as usize];
    #[expect(unsafe_code, reason = "wasmtime cannot validate machine code")]
    // SAFETY: The file is part of the installation, and its checksum has shown that it is what `precompile` wrote for
    // this component. wasmtime refuses the code of another version or configuration.
    let component = unsafe { Component::deserialize(engine, code) };
    component.ok()
}

fn path_in(folder: &Path, digest: &blake3::Hash) -> PathBuf {
    folder.join(format!("{digest}.cwasm"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_loads_only_while_it_is_intact_and_of_its_component() {
        let folder = tempfile::tempdir().unwrap();
        let component = folder.path().join("a.wasm");
        let bytes = wat::parse_str("(component (core module (func (export \"a\"))))").unwrap();
        fs::write(&component, &bytes).unwrap();
        let digest = blake3::hash(&bytes);
        let engine = Engine::new(&engine_config()).unwrap();
        let loads = |digest| load(&engine, folder.path(), digest).is_some();

        let file = precompile(&component, folder.path()).unwrap();
        assert!(loads(&digest));

        let other = blake3::hash(b"another component");
        fs::copy(&file, path_in(folder.path(), &other)).unwrap();
        assert!(!loads(&other));

        let mut damaged = fs::read(&file).unwrap();
        let middle = damaged.len() / 2;
        damaged[middle] ^= 1;
        fs::write(&file, damaged).unwrap();
        assert!(!loads(&digest));
        precompile(&component, folder.path()).unwrap();
        assert!(loads(&digest));
    }
}
