//! The boxed nodes that order their children by a score or a weight.

use bt_vm::Status::{self, Failure, Running};

use super::{Node, Tree};
use crate::choice::{LEFT_OUT, Random, highest};

/// A child with its score or its weight.
pub struct Rated<W> {
    rating: Box<dyn Fn(&W) -> f32>,
    body: Tree<W>,
}

/// `score` or `weight`. A score must be finite, and a weight not negative either.
pub fn rated<W>(rating: impl Fn(&W) -> f32 + 'static, body: Tree<W>) -> Rated<W> {
    Rated { rating: Box::new(rating), body }
}

fn bytes_below<W>(children: &[Rated<W>]) -> usize {
    children.iter().map(|child| size_of_val(&*child.rating) + child.body.bytes()).sum()
}

/// `utility selector`.
pub fn utility<W: 'static, const N: usize>(hysteresis: f32, children: [Rated<W>; N]) -> Tree<W> {
    Box::new(Utility { children, hysteresis, running: None, is_excluded: [false; N] })
}

struct Utility<W, const N: usize> {
    children: [Rated<W>; N],
    hysteresis: f32,
    running: Option<usize>,
    /// Which children failed with their gates open, and have not been seen closed since.
    is_excluded: [bool; N],
}

impl<W, const N: usize> Node<W> for Utility<W, N> {
    fn tick(&mut self, world: &mut W, now: u32) -> Status {
        let favourite = self.running;
        if favourite.is_none() {
            self.is_excluded = [false; N];
        }
        let mut scores = [LEFT_OUT; N];
        for (index, child) in self.children.iter().enumerate() {
            if self.is_excluded[index] {
                self.is_excluded[index] = child.body.is_open(world, now);
            } else {
                scores[index] = (child.rating)(world);
            }
        }
        if let Some(favourite) = favourite {
            scores[favourite] += self.hysteresis;
        }

        while let Some(best) = highest(&scores, favourite) {
            scores[best] = LEFT_OUT;
            if self.running != Some(best) {
                // Only a child that would win is asked about its gates, which saves most of the calls.
                if !self.children[best].body.is_open(world, now) {
                    continue;
                }
                self.halt(world);
            }
            let body = &mut self.children[best].body;
            let status = body.tick(world, now);
            self.running = (status == Running).then_some(best);
            if status != Failure {
                return status;
            }
            self.is_excluded[best] = body.is_open(world, now);
        }
        Failure
    }

    fn halt(&mut self, world: &mut W) {
        if let Some(running) = self.running.take() {
            self.children[running].body.halt(world);
        }
    }

    fn bytes(&self) -> usize {
        size_of_val(self) + bytes_below(&self.children)
    }
}

/// `random selector`, which draws from the generator that `random` finds in the world.
pub fn random_selector<W: 'static, const N: usize>(
    random: impl Fn(&mut W) -> &mut Random + 'static,
    children: [Rated<W>; N],
) -> Tree<W> {
    Box::new(RandomSelector { children, random, running: None, weights: [0.0; N] })
}

struct RandomSelector<W, R, const N: usize> {
    children: [Rated<W>; N],
    random: R,
    running: Option<usize>,
    /// As they were on entry, and zero for the children that have been tried.
    weights: [f32; N],
}

impl<W, R: Fn(&mut W) -> &mut Random, const N: usize> Node<W> for RandomSelector<W, R, N> {
    fn tick(&mut self, world: &mut W, now: u32) -> Status {
        if self.running.is_none() {
            self.weights = self.children.each_ref().map(|child| (child.rating)(world));
        }
        while let Some(index) =
            self.running.take().or_else(|| (self.random)(world).take(&mut self.weights))
        {
            let status = self.children[index].body.tick(world, now);
            if status != Failure {
                self.running = (status == Running).then_some(index);
                return status;
            }
        }
        Failure
    }

    fn halt(&mut self, world: &mut W) {
        if let Some(running) = self.running.take() {
            self.children[running].body.halt(world);
        }
    }

    fn bytes(&self) -> usize {
        size_of_val(self) + bytes_below(&self.children)
    }
}
