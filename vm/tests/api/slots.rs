//! Attaching agents to slots.

use bt_vm::{Agent, Duration, ErrorKind, Limit, Status};

use crate::{DT, Host, agent};

const OWNER: &str = "var gold = 1 slot job(pay: int, ref gold: int) tree main { job(5, ref gold) }";
const WORKER: &str = "var pay: int var gold: int action work() tree main { gold += pay work() }";

#[test]
fn arguments_go_in_and_refs_come_back() {
    let (mut owner, mut host) = (agent(OWNER), Host::default());
    assert_eq!(owner.tick(&mut host, DT), Status::Failure);
    assert!(owner.attach("job", agent(WORKER), &mut host).unwrap().is_none());
    assert_eq!(
        (host.tick(&mut owner), owner.get(owner.program().var("gold").unwrap())),
        ("start work".into(), Ok(6))
    );
    assert_eq!(owner.attached("job").unwrap().unwrap().stack().last().unwrap().name(), "work");
}

#[test]
fn replacing_or_detaching_halts_at_once_and_the_slot_follows_on_the_next_tick() {
    let (mut owner, mut host) = (agent(OWNER), Host::default());
    owner.attach("job", agent(WORKER), &mut host).unwrap();
    host.tick(&mut owner);
    let old = owner.attach("job", agent(WORKER), &mut host).unwrap().unwrap();
    assert_eq!(
        (host.take().as_str(), old.is_running(), owner.is_running()),
        ("halt work", false, true)
    );
    assert_eq!(host.tick(&mut owner), "start work");
    assert!(owner.detach("job", &mut host).unwrap().is_some());
    assert_eq!((host.take().as_str(), owner.tick(&mut host, DT)), ("halt work", Status::Failure));
}

#[test]
fn attaching_checks_names_and_types_and_then_changes_nothing() {
    let (mut owner, mut host) = (agent(OWNER), Host::default());
    owner.attach("job", agent(WORKER), &mut host).unwrap();
    host.tick(&mut owner);
    let error = owner
        .attach("job", agent("var gold: int? tree main { success() }"), &mut host)
        .unwrap_err();
    assert_eq!(
        error.to_string(),
        "the agent does not fit `job`: it needs `var pay: int`; its `gold` is `int?`, not `int`"
    );
    assert_eq!(
        owner.attach("task", agent(WORKER), &mut host).unwrap_err().kind(),
        ErrorKind::UnknownName
    );
    assert_eq!(host.tick(&mut owner), "tick work");
}

#[test]
fn the_attached_clock_keeps_pace_while_the_slot_is_not_called() {
    let (mut owner, mut host) = (agent("slot job() tree main { wait(1s) job() }"), Host::default());
    owner.tick(&mut host, DT);
    owner.attach("job", agent("action a() tree main { log(now()) a() }"), &mut host).unwrap();
    owner.tick(&mut host, Duration::from_millis(900));
    assert_eq!(owner.attached("job").unwrap().unwrap().clock(), Duration::from_millis(900));
    assert_eq!((host.tick(&mut owner).as_str(), &host.dts[..]), ("1s, start a", &[DT][..]));
}

#[test]
fn strings_cross_by_their_text() {
    let owner = r#"var word = "zebra" slot job(kind: string, ref word: string) tree main { job("fire", ref word) log(word, "apple") }"#;
    let guest = |literals: &str| {
        agent(&format!(
            r#"var kind: string var word: string tree main {{ log(kind, word) word = "apple" check(kind != {literals}) }}"#
        ))
    };
    let (mut owner, mut host) = (agent(owner), Host::default());
    assert!(
        owner
            .attach("job", guest(r#""zebra""#), &mut host)
            .unwrap_err()
            .to_string()
            .contains(r#"no string literal "fire""#)
    );
    owner.attach("job", guest(r#""fire""#), &mut host).unwrap();
    assert_eq!((owner.tick(&mut host, DT), host.take()), (Status::Failure, String::new()));
    owner.attach("job", guest(r#""zebra" || kind == "fire" || kind == "b""#), &mut host).unwrap();
    assert_eq!(host.tick(&mut owner), "fire zebra, apple apple");
}

#[test]
fn attachments_nest_to_the_limit() {
    let first =
        agent("action a() slot job() tree main { parallel { a() force_success { job() } } }");
    let link = || first.snapshot();
    let chain = |below: u64| {
        (0..below).try_fold(link(), |inner, _| {
            let mut outer: Agent<_> = link();
            outer.attach("job", inner, &mut Host::default()).map(|_| outer)
        })
    };
    let most = Limit::AttachmentDepth.most();
    assert_eq!(chain(most + 1).unwrap_err().kind(), ErrorKind::OverLimit(Limit::AttachmentDepth));
    let (mut top, mut host) = (chain(most).unwrap(), Host::default());
    assert_eq!(host.tick(&mut top).matches("start a").count() as u64, most + 1);

    let mut second = top.attached_mut("job").unwrap().unwrap();
    assert!(second.attach("job", chain(most - 1).unwrap(), &mut host).is_err());
    assert!(second.attach("job", chain(most - 2).unwrap(), &mut host).is_ok());
    assert_eq!(host.take().matches("halt a").count() as u64, most - 1);

    let whole = top.snapshot();
    let refusal = top.attached_mut("job").unwrap().unwrap().copy_from(&whole).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::OverLimit(Limit::AttachmentDepth));
    top.copy_from(&whole).unwrap();
}

#[test]
fn a_string_that_is_none_crosses_as_none() {
    let (mut owner, mut host) =
        (agent("slot job(kind: string?) tree main { job(none) }"), Host::default());
    owner
        .attach("job", agent(r#"var kind: string? = "x" tree main { log(kind) }"#), &mut host)
        .unwrap();
    assert_eq!(host.tick(&mut owner), "none");
}
