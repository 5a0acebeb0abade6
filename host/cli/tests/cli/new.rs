use std::fs;

use crate::{Folder, program_target};

#[test]
fn prints_steps_that_can_be_pasted() {
    let folder = Folder::with(&[]);
    assert_eq!(
        folder.wardian(&["new", "Ada's $hop"]).ok().stdout,
        r"Made the project `ada-s-hop`, whose program is src/lib.rs. `cargo test` and `wardian check` try it.
To deploy it:

  cd 'Ada'\''s $hop'
  pulumi login --local    # unless you are logged in already
  pulumi stack init dev
  pulumi up
"
    );
    assert!(!folder.wardian(&["new", "."]).ok().stdout.contains("  cd "));
}

#[test]
fn refuses_to_overwrite() {
    let folder = Folder::with(&[("notes", "")]);
    folder.wardian(&["new", "app"]).ok();
    assert_eq!(
        folder.wardian(&["new", "app"]).error(),
        "app already holds Pulumi.yaml, Cargo.toml, src/lib.rs, sdks/wardian; choose another folder, or move that away"
    );
    assert_eq!(
        folder.wardian(&["new", "notes"]).error(),
        "notes is not a folder; choose another name, or move it away"
    );
    assert!(folder.wardian(&["new", "notes/app"]).error().starts_with("cannot write notes/app: "));
}

#[test]
fn a_fresh_clone_of_a_new_project_builds_without_warnings_inside_another_workspace() {
    let folder = Folder::with(&[("Cargo.toml", "[workspace]\n")]);
    folder.wardian(&["new", "1 fresh clone"]).ok();
    fs::remove_dir_all(folder.root.join("1 fresh clone/sdks")).unwrap();

    let printed = folder.wardian_with(&["build", "1 fresh clone"], &[("CARGO_TARGET_DIR", &program_target())]).ok();
    assert!(printed.stderr.contains("Wrote ./1 fresh clone/sdks/wardian\n"), "{}", printed.stderr);
    assert!(!printed.stderr.contains("warning"), "{}", printed.stderr);
    assert!(folder.component(&printed).starts_with(crate::build::COMPONENT_HEADER));
}
