//! Machines that lack something. `tests/release` covers a machine that lacks nothing.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::Folder;

/// What the doctor prints where these scripts are the only programs.
fn examine(folder: &Folder, programs: &[(&str, &str)]) -> (bool, String) {
    let bin = folder.root.join("bin");
    let _ = fs::remove_dir_all(&bin);
    fs::create_dir(&bin).unwrap();
    for (name, script) in programs {
        fs::write(bin.join(name), format!("#!/bin/sh\n{script}\n")).unwrap();
        fs::set_permissions(bin.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let bin = bin.to_str().unwrap();
    let root = folder.root.to_str().unwrap();
    let environment = [("PATH", bin), ("PULUMI_HOME", root), ("WARDIAN_CACHE_DIR", root), ("CARGO", ""), ("RUSTC", "")];
    let printed = folder.wardian_with(&["doctor"], &environment);
    (printed.succeeded, printed.stdout)
}

#[track_caller]
fn assert_says((succeeded, printed): (bool, String), should_succeed: bool, expected: &[&str]) {
    assert!(succeeded == should_succeed && expected.iter().all(|words| printed.contains(words)), "{printed}");
}

#[test]
fn names_what_is_missing_or_old_with_help() {
    let folder = Folder::with(&[]);
    let missing = ["error    `pulumi` is not on PATH", "help: run `wardian setup`", "rustup.rs"];
    assert_says(examine(&folder, &[]), false, &missing);

    let programs = [
        ("pulumi", "echo v3.100.0"),
        ("pulumi-language-wasm", "echo pulumi-language-wasm 0.0.1"),
        ("cargo", "echo cargo 1.9.0"),
        ("rustc", "echo rustc 1.9.0"),
    ];
    let old = ["error    pulumi 3.100.0 is older", "0.0.1, and this is", "rustup update", "rustup target add", "`cc`"];
    assert_says(examine(&folder, &programs), false, &old);
}

#[test]
fn outside_a_project_no_language_is_required() {
    let folder = Folder::with(&[]);
    let plugin = concat!("echo pulumi-language-wasm ", env!("CARGO_PKG_VERSION"));
    let programs = [("pulumi", "echo v4.0.0"), ("pulumi-language-wasm", plugin)];
    let expected = ["matters only to a `rust` project", "the Node.js runtime", "the Python runtime", "Pulumi warns"];
    assert_says(examine(&folder, &programs), true, &expected);

    fs::write(folder.root.join("Pulumi.yaml"), "name: shop\nruntime: { name: wasm, options: { language: rust } }")
        .unwrap();
    assert_says(examine(&folder, &programs), false, &["error    cargo or rustc does not run\n"]);
}

#[test]
fn a_built_component_needs_no_rust_and_a_broken_project_is_named() {
    let folder = Folder::with(&[("Pulumi.yaml", "name: shop\nruntime: { name: wasm, options: { binary: a.wasm } }")]);
    let programs = [("pulumi", "echo v4.0.0"), ("pulumi-language-wasm", "echo another")];
    assert_says(examine(&folder, &programs), false, &["./a.wasm is not a file"]);
    fs::write(folder.root.join("a.wasm"), "").unwrap();
    assert_says(examine(&folder, &programs), true, &["which runs a built component"]);
    fs::write(folder.root.join("Pulumi.yaml"), "name: shop\nruntime: { name: wasm, options: { binry: a } }").unwrap();
    assert_says(examine(&folder, &programs), false, &["binry"]);
}
