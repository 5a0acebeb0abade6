//! A project from `wardian new`, through its life.

use std::fs;
use std::path::{Path, PathBuf};

use wardian_harness::{Cli, Finished, Running, Tools, program};

use crate::{assert_one_error, fetch_dependencies};

const CREATED: [&str; 3] = ["create audience", "create greeting", "create token"];

fn run(cli: &Cli, program: impl AsRef<Path>, arguments: &[&str]) -> Finished {
    Running::start(cli.command(program.as_ref()).args(arguments)).finish().assert_ok()
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

#[test]
fn a_new_project_deploys_as_it_is_and_survives_its_users_mistakes() {
    fetch_dependencies();
    let outside = Cli::for_component("outside", &program("examples/hello"));
    let folder = outside.scratch("my projects/Corner Shop");
    run(&outside, Tools::wardian(), &["new", folder.to_str().unwrap()]);
    let mut cli = Cli::for_project(&folder);
    // In the shared target directory, each run would leave one more build of the SDK behind.
    cli.env("CARGO_TARGET_DIR", folder.with_file_name("target"));

    let first = cli.up();
    first.assert_ok().assert_changes(&CREATED).assert_never_says("warning: unused");
    assert!(first.console.contains("Compiling corner-shop"), "{first}");
    assert_eq!(cli.outputs()["greeting"], "Hello, world!");
    let checkout = Tools::checkout();
    for file in files_in(&folder) {
        let text = fs::read_to_string(&file).unwrap();
        assert!(!text.contains(checkout.to_str().unwrap()), "{} names the checkout", file.display());
    }
    let built = run(&cli, Tools::wardian(), &["build"]);
    assert!(fs::read(built.stdout.lines().last().unwrap()).unwrap().starts_with(b"\0asm"));

    let source = folder.join("src/lib.rs");
    let original = fs::read_to_string(&source).unwrap();
    fs::write(&source, format!("{original}\npub fn port() -> u16 {{ \"80\" }}\n")).unwrap();
    let broken = cli.run(["up", "--yes"]);
    assert!(!broken.succeeded() && broken.text().contains("expected `u16`, found `&str`"), "{broken}");
    assert_eq!(broken.text().matches("error[E0308]: mismatched types").count(), 1, "{broken}");
    fs::write(&source, original).unwrap();

    let sdk = files_in(&folder.join("sdks")).len();
    fs::remove_dir_all(folder.join("sdks")).unwrap();
    cli.run(["install"]).assert_ok();
    assert_eq!(files_in(&folder.join("sdks")).len(), sdk);
    cli.up().assert_ok().assert_changes(&[]);
    cli.config("name", "Ada").up().assert_ok();
    assert_eq!(cli.outputs()["greeting"], "Hello, Ada!");

    // An empty sysroot is what a toolchain without the target looks like.
    cli.env("CARGO_TARGET_WASM32_WASIP2_RUSTFLAGS", "--sysroot=/dev/null");
    assert_one_error(&cli.up(), &["run `rustup target add wasm32-wasip2`"]);
    assert_one_error(&cli.without_rust().up(), &["cannot run `cargo`", "option `binary`"]);
    assert_eq!(cli.resources().len(), 3);
}

#[test]
fn cargo_component_and_plain_cargo_build_the_same_program() {
    fetch_dependencies();
    let mut cli = Cli::for_component("hello", &program("examples/hello"));
    cli.up().assert_ok();
    let deployed = cli.outputs();

    let version = run(&cli, "cargo", &["component", "--version"]);
    assert!(version.stdout.contains("0.21.1"), "{version}");
    let mut build = cli.command("cargo");
    build.args(["component", "build", "--release"]).current_dir(Tools::checkout().join("examples/hello"));
    Running::start(&mut build).finish().assert_ok();

    cli.option("binary", Tools::program_target().join("wasm32-wasip1/release/hello.wasm").to_str());
    cli.up().assert_ok().assert_changes(&[]);
    assert_eq!((&deployed["greeting"], cli.outputs()), (&"Hello, world!".into(), deployed.clone()));
}

#[test]
fn what_cargo_component_builds_sees_a_withheld_variable_and_keeps_its_hash_order() {
    let mut cli = Cli::for_component("model", &program("tests/programs/model"));
    let mut build = cli.command("cargo");
    build.args(["component", "build", "--release"]).current_dir(Tools::checkout().join("tests/programs/model"));
    Running::start(&mut build).finish().assert_ok();
    cli.option("binary", Tools::program_target().join("wasm32-wasip1/release/model.wasm").to_str());

    cli.config("case", "values::hashed").up().assert_ok();
    cli.config("stage", 2).up().assert_ok().assert_changes(&[]);
    cli.config("case", "surroundings::variable").config("variant", "var").env("WITH_DB", "1");
    assert_one_error(&cli.up(), &["[denied]", "WITH_DB"]);
}
