//! Text stays text, and size and depth get an error.

use crate::Folder;

/// Each piece would end a literal, a format or a comment, or is refused by the compiler, if it were copied as it is.
const TEXT: &str = r#"\"); compile_error!(\"out\"); {x} }{ \\ */ \r \u0001crate::x\u0002 \u202e \u001b[2J\n\n"#;

/// A program with hostile text everywhere. The tests in `compiled` show that none of the text became code.
pub fn program() -> Folder {
    let main = format!(
        r#"
/// A doc comment here would be a warning.
//! */ compile_error!("out"); {reversal}
config "{TEXT}" string {{
  description = "{TEXT}"
}}
self = "{TEXT}"
Self = "${{self}}{TEXT}"
combine = {{ "{TEXT}" = 1, "type" = "", "" = [Self] }}
getWeather = invoke("farm:index:getWeather", {{ county = combine[""][0] }})
stack = invoke("farm:index:getWeather", {{ county = "${{stack()}}{TEXT}${{getWeather.summary}}" }})
resource "o" "farm:land:Field" {{
  __logicalName = "{TEXT}"
  options {{
    range = 2
    ignoreChanges = [tags["{TEXT}"]]
  }}
  tags = {{ "{TEXT}" = stack.summary == getWeather.summary }}
}}
component "a" "./std" {{
  options {{ parent = o[0] }}
  name = "{TEXT}"
}}
component "b" "./\"); é" {{}}
component "c" "./lib" {{}}
output "{TEXT}" {{ value = [a.component, b, c] }}
"#,
        reversal = '\u{202e}'
    );
    let inner = format!("config name string {{ description = \"{TEXT}\" }}\noutput component {{ value = name }}");
    Folder::of(&main).with("std/main.pp", &inner).with("\"); é/main.pp", "").with("lib/main.pp", "")
}

#[test]
fn no_file_has_a_control_character_or_a_strange_name() {
    for (path, text) in program().converted().files {
        assert!(path.strip_prefix("src/").unwrap().chars().all(|it| it.is_ascii_alphanumeric() || "_.".contains(it)));
        assert!(text.chars().all(|it| it == '\n' || !it.is_control() && it != '\u{202e}'), "{text}");
    }
}

#[test]
fn a_message_is_one_short_line() {
    let errors = Folder::of(&format!("resource a \"farm:index:{TEXT}{}\" {{}}", "x".repeat(5000))).errors();
    assert!(errors.len() < 1100 && !errors.trim_end().contains(char::is_control), "{errors}");
}

#[test]
fn what_is_too_deep_is_refused() {
    let nested = |open: &str, close: &str| format!("a = {}1{}", open.repeat(50_000), close.repeat(50_000));
    let chained = |step: fn(usize) -> String| (0..200).map(step).collect::<String>() + "v0 = 1";
    let programs = [
        nested("[", "]"),
        nested("(", ")"),
        nested("{a=", "}"),
        nested("\"${", "}\""),
        nested("!", ""),
        nested("1 + ", ""),
        nested("true ? 1 : ", ""),
        nested("", "[*].b"),
        nested("max(", ")"),
        format!("a = try({}1)", "1, ".repeat(1000)),
        "a {\n".repeat(50_000),
        chained(|n| format!("v{} = [v{n}]\n", n + 1)),
        chained(|n| format!("v{} = {{ a = v{n}, b = v{n}, c = \"\" }}\n", n + 1)),
    ];
    for program in programs {
        assert!(Folder::of(&program).errors().starts_with("main.pp:"), "{}", &program[..30]);
    }
    let mut folders = Folder::default();
    for depth in 0..40 {
        folders = folders.with(&("a/".repeat(depth) + "main.pp"), "component a \"./a\" {}");
    }
    assert!(folders.errors().contains("components nest more than 32 deep"));
}

#[test]
fn the_deepest_that_is_allowed_converts() {
    let steps = "[0]".repeat(30);
    let deep = (0..30).fold("any".to_owned(), |inner, _| format!("[for it in {inner} : it]{steps}"));
    let sum = vec!["any"; 128].join(" + ");
    let chain: String = (0..5000).map(|n| format!("v{n} = v{}\n", n + 1)).collect();
    let converted = Folder::of(&format!("config any {{}}\na = {deep}\nb = {sum}\n{chain}v5000 = 1")).converted();
    assert!(converted.files["src/lib.rs"].contains("let v1 = v2;"));
}
