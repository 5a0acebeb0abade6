//! A wait graph in a few lines, for a person who asks what a run is waiting for.

use crate::escape::{clip, one_line};
use crate::{Standing, WaitGraph};

/// How many vertices each of the two lists names.
const MAX_LISTED: usize = 10;

/// Counting what waits for a vertex walks the graph, so only this many are counted: those with most direct waiters.
const MAX_COUNTED: usize = 100;

const MAX_NAME_CHARS: usize = 160;

impl WaitGraph {
    /// Lists what is at work and what is open, with how much waits for each. Its length is bounded.
    pub fn summary(&self) -> String {
        let mut waiters = vec![Vec::new(); self.vertices.len()];
        for edge in self.sound_edges() {
            waiters[edge.to].push(edge.from);
        }
        let working = self.list("At work", Standing::Working, &waiters);
        let open = self.list("Up to the program", Standing::Open, &waiters);
        match self.vertices.iter().filter(|vertex| vertex.standing == Standing::Blocked).count() {
            _ if self.vertices.is_empty() => "Nothing is waiting.\n".to_owned(),
            0 => working + &open,
            blocked => format!("{working}{open}Blocked: {blocked}\n"),
        }
    }

    fn list(&self, heading: &str, standing: Standing, waiters: &[Vec<usize>]) -> String {
        let mut members: Vec<_> =
            (0..self.vertices.len()).filter(|at| self.vertices[*at].standing == standing).collect();
        if members.is_empty() {
            return String::new();
        }
        members.sort_by_key(|at| std::cmp::Reverse(waiters[*at].len()));
        let mut counted: Vec<_> = members.iter().take(MAX_COUNTED).map(|at| (*at, held_up(*at, waiters))).collect();
        counted.sort_by_key(|(_, count)| std::cmp::Reverse(*count));

        let mut text = format!("{heading}: {}\n", members.len());
        for (at, count) in counted.into_iter().take(MAX_LISTED) {
            let vertex = &self.vertices[at];
            text += &format!("  {}", one_line(&clip(&vertex.name, MAX_NAME_CHARS)));
            if let Some(site) = vertex.site.as_ref().filter(|site| !site.file.is_empty()) {
                text += &format!(" at {}", one_line(&clip(&site.to_string(), MAX_NAME_CHARS)));
            }
            text += &if count == 0 { "\n".to_owned() } else { format!(", holding up {count}\n") };
        }
        if members.len() > MAX_LISTED {
            text += &format!("  and {} more\n", members.len() - MAX_LISTED);
        }
        text
    }
}

/// How many other vertices wait for `start`, directly or not.
fn held_up(start: usize, waiters: &[Vec<usize>]) -> usize {
    let mut seen = vec![false; waiters.len()];
    seen[start] = true;
    let (mut frontier, mut count) = (vec![start], 0);
    while let Some(at) = frontier.pop() {
        for &waiter in &waiters[at] {
            if !std::mem::replace(&mut seen[waiter], true) {
                count += 1;
                frontier.push(waiter);
            }
        }
    }
    count
}
