//! The plugin, and its systems that start, reload and tick agents.

use std::marker::PhantomData;
use std::mem;
use std::sync::Arc;

use bevy_app::{App, Plugin, PreUpdate, Update};
use bevy_asset::{AssetEvent, AssetTrackingSystems, Assets};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_ecs::system::{StaticSystemParam, SystemParam, SystemParamItem};
use bevy_time::{Time, Virtual};
use bt_vm::{Agent, Dispatch, Reload};

use crate::asset::AssetsPlugin;
#[cfg(feature = "debug")]
use crate::debug::{BehaviorDebugger, name_agents};
use crate::halting::{Unhalted, disband, halt};
use crate::lending::{Memberships, in_former_home};
use crate::programs::{Link, Programs};
use crate::upkeep::{AdvanceGroups, Enroll, GroupsPlugin, enroll};
use crate::{Behavior, BehaviorTree};

/// Ticks every [`Behavior<L>`] once a frame, with the system parameter `H` for its host.
///
/// Add it after Bevy's `AssetPlugin` and `TimePlugin`. `H` cannot ask for `Behavior<L>` itself; a
/// leaf reaches other agents through `Commands`.
pub struct BehaviorPlugin<L, H> {
    link: Link<L>,
    schedule: InternedScheduleLabel,
    host: PhantomData<fn() -> H>,
}

/// The systems that tick agents. Write blackboards before them.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TickBehaviors;

impl<L, H> BehaviorPlugin<L, H> {
    /// Takes the `link` function of the generated glue.
    pub fn new(link: Link<L>) -> Self {
        Self { link, schedule: Update.intern(), host: PhantomData }
    }

    /// Ticks in another schedule than `Update`, such as `FixedUpdate`.
    #[must_use]
    pub fn in_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), ..self }
    }
}

impl<L, H> Plugin for BehaviorPlugin<L, H>
where
    H: SystemParam + 'static,
    L: for<'w, 's> Dispatch<SystemParamItem<'w, 's, H>> + Send + Sync + 'static,
{
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<AssetsPlugin>() {
            app.add_plugins(AssetsPlugin);
        }
        if !app.is_plugin_added::<GroupsPlugin>() {
            app.add_plugins(GroupsPlugin(self.schedule));
        }
        let prepare = (relink::<L>, start::<L>, enroll::<L>.in_set(Enroll)).chain();
        let tick = tick::<L, H>;
        #[cfg(feature = "debug")]
        let tick = (name_agents::<L>.run_if(resource_exists::<BehaviorDebugger>), tick).chain();
        let tick = tick.run_if(is_unpaused).in_set(TickBehaviors).after(AdvanceGroups);
        app.insert_resource(Programs::new(self.link))
            .insert_resource(Unhalted::<L>(Vec::new()))
            .add_systems(PreUpdate, prepare.after(AssetTrackingSystems))
            .add_systems(self.schedule, tick)
            .add_observer(halt::<L, H>)
            .add_observer(disband::<L, H>);
    }
}

pub(crate) fn is_unpaused(time: Res<Time<Virtual>>) -> bool {
    !time.is_paused()
}

/// This comes before `Update`, so that a game can write the blackboard before the first tick.
fn start<L: Send + Sync + 'static>(
    mut behaviors: Query<&mut Behavior<L>>,
    mut programs: ResMut<Programs<L>>,
    assets: Res<Assets<BehaviorTree>>,
) {
    for mut behavior in &mut behaviors {
        if let (Some(origin), None) = (&behavior.origin, &behavior.agent)
            && let Some(program) = programs.get(origin, &assets)
        {
            behavior.agent = Some(Agent::new(program, origin.seed));
        }
    }
}

/// Links edited assets. Reloading an agent can halt its actions, so that is left to `tick`.
fn relink<L: Send + Sync + 'static>(
    mut events: MessageReader<AssetEvent<BehaviorTree>>,
    mut programs: ResMut<Programs<L>>,
    assets: Res<Assets<BehaviorTree>>,
    mut commands: Commands,
) {
    let mut reloads = Vec::new();
    for event in events.read() {
        match *event {
            AssetEvent::Modified { id } => {
                let of_asset = assets.get(id).map(|asset| programs.relink(id, asset));
                reloads.extend(of_asset.into_iter().flatten().map(Arc::new));
            }
            AssetEvent::Unused { id } => programs.forget(id),
            _ => {}
        }
    }
    if !reloads.is_empty() {
        commands.queue(move |world: &mut World| hand_out(world, &reloads));
    }
}

/// A query would miss entities that are disabled, by `Disabled` or by a component of the game's.
fn hand_out<L: Send + Sync + 'static>(world: &mut World, reloads: &[Arc<Reload<L>>]) {
    let component = world.register_component::<Behavior<L>>();
    let archetypes = world.archetypes().iter().filter(|archetype| archetype.contains(component));
    let entities = archetypes.flat_map(|archetype| archetype.entities()).map(|entity| entity.id());
    for entity in entities.collect::<Vec<_>>() {
        if let Some(mut behavior) = world.get_mut::<Behavior<L>>(entity)
            && behavior.agent.is_some()
        {
            behavior.reloads.extend_from_slice(reloads);
        }
    }
}

fn tick<L, H>(
    mut behaviors: Query<(Entity, &mut Behavior<L>)>,
    mut unhalted: ResMut<Unhalted<L>>,
    memberships: Memberships<With<Behavior<L>>>,
    time: Res<Time>,
    mut host: StaticSystemParam<H>,
    #[cfg(feature = "debug")] mut debugger: Option<ResMut<BehaviorDebugger>>,
) where
    H: SystemParam + 'static,
    L: for<'w, 's> Dispatch<SystemParamItem<'w, 's, H>> + Send + Sync + 'static,
{
    for (entity, home, mut agent) in unhalted.0.drain(..) {
        in_former_home(entity, home, || agent.halt(&mut *host));
    }
    let dt = bt_vm::Duration::from(time.delta());
    for (entity, mut behavior) in &mut behaviors {
        if behavior.program_with_groups().is_some() {
            let home = memberships.home_of(entity);
            if let Some(former) = behavior.home.replace(home).filter(|&former| former != home)
                && let Some(agent) = behavior.agent_of(entity)
            {
                in_former_home(entity, former, || agent.halt(&mut *host));
            }
        }
        for reload in mem::take(&mut behavior.reloads) {
            // An agent of another program refuses it, and stays as it is.
            _ = behavior.agent_of(entity).map(|agent| agent.reload(&reload, &mut *host));
        }
        #[cfg(feature = "debug")]
        if let (Some(debugger), Some(_)) = (&mut debugger, behavior.agent_of(entity)) {
            behavior.status = debugger.tick(entity, &mut behavior, &mut *host, dt);
            continue;
        }
        behavior.status = behavior.agent_of(entity).map(|agent| agent.tick(&mut *host, dt));
    }
}
