//! Any bytes, as a save with the right checksum. Changing the program inside a save also tries
//! reloading from every sort of edit.

#![no_main]

use std::sync::LazyLock;

use bt_fuzz::Anything;
use bt_vm::{Bytecode, Duration, Program, Restore};

static PROGRAM: LazyLock<Program<Anything>> = LazyLock::new(|| {
    let bytes = bt_compiler::compile_source(bt_fuzz::EVERYTHING).expect("it compiles").to_bytes();
    Bytecode::from_bytes_within(&bytes, bt_fuzz::limits())
        .and_then(|bytecode| Program::new(&bytecode, Anything))
        .expect("it links")
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let bytes = bt_fuzz::sealed(bytes);
    if let Ok((mut agent, _)) = Restore::new(&PROGRAM).agent(&bytes, &mut 0) {
        bt_fuzz::exercise(&mut agent, 4);
    }
    if let Ok((mut crowd, _)) = Restore::new(&PROGRAM).crowd(&bytes, &mut 0) {
        crowd.spawn(0);
        crowd.tick(&mut 0, Duration::from_millis(70));
        crowd.tick_at_most(2, &mut 0, Duration::MAX);
        crowd.tick(&mut 0, Duration::from_millis(70));
        crowd.save();
    }
});
