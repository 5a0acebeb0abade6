use wardian_report::{Code, Edge, Report, Vertex, VertexState, WaitGraph, to_json};

use crate::{check, site};

fn vertex(name: &str, state: VertexState) -> Vertex {
    Vertex { state, ..Vertex::working(name) }
}

fn edge(from: usize, to: usize, label: &str) -> Edge {
    Edge { from, to, label: label.into() }
}

fn graph() -> WaitGraph {
    WaitGraph {
        vertices: vec![
            Vertex { site: Some(site("src\\lib.rs", 3, 5)), ..vertex("resource `db`", VertexState::Working) },
            vertex("say \"hi\"\n<b>%%&", VertexState::Blocked),
            vertex("main", VertexState::Blocked),
            vertex("a value", VertexState::Open),
        ],
        edges: vec![edge(1, 0, "input `url`"), edge(2, 1, ""), edge(2, 3, ""), edge(2, 9, "out of range")],
    }
}

#[test]
fn dot_quotes_any_text() {
    check(
        &graph().to_dot(),
        r##"
digraph waits {
  rankdir=LR;
  node [shape=box];
  v0 [label="resource `db`\nsrc\\lib.rs:3:5", style=filled, fillcolor="#d3f0d3"];
  v1 [label="say \"hi\" <b>%%&amp;"];
  v2 [label="main"];
  v3 [label="a value", style="filled,bold", fillcolor="#f8d0d0"];
  v1 -> v0 [label="input `url`"];
  v2 -> v1;
  v2 -> v3;
}"##,
    );
}

#[test]
fn mermaid_quotes_any_text() {
    check(
        &graph().to_mermaid(),
        r##"
flowchart LR
  v0["resource #96;db#96;<br>src#92;lib.rs:3:5"]:::working
  v1["say #34;hi#34; #60;b#62;#37;#37;#38;"]
  v2["main"]
  v3["a value"]:::open
  v1 -->|"input #96;url#96;"| v0
  v2 --> v1
  v2 --> v3
  classDef working fill:#d3f0d3,color:#000
  classDef open fill:#f8d0d0,color:#000,stroke-width:3px"##,
    );
}

#[test]
fn the_summary_counts_indirect_waits() {
    check(
        &graph().summary(),
        r"
At work: 1
  resource `db` at src\lib.rs:3:5, holding up 2
Up to the program: 1
  a value, holding up 1
Blocked: 2",
    );
    check(&WaitGraph::default().summary(), "Nothing is waiting.");
}

#[test]
fn the_summary_of_a_large_graph_is_short_and_leads_with_what_matters() {
    let mut vertices: Vec<_> = (0..5_000).map(|n| vertex(&format!("r{n}"), VertexState::Working)).collect();
    vertices.extend((0..5_000).map(|_| vertex("link", VertexState::Blocked)));
    let edges = (5_000..10_000).map(|from| edge(from, from - 1, "")).collect();
    let summary = WaitGraph { vertices, edges }.summary();
    assert!(summary.starts_with("At work: 5000\n  r4999, holding up 5000\n  r0\n"), "{summary}");
    assert!(summary.ends_with("  r8\n  and 4990 more\nBlocked: 5000\n"), "{summary}");
}

#[test]
fn json_is_versioned_and_masked_before_it_is_quoted() {
    let mask = |text: &str| text.replace("a\"b", "[secret]");
    let report = Report::error(Code::Panic, "a\"b", "help").label(&site("x.rs", 1, 2), "a\"b").note("a\"b");
    let graph = WaitGraph { vertices: vec![vertex("a\"b", VertexState::Open)], edges: vec![edge(0, 0, "a\"b")] };
    let json = to_json(false, &[report.masked(&mask)], &graph.masked(&mask));
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&json).unwrap(),
        serde_json::json!({
            "version": 1,
            "succeeded": false,
            "reports": [{
                "severity": "error", "code": "panic", "title": "[secret]", "urn": null,
                "labels": [{"file": "x.rs", "line": 1, "column": 2, "text": "[secret]"}],
                "notes": ["[secret]"], "help": "help",
            }],
            "graph": {
                "vertices": [{"name": "[secret]", "site": null, "standing": "open"}],
                "edges": [{"from": 0, "to": 0, "label": "[secret]"}],
            },
        })
    );
}
