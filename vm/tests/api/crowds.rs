//! Ids, levels of detail and threads. The random programs compare crowds with lone agents.

use bt_vm::{AgentId, Crowd, Duration, ErrorKind, LinkOptions, Status};

use crate::{DT, Host, link, link_with};

#[test]
fn despawning_halts_and_leaves_the_id_stale() {
    let (mut crowd, mut host) = (
        Crowd::new(&link("action a() action b() tree main { finally(b()) { a() } }")),
        Host::succeeding(&["b"]),
    );
    let old = crowd.spawn(0);
    crowd.tick(&mut host, DT);
    crowd.despawn(old, &mut host).unwrap();
    crowd.tick(&mut host, DT);
    assert_eq!(
        (host.take().as_str(), crowd.len(), crowd.iter_mut().count()),
        ("start a, halt a, start b", 0, 0)
    );

    let new = crowd.spawn(0);
    assert_eq!(
        (new.index(), AgentId::from_bits(new.to_bits()), crowd.capacity()),
        (old.index(), new, 1)
    );
    for id in [old, AgentId::from_bits(7)] {
        let errors = [
            crowd.get(id).map(drop),
            crowd.despawn(id, &mut host),
            crowd.pause(id),
            crowd.set_period(id, 2),
        ];
        assert_eq!(errors.map(|result| result.unwrap_err().kind()), [ErrorKind::StaleId; 4]);
    }
    assert_eq!(crowd.set_period(new, 0).unwrap_err().kind(), ErrorKind::OutOfRange);
}

#[test]
fn an_agent_that_is_ticked_less_often_gets_all_its_time() {
    let (mut crowd, mut host) =
        (Crowd::new(&link("action a() tree main { a() }")), Host::default());
    let id = crowd.spawn(0);
    crowd.set_period(id, 3).unwrap();
    (0..7).for_each(|_| crowd.tick(&mut host, DT));
    crowd.pause(id).unwrap();
    (0..5).for_each(|_| crowd.tick(&mut host, DT));
    crowd.resume(id).unwrap();
    crowd.tick_at_most(1, &mut host, DT);
    assert_eq!(host.dts, [300, 300, 200].map(Duration::from_millis));
}

#[test]
fn a_sleeping_agent_is_not_lent_and_wakes_with_one_frames_time() {
    let (mut crowd, mut host) =
        (Crowd::new(&link("action a() tree main { wait(1s) a() }")), Host::default());
    let (id, mut turns) = (crowd.spawn(0), 0);
    for frame in 1..=11 {
        crowd.advance(DT).for_each(|mut agent, dt| {
            assert_eq!(agent.tick(&mut host, dt), Status::Running);
            turns += 1;
        });
        assert_eq!(crowd.get(id).unwrap().clock(), Duration::from_millis(100 * frame));
    }
    assert_eq!((turns, &host.dts[..]), (2, &[DT][..]));
}

#[test]
fn a_sleeping_agent_with_a_period_is_not_lent_and_wakes_with_one_periods_time() {
    let (mut crowd, mut host) =
        (Crowd::new(&link("action a() tree main { wait(1s) a() }")), Host::default());
    let (id, mut turns) = (crowd.spawn(0), 0);
    crowd.set_period(id, 3).unwrap();
    for frame in 1..=15 {
        crowd.advance(DT).for_each(|mut agent, dt| {
            agent.tick(&mut host, dt);
            turns += 1;
        });
        assert_eq!(crowd.get(id).unwrap().clock(), Duration::from_millis(frame / 3 * 300));
    }
    assert_eq!((turns, &host.dts[..]), (2, &[Duration::from_millis(300)][..]));
}

#[test]
fn the_one_pass_loop_lends_sleepers_and_honours_pauses_and_periods() {
    let mut crowd = Crowd::new(&link("tree main { wait(1min) }"));
    let ids = [0; 4].map(|seed| crowd.spawn(seed));
    crowd.pause(ids[1]).unwrap();
    crowd.set_period(ids[2], 2).unwrap();
    crowd.despawn(ids[3], &mut Host::default()).unwrap();
    assert_eq!(
        ids.map(|id| crowd.is_paused(id).map_err(|error| error.kind())),
        [Ok(false), Ok(true), Ok(false), Err(ErrorKind::StaleId)]
    );
    (0..2).for_each(|_| crowd.tick(&mut Host::default(), DT));

    let mut turns = Vec::new();
    for _ in 0..2 {
        crowd.advance(DT).for_each_including_sleepers(|mut agent, dt| {
            agent.tick(&mut Host::default(), dt);
            turns.push(format!("{} by {dt} to {}", agent.key(), agent.clock()));
        });
    }
    assert_eq!(turns, ["0 by 100ms to 300ms", "0 by 100ms to 400ms", "2 by 200ms to 400ms"]);
}

#[test]
fn the_time_of_a_dropped_part_passes_whether_or_not_its_agents_sleep() {
    for period in [1, 2] {
        let [sleeping, awake] = [true, false].map(|optimize| {
            let options = LinkOptions::new().optimize(optimize);
            let mut crowd =
                Crowd::new(&link_with("action a() tree main { wait(500ms) a() }", options));
            let (id, mut host) = (crowd.spawn(0), Host::default());
            crowd.set_period(id, period).unwrap();
            let clocks = (1..=10).map(|frame| {
                let part = crowd.advance(DT);
                if ![4, 5].contains(&frame) {
                    part.tick(&mut host);
                }
                crowd.get(id).unwrap().clock()
            });
            (clocks.collect::<Vec<_>>(), host.dts)
        });
        assert_eq!(sleeping, awake);
        assert_eq!(awake.0[9], Duration::from_secs(1));
    }
}

#[test]
fn the_crowds_own_clock_cannot_run_out() {
    let (mut crowd, mut host) =
        (Crowd::new(&link("action a() tree main { wait(1s) a() }")), Host::default());
    (0..3).for_each(|_| crowd.tick(&mut host, Duration::MAX));
    crowd.spawn(0);
    (0..11).for_each(|_| crowd.tick(&mut host, DT));
    assert_eq!(host.take(), "start a");
}

#[test]
fn results_do_not_depend_on_the_threads() {
    let program =
        link("var n: int tree main { repeat { wait(random(0s, 500ms)) n += random(1, 9) } }");
    let run = |tick: &dyn Fn(&mut Crowd<crate::Any>)| {
        let mut crowd = Crowd::new(&program);
        (0..3000).for_each(|seed| _ = crowd.spawn(seed));
        (0..20).for_each(|_| tick(&mut crowd));
        crowd.checksum()
    };
    let alone = run(&|crowd| crowd.tick(&mut Host::default(), DT));
    let split = run(&|crowd| {
        std::thread::scope(|scope| {
            crowd
                .advance(DT)
                .chunks(700)
                .for_each(|part| _ = scope.spawn(|| part.tick(&mut Host::default())))
        })
    });
    assert_eq!(split, alone);

    #[cfg(feature = "rayon")]
    {
        let hosts = |count: usize| (0..count).map(|_| Host::default()).collect::<Vec<_>>();
        assert_eq!(run(&|crowd| crowd.par_tick(DT, &mut hosts(3000), |_, _| ()).unwrap()), alone);
        assert_eq!(run(&|crowd| crowd.advance(DT).par_tick(&mut hosts(3000)).unwrap()), alone);
        run(&|crowd| {
            let refused = crowd.advance(DT).par_tick(&mut hosts(2999));
            assert_eq!(refused.unwrap_err().kind(), ErrorKind::OutOfRange);
            assert_eq!(
                crowd.par_tick(DT, &mut hosts(2999), |_, _| ()).unwrap_err().kind(),
                ErrorKind::OutOfRange
            )
        });
    }
}
