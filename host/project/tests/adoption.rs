use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use wardian_project::{Adoption, LanguageName, ProjectFile};

fn adopt_file(path: &Path, names_language: bool) -> Result<(), String> {
    let file = ProjectFile::read(path).unwrap();
    let plan = Adoption::plan(&file, LanguageName::Nodejs, names_language).map_err(|error| error.to_string())?;
    plan.write().map_err(|error| error.to_string())
}

fn adopt(name: &str, bytes: &[u8], names_language: bool) -> Result<Vec<u8>, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, bytes).unwrap();
    adopt_file(&path, names_language)?;
    Ok(fs::read(path).unwrap())
}

/// Checks the text as it is, and as Windows saves it.
#[track_caller]
fn check(before: &str, names_language: bool, after: &str) {
    let adopted = |bytes: &[u8]| adopt("Pulumi.yaml", bytes, names_language).unwrap();
    assert_eq!(String::from_utf8(adopted(before.as_bytes())).unwrap(), after);

    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(String::from_utf8(adopted(windows(before).as_bytes())).unwrap(), windows(after));
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let utf16 = |text: &str| Vec::from_iter(windows(text).encode_utf16().flat_map(to_bytes));
        assert_eq!(adopted(&utf16(before)), utf16(after));
    }
}

#[test]
fn only_the_runtimes_name_changes() {
    for text in [
        "# runtime: nodejs\nname: nodejs\ndescription: Größe, in nodejs\nruntime:   RUNTIME  # was nodejs\nmain: nodejs",
        "runtime: 'RUNTIME'\nconfig: { size: 010, 7: .inf }\n",
        "---\n\"runtime\":\n  !!str \"RUNTIME\"\n...\n",
        "runtime: >-\n  RUNTIME\n",
        "runtime: &runtime RUNTIME\n",
        "runtime: {options: {nodeargs: -r nodejs}, name: RUNTIME}\n",
        "runtime:\n    options:\n        typescript: false # nodejs\n\n    name: RUNTIME\n",
    ] {
        check(&text.replace("RUNTIME", "nodejs"), false, &text.replace("RUNTIME", "wasm"));
    }
    check("name: &name nodejs\nruntime: *name\n", false, "name: &name nodejs\nruntime: wasm\n");
}

#[test]
fn the_language_is_added_in_the_files_own_style() {
    for (before, after) in [
        ("runtime: nodejs # Ours.\n", "runtime: { name: wasm, options: { language: nodejs } } # Ours.\n"),
        ("runtime: {name: 'nodejs'}\n", "runtime: {name: 'wasm', options: { language: nodejs }}\n"),
        ("runtime:\n   name: nodejs # Ours.\n", "runtime:\n   name: wasm # Ours.\n   options: { language: nodejs }\n"),
        ("runtime:\n  options:\n  name: nodejs\n", "runtime:\n  options:\n    language: nodejs\n  name: wasm\n"),
        ("runtime: {name: nodejs, options: {}}\n", "runtime: {name: wasm, options: { language: nodejs }}\n"),
        (
            "runtime:\n  name: nodejs\n  options: { typescript: false }\n",
            "runtime:\n  name: wasm\n  options: { language: nodejs, typescript: false }\n",
        ),
        (
            "runtime:\n  name: nodejs\n  options: # More options: {}\n# Why.\n      typescript: false\n",
            "runtime:\n  name: wasm\n  options: # More options: {}\n      language: nodejs\n# Why.\n      typescript: false\n",
        ),
        (
            "runtime: {name: nodejs, options: {language: nodejs}}\n",
            "runtime: {name: wasm, options: {language: nodejs}}\n",
        ),
    ] {
        check(before, true, after);
    }
    let json = adopt("Pulumi.json", br#"{"runtime": "nodejs"}"#, true).unwrap();
    assert_eq!(json, br#"{"runtime": { "name": "wasm", "options": { "language": "nodejs" } }}"#);
}

#[test]
fn a_change_that_would_mean_more_is_refused() {
    for (text, expected) in [
        ("runtime: &it nodejs\ndescription: *it\n", "write the runtime `wasm` there by hand"),
        ("runtime: {name: nodejs, options: {typscript: false}}", "did you mean `runtime.options.typescript`?"),
        ("runtime: {name: nodejs, options: {binary: a.wasm}}", "ignores `runtime.options.binary`"),
        ("runtime: {name: nodejs, options: {language: rust}}", "ignores `runtime.options.language`"),
    ] {
        let message = adopt("Pulumi.yaml", text.as_bytes(), false).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_link_stays_a_link_and_the_file_keeps_its_mode() {
    let folder = tempfile::tempdir().unwrap();
    let real = folder.path().join("shared.yaml");
    let link = folder.path().join("Pulumi.yaml");
    fs::write(&real, "runtime: nodejs\n").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    symlink("shared.yaml", &link).unwrap();
    adopt_file(&link, false).unwrap();
    assert!(link.is_symlink());
    assert_eq!(fs::read_to_string(&real).unwrap(), "runtime: wasm\n");
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
