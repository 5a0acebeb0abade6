//! What the code looks like.

use wardian_rust_convert::{Converted, Loader};

use crate::Folder;

fn shown(converted: &Converted) -> String {
    let files: String = converted.files.iter().map(|(path, text)| format!("---- {path}\n{text}")).collect();
    let dependencies = converted.dependencies(|package| format!("sdks/{}", package.name()));
    format!("{files}---- dependencies\n{dependencies}---- commands\n{:?}", converted.commands)
}

#[test]
fn resources_and_their_options() {
    insta::assert_snapshot!(shown(&Folder::fixture("tour").converted()));
}

#[test]
fn expressions_and_functions() {
    insta::assert_snapshot!(shown(&Folder::fixture("language").converted()));
}

#[test]
fn components_become_modules() {
    insta::assert_snapshot!(shown(&Folder::fixture("estate").converted()));
}

#[test]
fn code_to_paste_names_its_features_and_keeps_the_users_variables() {
    let mut folder = Folder::of(
        r#"package "kubernetes" { baseProviderVersion = "4.0.0" }
        resource "web-settings" "kubernetes:core/v1:ConfigMap" {
          apiVersion = "v1"
          kind = "ConfigMap"
          immutable = ["not", "what the schema says"]
          metadata = { name = "web", labels = { "app.kubernetes.io/name" = "web" } }
          options {
            parent = myNamespace
            provider = cluster
            protect = true
          }
        }"#,
    );
    let converted = wardian_rust_convert::program(&folder.folder("").unwrap(), &mut folder).unwrap();
    assert_eq!(converted.packages[0].request.version.as_deref(), Some("4.0.0"));
    insta::assert_snapshot!(converted.files["lib.rs"]);
}

#[test]
fn a_file_saved_on_windows_gives_the_same_code() {
    let unix = Folder::fixture("tour");
    let windows = Folder::of(&format!("\u{feff}{}", unix.0["main.pp"].replace('\n', "\r\n")));
    assert_eq!(windows.converted().files, unix.converted().files);
}

#[test]
fn a_template_loses_the_space_that_hcl_takes_out() {
    let cases = [
        ("<<-E\n    a\n\n      b\n    E", "= \"a\n\n  b\n\";"),
        ("<<-E\n  %{if flag}\n    a\n  %{endif}\n  E", "\"\n  a\n\""),
        ("<<E\n%{if flag~}\n  a\n%{~endif}\nE", "{ \"  a\" }"),
        ("\"a ${~flag~} b\"", "\"a{flag}b\""),
        ("\"%{if flag}a\\tb%{endif}\"", "{ \"a\\tb\" }"),
    ];
    for (template, expected) in cases {
        let code = &Folder::of(&format!("config flag bool {{}}\ntext = {template}\n")).converted().files["src/lib.rs"];
        assert!(code.contains(expected), "{code}");
    }
}

#[test]
fn what_was_not_implemented_warns_with_its_position() {
    let converted = Folder::of("output a {\n  value = notImplemented(\"cidrsubnet(..)\")\n}").converted();
    assert!(converted.files["src/lib.rs"].contains(r#"not_implemented("cidrsubnet(..)")?"#));
    assert!(crate::lines(&converted.warnings).starts_with("main.pp:2:11: "));
}
