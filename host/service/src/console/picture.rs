//! Lays out the part of a wait graph that fits on a screen: its causes, or one chosen vertex, and their neighbours.

use std::collections::{BTreeMap, HashSet};

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, GraphLabel, LayoutOptions, NodeLabel, RankDir};
use wardian_report::{VertexState, WaitGraph, clip, one_line};

use crate::wait_graph;

const MAX_STARTS: usize = 4;
const FAN_OUT: usize = 4;
const MAX_BOXES: usize = 14;
const MAX_ARROWS: usize = 40;

/// How many vertices the list below the picture has.
const MAX_LISTED: usize = 300;

/// The text is in a font of fixed width, so its size follows from its length.
const CHARACTER_WIDTH: f64 = 7.3;
const LINE_LENGTH: usize = 27;
const LABEL_LENGTH: usize = 22;
pub(super) const BOX_WIDTH: f64 = 220.0;
pub(super) const BOX_HEIGHT: f64 = 84.0;

pub(super) struct Picture {
    pub width: f64,
    pub height: f64,
    pub boxes: Vec<DrawnVertex>,
    pub arrows: Vec<Arrow>,
    pub listed: Vec<ShownVertex>,
    /// How many vertices the whole graph has.
    pub size: usize,
}

pub(super) struct ShownVertex {
    pub index: usize,
    pub name: String,
    pub site: String,
    /// Also a class of the style sheet: `cause`, `working`, `waiting` or `unexplained`.
    pub state: &'static str,
}

pub(super) struct DrawnVertex {
    pub vertex: ShownVertex,
    /// Its top left corner.
    pub x: f64,
    pub y: f64,
    pub name_lines: [String; 2],
    pub short_site: String,
    /// How many of its neighbours are not in the picture.
    pub hidden: usize,
}

pub(super) struct Arrow {
    /// As an SVG path.
    pub path: String,
    pub label: String,
    pub x: f64,
    pub y: f64,
}

impl Picture {
    /// In a run that has stalled, a wait that Wardian cannot see is a cause. A cycle always is.
    pub fn of(graph: &WaitGraph, omitted: usize, has_stalled: bool, focus: Option<usize>) -> Self {
        let graph = &wait_graph::without_relays(graph);
        let in_cycles = HashSet::<_>::from_iter(wait_graph::in_cycles(graph));
        let show = |index: usize| {
            let vertex = &graph.vertices[index];
            let state = match vertex.state {
                _ if in_cycles.contains(&index) => "cause",
                VertexState::Open if has_stalled => "cause",
                VertexState::Open => "unexplained",
                VertexState::Working => "working",
                VertexState::Blocked => "waiting",
            };
            let site = vertex.site.as_ref().map(ToString::to_string).unwrap_or_default();
            ShownVertex { index, name: one_line(&vertex.name), site, state }
        };
        let starts = match focus.filter(|index| *index < graph.vertices.len()) {
            Some(index) => vec![index],
            None => wait_graph::roots(graph),
        };
        let drawn = wait_graph::nearest(graph, &starts[..starts.len().min(MAX_STARTS)], FAN_OUT, MAX_BOXES);

        let mut labels = BTreeMap::new();
        let mut hidden = BTreeMap::<usize, HashSet<usize>>::new();
        for edge in &graph.edges {
            match (drawn.contains(&edge.from), drawn.contains(&edge.to)) {
                (true, true) if labels.len() < MAX_ARROWS => {
                    labels.entry((edge.from, edge.to)).or_insert_with(|| shorten(&edge.label, LABEL_LENGTH));
                }
                (true, false) => _ = hidden.entry(edge.from).or_default().insert(edge.to),
                (false, true) => _ = hidden.entry(edge.to).or_default().insert(edge.from),
                _ => {}
            }
        }

        let layout = lay_out(&drawn, &labels);
        let draw = |index: &usize| {
            let node = layout.node(&index.to_string())?;
            let vertex = show(*index);
            Some(DrawnVertex {
                x: (node.x? - BOX_WIDTH / 2.0).round(),
                y: (node.y? - BOX_HEIGHT / 2.0).round(),
                name_lines: two_lines(&vertex.name),
                short_site: shorten(vertex.site.rsplit('/').next().unwrap_or_default(), LINE_LENGTH),
                hidden: hidden.get(index).map_or(0, HashSet::len),
                vertex,
            })
        };
        let arrow = |((from, to), label): (&(usize, usize), &String)| {
            let edge = layout.edge(&from.to_string(), &to.to_string(), None)?;
            let x = edge.x.unwrap_or_default().round();
            let y = edge.y.unwrap_or_default().round();
            Some(Arrow { path: curve_through(&edge.points)?, label: label.clone(), x, y })
        };
        let (width, height) = layout.graph_label::<GraphLabel>().map_or((0.0, 0.0), |it| (it.width, it.height));
        Self {
            width: width.ceil(),
            height: height.ceil(),
            boxes: drawn.iter().filter_map(draw).collect(),
            arrows: labels.iter().filter_map(arrow).collect(),
            listed: wait_graph::nearest(graph, &starts, usize::MAX, MAX_LISTED).into_iter().map(show).collect(),
            size: graph.vertices.len() + omitted,
        }
    }
}

/// Arrows point upwards, so a cause is at the top.
fn lay_out(vertices: &[usize], labels: &BTreeMap<(usize, usize), String>) -> Graph<NodeLabel, EdgeLabel> {
    let mut graph = Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: true });
    for index in vertices {
        graph.set_node(
            index.to_string(),
            Some(NodeLabel { width: BOX_WIDTH, height: BOX_HEIGHT, ..Default::default() }),
        );
    }
    for ((from, to), label) in labels {
        let width = (label.chars().count() + 1) as f64 * CHARACTER_WIDTH;
        let label = EdgeLabel { width, height: 18.0, labelpos: LabelPos::Center, ..Default::default() };
        graph.set_edge(from.to_string(), to.to_string(), Some(label), None);
    }
    let spacing = LayoutOptions { nodesep: 16.0, ranksep: 48.0, marginx: 12.0, marginy: 12.0, ..Default::default() };
    dagre::layout(&mut graph, Some(LayoutOptions { rankdir: RankDir::BT, ..spacing }));
    graph
}

/// Each point between the two ends is the control point of a curve.
fn curve_through(points: &[dagre::Point]) -> Option<String> {
    let first = points.first()?;
    let last = points.last()?;
    let mut path = format!("M{:.0} {:.0}", first.x, first.y);
    for pair in points[1..].windows(2) {
        let control = &pair[0];
        let x = control.x.midpoint(pair[1].x);
        let y = control.y.midpoint(pair[1].y);
        path += &format!("Q{:.0} {:.0} {x:.0} {y:.0}", control.x, control.y);
    }
    Some(format!("{path}L{:.0} {:.0}", last.x, last.y))
}

fn shorten(text: &str, length: usize) -> String {
    clip(&one_line(text).replace('`', ""), length)
}

/// Breaks at the last space that fits, if there is one.
fn two_lines(name: &str) -> [String; 2] {
    let name = name.replace('`', "");
    let Some((end, _)) = name.char_indices().nth(LINE_LENGTH) else { return [name, String::new()] };
    let (first, rest) = name.split_at(name[..end].rfind(' ').unwrap_or(end));
    [first.into(), clip(rest.trim_start(), LINE_LENGTH)]
}

#[cfg(test)]
mod tests {
    use rand::rngs::SmallRng;
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::wait_graph::tests::graph_of;

    #[test]
    fn any_graph_is_drawn_with_a_cause_and_no_box_on_another() {
        let mut random = SmallRng::seed_from_u64(24);
        for _ in 0..200 {
            let size = random.random_range(1..40);
            let count = random.random_range(0..size * 2);
            let edges =
                Vec::from_iter((0..count).map(|_| (random.random_range(0..size), random.random_range(0..size))));
            let Picture { boxes, width, height, .. } = Picture::of(&graph_of(size, &edges), 0, true, None);
            assert_eq!(boxes[0].vertex.state, "cause", "{edges:?}");
            for (place, one) in boxes.iter().enumerate() {
                let is_apart =
                    |other: &DrawnVertex| (one.x - other.x).abs() >= BOX_WIDTH || (one.y - other.y).abs() >= BOX_HEIGHT;
                assert!(boxes[..place].iter().all(is_apart), "{edges:?}");
                assert!(
                    one.x >= 0.0 && one.y >= 0.0 && one.x + BOX_WIDTH <= width && one.y + BOX_HEIGHT <= height,
                    "{edges:?}"
                );
            }
        }
    }

    #[test]
    fn a_large_graph_opens_on_its_cause_and_counts_what_it_leaves_out() {
        let edges = Vec::from_iter((0..5_000).map(|waiter| (waiter, 5_000)));
        let picture = Picture::of(&graph_of(5_001, &edges), 0, true, None);
        let cause = &picture.boxes[0];
        assert_eq!((&*cause.vertex.name, cause.hidden, picture.boxes.len()), ("v5000", 5_000 - FAN_OUT, 1 + FAN_OUT));
    }
}
