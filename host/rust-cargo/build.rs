//! Lists the SDK's source files, so that the crate can embed them.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// What a project needs of the SDK. Its tests and tools stay behind.
const PARTS: [&str; 5] = ["README.md", "src", "macros/src", "macros/Cargo.toml", "Cargo.toml"];

fn main() -> io::Result<()> {
    let variable = |name| env::var_os(name).map(PathBuf::from).ok_or_else(|| io::Error::other(name));
    let sdk = variable("CARGO_MANIFEST_DIR")?.join("../../guest-sdk");

    let mut files = Vec::new();
    // Cargo takes a watched path that does not exist for one that always changes.
    for part in PARTS.into_iter().filter(|part| *part != "README.md" || sdk.join(part).exists()) {
        println!("cargo::rerun-if-changed=../../guest-sdk/{part}");
        list(&sdk, part.to_owned(), &mut files)?;
    }

    // The paths stay relative, because clones in different places may share one target directory.
    let entries: String = files
        .iter()
        .map(|file| {
            format!(
                "({file:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/../../guest-sdk/\", {file:?}))),\n"
            )
        })
        .collect();
    fs::write(variable("OUT_DIR")?.join("sdk_files.rs"), format!("&[\n{entries}]\n"))
}

fn list(sdk: &Path, path: String, files: &mut Vec<String>) -> io::Result<()> {
    if !sdk.join(&path).is_dir() {
        files.push(path);
        return Ok(());
    }
    let mut names =
        fs::read_dir(sdk.join(&path))?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.sort();
    for name in names.iter().filter_map(|name| name.to_str()) {
        let left_by_an_editor = name.starts_with(['.', '#']) || name.ends_with('~');
        if !left_by_an_editor {
            list(sdk, format!("{path}/{name}"), files)?;
        }
    }
    Ok(())
}
