//! A game with a debugger, and viewers that behave well and badly.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::thread;

use bt_debug::Debugger;
use bt_debug::internal::{AgentName, Change, Order, PROTOCOL, Recording, Setting, Tidings};
use bt_vm::{Agent, Bindings, Call, Crowd, Duration, Group, Program, Reload, Status};

const DT: Duration = Duration::from_millis(100);
const SOURCE: &str = "var hp: int = 9 event hit action flee()
tree main { selector { when(hp < 5) { flee() } on(hit) { hp -= 1 } wait(1min) } }";

fn link(source: &str) -> Program<Bindings<()>> {
    let leaves = Bindings::new().action("flee", |_: &mut (), _: Call| Status::Running);
    Program::new(&bt_compiler::compile_source(source).unwrap(), leaves).unwrap()
}

fn connect(debugger: &Debugger, orders: &[Order]) -> TcpStream {
    let mut stream = TcpStream::connect(debugger.address().unwrap()).unwrap();
    stream.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
    orders
        .iter()
        .for_each(|order| writeln!(stream, "{}", serde_json::to_string(order).unwrap()).unwrap());
    stream
}

fn follow(key: u64) -> [Order; 3] {
    [Order::Hello(PROTOCOL), Order::Attach, Order::Follow(AgentName("guard".into(), key))]
}

#[test]
fn a_viewer_lists_follows_and_sets_the_sleeping_agents_of_a_crowd() {
    let (mut debugger, mut crowd) =
        (Debugger::listen("127.0.0.1:0").unwrap(), Crowd::new(&link(SOURCE)));
    let ids = [0, 1].map(|seed| crowd.spawn(seed));
    (0..3).for_each(|_| debugger.tick_crowd("guard", &mut crowd, &mut (), Duration::ZERO));
    let changes = [
        Order::Set("hp".into(), Setting::Bool(true)),
        Order::Set("hp".into(), Setting::Int(5)),
        Order::Raise("hit".into()),
    ];
    let stream = connect(&debugger, &follow(1).into_iter().chain(changes).collect::<Vec<_>>());

    let viewer = thread::spawn(move || {
        let (mut agents, mut refusals) = (Vec::new(), Vec::new());
        for line in BufReader::new(stream).lines() {
            match serde_json::from_str(&line.unwrap()).unwrap() {
                Tidings::Agents { added, .. } => agents.extend(added),
                Tidings::Refusal(refusal) => refusals.push(refusal),
                Tidings::Frame(frame) if frame.variables == ["4"] && agents.len() == 2 => break,
                _ => {}
            }
        }
        (agents.iter().sum::<u64>(), refusals)
    });
    while !viewer.is_finished() {
        debugger.tick_crowd("guard", &mut crowd, &mut (), Duration::ZERO);
        thread::yield_now();
    }
    assert_eq!(viewer.join().unwrap(), (1, vec!["`hp` needs a value of type `int`".to_owned()]));
    assert_eq!(
        ids.map(|id| crowd
            .get(id)
            .unwrap()
            .get(crowd.program().var::<i32>("hp").unwrap())
            .unwrap()),
        [9, 4]
    );
}

#[test]
fn a_viewer_raises_an_event_with_data() {
    let source = "var sum: int event add(a: int, b: int = 10) tree main { on(add) { sum += add.a + add.b } }";
    let (mut debugger, mut agent) =
        (Debugger::listen("127.0.0.1:0").unwrap(), Agent::new(&link(source), 0));
    let raise = Order::RaiseWith("add".into(), vec![Setting::Int(5)]);
    let _stream = connect(&debugger, &follow(0).into_iter().chain([raise]).collect::<Vec<_>>());
    let started = std::time::Instant::now();
    while debugger.tick("guard", &mut agent, &mut (), DT) != Status::Success {
        assert!(started.elapsed().as_secs() < 60);
        thread::yield_now();
    }
    assert_eq!(agent.get(agent.program().var::<i32>("sum").unwrap()).unwrap(), 15);
}

#[test]
fn a_viewer_that_reads_nothing_or_vanishes_does_not_stop_the_game() {
    let (mut debugger, mut agent) =
        (Debugger::listen("127.0.0.1:0").unwrap(), Agent::new(&link(SOURCE), 0));
    let stream = connect(
        &debugger,
        &follow(0)
            .into_iter()
            .chain([Order::Set("hp".into(), Setting::Int(1))])
            .collect::<Vec<_>>(),
    );
    while agent.stack().last().is_none_or(|node| node.name() != "flee") {
        debugger.tick("guard", &mut agent, &mut (), DT);
    }
    // Far more than a socket holds.
    (0..200_000)
        .for_each(|_| assert_eq!(debugger.tick("guard", &mut agent, &mut (), DT), Status::Running));
    drop(stream);
    (0..1000)
        .for_each(|_| assert_eq!(debugger.tick("guard", &mut agent, &mut (), DT), Status::Running));
}

#[test]
fn only_viewers_of_this_version_on_this_machine_are_let_in() {
    assert!(Debugger::listen("0.0.0.0:0").unwrap_err().to_string().contains("loopback"));
    let debugger = Debugger::listen("127.0.0.1:0").unwrap();
    let answer = |mut stream: TcpStream| {
        let mut text = String::new();
        stream.read_to_string(&mut text).ok();
        text
    };
    let mut browser = connect(&debugger, &[]);
    write!(browser, "POST / HTTP/1.1\r\n\r\n{{\"hello\":1}}\n").unwrap();
    assert_eq!(answer(browser), "");
    assert!(answer(connect(&debugger, &[Order::Hello(99)])).contains("not 99"));
}

fn record() -> (Debugger, Agent<Bindings<()>>) {
    let (mut debugger, mut agent) = (Debugger::new(), Agent::new(&link(SOURCE), 0).with_key(7));
    debugger.record("guard", 7, 3);
    assert_eq!(debugger.recording("guard", 7), None);
    for hp in [9, 8, 7, 6, 1] {
        agent.set(agent.program().var("hp").unwrap(), hp).unwrap();
        debugger.tick("guard", &mut agent, &mut (), DT);
    }
    (debugger, agent)
}

#[test]
fn a_recording_has_the_last_ticks_of_the_current_program() {
    let (mut debugger, mut agent) = record();
    let ticks = |debugger: &Debugger| {
        let recording = Recording::read(&debugger.recording("guard", 7).unwrap()).unwrap();
        recording.frames.iter().map(|frame| frame.tick).collect::<Vec<_>>()
    };
    assert_eq!(ticks(&debugger), [3, 4, 5]);
    agent.reload(&Reload::new(agent.program(), &link(&SOURCE.replace("1min", "2min"))), &mut ());
    debugger.tick("guard", &mut agent, &mut (), DT);
    assert_eq!(ticks(&debugger), [6]);
    debugger.record("guard", 7, 0);
    assert_eq!(debugger.recording("guard", 7), None);
}

#[test]
fn a_recording_of_each_format_opens_and_a_damaged_one_is_refused() {
    for version in [1, 2] {
        let stored = std::fs::read_to_string(format!("tests/fixtures/v{version}.btr")).unwrap();
        let recording = Recording::read(stored.as_bytes()).unwrap();
        let takeover = &recording.frames[2].events[0];
        assert_eq!((&*recording.name, recording.tree.name()), ("guard", "main"));
        assert_eq!(
            (takeover.node, &takeover.change, &*takeover.values),
            (2, &Change::Open, "hp = 1")
        );

        for (damaged, cause) in [
            (stored.replace(&format!("\"version\":{version}"), "\"version\":3"), "newer bt"),
            (stored.replace("\"node\":2", "\"node\":99"), "do not fit"),
            (stored.replace("00627463", "0062746é"), "program is damaged"),
            (stored[..stored.len() / 2].into(), "not a whole"),
        ] {
            assert!(Recording::read(damaged.as_bytes()).unwrap_err().contains(cause), "{cause}");
        }
    }
}

#[test]
fn a_viewer_sets_a_shared_variable_only_through_a_tree_that_uses_the_group() {
    let run = |tree: &str, leaves: Bindings<Group>| {
        let source = format!("shared var n: int tree main {{ {tree} }}");
        let bytecode = bt_compiler::compile_source(&source).unwrap();
        let mut agent = Agent::new(&Program::new(&bytecode, leaves).unwrap(), 0);
        let mut group = Group::new([&bytecode]).unwrap();
        let mut debugger = Debugger::listen("127.0.0.1:0").unwrap();
        let set = Order::Set("n".into(), Setting::Int(5));
        let stream = connect(&debugger, &follow(0).into_iter().chain([set]).collect::<Vec<_>>());
        let viewer = thread::spawn(move || {
            BufReader::new(stream).lines().find_map(|line| {
                match serde_json::from_str(&line.unwrap()).unwrap() {
                    Tidings::Refusal(refusal) => Some(refusal),
                    Tidings::Frame(frame) if frame.shared == ["5"] => Some(frame.status),
                    _ => None,
                }
            })
        });
        while !viewer.is_finished() {
            debugger.tick("guard", &mut agent, &mut group, DT);
            thread::yield_now();
        }
        (viewer.join().unwrap().unwrap(), group.get(group.var::<i32>("n").unwrap()).unwrap())
    };
    assert_eq!(
        run("check(n == 5)", Bindings::new().group(|group, _| group)),
        ("success".into(), 5)
    );
    let refusal = "`n` is shared, and this agent uses no group";
    assert_eq!(run("success()", Bindings::new()), (refusal.into(), 0));
}
