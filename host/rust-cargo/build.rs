//! Lists the SDK's source files, so that the crate can embed them.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// What a project needs of the SDK. The SDK's tests and tools are left out.
const PARTS: [&str; 5] = ["README.md", "src", "macros/src", "macros/Cargo.toml", "Cargo.toml"];

fn main() -> io::Result<()> {
    let variable = |name| env::var_os(name).map(PathBuf::from).ok_or_else(|| io::Error::other(name));
    let sdk = variable("CARGO_MANIFEST_DIR")?.join("../../guest-sdk");

    let mut files = Vec::new();
    for part in PARTS {
        // Cargo treats a watched path that does not exist as always changed.
        if part == "README.md" && !sdk.join(part).exists() {
            continue;
        }
        println!("cargo::rerun-if-changed=../../guest-sdk/{part}");
        list(&sdk, part.to_owned(), &mut files)?;
    }

    // The paths stay relative, because clones in different places may share one target directory.
    let mut entries = String::new();
    for file in files {
        entries += &format!(
            "({file:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/../../guest-sdk/\", {file:?}))),\n"
        );
    }
    fs::write(variable("OUT_DIR")?.join("sdk_files.rs"), format!("&[\n{entries}]\n"))
}

fn list(sdk: &Path, path: String, files: &mut Vec<String>) -> io::Result<()> {
    if !sdk.join(&path).is_dir() {
        files.push(path);
        return Ok(());
    }
    let mut names = Vec::new();
    for entry in fs::read_dir(sdk.join(&path))? {
        names.push(entry?.file_name());
    }
    names.sort();
    for name in names.iter().filter_map(|name| name.to_str()) {
        let left_by_an_editor = name.starts_with(['.', '#']) || name.ends_with('~');
        if !left_by_an_editor {
            list(sdk, format!("{path}/{name}"), files)?;
        }
    }
    Ok(())
}
