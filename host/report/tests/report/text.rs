use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use wardian_report::{Code, Renderer, Report, Severity, Style};

use crate::{check, site};

const PROGRAM: &str = r#"fn main() {
    let (address, set_address) = Output::<String>::deferred();
    one();
    two();
    let record = Record::new("www").value(address).create();
}
"#;

fn never_resolved() -> Report {
    Report::error(Code::NeverResolved, "resource `www` was never registered", "call `set` on every path")
        .label(&site("src/lib.rs", 5, 18), "input `value` waits for it")
        .label(&site("src/lib.rs", 2, 34), "this value was never set")
        .note("the delete phase did not run")
}

fn with_source(report: &Report, source: &str) -> String {
    Renderer::new(Style::Plain).sources(&|file| (file != "gone.rs").then(|| source.to_owned())).render(report)
}

#[test]
fn shows_source_lines_as_rustc_does() {
    let expected = r#"
error[never-resolved]: resource `www` was never registered
 --> src/lib.rs:5:18
  |
2 |     let (address, set_address) = Output::<String>::deferred();
  |                                  ---------------------------- this value was never set
...
5 |     let record = Record::new("www").value(address).create();
  |                  ^^^^^^^^^^^^^^^^^^ input `value` waits for it
  |
  = note: the delete phase did not run
  = help: call `set` on every path"#;
    check(&with_source(&never_resolved(), PROGRAM), expected);
    check(&with_source(&never_resolved(), &format!("\u{feff}{}", PROGRAM.replace('\n', "\r\n"))), expected);
}

#[test]
fn gives_places_when_the_source_is_missing_or_has_changed() {
    let expected = "
error[never-resolved]: resource `www` was never registered
--> src/lib.rs:5:18: input `value` waits for it
::: src/lib.rs:2:34: this value was never set
 |
 = note: the delete phase did not run
 = help: call `set` on every path";
    check(&Renderer::new(Style::Plain).render(&never_resolved()), expected);
    check(&with_source(&never_resolved(), "short\nlines\n"), expected);
}

#[test]
fn spans_files_and_counts_columns_in_characters() {
    let report = Report::error(Code::Cycle, "a loop", "")
        .label(&site("a.rs", 1, 10), "first")
        .label(&site("gone.rs", 7, 0), "second")
        .label(&site("b.rs", 1, 0), "third");
    check(
        &with_source(&report, "\u{feff}\tlet é = make(\"ü\");"),
        r#"
error[cycle]: a loop
 --> a.rs:1:10
  |
1 |     let é = make("ü");
  |             ^^^^^^^^^ first
 ::: gone.rs:7: second
  |
 ::: b.rs:1:2
  |
1 |     let é = make("ü");
  |     ------------------ third"#,
    );
}

#[test]
fn escapes_control_characters_and_indents_further_lines() {
    let report = Report::error(Code::Panic, "one\r\n\x1b[2Jtwo\n", "so\u{9b}\u{202e}")
        .label(&site("a\x07\n.rs", 1, 1), "a\nb")
        .note("three\nfour\x08");
    check(
        &with_source(&report, "boom(\x1b)"),
        "
error[panic]: one
              ␛[2Jtwo
 --> a␇ .rs:1:1
  |
1 | boom(␛)
  | ^^^^^^^ a b
  |
  = note: three
          four␈
  = help: so��",
    );
}

#[test]
fn masks_source_lines_and_keeps_the_underline_in_place() {
    let report = Report::error(Code::Panic, "not correct horse", "").label(&site("a.rs", 1, 21), "correct horse");
    let mask = |text: &str| text.replace("correct horse", "[secret]");
    let sources = |_: &str| Some(r#"of("correct horse").check(1);"#.to_owned());
    check(
        &Renderer::new(Style::Plain).sources(&sources).mask(&mask).render(&report),
        r#"
error[panic]: not [secret]
 --> a.rs:1:16
  |
1 | of("[secret]").check(1);
  |                ^^^^^^^^ [secret]"#,
    );
}

#[test]
fn withholds_a_file_that_holds_a_secret_of_several_lines() {
    let report = Report::error(Code::Panic, "no", "").label(&site("a.rs", 1, 1), "here");
    let mask = |text: &str| text.replace("top\nsecret", "[secret]");
    let sources = |_: &str| Some("key(\"top\r\nsecret\")".to_owned());
    let text = Renderer::new(Style::Plain).sources(&sources).mask(&mask).render(&report);
    check(&text, "error[panic]: no\n--> a.rs:1:1: here");
}

#[test]
fn colours_with_the_tags_of_the_cli_and_leaves_the_severity_to_it() {
    let mut report = Report::error(Code::PartialPreview, "one\ntwo", "").label(&site("a.rs", 1, 1), "here");
    report.severity = Severity::Warning;
    let render = |style| Renderer::new(style).sources(&|_| Some("f()".into())).render(&report);
    check(
        &render(Style::Pulumi).replace("<{%", "<").replace("%}>", ">"),
        "
<bold>[partial-preview] one<reset>
<bold>         two<reset>
 <bold><fg 12>--> <reset>a.rs:1:1
  <bold><fg 12>|<reset>
<bold><fg 12>1<reset> <bold><fg 12>|<reset> f()
  <bold><fg 12>|<reset> <bold><fg 3>^^^<reset> <bold><fg 3>here<reset>",
    );
    assert!(render(Style::Ansi).contains("\x1b[33mwarning[partial-preview]"));
}

#[test]
fn outside_text_cannot_open_a_tag() {
    assert_eq!(Style::Pulumi.quote("a <{%fg 1%}>\x1b[0m 5%"), "a <{\u{2060}%fg 1%}>␛[0m 5%");
    assert_eq!(Style::Plain.quote("<{%bold%}>"), "<{%bold%}>");
}

#[test]
fn no_text_or_place_panics_or_reaches_the_terminal_raw() {
    const PIECES: &[&str] = &[
        "a",
        "name",
        "é",
        "日本語",
        "🦀",
        "\u{301}",
        "\u{200d}",
        "\t",
        " ",
        "                              ",
        "\n",
        "\r\n",
        "\r",
        "\x1b[1m",
        "\u{9b}",
        "(",
        ")",
        "\"",
        "'",
        "\\",
        "::",
        "<",
        ">",
        "!",
        "<{",
        "%",
        "<{%evil%}>",
        "\u{feff}",
    ];
    fn text(rng: &mut SmallRng, most: usize) -> String {
        (0..rng.random_range(0..most)).map(|_| PIECES[rng.random_range(0..PIECES.len())]).collect()
    }
    for seed in 0..3_000 {
        let rng = &mut SmallRng::seed_from_u64(seed);
        let source = text(rng, 200).replace('\n', if seed % 2 == 0 { "\n" } else { "" });
        let mut report = Report::error(Code::Trap, text(rng, 9), text(rng, 9)).note(text(rng, 9));
        for _ in 0..rng.random_range(0..5) {
            let columns = if rng.random() { 20 } else { 400 };
            let place = site(&text(rng, 2), rng.random_range(0..4), rng.random_range(0..columns));
            report = report.label(&place, text(rng, 9));
        }
        let sources = |_: &str| Some(source.clone());
        let mask = |text: &str| text.replace("name", "[secret]");
        let shown = Renderer::new(Style::Pulumi).sources(&sources).mask(&mask).render(&report);
        let bare =
            ["reset", "bold", "fg 9", "fg 12"].iter().fold(shown, |s, tag| s.replace(&format!("<{{%{tag}%}}>"), ""));
        let raw = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
        assert!(!bare.contains("<{%") && !bare.contains(raw) && !bare.contains("name"), "seed {seed}: {bare:?}");
    }
}
