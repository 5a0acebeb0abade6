//! Puts each declaration after those that it refers to, and otherwise keeps the order in which they are written.

use std::collections::{HashMap, HashSet};

use super::Block;
use crate::diagnostic::Result;

/// Finding the circles takes time for each pair of a component and a declaration. Real programs have a few.
const MOST_SEARCHED: usize = 20_000_000;

/// Each number is the index of a block.
#[derive(Default)]
pub struct Order {
    pub sequence: Vec<usize>,
    pub referenced: HashSet<usize>,
    /// The components that need something of their own, by way of others.
    pub circular: HashSet<usize>,
    /// The inputs of those that are set only once everything is declared, each by its index among the attributes.
    pub deferred: Vec<(usize, usize)>,
}

/// By block: what each of its attributes refers to, and last what its options do.
type Needs = Vec<Vec<Vec<usize>>>;

pub fn order(blocks: &[Block]) -> Result<Order> {
    let mut index = HashMap::new();
    for (number, block) in blocks.iter().enumerate().filter(|(_, block)| block.is_named()) {
        if index.insert(block.name(), number).is_some() {
            return Err(block.span.problem(format!("`{}` is declared twice", block.name())));
        }
    }
    let numbers = |names: Vec<&str>| names.iter().filter_map(|name| index.get(name).copied()).collect();
    let needs = |block: &Block| {
        block.attributes.iter().map(|it| block.names_in(it)).chain([block.names_in_options()]).map(numbers).collect()
    };
    let mut needs: Needs = blocks.iter().map(needs).collect();
    let mut order = Order { referenced: needs.iter().flatten().flatten().copied().collect(), ..Order::default() };

    if sorted(&needs).is_err() {
        let mut budget = MOST_SEARCHED;
        let components =
            (0..blocks.len()).filter(|it| blocks[*it].kind == "component" && blocks[*it].labels.len() == 2);
        let circular: Vec<_> = components.filter(|it| reaches(&needs, needs[*it].concat(), *it, &mut budget)).collect();
        for &number in &circular {
            for (position, input) in blocks[number].attributes.iter().enumerate() {
                let is_shared = !input.value.names().contains(&"range");
                if is_shared && reaches(&needs, needs[number][position].clone(), number, &mut budget) {
                    needs[number][position].clear();
                    order.deferred.push((number, position));
                }
            }
        }
        order.circular.extend(circular);
    }
    order.sequence = sorted(&needs).map_err(|circle| {
        let names: Vec<_> = circle.iter().chain(circle.first()).map(|number| blocks[*number].name()).collect();
        blocks[circle[0]].span.problem(format!("this depends on itself: `{}`", names.join("` needs `")))
    })?;
    Ok(order)
}

fn reaches(needs: &Needs, mut pending: Vec<usize>, goal: usize, budget: &mut usize) -> bool {
    let mut seen = HashSet::new();
    while let Some(number) = pending.pop().filter(|_| *budget > 0) {
        *budget -= 1;
        if number == goal {
            return true;
        }
        if seen.insert(number) {
            pending.extend(needs[number].iter().flatten());
        }
    }
    false
}

/// The order, or a circle. It keeps its own stack, since a chain of references may be as long as the program.
fn sorted(needs: &Needs) -> std::result::Result<Vec<usize>, Vec<usize>> {
    let (mut sequence, mut started, mut done) = (Vec::new(), vec![false; needs.len()], vec![false; needs.len()]);
    for root in 0..needs.len() {
        let (mut path, mut next) = (Vec::new(), Some(root));
        loop {
            match next {
                Some(number) if done[number] => {}
                Some(number) if started[number] => {
                    return Err(path.iter().map(|(it, _)| *it).skip_while(|it| *it != number).collect());
                }
                Some(number) => {
                    started[number] = true;
                    path.push((number, needs[number].iter().flatten()));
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
