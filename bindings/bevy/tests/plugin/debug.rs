//! A viewer attaches to the app, and entities are recorded.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::thread;

use bt_bevy::BehaviorDebugger;
use bt_debug::internal::{AgentName, Ending, Order, PROTOCOL, Recording, Setting, Tidings};

use super::*;

struct Viewer {
    stream: TcpStream,
    tidings: mpsc::Receiver<Tidings>,
}

impl Viewer {
    fn attach(game: &mut Game) -> Self {
        let debugger = BehaviorDebugger::listen("127.0.0.1:0").unwrap();
        let stream = TcpStream::connect(debugger.address().unwrap()).unwrap();
        game.app.insert_resource(debugger);
        let (input, (sender, tidings)) =
            (BufReader::new(stream.try_clone().unwrap()), mpsc::channel());
        thread::spawn(move || {
            let mut lines = input.lines().map_while(Result::ok);
            lines.try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()).ok())
        });
        let mut viewer = Self { stream, tidings };
        [Order::Hello(PROTOCOL), Order::Attach].into_iter().for_each(|order| viewer.send(order));
        viewer
    }

    fn send(&mut self, order: Order) {
        self.stream.write_all((serde_json::to_string(&order).unwrap() + "\n").as_bytes()).unwrap();
    }

    fn hear(&self, game: &mut Game, is_awaited: impl Fn(Tidings) -> bool) {
        game.until(|_| self.tidings.try_iter().any(&is_awaited));
    }
}

fn sentry() -> Sentry {
    sentry::Agent::new(&sentry::program().unwrap(), SEED).into()
}

#[test]
fn a_viewer_finds_an_entity_by_name_sets_a_variable_and_sees_it_despawned() {
    let mut game = Game::new(&[]);
    let mut viewer = Viewer::attach(&mut game);
    let other = game.spawn(sentry());
    let entity = game.app.world_mut().spawn((Part::default(), sentry(), Name::new("Ada"))).id();
    viewer.hear(&mut game, |tidings| {
        matches!(tidings, Tidings::Agents { name, added, .. }
            if name == "sentry Ada" && added == [entity.to_bits()])
    });

    viewer.send(Order::Follow(AgentName("sentry Ada".into(), entity.to_bits())));
    viewer.send(Order::Set("health".into(), Setting::Float(12345_f32.to_bits())));
    viewer.hear(&mut game, |tidings| matches!(tidings, Tidings::Frame(_)));
    let health = |game: &Game, entity| sentry::Read::health(game.agent(entity));
    game.until(|world| {
        sentry::Read::health(world.get::<Sentry>(entity).unwrap().agent().unwrap()) == 12345.0
    });
    assert_ne!(health(&game, other), 12345.0);

    game.app.world_mut().despawn(entity);
    viewer.hear(&mut game, |tidings| matches!(tidings, Tidings::Ended(1, Ending::Despawned)));
}

#[test]
fn a_recorded_entity_makes_the_same_calls_and_its_recording_outlives_it() {
    let mut game = Game::new(&[]);
    let [entity, other] =
        [(); 2].map(|()| game.app.world_mut().spawn((Part::default(), sentry())).id());
    let mut debugger = BehaviorDebugger::default();
    debugger.record(entity, 3);
    game.app.insert_resource(debugger);
    (0..5).for_each(|_| game.app.update());
    assert_eq!(game.calls(entity), game.calls(other));
    assert_ne!(game.calls(entity), "");

    game.app.world_mut().despawn(entity);
    game.app.update();
    let mut debugger = game.app.world_mut().resource_mut::<BehaviorDebugger>();
    let recording = Recording::read(&debugger.recording(entity).unwrap()).unwrap();
    assert_eq!((&*recording.name, recording.key), ("sentry", entity.to_bits()));
    assert_eq!(Vec::from_iter(recording.frames.iter().map(|frame| frame.tick)), [3, 4, 5]);
    assert_eq!(debugger.recording(other), None);
    debugger.record(entity, 0);
    assert_eq!(debugger.recording(entity), None);
}
