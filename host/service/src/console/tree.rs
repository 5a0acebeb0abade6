//! A stack's resources as a tree, in the form of a flat list that says where each branch opens and closes.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::fields::query;
use super::words::name_in;
use crate::proto::Resource;

/// Deeper resources are listed at this depth, so that they still fit on a screen.
const MAX_DEPTH: usize = 12;

pub(super) struct Row {
    pub resource: Resource,
    /// Whether the next row is its first child.
    pub opens: bool,
    /// How many branches end after it.
    pub closes: usize,
}

impl Row {
    pub fn name(&self) -> &str {
        name_in(&self.resource.urn)
    }

    pub fn query(&self) -> String {
        query([("urn", &*self.resource.urn)])
    }
}

/// The resources whose name, type or ID has `search` in it, with their ancestors. Children are sorted by name. A
/// resource is a root unless its parent comes before it in `resources`.
pub(super) fn rows(mut resources: Vec<Resource>, search: &str) -> Vec<Row> {
    let mut places = HashMap::new();
    let mut parents = Vec::new();
    for (place, resource) in resources.iter().enumerate() {
        parents.push(places.get(&*resource.parent).copied());
        places.entry(&*resource.urn).or_insert(place);
    }

    let search = search.to_lowercase();
    let matches =
        |it: &Resource| [name_in(&it.urn), &it.r#type, &it.id].iter().any(|it| it.to_lowercase().contains(&search));
    let mut children = vec![Vec::new(); resources.len()];
    let mut pending = Vec::new();
    for place in (0..resources.len()).rev() {
        match parents[place] {
            _ if children[place].is_empty() && !matches(&resources[place]) => {}
            Some(parent) => children[parent].push(place),
            None => pending.push((place, 0)),
        }
    }

    // The last of a list is taken first.
    for siblings in &mut children {
        siblings.sort_by_cached_key(|place| Reverse(name_in(&resources[*place].urn)));
    }

    let mut rows = Vec::new();
    while let Some((place, depth)) = pending.pop() {
        pending.extend(children[place].iter().map(|child| (*child, MAX_DEPTH.min(depth + 1))));
        let next_depth = pending.last().map_or(0, |(_, depth)| *depth);
        let resource = std::mem::take(&mut resources[place]);
        rows.push(Row { resource, opens: next_depth > depth, closes: depth.saturating_sub(next_depth) });
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(family: &[(&str, &str)], search: &str) -> String {
        let resource = |(urn, parent): &(&str, &str)| Resource {
            urn: (*urn).into(),
            parent: (*parent).into(),
            ..Default::default()
        };
        let draw = |row: Row| format!("{}{}{}", row.name(), if row.opens { "(" } else { " " }, ")".repeat(row.closes));
        rows(family.iter().map(resource).collect(), search).into_iter().map(draw).collect()
    }

    #[test]
    fn children_follow_their_parents_and_a_search_keeps_ancestors() {
        let family = [("a", ""), ("b", "a"), ("c", "a"), ("d", "b"), ("orphan", "gone"), ("self", "self")];
        assert_eq!(drawn(&family, ""), "a(b(d )c )orphan self ");
        assert_eq!(drawn(&family, "D"), "a(b(d ))");
        assert_eq!(drawn(&family, "absent"), "");
    }

    #[test]
    fn a_deep_chain_closes_each_branch_that_it_opens() {
        let names = Vec::from_iter((0..50_000).map(|index| index.to_string()));
        let text = drawn(&Vec::from_iter(names.windows(2).map(|pair| (&*pair[1], &*pair[0]))), "");
        assert_eq!([text.matches('(').count(), text.matches(')').count()], [MAX_DEPTH; 2]);
    }
}
