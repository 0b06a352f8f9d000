//! The plugin in an app whose assets are in memory.

mod debug;
mod events;
mod groups;
mod hosts;

use std::path::Path;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use bevy_app::prelude::*;
use bevy_asset::io::memory::{Dir, MemoryAssetReader};
use bevy_asset::io::{AssetSourceBuilder, AssetSourceEvent, AssetSourceId, AssetWatcher};
use bevy_asset::prelude::*;
use bevy_asset::{AssetLoadFailedEvent, LoadState};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::query::Allow;
use bevy_ecs::system::SystemParam;
use bevy_time::prelude::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bt_bevy::{Behavior, BehaviorPlugin, BehaviorTree, CallEntity, TickBehaviors};
use bt_conformance::sentry::{self, Host, Stance};
use bt_conformance::{DT, SEED, Script, TICKS};
use bt_vm::{Call, Handle, Status, Vec3};

type Sentry = Behavior<sentry::Leaves>;

const SOURCE: &str = include_str!("../../../conformance/sentry.bt");

#[derive(Component, Default)]
struct Part(Script);

/// Finds each entity's script through a query.
#[derive(SystemParam)]
struct Stage<'w, 's> {
    parts: Query<'w, 's, &'static mut Part, Allow<Disabled>>,
    last_halt: ResMut<'w, LastHalt>,
}

#[derive(Resource, Default)]
struct LastHalt(Option<Entity>);

macro_rules! forward {
    ($(fn $name:ident($($parameter:ident: $ty:ty),*) -> $result:ty;)*) => {$(
        fn $name(&mut self, call: Call, $($parameter: $ty),*) -> $result {
            self.parts.get_mut(call.entity()).unwrap().into_inner().0.$name(call, $($parameter),*)
        }
    )*};
}

impl Host for Stage<'_, '_> {
    forward! {
        fn look(range: f32, found: &mut Option<Handle>) -> bool;
        fn distance_to(who: Handle) -> f32;
        fn mood() -> Stance;
        fn cry() -> &str;
        fn patrol(to: Vec3, pause: bt_vm::Duration, steps: &mut i32) -> Status;
        fn chase(who: Handle, speed: f32) -> Status;
        fn halt_chase() -> ();
        fn strike(stance: Stance, cry: &str, is_critical: bool, damage: i32) -> Status;
        fn flinch(by: Option<Handle>) -> Status;
    }

    fn halt_patrol(&mut self, call: Call, steps: &mut i32) {
        self.last_halt.0 = Some(call.entity());
        self.parts.get_mut(call.entity()).unwrap().0.halt_patrol(call, steps);
    }
}

struct Game {
    app: App,
    files: Dir,
    announce: Box<dyn Fn(&str)>,
}

impl Game {
    fn new(files: &[(&str, &[u8])]) -> Self {
        Self::with(files, BehaviorPlugin::<_, Stage>::new(sentry::link))
    }

    fn with(files: &[(&str, &[u8])], plugin: impl Plugin) -> Self {
        struct Watcher;
        impl AssetWatcher for Watcher {}

        let (mut app, root, (send, receive)) = (App::new(), Dir::default(), mpsc::channel());
        files.iter().for_each(|(path, bytes)| root.insert_asset(Path::new(path), bytes.to_vec()));
        let reader = MemoryAssetReader { root: root.clone() };
        let source =
            AssetSourceBuilder::new(move || Box::new(reader.clone())).with_watcher(move |events| {
                send.send(events).unwrap();
                Some(Box::new(Watcher))
            });
        let assets =
            AssetPlugin { watch_for_changes_override: Some(true), ..AssetPlugin::default() };
        app.register_asset_source(AssetSourceId::Default, source)
            .add_plugins((TaskPoolPlugin::default(), assets, TimePlugin))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_nanos(
                DT.as_nanos() as u64,
            )))
            .init_resource::<LastHalt>()
            .add_plugins(plugin);
        // The first frame takes no time.
        app.update();
        let events = receive.recv().unwrap();
        let announce = move |path: &str| {
            events.try_send(AssetSourceEvent::ModifiedAsset(path.into())).unwrap()
        };
        Self { app, files: root, announce: Box::new(announce) }
    }

    fn load(&self, path: &'static str) -> bevy_asset::Handle<BehaviorTree> {
        self.app.world().resource::<AssetServer>().load(path)
    }

    fn spawn(&mut self, behavior: Sentry) -> Entity {
        let entity = self.app.world_mut().spawn((Part::default(), behavior)).id();
        self.until(|world| world.get::<Sentry>(entity).unwrap().status().is_some());
        entity
    }

    fn until(&mut self, mut is_done: impl FnMut(&mut World) -> bool) {
        let start = Instant::now();
        while !is_done(self.app.world_mut()) {
            assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
            self.app.update();
        }
    }

    fn edit(&self, path: &str, text: &str) {
        self.files.insert_asset_text(Path::new(path), text);
        (self.announce)(path);
    }

    /// Waits for a load to fail, and gives the error.
    fn failure(&mut self) -> String {
        let mut message = String::new();
        self.until(|world| {
            let mut failures = world.resource_mut::<Messages<AssetLoadFailedEvent<BehaviorTree>>>();
            message.extend(failures.drain().map(|failure| failure.error.to_string()));
            !message.is_empty()
        });
        message
    }

    fn calls(&self, entity: Entity) -> &str {
        &self.app.world().get::<Part>(entity).unwrap().0.calls
    }

    fn agent(&self, entity: Entity) -> &sentry::Agent {
        self.app.world().get::<Sentry>(entity).unwrap().agent().unwrap()
    }
}

#[test]
fn the_conformance_scenario_makes_the_same_calls_from_source_and_from_bytecode() {
    for path in ["sentry.bt", "sentry.btc"] {
        let mut game =
            Game::new(&[("sentry.bt", SOURCE.as_bytes()), ("sentry.btc", sentry::BYTECODE)]);
        let prepare = |mut sentries: Query<(&mut Part, &mut Sentry)>| {
            for (mut part, mut sentry) in &mut sentries {
                if let Some(agent) = sentry.agent_mut() {
                    part.0.prepare(agent);
                }
            }
        };
        game.app.add_systems(Update, prepare.before(TickBehaviors));
        let entity = game.spawn(Behavior::new(game.load(path), SEED));
        (1..TICKS).for_each(|_| game.app.update());
        let calls = format!("{}checksum {:x}\n", game.calls(entity), game.agent(entity).checksum());
        assert_eq!(calls, include_str!("../../../conformance/calls.txt"));
        assert!(game.agent(entity).program().is_native(), "{path}");
    }
}

#[test]
fn agents_follow_virtual_time() {
    let mut game = Game::new(&[]);
    let entity = game.spawn(sentry::Agent::new(&sentry::program().unwrap(), 0).into());
    game.app.world_mut().resource_mut::<Time<Virtual>>().set_relative_speed(2.0);
    game.app.update();
    game.app.world_mut().resource_mut::<Time<Virtual>>().pause();
    game.app.update();
    assert_eq!((game.agent(entity).clock(), game.calls(entity).lines().count()), (DT + DT + DT, 2));
}

#[test]
fn in_the_fixed_schedule_agents_follow_fixed_time() {
    let plugin = BehaviorPlugin::<_, Stage>::new(sentry::link).in_schedule(FixedUpdate);
    let mut game = Game::with(&[], plugin);
    game.app.insert_resource(Time::<Fixed>::from_duration(Duration::from_millis(25)));
    let entity = game.spawn(sentry::Agent::new(&sentry::program().unwrap(), 0).into());
    assert_eq!((game.agent(entity).clock(), game.calls(entity).lines().count()), (DT, 4));
}

#[test]
fn despawning_removing_and_replacing_all_halt() {
    let ends: [fn(EntityWorldMut); 3] = [
        |entity| entity.despawn(),
        |mut entity| _ = entity.remove::<Sentry>(),
        |mut entity| _ = entity.insert(Sentry::new(Default::default(), 0)),
    ];
    let mut game = Game::new(&[("sentry.bt", SOURCE.as_bytes())]);
    for end in ends {
        let entity = game.spawn(Behavior::with_tree(game.load("sentry.bt"), "rounds", 0));
        end(game.app.world_mut().entity_mut(entity));
        assert_eq!(game.app.world().resource::<LastHalt>().0, Some(entity));
    }
}

#[test]
fn editing_an_import_reloads_and_a_bad_edit_changes_nothing() {
    let main = b"import \"../shared/all.bt\" tree start { main() }";
    let files: [(&str, &[u8]); 3] = [
        ("ai/start.bt", main),
        ("shared/all.bt", b"import \"sentry.bt\""),
        ("shared/sentry.bt", SOURCE.as_bytes()),
    ];
    let mut game = Game::new(&files);
    let asset = game.load("ai/start.bt");
    let entity = game.spawn(Behavior::with_tree(asset.clone(), "start", 0));

    game.edit("shared/sentry.bt", &SOURCE.replace("2s", "2"));
    let message = game.failure();
    assert!(message.contains("shared/sentry.bt:"), "{message}");

    game.edit("shared/sentry.bt", &format!("{SOURCE} action unknown() tree other {{ unknown() }}"));
    game.until(|world| {
        world
            .resource::<Assets<BehaviorTree>>()
            .get(&asset)
            .unwrap()
            .bytecode()
            .trees()
            .any(|tree| tree == "other")
    });
    (0..3).for_each(|_| game.app.update());
    assert!(!game.calls(entity).contains("halt"));

    game.edit(
        "shared/sentry.bt",
        &SOURCE.replace("patrol(vec3(x, 2, -3), pause)", "wait(pause * x * 0 + 1min)"),
    );
    game.until(|world| world.resource::<LastHalt>().0.is_some());
    assert_eq!(game.agent(entity).stack().last().unwrap().name(), "wait");
    assert!(!game.agent(entity).program().is_native());
}

#[test]
fn an_import_that_is_broken_or_missing_from_the_start_is_watched() {
    let mut game = Game::new(&[("a.bt", b"import \"b.bt\""), ("b.bt", b"tree {")]);
    let asset = game.load("a.bt");
    assert!(game.failure().contains("b.bt:"));
    game.edit("b.bt", "import \"c.bt\"");
    while !game.failure().contains("c.bt") {}
    (0..10).for_each(|_| game.app.update());

    game.edit("c.bt", SOURCE);
    game.spawn(Behavior::with_tree(asset, "rounds", 0));
}

#[test]
fn a_broken_import_that_an_edit_adds_is_watched_without_loading_again_and_again() {
    let mut game = Game::new(&[("a.bt", SOURCE.as_bytes()), ("b.bt", b"tree {")]);
    let asset = game.load("a.bt");
    game.spawn(Behavior::new(asset.clone(), 0));
    game.edit("a.bt", &format!("import \"b.bt\"\n{SOURCE}"));
    game.failure();
    for _ in 0..20 {
        game.app.update();
        assert!(
            game.app.world().resource::<Messages<AssetLoadFailedEvent<BehaviorTree>>>().is_empty()
        );
    }

    game.edit("b.bt", "tree other { wait(1s) }");
    game.until(|world| world.resource::<AssetServer>().load_state(&asset).is_loaded());
}

#[test]
fn an_import_cannot_leave_the_assets() {
    let mut game = Game::new(&[("a.bt", b"import \"../secret.bt\"")]);
    let asset = game.load("a.bt");
    game.until(|world| world.resource::<AssetServer>().load_state(&asset).is_failed());
    let LoadState::Failed(error) = game.app.world().resource::<AssetServer>().load_state(&asset)
    else {
        panic!()
    };
    assert!(error.to_string().contains("outside the assets"), "{error}");
}
