//! The *shortcuts*: the answers between a cell and each cell of its bag, over the routes that pass
//! only through cells below it.

use super::tree::Tree;
use crate::engine::adjacency::Adjacency;
use crate::game::{Answer, Counting, Rule};

/// The answers between a cell and one of its ancestors.
#[derive(Clone, Copy, Default)]
pub struct Shortcut {
    pub up: Answer,
    pub down: Answer,
}

/// One for each entry of the bags of `tree`. `successors` has the moves of `rule`, in order.
pub fn find(tree: &Tree, rule: &Rule, successors: &Adjacency, counting: Counting) -> Vec<Shortcut> {
    let mut shortcuts = vec![Shortcut::default(); tree.bags.len()];
    for (cell, &from) in tree.places.iter().enumerate() {
        for (step, &next) in rule.moves().iter().zip(successors.of(cell)) {
            let to = tree.places[next as usize];
            let bag = tree.bag(from.max(to) as usize);
            // A move that does not exist leads to the cell itself, which is not in its own bag.
            if let Ok(index) = tree.bags[bag.clone()].binary_search(&from.min(to)) {
                let Shortcut { up, down } = &mut shortcuts[bag.start + index];
                let answer = if to < from { up } else { down };
                *answer = counting.merge(*answer, Answer::new(step.cost, 1));
            }
        }
    }

    // From the leaves up, join every two cells of a bag by the routes through its owner.
    let join = |known: &mut Answer, first: Answer, second: Answer| {
        if first.steps.saturating_add(second.steps).min(Answer::TOO_COSTLY) <= known.steps {
            *known = counting.merge(*known, counting.concatenate(first, second));
        }
    };
    for place in (0..tree.depths.len()).rev() {
        let bag = tree.bag(place);
        let (above, own) = shortcuts.split_at_mut(bag.start);
        let members = &tree.bags[bag];
        for (index, (&lower, to_lower)) in members.iter().zip(&*own).enumerate() {
            // The higher members are all in the bag of the lower one, in the same order.
            let mut entry = tree.bag(lower as usize).start;
            for (&higher, to_higher) in members[..index].iter().zip(&*own) {
                while tree.bags[entry] != higher {
                    entry += 1;
                }
                join(&mut above[entry].up, to_lower.down, to_higher.up);
                join(&mut above[entry].down, to_higher.down, to_lower.up);
            }
        }
    }
    shortcuts
}
