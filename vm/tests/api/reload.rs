//! What goes on across an edit, whether by a reload or through a save.

use bt_vm::{Agent, Bindings, Call, Crowd, Handle, Program, Reload, Restore, Status, Value};

use crate::{DT, Host, agent, link, set};

const LEAVES: &str =
    "var hp = 100 action a(n: int = 0) action b() action done() action free(n: int)";

/// Runs `before` for three ticks and edits it. Gives the calls of the edit, and of each later tick.
fn edit(before: &str, after: &str, ticks: usize) -> Vec<String> {
    let [old, new] = [before, after].map(|tree| link(&format!("{LEAVES} tree main {{ {tree} }}")));
    let traces = [false, true].map(|is_saved| {
        let (mut agent, mut host) = (Agent::new(&old, 0), Host::succeeding(&["done", "free"]));
        (0..3).for_each(|_| drop(host.tick(&mut agent)));
        match is_saved {
            true => agent = Restore::new(&new).agent(&agent.save(), &mut host).unwrap().0,
            false => drop(agent.reload(&Reload::new(&old, &new), &mut host)),
        }
        [host.take()]
            .into_iter()
            .chain((0..ticks).map(|_| host.tick(&mut agent)))
            .collect::<Vec<_>>()
    });
    assert_eq!(traces[0], traces[1]);
    traces[0].clone()
}

#[test]
fn the_running_action_goes_on_through_edits_around_it() {
    let edits = [
        ("when(hp > 10) { a() }", "when(hp > 20) { a() }"),
        (
            "selector { when(hp < 5) { b() } a() }",
            "selector { when(hp < 2) { a() } when(hp < 5) { b() } a() }",
        ),
        ("a()", "selector { when(hp < 5) { b() } a() }"),
        ("repeat { a() }", "repeat { var n = 1 done() a() log(n) }"),
        ("timeout(9s) { invert { a() } }", "a()"),
        ("done() a() b()", "a()"),
        (
            "selector { sequence { failure() a() } sequence { done() a() } }",
            "selector { sequence { check(hp < 0) b() } sequence { failure() a() } sequence { done() done() a() } }",
        ),
    ];
    for (before, after) in edits {
        assert_eq!(edit(before, after, 1), ["", "tick a 0"], "{after}");
    }
    assert_eq!(edit("a(1)", "a(2)", 1), ["", "tick a 2"]);
}

#[test]
fn timers_counts_locals_cooldowns_and_limits_go_on() {
    assert_eq!(
        edit("timeout(400ms) { a() }", "timeout(9s) { done() a() }", 2),
        ["", "tick a 0", "halt a"]
    );
    assert_eq!(
        edit("repeat(4) { done() } b()", "repeat(9) { done() log(1) } b()", 1),
        ["", "start done, 1, start b"]
    );
    assert_eq!(edit("var n = hp + 1 a(n)", "var m = 2 var n = 0 a(n + m)", 1), ["", "tick a 103"]);
    assert_eq!(
        edit("cooldown(400ms) { done() }", "log(0) cooldown(1ms) { done() }", 2),
        ["", "0", "0, start done"]
    );
    assert_eq!(edit("limit(3) { done() }", "limit(4) { done() }", 2), ["", "start done", ""]);
    assert_eq!(
        edit("parallel { done() a() }", "parallel { b() done() a() }", 1),
        ["", "start b, tick a 0"]
    );
}

#[test]
fn what_is_gone_is_halted_with_its_old_clean_up() {
    assert_eq!(edit("finally(free(1)) { a() }", "b()", 1), ["halt a, start free 1", "start b"]);
    assert_eq!(edit("finally(free(1)) { a() }", "a()", 1), ["halt a, start free 1", "start a 0"]);
    assert_eq!(edit("parallel { a() b() }", "parallel { a() }", 1), ["halt b", "tick a 0"]);
}

#[test]
fn a_replaced_node_starts_in_its_place_below_what_goes_on() {
    let tree = |leaf: &str| format!("finally(free(1)) {{ timeout(400ms) {{ done() {leaf} }} }}");
    assert_eq!(edit(&tree("a()"), &tree("b()"), 2), ["halt a", "start b", "halt b, start free 1"]);
}

#[test]
fn variables_carry_over_by_name_and_type() {
    let old = r#"enum E { x, y, z } var same = 1 var retyped = 1 var gone = 1 var e = E.y var lost = E.z var text = "b" var word = "old" event ping tree main { running() }"#;
    let new = r#"enum E { y, x } var fresh = 2 var retyped = 2.5 var lost = E.x var e = E.x var same = 2 var text = "a" var word = "b" event pong event ping tree main { on(ping) { log(1) } }"#;
    let (mut agent, mut host) = (agent(old), Host::default());
    agent.raise(agent.program().event("ping").unwrap()).unwrap();
    let report = agent.reload(&Reload::new(agent.program(), &link(new)), &mut host);
    assert_eq!(
        [report.kept_variables.join(" "), report.lost_variables.join(" ")],
        ["e same text", "gone lost retyped word"]
    );
    assert_eq!(
        agent.variables().map(|(_, value)| value.to_string()).collect::<Vec<_>>(),
        ["2", "2.5", "x", "y", "1", "b", "b"]
    );
    assert_eq!(host.tick(&mut agent), "1");
}

#[test]
fn attached_agents_reload_too_and_are_dropped_if_their_slot_goes() {
    let (mut owner, mut host) = (agent("slot job() tree main { job() }"), Host::default());
    let [old, new] = [1, 2].map(|n| link(&format!("action a(n: int) tree main {{ a({n}) }}")));
    owner.attach("job", Agent::new(&old, 0).with_key(7), &mut host).unwrap();
    host.tick(&mut owner);

    let choose = |slot: &str, key: u64| ((slot, key) == ("job", 7)).then(|| new.clone());
    let (mut restored, _) =
        Restore::new(owner.program()).attached(choose).agent(&owner.save(), &mut host).unwrap();
    assert_eq!(owner.reload(&Reload::new(&old, &new), &mut host).moved, 1);
    assert_eq!([host.tick(&mut owner), host.tick(&mut restored)], ["tick a 2"; 2]);

    let report = owner.reload(
        &Reload::new(owner.program(), &link("slot job(n: int) tree main { running() }")),
        &mut host,
    );
    assert_eq!(
        (
            host.take().as_str(),
            &*report.emptied_slots[0],
            &*report.halted[0].action,
            report.halted.len()
        ),
        ("halt a", "job", "a", 1)
    );
}

#[test]
fn a_crowd_reloads_whole() {
    let [old, new] = ["wait(1s) a(1)", "var n = 2 wait(1s) a(n)"]
        .map(|tree| link(&format!("{LEAVES} tree main {{ {tree} }}")));
    let (mut crowd, mut host) = (Crowd::new(&old), Host::default());
    let ids = [0, 1, 2].map(|seed| crowd.spawn(seed));
    crowd.despawn(ids[1], &mut host).unwrap();
    (0..10).for_each(|_| crowd.tick(&mut host, DT));
    let (mut restored, _) = Restore::new(&new).crowd(&crowd.save(), &mut host).unwrap();
    assert_eq!(crowd.reload(&Reload::new(&old, &new), &mut host).moved, 2);
    for crowd in [&mut crowd, &mut restored] {
        crowd.tick(&mut host, DT);
        assert_eq!(
            (host.take().as_str(), crowd.ids().collect::<Vec<_>>()),
            ("start a 2, start a 2", vec![ids[0], ids[2]])
        );
    }
}

#[test]
fn a_save_loads_though_the_patch_has_removed_its_running_action() {
    let mut old = agent(
        "var n: int action gone() action also_gone() tree main { finally(n = 5) { finally(also_gone()) { gone() } } }",
    );
    old.tick(&mut Host::default(), DT);
    let leaves = Bindings::new().action("a", |_: &mut (), _: Call| Status::Running);
    let new = Program::new(
        &bt_compiler::compile_source("var n: int action a() tree main { a() }").unwrap(),
        leaves,
    )
    .unwrap();
    let (agent, report) = Restore::new(&new).agent(&old.save(), &mut ()).unwrap();
    assert_eq!((&*report.halted[0].action, agent.get(new.var("n").unwrap())), ("gone", Ok(5)));
}

#[test]
fn restoring_remaps_every_handle() {
    let source = "var who: handle? var nobody: handle? action a(h: handle) action free(h: handle) tree main { var mine = who finally(free(who)) { a(mine) } }";
    let (mut saved, mut host) = (agent(source), Host::succeeding(&["free"]));
    set(&mut saved, "who", Value::Handle(Handle(1)));
    host.tick(&mut saved);
    let (mut agent, _) = Restore::new(saved.program())
        .handles(|old| Handle(old.0 + 10))
        .agent(&saved.save(), &mut host)
        .unwrap();
    agent.tick(&mut host, DT);
    agent.halt(&mut host);
    assert_eq!(host.take(), "tick a #11, halt a, start free #11");
    assert_eq!(
        agent.variables().map(|(_, value)| value).collect::<Vec<_>>(),
        [Value::Handle(Handle(11)), Value::None]
    );
}
