//! What waits for what, at one moment of a run.

use serde::{Deserialize, Serialize};

use crate::Site;

/// The state of an unfinished entity or task.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum VertexState {
    /// The engine or a timer is at work on it.
    Working,
    /// It waits for other vertices.
    Blocked,
    /// It waits for something that Wardian cannot see. In a stalled run, it is a root cause.
    Open,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vertex {
    /// Such as "resource `www` (cloudflare:index/record:Record)".
    pub name: String,
    pub site: Option<Site>,
    #[serde(rename = "standing")]
    pub state: VertexState,
    /// Whether it only passes a value on, so that the user would not think of it as a task.
    #[serde(rename = "relay", default, skip_serializing_if = "std::ops::Not::not")]
    pub is_relay: bool,
}

impl Vertex {
    /// Something outside the program that is at work.
    pub fn working(name: &str) -> Self {
        Self { name: name.into(), site: None, state: VertexState::Working, is_relay: false }
    }
}

/// The vertex at index `from` waits for the one at index `to`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// Why `from` waits, such as "input `value`" or "parent". May be empty.
    pub label: String,
}

/// The host's waits joined with the program's tasks.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WaitGraph {
    pub vertices: Vec<Vertex>,
    pub edges: Vec<Edge>,
}
