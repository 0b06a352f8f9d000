//! Orders things that use one another, such as constants or trees, and finds their cycles.

pub(crate) struct Order {
    /// Each item after those that it uses, but for the uses that close a cycle.
    pub items: Vec<usize>,
    /// In each, an item uses the next, and the last uses the first. No item is in two.
    pub cycles: Vec<Vec<usize>>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    /// On the path being followed, at this depth.
    Open(usize),
    Done,
}

/// A depth-first search with its own stack, since a chain may be as long as the program.
pub(crate) fn order(uses: &[Vec<usize>]) -> Order {
    let mut order = Order { items: Vec::with_capacity(uses.len()), cycles: Vec::new() };
    let mut states = vec![State::Unseen; uses.len()];
    let mut path: Vec<(usize, std::slice::Iter<'_, usize>)> = Vec::new();
    // The path up to here holds an item of a cycle that has been reported.
    let mut reported = 0;

    for first in 0..uses.len() {
        let mut next = Some(first);
        loop {
            match next.map(|item| (item, states[item])) {
                Some((item, State::Unseen)) => {
                    states[item] = State::Open(path.len());
                    path.push((item, uses[item].iter()));
                }
                Some((_, State::Open(depth))) if depth >= reported => {
                    order.cycles.push(path[depth..].iter().map(|(item, _)| *item).collect());
                    reported = path.len();
                }
                Some(_) => {}
                None => {
                    if let Some((item, _)) = path.pop() {
                        states[item] = State::Done;
                        order.items.push(item);
                    }
                    reported = reported.min(path.len());
                }
            }
            let Some((_, remaining)) = path.last_mut() else { break };
            next = remaining.next().copied();
        }
    }
    order
}

/// `a` → `b` → `a`, shortened if it is long.
pub(crate) fn describe_cycle<'a>(cycle: &[usize], name: impl Fn(usize) -> &'a str) -> String {
    const SHOWN: usize = 12;
    let mut names: Vec<String> =
        cycle.iter().take(SHOWN).map(|&item| format!("`{}`", name(item))).collect();
    if cycle.len() > SHOWN {
        names.push(format!("{} more", cycle.len() - SHOWN));
    }
    names.push(names[0].clone());
    names.join(" → ")
}
