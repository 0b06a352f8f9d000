//! Pairs the boxes of a new version of a tree with those of the version before.

use std::collections::{HashMap, VecDeque};
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp};

use super::shape::{Shape, hash};
use crate::edit::Origins;

/// How long one list of siblings may be compared with another, before a rougher answer will do.
const PATIENCE: Duration = Duration::from_millis(200);

pub struct Matching<'a> {
    old: &'a [Shape],
    new: &'a [Shape],
    /// For each new box, the old box that it is.
    pub old_of: Vec<Option<usize>>,
    new_of: Vec<Option<usize>>,
    /// For each new box, whether it could as well have been an identical sibling.
    is_guess: Vec<bool>,
}

impl<'a> Matching<'a> {
    /// Pairs only the roots.
    fn new(old: &'a [Shape], new: &'a [Shape]) -> Self {
        let (old_of, new_of) = (vec![None; new.len()], vec![None; old.len()]);
        let mut matching = Self { old, new, old_of, new_of, is_guess: vec![false; new.len()] };
        matching.pair(0, 0);
        matching
    }

    /// After an edit from the page, which knows where each node's text came from.
    pub fn by_origins(old: &'a [Shape], new: &'a [Shape], origins: &Origins) -> Self {
        let mut matching = Self::new(old, new);
        // A node in a tree that is called twice has two boxes, and each stays with its own call.
        for is_call_kept in [true, false] {
            let mut written = HashMap::<_, VecDeque<usize>>::new();
            for index in matching.free_old() {
                let Shape { start, key: (_, is_else), call, .. } = old[index];
                let key = (start, is_else, is_call_kept.then_some(call));
                written.entry(key).or_default().push_back(index);
            }
            for index in matching.free_new() {
                let Shape { start, key: (_, is_else), call, .. } = new[index];
                let origin = start.and_then(|start| origins.get(&start).copied());
                let key = (origin, is_else, matching.old_of[call].filter(|_| is_call_kept));
                if let Some(found) = written.get_mut(&key).and_then(VecDeque::pop_front) {
                    matching.pair(found, index);
                }
            }
        }
        matching
    }

    /// Between two versions that both have their ids.
    pub fn by_ids(
        (old, old_ids): (&'a [Shape], &[u64]),
        (new, new_ids): (&'a [Shape], &[u64]),
    ) -> Self {
        let mut matching = Self::new(old, new);
        let indices: HashMap<&u64, usize> = old_ids.iter().zip(0..).collect();
        for (index, id) in new_ids.iter().enumerate() {
            indices.get(id).into_iter().for_each(|&found| matching.pair(found, index));
        }
        matching
    }

    /// After a change of which nothing is known but the result.
    pub fn by_likeness(old: &'a [Shape], new: &'a [Shape]) -> Self {
        let mut matching = Self::new(old, new);
        matching.pair_unique(|shape| shape.whole);
        matching.pair_parents();
        matching.release_stray_leaves();
        matching.pair_children();
        // Whatever is left has been moved to another parent, or is new.
        matching.pair_unique(|shape| shape.whole);
        matching.pair_children();
        matching.pair_unique(|shape| shape.head);
        matching.pair_children();
        matching
    }

    /// Each old box with its new one.
    fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        self.old_of.iter().enumerate().filter_map(|(new, old)| Some(((*old)?, new)))
    }

    /// How many boxes read as they did.
    pub fn unchanged(&self) -> usize {
        self.pairs().filter(|&(old, new)| self.old[old].head == self.new[new].head).count()
    }

    /// The new boxes that read differently, have been moved, or were paired by a guess.
    pub fn disturbed(&self) -> Vec<usize> {
        let mut is_in_place = vec![false; self.new.len()];
        is_in_place[0] = true;
        let mut is_guess = self.is_guess.clone();
        for (old, new) in self.pairs() {
            let (before, now) = (&self.old[old].children, &self.new[new].children);
            let before = Vec::from_iter(before.iter().map(|&child| Some(child)));
            let origins = Vec::from_iter(now.iter().map(|&child| self.old_of[child]));
            common(&before, &origins).for_each(|(_, at)| is_in_place[now[at]] = true);
            is_guess[new] |= self.new[new].parent.is_some_and(|parent| is_guess[parent]);
        }
        let disturbed = self.pairs().filter(|&(old, new)| {
            self.old[old].head != self.new[new].head || !is_in_place[new] || is_guess[new]
        });
        disturbed.map(|(_, new)| new).collect()
    }

    /// The new boxes below which anything differs.
    pub fn refilled(&self) -> Vec<usize> {
        let changed = self.pairs().filter(|&(old, new)| self.old[old].whole != self.new[new].whole);
        changed.map(|(_, new)| new).collect()
    }

    fn pair(&mut self, old: usize, new: usize) {
        (self.old_of[new], self.new_of[old]) = (Some(old), Some(new));
    }

    fn free_old(&self) -> Vec<usize> {
        (0..self.old.len()).filter(|&index| self.new_of[index].is_none()).collect()
    }

    fn free_new(&self) -> Vec<usize> {
        (0..self.new.len()).filter(|&index| self.old_of[index].is_none()).collect()
    }

    /// Pairs the free boxes that are the only ones with their key, on both sides.
    fn pair_unique(&mut self, key: fn(&Shape) -> u64) {
        for (old, new) in self.group(&self.free_old(), &self.free_new(), key).into_values() {
            if let (&[old], &[new]) = (&old[..], &new[..]) {
                self.pair(old, new);
            }
        }
    }

    /// The free ones among some old and some new boxes, by key.
    fn group(
        &self,
        old: &[usize],
        new: &[usize],
        key: fn(&Shape) -> u64,
    ) -> HashMap<u64, (Vec<usize>, Vec<usize>)> {
        let mut groups = HashMap::<u64, (Vec<usize>, Vec<usize>)>::new();
        for &index in old.iter().filter(|&&index| self.new_of[index].is_none()) {
            groups.entry(key(&self.old[index])).or_default().0.push(index);
        }
        for &index in new.iter().filter(|&&index| self.old_of[index].is_none()) {
            groups.entry(key(&self.new[index])).or_default().1.push(index);
        }
        groups
    }

    /// Pairs a box with the one of the same word that now has most of its paired children.
    fn pair_parents(&mut self) {
        for old in self.free_old().into_iter().rev() {
            let children = self.old[old].children.iter().filter_map(|&child| self.new_of[child]);
            let mut parents = Vec::from_iter(children.filter_map(|child| self.new[child].parent));
            parents.sort_unstable();
            let most = parents.chunk_by(|a, b| a == b).find(|run| run.len() * 2 > parents.len());
            if let Some(&[new, ..]) = most
                && self.old_of[new].is_none()
                && self.old[old].word == self.new[new].word
            {
                self.pair(old, new);
            }
        }
    }

    /// A `wait(2s)` under another parent is more likely a `wait(1s)` that was changed than one that
    /// was moved, so its own siblings get the first chance.
    fn release_stray_leaves(&mut self) {
        for (old, new) in Vec::from_iter(self.pairs().skip(1)) {
            let parent = self.new[new].parent.and_then(|parent| self.old_of[parent]);
            if self.new[new].children.is_empty() && parent != self.old[old].parent {
                (self.old_of[new], self.new_of[old]) = (None, None);
            }
        }
    }

    /// Pairs the children of paired boxes, from the root down and from the most alike to the least.
    fn pair_children(&mut self) {
        for new in 0..self.new.len() {
            let Some(old) = self.old_of[new] else { continue };
            let (old, new) = (&self.old[old].children, &self.new[new].children);
            self.pair_siblings(old, new, |it| hash((it.whole, it.surroundings)), true);
            self.pair_siblings(old, new, |it| it.whole, true);
            self.pair_siblings(old, new, |it| it.head, true);
            self.pair_siblings(old, new, |it| it.word, false);
        }
    }

    /// If one side has more siblings with a key than the other, only their neighbours can tell
    /// which are which. That is a guess.
    fn pair_siblings(
        &mut self,
        old: &[usize],
        new: &[usize],
        key: fn(&Shape) -> u64,
        may_guess: bool,
    ) {
        let mut is_uneven = false;
        for (old, new) in self.group(old, new, key).into_values() {
            if old.len() == new.len() {
                old.into_iter().zip(new).for_each(|(old, new)| self.pair(old, new));
            } else {
                is_uneven |= !old.is_empty() && !new.is_empty();
            }
        }
        if !is_uneven || !may_guess {
            return;
        }
        // A paired sibling equals only its partner.
        let before = old.iter().map(|&it| self.new_of[it].ok_or_else(|| key(&self.old[it])));
        let now =
            new.iter().map(|&it| self.old_of[it].map(|_| it).ok_or_else(|| key(&self.new[it])));
        let (before, now) = (Vec::from_iter(before), Vec::from_iter(now));
        for (from, to) in common(&before, &now).filter(|&(_, to)| now[to].is_err()) {
            self.pair(old[from], new[to]);
            self.is_guess[new[to]] = true;
        }
    }
}

/// The positions in both lists of the longest run of values that they have in the same order.
fn common<T: Ord + std::hash::Hash>(
    old: &[T],
    new: &[T],
) -> impl Iterator<Item = (usize, usize)> + use<T> {
    let deadline = Some(Instant::now() + PATIENCE);
    let steps = similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline);
    let equal = steps.into_iter().filter(|step| matches!(step, DiffOp::Equal { .. }));
    equal.flat_map(|step| step.old_range().zip(step.new_range()))
}
