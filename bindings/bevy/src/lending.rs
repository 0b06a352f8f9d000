//! Finds the group that a host lends to an agent.

use std::cell::Cell;

use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::{Allow, QueryFilter};
use bevy_ecs::system::SystemParam;
use bt_vm::Group;

use crate::{BehaviorGroup, InGroup};

/// The group of every entity. A host whose program has shared variables holds this, and answers
/// the glue's `Host::group` with [`of`](Self::of).
#[derive(SystemParam)]
pub struct Groups<'w, 's> {
    memberships: Memberships<'w, 's>,
    groups: Query<'w, 's, &'static mut BehaviorGroup, Allow<Disabled>>,
    loners: ResMut<'w, Loners>,
}

impl Groups<'_, '_> {
    /// The group of the agent with this key, which is its entity's [bits](Entity::to_bits). An
    /// entity that is in no group gets one to itself.
    pub fn of(&mut self, key: u64) -> &mut Group {
        let entity = Entity::try_from_bits(key).unwrap_or(Entity::PLACEHOLDER);
        let home = match FORMER_HOME.get() {
            Some((halting, home)) if halting == entity => home,
            _ => self.memberships.home_of(entity),
        };
        let owner = match home {
            Home::Alone => entity,
            Home::With(holder) => match self.groups.get_mut(holder) {
                Ok(group) => return &mut group.into_inner().group,
                Err(_) => Entity::PLACEHOLDER,
            },
            Home::Gone => Entity::PLACEHOLDER,
        };
        &mut self.loners.of(owner).group
    }
}

/// Where an agent's group is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Home {
    /// Among the [`Loners`].
    Alone,
    /// In the [`BehaviorGroup`] of this entity.
    With(Entity),
    /// It exists no more. What the agent gives back must not reach any other group.
    Gone,
}

/// Says which group each entity is in, without borrowing any. It reads only the entities that pass
/// the filter, so a host in the same system may borrow the others whole.
#[derive(SystemParam)]
pub(crate) struct Memberships<'w, 's, F: QueryFilter + 'static = ()> {
    members: Query<'w, 's, &'static InGroup, (F, Allow<Disabled>)>,
    holders: Query<'w, 's, (), (With<BehaviorGroup>, Allow<Disabled>)>,
}

impl<F: QueryFilter> Memberships<'_, '_, F> {
    pub fn home_of(&self, entity: Entity) -> Home {
        match self.members.get(entity) {
            Ok(&InGroup(holder)) if self.holders.contains(holder) => Home::With(holder),
            _ => Home::Alone,
        }
    }
}

/// The groups of one, by their entities. That of `Entity::PLACEHOLDER` takes what agents give back
/// to groups that are gone.
#[derive(Resource, Default)]
pub(crate) struct Loners(pub EntityHashMap<BehaviorGroup>);

impl Loners {
    pub fn of(&mut self, entity: Entity) -> &mut BehaviorGroup {
        self.0.entry(entity).or_insert_with(|| BehaviorGroup::new([]))
    }
}

thread_local! {
    /// The entity whose agent this thread is halting, and the group that it was ticked in. The
    /// plugin cannot tell `Groups` directly, since that lies somewhere inside the game's host.
    static FORMER_HOME: Cell<Option<(Entity, Home)>> = const { Cell::new(None) };
}

/// Runs an agent's clean-up with `home` for its group, whichever group its entity is in by now.
pub(crate) fn in_former_home<T>(entity: Entity, home: Home, clean_up: impl FnOnce() -> T) -> T {
    /// Puts the earlier value back, even if a leaf panics.
    struct Reset(Option<(Entity, Home)>);

    impl Drop for Reset {
        fn drop(&mut self) {
            FORMER_HOME.set(self.0);
        }
    }

    let _reset = Reset(FORMER_HOME.replace(Some((entity, home))));
    clean_up()
}
