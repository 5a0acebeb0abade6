//! Puts each declaration after those that it refers to, and otherwise keeps the order in which they are written.

use std::collections::{HashMap, HashSet};

use super::Block;
use crate::diagnostic::Result;

/// The budget for the search for cycles, whose cost grows with components times declarations. Real programs have few
/// components.
const MOST_SEARCHED: usize = 20_000_000;

/// Each number is the index of a block.
#[derive(Default)]
pub struct Order {
    pub sequence: Vec<usize>,
    pub referenced: HashSet<usize>,
    /// The components that depend on themselves through other declarations.
    pub circular: HashSet<usize>,
    /// The inputs of circular components that are set only once everything is declared. Each is a block's index and an
    /// attribute's index.
    pub deferred: Vec<(usize, usize)>,
}

/// For each block, the blocks that each of its attributes refers to, followed by the blocks that its options refer to.
type Dependencies = Vec<Vec<Vec<usize>>>;

pub fn order(blocks: &[Block]) -> Result<Order> {
    let mut index = HashMap::new();
    for (number, block) in blocks.iter().enumerate().filter(|(_, block)| block.is_named()) {
        if index.insert(block.name(), number).is_some() {
            return Err(block.span.problem(format!("`{}` is declared twice", block.name())));
        }
    }
    let numbers = |names: Vec<&str>| names.iter().filter_map(|name| index.get(name).copied()).collect();
    let dependencies_of = |block: &Block| {
        let in_attributes = block.attributes.iter().map(|attribute| block.names_in(attribute));
        in_attributes.chain([block.names_in_options()]).map(numbers).collect()
    };
    let mut dependencies: Dependencies = blocks.iter().map(dependencies_of).collect();
    let mut order =
        Order { referenced: dependencies.iter().flatten().flatten().copied().collect(), ..Order::default() };

    if sorted(&dependencies).is_err() {
        let mut budget = MOST_SEARCHED;
        let mut circular = Vec::new();
        for (number, block) in blocks.iter().enumerate() {
            let has_folder = block.kind == "component" && block.labels.len() == 2;
            if has_folder && reaches(&dependencies, dependencies[number].concat(), number, &mut budget) {
                circular.push(number);
            }
        }
        for &number in &circular {
            for (position, input) in blocks[number].attributes.iter().enumerate() {
                let is_shared = !input.value.names().contains(&"range");
                if is_shared && reaches(&dependencies, dependencies[number][position].clone(), number, &mut budget) {
                    dependencies[number][position].clear();
                    order.deferred.push((number, position));
                }
            }
        }
        order.circular.extend(circular);
    }
    order.sequence = sorted(&dependencies).map_err(|cycle| {
        let names: Vec<_> = cycle.iter().chain(cycle.first()).map(|number| blocks[*number].name()).collect();
        blocks[cycle[0]].span.problem(format!("this depends on itself: `{}`", names.join("` needs `")))
    })?;
    Ok(order)
}

fn reaches(dependencies: &Dependencies, mut pending: Vec<usize>, goal: usize, budget: &mut usize) -> bool {
    let mut seen = HashSet::new();
    while *budget > 0
        && let Some(number) = pending.pop()
    {
        *budget -= 1;
        if number == goal {
            return true;
        }
        if seen.insert(number) {
            pending.extend(dependencies[number].iter().flatten());
        }
    }
    false
}

/// The blocks in dependency order, or a cycle among them. It keeps its own stack, since a chain of references may be as
/// long as the program.
fn sorted(dependencies: &Dependencies) -> std::result::Result<Vec<usize>, Vec<usize>> {
    let mut sequence = Vec::new();
    let mut started = vec![false; dependencies.len()];
    let mut done = vec![false; dependencies.len()];
    for root in 0..dependencies.len() {
        let mut path = Vec::new();
        let mut next = Some(root);
        loop {
            match next {
                Some(number) if done[number] => {}
                Some(number) if started[number] => {
                    let on_path = path.iter().map(|(block, _)| *block);
                    return Err(on_path.skip_while(|block| *block != number).collect());
                }
                Some(number) => {
                    started[number] = true;
                    path.push((number, dependencies[number].iter().flatten()));
                }
                None => {
                    if let Some((number, _)) = path.pop() {
                        done[number] = true;
                        sequence.push(number);
                    }
                }
            }
            let Some((_, rest)) = path.last_mut() else { break };
            next = rest.next().copied();
        }
    }
    Ok(sequence)
}
