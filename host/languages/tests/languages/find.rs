use wardian_languages::find_project;

use crate::Folder;

const WITH_OPTIONS: &str = "\
name: app
runtime:
  name: wasm
  options:
    binary: out\\app.wasm
    limits: { memory: 1 GiB }
config:
  size: { default: 3 }
";

#[track_caller]
fn check_error(project_file: &str, expected: &str) {
    let folder = Folder::with(&[("Pulumi.yaml", project_file), ("Cargo.toml", "")]);
    let message = folder.message(find_project(&folder.root).unwrap_err());
    assert!(message.contains("Pulumi.yaml") && message.contains(expected), "{message}");
}

#[test]
fn walks_up_to_the_project_file_under_any_of_its_names() {
    let yaml = "name: app\nruntime: wasm\n";
    for file in [("Pulumi.yaml", yaml), ("Pulumi.yml", yaml), ("Pulumi.json", r#"{"runtime": {"name": "wasm"}}"#)] {
        let folder = Folder::with(&[file, ("deep/down/Cargo.toml", "")]);
        let project = find_project(folder.path("deep/down")).unwrap();
        assert_eq!((project.root_directory(), project.program_directory()), (&*folder.root, &*folder.root));
    }
}

#[test]
fn reads_files_saved_on_windows() {
    let windows = format!("\u{feff}{}", WITH_OPTIONS.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [WITH_OPTIONS.as_bytes(), windows.as_bytes(), &utf16] {
        let folder = Folder::with(&[]);
        folder.write("Pulumi.yaml", bytes);
        let project = find_project(&folder.root).unwrap();
        assert_eq!(project.options().binary, Some(folder.path("out/app.wasm")));
        assert_eq!(project.options().permissions.limits[&wardian_grants::Limit::Memory], 1 << 30);
    }
}

#[test]
fn main_names_a_folder_or_a_file_in_it() {
    for main in ["infra/app", "./infra/app/", r"infra\app", "infra/app/Cargo.toml"] {
        let project_file = format!("runtime: wasm\nmain: {main}\n");
        let folder = Folder::with(&[("Pulumi.yaml", &project_file), ("infra/app/Cargo.toml", "")]);
        assert_eq!(find_project(&folder.root).unwrap().program_directory(), folder.path("infra/app"), "{main}");
    }
}

#[test]
fn a_plain_package_is_a_project_even_beneath_another_language() {
    let folder = Folder::with(&[("part/Cargo.toml", ""), ("part/src/lib.rs", "")]);
    assert_eq!(find_project(folder.path("part/src")).unwrap().root_directory(), folder.path("part"));
    folder.write("Pulumi.yaml", "runtime: nodejs\n");
    assert_eq!(find_project(folder.path("part/src")).unwrap().root_directory(), folder.path("part"));
}

#[test]
fn a_provider_or_a_policy_pack_is_a_project_of_its_own() {
    for name in ["PulumiPlugin.yaml", "PulumiPolicy.yaml"] {
        let folder = Folder::with(&[("Pulumi.yaml", "runtime: wasm\n"), ("plugin/src/lib.rs", "")]);
        folder.write(&format!("plugin/{name}"), WITH_OPTIONS);
        let project = find_project(folder.path("plugin/src")).unwrap();
        assert_eq!(project.options().binary, Some(folder.path("plugin/out/app.wasm")), "{name}");
    }
}

#[test]
fn a_bad_project_file_is_named_with_its_help() {
    check_error("", "no runtime is named; Wardian needs `runtime: wasm`");
    check_error("name: app\n", "no runtime is named");
    check_error("runtime: go\n", "the runtime is \"go\"; Wardian needs `runtime: wasm`");
    check_error("runtime:\n  name: wasm\n  binary: a.wasm\n", "`runtime.binary`; options go under `runtime.options`");
    check_error("runtime:\n  name: wasm\n  options: [a]\n", "`runtime.options` must be a map");
    check_error("runtime: {name: wasm, options: {binry: a}}", "did you mean `binary`?");
    check_error("runtime: wasm\nmain: gone\n", "`main` is \"gone\", which does not exist");
    check_error("name: app\nruntime: {name: wasm\n", "line ");
    check_error(&format!("runtime: {}", "[".repeat(100_000)), "line ");
}
