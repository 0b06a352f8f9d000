//! What `bt run --why` says of earlier rounds, of the host, and of agents in slots.

use crate::{bt, folder, repository};

fn why(example: &str, arguments: &str) -> String {
    bt(repository().join("examples").join(example), &format!("run {arguments}")).ok()
}

#[test]
fn a_round_that_ends_within_the_tick_comes_before_the_next() {
    insta::assert_snapshot!(why("villager", "villager.bt --why 6"));
}

#[test]
fn a_stun_is_shown_with_what_it_halts_in_a_slot() {
    insta::assert_snapshot!(why("skills", "hero.bt --why 4"));
}

#[test]
fn an_agent_that_the_host_replaces_is_shown_with_its_successor() {
    insta::assert_snapshot!(why("skills", "hero.bt --why 10"));
}

#[test]
fn a_halt_by_the_host_comes_before_the_fresh_start() {
    let scenario = "[[step]]\nanswer = { dig = \"running\" }\n[[step]]\nhalt = true";
    let folder = folder(&[("p.bt", "action dig()\ntree main { dig() }"), ("p.toml", scenario)]);
    insta::assert_snapshot!(bt(&folder, "run p.bt --why 2").ok());
}
