//! The seed of an agent whose program comes to draw random numbers only with a patch.

use bt_vm::{Agent, Crowd, Reload, Restore};

use crate::{Any, Host, link};

const BEFORE: &str = "slot job() tree main { job() }";
const AFTER: &str = "slot job() tree main { log(random(1, 1000000)) job() }";

#[test]
fn the_first_draws_are_those_of_the_agents_own_seed() {
    let (before, after, host) = (link(BEFORE), link(AFTER), &mut Host::default());
    let reload = Reload::new(&before, &after);
    let draws = [1, 2].map(|seed| {
        let original = Agent::new(&before, seed);
        let (mut copied, mut reset) = (Agent::new(&before, 9), Agent::new(&before, 9));
        copied.copy_from(&original).unwrap();
        reset.reset(host, seed);
        let (restored, _) = Restore::new(&after).agent(&original.save(), host).unwrap();

        let expected = host.tick(&mut Agent::new(&after, seed));
        for mut agent in [original.snapshot(), original, copied, reset, restored] {
            agent.reload(&reload, host);
            assert_eq!(host.tick(&mut agent), expected);
        }
        expected
    });
    assert_ne!(draws[0], draws[1]);
}

#[test]
fn an_attached_agent_keeps_its_seed_through_a_save() {
    let (owner, after, host) = (link(BEFORE), link(AFTER), &mut Host::default());
    let mut agent = Agent::new(&owner, 0);
    agent.attach("job", Agent::new(&link(BEFORE), 5), host).unwrap();
    let restore = Restore::new(&owner).attached(|_, _| Some(after.clone()));
    let (mut agent, _) = restore.agent(&agent.save(), host).unwrap();
    assert_eq!(host.tick(&mut agent), host.tick(&mut Agent::new(&after, 5)));
}

#[test]
fn the_agents_of_a_crowd_draw_differently() {
    let (before, host) = (link(BEFORE), &mut Host::default());
    let mut crowd: Crowd<Any> = Crowd::new(&before);
    (0..2).for_each(|seed| _ = crowd.spawn(seed));
    crowd.reload(&Reload::new(&before, &link(AFTER)), host);
    crowd.tick(host, crate::DT);
    assert_ne!(host.calls[0], host.calls[1]);
}
