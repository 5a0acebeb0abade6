//! The packages here do not use the SDK, so each builds in a moment.

use crate::Folder;

pub const COMPONENT_HEADER: &[u8] = b"\0asm\x0d\0\x01\0";

const MANIFEST: &str = "[lib]\ncrate-type = [\"cdylib\"]\n[package]\nname = \"my-app\"\nedition = \"2024\"\n";

fn package(more_manifest: &str, source: &str) -> Folder {
    Folder::with(&[("Cargo.toml", &format!("{MANIFEST}{more_manifest}")), ("src/lib.rs", source)])
}

#[test]
fn shows_progress_then_prints_the_component_and_is_silent_the_second_time() {
    let folder = package("", "");
    let first = folder.wardian(&["build"]).ok();
    assert!(first.stderr.contains("   Compiling my-app v0.0.0 (.)\n    Finished "), "{}", first.stderr);
    assert_eq!(first.stdout, "./target/wasm32-wasip2/release/my_app.wasm\n");
    assert!(folder.component(&first).starts_with(COMPONENT_HEADER));

    let second = folder.wardian(&["build", "src"]).ok();
    assert_eq!(second.stdout, first.stdout);
    // Other tests' cargos may hold the package cache's lock for a moment.
    assert!(second.stderr.is_empty() || second.stderr.contains("Blocking"), "{}", second.stderr);
}

#[test]
fn passes_on_the_warnings_of_both_cargo_and_rustc() {
    let stderr = package("colour = 1\n", "fn idle() {}").wardian(&["build"]).ok().stderr;
    assert!(stderr.contains("unused manifest key: package.colour"), "{stderr}");
    assert!(stderr.contains("warning: function `idle` is never used\n --> src/lib.rs:1:4"), "{stderr}");
}

#[test]
fn shows_rustcs_errors_once_and_without_colour() {
    let folder = package("", "pub fn port() -> u16 { \"80\" }");
    let printed = folder.wardian_with(&["build"], &[("CARGO_TERM_COLOR", "always")]);
    let error = printed.error();
    assert!(error.starts_with("the program does not compile\n\nerror[E0308]: mismatched types\n --> src/lib.rs:1:24"));
    assert!(printed.stderr.matches("E0308").count() == 1 && !printed.stderr.contains('\u{1b}'), "{}", printed.stderr);
}

#[test]
fn shows_cargos_own_errors() {
    let printed = package("[dependencies]\ngone = { path = \"gone\" }\n", "").wardian(&["build"]);
    let error = printed.error();
    assert!(error.starts_with("cargo could not build the program") && error.contains("./gone/Cargo.toml"), "{error}");
}

#[test]
fn builds_the_member_that_main_names() {
    let folder = Folder::with(&[
        ("Pulumi.yaml", "\u{feff}name: app\r\nruntime: wasm\r\nmain: infra\r\n"),
        ("Cargo.toml", "[workspace]\nmembers = [\"infra\", \"broken\"]\nresolver = \"3\"\n"),
        ("infra/Cargo.toml", &format!("\u{feff}{}", MANIFEST.replace('\n', "\r\n"))),
        ("infra/src/lib.rs", ""),
        ("broken/Cargo.toml", "[package]\nname = \"broken\"\n"),
        ("broken/src/lib.rs", "not Rust"),
    ]);
    assert!(folder.wardian(&["build"]).ok().stdout.ends_with("/my_app.wasm\n"));
}

#[test]
fn builds_the_root_package_whatever_the_default_members() {
    let folder = Folder::with(&[
        ("Cargo.toml", &format!("{MANIFEST}[workspace]\nmembers = [\"other\"]\ndefault-members = [\"other\"]\n")),
        ("src/lib.rs", ""),
        ("other/Cargo.toml", "[package]\nname = \"other\"\n"),
        ("other/src/lib.rs", ""),
    ]);
    assert!(folder.wardian(&["build"]).ok().stdout.ends_with("/my_app.wasm\n"));
}

#[test]
fn two_projects_of_one_name_in_one_target_directory_each_get_their_own_component() {
    let exporting = |name| format!("#[unsafe(no_mangle)] pub extern \"C\" fn {name}() {{}}");
    let folder = Folder::with(&[
        ("east/Cargo.toml", MANIFEST),
        ("east/src/lib.rs", &exporting("in_the_east")),
        ("west/Cargo.toml", MANIFEST),
        ("west/src/lib.rs", &exporting("in_the_west")),
    ]);
    for project in ["east", "west", "east"] {
        let component = folder.component(&folder.wardian(&["build", project]).ok());
        assert!(String::from_utf8_lossy(&component).contains(&format!("in_the_{project}")), "{project}");
    }
}

#[test]
fn a_binary_needs_no_rust() {
    let project_file = "runtime: { name: wasm, options: { binary: out/app.wasm } }";
    let folder = Folder::with(&[("Pulumi.yaml", project_file), ("out/app.wasm", "")]);
    assert_eq!(folder.wardian_with(&["build"], &[("PATH", ""), ("CARGO", "")]).ok().stdout, "./out/app.wasm\n");
}

#[test]
fn says_how_to_get_cargo() {
    let printed = package("", "").wardian_with(&["build"], &[("PATH", ""), ("CARGO", "")]);
    let error = printed.error();
    assert!(error.starts_with("cannot run `cargo`: ") && error.contains("install Rust from"), "{error}");
}

#[test]
fn says_how_to_get_the_target() {
    let printed = package("", "").wardian_with(&["build"], &[("RUSTFLAGS", "--sysroot=src")]);
    assert_eq!(printed.error(), "Rust's wasm32-wasip2 target is not installed; run `rustup target add wasm32-wasip2`");
}

#[test]
fn says_how_to_get_a_newer_toolchain() {
    let printed = package("rust-version = \"1.999\"\n", "").wardian(&["build"]);
    let error = printed.error();
    assert!(error.contains("run `rustup update`") && error.contains("requires rustc 1.999"), "{error}");
}

#[test]
fn says_when_there_is_no_project() {
    let folder = Folder::with(&[]);
    assert_eq!(
        folder.wardian(&["build"]).error(),
        "no Pulumi.yaml or Cargo.toml in . or above it; make a project with `wardian new DIR`"
    );
    assert!(folder.wardian(&["build", "gone"]).error().starts_with("cannot read gone: "));
}
