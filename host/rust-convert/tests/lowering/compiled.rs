//! Whatever converts must compile, with no warning.

use wardian_rust_codegen::Layout;

use crate::workspace::{Workspace, cache};
use crate::{FARM, Folder, hostile, random};

/// `WARDIAN_CONVERT_SEEDS=100..200` tries other seeds.
fn seeds() -> std::ops::Range<u64> {
    let range = std::env::var("WARDIAN_CONVERT_SEEDS").unwrap_or("0..4".into());
    let (start, end) = range.split_once("..").expect("write the seeds as START..END");
    start.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn what_converts_compiles_without_warnings() {
    let mut workspace = Workspace::at(cache().join("convert-checked")).with_sdk();
    workspace.sdk("farm", FARM, &Layout::default());
    let fixtures = ["tour", "language", "estate"].map(|name| (name.to_owned(), Folder::fixture(name)));
    let random = seeds().map(|seed| (format!("seed{seed}"), random::valid_program(seed)));
    for (name, folder) in fixtures.into_iter().chain([("hostile".into(), hostile::program())]).chain(random) {
        let converted = folder.converted();
        let dependencies = converted.dependencies(|_| "../farm".into());
        workspace.program(&name, &format!("{dependencies}[lints.rust]\nwarnings = \"deny\"\n"), "");
        for (path, text) in converted.files {
            workspace.file(&format!("{name}/{path}"), text);
        }
    }
    workspace.write();
    let checked =
        workspace.command(env!("CARGO"), "check --quiet --keep-going --message-format short").output().unwrap();
    assert!(checked.status.success(), "in {}:\n{}", workspace.root.display(), String::from_utf8_lossy(&checked.stderr));
}
