use std::time::Duration;

use wardian_grants::Limits;
use wardian_sandbox::{CONTRACT_VERSION, Compiler, Defect, LoadError};

use crate::guest;

fn load(bytes: &[u8]) -> Result<(), LoadError> {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("my program.wasm");
    std::fs::write(&path, bytes).unwrap();
    Compiler::new(None).unwrap().load(&path).map(drop)
}

#[track_caller]
fn check(bytes: &[u8], expected: &str) {
    let message = load(bytes).unwrap_err().to_string();
    assert!(message.contains(&format!("my program.wasm` {expected}")), "{message}");
    assert!(message.contains("; ") && !message.contains('\n'), "one line, with help: {message}");
}

/// A guest for a contract of this version, which calls `recover` by the given name.
fn guest_for_version(version: &str, recover: &str) -> Vec<u8> {
    let text = guest::text("").replace(&format!("@{CONTRACT_VERSION}"), &format!("@{version}"));
    wat::parse_str(text.replace("\"recover\"", &format!("\"{recover}\""))).unwrap()
}

#[test]
fn the_version_that_errors_quote_is_the_contracts() {
    let package = std::path::PathBuf::from(std::env::var_os("CARGO_MANIFEST_DIR").unwrap());
    let wit = std::fs::read_to_string(package.join("../../wit/wardian.wit")).unwrap();
    assert!(wit.contains(&format!("package wardian:pulumi@{CONTRACT_VERSION};")));
}

#[test]
fn a_path_that_is_no_file() {
    let directory = tempfile::tempdir().unwrap();
    let compiler = Compiler::new(None).unwrap();
    let defect = |path: &std::path::Path| compiler.load(path).err().unwrap().defect;
    assert!(matches!(defect(&directory.path().join("gone.wasm")), Defect::Missing));
    assert!(matches!(defect(directory.path()), Defect::Directory));
    let socket = directory.path().join("socket");
    let _listener = std::os::unix::net::UnixListener::bind(&socket).unwrap();
    assert!(matches!(defect(&socket), Defect::Special));
}

#[test]
fn a_file_that_is_no_component() {
    check(b"", "is empty");
    check(b"#!/bin/sh\n", "is not WebAssembly");
    check(b"x", "is not WebAssembly");
    check(&wat::parse_str("(module)").unwrap(), "is a core WebAssembly module");
    check(b"\0asm\x0d\0\x01\0\x63\x01\0", "is not a valid component");
}

#[test]
fn a_truncated_file() {
    let whole = guest_for_version(CONTRACT_VERSION, "recover");
    for length in [1, 4, 7, 9, 11, whole.len() / 2, whole.len() - 1] {
        check(&whole[..length], "is truncated");
    }
}

#[test]
fn a_component_of_another_world() {
    check(&wat::parse_str("(component)").unwrap(), "is not a Pulumi program: it exports nothing");
    let command = r#"(component (instance $run) (export "wasi:cli/run@0.2.0" (instance $run)))"#;
    check(&wat::parse_str(command).unwrap(), "is not a Pulumi program: it exports `wasi:cli/run@0.2.0`");
}

#[test]
fn another_version_of_the_contract() {
    let newer = |version| format!("was built for wardian:pulumi@{version}, which is newer than the {CONTRACT_VERSION}");
    check(&guest_for_version("9.0.0", "recover"), &newer("9.0.0"));
    check(&guest_for_version("0.1.99", "forgive"), &newer("0.1.99"));
    check(&guest_for_version("0.0.9", "recover"), "was built for wardian:pulumi@0.0.9, which is too old");
    check(&guest_for_version(CONTRACT_VERSION, "forgive"), "does not fit the wardian:pulumi@");
}

#[test]
fn a_newer_patch_that_needs_nothing_new_loads() {
    load(&guest_for_version("0.1.99", "recover")).unwrap();
}

#[test]
fn an_import_that_is_not_provided() {
    let component = format!(
        r#"(component
            (import "acme:shell/exec" (instance (export "run" (func))))
            (instance $reactor)
            (export "wardian:pulumi/reactor@{CONTRACT_VERSION}" (instance $reactor)))"#
    );
    check(&wat::parse_str(component).unwrap(), "imports `acme:shell/exec`, which Wardian does not provide");
}

#[test]
fn size_and_compile_time_have_limits_that_name_their_options() {
    let directory = tempfile::tempdir().unwrap();
    let compiler = Compiler::new(None).unwrap();
    let path = guest::write(directory.path(), &"(drop (call $declare))".repeat(2_000));
    let load_error = |limits| compiler.load_within(&path, &limits).err().unwrap().to_string();
    let too_large = load_error(Limits { component_size: 1 << 10, ..Limits::default() });
    assert!(too_large.contains("larger than 1 KiB") && too_large.contains("`limits.component-size`"), "{too_large}");
    let too_slow = load_error(Limits { compile_time: Duration::from_millis(1), ..Limits::default() });
    assert!(too_slow.contains("longer than 1 ms") && too_slow.contains("`limits.compile-time`"), "{too_slow}");
    compiler.load(&path).unwrap();
}

#[test]
fn a_component_that_expands_without_end() {
    let twice = |name: &str| format!("(instance (instantiate {name})) (instance (instantiate {name}))");
    let nested = |depth| (0..depth).fold(String::new(), |inner, _| format!("(component {inner}) {}", twice("0")));
    let chained = (1..60).map(|n| format!("(component $c{n} {})", twice(&format!("$c{}", n - 1))));
    let chained = format!("(component $c0) {} {}", chained.collect::<String>(), twice("$c59"));
    let imported = format!(
        "(component (import \"any\" (component)) {}) (component) (instance (instantiate 0 (with \"any\" (component 1))))",
        twice("0")
    );
    for parts in [nested(60), chained, imported] {
        check(&wat::parse_str(format!("(component {parts})")).unwrap(), "instantiates its own parts so many times");
    }
    check(&wat::parse_str(format!("(component {})", nested(3))).unwrap(), "is not a Pulumi program");
}
