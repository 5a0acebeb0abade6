use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use wardian_project::{Language, Project};
use wardian_rust_cargo::{CargoProject, LinkedCrate, Rust};

use crate::Folder;

const HEAD: &str = "[package]\nname = \"app\"\n\n";
const SDK: &str = "wardian = { path = \"sdks/wardian\" }\n";
const CRATE: &str = "[package]\nname = \"pulumi-dns\"\n\n[dependencies]\nwardian = { path = \"../wardian\" }\n";
const RECORD: &str = r#"{"format":1,"name":"dns","version":"1.0.0"}"#;

/// Links `sdks/dns` as the CLI asks for it: with the root as the program's folder.
fn link(folder: &Folder, root: &str) -> Result<LinkedCrate, String> {
    let project = Project::open(folder.path(root), ".", &Default::default()).unwrap();
    CargoProject(&project).link(Path::new("sdks/dns")).map_err(|error| folder.message(error))
}

/// Linking turns `before` into `after`, however the file was saved, and linking again changes nothing.
#[track_caller]
fn check(before: &str, after: &str) {
    let forms: [fn(&str) -> String; 3] =
        [str::to_owned, |text| text.replace('\n', "\r\n"), |text| format!("\u{feff}{}", text.replace('\n', "\r\n"))];
    for form in forms {
        let folder = Folder::with(&[("Cargo.toml", &form(&[HEAD, before].concat())), ("sdks/dns/Cargo.toml", CRATE)]);
        link(&folder, ".").unwrap();
        assert_eq!(folder.read("Cargo.toml"), form(&[HEAD, after].concat()));
        assert!(link(&folder, ".").unwrap().was_present);
        assert_eq!(folder.read("Cargo.toml"), form(&[HEAD, after].concat()));
        assert_eq!(folder.read("sdks/dns/Cargo.toml"), CRATE);
    }
}

#[test]
fn a_new_dependency_is_one_more_line() {
    let added = "pulumi-dns = { path = \"sdks/dns\" }\n";
    let top = format!("[dependencies] # ours\n# Why.\n{SDK}a   = '1' # old\n");
    let rest = "\n# Fast.\n[profile.release]\n";
    check(&format!("{top}{rest}"), &format!("{top}{added}{rest}"));
    check(&format!("[dependencies]\n{}", SDK.trim_end()), &format!("[dependencies]\n{SDK}{added}"));
    check(&format!("[dependencies]\n{SDK}\n[workspace]"), &format!("[dependencies]\n{SDK}{added}\n[workspace]"));
    check("[lib]\n", &format!("[lib]\n\n[dependencies]\n{added}{SDK}"));
    let long = "[dependencies.wardian]\npath = \"sdks/wardian\"\n";
    check(long, &format!("[dependencies]\n{added}\n{long}"));
}

#[test]
fn an_entry_that_is_there_keeps_what_the_user_chose() {
    let with = |entry: &str| format!("[dependencies]\n{SDK}{entry}\n");
    for (before, after) in [
        (
            r#"pulumi-dns = {path="./sdks/dns/",features=["zone"]}"#,
            r#"pulumi-dns = {path="./sdks/dns/",features=["zone"]}"#,
        ),
        (r#"pulumi-dns  = "1" # why"#, r#"pulumi-dns  = { path = "sdks/dns" } # why"#),
        (r#"dns = {package="pulumi-dns", path="old"} # why"#, r#"dns = {package="pulumi-dns", path="sdks/dns"} # why"#),
        (
            r#"pulumi-dns = { git = "x", rev = "1", features = ["zone"] } # why"#,
            r#"pulumi-dns = { features = ["zone"], path = "sdks/dns" } # why"#,
        ),
        (
            "pulumi-dns.path = 'old'\npulumi-dns.optional = true",
            "pulumi-dns.path = \"sdks/dns\"\npulumi-dns.optional = true",
        ),
        (
            "[target.'cfg(wasm)'.dependencies.pulumi-dns]\npath = 'old' # why\nfeatures = [\n  'zone', # ours\n]",
            "[target.'cfg(wasm)'.dependencies.pulumi-dns]\npath = \"sdks/dns\" # why\nfeatures = [\n  'zone', # ours\n]",
        ),
    ] {
        check(&with(before), &with(after));
    }
}

#[test]
fn the_file_keeps_its_mixed_line_ends_its_mode_and_its_link() {
    let before = format!("[package]\r\nname = \"app\"\n[dependencies]\r\n{SDK}[lib]\n");
    let folder = Folder::with(&[("real.toml", &before), ("sdks/dns/Cargo.toml", CRATE)]);
    symlink("real.toml", folder.path("Cargo.toml")).unwrap();
    fs::set_permissions(folder.path("real.toml"), PermissionsExt::from_mode(0o640)).unwrap();
    link(&folder, ".").unwrap();
    assert_eq!(folder.read("real.toml"), before.replace("[lib]", "pulumi-dns = { path = \"sdks/dns\" }\r\n[lib]"));
    assert_eq!(folder.path("real.toml").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn members_of_a_workspace_share_one_crate_and_one_sdk() {
    let workspace = format!("[workspace]\nmembers = [\"a\", \"b\"]\n\n[workspace.dependencies]\n{SDK}");
    let member = format!("{HEAD}[dependencies]\nwardian.workspace = true\n");
    let folder = Folder::with(&[("Cargo.toml", &workspace)]);
    for name in ["a", "b"] {
        folder.write(&format!("{name}/Cargo.toml"), &member);
        folder.write(&format!("{name}/sdks/dns/Cargo.toml"), CRATE);
        folder.write(&format!("{name}/sdks/dns/wardian-package.json"), RECORD);
        assert!(!link(&folder, name).unwrap().was_present);
        assert_eq!(folder.read("Cargo.toml"), format!("{workspace}pulumi-dns = {{ path = \"a/sdks/dns\" }}\n"));
        assert_eq!(
            folder.read(&format!("{name}/Cargo.toml")),
            format!("{member}pulumi-dns = {{ workspace = true }}\n")
        );
    }
    assert_eq!(folder.read("a/sdks/dns/Cargo.toml"), CRATE.replace("../wardian", "../../../sdks/wardian"));

    // The version that was added last is the workspace's.
    folder.write("b/sdks/dns/wardian-package.json", RECORD.replace("1.0.0", "2.0.0"));
    assert!(link(&folder, "b").unwrap().was_present);
    assert_eq!(folder.read("Cargo.toml"), format!("{workspace}pulumi-dns = {{ path = \"b/sdks/dns\" }}\n"));
}

#[test]
fn the_program_is_where_main_says_and_its_sdk_may_be_anywhere() {
    let manifest = format!("{HEAD}[dependencies]\nwardian = {{ git = \"x\", tag = \"v1\", features = [] }}\n");
    let folder = Folder::with(&[
        ("Pulumi.yaml", "name: app\nruntime: wasm\nmain: infra\n"),
        ("infra/Cargo.toml", &manifest),
        ("sdks/dns/Cargo.toml", CRATE),
    ]);
    link(&folder, ".").unwrap();
    assert_eq!(folder.read("infra/Cargo.toml"), format!("{manifest}pulumi-dns = {{ path = \"../sdks/dns\" }}\n"));
    assert!(folder.read("sdks/dns/Cargo.toml").contains("wardian = { git = \"x\", tag = \"v1\" }\n"));
}

#[test]
fn a_manifest_that_cannot_take_the_crate_is_left_as_it_was() {
    for (manifest, expected) in [
        (format!("{HEAD}[dependencies\n"), "./Cargo.toml: TOML parse error at line 4"),
        (format!("dependencies = 1\n{HEAD}"), "./Cargo.toml: `dependencies` must be a table"),
        (
            format!("{HEAD}[dependencies]\npulumi-dns = {{ package = \"other\", version = \"1\" }}\n"),
            "./Cargo.toml has a dependency `pulumi-dns` that is another crate; rename that one",
        ),
    ] {
        let folder = Folder::with(&[("Cargo.toml", &manifest), ("sdks/dns/Cargo.toml", CRATE)]);
        let message = link(&folder, ".").unwrap_err();
        assert!(message.starts_with(expected), "{message}");
        assert_eq!(folder.read("Cargo.toml"), manifest);
    }
}

#[tokio::test]
async fn a_build_names_a_generated_crate_that_is_absent() {
    let folder = Folder::with(&[("Cargo.toml", &format!("{HEAD}[dependencies]\npulumi-dns.path = \"sdks/dns\"\n"))]);
    let message = folder.message(Rust.build(&crate::find(&folder.root), &mut drop).await.unwrap_err());
    assert!(
        message.starts_with("./sdks/dns is absent, and the program depends on it; run `pulumi install`"),
        "{message}"
    );
}
