//! The component that misbehaves.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use tempfile::NamedTempFile;
use wardian_harness::{Tools, program};
use wardian_sandbox::Compiler;

pub const FOLDER: &str = "tests/programs/hostile";

/// The component with its debug sections renamed. An unoptimised wasmtime takes a third of a second over each backtrace
/// that has source lines, and the tables have over a hundred.
pub static WITHOUT_LINES: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut bytes = fs::read(program(FOLDER)).unwrap();
    let names =
        Vec::from_iter((0..bytes.len()).filter(|at| bytes[*at] == b'.' && bytes[*at..].starts_with(b".debug_")));
    names.into_iter().for_each(|at| bytes[at] = b'_');
    let (draft, path) = (NamedTempFile::new_in(Tools::cache()).unwrap(), Tools::cache().join("hostile.wasm"));
    fs::write(&draft, bytes).unwrap();
    draft.persist(&path).unwrap();
    // Otherwise each test's plugin would compile it at once.
    Compiler::new(Some(Tools::compile_cache())).unwrap().load(&path).unwrap();
    path
});
