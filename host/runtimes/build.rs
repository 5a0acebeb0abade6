//! Lists the runtimes' source files, so that a release build can embed them.
//!
//! A debug build reads them from the checkout, so that editing a runtime does not rebuild the host.

#[path = "src/listing.rs"]
mod listing;

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(embedded_sources)");
    if env::var_os("PROFILE").is_some_and(|profile| profile == "debug") {
        return Ok(());
    }
    println!("cargo::rustc-cfg=embedded_sources");
    for folder in listing::FOLDERS {
        println!("cargo::rerun-if-changed=../../{folder}");
    }

    let variable = |name| env::var_os(name).map(PathBuf::from).ok_or_else(|| io::Error::other(name));
    let files = listing::read(&variable("CARGO_MANIFEST_DIR")?.join("../.."))?;
    // The paths stay relative, because clones in different places may share one target directory.
    let mut code = format!("const VERSION: &str = {:?};\n", listing::digest(&files));
    code += "const FILES: &[(&str, &[u8])] = &[\n";
    for (name, _) in &files {
        code += &format!("({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/../../\", {name:?}))),\n");
    }
    code += "];\n";
    fs::write(variable("OUT_DIR")?.join("sources.rs"), code)
}
