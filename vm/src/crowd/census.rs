//! What a debugger needs in order to know which agent is which.

use alloc::sync::Weak;
use alloc::vec::Vec;

use super::places::Sleepers;
use super::{AgentId, Crowd, Part};
use crate::lifeline::Lifeline;
use crate::storage::{Agent, AgentMut, StorageMut};
use crate::value::Duration;

/// It is cut when the agent is dropped, reset or given another key. A borrowed agent has none.
#[inline]
pub fn lifeline_of_agent<B>(agent: &mut Agent<B, impl StorageMut<B>>) -> Option<&mut Lifeline> {
    agent.storage.lifeline()
}

/// It is cut when the agent leaves the crowd, also by a rollback, and when the crowd is dropped.
pub fn lifeline_of_member<B>(crowd: &mut Crowd<B>, id: AgentId) -> Option<&mut Lifeline> {
    let index = crowd.find(id).ok()?;
    Some(crowd.schedule.lifelines.places.entry(index).or_default())
}

/// A pointer that is dead once the crowd is dropped, and a number that goes up whenever the crowd
/// may have gained or lost an agent.
pub fn watch_crowd<B>(crowd: &mut Crowd<B>) -> (Weak<()>, u64) {
    let lifelines = &mut crowd.schedule.lifelines;
    (lifelines.whole.watch(), lifelines.changes)
}

/// The keys of all the agents of a crowd.
pub fn keys_of<B>(crowd: &Crowd<B>) -> Vec<u64> {
    let mut keys = Vec::with_capacity(crowd.len());
    keys.extend(crowd.ids().map(|id| crowd.schedule.keys.of(id.index())));
    keys
}

/// The agents whose keys are among `wanted`, which is sorted. They come in the order of their ticks.
pub fn find_keys<B>(crowd: &Crowd<B>, wanted: &[u64]) -> Vec<(AgentId, u64)> {
    let (Some(&least), Some(&most)) = (wanted.first(), wanted.last()) else { return Vec::new() };
    let (chosen, members) = (crowd.schedule.keys.chosen(), &crowd.schedule.members);
    let is_in_range = |key: &u64| key.wrapping_sub(least) <= most - least;
    let by_choice = (chosen.iter().enumerate())
        .filter(|(_, key)| is_in_range(key) && wanted.binary_search(key).is_ok())
        .map(|(index, &key)| (index, key));
    let by_index = (wanted.iter())
        .filter_map(|&key| Some((usize::try_from(key).ok()?, key)))
        .filter(|&(index, _)| (chosen.len()..members.len()).contains(&index));
    by_choice.chain(by_index).filter_map(|(index, key)| Some((crowd.id_at(index)?, key))).collect()
}

/// Does [`Part::for_each`], and also gives each agent's position in the part.
#[inline]
pub fn for_each_with_index<B>(
    part: Part<'_, B>,
    turn: impl FnMut(usize, AgentMut<'_, B>, Duration),
) {
    part.take_turns(Sleepers::Leave, turn);
}
