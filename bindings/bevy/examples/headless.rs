//! Three citizens go about their day until the fire alarm rings. There is no window.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_asset::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use bevy_time::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bt_bevy::{Behavior, BehaviorPlugin, CallEntity, TickBehaviors};
// A game has this from its own `build.rs`.
use bt_conformance::citizen::{self, Write};
use bt_vm::{Call, Status};

#[derive(Component)]
struct Position(f32);

#[derive(SystemParam)]
struct Street<'w, 's> {
    positions: Query<'w, 's, &'static mut Position>,
}

impl citizen::Host for Street<'_, '_> {
    fn walk_to(&mut self, call: Call, x: f32, speed: f32) -> Status {
        let Ok(mut position) = self.positions.get_mut(call.entity()) else {
            return Status::Failure;
        };
        let step = speed * call.dt().as_secs_f32();
        position.0 += (x - position.0).clamp(-step, step);
        if position.0 == x { Status::Success } else { Status::Running }
    }
}

fn spawn(mut commands: Commands, assets: Res<AssetServer>) {
    for seed in 0..3 {
        commands.spawn((
            Position(50.0),
            Behavior::<citizen::Leaves>::new(assets.load("citizen.bt"), seed),
        ));
    }
}

fn ring_alarm(mut citizens: Query<&mut Behavior<citizen::Leaves>>) {
    for mut citizen in &mut citizens {
        if let Some(agent) =
            citizen.agent_mut().filter(|agent| agent.clock() == bt_vm::Duration::from_secs(30))
        {
            agent.raise_fire_alarm();
        }
    }
}

fn leave(
    mut commands: Commands,
    citizens: Query<(Entity, &Position)>,
    mut exit: MessageWriter<AppExit>,
) {
    for (entity, _) in citizens.iter().filter(|(_, position)| position.0 == 0.0) {
        println!("Citizen {entity} is out.");
        commands.entity(entity).despawn();
    }
    if citizens.is_empty() {
        exit.write(AppExit::Success);
    }
}

fn give_up(time: Res<Time>, assets: Res<AssetServer>, mut exit: MessageWriter<AppExit>) {
    let has_failed =
        assets.get_path_id("citizen.bt").is_some_and(|id| assets.load_state(id).is_failed());
    if has_failed || time.elapsed() > Duration::from_secs(1_000_000) {
        exit.write(AppExit::error());
    }
}

fn main() -> AppExit {
    let assets = AssetPlugin { file_path: "../../examples/crowd".into(), ..AssetPlugin::default() };
    App::new()
        .add_plugins((
            TaskPoolPlugin::default(),
            bevy_app::ScheduleRunnerPlugin::default(),
            assets,
            TimePlugin,
        ))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(100)))
        .add_plugins(BehaviorPlugin::<_, Street>::new(citizen::link))
        .add_systems(Startup, spawn)
        .add_systems(
            Update,
            (ring_alarm.before(TickBehaviors), leave.after(TickBehaviors), give_up),
        )
        .run()
}

#[test]
fn every_citizen_gets_out() {
    assert_eq!(main(), AppExit::Success);
}
