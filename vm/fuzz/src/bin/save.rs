//! Any bytes, as the save of an agent, a crowd or a group, with the right checksum. Changing the
//! program inside a save also tries reloading from every sort of edit.

#![no_main]

use std::sync::LazyLock;

use bt_fuzz::{Anything, Host};
use bt_vm::{Agent, Duration, Program, Restore};

static PROGRAMS: LazyLock<[Program<Anything>; 4]> =
    LazyLock::new(|| bt_fuzz::FIXTURES.map(bt_fuzz::link));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let bytes = bt_fuzz::sealed(bytes);
    PROGRAMS.iter().for_each(|program| restore(program, &bytes));
});

fn restore(program: &Program<Anything>, bytes: &[u8]) {
    let host = &mut Host::new(program.bytecode());
    if host.group.restore(bytes, |handle| handle).is_ok() {
        bt_fuzz::exercise(&mut Agent::new(program, 0), host, 4);
    }
    if let Ok((mut agent, _)) = Restore::new(program).agent(bytes, host) {
        bt_fuzz::exercise(&mut agent, host, 4);
    }
    if let Ok((mut crowd, _)) = Restore::new(program).crowd(bytes, host) {
        crowd.spawn(0);
        crowd.tick(host, Duration::from_millis(70));
        crowd.tick_at_most(2, host, Duration::MAX);
        crowd.tick(host, Duration::from_millis(70));
        crowd.save();
    }
}
