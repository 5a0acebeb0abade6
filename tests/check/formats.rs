//! Pictures and comments, and a stranger's text in each of them.

use crate::{assert_says, check, json, project};

const RUDE: &str =
    "\x1b[2J\u{9b}\u{202e}\"]; x [\\\r\n```\n@everyone ![i](http://127.0.0.1:1/i) <img> %%{init}%%\nPassed.";

#[test]
fn a_picture_has_parents_and_dependencies() {
    let cli = project();
    assert_eq!(
        check(&cli, &["--format", "mermaid"]).assert_ok().stdout,
        r#"flowchart RL
  r0["acme/network/prod<br>pulumi:pulumi:StackReference"]
  r1["cluster<br>kube:index:Cluster"]
  r2["europe<br>pulumi:providers:cloud"]
  r3["site<br>shop:index:Site"]
  r4["server<br>cloud:compute:Server"]
  r5["www<br>cloud:dns:Record"]
  r6["zone<br>cloud:dns:Zone"]
  r4 --> r0
  r4 --> r2
  r4 -.-> r3
  r5 --> r4
  r5 --> r6
"#
    );
    assert_says(&check(&cli, &["--format", "dot"]), 0, "  r4 -> r3 [style=dotted];\n  r5 -> r4;\n");
    let stalled = check(&cli, &["--format", "dot", "-c", "case=stalls"]);
    assert!(stalled.stderr.starts_with("error[never-resolved]") && stalled.stdout.starts_with("digraph"), "{stalled}");
}

#[test]
fn a_programs_text_stays_text() {
    let mut cli = project();
    cli.config("case", "rude");
    let shown = |format| {
        let finished = check(&cli, &["--format", format, "-c", &format!("text={RUDE}")]);
        assert_says(&finished, 1, "@everyone");
        assert!(!finished.text().contains(['\x1b', '\r', '\u{9b}', '\u{202e}']), "{finished}");
        finished
    };
    assert_eq!(json(&shown("json"))["resources"][0]["name"], RUDE);
    assert!(!shown("text").stdout.lines().any(|line| line.starts_with("Passed")));

    let mermaid = shown("mermaid").stdout;
    let caption = mermaid.strip_prefix("flowchart RL\n  r0[\"").unwrap().strip_suffix("\"]\n").unwrap();
    assert!(!caption.replace("<br>", "").contains(['"', '\n', '<', '`', '%', '[']), "{mermaid}");
    let dot = shown("dot").stdout;
    assert_eq!(
        (dot.lines().count(), dot.replace("\\\\", "").replace("\\\"", "").matches('"').count()),
        (5, 2),
        "{dot}"
    );

    let markdown = shown("markdown").stdout;
    let mut in_block = false;
    for line in markdown.lines() {
        if line.trim_start().starts_with("```") {
            in_block = !in_block;
        } else if !in_block {
            assert!(
                line.is_empty() || line.starts_with("#### ") || line.starts_with("**wardian check.** Failed"),
                "{markdown}"
            );
        }
    }
    assert!(!in_block, "{markdown}");

    cli.config("text", "long line\n".repeat(20_000));
    let markdown = check(&cli, &["--format", "markdown"]).stdout;
    assert!(markdown.len() < 65_536 && markdown.contains("… cut short, with "));
}
