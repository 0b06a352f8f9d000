//! The component that gives an entity an agent.

use std::sync::Arc;

use bevy_asset::Handle;
use bevy_ecs::component::Component;
use bevy_ecs::entity::Entity;
use bt_vm::{Agent, Binding, Call, Program, Reload, Status};

use crate::BehaviorTree;
use crate::lending::Home;

/// An entity's agent, whose leaves are the generated `L`.
///
/// Whatever it is running is halted when the component is removed or replaced, or the entity is
/// despawned. The entity's other components are still there then. If the host cannot be made at
/// that moment, the agent is taken out of the component, and halted before the next tick.
#[derive(Component, Debug)]
pub struct Behavior<L: Send + Sync + 'static> {
    pub(crate) origin: Option<Origin>,
    pub(crate) agent: Option<Agent<L>>,
    pub(crate) status: Option<Status>,
    /// The edits that the agent must catch up with before its next tick, oldest first.
    pub(crate) reloads: Vec<Arc<Reload<L>>>,
    /// The group that the agent was last ticked in, and so may hold something of.
    pub(crate) home: Option<Home>,
    /// What a debugger calls the agent.
    #[cfg(feature = "debug")]
    pub(crate) name: Option<Box<str>>,
}

#[derive(Debug)]
pub(crate) struct Origin {
    pub asset: Handle<BehaviorTree>,
    pub tree: Option<Arc<str>>,
    pub seed: u64,
}

impl<L: Send + Sync + 'static> Behavior<L> {
    /// Runs an asset's default tree, from the first frame that begins with the asset loaded.
    pub fn new(asset: Handle<BehaviorTree>, seed: u64) -> Self {
        Self::of(Some(Origin { asset, tree: None, seed }), None)
    }

    /// Like [`new`](Self::new), for the tree of that name.
    pub fn with_tree(asset: Handle<BehaviorTree>, tree: &str, seed: u64) -> Self {
        Self::of(Some(Origin { asset, tree: Some(tree.into()), seed }), None)
    }

    fn of(origin: Option<Origin>, agent: Option<Agent<L>>) -> Self {
        Self {
            origin,
            agent,
            status: None,
            reloads: Vec::new(),
            home: None,
            #[cfg(feature = "debug")]
            name: None,
        }
    }

    /// The agent, once there is one.
    pub fn agent(&self) -> Option<&Agent<L>> {
        self.agent.as_ref()
    }

    /// The agent, once there is one: to set its variables and raise its events.
    pub fn agent_mut(&mut self) -> Option<&mut Agent<L>> {
        self.agent.as_mut()
    }

    /// What its last tick answered.
    pub fn status(&self) -> Option<Status> {
        self.status
    }

    /// The agent's program, if its leaves have anything to do with groups.
    pub(crate) fn program_with_groups(&self) -> Option<&Program<L>>
    where
        L: Binding,
    {
        self.agent.as_ref().map(Agent::program).filter(|program| program.binding().lends_groups())
    }

    /// The agent, with its entity for its key. The game may have put another in its place.
    pub(crate) fn agent_of(&mut self, entity: Entity) -> Option<&mut Agent<L>> {
        if let Some(agent) = self.agent.take_if(|agent| agent.key() != entity.to_bits()) {
            self.agent = Some(agent.with_key(entity.to_bits()));
        }
        self.agent.as_mut()
    }
}

/// Runs an agent that comes from no asset, such as one of the glue's built-in program.
impl<L: Send + Sync + 'static> From<Agent<L>> for Behavior<L> {
    fn from(agent: Agent<L>) -> Self {
        Self::of(None, Some(agent))
    }
}

/// Tells a leaf whose it is.
pub trait CallEntity {
    /// The entity whose [`Behavior`] is calling.
    fn entity(self) -> Entity;
}

impl CallEntity for Call {
    fn entity(self) -> Entity {
        Entity::try_from_bits(self.key()).unwrap_or(Entity::PLACEHOLDER)
    }
}
