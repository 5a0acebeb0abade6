//! `cargo test` in a program's package.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;

use wardian_harness::{Cli, Running, Tools};

use crate::{PROGRAM, assert_says, project, write};

#[test]
fn the_programs_own_tests_pass_and_need_a_host_that_is_new_enough() {
    let mut cli = project();
    let cargo_test = |cli: &Cli, filter| {
        let package = Tools::checkout().join(PROGRAM);
        Running::start(cli.command("cargo").args(["test", "--lib", filter]).current_dir(package)).finish()
    };
    assert_says(&cargo_test(&cli, ""), 0, "test result: ok. 14 passed");

    let older = cli.scratch("older");
    cli.env("WARDIAN_EXECUTABLE", &older);
    assert_says(&cargo_test(&cli, "a_stall"), 101, "help: put `wardian` on PATH, or set WARDIAN_EXECUTABLE");
    fs::write(&older, "#!/bin/sh\necho 'wardian 0.0.1, protocol 0'\n").unwrap();
    fs::set_permissions(&older, fs::Permissions::from_mode(0o755)).unwrap();
    assert_says(&cargo_test(&cli, "a_stall"), 101, "is wardian 0.0.1, protocol 0\nhelp: upgrade Wardian");
}

#[test]
fn a_fresh_clone_with_a_typed_sdk_is_tested_and_checked() {
    // At one path, each run's build takes the place of the last in the shared target directory.
    let folder = Tools::cache().join("fresh tested");
    let lock = File::create(folder.with_extension("lock")).unwrap();
    lock.lock().unwrap();
    _ = fs::remove_dir_all(&folder);
    project().wardian(&["new", folder.to_str().unwrap()]).assert_ok();

    let cli = Cli::for_project(&folder);
    let (ours, read) = (Tools::checkout().join("tests/check/typed"), |path| fs::read_to_string(path).unwrap());
    write(&cli, "schemas/cloud.json", read(ours.join("schema.json")));
    write(&cli, "src/storage.rs", read(ours.join("storage.rs")));
    // The template's own test stays as it is, and has no mocks for this module.
    let call = "    if stack.name() == \"dev\" {\n        storage::declare(&stack);\n    }\n    Ok(())";
    let program = read(folder.join("src/lib.rs")).replacen("    Ok(())", call, 1);
    write(&cli, "src/lib.rs", format!("mod storage;\n{program}"));
    let dependency = "[dependencies]\npulumi-cloud = { path = \"sdks/cloud\" }\n";
    write(&cli, "Cargo.toml", read(folder.join("Cargo.toml")).replace("[dependencies]\n", dependency));
    fs::remove_dir_all(folder.join("sdks")).unwrap();

    // The package has no plugin, and the CLI must not look for one.
    cli.run(["install", "--no-plugins"]).assert_ok();
    let tested = Running::start(cli.command("cargo").arg("test")).finish();
    assert_says(&tested, 0, "test result: ok. 2 passed");
    assert!(!tested.stderr.contains("warning"), "{tested}");
    let checked = cli.wardian(&["check"]).assert_ok();
    assert_says(&checked, 0, "providers: cloud@1.0.0\n");
    assert_says(&checked, 0, "Passed: 4 resources.");
}
