//! What is refused, and where the error points.

use crate::Folder;

#[test]
fn each_error_has_its_position() {
    let silo = |body: &str| format!("resource s \"farm:index:Silo\" {{\n  capacity = 1\n  {body}\n}}");
    let programs = [
        "a = [1, 2\nb = 3".into(),
        "a = b".into(),
        "a = b\nb = [a]".into(),
        "a = 1\nconfig a string {}".into(),
        "a = upper(\"x\")".into(),
        "a = split(\"x\")".into(),
        "a = \"é\" * 2".into(),
        "a = 1 / 0".into(),
        "a = [1][-1]".into(),
        "a = { b = 1, c = true }.d".into(),
        "a = [for it in 3 : it]".into(),
        "config a \"list(strings)\" {}".into(),
        "config a int { default = \"many\" }".into(),
        "variable a {}".into(),
        "resource a {}".into(),
        "resource a \"orchard:index:Tree\" {}".into(),
        "resource a \"farm:index:Barn\" {}".into(),
        "resource a \"farm:index:Silo\" {}".into(),
        "resource a \"farm:land:Field\" { gate = { width = 1 } }".into(),
        "resource a \"farm:land:Field\" { hands = \"one\" }".into(),
        silo("Label = \"x\""),
        silo("label = [\"x\"]"),
        silo("label { text = \"x\" }"),
        silo("options { protected = true }"),
        silo("options { parent = \"x\" }"),
        silo("options { ignoreChanges = [1 + 1] }"),
        silo("") + "\na = s.colour",
        "config tool string {}\nhook resource h { command = [tool] }".into(),
        "component a \"./missing\" {}".into(),
        "component a \"/etc\" {}".into(),
        "component a \".\" {}".into(),
    ];
    let shown = |program: &String| format!("{program}\n=> {}\n", Folder::of(program).errors());
    insta::assert_snapshot!(programs.iter().map(shown).collect::<String>());
}

#[test]
fn every_broken_declaration_is_reported_once_and_what_follows_from_it_is_not() {
    let folder = Folder::of("a = nothing\nb = a + 1\ncomponent c \"./web\" {}\ncomponent d \"./web\" {}\ne = c.url");
    let errors = folder.with("web/main.pp", "\noutput url { value = host }").errors();
    assert_eq!(errors, "main.pp:1:5: nothing is named `nothing`\nweb/main.pp:2:22: nothing is named `host`\n");
}

#[test]
fn a_components_inputs_are_checked() {
    let web = "config port int {}";
    let errors = |main| Folder::of(main).with("web/main.pp", web).errors();
    assert_eq!(errors("component a \"./web\" {}"), "main.pp:1:1: this component needs `port`\n");
    assert_eq!(
        errors("component a \"./web\" { host = 1 }"),
        "main.pp:1:23: this component has no input `host`: it has `port`\n"
    );
}

#[test]
fn a_byte_order_mark_is_no_column() {
    let errors = Folder::of("\u{feff}a = b\r\n").convert().unwrap_err();
    assert_eq!((errors[0].start.column, errors[0].start.byte, errors[0].end.byte), (5, 7, 8));
}
