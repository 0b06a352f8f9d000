//! Replays a frozen corpus of random programs, which must behave as they did in the first release.
//!
//! Commit e62c72d produced `fixtures/v1/corpus.bin`: its compiler wrote the bytecode, and its
//! machine wrote the saves and gave the traces. The file is never made again, and what `dice.rs`,
//! `host.rs` and `game.rs` do is frozen with it. They may follow changes to the API, but any change
//! to their answers or to the text of a trace changes every hash.
//!
//! # The file
//!
//! A *number* is unsigned LEB128, and *bytes* are a number that gives their length and then
//! themselves. A save repeats its program, and the programs repeat their declarations, so the file
//! is compressed. It is a series of pieces, each of which adds to the unpacked data:
//!
//! | Field | Meaning |
//! | --- | --- |
//! | bytes | Add these. |
//! | number | Then add this many more, one at a time, |
//! | number | each a copy of the byte this far back from the end. |
//!
//! The unpacked data is a series of cases:
//!
//! | Field | Meaning |
//! | --- | --- |
//! | number | The seed of the agents, of the host's answers, and of its writes between ticks. |
//! | number | How many agents the crowd has, or 0 for a lone agent. |
//! | number | How many frames come before the save. |
//! | number | How many come after it. |
//! | bytes | The program, as format-1 bytecode. Most are stripped. |
//! | bytes | The program to attach to its slot, likewise, or nothing. |
//! | bytes | The format-1 save. |
//! | number | The `checksum` of the agent or crowd at the save. |
//! | number | The 64-bit FNV-1a hash of the trace up to the save. |
//! | number | That of the trace after the save. |
//!
//! # A trace
//!
//! It has a line for each call with effects, each halt and each `log`, with the exact values and
//! the `Call`'s key, clock, `dt` and `is_start`. After each tick it has the status, and every
//! agent's clock, variables and stack. It leaves out what the machine is free to change: how often
//! the conditions and queries in expressions are asked, and when agents sleep.
//!
//! To see why case 17 fails, run `BT_CASE=17 cargo test --test released bytecode -- --nocapture`,
//! which prints its traces, here and on a commit where it passes, and compare the two.

mod corpus;
mod dice;
mod game;
mod host;

use bt_vm::{Bytecode, LinkOptions, Program};
use corpus::Case;
use game::Game;

const LINKINGS: [(&str, LinkOptions<'_>); 3] = [
    ("optimised", LinkOptions::new()),
    ("unoptimised", LinkOptions::new().optimize(false)),
    ("observed", LinkOptions::new().observe(true)),
];

/// Tries every case with every linking, and lists all for which `holds` is false.
fn check(holds: impl Fn(&Case, LinkOptions<'_>) -> bool) {
    let only = chosen_case();
    let mut failures = Vec::new();
    for (index, case) in corpus::cases().iter().enumerate() {
        for (linking, options) in LINKINGS {
            if only.is_none_or(|only| only == index) && !holds(case, options) {
                failures.push(format!("{index} {linking}"));
            }
        }
    }
    assert!(failures.is_empty(), "{} differ from the release: {failures:?}", failures.len());
}

fn chosen_case() -> Option<usize> {
    std::env::var("BT_CASE").ok().map(|index| index.parse().expect("BT_CASE is a number"))
}

/// Plays so many frames, and gives the hash of their trace.
fn play(game: &mut Game, frames: u64) -> u64 {
    let trace = game.play(frames);
    if chosen_case().is_some() {
        println!("{trace}");
    }
    dice::hash(&trace)
}

#[test]
fn bytecode_runs_as_it_did() {
    check(|case, options| {
        let mut game = Game::start(case, options);
        [play(&mut game, case.frames_before), play(&mut game, case.frames_after)]
            == [case.hash_before, case.hash_after]
    });
}

#[test]
fn saves_go_on_as_they_did() {
    check(|case, options| {
        // An attached agent goes on with the program in the save, or moves to the host's own.
        let relinks: &[bool] = if case.guest.is_empty() { &[false] } else { &[false, true] };
        relinks.iter().all(|&relinks| {
            play(&mut Game::restore(case, options, relinks), case.frames_after) == case.hash_after
        })
    });
}

#[test]
fn checksums_are_as_they_were() {
    check(|case, options| {
        let mut game = Game::start(case, options);
        game.play(case.frames_before);
        [game.checksum(), Game::restore(case, options, false).checksum()] == [case.checksum; 2]
    });
}

#[test]
fn the_corpus_is_whole_and_its_saves_are_mid_run() {
    let cases = corpus::cases();
    assert_eq!(cases.len(), 300);
    for case in cases {
        assert!(case.bytecode.starts_with(b"\0btc\x01\0\0\0"));
        assert!(case.save.starts_with(b"\0bts\x01\0\0\0"));
    }
    let has_source = |case: &&Case| {
        let bytecode = Bytecode::from_bytes(&case.bytecode).unwrap();
        Program::new(&bytecode, ()).unwrap().root().source().is_some()
    };
    assert_eq!(cases.iter().filter(has_source).count(), 5);
    assert_eq!(cases.iter().filter(|case| case.crowd > 0).count(), 30);

    let games: Vec<Game> =
        cases.iter().map(|case| Game::restore(case, LinkOptions::new(), false)).collect();
    let count = |holds: fn(game::Member<'_>) -> bool| {
        games.iter().filter(|game| game.agents().into_iter().any(holds)).count()
    };
    let running = count(|agent| !agent.stack().is_empty());
    let attached = count(|agent| {
        agent.attached(host::SLOT).unwrap().is_some_and(|guest| !guest.stack().is_empty())
    });
    assert!(running >= 270, "only {running} saves hold running nodes");
    assert!(attached >= 30, "only {attached} saves hold a running attached agent");
}
