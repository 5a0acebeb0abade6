//! Replays with an edited copy of the program, which `wardian replay` builds.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::json;
use wardian_harness::{Cli, Engine, Finished, Running, Tools, program};

use crate::case::{Case, PASSWORD};

const EDITS: &[(&str, &str)] = &[
    ("use std::hash", "// Every line moves.\n\nuse std::hash"),
    ("    match case.as_str() {", "    (0..20).for_each(|_| println!(\"a new line\"));\n    match case.as_str() {"),
    ("[80, 443]", "[80, 8443]"),
    ("it[..2]", "it[3..5]"),
    ("protect(true)", "protect(false)"),
    (r#"["a"]"#, r#"["b", "a"]"#),
    (r#"["c", "d"]"#, r#"["d"]"#),
    (r#""size", 3"#, r#""size", 4"#),
    (r#"metadata("note.txt")"#, r#"metadata("other.txt")"#),
    (r#""blue""#, r#""red""#),
    ("case.len(), 6", "case.len(), 7"),
];

/// The copy's folder. It is the only member of a copy of the workspace, so that its sites have the original's paths.
static EDITED: LazyLock<PathBuf> = LazyLock::new(|| {
    let workspace = Tools::cache().join("replay/workspace");
    let original = Tools::checkout().join("tests/programs");
    let sdk = json!(Tools::checkout().join("guest-sdk")).to_string();
    let manifest = fs::read_to_string(original.join("Cargo.toml")).unwrap();
    let members = manifest.split_inclusive(']').find(|part| part.contains("members = [")).unwrap();
    let workspace_edits = [(members, "\nresolver = \"3\"\nmembers = [\"recorded\"]"), (r#""../../guest-sdk""#, &sdk)];

    fs::create_dir_all(workspace.join("recorded/src")).unwrap();
    let files: [(&str, &[(&str, &str)]); 4] = [
        ("Cargo.toml", &workspace_edits),
        ("recorded/Cargo.toml", &[(r#""recorded""#, r#""recorded-edited""#)]),
        ("recorded/Pulumi.yaml", &[]),
        ("recorded/src/lib.rs", EDITS),
    ];
    for (file, edits) in files {
        copy_edited(&original.join(file), &workspace.join(file), edits);
    }
    fs::copy(original.join("Cargo.lock"), workspace.join("Cargo.lock")).unwrap();
    workspace.join("recorded")
});

/// Writes the copy only if it differs, so that its build in the cache is kept.
fn copy_edited(original: &Path, copy: &Path, edits: &[(&str, &str)]) {
    let mut text = fs::read_to_string(original).unwrap();
    for (old, new) in edits {
        assert_eq!(text.matches(old).count(), 1, "{old}");
        text = text.replace(old, new);
    }
    if fs::read_to_string(copy).ok().as_ref() != Some(&text) {
        fs::write(copy, text).unwrap();
    }
}

fn replay(name: &str, by_folder: bool) -> Finished {
    let mut case = Case::new(Engine::MockGrpc, name);
    case.stack.up();
    let component = program(&*EDITED);
    let cli = Cli::for_project(&*EDITED);
    let mut command = cli.command(Tools::wardian());
    command.arg("replay").arg(case.recording()).arg(if by_folder { &*EDITED } else { &component });
    Running::start(command.arg("-i").arg(case.stack.scratch("key.txt"))).finish()
}

#[test]
fn moved_lines_and_new_output_are_no_difference() {
    // The engine's reply quotes the failed transform's error, with the line that it had.
    for (name, ending) in [("order", "succeeds"), ("callbacks", "succeeds"), ("failing-callback", "fails")] {
        let replayed = replay(name, name == "order").assert_ok().stdout;
        assert!(replayed.contains("a new line") && replayed.contains(&format!("{ending}, as it did")), "{replayed}");
    }
}

#[test]
fn the_first_difference_is_named_with_its_line() {
    let differences: &[(&str, &[&str])] = &[
        ("input", &["resource `web` (test:index:Echo)", "input `value.ports[1]`", "[80, 8443]", "recorded: 443"]),
        ("secret", &["resource `web`", "input `value`", "it[3..5]", "neither value is shown"]),
        ("option", &["resource `web`", "its `protect`", "protect(false)"]),
        ("added", &["resource `b` (test:index:Echo) is not in the recording", r#"["b", "a"]"#]),
        ("removed", &["the recording has resource `c`", "it was declared at recorded/src/lib.rs:"]),
        ("export", &["output `size`", r#"stack.export("size", 4)"#, "recorded: 3", "now: 4"]),
        ("file", &["note.txt", "/other.txt", r#"fs::metadata("other.txt")"#]),
        ("answer", &["a stack transform for resource `tail`", "input `team`", r#"now: "red""#]),
        ("broken", &["the recording has resource `", "error[panic]", "case.len(), 7"]),
    ];
    for (name, expected) in differences {
        let replayed = replay(name, false);
        assert_eq!(replayed.status.code(), Some(1), "{replayed}");
        assert_eq!(replayed.stdout.matches("error[diverged]").count(), 1, "{replayed}");
        for words in *expected {
            assert!(replayed.stdout.contains(words), "{words:?} is not in {replayed}");
        }
        // These parts of the password are too short for masking to catch.
        for part in [&PASSWORD[..2], &PASSWORD[3..5]] {
            assert!(!replayed.text().contains(&format!("{part:?}")), "{replayed}");
        }
    }
}
