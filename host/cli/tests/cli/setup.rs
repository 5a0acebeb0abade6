//! `wardian setup`. `tests/release` shows that Pulumi then finds the plugin.

use std::fs;
use std::path::Path;

use crate::{Folder, Printed};

const PLUGIN_LINK: &str =
    concat!(".pulumi/plugins/language-wasm-v", env!("CARGO_PKG_VERSION"), "/pulumi-language-wasm");

fn setup(folder: &Folder, path: &str, options: &[&str]) -> Printed {
    let path = folder.root.join(path);
    let environment =
        [("HOME", folder.root.to_str().unwrap()), ("PULUMI_HOME", ".pulumi"), ("PATH", path.to_str().unwrap())];
    folder.wardian_with(&[&["setup"], options].concat(), &environment)
}

#[track_caller]
fn assert_leads_to(link: &Path, target: &str) {
    assert_eq!(fs::read_link(link).unwrap(), fs::canonicalize(target).unwrap());
}

#[test]
fn links_both_executables_in_place_of_an_earlier_installs() {
    let folder = Folder::with(&[(PLUGIN_LINK, "a copy")]);
    fs::create_dir_all(folder.root.join(".local/bin")).unwrap();
    std::os::unix::fs::symlink("gone", folder.root.join(".local/bin/wardian")).unwrap();

    let printed = setup(&folder, "elsewhere", &[]).ok().stdout;
    assert!(printed.contains("Put ./.local/bin first on PATH"), "{printed}");
    assert_leads_to(&folder.root.join(".local/bin/wardian"), env!("CARGO_BIN_EXE_wardian"));
    assert_leads_to(&folder.root.join(PLUGIN_LINK), env!("CARGO_BIN_EXE_pulumi-language-wasm"));

    let again = setup(&folder, ".local/bin", &[]).ok().stdout;
    assert!(again.matches("Linked").count() == 1 && !again.contains("PATH"), "{again}");
}

#[test]
fn keeps_a_file_that_has_the_name_and_names_a_plugin_on_path() {
    let folder = Folder::with(&[("bin/wardian", "mine"), ("bin/pulumi-language-wasm", "")]);
    assert!(setup(&folder, "bin", &["--bin-dir", "bin"]).error().contains("is not a link"));
    assert_eq!(fs::read_to_string(folder.root.join("bin/wardian")).unwrap(), "mine");

    let printed = setup(&folder, "bin", &[]).ok().stdout;
    assert!(printed.contains("Take ./bin/pulumi-language-wasm off PATH"), "{printed}");
}
