//! The systems that start, reload, tick and halt agents.

use std::marker::PhantomData;

use bevy_app::{App, Plugin, PreUpdate, Update};
use bevy_asset::{AssetEvent, AssetTrackingSystems, Assets};
use bevy_ecs::lifecycle::Discard;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_ecs::system::{StaticSystemParam, SystemParam, SystemParamItem};
use bevy_time::{Time, Virtual};
use bt_vm::{Agent, Dispatch};

use crate::asset::AssetsPlugin;
use crate::programs::{Link, Programs};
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
        let is_unpaused = |time: Res<Time<Virtual>>| !time.is_paused();
        app.insert_resource(Programs::new(self.link))
            .add_systems(
                PreUpdate,
                (reload::<L, H>, start::<L>).chain().after(AssetTrackingSystems),
            )
            .add_systems(self.schedule, tick::<L, H>.run_if(is_unpaused).in_set(TickBehaviors))
            .add_observer(halt::<L, H>);
    }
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

fn reload<L, H>(
    mut events: MessageReader<AssetEvent<BehaviorTree>>,
    mut behaviors: Query<(Entity, &mut Behavior<L>)>,
    mut programs: ResMut<Programs<L>>,
    assets: Res<Assets<BehaviorTree>>,
    mut host: StaticSystemParam<H>,
) where
    H: SystemParam + 'static,
    L: for<'w, 's> Dispatch<SystemParamItem<'w, 's, H>> + Send + Sync + 'static,
{
    for event in events.read() {
        let reloads = match *event {
            AssetEvent::Modified { id } => assets.get(id).map(|asset| programs.relink(id, asset)),
            AssetEvent::Unused { id } => {
                programs.forget(id);
                None
            }
            _ => None,
        };
        for reload in reloads.iter().flatten() {
            for (entity, mut behavior) in &mut behaviors {
                behavior.agent_of(entity).map(|agent| agent.reload(reload, &mut *host));
            }
        }
    }
}

fn tick<L, H>(
    mut behaviors: Query<(Entity, &mut Behavior<L>)>,
    time: Res<Time>,
    mut host: StaticSystemParam<H>,
) where
    H: SystemParam + 'static,
    L: for<'w, 's> Dispatch<SystemParamItem<'w, 's, H>> + Send + Sync + 'static,
{
    let dt = bt_vm::Duration::from(time.delta());
    for (entity, mut behavior) in &mut behaviors {
        behavior.status = behavior.agent_of(entity).map(|agent| agent.tick(&mut *host, dt));
    }
}

fn halt<L, H>(
    event: On<Discard<Behavior<L>>>,
    mut behaviors: Query<&mut Behavior<L>>,
    mut host: StaticSystemParam<H>,
) where
    H: SystemParam + 'static,
    L: for<'w, 's> Dispatch<SystemParamItem<'w, 's, H>> + Send + Sync + 'static,
{
    if let Ok(mut behavior) = behaviors.get_mut(event.entity)
        && let Some(agent) = behavior.agent_of(event.entity)
    {
        agent.halt(&mut *host);
    }
}
