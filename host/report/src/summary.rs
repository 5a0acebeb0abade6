//! A wait graph in a few lines, for a person who asks what a run is waiting for.

use crate::escape::{clip, one_line};
use crate::{VertexState, WaitGraph};

/// How many vertices each of the two lists names.
const MAX_LISTED: usize = 10;

/// Counting what waits for a vertex walks the graph, so only this many are counted: those with most direct waiters.
const MAX_COUNTED: usize = 100;

const MAX_NAME_CHARS: usize = 160;

impl WaitGraph {
    /// Lists what is at work and what is open, with how much waits for each. Its length is bounded.
    pub fn summary(&self) -> String {
        let mut waiters = vec![Vec::new(); self.vertices.len()];
        for edge in self.valid_edges() {
            waiters[edge.to].push(edge.from);
        }
        let working = self.list("At work", VertexState::Working, &waiters);
        let open = self.list("Up to the program", VertexState::Open, &waiters);
        match self.vertices.iter().filter(|vertex| vertex.state == VertexState::Blocked).count() {
            _ if self.vertices.is_empty() => "Nothing is waiting.\n".to_owned(),
            0 => working + &open,
            blocked => format!("{working}{open}Blocked: {blocked}\n"),
        }
    }

    fn list(&self, heading: &str, state: VertexState, waiters: &[Vec<usize>]) -> String {
        let mut members: Vec<_> =
            (0..self.vertices.len()).filter(|index| self.vertices[*index].state == state).collect();
        if members.is_empty() {
            return String::new();
        }
        members.sort_by_key(|index| std::cmp::Reverse(waiters[*index].len()));
        let mut counted: Vec<_> =
            members.iter().take(MAX_COUNTED).map(|index| (*index, count_waiters(*index, waiters))).collect();
        counted.sort_by_key(|(_, count)| std::cmp::Reverse(*count));

        let mut text = format!("{heading}: {}\n", members.len());
        for (index, count) in counted.into_iter().take(MAX_LISTED) {
            let vertex = &self.vertices[index];
            text += &format!("  {}", one_line(&clip(&vertex.name, MAX_NAME_CHARS)));
            if let Some(site) = vertex.site.as_ref().filter(|site| !site.file.is_empty()) {
                text += &format!(" at {}", one_line(&clip(&site.to_string(), MAX_NAME_CHARS)));
            }
            if count > 0 {
                text += &format!(", holding up {count}");
            }
            text.push('\n');
        }
        if members.len() > MAX_LISTED {
            text += &format!("  and {} more\n", members.len() - MAX_LISTED);
        }
        text
    }
}

/// How many other vertices wait for `start`, directly or not.
fn count_waiters(start: usize, waiters: &[Vec<usize>]) -> usize {
    let mut seen = vec![false; waiters.len()];
    seen[start] = true;
    let mut frontier = vec![start];
    let mut count = 0;
    while let Some(index) = frontier.pop() {
        for &waiter in &waiters[index] {
            if !seen[waiter] {
                seen[waiter] = true;
                count += 1;
                frontier.push(waiter);
            }
        }
    }
    count
}
