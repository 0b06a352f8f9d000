//! Hosts that cannot always be made, hosts with state of their own, and disabled entities.

use bevy_app::prelude::*;
use bevy_asset::prelude::*;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::resource::IsResource;
use bevy_ecs::system::SystemParam;
use bt_bevy::{Behavior, BehaviorPlugin, BehaviorTree, CallEntity, TickBehaviors};
use bt_conformance::citizen;
use bt_vm::{Call, Status};

use crate::Game;

type Citizen = Behavior<citizen::Leaves>;

const DECLARATIONS: &str = "action walk_to(x: float, speed: float)";

#[derive(Component)]
struct Player;

#[derive(Component)]
struct Frozen;

/// Each halt's entity, and how many walks the host had then started.
#[derive(Resource, Default)]
struct Halts(Vec<(Entity, u32)>);

#[derive(SystemParam)]
struct Street<'w, 's> {
    halts: ResMut<'w, Halts>,
    _player: Single<'w, 's, &'static Player>,
    starts: Local<'s, u32>,
}

impl citizen::Host for Street<'_, '_> {
    fn walk_to(&mut self, call: Call, _: f32, _: f32) -> Status {
        *self.starts += u32::from(call.is_start());
        Status::Running
    }

    fn halt_walk_to(&mut self, call: Call) {
        self.halts.0.push((call.entity(), *self.starts));
    }
}

struct Town {
    game: Game,
    asset: Handle<BehaviorTree>,
    player: Entity,
}

impl Town {
    /// Agents are ticked only while there are `Halts`, which at first there are not.
    fn new() -> Self {
        let plugin = |app: &mut App| {
            app.world_mut().register_disabling_component::<Frozen>();
            app.add_plugins(BehaviorPlugin::<_, Street>::new(link))
                .configure_sets(Update, TickBehaviors.run_if(resource_exists::<Halts>));
        };
        let source = format!("{DECLARATIONS} tree main {{ walk_to(1, 1) }}");
        let mut game = Game::with(&[("a.bt", source.as_bytes())], plugin);
        let player = game.app.world_mut().spawn(Player).id();
        Self { asset: game.load("a.bt"), game, player }
    }

    fn world(&mut self) -> &mut World {
        self.game.app.world_mut()
    }

    fn spawn_walker(&mut self) -> Entity {
        let behavior = Citizen::new(self.asset.clone(), 0);
        self.world().init_resource::<Halts>();
        let entity = self.world().spawn(behavior).id();
        self.game.until(|world| world.get::<Citizen>(entity).unwrap().status().is_some());
        entity
    }

    /// Replaces the main tree, and runs frames until the plugin has heard of it.
    fn edit(&mut self, body: &str) {
        self.world().resource_mut::<Messages<AssetEvent<BehaviorTree>>>().clear();
        self.game.edit("a.bt", &format!("{DECLARATIONS} tree main {{ {body} }}"));
        self.game.until(|world| {
            let events = world.resource::<Messages<AssetEvent<BehaviorTree>>>();
            let mut cursor = events.get_cursor();
            cursor.read(events).any(|event| matches!(event, AssetEvent::Modified { .. }))
        });
        self.game.app.update();
    }

    fn halted(&mut self) -> Vec<Entity> {
        self.world().resource::<Halts>().0.iter().map(|&(entity, _)| entity).collect()
    }

    fn running(&mut self, entity: Entity) -> String {
        let agent = self.world().get::<Citizen>(entity).unwrap().agent().unwrap();
        agent.stack().last().unwrap().name().to_string()
    }
}

/// Unlike the glue's `link`, it does not ask for the citizen's variables.
fn link(
    bytecode: &bt_vm::Bytecode,
    options: bt_vm::LinkOptions<'_>,
) -> Result<citizen::Program, bt_vm::Error> {
    citizen::Program::with_options(bytecode, citizen::Leaves, options)
}

#[test]
fn reloads_and_halts_wait_for_a_resource_of_the_host() {
    let mut town = Town::new();
    let (edited, despawned) = (town.spawn_walker(), town.spawn_walker());
    town.world().remove_resource::<Halts>();
    town.world().despawn(despawned);
    town.edit("wait(1min)");

    town.world().init_resource::<Halts>();
    town.game.app.update();
    assert_eq!(town.halted(), [despawned, edited]);
    assert_eq!(town.running(edited), "wait");
}

#[test]
fn reloads_and_halts_wait_for_a_single_to_match() {
    let mut town = Town::new();
    let (edited, despawned, player) = (town.spawn_walker(), town.spawn_walker(), town.player);
    town.world().despawn(player);
    town.world().despawn(despawned);
    town.edit("wait(1min)");
    (0..10).for_each(|_| town.game.app.update());
    assert_eq!(town.halted(), []);

    town.world().spawn(Player);
    town.game.app.update();
    assert_eq!(town.halted(), [despawned, edited]);
}

#[test]
fn a_reload_halts_with_the_locals_that_ticks_have() {
    let mut town = Town::new();
    let entity = town.spawn_walker();
    town.edit("wait(1min)");
    assert_eq!(town.world().resource::<Halts>().0, [(entity, 1)]);
}

#[test]
fn a_disabled_entity_is_halted_on_despawn_and_catches_up_with_edits() {
    let mut town = Town::new();
    let entities = [(); 4].map(|()| town.spawn_walker());
    for pair in entities.chunks(2) {
        town.world().entity_mut(pair[0]).insert(Disabled);
        town.world().entity_mut(pair[1]).insert(Frozen);
    }
    let (despawned, edited) = entities.split_at(2);
    despawned.iter().for_each(|&entity| _ = town.world().despawn(entity));
    assert_eq!(town.halted(), despawned);

    town.edit("walk_to(2, 2)");
    town.edit("wait(1min)");
    for &entity in edited {
        town.world().entity_mut(entity).remove::<(Disabled, Frozen)>();
        town.game.app.update();
        assert_eq!(town.running(entity), "wait");
    }
    assert_eq!(town.halted(), entities);
}

#[test]
fn a_behavior_that_is_taken_from_its_entity_keeps_its_agent() {
    let mut town = Town::new();
    let entity = town.spawn_walker();
    let behavior = town.world().entity_mut(entity).take::<Citizen>().unwrap();
    assert!(!behavior.agent().unwrap().is_running());
}

/// Borrows every entity that is not an agent whole.
#[derive(SystemParam)]
struct Scenery<'w, 's> {
    props: Query<'w, 's, EntityMut<'static>, (Without<Citizen>, Without<IsResource>)>,
}

#[derive(Component)]
struct Trodden(bool);

impl citizen::Host for Scenery<'_, '_> {
    fn walk_to(&mut self, _: Call, _: f32, _: f32) -> Status {
        for mut prop in &mut self.props {
            if let Some(mut trodden) = prop.get_mut::<Trodden>() {
                trodden.0 = true;
            }
        }
        Status::Running
    }
}

#[test]
fn a_host_can_borrow_the_other_entities_whole() {
    let source = format!("{DECLARATIONS} tree main {{ walk_to(1, 1) }}");
    let plugin = |app: &mut App| _ = app.add_plugins(BehaviorPlugin::<_, Scenery>::new(link));
    let mut game = Game::with(&[("a.bt", source.as_bytes())], plugin);
    let behavior = Citizen::new(game.load("a.bt"), 0);
    game.app.world_mut().spawn(behavior);
    let grass = game.app.world_mut().spawn(Trodden(false)).id();
    game.until(|world| world.get::<Trodden>(grass).unwrap().0);
}
