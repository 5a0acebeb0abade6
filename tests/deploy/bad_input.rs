//! Bad input over a deployed stack, with the real CLI: one clear error, and nothing deleted.

use std::fs;

use wardian_harness::{Cli, program};
use wardian_sandbox::CONTRACT_VERSION;

use crate::assert_one_error;

fn deployed() -> Cli {
    let mut cli = Cli::for_component("cases", &program("tests/programs/cases"));
    cli.config("case", "endings/complete").up().assert_ok();
    cli
}

/// A component that exports a later version of the contract.
fn from_the_future() -> Vec<u8> {
    let reactor = r#"(component (instance $reactor) (export "wardian:pulumi/reactor@9.0.0" (instance $reactor)))"#;
    wat::parse_str(reactor).unwrap()
}

#[test]
fn a_file_that_is_no_program_is_named_with_its_cure() {
    let mut cli = deployed();
    let before = cli.resources();
    let whole = fs::read(program("tests/programs/cases")).unwrap();
    let other_world = r#"(component (instance $run) (export "wasi:cli/run@0.2.0" (instance $run)))"#;

    cli.option("binary", "my program.wasm");
    assert_one_error(&cli.up(), &["my program.wasm", "Pulumi.yaml", "correct the"]);
    for (content, words) in [
        (Vec::new(), ["is empty", "build or copy it again"]),
        (whole[..whole.len() / 2].to_vec(), ["is truncated", "build or copy it again"]),
        (wat::parse_str("(module)").unwrap(), ["core WebAssembly module", "--target wasm32-wasip2"]),
        (wat::parse_str(other_world).unwrap(), ["`wasi:cli/run@0.2.0`", "#[wardian::main]"]),
        (from_the_future(), [CONTRACT_VERSION, "upgrade Wardian"]),
    ] {
        fs::write(cli.folder().join("my program.wasm"), content).unwrap();
        assert_one_error(cli.up().assert_says("my program.wasm"), &words);
    }
    assert_eq!(cli.resources(), before);
}

#[test]
fn an_unknown_runtime_option_is_named_with_the_one_that_was_meant() {
    let mut cli = deployed();
    cli.option("allow-incomplet", true);
    assert_one_error(&cli.up(), &["allow-incomplet`", "Pulumi.yaml", "`allow-incomplete`"]);
    assert_eq!(cli.resources().len(), 3);
}

#[test]
fn a_missing_provider_plugin_is_not_blamed_on_the_resources_that_wait() {
    let mut cli = deployed();
    let outcome = cli.config("case", "endings/no-plugin").up();
    outcome.assert_failed().assert_says("no resource plugin").assert_never_says("context canceled");
    assert!(outcome.text.matches("error: [").count() <= 1, "{outcome}");
    assert_eq!(cli.resources().len(), 3);
}

#[test]
fn a_corrupt_compile_cache_heals() {
    let mut cli = Cli::for_component("hello", &program("examples/hello"));
    let cache = cli.scratch("cache");
    cli.env("WARDIAN_CACHE_DIR", &cache).up().assert_ok();
    let files = fs::read_dir(&cache).unwrap().map(|entry| entry.unwrap().path());
    let entries =
        files.flat_map(|path| fs::read_dir(&path).map_or(vec![path], |it| it.map(|it| it.unwrap().path()).collect()));
    let [entry] = &entries.filter(|path| path.extension().is_some_and(|it| it == "cwasm")).collect::<Vec<_>>()[..]
    else {
        panic!("{} does not hold one entry", cache.display());
    };

    let sound = fs::read(entry).unwrap();
    let mut corrupt = sound.clone();
    corrupt[sound.len() / 4..sound.len() / 2].fill(0xcc);
    fs::write(entry, &corrupt).unwrap();
    cli.up().assert_ok().assert_changes(&[]).assert_never_says("error");
    assert!(fs::read(entry).unwrap() == sound, "the entry was not written again");
}
